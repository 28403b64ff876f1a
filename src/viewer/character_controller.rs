//! The user's body on foot: gravity, steps and walls.

use glam::DVec3;
use rayster_world::physics::Obstacles;

const EYE_HEIGHT: f64 = 1.5;
const RADIUS: f64 = 0.25;
/// The body floats this high over its feet, so it takes lower steps in its stride.
const STEP: f64 = 0.4;
/// Units a second.
const PACE: f64 = 3.0;
const JUMP: f64 = 4.5;
const FASTEST_FALL: f64 = 40.0;
/// No move is longer than this between looks at the obstacles, so none is passed through.
const STRIDE: f64 = 0.1;
/// A body that falls this far below where it began is put back.
const ABYSS: f64 = 60.0;

pub struct CharacterController {
    pub obstacles: Obstacles,
    /// Where the eye was when it began to walk.
    pub start: DVec3,
    rising: f64,
    is_grounded: bool,
}

impl CharacterController {
    pub fn new(start: DVec3) -> Self {
        Self { obstacles: Obstacles::default(), start, rising: 0.0, is_grounded: false }
    }

    /// Starts over `refuge` instead, if there is nothing to land on.
    pub fn find_footing(&mut self, refuge: DVec3) {
        if self.obstacles.distance(self.start, DVec3::NEG_Y, ABYSS).is_none() {
            self.start = refuge.with_y(self.start.y.max(refuge.y + EYE_HEIGHT));
        }
    }

    pub fn is_falling(&self) -> bool {
        !self.is_grounded
    }

    /// Where the eye is after a time. `wish` is in paces, and jumps if it points up.
    pub fn walk(&mut self, mut eye: DVec3, wish: DVec3, gravity: f64, seconds: f64) -> DVec3 {
        if self.is_grounded && wish.y > 0.0 {
            self.rising = JUMP;
            self.is_grounded = false;
        }
        let stroll = wish.with_y(0.0) * PACE;
        let steps = ((stroll.length() + self.rising.abs() + 1.0) * seconds / STRIDE).ceil();
        for _ in 0..steps as u32 {
            self.rising = (self.rising - gravity * seconds / steps).clamp(-FASTEST_FALL, FASTEST_FALL);
            eye = self.step(eye + stroll.with_y(self.rising) * (seconds / steps));
        }
        if eye.y < self.start.y - ABYSS - EYE_HEIGHT {
            eye = self.start;
            self.rising = 0.0;
        }
        eye
    }

    fn step(&mut self, eye: DVec3) -> DVec3 {
        let half_height = (EYE_HEIGHT + 0.1 - STEP) / 2.0;
        let middle = eye + DVec3::Y * (0.1 - half_height);
        let push = self.obstacles.push_out(middle, half_height, RADIUS) - middle;
        if push.y < -1e-3 && self.rising > 0.0 {
            self.rising = 0.0;
        }
        // On the ground it also follows a step down.
        let eye = eye + push;
        let reach = EYE_HEIGHT + if self.is_grounded { STEP } else { 0.0 };
        let ground = self.obstacles.distance(eye, DVec3::NEG_Y, reach).filter(|_| self.rising <= 0.0);
        self.is_grounded = ground.is_some();
        if self.is_grounded {
            self.rising = 0.0;
        }
        // Rounding keeps a body at rest exactly still, so that its picture can settle.
        ground.map_or(eye, |distance| eye.with_y(((eye.y - distance + EYE_HEIGHT) * 1e4).round() / 1e4))
    }
}
