//! From keys and the mouse to actions and steering.

use std::sync::mpsc::{Receiver, Sender, channel};

use glam::{DVec2, DVec3};
use minifb::{InputCallback, Key, MouseButton, MouseMode, Window};

use crate::base::overlay::Overlay;
use crate::motion::Pad;
use crate::viewer::input::{Action, Steering};

const BINDINGS: [(Key, &str, Action, &str); 21] = [
    (Key::O, "O", Action::ToggleOverlays, "all of a map's overlays"),
    (Key::Key1, "1", Action::ToggleOverlay(Overlay::Grid), "grid"),
    (Key::Key2, "2", Action::ToggleOverlay(Overlay::Regions), "regions"),
    (Key::Key3, "3", Action::ToggleOverlay(Overlay::Footprints), "footprints"),
    (Key::Key4, "4", Action::ToggleOverlay(Overlay::Blocked), "blocked"),
    (Key::Key5, "5", Action::ToggleOverlay(Overlay::Range), "range"),
    (Key::Key6, "6", Action::ToggleOverlay(Overlay::Routes), "routes"),
    (Key::Key7, "7", Action::ToggleOverlay(Overlay::Compass), "compass"),
    (Key::F8, "F8", Action::NextCamera, "next placed camera"),
    (Key::R, "R", Action::NextRenderer, "ray, raster or path"),
    (Key::F2, "F2", Action::ToggleShadows, "shadows"),
    (Key::F3, "F3", Action::ToggleBvh, "BVH"),
    (Key::F4, "F4", Action::ToggleCameraLight, "camera light"),
    (Key::F6, "F6", Action::TogglePlatform, "platform"),
    (Key::P, "P", Action::PlayOrPause, "play or pause"),
    (Key::Period, ".", Action::Step, "step one frame"),
    (Key::Home, "Home", Action::Restart, "restart"),
    (Key::F12, "F12", Action::Screenshot, "screenshot"),
    (Key::I, "I", Action::ToggleHud, "HUD"),
    (Key::H, "H", Action::ToggleHelp, "this page"),
    (Key::Escape, "Escape", Action::Quit, "quit"),
];

const FLYING: [(Key, DVec3); 6] = [
    (Key::W, DVec3::Z),
    (Key::S, DVec3::NEG_Z),
    (Key::D, DVec3::X),
    (Key::A, DVec3::NEG_X),
    (Key::Space, DVec3::Y),
    (Key::C, DVec3::NEG_Y),
];

pub fn help() -> String {
    let moving = [
        ("Left drag", "orbit"),
        ("Right drag", "look"),
        ("Middle drag", "pan"),
        ("Wheel", "zoom"),
        ("W A S D", "fly; Shift is faster"),
        ("Space, C", "up, down"),
        ("Arrows, Space", "on a stage: walk, jump"),
        ("", ""),
    ];
    let rows = moving.into_iter().chain(BINDINGS.map(|(_, key, _, what)| (key, what)));
    rows.map(|(key, what)| format!(" {key:15}{what} \n")).collect()
}

/// Key events as they come. Polling would miss a tap that begins and ends between two looks.
struct Listener(Sender<(Key, bool)>);

impl InputCallback for Listener {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        _ = self.0.send((key, is_down));
    }
}

pub struct Controls {
    events: Receiver<(Key, bool)>,
    held: Vec<Key>,
    /// Where the pointer last was, while a button is down.
    dragged_to: Option<DVec2>,
    had_focus: bool,
}

impl Controls {
    pub fn attach(window: &mut Window) -> Self {
        let (sender, events) = channel();
        window.set_input_callback(Box::new(Listener(sender)));
        Self { events, held: Vec::new(), dragged_to: None, had_focus: false }
    }

    /// What was asked for since the last call.
    pub fn read(&mut self, window: &mut Window) -> (Vec<Action>, Steering) {
        // A key that is let go in another window is never reported.
        if std::mem::replace(&mut self.had_focus, window.is_active()) && !self.had_focus {
            self.held.clear();
        }
        let (mut actions, mut pressed) = (Vec::new(), self.held.clone());
        for (key, is_down) in self.events.try_iter() {
            let repeats = self.held.contains(&key);
            self.held.retain(|&held| held != key);
            if is_down {
                self.held.push(key);
                pressed.push(key);
                let bound = BINDINGS.iter().filter(|binding| binding.0 == key).map(|binding| binding.2);
                actions.extend(bound.filter(|&action| !repeats || action == Action::Step));
            }
        }
        let hurry =
            if pressed.contains(&Key::LeftShift) || pressed.contains(&Key::RightShift) { 4.0 } else { 1.0 };
        let fly = FLYING.iter().filter(|(key, _)| pressed.contains(key)).map(|(_, way)| way * hurry).sum();
        let is_down = |key: Key| i8::from(pressed.contains(&key));
        let pad = Pad {
            across: is_down(Key::Right) - is_down(Key::Left),
            toward: is_down(Key::Down) - is_down(Key::Up),
            jump: pressed.contains(&Key::Space),
        };
        (actions, Steering { fly, pad, ..self.mouse(window) })
    }

    fn mouse(&mut self, window: &Window) -> Steering {
        let down = [MouseButton::Left, MouseButton::Right, MouseButton::Middle]
            .map(|button| window.get_mouse_down(button));
        let pointer =
            window.get_unscaled_mouse_pos(MouseMode::Pass).map(|(x, y)| DVec2::new(x.into(), y.into()));
        let pointer = pointer.filter(|_| down.contains(&true));
        let moved = pointer
            .zip(std::mem::replace(&mut self.dragged_to, pointer))
            .map_or(DVec2::ZERO, |(now, before)| now - before);
        let [orbit, look, pan] =
            down.map(|is_down| if is_down { moved / window.get_size().1.max(1) as f64 } else { DVec2::ZERO });
        // Systems disagree on how much a notch is.
        let zoom = window.get_scroll_wheel().map_or(0.0, |(_, notches)| f64::from(notches).clamp(-2.0, 2.0));
        Steering { orbit, look, pan, zoom, ..Steering::default() }
    }
}
