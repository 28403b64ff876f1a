//! Rays from one point, as points on a plane in front of it.

use glam::{Mat3, Vec3};
use shaders_cpu::simd::{Float, Int, LANES, Mask, Row, SetBits, Simd};

use crate::bvh::frustum::Frusta;
use crate::bvh::node::ChildBounds;
use crate::bvh::packet::{DominantAxis, PacketGroup, RayHit16};
use crate::geometry::Hits;

/// A ray goes with a heading if it moves no further than this sideways for each unit of depth.
pub const STEEPEST: f32 = 2.0;
/// Beams are widened by this share of the coordinates at hand, which covers every rounding error.
const PADDING: f32 = 32.0 * f32::EPSILON;

/// The point that the rays leave, in the space of one tree.
pub struct SharedOrigin {
    pub position: Vec3,
    /// Takes a probe's direction to the way from the apex in that space.
    pub turn: Mat3,
    /// How much further than a probe's reach to look.
    pub stretch: f32,
    /// That of the tree.
    pub extent: Vec3,
}

/// The rays of one probe that go with a heading.
pub struct ProjectedPacket<S: Simd> {
    pub lanes: Mask<S>,
    /// Where each ray is at a depth of 1.
    pub slope: [Float<S>; 2],
    /// One over the depth that it gains in a unit of distance.
    pub per_depth: Float<S>,
    /// One over the depth of its reach, or of its nearest hit so far.
    pub inv_depth: Float<S>,
    pub primitive: Int<S>,
    /// The index of its probe.
    pub probe: usize,
}

/// The lanes of each probe that are yet to be traced, a bit for each.
#[derive(Clone, Copy, Default)]
pub struct Pending {
    lanes: [u16; LANES],
    probes: u16,
}

impl Pending {
    #[inline(always)]
    pub fn set(&mut self, probe: usize, lanes: u16) {
        self.lanes[probe % LANES] = lanes;
        self.probes = self.probes & !(1 << probe) | u16::from(lanes != 0) << probe;
    }

    pub fn is_empty(&self) -> bool {
        self.probes == 0
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, u16)> {
        SetBits(self.probes).map(move |probe| (probe, self.lanes[probe]))
    }
}

/// All the spokes of a flock that go with one heading. Depth is counted from the apex, along the heading.
pub struct ProjectedPacketGroup<S: Simd> {
    pub heading: DominantAxis,
    /// On the heading's renamed axes.
    pub apex: [f32; 3],
    pub spokes: PacketGroup<ProjectedPacket<S>>,
    /// For each of the spokes: the least and the greatest slope on each axis, and the least nearness.
    pub slope_bounds: [[Row<f32>; 2]; 2],
    pub min_inv_depth: Row<f32>,
    padding: f32,
}

impl<S: Simd> ProjectedPacketGroup<S> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            heading: DominantAxis(0),
            apex: [0.0; 3],
            spokes: PacketGroup::new(),
            slope_bounds: Default::default(),
            min_inv_depth: Row::default(),
            padding: 0.0,
        }
    }

    /// Takes from `pending` the rays that go with a heading, and says whether there were any.
    #[inline(always)]
    pub fn gather(
        &mut self,
        simd: S,
        heading: DominantAxis,
        apex: &SharedOrigin,
        probes: &[RayHit16<S>],
        pending: &mut Pending,
    ) -> bool {
        let axes = heading.axes();
        let rows = [apex.turn.row(0), apex.turn.row(1), apex.turn.row(2)];
        let along = rows[axes[2]] * heading.sign();
        self.heading = heading;
        self.apex = axes.map(|axis| apex.position.to_array()[axis]);
        self.padding = (apex.position.abs().max_element() + apex.extent.max_element()) * PADDING;
        let deepest =
            (apex.extent.to_array()[axes[2]] - self.apex[2] * heading.sign()).max(0.0) + 2.0 * self.padding;
        self.spokes.clear();
        for (probe, wanted) in pending.iter() {
            let RayHit16 { rays, hits, .. } = &probes[probe];
            let rise = rays.direction.dot(along);
            let per_depth = 1.0 / rise;
            let slope = [
                rays.direction.dot(rows[axes[0]]) * per_depth,
                rays.direction.dot(rows[axes[1]]) * per_depth,
            ];
            let lanes = simd.mask(wanted) & rise.gt(0.0) & slope[0].abs().max(slope[1].abs()).le(STEEPEST);
            pending.set(probe, wanted ^ lanes.bits());
            if lanes.any() {
                // A hit at the very reach must be found however it rounds, since it may win a tie.
                let inv_depth =
                    (1.0 - PADDING) / ((hits.distance * apex.stretch).min(1e18) * rise).min(deepest);
                let primitive = simd.splat_int(Hits::<S>::NOTHING);
                self.spokes.push(ProjectedPacket { lanes, slope, per_depth, inv_depth, primitive, probe });
            }
        }
        !self.spokes.is_empty()
    }

    /// Finds the windows and the floors, and the beams that they make.
    #[inline(always)]
    pub fn enclose(&mut self, simd: S) -> Frusta {
        self.slope_bounds = [[Row([STEEPEST; LANES]), Row([-STEEPEST; LANES])]; 2];
        self.min_inv_depth = Row([f32::MAX; LANES]);
        for index in 0..self.spokes.len() {
            self.frame(index);
            self.floor(index);
        }
        Frusta::from_apex(
            simd,
            self.heading,
            self.apex,
            &self.slope_bounds,
            1.0 / simd.floats(self.min_inv_depth.0),
            self.padding,
        )
    }

    /// Fits the window of some spokes to their lanes.
    #[inline(always)]
    pub fn frame(&mut self, index: usize) {
        let ProjectedPacket { lanes, slope, .. } = &self.spokes[index];
        let none = lanes.simd().splat(f32::MAX);
        for (window, &slope) in self.slope_bounds.iter_mut().zip(slope) {
            window[0].0[index % LANES] = lanes.select(slope, none).least();
            window[1].0[index % LANES] = -lanes.select(-slope, none).least();
        }
    }

    #[inline(always)]
    fn floor(&mut self, index: usize) -> f32 {
        let ProjectedPacket { lanes, inv_depth, .. } = &self.spokes[index];
        self.min_inv_depth.0[index % LANES] = lanes.select(*inv_depth, lanes.simd().splat(f32::MAX)).least();
        self.min_inv_depth.0[index % LANES]
    }

    /// Ends the beam of some spokes where they now do.
    #[inline(always)]
    pub fn shorten(&mut self, index: usize, beams: &mut Frusta) {
        let depth = 1.0 / self.floor(index) + self.padding;
        beams.end_at(index, self.apex[2] + depth * self.heading.sign());
    }

    /// Those of the `candidates` of which some ray may enter a box. Where a packet straddles the rim of an object,
    /// its window is wide and mostly empty.
    #[inline(always)]
    pub fn entering(&self, ChildBounds { min, max }: &ChildBounds, candidates: u16) -> u16 {
        let sign = self.heading.sign();
        let padding = self.padding;
        let [a, b] = [min[2], max[2]].map(|end| (end - self.apex[2]) * sign);
        let [near, far] = [min_ordered(a, b) - padding, max_ordered(a, b) + padding]
            .map(|depth| 1.0 / max_ordered(depth, padding * 1e-6));
        let slopes = |axis: usize| {
            let low = min[axis] - self.apex[axis] - padding;
            let high = max[axis] - self.apex[axis] + padding;
            [min_ordered(low * near, low * far), max_ordered(high * near, high * far)]
        };
        let x = slopes(0);
        let y = slopes(1);
        let mut entering = 0;
        for index in SetBits(candidates) {
            let ProjectedPacket { lanes, slope, inv_depth, .. } = &self.spokes[index];
            let within = slope[0].ge(x[0]) & slope[0].le(x[1]) & slope[1].ge(y[0]) & slope[1].le(y[1]);
            entering |= u16::from((*lanes & within & inv_depth.le(near)).any()) << index;
        }
        entering
    }

    /// Takes in that the probe of some spokes has a nearer reach.
    #[inline(always)]
    pub fn reach(&mut self, index: usize, distance: Float<S>, beams: &mut Frusta) {
        let spokes = &mut self.spokes[index];
        spokes.inv_depth = (spokes.per_depth * (1.0 - PADDING) / distance.min(1e18)).max(spokes.inv_depth);
        self.shorten(index, beams);
    }
}

// `f32::min` and `f32::max` take several instructions to treat NaN, which never comes here.

#[inline(always)]
fn min_ordered(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn max_ordered(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
