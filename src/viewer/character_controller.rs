//! A kinematic character controller for walking: gravity, steps and walls.

use glam::DVec3;
use rayster_world::physics::Obstacles;

const EYE_HEIGHT: f64 = 1.5;
const RADIUS: f64 = 0.25;
/// The capsule starts this far above the feet, so lower steps don't block it.
const STEP_HEIGHT: f64 = 0.4;
/// In world units per second, like the two speeds below.
const WALK_SPEED: f64 = 3.0;
const JUMP_SPEED: f64 = 4.5;
const MAX_FALL_SPEED: f64 = 40.0;
/// The longest move between collision checks, which prevents tunnelling.
const MAX_SUBSTEP: f64 = 0.1;
/// A character that falls this far below its start is moved back there.
const RESPAWN_DEPTH: f64 = 60.0;

pub struct CharacterController {
    pub obstacles: Obstacles,
    /// Where the eye was when it began to walk.
    pub start: DVec3,
    vertical_speed: f64,
    is_grounded: bool,
}

impl CharacterController {
    pub fn new(start: DVec3) -> Self {
        Self { obstacles: Obstacles::default(), start, vertical_speed: 0.0, is_grounded: false }
    }

    /// Moves the start above `fallback` if there is no ground below it.
    pub fn find_ground(&mut self, fallback: DVec3) {
        if self.obstacles.distance(self.start, DVec3::NEG_Y, RESPAWN_DEPTH).is_none() {
            self.start = fallback.with_y(self.start.y.max(fallback.y + EYE_HEIGHT));
        }
    }

    pub fn is_falling(&self) -> bool {
        !self.is_grounded
    }

    /// Returns the eye's position after `seconds`. `input` is in multiples of `WALK_SPEED`, and a positive y jumps.
    pub fn walk(&mut self, mut eye: DVec3, input: DVec3, gravity: f64, seconds: f64) -> DVec3 {
        if self.is_grounded && input.y > 0.0 {
            self.vertical_speed = JUMP_SPEED;
            self.is_grounded = false;
        }
        let velocity = input.with_y(0.0) * WALK_SPEED;
        let steps = ((velocity.length() + self.vertical_speed.abs() + 1.0) * seconds / MAX_SUBSTEP).ceil();
        for _ in 0..steps as u32 {
            self.vertical_speed =
                (self.vertical_speed - gravity * seconds / steps).clamp(-MAX_FALL_SPEED, MAX_FALL_SPEED);
            eye = self.step(eye + velocity.with_y(self.vertical_speed) * (seconds / steps));
        }
        if eye.y < self.start.y - RESPAWN_DEPTH - EYE_HEIGHT {
            eye = self.start;
            self.vertical_speed = 0.0;
        }
        eye
    }

    fn step(&mut self, eye: DVec3) -> DVec3 {
        let half_height = (EYE_HEIGHT + 0.1 - STEP_HEIGHT) / 2.0;
        let middle = eye + DVec3::Y * (0.1 - half_height);
        let push = self.obstacles.push_out(middle, half_height, RADIUS) - middle;
        if push.y < -1e-3 && self.vertical_speed > 0.0 {
            self.vertical_speed = 0.0;
        }
        // While grounded, snap down to ground that is up to one step lower.
        let eye = eye + push;
        let max_distance = EYE_HEIGHT + if self.is_grounded { STEP_HEIGHT } else { 0.0 };
        let ground =
            self.obstacles.distance(eye, DVec3::NEG_Y, max_distance).filter(|_| self.vertical_speed <= 0.0);
        self.is_grounded = ground.is_some();
        if self.is_grounded {
            self.vertical_speed = 0.0;
        }
        // Rounding keeps a resting character exactly still, so that the picture can be refined.
        ground.map_or(eye, |distance| eye.with_y(((eye.y - distance + EYE_HEIGHT) * 1e4).round() / 1e4))
    }
}
