//! The result of a render.

use bytemuck::Zeroable;

use crate::image::{Image, Pixel, Size};

/// One image of a [`Frame`], whose fields say what each holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields of `Frame` describe them")]
pub enum Plane {
    Color,
    Linear,
    Depth,
    Normal,
    Albedo,
    Position,
    Id,
    Primitive,
}

/// The planes that a render was asked for. The others are `None`, and cost nothing.
///
/// The first two average all samples. The rest are AOVs: they describe the closest surface at each pixel's centre,
/// translucent or not, as a pinhole camera sees it. Where nothing is hit they hold 0, or -1 for integers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The width and height of every plane.
    pub size: Size,
    /// Tone-mapped and encoded RGBA, with straight alpha.
    pub color: Option<Image<Pixel>>,
    /// Linear RGBA before tone mapping, premultiplied by its alpha.
    pub linear: Option<Image<[f32; 4]>>,
    /// The distance along the view axis.
    pub depth: Option<Image<f32>>,
    /// The unit shading normal in world space, on the camera's side.
    pub normal: Option<Image<[f32; 3]>>,
    /// The linear base colour, with textures and vertex colours.
    pub albedo: Option<Image<[f32; 3]>>,
    /// The point in world space.
    pub position: Option<Image<[f32; 3]>>,
    /// The [`Node::id`](crate::Node::id).
    pub id: Option<Image<i32>>,
    /// The index of the triangle in its mesh, or the side of a quadric.
    pub primitive: Option<Image<i32>>,
    /// The world z of the first sample's opaque hit, or minus infinity. Sprites are hidden by it.
    pub(crate) surface_z: Option<Image<f32>>,
}

impl Frame {
    pub(crate) fn zeroed(size: Size, planes: &[Plane]) -> Self {
        fn image<T: Copy + Zeroable>(size: Size, planes: &[Plane], plane: Plane) -> Option<Image<T>> {
            planes.contains(&plane).then(|| Image::zeroed(size))
        }
        Self {
            size,
            color: image(size, planes, Plane::Color),
            linear: image(size, planes, Plane::Linear),
            depth: image(size, planes, Plane::Depth),
            normal: image(size, planes, Plane::Normal),
            albedo: image(size, planes, Plane::Albedo),
            position: image(size, planes, Plane::Position),
            id: image(size, planes, Plane::Id),
            primitive: image(size, planes, Plane::Primitive),
            surface_z: None,
        }
    }
}

/// A frame that has only a colour plane.
impl From<Image<Pixel>> for Frame {
    fn from(color: Image<Pixel>) -> Self {
        let empty = Self::zeroed(color.size(), &[]);
        Self { color: Some(color), ..empty }
    }
}
