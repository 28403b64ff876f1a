//! An entry of `joints`.

use glam::DVec3;

use crate::format::ids::IdTable;
use crate::format::reader::{FromNode, Reader};
use crate::format::record::{NOT_NEGATIVE, keywords, record};
use crate::format::syntax::Node;
use crate::format::{Id, Located, Span, Target};

record! {
    /// The fields of a joint, as the file gives them.
    pub struct JointFields {
        /// A number that identifies the joint.
        id: Option<Id> = None,
        /// The type of joint.
        kind: JointKind = JointKind::BallSocket,
        /// The id of one end, or -1 for the fixed world.
        body_a: Option<Located<Id>> = None,
        /// The id of the other end, or -1 for the fixed world.
        body_b: Option<Located<Id>> = None,
        /// An offset from the centre of A along its own axes, or a world point.
        anchor_a: DVec3 = DVec3::ZERO,
        /// An offset from the centre of B along its own axes, or a world point.
        anchor_b: DVec3 = DVec3::ZERO,
        /// Whether the two bodies also collide.
        collide: bool = false,
        /// A hinge's axis in A's frame. Zero means +Y.
        axis: DVec3 = DVec3::ZERO,
        /// Whether a hinge stops at its limits.
        limit_enabled: bool = false,
        /// A hinge's minimum angle of B relative to A, in radians from the starting pose.
        lower_limit: f64 = 0.0,
        /// A hinge's maximum angle of B relative to A, in radians from the starting pose.
        upper_limit: f64 = 0.0,
        /// Whether a motor drives a hinge.
        motor_enabled: bool = false,
        /// The motor's target speed, in radians per second.
        motor_target_speed: f64 = 0.0 => -1e6..=1e6,
        /// The motor's maximum torque.
        max_motor_torque: f64 = 0.0 => NOT_NEGATIVE,
        /// The length of a rod or a spring.
        rest_length: f64 = 0.0 => 0.0..=1e9,
        /// Whether a distance joint is a spring.
        spring_enabled: bool = false,
        /// A spring's frequency in hertz.
        frequency: f64 = 0.0 => 0.0..=1e6,
        /// A spring's damping ratio: 0 is undamped, and 1 is critically damped.
        damping_ratio: f64 = 0.0 => 0.0..=1e6,
    }
}

/// The type of a joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    /// Keeps the two anchors together, and leaves rotation free.
    BallSocket,
    /// Keeps the anchors together, and allows rotation about one axis.
    Hinge,
    /// Keeps the anchors at a distance, as a rod or a spring.
    Distance,
}
keywords!(JointKind { "ballsocket" => BallSocket, "hinge" => Hinge, "distance" => Distance });

/// An entry of `joints`.
#[derive(Clone, Debug)]
pub struct Joint {
    /// Its fields.
    pub link: JointFields,
    /// What `bodyA` and `bodyB` refer to.
    pub ends: [Target; 2],
    /// Its opening brace.
    pub span: Span,
}

impl Joint {
    pub(crate) fn resolve(&mut self, ids: &IdTable, reader: &mut Reader<'_>) {
        self.ends = [&self.link.body_a, &self.link.body_b].map(|body| ids.resolve(body.as_ref(), reader));
        if self.ends[0] == self.ends[1] && self.ends[0] != Target::Outside {
            reader.error(
                self.span,
                "`bodyA` and `bodyB` are the same object; a joint needs two, or -1 for the fixed world",
            );
        }
    }
}

impl FromNode for Joint {
    fn read(node: &Node, reader: &mut Reader<'_>) -> Option<Self> {
        let link = JointFields::read(node, reader)?;
        let span = node.span.opening();
        if link.kind == JointKind::Hinge && link.limit_enabled && link.lower_limit > link.upper_limit {
            reader.error(
                span,
                format!("`lowerLimit` ({}) is above `upperLimit` ({})", link.lower_limit, link.upper_limit),
            );
        }
        Some(Self { link, ends: [Target::Outside; 2], span })
    }

    fn schema() -> serde_json::Value {
        JointFields::schema()
    }
}
