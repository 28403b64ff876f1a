//! The value of a field between keyframes.

use std::ops::{Add, Mul, Sub};

use crate::format::{Easing, Keyframe, Object};

/// An object's keys, split at one time.
pub struct Playhead<'a> {
    passed: &'a [Keyframe],
    coming: &'a [Keyframe],
    time: f64,
}

impl<'a> Playhead<'a> {
    pub fn new(object: &'a Object, time: f64) -> Self {
        // A sprite's keys are events, which the stage fires.
        let keys = if object.sprite().is_some() { &[][..] } else { &object.common.keyframes };
        let period = keys.last().map(|last| last.time).filter(|&period| object.common.loop_ && period > 0.0);
        let time = period.map_or(time, |period| time % period);
        let (passed, coming) = keys.split_at(keys.partition_point(|key| key.time <= time));
        Self { passed, coming, time }
    }

    /// The nearest key on each side that gives a field.
    fn around<T>(&self, field: impl Fn(&Keyframe) -> Option<T>) -> [Option<(&'a Keyframe, T)>; 2] {
        let given = |key: &'a Keyframe| Some((key, field(key)?));
        [self.passed.iter().rev().find_map(given), self.coming.iter().find_map(given)]
    }

    /// A field that jumps at each key. `None` if no key gives it.
    pub fn held<T>(&self, field: impl Fn(&Keyframe) -> Option<T>) -> Option<T> {
        let [before, after] = self.around(field);
        before.or(after).map(|(_, value)| value)
    }

    /// A field that moves from key to key, and is held outside them.
    pub fn blended<T>(&self, field: impl Fn(&Keyframe) -> Option<T>) -> Option<T>
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
    {
        match self.around(field) {
            [Some((first, from)), Some((second, to))] => {
                let along = (self.time - first.time) / (second.time - first.time);
                let eased = match first.easing {
                    Easing::Linear => along,
                    Easing::Smooth => along * along * (3.0 - 2.0 * along),
                    Easing::Step => 0.0,
                };
                Some(from + (to - from) * eased)
            }
            [before, after] => before.or(after).map(|(_, value)| value),
        }
    }
}
