//! Keyframe interpolation.

use std::ops::{Add, Mul, Sub};

use crate::format::{Easing, Keyframe, Object};

/// An object's keyframes, split into those up to a time and those after it.
pub(crate) struct KeyframeSampler<'a> {
    before_keys: &'a [Keyframe],
    after_keys: &'a [Keyframe],
    time: f64,
}

impl<'a> KeyframeSampler<'a> {
    pub(crate) fn new(object: &'a Object, time: f64) -> Self {
        // A sprite's keyframes are events, which the stage simulation applies.
        let keys = if object.sprite().is_some() { &[][..] } else { &object.common.keyframes };
        let period = keys.last().map(|last| last.time).filter(|&period| object.common.loop_ && period > 0.0);
        let time = period.map_or(time, |period| time % period);
        let (before_keys, after_keys) = keys.split_at(keys.partition_point(|key| key.time <= time));
        Self { before_keys, after_keys, time }
    }

    /// The nearest keyframe before and after the time that sets a field, each with its value.
    fn neighbors<T>(&self, field: impl Fn(&Keyframe) -> Option<T>) -> [Option<(&'a Keyframe, T)>; 2] {
        let given = |key: &'a Keyframe| Some((key, field(key)?));
        [self.before_keys.iter().rev().find_map(given), self.after_keys.iter().find_map(given)]
    }

    /// Samples a field without interpolation. `None` if no keyframe sets it.
    pub(crate) fn stepped<T>(&self, field: impl Fn(&Keyframe) -> Option<T>) -> Option<T> {
        let [before, after] = self.neighbors(field);
        before.or(after).map(|(_, value)| value)
    }

    /// Samples a field with easing, clamped to its first and last keyframes. `None` if no keyframe sets it.
    pub(crate) fn interpolated<T>(&self, field: impl Fn(&Keyframe) -> Option<T>) -> Option<T>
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
