//! A light BVH: samples one of many lights by its estimated contribution to a point, using bounds on position and
//! orientation (Conty Estevez and Kulla 2018).

use glam::Vec3;

use crate::simd::{Float, Int, LANES, Mask, Simd, Vector};

/// The position, orientation and power of one light.
#[derive(Clone, Copy, Debug)]
pub struct LightBounds {
    /// The centre of its bounding sphere.
    pub center: Vec3,
    /// The radius of its bounding sphere.
    pub radius: f32,
    /// Its contribution at a distance of 1. Only ratios between lights matter.
    pub power: f32,
    /// Its unit normal, if it is planar and one-sided.
    pub normal: Option<Vec3>,
    /// A constant added to the squared distance in its falloff.
    pub softening: f32,
}

/// The bounds of a contiguous range of lights, laid out as three 16-byte rows for gathering.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Node {
    center: Vec3,
    radius_squared: f32,
    /// The axis of the cone that bounds the lights' normals. A `cos_theta_o` of 2 marks coplanar lights.
    axis: Vec3,
    cos_theta_o: f32,
    power: f32,
    softening: f32,
    /// The index of the first of its two adjacent children, or 0 in a leaf.
    child: u32,
    /// The index of the first light in its second child. In a leaf, the index of its light.
    middle: u32,
}

/// A binary BVH with one light in each leaf.
pub struct LightTree(Vec<Node>);

/// Beyond this depth, ranges are split by count, which bounds the tree's height.
const MAX_DEPTH: u32 = 24;

impl Node {
    fn around<T>(subset: &[(LightBounds, T)]) -> Self {
        let lights = || subset.iter().map(|(light, _)| light);
        let min = lights().fold(Vec3::MAX, |min, light| min.min(light.center));
        let center = lights().fold(Vec3::MIN, |max, light| max.max(light.center)).midpoint(min);
        let radius =
            lights().fold(0.0, |max: f32, light| max.max(light.center.distance(center) + light.radius));
        let axis = lights().filter_map(|light| light.normal).sum::<Vec3>().normalize_or(Vec3::X);
        let cos_theta_o =
            lights().map(|light| light.normal.map_or(-1.0, |normal| normal.dot(axis))).fold(1.0, f32::min);
        let is_coplanar = cos_theta_o > 0.999_999
            && lights().all(|light| (light.center - center).dot(axis).abs() <= radius * 1e-4);
        Self {
            center,
            radius_squared: radius * radius,
            axis,
            cos_theta_o: if is_coplanar { 2.0 } else { cos_theta_o },
            power: lights().map(|light| light.power).sum::<f32>().min(1e30),
            softening: lights().map(|light| light.softening).fold(f32::MAX, f32::min),
            ..Self::default()
        }
    }

    fn cost(&self) -> f64 {
        f64::from(self.power)
            * f64::from(self.radius_squared)
            * f64::from(2.5 - 1.5 * self.cos_theta_o.min(1.0))
    }
}

impl LightTree {
    /// Builds the tree, or `None` without lights. It reorders `lights`, and returns indices into the new order.
    pub fn new<T>(lights: &mut [(LightBounds, T)]) -> Option<Self> {
        let mut tree = Self(vec![Node::around(lights)]);
        (!lights.is_empty()).then(|| {
            tree.build(0, lights, 0, 0);
            tree
        })
    }

    fn build<T>(&mut self, node: usize, subset: &mut [(LightBounds, T)], first: usize, depth: u32) {
        self.0[node].middle = first as u32;
        if subset.len() == 1 {
            return;
        }
        // Try a midpoint split in six dimensions: three of position, and three of the normal.
        let partition = |subset: &mut [(LightBounds, T)], dimension: usize| {
            let key = |(light, _): &(LightBounds, T)| {
                if dimension < 3 {
                    light.center[dimension]
                } else {
                    light.normal.unwrap_or_default()[dimension - 3]
                }
            };
            let middle = subset
                .iter()
                .map(key)
                .fold(f32::MAX, f32::min)
                .midpoint(subset.iter().map(key).fold(f32::MIN, f32::max));
            let mut count = 0;
            for index in 0..subset.len() {
                if key(&subset[index]) < middle {
                    subset.swap(count, index);
                    count += 1;
                }
            }
            if count == 0 || count == subset.len() || depth > MAX_DEPTH { subset.len() / 2 } else { count }
        };
        let mut cost = |dimension: usize| {
            let count = partition(subset, dimension);
            Node::around(&subset[..count]).cost() + Node::around(&subset[count..]).cost()
        };
        let best = (0..6)
            .map(|dimension| (cost(dimension), dimension))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(0, |(_, dimension)| dimension);
        let count = partition(subset, best);
        let child = self.0.len();
        self.0[node].child = child as u32;
        self.0[node].middle = (first + count) as u32;
        let (left, right) = subset.split_at_mut(count);
        self.0.extend([Node::around(left), Node::around(right)]);
        self.build(child, left, first, depth + 1);
        self.build(child + 1, right, first + count, depth + 1);
    }

    /// Samples a light index for each of `lanes`, and its pmf, which is 0 if no light can reach the point.
    /// `random` is remapped so that it can be used again. Pass a zero `normal` for points that are lit from both
    /// sides.
    #[inline(always)]
    pub fn sample<S: Simd>(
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
            |active: Mask<S>, p_left: Float<S>, _| {
                let is_left = random.lt(p_left);
                let remapped =
                    is_left.select(*random, *random - p_left) / is_left.select(p_left, 1.0 - p_left);
                active.assign(random, remapped.min(1.0 - f32::EPSILON));
                is_left
            },
        )
    }

    /// The probability that [`Self::sample`] returns these light indices.
    #[inline(always)]
    pub fn pmf<S: Simd>(
        &self,
        point: Vector<S>,
        normal: Vector<S>,
        lanes: Mask<S>,
        lights: Int<S>,
    ) -> Float<S> {
        self.descend(
            point,
            normal,
            lanes,
            #[inline(always)]
            |_, _, middle| lights.lt(middle),
        )
        .1
    }

    /// Descends to a leaf in each lane. `goes_left` gets the active lanes, the left child's probability, and the
    /// node's `middle`.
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
        let mut pmf = lanes.select(simd.splat(1.0), simd.splat(0.0));
        loop {
            let active = child.gt(0) & pmf.gt(0.0);
            if active.none() {
                return (middle, pmf);
            }
            let (left, left_child, left_middle) = self.importance(child, point, normal);
            let (right, right_child, right_middle) = self.importance(child + 1, point, normal);
            let p_left = left / (left + right);
            let is_left = goes_left(active, p_left, middle);
            let step = is_left.select(p_left, 1.0 - p_left).max(0.0);
            pmf = active.select(pmf * step, pmf);
            active.assign(&mut child, is_left.select(left_child, right_child));
            active.assign(&mut middle, is_left.select(left_middle, right_middle));
        }
    }

    /// The importance of `nodes` for a shading point, and their `child` and `middle` fields.
    #[inline(always)]
    fn importance<S: Simd>(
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
        let (axis, cos_theta_o) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| rows[nodes[lane] as usize][1],
        );
        let [power, softening, child, middle] = simd.gather(
            #[inline(always)]
            |lane| rows[nodes[lane] as usize][2],
        );
        let to_center = center - point;
        let squared = to_center.dot(to_center).max(1e-30);
        let direction = to_center * (1.0 / squared.sqrt());
        // The cosine of the half-angle that the bounding sphere subtends.
        let cos_theta_b = squared
            .gt(radius_squared)
            .select(cos_from_sin_squared(radius_squared / squared), simd.splat(-1.0));
        let cos_receiver = normal
            .dot(normal)
            .gt(0.0)
            .select(cos_sub_clamped(direction.dot(normal), cos_theta_b), simd.splat(1.0));
        let cos_theta_w = -direction.dot(axis);
        let cos_emitter = cos_theta_o
            .gt(1.0)
            .select(cos_theta_w, cos_sub_clamped(cos_sub_clamped(cos_theta_w, cos_theta_o), cos_theta_b));
        let weight =
            power * cos_receiver.max(0.0) * cos_emitter.max(0.0) / (squared.max(radius_squared) + softening);
        (weight.clamp(0.0, 1e30), child.to_bits(), middle.to_bits())
    }
}

/// `cos(theta)` from `sin(theta)²`, for an acute angle.
#[inline(always)]
fn cos_from_sin_squared<S: Simd>(squared: Float<S>) -> Float<S> {
    (1.0 - squared).max(0.0).sqrt()
}

/// `cos(max(0, a - b))`, from the cosines of `a` and `b`.
#[inline(always)]
fn cos_sub_clamped<S: Simd>(cos_a: Float<S>, cos_b: Float<S>) -> Float<S> {
    cos_a.ge(cos_b).select(
        cos_a.simd().splat(1.0),
        cos_a * cos_b + ((1.0 - cos_a * cos_a) * (1.0 - cos_b * cos_b)).max(0.0).sqrt(),
    )
}
