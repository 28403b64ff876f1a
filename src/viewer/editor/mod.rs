//! The editor. Every edit changes the world's text, and the world is then read anew from that with the assets that
//! it has. So the picture is always that of the file which would be saved, and undoing restores the very bytes.

mod changes;
mod display;
mod draft;
mod form;
mod markers;
mod pointing;
mod saving;
mod stock;
mod store;
#[cfg(test)]
mod tests;
mod typing;

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};
use shaders_cpu::lanes::Level;

use super::input::{Edit, Way};
use super::selection::Selection;
use super::state::State;
use super::view::Staged;
use crate::base::diagnostic::Error;
use crate::base::files::has_extension;
use crate::base::size::Size;
use crate::compose::{LoadOptions, Shot, Viewpoint, World};
use crate::render::Painter;
use crate::tiles::Tile;
use crate::world::Source;
use changes::Change;
use draft::{Direction, Draft};
use form::{Form, Sheet};
use pointing::{Grip, on_plane};
use stock::{Site, Stock};
use store::Store;

pub struct Editor {
    pub is_open: bool,
    /// What the user is yet to be told.
    pub notices: Vec<String>,
    /// Why the last edit or save didn't happen.
    pub refusal: Option<String>,
    /// Counts the changes to the text.
    pub revision: u64,
    draft: Draft,
    store: Store,
    form: Form,
    grip: Option<Grip>,
    stock: Vec<Stock>,
    chosen: usize,
    /// The size of an ordinary thing in this world, which steps and new shapes are in proportion to.
    unit: f64,
    /// For picking.
    painter: Painter,
}

impl Editor {
    pub fn new(world: Arc<World>, options: LoadOptions, level: Level) -> Result<Self, Error> {
        let mut store = Store::new(world.document.path());
        if !has_extension(world.document.path(), "obj") {
            store.accept(store.read()?);
        }
        let notices = store.left_over().map(|file| {
            format!(
                "{} has edits that were never saved; to take them, put it in the world's place",
                file.display()
            )
        });
        Ok(Self {
            is_open: false,
            notices: notices.into_iter().collect(),
            refusal: None,
            revision: 0,
            draft: Draft::new(store.text.clone(), world, options),
            store,
            form: Form::default(),
            grip: None,
            stock: Vec::new(),
            chosen: 0,
            unit: 1.0,
            painter: Painter::new(level),
        })
    }

    fn is_model(&self) -> bool {
        has_extension(self.draft.world.document.path(), "obj")
    }

    /// Says so if there is no world file to edit.
    fn has_file(&mut self) -> bool {
        if self.is_model() {
            self.notices
                .push("a model by itself can't be edited; `rayster new` starts a world to put it in".into());
        }
        !self.is_model()
    }

    pub fn toggle(&mut self, state: &mut State) {
        self.is_open = !self.is_open && self.has_file();
        (self.form.typing, self.grip, self.refusal) = (None, None, None);
        state.select(None);
        if self.is_open {
            let (world, radius) = (&self.draft.world, self.draft.world.framed().extent().length());
            self.stock = Stock::of(world, &self.draft.options);
            self.chosen %= self.stock.len();
            self.unit = match radius {
                _ if world.description.stage().is_some() => 32.0,
                _ if world.description.map().is_some()
                    || (0.3..=100.0).contains(&radius)
                    || !radius.is_normal() =>
                {
                    1.0
                }
                _ => libm::exp10(libm::log10(radius / 3.0).floor()),
            };
            state.rewind();
        }
    }

    /// `shift` makes a step finer, or takes it the other way.
    pub fn edit(&mut self, state: &mut State, edit: Edit, shift: bool, pointer: DVec2, window: Size) {
        let (selection, unit, sign) = (state.view().selection, self.unit, if shift { -1.0 } else { 1.0 });
        (self.refusal, self.form.typing, self.grip) = (None, None, None);
        match edit {
            Edit::NextType => {
                self.chosen = (self.chosen + if shift { self.stock.len() - 1 } else { 1 }) % self.stock.len()
            }
            Edit::Spawn => self.spawn(state, pointer, window),
            Edit::SelectNext | Edit::SelectPrevious => {
                let mut all: Vec<Selection> = Selection::all(&self.draft.world.description).collect();
                if edit == Edit::SelectPrevious {
                    all.reverse();
                }
                state.select(Some(
                    all[all
                        .iter()
                        .position(|&thing| Some(thing) == selection)
                        .map_or(0, |place| (place + 1) % all.len())],
                ));
            }
            Edit::Nudge(way) => {
                let by = selection.map_or(DVec3::ZERO, |thing| self.nudge(state, thing, way, shift));
                self.change(state, false, |change| change.shift(by));
            }
            Edit::Turn { axis, is_clockwise } => {
                self.change(state, false, |change| change.turn(axis, if is_clockwise { sign } else { -sign }))
            }
            Edit::Grow => self.change(state, false, |change| change.scale(1.25)),
            Edit::Shrink => self.change(state, false, |change| change.scale(0.8)),
            Edit::Recolor => self.change(state, false, |change| change.recolor(shift)),
            Edit::Duplicate => self.change(state, false, |change| change.duplicate(DVec3::X * unit)),
            Edit::Delete => {
                self.change(state, false, |change| change.delete());
                state.select(selection.filter(|_| self.refusal.is_some()));
            }
            Edit::MakeCamera => {
                let fields = stock::camera_fields(&Staged::new(state.view(), None).scene.camera);
                self.commit(state, false, |world, source| Some(stock::add_object(world, &fields, source)));
            }
            Edit::OpenField => {
                state.shows_hud = true;
                state.select(selection.or(Some(Selection::Platform)));
                self.form
                    .open(&Sheet::new(state.view().selection, &self.draft.world, window), self.form.cursor);
            }
            Edit::Undo if !shift => self.step(state, Direction::Back),
            Edit::Undo | Edit::Redo => self.step(state, Direction::Forward),
        }
    }

    /// One step along whichever of the world's axes is nearest to that way on the screen.
    fn nudge(&self, state: &State, thing: Selection, way: Way, is_fine: bool) -> DVec3 {
        let (world, axes) = (&self.draft.world, Staged::new(state.view(), None).scene.camera.axes);
        let nearest = |way: DVec3| {
            if way.x.abs() >= way.z.abs() { DVec3::X * way.x.signum() } else { DVec3::Z * way.z.signum() }
        };
        let right = nearest(axes.x_axis);
        let away = if changes::is_on_screen(thing, world) {
            DVec3::NEG_Y
        } else {
            nearest((axes.z_axis - axes.y_axis).reject_from(right))
        };
        let step = match thing {
            Selection::Placement(_) => Tile::SIDE,
            _ if world.description.stage().is_some() => {
                if is_fine {
                    1.0
                } else {
                    4.0
                }
            }
            _ => self.unit * if is_fine { 0.05 } else { 0.25 },
        };
        DMat3::from_cols(right, DVec3::Y, away) * way.vector() * step
    }

    /// On the surface under the pointer; failing that on the platform's plane, or at the centre of the view.
    fn spawn(&mut self, state: &mut State, pointer: DVec2, window: Size) {
        let (staged, selection) = (Staged::new(state.view(), None), state.view().selection);
        let is_in_view = pointer.min_element() >= 0.0 && pointer.cmplt(window.as_dvec2()).all();
        let is_on_panel = state.shows_hud && Sheet::new(selection, &self.draft.world, window).holds(pointer);
        let pointer = if is_in_view && !is_on_panel { pointer } else { window.as_dvec2() / 2.0 };
        let (camera, world) = (staged.scene.camera, &staged.view.world);
        let on_floor = on_plane(
            &camera,
            pointer / f64::from(world.zoom()),
            staged.scene.settings.size,
            staged.moment.platform,
            DVec3::Y,
        );
        let found = self.surface_at(&staged, pointer).filter(|_| world.description.stage().is_none());
        let (under, point) = found.unwrap_or((None, on_floor.unwrap_or(staged.rig.pivot())));
        let grain = if world.description.stage().is_some() {
            DVec3::ONE
        } else {
            DVec3::new(0.05, 0.001, 0.05) * self.unit
        };
        let site = Site {
            world,
            moment: &staged.moment,
            camera,
            point: (point / grain).round() * grain,
            unit: self.unit,
            ends: [selection, under],
        };
        let (stock, revision) = (self.stock[self.chosen].clone(), self.revision);
        self.commit(state, false, |_, source| Some(stock.spawn(&site, source)));
        if matches!(stock, Stock::Mesh(_)) && self.revision != revision {
            self.bring_to_size(state);
        }
    }

    /// A model comes in its own units, which may make it far too large or too small to see.
    fn bring_to_size(&mut self, state: &mut State) {
        let (world, unit) = (self.draft.world.clone(), self.unit);
        let model = world.description.objects.last().and_then(|object| world.assets.model(object.solid()?));
        if let Some(size) = model
            .map(|model| model.bounds.extent().max_element() / unit)
            .filter(|size| !(0.2..=5.0).contains(size))
        {
            self.change(state, true, |change| change.scale(1.0 / size));
        }
    }

    fn change(&mut self, state: &mut State, continues: bool, change: impl FnOnce(&mut Change<'_>)) {
        let Some(thing) = state.view().selection else { return };
        self.commit(state, continues, |world, source| {
            let mut changed = Change { world, moment: &world.moment(&Shot::default()), source, thing };
            change(&mut changed);
            Some(changed.thing)
        });
    }

    /// Makes one undoable step, or more of the last, unless the world would then have an error. `change` returns
    /// what is to be selected.
    fn commit(
        &mut self,
        state: &mut State,
        continues: bool,
        change: impl FnOnce(&World, &mut Source) -> Option<Selection>,
    ) -> bool {
        let (world, mut source) = (self.draft.world.clone(), Source::new(self.draft.text().to_owned()));
        let selection = change(&world, &mut source);
        let text = source.into_text();
        if text != self.draft.text() {
            self.refusal = self
                .draft
                .replace(text, &world.assets, state.view().selection, continues)
                .err()
                .map(|why| why.to_string());
            if self.refusal.is_some() {
                return false;
            }
            let is_new = |message: &str| world.warnings().iter().all(|old| old.message() != message);
            self.notices.extend(
                self.draft
                    .world
                    .warnings()
                    .iter()
                    .map(|warning| warning.message())
                    .filter(|message| is_new(message))
                    .map(str::to_owned),
            );
            if self.is_open {
                state.rewind();
            }
            if world.switches(&Shot::default()).platform
                != self.draft.world.switches(&Shot::default()).platform
            {
                state.reset_platform_switch();
            }
            self.show(state);
        }
        state.select(selection);
        true
    }

    fn step(&mut self, state: &mut State, direction: Direction) {
        let mut selection = state.view().selection;
        match self.draft.step(direction, &mut selection) {
            Ok(true) => {
                self.show(state);
                state.select(selection);
            }
            Ok(false) => self.notices.push(format!(
                "there is nothing to {}",
                if direction == Direction::Back { "undo" } else { "redo" }
            )),
            Err(why) => self.refusal = Some(why.to_string()),
        }
    }

    fn show(&mut self, state: &mut State) {
        // The automatic camera would jump as what it frames changes, and so would a view whose camera goes.
        let cameras = |world: &World| world.cameras().count();
        if self.is_open
            && (state.view().viewpoint() == Viewpoint::Automatic
                || cameras(&self.draft.world) < cameras(&state.view().world))
        {
            state.pin_camera();
        }
        self.revision += 1;
        state.replace_world(self.draft.world.clone());
    }
}
