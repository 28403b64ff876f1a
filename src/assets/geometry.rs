//! The geometry of an object: which shape it has, and where that shape sits within the object.
//! Drawing, bounds and physics all start from here.

use glam::{DMat3, DVec3};
use shaders_cpu::ray::Transform;
use shaders_cpu::surface::{Quadric, Shape};

use crate::assets::Assets;
use crate::base::bounds::Bounds;
use crate::base::limits::DRAWN_DISTANCE;
use crate::scene::shapes;
use crate::world::{Anchor, Platform, PlatformShape, ShapeKind, Solid};

#[derive(Clone, Debug)]
pub struct Geometry {
    pub shape: Shape,
    /// What the shape is multiplied by, before the object's own scale.
    size: DVec3,
    /// Where the shape's centre then is, relative to the object's position.
    center: DVec3,
}

/// A shape's map into the world.
#[derive(Clone, Copy, Debug)]
pub struct ShapeTransform {
    pub linear: DMat3,
    pub center: DVec3,
}

/// No axis is scaled by less than this share of another, so that the map can be inverted in `f32`.
const FLATTEST: f64 = 1e-9;
/// The same for round shapes, whose intersection mixes the axes.
const FLATTEST_ROUND: f64 = 1e-4;

impl Geometry {
    pub fn plain(shape: Shape) -> Self {
        Self { shape, size: DVec3::ONE, center: DVec3::ZERO }
    }

    pub fn of(solid: &Solid, assets: &Assets) -> Option<Self> {
        let plain = Self::plain;
        Some(match solid.figure {
            ShapeKind::Cube => plain(Shape::Mesh(shapes::CUBE.clone())),
            ShapeKind::Pyramid => plain(Shape::Mesh(shapes::PYRAMID.clone())),
            ShapeKind::Ramp => plain(Shape::Mesh(shapes::RAMP.clone())),
            ShapeKind::FlatPicture => plain(Shape::Mesh(shapes::UPRIGHT_SQUARE.clone())),
            ShapeKind::Cylinder => plain(Shape::Quadric(Quadric::Cylinder)),
            ShapeKind::Cone => plain(Shape::Quadric(Quadric::Cone)),
            ShapeKind::Sphere => {
                Self { size: DVec3::splat(solid.form.radius), ..plain(Shape::Quadric(Quadric::Sphere)) }
            }
            ShapeKind::Mesh => {
                let model = assets.model(solid)?;
                let center = match solid.form.anchor {
                    Anchor::Bottom => DVec3::Y * model.bounds.extent().y,
                    Anchor::Center => DVec3::ZERO,
                    Anchor::Origin => model.bounds.center(),
                };
                Self { shape: Shape::Mesh(model.whole.clone()), size: DVec3::splat(model.unit), center }
            }
        })
    }

    pub fn of_platform(platform: &Platform) -> Self {
        let shape = match platform.floor.shape {
            PlatformShape::Circle => Shape::Quadric(Quadric::Disc),
            _ => Shape::Mesh(shapes::LEVEL_SQUARE.clone()),
        };
        let extent = platform.extent();
        Self { shape, size: DVec3::new(extent.x, extent.max_element(), extent.y), center: DVec3::ZERO }
    }

    /// What the shape is multiplied by along each of its own axes.
    pub fn size(&self, scale: DVec3) -> DVec3 {
        let size = self.size * scale;
        let flattest = if matches!(self.shape, Shape::Quadric(_)) { FLATTEST_ROUND } else { FLATTEST };
        size.abs().max(DVec3::splat(size.abs().max_element() * flattest)).copysign(size)
    }

    /// The way from the object's position to the shape's centre, along the object's own axes.
    pub fn center(&self, scale: DVec3) -> DVec3 {
        self.center * scale
    }

    pub fn pose(&self, position: DVec3, rotation: DMat3, scale: DVec3) -> ShapeTransform {
        ShapeTransform {
            linear: rotation * DMat3::from_diagonal(self.size(scale)),
            center: position + rotation * self.center(scale),
        }
    }

    /// The least box that holds the shape in a pose.
    pub fn bounds(&self, ShapeTransform { linear, center }: ShapeTransform) -> Bounds {
        let rows = linear.transpose();
        let per_axis =
            |reach: fn(DVec3) -> f64| DVec3::new(reach(rows.x_axis), reach(rows.y_axis), reach(rows.z_axis));
        let disc = |height: f64| {
            Bounds::centered(center + linear.y_axis * height, per_axis(|row| row.with_y(0.0).length()))
        };
        match &self.shape {
            Shape::Quadric(Quadric::Sphere) => Bounds::centered(center, per_axis(DVec3::length)),
            Shape::Quadric(Quadric::Disc) => disc(0.0),
            Shape::Quadric(Quadric::Cylinder) => disc(-1.0).union(disc(1.0)),
            Shape::Quadric(Quadric::Cone) => disc(-1.0).union(Bounds::around([center + linear.y_axis])),
            Shape::Mesh(mesh) if linear == DMat3::from_diagonal(linear.diagonal()) => {
                Bounds::centered(center, linear.abs() * mesh.extent.as_dvec3())
            }
            Shape::Mesh(mesh) => Bounds::around(
                mesh.vertices.iter().map(|vertex| linear * vertex.position.as_dvec3() + center),
            ),
        }
    }
}

impl ShapeTransform {
    /// `None` if the shape is too small, too large or too far away to be drawn.
    pub fn placement(self) -> Option<Transform> {
        let size = self.linear.abs().to_cols_array().into_iter().fold(0.0, f64::max);
        let drawable =
            size > 1.0 / DRAWN_DISTANCE && size.max(self.center.abs().max_element()) < DRAWN_DISTANCE;
        drawable.then(|| Transform::new(self.linear, self.center))
    }
}
