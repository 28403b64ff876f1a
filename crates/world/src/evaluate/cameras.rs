//! Choosing a camera and aiming it.

use glam::{DMat3, DVec2, DVec3};
use rayon::prelude::*;
use rayster_core::diagnostic::{Error, abridged};
use rayster_core::{Aperture, Bounds, Camera, Projection, Size};

use super::{CameraChoice, World};
use crate::animation::ObjectState;
use crate::assets::Geometry;
use crate::format::{DEFAULT_FOV, Object, ObjectRef, ProjectionKind};
use crate::timeline::{Timeline, WorldSnapshot};

/// A camera that is known to exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    /// The one that frames all the objects.
    Automatic,
    /// The one that looks down on a tile map.
    Plan,
    /// An index into the world's objects.
    Placed(usize),
}

/// The direction from the objects to the automatic camera.
const AUTOMATIC_SIDE: DVec3 = DVec3::new(0.6, 0.5, 1.0);

/// The least gap between the objects' box and each edge of the automatic camera's picture, as a share of that side.
const MARGIN: f64 = 0.05;

impl World {
    /// The camera objects, with their indices.
    pub fn cameras(&self) -> impl Iterator<Item = (usize, &Object)> {
        self.description.objects.iter().enumerate().filter(|(_, object)| object.camera().is_some())
    }

    /// Finds the camera that a choice names.
    pub fn viewpoint(&self, choice: &CameraChoice) -> Result<Viewpoint, Error> {
        let wanted = match choice {
            CameraChoice::Automatic => return Ok(Viewpoint::Automatic),
            CameraChoice::First => {
                return Ok(self
                    .cameras()
                    .next()
                    .map_or(Viewpoint::Automatic, |(index, _)| Viewpoint::Placed(index)));
            }
            CameraChoice::Plan if self.assets.map().is_some() => return Ok(Viewpoint::Plan),
            CameraChoice::Plan => "plan",
            CameraChoice::Named(wanted) => wanted,
        };
        let by_id = self.cameras().find(|(_, camera)| wanted.parse() == Ok(camera.id));
        let by_name = || self.cameras().find(|(_, camera)| camera.common.name.trim() == wanted);
        let in_any_case = || {
            self.cameras()
                .find(|(_, camera)| camera.common.name.trim().to_lowercase() == wanted.to_lowercase())
        };
        by_id.or_else(by_name).or_else(in_any_case).map(|(index, _)| Viewpoint::Placed(index)).ok_or_else(
            || {
                let choices: Vec<String> = self
                    .cameras()
                    .take(20)
                    .map(|(_, camera)| camera.label())
                    .chain(["auto".to_owned()])
                    .chain(self.assets.map().map(|_| "plan".to_owned()))
                    .collect();
                let why = match choice {
                    CameraChoice::Plan => "the `plan` camera needs a world with a `map`".to_owned(),
                    _ => format!("no camera has the id or name `{}`", abridged(wanted)),
                };
                self.error(why).with_help(format!("the choices are: {}", choices.join(", "))).into()
            },
        )
    }

    /// A camera at a snapshot, for a picture of this size. A stage has only its own.
    pub fn camera(&self, viewpoint: Viewpoint, snapshot: &WorldSnapshot, size: Size) -> Camera {
        if let Some(stage) = self.stage_view(snapshot, size) {
            return stage.camera();
        }
        let index = match (viewpoint, self.assets.map()) {
            (Viewpoint::Placed(index), _) => index,
            (Viewpoint::Plan, Some(map)) => {
                return plan_camera(map.bounds(), self.scene_bounds().max.y, size);
            }
            _ => return self.automatic_camera(size),
        };
        let state = &snapshot.objects[index];
        let projection = match self.description.objects[index].camera().map(|camera| &camera.fields) {
            Some(fields) if fields.projection == ProjectionKind::Orthographic => {
                Projection::Parallel { height: fields.ortho_height, near: 0.0 }
            }
            _ => Projection::with_field_of_view(state.fov),
        };
        let camera = match self
            .aim(viewpoint, snapshot)
            .and_then(|target| (target - state.position).try_normalize())
        {
            Some(forward) => Camera::facing(state.position, forward, projection),
            None => Camera::from_rotation(state.position, state.rotation, projection),
        };
        Camera { aperture: self.aperture(index, snapshot), ..camera }
    }

    fn aperture(&self, index: usize, snapshot: &WorldSnapshot) -> Option<Aperture> {
        let fields = &self.description.objects[index].camera()?.fields;
        let aimed = self
            .aim(Viewpoint::Placed(index), snapshot)
            .map(|target| target.distance(snapshot.objects[index].position))
            .filter(|&distance| distance > 0.0);
        let focus = (fields.focus_distance.or(aimed).unwrap_or(10.0) as f32).min(f32::MAX);
        (fields.aperture > 0.0).then_some(Aperture { radius: fields.aperture as f32 / 2.0, focus })
    }

    /// The point that a camera looks at, if it has one.
    pub fn aim(&self, viewpoint: Viewpoint, snapshot: &WorldSnapshot) -> Option<DVec3> {
        let index = match (viewpoint, self.assets.map()) {
            (Viewpoint::Placed(index), _) => index,
            (Viewpoint::Plan, Some(map)) => return Some(map.bounds().center()),
            _ => return Some(self.scene_bounds().center()),
        };
        match self.description.objects[index].camera()?.followed {
            Some(ObjectRef::Outside) => Some(snapshot.player),
            Some(ObjectRef::Platform) => Some(snapshot.platform),
            Some(ObjectRef::Object(followed)) => Some(snapshot.objects[followed].position),
            None => snapshot.objects[index].look_at,
        }
    }

    /// Fits the sphere around the objects' box, and backs away further if a corner of that box is within the margin.
    fn automatic_camera(&self, size: Size) -> Camera {
        let bounds = self.scene_bounds();
        let projection = Projection::with_field_of_view(DEFAULT_FOV);
        let side = AUTOMATIC_SIDE.normalize();
        let camera = Camera::facing(bounds.center(), -side, projection);
        let tangents = DVec2::new(size.as_dvec2().x / size.as_dvec2().y, 1.0) * (projection.height() / 2.0);
        let tangent = tangents.min_element();
        let mut distance = bounds.extent().length() * (1.0 + tangent * tangent).sqrt() / tangent;
        for (axis, tangent) in [(camera.axes.x_axis, tangents.x), (camera.axes.y_axis, tangents.y)] {
            for outward in [axis, -axis] {
                // A point p from the centre is inside this side of the frustum from the distance p · plane on.
                let plane = side + outward / (tangent * (1.0 - 2.0 * MARGIN));
                distance = distance.max(bounds.extent().dot(plane.abs()));
            }
        }
        Camera { eye: bounds.center() + side * distance, ..camera }
    }

    /// The box around the objects at time 0, placements included; if there are none, around the terrain or
    /// the platform.
    pub fn scene_bounds(&self) -> Bounds {
        if let Some(scene_bounds) = self.scene_bounds.get() {
            return *scene_bounds;
        }
        // Only a simulation needs the states of all the objects at once.
        let start = if self.is_simulated {
            Timeline::default().solids_at(&self.description, &self.assets, 0.0)
        } else {
            WorldSnapshot::without_objects(&self.description, &self.assets, 0.0)
        };
        let bounds_of = |(index, object): (usize, &Object)| {
            let state = start.objects.get(index).cloned();
            let state = state.unwrap_or_else(|| ObjectState::at(object, 0.0, &self.assets));
            self.bounds(object, &state).filter(|_| state.visible)
        };
        let objects = self.description.objects.par_iter().enumerate();
        let mut scene_bounds = objects.filter_map(bounds_of).reduce(|| Bounds::EMPTY, Bounds::union);
        let placed = (0..start.placement_poses.len())
            .flat_map(|index| start.parts(&self.description, &self.assets, index));
        scene_bounds = placed
            .filter(|(_, state)| state.visible)
            .filter_map(|(part, state)| self.bounds(part, &state))
            .fold(scene_bounds, Bounds::union);
        if let Some(map) = self.assets.map().filter(|_| scene_bounds.is_empty()) {
            scene_bounds = map.bounds();
        } else if scene_bounds.is_empty() {
            let platform = Geometry::of_platform(&self.description.platform);
            scene_bounds = platform.bounds(platform.pose(start.platform, DMat3::IDENTITY, DVec3::ONE));
        }
        *self.scene_bounds.get_or_init(|| scene_bounds)
    }

    /// The tight bounds of a shape or a mesh, in world space.
    pub fn bounds(&self, object: &Object, state: &ObjectState) -> Option<Bounds> {
        let geometry = Geometry::of(object.solid()?, &self.assets)?;
        Some(geometry.bounds(geometry.pose(state.position, state.rotation, state.scale)))
    }
}

/// Looks down on all of a map. Its axes are mirrored, as the map's compass is.
fn plan_camera(map: Bounds, tallest: f64, size: Size) -> Camera {
    let whole = map.extent() * 2.0;
    let shape = size.as_dvec2();
    Camera {
        eye: map.center().with_y(map.max.y.max(tallest) + 1.0),
        axes: DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::NEG_Y),
        aperture: None,
        projection: Projection::Parallel { height: whole.z.max(whole.x * shape.y / shape.x), near: f32::MIN },
    }
}
