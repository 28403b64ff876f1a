//! What the window shows, and how input changes that.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::input::{Action, Steering};
use super::rig::Rig;
use crate::base::method::Method;
use crate::base::overlay::Overlay;
use crate::base::size::Size;
use crate::compose::{CameraChoice, Shot, Switches, Viewpoint, World};
use crate::motion::{Pad, Press};
use crate::world::{Description, Map, Object, Sprite, Stage};

/// Everything that a picture depends on.
#[derive(Clone, Debug)]
pub struct View {
    pub world: Arc<World>,
    pub shot: Shot,
    /// In place of the shot's camera, once the user has moved.
    pub rig: Option<Rig>,
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.world, &other.world) && self.shot == other.shot && self.rig == other.rig
    }
}

#[derive(Debug)]
pub struct State {
    view: View,
    /// The camera of the picture on show, from which steering starts.
    shown: Option<Rig>,
    /// Whether anything in the world changes with time.
    pub moves: bool,
    pub playing: bool,
    pub shows_hud: bool,
    pub shows_help: bool,
    /// Why the world on disk can't be loaded.
    pub error: Option<String>,
}

/// How far one step moves the clock, in seconds.
const STEP: f64 = 1.0 / 30.0;

/// After a stall, no more time than this passes at once.
const LONGEST_TICK: f64 = 0.1;

impl State {
    pub fn new(world: World, shot: Shot) -> Self {
        let (moves, playing) = (moves(&world.description), world.description.stage().is_some());
        let view = View { world: world.into(), shot, rig: None };
        Self { view, shown: None, moves, playing, shows_hud: true, shows_help: false, error: None }
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Does the actions that change the view. The others are for the window to do.
    pub fn act(&mut self, action: Action) {
        let (switches, method) = (self.switches(), self.method());
        let shot = &mut self.view.shot;
        match action {
            Action::ToggleShadows => shot.switches.shadows = Some(!switches.shadows),
            Action::ToggleBvh => shot.switches.bvh = Some(!switches.bvh),
            Action::ToggleCameraLight => shot.switches.camera_light = Some(!switches.camera_light),
            Action::TogglePlatform => shot.switches.platform = Some(!switches.platform),
            Action::NextRenderer => {
                shot.method = Some(match method {
                    Method::Ray => Method::Raster,
                    Method::Raster => Method::Path,
                    Method::Path => Method::Ray,
                })
            }
            Action::ToggleOverlay(_) | Action::ToggleOverlays if self.view.world.assets.map().is_none() => {}
            Action::ToggleOverlay(overlay) => match shot.overlays.contains(&overlay) {
                true => shot.overlays.retain(|&shown| shown != overlay),
                false => shot.overlays.push(overlay),
            },
            Action::ToggleOverlays if shot.overlays.is_empty() => shot.overlays = Overlay::ALL.to_vec(),
            Action::ToggleOverlays => shot.overlays.clear(),
            Action::NextCamera => self.next_camera(),
            Action::PlayOrPause => self.playing = !self.playing,
            Action::Step => {
                self.playing = false;
                self.advance(STEP);
            }
            Action::Restart => (shot.time, shot.presses) = (0.0, Vec::new()),
            Action::ToggleHud => self.shows_hud = !self.shows_hud,
            Action::ToggleHelp => self.shows_help = !self.shows_help,
            Action::Screenshot | Action::Quit => {}
        }
    }

    /// Lets `seconds` pass.
    pub fn tick(&mut self, steering: Steering, seconds: f64) {
        let seconds = seconds.min(LONGEST_TICK);
        if let Some(stage) = self.view.world.description.stage() {
            let Shot { presses, time, .. } = &mut self.view.shot;
            if self.playing && steering.pad != presses.last().map_or(Pad::default(), |press| press.pad) {
                // Each change gets an update of its own, so that even the briefest tap counts.
                let update = stage.updates_by(*time).max(presses.last().map_or(0, |press| press.update)) + 1;
                presses.push(Press { update, pad: steering.pad });
            }
        } else if steering != (Steering { pad: steering.pad, ..Steering::default() }) {
            self.view.rig = self.view.rig.or(self.shown);
            self.view.rig.iter_mut().for_each(|rig| rig.steer(steering, seconds));
        }
        if self.playing {
            self.advance(seconds);
        }
    }

    /// A world in which nothing moves has no clock, so playing it costs nothing.
    fn advance(&mut self, seconds: f64) {
        if self.moves {
            self.view.shot.time = (self.view.shot.time + seconds).min(self.view.world.duration());
        }
    }

    /// Whether the picture changes by itself.
    pub fn is_running(&self) -> bool {
        self.playing && self.moves
    }

    pub fn fit(&mut self, window: Size) {
        let zoom = self.view.world.zoom();
        self.view.shot.size = Some(Size::clamped(window.width() / zoom, window.height() / zoom));
    }

    pub fn note_shown(&mut self, rig: Rig) {
        self.shown = Some(rig);
    }

    /// Takes a newly loaded world, keeping the camera, the clock and the switches.
    pub fn replace_world(&mut self, world: World) {
        if world.viewpoint(&self.view.shot.camera).is_err() {
            // Its camera is gone from the file, but the picture needn't jump.
            (self.view.shot.camera, self.view.rig) = (CameraChoice::First, self.view.rig.or(self.shown));
        }
        self.view.shot.time = self.view.shot.time.min(world.duration());
        self.view.rig.take_if(|_| world.description.stage().is_some());
        self.moves = moves(&world.description);
        (self.view.world, self.error) = (world.into(), None);
    }

    /// Returns to the placed camera if the user has left it, and otherwise takes the next.
    fn next_camera(&mut self) {
        if self.view.rig.take().is_some() {
            return;
        }
        let world = &self.view.world;
        let current = world.viewpoint(&self.view.shot.camera).ok();
        let mut later =
            world.cameras().skip_while(|(index, _)| current != Some(Viewpoint::Placed(*index))).skip(1);
        self.view.shot.camera = match later.next() {
            Some((_, camera)) => CameraChoice::Named(camera.id.to_string()),
            None if world.assets.map().is_some() && current != Some(Viewpoint::Plan) => CameraChoice::Plan,
            None => CameraChoice::First,
        };
    }

    pub fn switches(&self) -> Switches<bool> {
        self.view.world.switches(&self.view.shot)
    }

    pub fn method(&self) -> Method {
        self.view.world.settings(&self.view.shot).method
    }

    pub fn camera_name(&self) -> String {
        match self.view.world.viewpoint(&self.view.shot.camera) {
            _ if self.view.world.description.stage().is_some() => "of the stage".to_owned(),
            _ if self.view.rig.is_some() => "free".to_owned(),
            Ok(Viewpoint::Placed(index)) => self.view.world.description.objects[index].label(),
            Ok(Viewpoint::Plan) => "plan".to_owned(),
            _ => "auto".to_owned(),
        }
    }
}

/// Whether anything changes with time.
fn moves(world: &Description) -> bool {
    let plays = |sprite: &Sprite| {
        sprite.fields.gravity
            || sprite.fields.velocity != DVec3::ZERO
            || sprite.frames().count() > 1
            || sprite.frames().any(|frame| frame.move_ != DVec3::ZERO)
    };
    let scrolls = |stage: &Stage| {
        stage.follow.is_some()
            || stage.scroll_velocity != DVec2::ZERO
            || stage.z_min.is_some()
            || stage.z_max.is_some()
    };
    let lives = |map: &Map| {
        map.parts().any(Object::is_animated)
            || map.placements.iter().any(|placed| !placed.value.route.is_empty())
    };
    world.is_simulated()
        || world.map().is_some_and(lives)
        || world.stage().is_some_and(scrolls)
        || world.objects.iter().any(|object| object.is_animated() || object.sprite().is_some_and(plays))
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::compose::LoadOptions;
    use crate::viewer::rig::tests::rig;

    pub fn world(objects: &str) -> World {
        World::from_json(&format!(r#"{{"objects": [{objects}]}}"#), &LoadOptions::default()).unwrap()
    }

    const CAMERAS: &str = r#"{"id": 4, "type": "camera"}, {"type": "cube", "rotateSpeed": 1}, {"id": 2, "type": "camera", "name": "top"}"#;

    fn state() -> State {
        let mut state = State::new(world(CAMERAS), Shot::default());
        state.note_shown(rig(10.0));
        state
    }

    #[test]
    fn cameras_cycle_and_steering_leaves_them() {
        let mut state = state();
        let mut after = |action: Option<Action>| {
            action.into_iter().for_each(|action| state.act(action));
            state.tick(
                if action.is_none() {
                    Steering { fly: DVec3::Z, ..Steering::default() }
                } else {
                    Steering::default()
                },
                0.01,
            );
            state.camera_name()
        };
        let next = Some(Action::NextCamera);
        assert_eq!([next, None, next, next].map(&mut after), ["2 top", "free", "2 top", "4"]);
    }

    #[test]
    fn each_switch_flips_only_itself() {
        let actions =
            [Action::ToggleShadows, Action::ToggleBvh, Action::ToggleCameraLight, Action::TogglePlatform];
        for (flipped, action) in actions.into_iter().enumerate() {
            let mut state = state();
            state.act(action);
            let Switches { shadows, bvh, camera_light, platform } = state.switches();
            assert_eq!([shadows, bvh, camera_light, platform], std::array::from_fn(|index| index != flipped));
        }
    }

    #[test]
    fn the_clock_plays_pauses_steps_and_restarts() {
        let mut state = state();
        let mut after = |action: Action| {
            state.act(action);
            state.tick(Steering::default(), 0.0625);
            state.view().shot.time
        };
        let actions =
            [Action::ToggleHud, Action::PlayOrPause, Action::PlayOrPause, Action::Step, Action::Restart];
        assert_eq!(actions.map(&mut after), [0.0, 0.0625, 0.0625, 0.0625 + STEP, 0.0]);
    }

    #[test]
    fn an_idle_or_motionless_view_needs_no_new_picture() {
        let mut state = State::new(world(r#"{"type": "cube"}"#), Shot::default());
        let before = state.view().clone();
        state.act(Action::PlayOrPause);
        state.tick(Steering::default(), 1.0);
        assert_eq!(state.view(), &before);
    }

    #[test]
    fn the_pad_walks_jumps_and_ducks_the_followed_sprite() {
        let text = r#"{"stage": {"follow": 1, "zMin": 90, "zMax": 90}, "objects": [{"id": 1, "type": "sprite", "text": "AB", "position": [50, 0, 90],
            "animations": {"idle": {}, "duck": {"frames": [{"rect": [0, 4, 16, 4]}]}}}]}"#;
        let mut state = State::new(World::from_json(text, &LoadOptions::default()).unwrap(), Shot::default());
        let mut hold = |pad: Pad, ticks: usize| {
            (0..ticks).for_each(|_| state.tick(Steering { pad, ..Steering::default() }, 0.1));
            let View { world, shot, .. } = state.view();
            let actor = world.moment(shot).actors.remove(0);
            (
                actor.position().round(),
                actor.flip,
                actor.frame(world.description.objects[0].sprite().unwrap()).rect.is_some(),
            )
        };
        assert_eq!(
            hold(Pad { across: -1, ..Pad::default() }, 10),
            (DVec3::new(-40.0, 0.0, 90.0), true, false)
        );
        assert_eq!(
            hold(Pad { across: 1, toward: 1, jump: false }, 3),
            (DVec3::new(-40.0, 0.0, 90.0), false, true)
        );
        assert!(hold(Pad { jump: true, ..Pad::default() }, 3).0.y > 50.0);
        assert_eq!(hold(Pad::default(), 10), (DVec3::new(-40.0, 0.0, 90.0), false, false));
    }

    #[test]
    fn reloading_keeps_the_camera() {
        let mut state = state();
        state.act(Action::NextCamera);
        state.replace_world(world(CAMERAS));
        assert_eq!(state.camera_name(), "2 top");
        state.replace_world(world(""));
        assert_eq!(state.view().rig, Some(rig(10.0)));
    }
}
