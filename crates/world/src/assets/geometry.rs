//! The geometry of an object: which shape it has, and where that shape sits within the object.
//! Drawing, bounds and physics all start from here.

use glam::{DAffine3, DMat3, DVec3};
use rayster_core::{Bounds, Mesh, Quadric, Shape};

use super::Assets;
use crate::format::{Anchor, Platform, PlatformShape, ShapeKind, Solid};

/// An object's shape, with its size and offset in object space.
#[derive(Clone, Debug)]
pub struct Geometry {
    /// The shape, centred on the origin at a size of about 1.
    pub shape: Shape<Mesh>,
    /// The shape's scale, before the object's own.
    size: DVec3,
    /// Where the shape's centre then is, relative to the object's position.
    center: DVec3,
}

/// The transform from a shape's space to world space.
#[derive(Clone, Copy, Debug)]
pub struct ShapeTransform {
    /// Rotation and scale.
    pub linear: DMat3,
    /// The shape's centre, in world space.
    pub center: DVec3,
}

/// No axis is scaled by less than this fraction of another, so that the transform can be inverted in `f32`.
const MIN_SCALE_RATIO: f64 = 1e-9;
/// The same for quadrics, whose intersection mixes the axes.
const MIN_QUADRIC_SCALE_RATIO: f64 = 1e-4;

impl Geometry {
    /// A shape at its own size, with no offset.
    pub fn plain(shape: Shape<Mesh>) -> Self {
        Self { shape, size: DVec3::ONE, center: DVec3::ZERO }
    }

    /// That of a solid object. `None` if its model wasn't loaded.
    pub fn of(solid: &Solid, assets: &Assets) -> Option<Self> {
        let plain = Self::plain;
        Some(match solid.shape {
            ShapeKind::Cube => plain(Shape::Mesh(Mesh::cube())),
            ShapeKind::Pyramid => plain(Shape::Mesh(Mesh::pyramid())),
            ShapeKind::Ramp => plain(Shape::Mesh(Mesh::ramp())),
            ShapeKind::FlatPicture => plain(Shape::Mesh(Mesh::square_xy())),
            ShapeKind::Cylinder => plain(Shape::Quadric(Quadric::Cylinder)),
            ShapeKind::Cone => plain(Shape::Quadric(Quadric::Cone)),
            ShapeKind::Sphere => {
                Self { size: DVec3::splat(solid.params.radius), ..plain(Shape::Quadric(Quadric::Sphere)) }
            }
            ShapeKind::Mesh => {
                let model = assets.model(solid)?;
                let center = match solid.params.anchor {
                    Anchor::Bottom => DVec3::Y * model.bounds.extent().y,
                    Anchor::Center => DVec3::ZERO,
                    Anchor::Origin => model.bounds.center(),
                };
                Self { shape: Shape::Mesh(model.mesh.normalized()), size: DVec3::splat(model.unit), center }
            }
        })
    }

    /// That of the platform.
    pub fn of_platform(platform: &Platform) -> Self {
        let shape = match platform.fields.shape {
            PlatformShape::Circle => Shape::Quadric(Quadric::Disc),
            _ => Shape::Mesh(Mesh::square_xz()),
        };
        let extent = platform.extent();
        Self { shape, size: DVec3::new(extent.x, extent.max_element(), extent.y), center: DVec3::ZERO }
    }

    /// The shape's scale along each of its own axes, given the object's.
    pub fn size(&self, scale: DVec3) -> DVec3 {
        let size = self.size * scale;
        let min_ratio =
            if matches!(self.shape, Shape::Quadric(_)) { MIN_QUADRIC_SCALE_RATIO } else { MIN_SCALE_RATIO };
        size.abs().max(DVec3::splat(size.abs().max_element() * min_ratio)).copysign(size)
    }

    /// The offset from the object's position to the shape's centre, along the object's own axes.
    pub fn center(&self, scale: DVec3) -> DVec3 {
        self.center * scale
    }

    /// The shape's transform, given the object's.
    pub fn pose(&self, position: DVec3, rotation: DMat3, scale: DVec3) -> ShapeTransform {
        ShapeTransform {
            linear: rotation * DMat3::from_diagonal(self.size(scale)),
            center: position + rotation * self.center(scale),
        }
    }

    /// The tight world-space box around the transformed shape.
    pub fn bounds(&self, ShapeTransform { linear, center }: ShapeTransform) -> Bounds {
        let rows = linear.transpose();
        let per_axis = |extent: fn(DVec3) -> f64| {
            DVec3::new(extent(rows.x_axis), extent(rows.y_axis), extent(rows.z_axis))
        };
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
    /// The transform as one matrix.
    pub fn to_affine(self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear, self.center)
    }
}
