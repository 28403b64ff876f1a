//! The geometry of an object: which shape it has, and where that shape sits within the object.
//! Drawing, bounds and physics all start from here.

use glam::{DAffine3, DMat3, DVec3};
use rayster_core::{Bounds, Mesh, Quadric, Shape};

use super::Assets;
use crate::format::{Anchor, Platform, PlatformShape, ShapeKind, Solid};

#[derive(Clone, Debug)]
pub struct Geometry {
    pub shape: Shape<Mesh>,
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
    pub fn plain(shape: Shape<Mesh>) -> Self {
        Self { shape, size: DVec3::ONE, center: DVec3::ZERO }
    }

    pub fn of(solid: &Solid, assets: &Assets) -> Option<Self> {
        let plain = Self::plain;
        Some(match solid.figure {
            ShapeKind::Cube => plain(Shape::Mesh(Mesh::cube())),
            ShapeKind::Pyramid => plain(Shape::Mesh(Mesh::pyramid())),
            ShapeKind::Ramp => plain(Shape::Mesh(Mesh::ramp())),
            ShapeKind::FlatPicture => plain(Shape::Mesh(Mesh::square_xy())),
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
                Self { shape: Shape::Mesh(model.whole.normalized()), size: DVec3::splat(model.unit), center }
            }
        })
    }

    pub fn of_platform(platform: &Platform) -> Self {
        let shape = match platform.floor.shape {
            PlatformShape::Circle => Shape::Quadric(Quadric::Disc),
            _ => Shape::Mesh(Mesh::square_xz()),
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
                Bounds::centered(center, linear.abs() * mesh.stored().extent.as_dvec3())
            }
            Shape::Mesh(mesh) => Bounds::around(
                mesh.stored().vertices.iter().map(|vertex| linear * vertex.position.as_dvec3() + center),
            ),
        }
    }
}

impl ShapeTransform {
    /// The same as one matrix.
    pub fn to_affine(self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear, self.center)
    }
}
