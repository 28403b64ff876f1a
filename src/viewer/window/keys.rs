//! Converts minifb's keyboard and mouse state to an `Input`.

use std::sync::mpsc::{Receiver, Sender, channel};

use glam::DVec2;
use minifb::{InputCallback, Key, MouseButton, MouseMode, Window};

use crate::viewer::input::{Chord, Event, Input};

enum Signal {
    Key(Key, bool),
    Text(char),
}

/// Queues key events. Polling would miss a press and release that both fall between two polls.
struct Listener(Sender<Signal>);

impl InputCallback for Listener {
    fn add_char(&mut self, code: u32) {
        char::from_u32(code).into_iter().for_each(|character| _ = self.0.send(Signal::Text(character)));
    }

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        _ = self.0.send(Signal::Key(key, is_down));
    }
}

pub struct Controls {
    signals: Receiver<Signal>,
    held: Vec<Key>,
    had_focus: bool,
}

impl Controls {
    pub fn attach(window: &mut Window) -> Self {
        let (sender, signals) = channel();
        window.set_input_callback(Box::new(Listener(sender)));
        Self { signals, held: Vec::new(), had_focus: false }
    }

    fn holds(&self, keys: &[Key]) -> bool {
        keys.iter().any(|key| self.held.contains(key))
    }

    fn chord(&self, key: Key) -> Chord {
        let name = format!("{key:?}");
        Chord {
            key: name.strip_prefix("Key").unwrap_or(&name).into(),
            ctrl: self.holds(&[Key::LeftCtrl, Key::RightCtrl, Key::LeftSuper, Key::RightSuper]),
        }
    }

    /// What has happened since the last call.
    pub fn read(&mut self, window: &mut Window) -> Input {
        const SHIFTS: &[Key] = &[Key::LeftShift, Key::RightShift];
        // Key releases aren't reported while another window has the focus.
        if std::mem::replace(&mut self.had_focus, window.is_active()) && !self.had_focus {
            self.held.clear();
        }
        let mut events = Vec::new();
        let mut held = Vec::new();
        while let Ok(signal) = self.signals.try_recv() {
            match signal {
                Signal::Text(character) => events.push(Event::Text(character)),
                Signal::Key(key, false) => self.held.retain(|&held| held != key),
                Signal::Key(key, true) => {
                    events.push(Event::Press {
                        chord: self.chord(key),
                        shift: self.holds(SHIFTS),
                        is_repeat: self.holds(&[key]),
                    });
                    held.push(self.chord(key));
                    self.held.extend(Some(key).filter(|key| !self.held.contains(key)));
                }
            }
        }
        held.extend(self.held.iter().map(|&key| self.chord(key)));
        held.sort_by(|a, b| a.key.cmp(&b.key));
        held.dedup();
        Input {
            events,
            held,
            shift: self.holds(SHIFTS),
            pointer: window
                .get_unscaled_mouse_pos(MouseMode::Pass)
                .map_or(DVec2::NEG_ONE, |(x, y)| DVec2::new(x.into(), y.into())),
            buttons: [MouseButton::Left, MouseButton::Right, MouseButton::Middle]
                .map(|button| window.get_mouse_down(button)),
            // The size of a wheel notch differs between platforms.
            wheel: window.get_scroll_wheel().map_or(0.0, |(_, notches)| f64::from(notches).clamp(-2.0, 2.0)),
        }
    }
}
