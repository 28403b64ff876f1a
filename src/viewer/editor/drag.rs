//! The mouse in the editor: selecting, dragging, and the panel's rows.

use glam::{DVec2, DVec3};
use rayster_core::{Camera, Pipeline, Size};

use super::inspector::InspectorLayout;
use super::{Editor, changes, markers};
use crate::viewer::selection::Selection;
use crate::viewer::state::State;
use crate::viewer::view::PreparedView;

/// A press that moves less than this many pixels is a click.
const CLICK_TOLERANCE: f64 = 4.0;

/// A drag with the left button, which was pressed at `from`.
pub struct DragState {
    from: DVec2,
    has_moved: bool,
    kind: DragKind,
}

enum DragKind {
    /// A click selects this, and a drag turns the view.
    Background(Option<Selection>),
    Panel,
    Object(DraggedObject),
}

#[derive(Clone, Copy)]
struct DraggedObject {
    /// The world-space point that was grabbed. `start` is the item's position at that moment.
    grabbed: DVec3,
    start: DVec3,
    camera: Camera,
    size: Size,
    has_changed: bool,
}

/// Intersects a pixel's ray with a plane. Returns `None` for a hit behind the camera or at a grazing angle.
pub fn intersect_plane(
    camera: &Camera,
    pixel: DVec2,
    size: Size,
    point: DVec3,
    normal: DVec3,
) -> Option<DVec3> {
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
        // Use the rasterizer, so that picking never has to build a BVH.
        quick.settings.pipeline = Pipeline::Raster;
        let position = (pointer / f64::from(world.zoom())).floor() + 0.5;
        let found = quick.find(world, position).map_err(|why| self.error = Some(why.to_string())).ok()??;
        Some((found.owner.map(Selection::of), found.point))
    }

    pub fn press(&mut self, state: &mut State, pointer: DVec2, window: Size) {
        self.finish_typing(state, window);
        let layout = InspectorLayout::new(state.view().selection, &state.view().world, window);
        let kind = if state.shows_hud && layout.contains(pointer) {
            self.inspector
                .row_at(&layout, pointer)
                .into_iter()
                .for_each(|row| self.open_row(state, &layout, row));
            state.select(Some(layout.item));
            DragKind::Panel
        } else {
            self.grab(state, pointer)
        };
        self.drag = Some(DragState { from: pointer, has_moved: false, kind });
    }

    /// Starts a drag. The platform fills much of the view, so it is dragged only if it is already selected.
    fn grab(&mut self, state: &mut State, pointer: DVec2) -> DragKind {
        let Some(prepared) = self.prepare(state) else { return DragKind::Background(None) };
        let marked = markers::nearest(&prepared, pointer).map(|marker| (Some(marker.item), marker.point));
        let (item, grabbed) = marked.or_else(|| self.surface_at(&prepared, pointer)).unwrap_or_default();
        let movable =
            item.filter(|&item| item != Selection::Platform || state.view().selection == Some(item));
        let Some(start) =
            movable.and_then(|item| changes::position(item, &prepared.view.world, &prepared.snapshot))
        else {
            return DragKind::Background(item);
        };
        state.select(item);
        DragKind::Object(DraggedObject {
            grabbed,
            start,
            camera: prepared.shot.camera,
            size: prepared.shot.settings.size,
            has_changed: false,
        })
    }

    pub fn drag(&mut self, state: &mut State, pointer: DVec2, is_vertical: bool) {
        let Some(drag) = &mut self.drag else { return };
        drag.has_moved |= pointer.distance(drag.from) > CLICK_TOLERANCE;
        let DragKind::Object(dragged) = drag.kind else { return };
        let Some(item) = state.view().selection.filter(|_| drag.has_moved) else { return };
        let world = state.view().world.clone();
        let from = drag.from;
        let moved = (pointer - from) / f64::from(world.zoom());
        let (displacement, step) = match world.description().stage() {
            Some(_) if changes::is_on_screen(item, &world) => (moved.extend(0.0), 1.0),
            Some(_) if is_vertical => (DVec3::NEG_Y * moved.y, 1.0),
            Some(_) => (DVec3::new(moved.x, 0.0, moved.y), 1.0),
            None => (dragged.displacement(from, pointer, is_vertical), self.unit / 20.0),
        };
        let before = self.revision;
        let target = dragged.start + (displacement / step).round() * step;
        if changes::position(item, &world, &world.snapshot(0.0, &[]))
            .is_some_and(|now| now.distance(target) > step / 4.0)
        {
            self.change(state, dragged.has_changed, |change| {
                change
                    .shift(target - changes::position(item, change.world, change.snapshot).unwrap_or(target));
            });
        }
        if let Some(DragState { kind: DragKind::Object(dragged), .. }) = &mut self.drag {
            dragged.has_changed |= self.revision != before;
        }
    }

    pub fn release(&mut self, state: &mut State, pointer: DVec2) {
        if let Some(DragState { from, has_moved: false, kind: DragKind::Background(item) }) = self.drag.take()
            && pointer.distance(from) <= CLICK_TOLERANCE
        {
            state.select(item);
        }
    }

    pub fn allows_orbit(&self) -> bool {
        matches!(self.drag, None | Some(DragState { has_moved: true, kind: DragKind::Background(_), .. }))
    }

    /// Whether the wheel was turned over the panel.
    pub fn scroll(&mut self, state: &State, pointer: DVec2, window: Size, notches: f64) -> bool {
        let layout = (notches != 0.0 && state.shows_hud)
            .then(|| InspectorLayout::new(state.view().selection, &state.view().world, window));
        layout
            .filter(|layout| layout.contains(pointer))
            .map(|layout| self.inspector.scroll(&layout, -3 * notches.signum() as isize))
            .is_some()
    }
}

impl DraggedObject {
    /// The world-space displacement of a drag, horizontal or vertical. If the ground is seen edge on, the drag is
    /// measured in the view plane.
    fn displacement(&self, from: DVec2, to: DVec2, is_vertical: bool) -> DVec3 {
        let offset_in_plane = |normal: DVec3| {
            let [from, to] =
                [from, to].map(|pixel| intersect_plane(&self.camera, pixel, self.size, self.grabbed, normal));
            Some(to? - from?)
        };
        let facing = offset_in_plane(self.camera.forward()).unwrap_or_default();
        if is_vertical {
            DVec3::Y * facing.y / (self.camera.axes.y_axis.y * self.camera.axes.y_axis.y).max(0.1)
        } else {
            offset_in_plane(DVec3::Y).unwrap_or(facing.with_y(0.0))
        }
    }
}
