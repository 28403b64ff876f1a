//! Validation of bodies and joints before they are simulated.

use glam::DVec3;
use rayster_core::diagnostic::{Diagnostic, Report};

use super::bodies::{is_valid_radius, radius};
use crate::animation::ObjectState;
use crate::assets::{Assets, Geometry};
use crate::format::{Document, Span, WorldDesc};
use crate::limits::SIMULATED_DISTANCE;

/// Reports an error for each body or joint that can't be simulated.
pub(crate) fn check(world: &WorldDesc, assets: &Assets, document: &Document, report: &mut Report) {
    let mut report_error =
        |span: Span, message: &str| document.report(report, span, Diagnostic::error(message));
    let is_far = |point: DVec3| point.abs().max_element() > SIMULATED_DISTANCE;
    for (object, solid) in world
        .objects
        .iter()
        .filter(|object| world.is_dynamic(object))
        .filter_map(|object| Some((object, object.solid()?)))
    {
        if let Some(keyed) = object.common.keyframes.iter().find_map(|key| {
            key.position.as_ref().map(|keyed| keyed.span).or(key.rotation.as_ref().map(|keyed| keyed.span))
        }) {
            report_error(
                keyed,
                "`keyframes` can't set the position or rotation of a dynamic body; remove them, or its `gravity`",
            );
        }
        if (solid.body.mass as f32) < 1e-12 {
            report_error(object.span, "a dynamic body needs a `mass` above 0");
        }
        let state = ObjectState::at(object, 0.0, assets);
        let Some(geometry) = Geometry::of(solid, assets) else { continue };
        if is_far(state.position)
            || is_far(geometry.center(state.scale))
            || !is_valid_radius(radius(&geometry, state.scale))
        {
            let min = 1.0 / SIMULATED_DISTANCE;
            let max = SIMULATED_DISTANCE;
            report_error(
                object.span,
                &format!(
                    "a dynamic body must be from {min:e} to {max:e} in size, and within {max:e} of the origin"
                ),
            );
        }
    }
    for joint in
        world.joints.iter().filter(|joint| is_far(joint.link.anchor_a) || is_far(joint.link.anchor_b))
    {
        report_error(
            joint.span,
            &format!("a joint's anchors must be within the limit of {SIMULATED_DISTANCE:e}"),
        );
    }
}
