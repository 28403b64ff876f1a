//! The text that the window shows.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::keys;
use crate::base::picture::Pixel;
use crate::base::text::abridged;
use crate::compose::Switches;
use crate::ink::{Canvas, Corner};
use crate::viewer::state::State;
use crate::viewer::studio::Frame;

const PLAIN: Pixel = [16, 18, 24, 215];
const ALARM: Pixel = [120, 20, 16, 215];

/// How long a notice stays.
const NOTICE: Duration = Duration::from_secs(4);

/// The frame rate is taken over this long.
const SECOND: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Hud {
    /// When each recent draft was shown.
    drafts: VecDeque<Instant>,
    notice: Option<(String, Instant)>,
}

impl Hud {
    pub fn count_frame(&mut self) {
        self.drafts.retain(|shown| shown.elapsed() < SECOND);
        self.drafts.push_back(Instant::now());
    }

    pub fn announce(&mut self, notice: String) {
        self.notice = Some((notice, Instant::now()));
    }

    /// Takes down a notice that has had its time, and says whether there was one.
    pub fn expire(&mut self) -> bool {
        self.notice.take_if(|(_, since)| since.elapsed() > NOTICE).is_some()
    }

    /// How the picture on show was drawn.
    pub fn status(&self, state: &State, frame: &Frame) -> String {
        let progress = match self.drafts.len() {
            _ if frame.is_final && !state.is_running() => "settled".to_owned(),
            ..5 => "refining".to_owned(),
            rate => format!("{rate} fps"),
        };
        format!(
            "{}  {}  {:.1} ms  {progress}",
            state.method().name(),
            frame.picture.size(),
            frame.took.as_secs_f64() * 1e3
        )
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, state: &State, frame: &Frame) {
        if state.shows_hud {
            canvas.panel(
                &format!("{}\n{}", self.status(state, frame), situation(state)),
                Corner::TopLeft,
                PLAIN,
            );
        }
        match (&state.error, &self.notice) {
            (Some(error), _) => _ = canvas.panel(error, Corner::BottomLeft, ALARM),
            (None, Some((notice, _))) => _ = canvas.panel(notice, Corner::BottomLeft, PLAIN),
            (None, None) => {}
        }
        if state.shows_help {
            canvas.panel(&keys::help(), Corner::Center, PLAIN);
        }
    }
}

fn situation(state: &State) -> String {
    let (view, Switches { shadows, bvh, .. }) = (state.view(), state.switches());
    let clock = format!("{:.2} s{}", view.shot.time, if state.playing { "" } else { " (P plays)" });
    let parts = [
        Some(format!("camera {}", abridged(&state.camera_name()))),
        state.moves.then_some(clock),
        (!shadows).then(|| "no shadows".into()),
        (!bvh).then(|| "no BVH".into()),
        Some("H help".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}
