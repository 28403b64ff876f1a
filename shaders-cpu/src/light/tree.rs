//! Picking one of many lights in proportion to what it may give a point, by walking down a binary tree of
//! bounds on their positions and facings (Conty Estevez and Kulla 2018).

use glam::Vec3;

use crate::simd::{Float, Int, LANES, Mask, Simd, Vector};

/// Something that gives light.
#[derive(Clone, Copy, Debug)]
pub struct LightBounds {
    /// It lies within `radius` of this point.
    pub center: Vec3,
    /// See `center`.
    pub radius: f32,
    /// What it gives at a distance of 1, in any unit.
    pub power: f32,
    /// Its unit normal, if it is flat and shines from that side alone.
    pub facing: Option<Vec3>,
    /// Is added to the square of its distance.
    pub softening: f32,
}

/// Bounds on a run of sources, as three rows for gathering.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Node {
    center: Vec3,
    radius_squared: f32,
    /// The sources' normals are within an angle of this axis. A cosine of 2 means that they all lie in one plane.
    axis: Vec3,
    cos_spread: f32,
    power: f32,
    softening: f32,
    /// The first of its two children, or 0 in a leaf.
    child: u32,
    /// The first source of its second child, or a leaf's own.
    middle: u32,
}

/// A tree over one or more sources.
pub struct LightTree(Vec<Node>);

/// Past this depth, runs are simply halved.
const DEEPEST: u32 = 24;

impl Node {
    fn around<T>(run: &[(LightBounds, T)]) -> Self {
        let sources = || run.iter().map(|(source, _)| source);
        let least = sources().fold(Vec3::MAX, |least, source| least.min(source.center));
        let center = sources().fold(Vec3::MIN, |most, source| most.max(source.center)).midpoint(least);
        let radius =
            sources().fold(0.0, |most: f32, source| most.max(source.center.distance(center) + source.radius));
        let axis = sources().filter_map(|source| source.facing).sum::<Vec3>().normalize_or(Vec3::X);
        let cos_spread =
            sources().map(|source| source.facing.map_or(-1.0, |facing| facing.dot(axis))).fold(1.0, f32::min);
        let is_flat = cos_spread > 0.999_999
            && sources().all(|source| (source.center - center).dot(axis).abs() <= radius * 1e-4);
        Self {
            center,
            radius_squared: radius * radius,
            axis,
            cos_spread: if is_flat { 2.0 } else { cos_spread },
            power: sources().map(|source| source.power).sum::<f32>().min(1e30),
            softening: sources().map(|source| source.softening).fold(f32::MAX, f32::min),
            ..Self::default()
        }
    }

    fn cost(&self) -> f64 {
        f64::from(self.power)
            * f64::from(self.radius_squared)
            * f64::from(2.5 - 1.5 * self.cos_spread.min(1.0))
    }
}

impl LightTree {
    /// Reorders the sources, each of which carries a `T`. The tree then knows them by their places.
    pub fn new<T>(sources: &mut [(LightBounds, T)]) -> Option<Self> {
        let mut tree = Self(vec![Node::around(sources)]);
        (!sources.is_empty()).then(|| {
            tree.grow(0, sources, 0, 0);
            tree
        })
    }

    fn grow<T>(&mut self, node: usize, run: &mut [(LightBounds, T)], first: usize, depth: u32) {
        self.0[node].middle = first as u32;
        if run.len() == 1 {
            return;
        }
        // Three ways of cutting go by position and three by facing.
        let cut = |run: &mut [(LightBounds, T)], way: usize| {
            let key = |(source, _): &(LightBounds, T)| {
                if way < 3 { source.center[way] } else { source.facing.unwrap_or_default()[way - 3] }
            };
            let middle = run
                .iter()
                .map(key)
                .fold(f32::MAX, f32::min)
                .midpoint(run.iter().map(key).fold(f32::MIN, f32::max));
            let mut count = 0;
            for index in 0..run.len() {
                if key(&run[index]) < middle {
                    run.swap(count, index);
                    count += 1;
                }
            }
            if count == 0 || count == run.len() || depth > DEEPEST { run.len() / 2 } else { count }
        };
        let mut cost = |way: usize| {
            let count = cut(run, way);
            Node::around(&run[..count]).cost() + Node::around(&run[count..]).cost()
        };
        let best =
            (0..6).map(|way| (cost(way), way)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, way)| way);
        let count = cut(run, best);
        let child = self.0.len();
        self.0[node].child = child as u32;
        self.0[node].middle = (first + count) as u32;
        let (left, right) = run.split_at_mut(count);
        self.0.extend([Node::around(left), Node::around(right)]);
        self.grow(child, left, first, depth + 1);
        self.grow(child + 1, right, first + count, depth + 1);
    }

    /// A source for each of `lanes`, and the chance of picking it, which is 0 if none can light the point.
    /// `random` is left as a fresh number. A point that takes light from both sides has a `normal` of zero.
    #[inline(always)]
    pub fn pick<S: Simd>(
        &self,
        point: Vector<S>,
        normal: Vector<S>,
        lanes: Mask<S>,
        random: &mut Float<S>,
    ) -> (Int<S>, Float<S>) {
        self.descend(
            point,
            normal,
            lanes,
            #[inline(always)]
            |walking: Mask<S>, share: Float<S>, _| {
                let is_left = random.lt(share);
                let rest = is_left.select(*random, *random - share) / is_left.select(share, 1.0 - share);
                walking.assign(random, rest.min(1.0 - f32::EPSILON));
                is_left
            },
        )
    }

    /// The chance that [`Self::pick`] picks these sources.
    #[inline(always)]
    pub fn chance<S: Simd>(
        &self,
        point: Vector<S>,
        normal: Vector<S>,
        lanes: Mask<S>,
        sources: Int<S>,
    ) -> Float<S> {
        self.descend(
            point,
            normal,
            lanes,
            #[inline(always)]
            |_, _, middle| sources.lt(middle),
        )
        .1
    }

    /// `goes_left` is given the lanes that are still walking, the left child's share, and the node's middle.
    #[inline(always)]
    fn descend<S: Simd>(
        &self,
        point: Vector<S>,
        normal: Vector<S>,
        lanes: Mask<S>,
        mut goes_left: impl FnMut(Mask<S>, Float<S>, Int<S>) -> Mask<S>,
    ) -> (Int<S>, Float<S>) {
        let simd = lanes.simd();
        let root = &self.0[0];
        let mut child = simd.splat_int(root.child as i32);
        let mut middle = simd.splat_int(root.middle as i32);
        let mut chance = lanes.select(simd.splat(1.0), simd.splat(0.0));
        loop {
            let walking = child.gt(0) & chance.gt(0.0);
            if walking.none() {
                return (middle, chance);
            }
            let left = self.weigh(child, point, normal);
            let right = self.weigh(child + 1, point, normal);
            let share = left.0 / (left.0 + right.0);
            let is_left = goes_left(walking, share, middle);
            let step = is_left.select(share, 1.0 - share).max(0.0);
            chance = walking.select(chance * step, chance);
            walking.assign(&mut child, is_left.select(left.1, right.1));
            walking.assign(&mut middle, is_left.select(left.2, right.2));
        }
    }

    /// A bound on what some nodes give, and their `child` and `middle`.
    #[inline(always)]
    fn weigh<S: Simd>(
        &self,
        nodes: Int<S>,
        point: Vector<S>,
        normal: Vector<S>,
    ) -> (Float<S>, Int<S>, Int<S>) {
        let simd = nodes.simd();
        let rows = bytemuck::cast_slice::<Node, [[f32; 4]; 3]>(&self.0);
        let nodes: [u32; LANES] = bytemuck::cast(nodes.to_array());
        let (center, radius_squared) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| rows[nodes[lane] as usize][0],
        );
        let (axis, cos_spread) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| rows[nodes[lane] as usize][1],
        );
        let [power, softening, child, middle] = simd.gather(
            #[inline(always)]
            |lane| rows[nodes[lane] as usize][2],
        );
        let way = center - point;
        let square = way.dot(way).max(1e-30);
        let direction = way * (1.0 / square.sqrt());
        // The cosine of half the angle that the bounds take up.
        let cos_size =
            square.gt(radius_squared).select(other_side(radius_squared / square), simd.splat(-1.0));
        let received =
            normal.dot(normal).gt(0.0).select(narrowed(direction.dot(normal), cos_size), simd.splat(1.0));
        let facing = -direction.dot(axis);
        let given = cos_spread.gt(1.0).select(facing, narrowed(narrowed(facing, cos_spread), cos_size));
        let weight = power * received.max(0.0) * given.max(0.0) / (square.max(radius_squared) + softening);
        (weight.clamp(0.0, 1e30), child.to_bits(), middle.to_bits())
    }
}

/// A cosine from the square of a sine, or the other way round.
#[inline(always)]
fn other_side<S: Simd>(square: Float<S>) -> Float<S> {
    (1.0 - square).max(0.0).sqrt()
}

/// The cosine of one angle less another, or 1 if that is negative, from their cosines.
#[inline(always)]
fn narrowed<S: Simd>(angle: Float<S>, by: Float<S>) -> Float<S> {
    angle.ge(by).select(
        angle.simd().splat(1.0),
        angle * by + ((1.0 - angle * angle) * (1.0 - by * by)).max(0.0).sqrt(),
    )
}
