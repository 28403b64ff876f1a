//! The value of a field between keyframes.

use std::ops::{Add, Mul, Sub};

use crate::format::{Easing, Keyframe, Object};

/// An object's keys, split at one time.
pub struct KeyframeSampler<'a> {
    before_keys: &'a [Keyframe],
    after_keys: &'a [Keyframe],
    time: f64,
}

impl<'a> KeyframeSampler<'a> {
    pub fn new(object: &'a Object, time: f64) -> Self {
        // A sprite's keys are events, which the stage fires.
        let keys = if object.sprite().is_some() { &[][..] } else { &object.common.keyframes };
        let period = keys.last().map(|last| last.time).filter(|&period| object.common.loop_ && period > 0.0);
        let time = period.map_or(time, |period| time % period);
        let (before_keys, after_keys) = keys.split_at(keys.partition_point(|key| key.time <= time));
        Self { before_keys, after_keys, time }
    }

    /// The nearest key on each side that gives a field.
    fn neighbors<T>(&self, field: impl Fn(&Keyframe) -> Option<T>) -> [Option<(&'a Keyframe, T)>; 2] {
        let given = |key: &'a Keyframe| Some((key, field(key)?));
        [self.before_keys.iter().rev().find_map(given), self.after_keys.iter().find_map(given)]
    }

    /// A field that jumps at each key. `None` if no key gives it.
    pub fn stepped<T>(&self, field: impl Fn(&Keyframe) -> Option<T>) -> Option<T> {
        let [before, after] = self.neighbors(field);
        before.or(after).map(|(_, value)| value)
    }

    /// A field that moves from key to key, and is held outside them.
    pub fn interpolated<T>(&self, field: impl Fn(&Keyframe) -> Option<T>) -> Option<T>
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
    {
        match self.neighbors(field) {
            [Some((first, from)), Some((second, to))] => {
                let t = (self.time - first.time) / (second.time - first.time);
                let eased = match first.easing {
                    Easing::Linear => t,
                    Easing::Smooth => t * t * (3.0 - 2.0 * t),
                    Easing::Step => 0.0,
                };
                Some(from + (to - from) * eased)
            }
            [before, after] => before.or(after).map(|(_, value)| value),
        }
    }
}
