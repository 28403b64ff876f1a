//! The window itself, and the loop that ties input, drawing and reloading together.

mod hud;
mod keys;

use std::fmt::Display;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use minifb::{Window, WindowOptions};
use rayster_core::diagnostic::{Diagnostic, Error, printable};
use rayster_core::{Image, Isa, Size};
use rayster_world::draw2d::Canvas;
use rayster_world::{LoadOptions, Shot, World, files};

use super::app::App;
use super::bindings::Bindings;
use super::input::{Action, Input};
use super::render_thread::{RenderThread, RenderedView};
use super::view::View;
use super::{screen, screenshot, watch};
use hud::Hud;
use keys::Controls;

pub struct Preview {
    pub world: World,
    /// The time at which loading the world started.
    pub loaded_at: SystemTime,
    pub options: LoadOptions,
    pub shot: Shot,
    pub isa: Isa,
    pub playing: bool,
    pub bindings: Bindings,
    /// Prints the window's notices and errors to the terminal.
    pub log: fn(&dyn Display),
}

/// minifb can't wait for input, so it is polled: often while the user is busy, and seldom after that.
const BUSY_POLL: Duration = Duration::from_millis(8);
const IDLE_POLL: Duration = Duration::from_millis(40);
const IDLE_AFTER: Duration = Duration::from_secs(2);

/// minifb reports no expose events, so an idle window is redrawn at this interval.
const REFRESH_INTERVAL: Duration = Duration::from_secs(2);

/// The longest delay before unsaved edits are written to the recovery file.
const AUTOSAVE_INTERVAL: Duration = Duration::from_secs(1);

/// Shows a world until the user closes the window.
pub fn open(preview: Preview) -> Result<(), Error> {
    let Preview { world, loaded_at, options, shot, isa, playing, bindings, log } = preview;
    let screen = world.settings(&shot).size;
    let name = printable(&files::stem(world.document().path()));
    let size =
        world.description().stage().map_or(Ok(screen), |stage| stage.zoomed(screen)).map_err(Error::new)?;
    let mut window = create(&format!("{name} - rayster"), size)?;
    let mut session = Session {
        controls: Controls::attach(&mut window),
        reloads: watch::start(&world, options.clone(), loaded_at)?,
        app: App::new(world, options, shot, bindings, isa)?,
        render_thread: RenderThread::start(isa),
        screen: Image::zeroed(size),
        words: vec![0; size.area()],
        hud: Hud::default(),
        requested: None,
        frame: None,
        screenshots: Vec::new(),
        window,
        name,
        isa,
        log,
    };
    session.app.state.playing |= playing;
    let outcome = session.run();
    session.app.editor.autosave().iter().for_each(|message| log(message));
    session
        .screenshots
        .into_iter()
        .filter_map(|screenshot| screenshot.join().ok())
        .for_each(|message| log(&message));
    outcome
}

fn create(title: &str, size: Size) -> Result<Window, Error> {
    let options = WindowOptions { resize: true, ..WindowOptions::default() };
    let mut window =
        Window::new(title, size.width() as usize, size.height() as usize, options).map_err(|why| {
            Diagnostic::error(format!("can't open a window; there seems to be no display ({why:?})"))
                .with_help("`rayster render` draws the same picture to a file, and needs no display")
        })?;
    window.set_target_fps(0);
    Ok(window)
}

struct Session {
    window: Window,
    controls: Controls,
    app: App,
    render_thread: RenderThread,
    reloads: Receiver<Result<World, Error>>,
    /// The window's contents. `words` is the same in minifb's format.
    screen: Image,
    words: Vec<u32>,
    hud: Hud,
    /// The last view that was sent to the render thread. `frame` is the last picture that came back.
    requested: Option<View>,
    frame: Option<RenderedView>,
    screenshots: Vec<JoinHandle<String>>,
    name: String,
    isa: Isa,
    log: fn(&dyn Display),
}

impl Session {
    fn run(&mut self) -> Result<(), Error> {
        let mut last_tick = Instant::now();
        let mut last_activity = Instant::now();
        let mut shown = Instant::now();
        let mut had_focus = false;
        let mut last = Input::default();
        let mut autosaved_revision = 0;
        let mut last_autosave = Instant::now();
        while self.window.is_open() {
            let is_resized = self.fit_window();
            let input = self.controls.read(&mut self.window);
            let is_active = !input.events.is_empty()
                || input.buttons != last.buttons
                || input.wheel != 0.0
                || self.app.editor.is_open && input.pointer != last.pointer;
            if is_active
                || !input.held.is_empty()
                || input.buttons.contains(&true)
                || self.app.state.is_running()
                || self.app.editor.is_open
            {
                last_activity = Instant::now();
            }
            for action in self
                .app
                .handle(&input, std::mem::replace(&mut last_tick, Instant::now()).elapsed().as_secs_f64())
            {
                match action {
                    Action::Quit => return Ok(()),
                    _ => self.take_screenshot(),
                }
            }
            last = input;
            if autosaved_revision != self.app.editor.revision && last_autosave.elapsed() > AUTOSAVE_INTERVAL {
                self.app.editor.autosave();
                autosaved_revision = self.app.editor.revision;
                last_autosave = Instant::now();
            }
            let mut is_stale = self.poll_background_work() | self.hud.expire() | is_resized | is_active;
            if self.requested.as_ref() != Some(self.app.state.view()) {
                self.render_thread.request(self.requested.insert(self.app.state.view().clone()).clone());
            }

            is_stale |=
                self.await_frame(if last_activity.elapsed() < IDLE_AFTER { BUSY_POLL } else { IDLE_POLL })?;
            if is_stale {
                self.compose();
            }
            let refocused = std::mem::replace(&mut had_focus, self.window.is_active()) != had_focus;
            if is_stale || refocused || shown.elapsed() > REFRESH_INTERVAL {
                let size = self.screen.size();
                self.window
                    .update_with_buffer(&self.words, size.width() as usize, size.height() as usize)
                    .map_err(|why| Error::new(format!("the window failed: {why:?}")))?;
                shown = Instant::now();
            } else {
                self.window.update();
            }
        }
        Ok(())
    }

    fn take_screenshot(&mut self) {
        let view = self.app.state.view().clone();
        let isa = self.isa;
        self.screenshots.push(std::thread::spawn(move || screenshot::take(&view, isa)));
    }

    /// Handles reloads and finished screenshots, and returns whether there were any.
    fn poll_background_work(&mut self) -> bool {
        let saved = self.screenshots.extract_if(.., |screenshot| screenshot.is_finished());
        let mut notices: Vec<String> = saved.filter_map(|screenshot| screenshot.join().ok()).collect();
        let reload = self.reloads.try_iter().last();
        let is_reloaded = reload.is_some();
        let App { state, editor, .. } = &mut self.app;
        if let Some(Err(why)) = reload.map(|world| editor.reload(state, world?)) {
            (self.log)(state.error.insert(why.to_string()));
        }
        notices.append(&mut editor.notices);
        let has_updates = is_reloaded || !notices.is_empty();
        if !notices.is_empty() {
            (self.log)(&notices.join("\n"));
            self.hud.announce(notices.join("\n"));
        }
        has_updates
    }

    /// Whether the window's size has changed.
    fn fit_window(&mut self) -> bool {
        let (width, height) = self.window.get_size();
        let size = Size::clamped(width as u32, height as u32);
        self.app.fit(size);
        let has_changed = self.screen.size() != size;
        if has_changed {
            self.screen = Image::zeroed(size);
            self.words = vec![0; size.area()];
        }
        has_changed
    }

    /// Whether a new picture came within `timeout`.
    fn await_frame(&mut self, timeout: Duration) -> Result<bool, Error> {
        let frame = match self.render_thread.frames.recv_timeout(timeout) {
            Ok(frame) => self.render_thread.frames.try_iter().last().unwrap_or(frame)?,
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => return Err(Error::new("the drawing thread stopped")),
        };
        self.app.state.set_shown(frame.prepared.clone());
        self.hud.count_frame();
        self.frame = Some(frame);
        Ok(true)
    }

    fn compose(&mut self) {
        let Some(frame) = &self.frame else { return };
        screen::stretch(&frame.picture, &mut self.screen);
        if let Some(overlay) = &frame.prepared.shot.overlay {
            overlay.draw_labels(&mut self.screen, &frame.prepared.shot.camera);
        }
        self.hud.draw(&mut Canvas(&mut self.screen), &self.app, frame);
        screen::pack(&self.screen, &mut self.words);
        // The title repeats the status, so that it is visible with the HUD off.
        self.window.set_title(&format!(
            "{} - {} - rayster",
            self.name,
            self.hud.status(&self.app.state, frame)
        ));
    }
}
