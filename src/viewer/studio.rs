//! The drawing thread. It answers a view with a quick draft, and then with finer pictures until the last
//! equals what `render` gives. A newer view calls the finer ones off; with none, it sleeps.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use glam::IVec2;
use shaders_cpu::lanes::Isa;

use super::pacing::DynamicResolution;
use super::selection::Selection;
use super::view::{PreparedView, View};
use crate::base::method::Method;
use crate::base::picture::Picture;
use crate::render::{Painter, Progress};
use crate::scene::{Scene, Settings};

/// How long a view must stay the same before it is refined.
const CALM: Duration = Duration::from_millis(90);

/// A draft has no more points than this on an area light.
const DRAFT_LIGHT_SAMPLES: u32 = 2;

pub struct RenderedView {
    pub picture: Picture,
    pub prepared: Arc<PreparedView>,
    /// The pixels of the picture that are on the rim of the selection.
    pub outline: Vec<IVec2>,
    pub took: Duration,
    /// Whether it is the picture that `render` would give.
    pub is_final: bool,
}

pub struct RenderThread {
    views: Sender<View>,
    /// How many views were sent and not yet looked at.
    waiting: Arc<AtomicUsize>,
    pub frames: Receiver<RenderedView>,
}

impl RenderThread {
    pub fn start(level: Isa) -> Self {
        let (views, inbox) = channel();
        let (outbox, frames) = channel();
        let waiting = Arc::default();
        let worker = RenderWorker {
            painter: Painter::new(level),
            outliner: Painter::new(level),
            resolution: DynamicResolution::default(),
            inbox,
            outbox,
            waiting: Arc::clone(&waiting),
        };
        std::thread::spawn(|| worker.serve());
        Self { views, waiting, frames }
    }

    pub fn request(&self, view: View) {
        self.waiting.fetch_add(1, Ordering::Relaxed);
        // If the thread is gone, `frames` says so.
        _ = self.views.send(view);
    }
}

struct RenderWorker {
    painter: Painter,
    outliner: Painter,
    resolution: DynamicResolution,
    inbox: Receiver<View>,
    outbox: Sender<RenderedView>,
    waiting: Arc<AtomicUsize>,
}

struct Until<F>(F);

impl<F: Fn() -> bool + Sync> Progress for Until<F> {
    fn is_cancelled(&self) -> bool {
        self.0()
    }
}

impl RenderWorker {
    fn serve(mut self) {
        let mut next: Option<View> = None;
        let mut last: Option<Arc<PreparedView>> = None;
        while let Some(first) = next.take().or_else(|| self.inbox.recv().ok()) {
            let (skipped, view) =
                self.inbox.try_iter().fold((0, first), |(skipped, _), view| (skipped + 1, view));
            self.waiting.fetch_sub(skipped + 1, Ordering::Relaxed);
            let prepared = Arc::new(PreparedView::new(&view, last.as_deref()));
            self.painter.prepare(&prepared.scene);
            let drafted = self.draft(&prepared);
            match self.inbox.recv_timeout(CALM) {
                Err(RecvTimeoutError::Timeout) => self.refine(&prepared, drafted),
                newer => next = newer.ok(),
            }
            last = Some(prepared);
        }
    }

    /// Sends a picture as soon as it can, and returns the settings that it had.
    fn draft(&mut self, prepared: &Arc<PreparedView>) -> Settings {
        let scene = &prepared.scene;
        loop {
            // A smaller stage would show less of the level, not the same more coarsely.
            if scene.sprites.is_some() {
                self.send(prepared, rough(scene), &());
                return rough(scene);
            }
            let size = self.resolution.draft_size(scene.settings.size);
            let settings = Settings { size, ..rough(scene) };
            let start = Instant::now();
            let patience = self.resolution.patience();
            let finished = self.send(prepared, settings, &Until(|| start.elapsed() > patience));
            self.resolution.record(size, start.elapsed());
            if finished {
                return settings;
            }
        }
    }

    fn refine(&mut self, prepared: &Arc<PreparedView>, mut shown: Settings) {
        let scene = &prepared.scene;
        let waiting = Arc::clone(&self.waiting);
        // Many samples take long, so fewer are shown on the way.
        let steps = [8, 64, 512].into_iter().filter(|samples| samples * 4 <= scene.settings.samples);
        let steps = steps.map(|samples| Settings { samples, ..scene.settings });
        for settings in [rough(scene)].into_iter().chain(steps).chain([scene.settings]) {
            if settings != shown
                && !self.send(prepared, settings, &Until(|| waiting.load(Ordering::Relaxed) > 0))
            {
                return;
            }
            shown = settings;
        }
    }

    /// Whether the picture was finished.
    fn send(&mut self, prepared: &Arc<PreparedView>, settings: Settings, observer: &dyn Progress) -> bool {
        let scene = &prepared.scene;
        let start = Instant::now();
        let drawn = Scene { settings: Settings { labels: false, ..settings }, ..scene.clone() };
        let Some(picture) = self.painter.paint_observed(&drawn, observer) else {
            return false;
        };
        let outline = prepared.view.selection.map_or(Vec::new(), |selection| self.outline(&drawn, selection));
        // If the window is gone, the inbox says so.
        _ = self.outbox.send(RenderedView {
            picture,
            prepared: prepared.clone(),
            outline,
            took: start.elapsed(),
            is_final: settings == scene.settings,
        });
        true
    }

    /// The selection is drawn by itself, so its outline shows through whatever hides it.
    fn outline(&mut self, scene: &Scene, selection: Selection) -> Vec<IVec2> {
        let instances = scene
            .instances
            .iter()
            .filter(|instance| Selection::of(instance.owner) == Some(selection))
            .cloned()
            .collect();
        let settings = Settings { method: Method::Raster, shadows: false, bounces: 0, ..scene.settings };
        let survey = self.outliner.survey(&Scene { instances, settings, ..scene.clone() });
        let size = settings.size.as_uvec2().as_ivec2();
        let is_on_rim = |pixel: &IVec2| {
            let beside = [*pixel + IVec2::X, *pixel + IVec2::Y].map(|other| other.min(size - 1));
            beside.into_iter().any(|other| survey.at(other).is_some() != survey.at(*pixel).is_some())
        };
        (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))).filter(is_on_rim).collect()
    }
}

/// The scene's settings with the fewest samples.
fn rough(scene: &Scene) -> Settings {
    let light_samples =
        scene.settings.light_samples.min(if scene.has_area_light() { DRAFT_LIGHT_SAMPLES } else { u32::MAX });
    Settings { samples: 1, light_samples, ..scene.settings }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::state::tests::world;
    use crate::{Renderer, Shot, Size};

    #[test]
    fn it_gives_up_a_stale_view_settles_on_the_rendered_picture_and_then_rests() {
        let world =
            world(r#"{"type": "sphere"}, {"type": "light", "lightKind": "area", "position": [2, 4, 3]}"#);
        let view = |samples: u32| View {
            world: world.clone(),
            shot: Shot { size: Size::new(800, 600).ok(), samples: Some(samples), ..Shot::default() },
            camera_controller: None,
            selection: None,
        };
        let render_thread = RenderThread::start(Isa::best());
        render_thread.request(view(65_536));
        assert!(
            !render_thread.frames.iter().find(|frame| frame.picture.size().width() == 800).unwrap().is_final
        );

        render_thread.request(view(2));
        let settled = render_thread.frames.iter().find(|frame| frame.is_final).unwrap();
        assert_eq!(settled.picture, Renderer::new().render(&world, &view(2).shot).unwrap());
        assert!(render_thread.frames.recv_timeout(CALM * 3).is_err());
    }
}
