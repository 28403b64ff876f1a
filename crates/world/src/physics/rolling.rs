//! Rolling friction, which rapier lacks: a torque against the relative rotation, proportional to the contact force.

use rapier3d::prelude::{Collider, PhysicsWorld, RigidBodyHandle, Vector};

/// Packs a rolling friction coefficient into a collider's user data.
pub(crate) fn encode_coefficient(coefficient: f64) -> u128 {
    (coefficient as f32).to_bits().into()
}

fn coefficient(collider: &Collider) -> f32 {
    f32::from_bits(collider.user_data as u32)
}

/// Applies rolling friction to a body at each of its contacts in the last step.
pub(crate) fn apply_resistance(handle: RigidBodyHandle, physics: &mut PhysicsWorld) {
    let PhysicsWorld { bodies, colliders, narrow_phase, .. } = physics;
    let Some(&own) = bodies[handle].colliders().first().filter(|_| !bodies[handle].is_sleeping()) else {
        return;
    };
    for pair in narrow_phase.contact_pairs_with(own) {
        let normal_impulse = pair.total_impulse();
        let other = &colliders[if pair.collider1 == own { pair.collider2 } else { pair.collider1 }];
        let (Some(normal), Some((_, contact))) =
            (normal_impulse.try_normalize(), pair.find_deepest_contact())
        else {
            continue;
        };
        let body = &bodies[handle];
        let contact_point = if pair.collider1 == own { contact.local_p1 } else { contact.local_p2 };
        let radius = (contact_point - body.local_center_of_mass()).length();
        let relative = body.angvel() - other.parent().map_or(Vector::ZERO, |other| bodies[other].angvel());
        let max_impulse =
            (coefficient(&colliders[own]) * coefficient(other)).sqrt() * normal_impulse.length() * radius;

        // The impulse is limited to what stops the rotation. Stopping a roll also stops the body's translation,
        // which adds m r² to its inertia.
        let brake = |angular_velocity: Vector, rolling_inertia: f32| {
            let axis = angular_velocity.normalize_or_zero();
            let inertia = 1.0
                / axis
                    .dot(body.mass_properties().effective_world_inv_inertia.mul_vec(axis))
                    .max(f32::MIN_POSITIVE);
            -axis * max_impulse.min((inertia + rolling_inertia) * angular_velocity.length())
        };
        let twist = normal * relative.dot(normal);
        let impulse = brake(twist, 0.0) + brake(relative - twist, body.mass() * radius * radius);
        bodies[handle].apply_torque_impulse(impulse, false);
    }
}
