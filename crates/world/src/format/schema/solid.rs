//! The fields of shapes and meshes.

use std::sync::Arc;

use glam::DVec2;
use rayster_core::Filter;
use rayster_core::diagnostic::Diagnostic;

use super::BodyFields;
use super::object::ObjectFields;
use crate::format::reader::{FromNode, Reader};
use crate::format::record::{FRACTION, NOT_NEGATIVE, Record, clamped, keywords, record};
use crate::format::syntax::{Member, Node, same_key};
use crate::format::values::{AssetName, Scale, keyword};
use crate::format::{Color, Located};

/// The geometry of a solid. Built-in shapes span -1 to 1 in object space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeKind {
    /// A model from a file.
    Mesh,
    /// A cube.
    Cube,
    /// A sphere.
    Sphere,
    /// A capped cylinder along Y.
    Cylinder,
    /// A capped cone with its apex at +Y.
    Cone,
    /// A square pyramid with its apex at +Y.
    Pyramid,
    /// The half of the cube under y = x.
    Ramp,
    /// A square in the XY plane.
    FlatPicture,
}

record! {
    /// The fields that apply to only one kind of shape.
    pub struct ShapeParams {
        /// A mesh's OBJ file in `models/`.
        mesh: AssetName = AssetName::default(),
        /// The point of a mesh that is put at its position.
        anchor: Anchor = Anchor::Bottom,
        /// Whether a mesh without normals is shaded smoothly.
        smooth: bool = false,
        /// Whether a mesh uses its MTL materials. By default it does if it has no colour and no texture.
        materials: Option<bool> = None,
        /// A sphere's radius, which `scale` multiplies.
        radius: f64 = 1.0 => clamped(NOT_NEGATIVE),
        /// The one side of a cube that is textured: +X, -X, +Y, -Y, +Z, -Z from 0, or -1 for all.
        texture_face: i32 = -1 => -1.0..=5.0,
    }
}

impl ShapeKind {
    /// Whether a key of [`ShapeParams`] applies to this shape.
    pub(crate) fn uses(self, key: &str) -> bool {
        let own: &[&str] = match self {
            Self::Mesh => &["mesh", "anchor", "smooth", "materials"],
            Self::Sphere => &["radius"],
            Self::Cube => &["texture_face"],
            _ => &[],
        };
        own.iter().any(|name| same_key(name, key))
    }
}

/// The point of a model that is placed at the object's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// The centre of the base of its bounding box.
    Bottom,
    /// The centre of its bounding box.
    Center,
    /// The origin of the model's own coordinates.
    Origin,
}
keywords!(Anchor { "bottom" => Bottom, "center" => Center, "origin" => Origin });

record! {
    /// The material fields of a surface, other than its colour.
    pub struct MaterialDesc {
        /// An image in `textures/` that replaces the colour.
        texture: AssetName = AssetName::default(),
        /// How often the texture repeats: a number or [u, v].
        texture_scale: Scale<DVec2> = Scale(DVec2::ONE),
        /// Added to the texture coordinates after they are scaled.
        texture_offset: DVec2 = DVec2::ZERO,
        /// `nearest` (0, the default), `bilinear` (1) or `mipmapped` (2).
        texture_filter: Option<Filter> = None,
        /// The surface is cut out where the texture's alpha is below this.
        alpha_cutoff: f64 = 0.5 => FRACTION,
        /// A tangent-space normal map in `textures/`. It uses the coordinates of `texture`.
        normal_map: AssetName = AssetName::default(),
        /// Metalness, from 0 for a non-metal (the default) to 1 for a metal.
        metallic: Option<f64> = None => FRACTION,
        /// Roughness of reflection and refraction, from 0 for polished to 1 (the default).
        roughness: Option<f64> = None => FRACTION,
        /// Strength of a non-metal's specular reflection; 1 is physically right. Default 0, or 1 with `transmission`.
        specular: Option<f64> = None => FRACTION,
        /// The fraction of light that is refracted through the surface, as by glass. Default 0.
        transmission: Option<f64> = None => FRACTION,
        /// Index of refraction. Default 1.5.
        ior: Option<f64> = None => 1.0..=100.0,
        /// The colour of emitted light. Default Black.
        emissive: Option<Color> = None,
        /// Multiplies `emissive`.
        emissive_strength: f64 = 1.0 => 0.0..=1e12,
    }
}

const FILTERS: [(&str, Filter); 3] =
    [("nearest", Filter::Nearest), ("bilinear", Filter::Bilinear), ("mipmapped", Filter::Trilinear)];

impl FromNode for Filter {
    fn read(node: &Node, reader: &mut Reader<'_>) -> Option<Self> {
        let Some(number) = node.number() else { return keyword(node, reader, &FILTERS) };
        let numbered = (0..).zip(FILTERS).find(|(index, _)| f64::from(*index) == number);
        numbered
            .map(|(_, (_, filter))| filter)
            .or_else(|| reader.reject(node, "0 (nearest), 1 (bilinear) or 2 (mipmapped)"))
    }

    fn schema() -> serde_json::Value {
        serde_json::json!({ "enum": ["nearest", "bilinear", "mipmapped", 0, 1, 2] })
    }
}

/// A shape or a mesh, with its material and its physical properties.
#[derive(Clone, Debug)]
pub struct Solid {
    /// Its geometry.
    pub shape: ShapeKind,
    /// The parameters of that geometry.
    pub params: ShapeParams,
    /// Its material.
    pub material_desc: MaterialDesc,
    /// Its rigid-body properties.
    pub body: BodyFields,
    /// Whether this is a mesh that uses its MTL materials.
    pub uses_model_materials: bool,
    /// Whether its colour is translucent at any time.
    pub is_translucent: bool,
}

impl Solid {
    pub(crate) fn read(
        shape: ShapeKind,
        common: &ObjectFields,
        node: &Node,
        reader: &mut Reader<'_>,
    ) -> Option<Arc<Self>> {
        let members = node.members()?;
        let own: Vec<Member> = members.iter().filter(|member| shape.uses(&member.key)).cloned().collect();
        let params = ShapeParams::read_members(&own, reader);
        let material_desc = MaterialDesc::read_members(members, reader);
        let body = BodyFields::read_members(members, reader);
        if shape == ShapeKind::Mesh && params.mesh.get().is_none() {
            let problem = Diagnostic::error("this object is a mesh, but has no `mesh` to name its model")
                .with_help(
                    "`type` is `mesh` unless it is given; for a shape, add one such as \"type\": \"cube\"",
                );
            reader.problem(node.span.opening(), problem);
            return None;
        }
        let colors = || common.color.into_iter().chain(common.keyframes.iter().filter_map(|key| key.color));
        let has_no_appearance = colors().next().is_none() && material_desc.texture.get().is_none();
        let uses_model_materials = shape == ShapeKind::Mesh && params.materials.unwrap_or(has_no_appearance);
        let is_translucent = colors().any(|color| color.opacity() < 1.0);
        Some(
            Self { shape, params, material_desc, body, uses_model_materials, is_translucent }
                .shared(members, reader),
        )
    }

    /// An earlier solid that was written the same way, or else this one. In a large world most objects differ only
    /// in position and colour. A shared solid has the spans of its first use, where a missing asset is reported.
    fn shared(self, members: &[Member], reader: &mut Reader<'_>) -> Arc<Self> {
        /// Bounds the table's memory in a world whose solids all differ.
        const MAX_REMEMBERED: usize = 4096;
        let mut key = format!("{:?}{}{}", self.shape, self.uses_model_materials, self.is_translucent);
        for member in members
            .iter()
            .filter(|member| !ObjectFields::KEYS.iter().any(|common| same_key(common, &member.key)))
        {
            if !member.value.is_from_file() {
                return self.into();
            }
            key.extend([reader.written_at(member.key_span), reader.written(&member.value)]);
        }
        if reader.solids.len() == MAX_REMEMBERED {
            reader.solids.clear();
        }
        reader.solids.entry(key).or_insert_with(|| self.into()).clone()
    }

    /// Whether other bodies collide with it.
    pub fn collides(&self) -> bool {
        self.body.collides.unwrap_or(self.shape != ShapeKind::FlatPicture)
    }

    /// The name of its model, if it is a mesh.
    pub fn mesh(&self) -> Option<&Located<String>> {
        self.params.mesh.get()
    }
}
