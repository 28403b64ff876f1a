//! Keeps fast bodies from passing through kinematic colliders and meshes.
//!
//! Rapier sweeps a fast body only against fixed colliders, and only until its first touch. So a ball passes through a
//! moving shelf, and a thin slab that lands on a corner swings its other end through a mesh. Speculative contacts stop
//! both if they reach as far as the bodies move in a step. They also cause ghost collisions, so their reach is extended
//! only in the steps just before such an impact, and other simulations are untouched.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::contact;
use rapier3d::prelude::{
    Collider, IntegrationParameters, PhysicsWorld, QueryFilter, RigidBody, RigidBodyHandle, Shape, Vector,
};

/// How many steps ahead an impact is looked for. The broad phase needs a step to find the pair.
const LOOKAHEAD: f32 = 3.0;

/// A body is thin if its bounding radius is this many times its half-thickness.
const THIN: f32 = 3.0;

/// Sets the reach of speculative contacts for the next step. Kinematic bodies must already have their next poses.
pub(super) fn set_prediction_distance(physics: &mut PhysicsWorld) {
    let dt = physics.integration_parameters.dt;
    let kinematic = physics.bodies.iter().filter(|(_, body)| body.is_kinematic());
    let kinematic_travel = kinematic.map(|(_, body)| max_travel(body, physics, dt)).fold(0.0, f32::max);
    let dynamic = physics.bodies.iter().filter(|(_, body)| body.is_dynamic());
    let travel = dynamic
        .filter_map(|(handle, _)| impact_travel(handle, kinematic_travel, physics))
        .fold(0.0, f32::max);
    // Each collider's bounds grow by half of the distance, and those of a fixed one aren't updated.
    let parameters = &mut physics.integration_parameters;
    parameters.normalized_prediction_distance = (2.0 * travel / parameters.length_unit)
        .max(IntegrationParameters::default().normalized_prediction_distance);
}

/// The radius about the body's origin within which rotation moves its surface. It is 0 for a ball.
fn lever_arm(shape: &dyn Shape) -> f32 {
    let bounds = shape.compute_local_aabb();
    if shape.as_ball().is_some() { 0.0 } else { bounds.mins.abs().max(bounds.maxs.abs()).length() }
}

/// A bound on how far a point of a body moves in a step, at its current velocity.
fn max_travel(body: &RigidBody, physics: &PhysicsWorld, dt: f32) -> f32 {
    let arm = body.colliders().first().map_or(0.0, |&handle| lever_arm(physics.colliders[handle].shape()));
    (body.linvel().length() + body.angvel().length() * arm) * dt
}

/// How far a point of a kinematic or fixed body moves in the next step. A jump between keyframes counts as no motion,
/// since it must not sweep bodies along.
fn displacement(body: &RigidBody, point: Vector, dt: f32) -> Vector {
    let last = body.velocity_at_point(point) * dt;
    let next = body.next_position().transform_point(body.position().inverse_transform_point(point)) - point;
    if last.length_squared() < next.length_squared() { last } else { next }
}

/// The greatest relative motion in one step of a dynamic body and a collider that it is about to tunnel into.
fn impact_travel(handle: RigidBodyHandle, kinematic_travel: f32, physics: &PhysicsWorld) -> Option<f32> {
    let dt = physics.integration_parameters.dt;
    let body = &physics.bodies[handle];
    let own = &physics.colliders[*body.colliders().first()?];
    let thickness = own.shape().ccd_thickness();
    let own_travel = max_travel(body, physics, dt);
    let arm = lever_arm(own.shape());
    let is_thin = arm > THIN * thickness;
    if own_travel + kinematic_travel <= thickness / 2.0 {
        return None;
    }
    let range = LOOKAHEAD * (own_travel + kinematic_travel);
    if !range.is_finite() {
        return None;
    }
    let bounds = own.compute_aabb().loosened(range);

    let travel_against = |other: &Collider| {
        let other_handle = other.parent()?;
        let other_body = &physics.bodies[other_handle];
        let mesh = other.shape().as_trimesh();
        let is_at_risk = other_body.is_kinematic() || is_thin && mesh.is_some();
        let is_exempt = || {
            !own.collision_groups().test(other.collision_groups())
                || physics
                    .impulse_joints
                    .joints_between(handle, other_handle)
                    .any(|(_, joint)| !joint.data.contacts_enabled)
        };
        if !is_at_risk || is_exempt() {
            return None;
        }
        let against_convex = |shape: &dyn Shape| {
            let closest = contact(own.position(), own.shape(), other.position(), shape, range).ok()??;
            let linear = body.linvel() * dt - displacement(other_body, closest.point2, dt);
            let swing = body.angvel().cross(closest.normal1).length() * arm * dt;
            let closing = linear.dot(closest.normal1) + swing;
            let safe_depth = thickness.min((thickness + shape.ccd_thickness()) / 2.0);
            (closing > safe_depth && closest.dist < LOOKAHEAD * closing).then(|| linear.length() + swing)
        };
        let Some(mesh) = mesh else { return against_convex(other.shape()) };
        let local_bounds = bounds.transform_by(&other.position().inverse());
        mesh.bvh().intersect_aabb(&local_bounds).find_map(|triangle| against_convex(&mesh.triangle(triangle)))
    };
    let queries = physics.broad_phase.as_query_pipeline(
        physics.narrow_phase.query_dispatcher(),
        &physics.bodies,
        &physics.colliders,
        QueryFilter::exclude_dynamic(),
    );
    let travels = queries.intersect_aabb_conservative(bounds).filter_map(|(_, other)| travel_against(other));
    travels.filter(|travel| travel.is_finite()).reduce(f32::max)
}
