//! The text that the window shows.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rayster_core::Pixel;
use rayster_core::diagnostic::abridged;
use rayster_world::draw2d::{Canvas, Corner};

use crate::viewer::app::App;
use crate::viewer::bindings::Bindings;
use crate::viewer::input::Action;
use crate::viewer::render_thread::RenderedView;
use crate::viewer::state::State;
use crate::viewer::view::Switches;

const BACKGROUND: Pixel = [16, 18, 24, 215];
const ERROR_BACKGROUND: Pixel = [120, 20, 16, 215];

/// How long a notice stays.
const NOTICE_DURATION: Duration = Duration::from_secs(4);

/// The frame rate is averaged over this interval.
const FPS_WINDOW: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Hud {
    /// The times at which recent frames were shown.
    frame_times: VecDeque<Instant>,
    notice: Option<(String, Instant)>,
}

impl Hud {
    pub fn count_frame(&mut self) {
        self.frame_times.retain(|shown| shown.elapsed() < FPS_WINDOW);
        self.frame_times.push_back(Instant::now());
    }

    pub fn announce(&mut self, notice: String) {
        self.notice = Some((notice, Instant::now()));
    }

    /// Removes an expired notice, and returns whether there was one.
    pub fn expire(&mut self) -> bool {
        self.notice.take_if(|(_, since)| since.elapsed() > NOTICE_DURATION).is_some()
    }

    /// The renderer, size, time and progress of the displayed picture.
    pub fn status(&self, state: &State, frame: &RenderedView) -> String {
        let progress = match self.frame_times.len() {
            _ if frame.is_final && !state.is_running() => "settled".to_owned(),
            ..5 => "refining".to_owned(),
            rate => format!("{rate} fps"),
        };
        format!(
            "{}  {}  {:.1} ms  {progress}",
            state.method().name(),
            frame.picture.size(),
            frame.elapsed.as_secs_f64() * 1e3
        )
    }

    pub fn draw(
        &self,
        canvas: &mut Canvas<'_>,
        App { state, editor, bindings, pointer, .. }: &App,
        frame: &RenderedView,
    ) {
        if editor.is_open {
            editor.draw(canvas, state, frame);
        }
        let mut lines = vec![self.status(state, frame), view_status(state, bindings)];
        lines.extend(editor.status(&frame.prepared, *pointer, bindings));
        let notice =
            editor.hint(state, canvas.0.size()).or(self.notice.as_ref().map(|(notice, _)| notice.clone()));
        let message = state
            .error
            .clone()
            .or(editor.error.clone())
            .map(|error| (error, ERROR_BACKGROUND))
            .or(notice.map(|notice| (notice, BACKGROUND)));
        // A stage has a HUD of its own at the top left.
        let is_stage = state.view().world.description().stage().is_some();
        if state.shows_hud && !(is_stage && message.is_some()) {
            canvas.panel(
                &lines.join("\n"),
                if is_stage { Corner::BottomLeft } else { Corner::TopLeft },
                BACKGROUND,
            );
        }
        if let Some((message, tint)) = message {
            canvas.panel(&message, Corner::BottomLeft, tint);
        }
        if state.shows_help {
            canvas.panel(&bindings.help(), Corner::Center, [16, 18, 24, 240]);
        }
    }
}

fn view_status(state: &State, bindings: &Bindings) -> String {
    let view = state.view();
    let Switches { shadows, bvh, .. } = state.switches();
    let clock = format!(
        "{:.2} s{}",
        view.shot.time,
        if state.playing { String::new() } else { format!(" ({} plays)", bindings.key(Action::PlayOrPause)) }
    );
    let parts = [
        Some(format!("camera {}", abridged(&state.camera_name()))),
        state.is_animated.then_some(clock),
        (!shadows).then(|| "no shadows".into()),
        (!bvh).then(|| "no BVH".into()),
        Some(format!("{} help", bindings.key(Action::ToggleHelp))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}
