//! The fields of lights.

use glam::DVec3;
use rayster_core::{AreaShape, ConeShape};

use crate::format::reader::Reader;
use crate::format::record::{FRACTION, NOT_NEGATIVE, keywords, record};
use crate::format::syntax::Node;
use crate::limits;

record! {
    pub struct Light {
        /// How the light shines.
        light_kind: LightKind = LightKind::Point,
        /// How bright it is.
        power: f64 = 500.0 => NOT_NEGATIVE,
        /// Where it aims.
        direction: DVec3 = DVec3::NEG_Y,
        /// Radians a second by which the aim turns about world Y.
        light_spin: f64 = 0.0,
        /// How far the light ignores the colour of what it falls on: 0, or 0.6 without `linearLight`.
        color_influence: Option<f64> = None => FRACTION,
        /// A spot's half-angle in degrees.
        cone_angle: f64 = 30.0 => 0.0..=180.0,
        /// The cross-section of a spot's beam.
        cone_shape: ConeShape = ConeShape::Circle,
        /// How many beams a spot has.
        beam_count: u32 = 1 => 1.0..=limits::BEAMS.into(),
        /// The outline of an area light.
        area_shape: AreaShape = AreaShape::Square,
        /// An area light's half-side or radius.
        light_size: f64 = 1.0 => NOT_NEGATIVE,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightKind {
    Point,
    Directional,
    Spot,
    Area,
}
keywords!(LightKind { "point" => Point, "directional" => Directional, "spot" => Spot, "area" => Area });
keywords!(ConeShape { "circle" => Circle, "square" => Square, "triangle" => Triangle });
keywords!(AreaShape { "square" => Square, "circle" => Circle, "triangle" => Triangle });

impl Light {
    pub(crate) fn checked(self, node: &Node, reader: &mut Reader<'_>) -> Self {
        if self.light_kind != LightKind::Point && self.direction.try_normalize().is_none() {
            let span = node.get("direction").unwrap_or(node).span;
            reader.error(span, "`direction` can't be zero; this kind of light needs somewhere to aim");
        }
        self
    }
}
