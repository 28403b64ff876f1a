//! The mouse in the editor: selecting, dragging, and the panel's rows.

use glam::{DVec2, DVec3};
use rayster_core::{Camera, Pipeline, Size};

use super::inspector::InspectorLayout;
use super::{Editor, changes, markers};
use crate::viewer::selection::Selection;
use crate::viewer::state::State;
use crate::viewer::view::PreparedView;

/// A press that moves less than this many pixels is a click.
const SLOP: f64 = 4.0;

/// What the left button is doing, since it went down at `from`.
pub struct DragState {
    from: DVec2,
    has_moved: bool,
    kind: DragKind,
}

enum DragKind {
    /// A click selects this, and a drag turns the view.
    Backdrop(Option<Selection>),
    Panel,
    Thing(DraggedObject),
}

#[derive(Clone, Copy)]
struct DraggedObject {
    /// The point that was grabbed, and where the thing was then.
    grabbed: DVec3,
    start: DVec3,
    camera: Camera,
    size: Size,
    has_changed: bool,
}

/// Where the ray through a position meets a plane, if that is in front and not near the horizon.
pub fn on_plane(camera: &Camera, pixel: DVec2, size: Size, point: DVec3, normal: DVec3) -> Option<DVec3> {
    let origin = camera.unproject(pixel, 0.0, size);
    let direction = camera.unproject(pixel, 1.0, size) - origin;
    let depth = (point - origin).dot(normal) / direction.dot(normal);
    (depth > 0.0 && direction.dot(normal).abs() > 0.02).then(|| origin + direction * depth)
}

impl Editor {
    /// The surface or the sprite at a position in the window.
    pub(super) fn surface_at(
        &mut self,
        prepared: &PreparedView,
        pointer: DVec2,
    ) -> Option<(Option<Selection>, DVec3)> {
        let world = &prepared.view.world;
        let mut quick = prepared.shot.clone();
        // The rasterizer needs no BVH, which the picture on show may never have built.
        quick.settings.pipeline = Pipeline::Raster;
        let position = (pointer / f64::from(world.zoom())).floor() + 0.5;
        let found =
            quick.find(world, position).map_err(|why| self.refusal = Some(why.to_string())).ok()??;
        Some((found.owner.map(Selection::of), found.point))
    }

    pub fn press(&mut self, state: &mut State, pointer: DVec2, window: Size) {
        self.finish_typing(state, window);
        let sheet = InspectorLayout::new(state.view().selection, &state.view().world, window);
        let kind = if state.shows_hud && sheet.holds(pointer) {
            self.form.row_at(&sheet, pointer).into_iter().for_each(|row| self.open_row(state, &sheet, row));
            state.select(Some(sheet.thing));
            DragKind::Panel
        } else {
            self.grab(state, pointer)
        };
        self.grip = Some(DragState { from: pointer, has_moved: false, kind });
    }

    /// The ground fills much of a view, so it is dragged only once it is selected.
    fn grab(&mut self, state: &mut State, pointer: DVec2) -> DragKind {
        let Some(prepared) = self.prepare(state) else { return DragKind::Backdrop(None) };
        let marked = markers::nearest(&prepared, pointer).map(|marker| (Some(marker.thing), marker.point));
        let (thing, grabbed) = marked.or_else(|| self.surface_at(&prepared, pointer)).unwrap_or_default();
        let movable =
            thing.filter(|&thing| thing != Selection::Platform || state.view().selection == Some(thing));
        let Some(start) =
            movable.and_then(|thing| changes::position(thing, &prepared.view.world, &prepared.shot.snapshot))
        else {
            return DragKind::Backdrop(thing);
        };
        state.select(thing);
        DragKind::Thing(DraggedObject {
            grabbed,
            start,
            camera: prepared.shot.camera,
            size: prepared.shot.settings.size,
            has_changed: false,
        })
    }

    pub fn drag(&mut self, state: &mut State, pointer: DVec2, is_upright: bool) {
        let Some(grip) = &mut self.grip else { return };
        grip.has_moved |= pointer.distance(grip.from) > SLOP;
        let (DragKind::Thing(carried), true, Some(thing)) =
            (&grip.kind, grip.has_moved, state.view().selection)
        else {
            return;
        };
        let carried = *carried;
        let world = state.view().world.clone();
        let from = grip.from;
        let moved = (pointer - from) / f64::from(world.zoom());
        let (way, step) = match world.description().stage() {
            Some(_) if changes::is_on_screen(thing, &world) => (moved.extend(0.0), 1.0),
            Some(_) if is_upright => (DVec3::NEG_Y * moved.y, 1.0),
            Some(_) => (DVec3::new(moved.x, 0.0, moved.y), 1.0),
            None => (carried.way(from, pointer, is_upright), self.unit / 20.0),
        };
        let before = self.revision;
        let target = carried.start + (way / step).round() * step;
        if changes::position(thing, &world, &world.snapshot(0.0, &[]))
            .is_some_and(|now| now.distance(target) > step / 4.0)
        {
            self.change(state, carried.has_changed, |change| {
                change.shift(
                    target - changes::position(thing, change.world, change.snapshot).unwrap_or(target),
                );
            });
        }
        if let Some(DragState { kind: DragKind::Thing(carried), .. }) = &mut self.grip {
            carried.has_changed |= self.revision != before;
        }
    }

    pub fn release(&mut self, state: &mut State, pointer: DVec2) {
        if let Some(DragState { from, has_moved: false, kind: DragKind::Backdrop(thing) }) = self.grip.take()
            && pointer.distance(from) <= SLOP
        {
            state.select(thing);
        }
    }

    pub fn lets_the_view_turn(&self) -> bool {
        matches!(self.grip, None | Some(DragState { has_moved: true, kind: DragKind::Backdrop(_), .. }))
    }

    /// Whether the wheel was turned over the panel.
    pub fn scroll(&mut self, state: &State, pointer: DVec2, window: Size, notches: f64) -> bool {
        let sheet = (notches != 0.0 && state.shows_hud)
            .then(|| InspectorLayout::new(state.view().selection, &state.view().world, window));
        sheet
            .filter(|sheet| sheet.holds(pointer))
            .map(|sheet| self.form.scroll(&sheet, -3 * notches.signum() as isize))
            .is_some()
    }
}

impl DraggedObject {
    /// Along the ground, or up and down. Seen from the level of the ground, it goes sideways only.
    fn way(&self, from: DVec2, to: DVec2, is_upright: bool) -> DVec3 {
        let across = |normal: DVec3| {
            let [from, to] =
                [from, to].map(|pixel| on_plane(&self.camera, pixel, self.size, self.grabbed, normal));
            Some(to? - from?)
        };
        let facing = across(self.camera.forward()).unwrap_or_default();
        if is_upright {
            DVec3::Y * facing.y / (self.camera.axes.y_axis.y * self.camera.axes.y_axis.y).max(0.1)
        } else {
            across(DVec3::Y).unwrap_or(facing.with_y(0.0))
        }
    }
}
