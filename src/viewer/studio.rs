//! The drawing thread. It answers a view with a quick draft, and then with finer pictures until the last
//! equals what `render` gives. A newer view calls the finer ones off; with none, it sleeps.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use shaders_cpu::lanes::Level;
use shaders_cpu::light::Emitter;

use super::pacing::Pacer;
use super::rig::Rig;
use super::state::View;
use crate::base::picture::Picture;
use crate::compose::Viewpoint;
use crate::render::{Observer, Painter};
use crate::scene::{Scene, Settings};

/// How long a view must stay the same before it is refined.
const CALM: Duration = Duration::from_millis(90);

/// A draft has no more points than this on an area light.
const DRAFT_LIGHT_SAMPLES: u32 = 2;

pub struct Frame {
    pub picture: Picture,
    pub scene: Scene,
    /// The camera that it was taken with.
    pub rig: Rig,
    pub took: Duration,
    /// Whether it is the picture that `render` would give.
    pub is_final: bool,
}

pub struct Studio {
    views: Sender<View>,
    /// How many views were sent and not yet looked at.
    waiting: Arc<AtomicUsize>,
    pub frames: Receiver<Frame>,
}

impl Studio {
    pub fn start(level: Level) -> Self {
        let ((views, inbox), (outbox, frames), waiting) = (channel(), channel(), Arc::default());
        let easel = Easel {
            painter: Painter::new(level),
            pacer: Pacer::default(),
            inbox,
            outbox,
            waiting: Arc::clone(&waiting),
        };
        std::thread::spawn(|| easel.serve());
        Self { views, waiting, frames }
    }

    pub fn request(&self, view: View) {
        self.waiting.fetch_add(1, Ordering::Relaxed);
        // If the thread is gone, `frames` says so.
        _ = self.views.send(view);
    }
}

struct Easel {
    painter: Painter,
    pacer: Pacer,
    inbox: Receiver<View>,
    outbox: Sender<Frame>,
    waiting: Arc<AtomicUsize>,
}

struct Until<F>(F);

impl<F: Fn() -> bool + Sync> Observer for Until<F> {
    fn is_cancelled(&self) -> bool {
        self.0()
    }
}

impl Easel {
    fn serve(mut self) {
        let (mut next, mut last): (Option<View>, Option<(View, Scene)>) = (None, None);
        while let Some(first) = next.take().or_else(|| self.inbox.recv().ok()) {
            let (skipped, view) =
                self.inbox.try_iter().fold((0, first), |(skipped, _), view| (skipped + 1, view));
            self.waiting.fetch_sub(skipped + 1, Ordering::Relaxed);
            let (scene, rig) = stage(&view, last.as_ref());
            self.painter.prepare(&scene);
            let drafted = self.draft(&scene, rig);
            match self.inbox.recv_timeout(CALM) {
                Err(RecvTimeoutError::Timeout) => self.refine(&scene, drafted, rig),
                newer => next = newer.ok(),
            }
            last = Some((view, scene));
        }
    }

    /// Sends a picture as soon as it can, and returns the settings that it had.
    fn draft(&mut self, scene: &Scene, rig: Rig) -> Settings {
        loop {
            // A smaller stage would show less of the level, not the same more coarsely.
            if scene.sprites.is_some() {
                self.send(scene, rough(scene), rig, &());
                return rough(scene);
            }
            let size = self.pacer.draft_size(scene.settings.size);
            let settings = Settings { size, ..rough(scene) };
            let (start, patience) = (Instant::now(), self.pacer.patience());
            let finished = self.send(scene, settings, rig, &Until(|| start.elapsed() > patience));
            self.pacer.record(size, start.elapsed());
            if finished {
                return settings;
            }
        }
    }

    fn refine(&mut self, scene: &Scene, mut shown: Settings, rig: Rig) {
        let waiting = Arc::clone(&self.waiting);
        // Many samples take long, so fewer are shown on the way.
        let steps = [8, 64, 512].into_iter().filter(|samples| samples * 4 <= scene.settings.samples);
        let steps = steps.map(|samples| Settings { samples, ..scene.settings });
        for settings in [rough(scene)].into_iter().chain(steps).chain([scene.settings]) {
            if settings != shown
                && !self.send(scene, settings, rig, &Until(|| waiting.load(Ordering::Relaxed) > 0))
            {
                return;
            }
            shown = settings;
        }
    }

    /// Whether the picture was finished.
    fn send(&mut self, scene: &Scene, settings: Settings, rig: Rig, observer: &dyn Observer) -> bool {
        let start = Instant::now();
        let drawn = Scene { settings: Settings { labels: false, ..settings }, ..scene.clone() };
        let Some(picture) = self.painter.paint_observed(&drawn, observer) else {
            return false;
        };
        // If the window is gone, the inbox says so.
        _ = self.outbox.send(Frame {
            picture,
            scene: drawn,
            rig,
            took: start.elapsed(),
            is_final: settings == scene.settings,
        });
        true
    }
}

/// The scene's settings with the fewest samples.
fn rough(scene: &Scene) -> Settings {
    let has_area_light = scene.lights.iter().any(|light| matches!(light.emitter, Emitter::Area(_)));
    let light_samples =
        scene.settings.light_samples.min(if has_area_light { DRAFT_LIGHT_SAMPLES } else { u32::MAX });
    Settings { samples: 1, light_samples, ..scene.settings }
}

/// The scene of a view, and its camera. It shares the last scene's instances if nothing in them changed.
pub fn stage(view: &View, last: Option<&(View, Scene)>) -> (Scene, Rig) {
    let View { world, shot, rig } = view;
    let is_alike =
        |(old, _): &&(View, Scene)| Arc::ptr_eq(&old.world, world) && old.shot == *shot && rig.is_some();
    if let (Some((_, scene)), Some(rig)) = (last.filter(is_alike), *rig) {
        return (Scene { camera: rig.camera, ..scene.clone() }, rig);
    }
    let (moment, viewpoint) =
        (world.moment(shot), world.viewpoint(&shot.camera).unwrap_or(Viewpoint::Automatic));
    let scene = world.scene_at(&moment, viewpoint, shot);
    let rig = rig.unwrap_or_else(|| {
        let (camera, framed) = (scene.camera, world.framed());
        let radius = framed.extent().length().max(f64::MIN_POSITIVE);
        let ahead = |point: glam::DVec3| (point - camera.eye).dot(camera.forward());
        let focus = world.aim(viewpoint, &moment).map_or(ahead(framed.center()).max(radius / 4.0), ahead);
        Rig { camera, focus: focus.max(radius * 1e-4), radius }
    });
    (Scene { camera: rig.camera, ..scene }, rig)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::state::tests::world;
    use crate::{Renderer, Shot, Size};

    #[test]
    fn it_gives_up_a_stale_view_settles_on_the_rendered_picture_and_then_rests() {
        let world = Arc::new(world(
            r#"{"type": "sphere"}, {"type": "light", "lightKind": "area", "position": [2, 4, 3]}"#,
        ));
        let view = |samples: u32| View {
            world: world.clone(),
            shot: Shot { size: Size::new(800, 600).ok(), samples: Some(samples), ..Shot::default() },
            rig: None,
        };
        let studio = Studio::start(Level::best());
        studio.request(view(65_536));
        assert!(!studio.frames.iter().find(|frame| frame.picture.size().width() == 800).unwrap().is_final);

        studio.request(view(2));
        let settled = studio.frames.iter().find(|frame| frame.is_final).unwrap();
        assert_eq!(settled.picture, Renderer::new().render(&world, &view(2).shot).unwrap());
        assert!(studio.frames.recv_timeout(CALM * 3).is_err());
    }
}
