//! Pre-splitting: large triangles get several tight boxes before the build. A single box around a floor or a wall
//! would overlap much of the tree.

use arrayvec::ArrayVec;
use glam::Vec3A;
use shaders_cpu::surface::TriangleMesh;

use super::node::Aabb;
use super::sah::PrimRef;

/// Each cut can add a corner.
type Polygon = ArrayVec<Vec3A, 12>;

/// Replaces the references to the largest triangles with references to their parts, adding at most about 25% more.
pub fn presplit(mesh: &TriangleMesh, items: &mut Vec<PrimRef>) {
    let mut size = mesh.extent.max_element() / 8.0;
    let mut large: Vec<(usize, f32)> =
        items.iter().map(PrimRef::size).enumerate().filter(|(_, own)| *own > size).collect();
    while large.iter().map(|(_, own)| (own / size) * (own / size)).sum::<f32>() > (items.len() / 4) as f32 {
        size *= 2.0;
        large.retain(|(_, own)| *own > size);
    }
    let mut boxes = Vec::new();
    for (index, _) in large {
        cut(mesh.positions(index).into_iter().map(Vec3A::from).collect(), size, &mut boxes);
        let mut parts = boxes.drain(..).map(|bounds| PrimRef::new(bounds, index));
        items[index] = parts.next().unwrap_or(items[index]);
        items.extend(parts);
    }
}

/// Splits a polygon until its parts fit `size`. The planes lie on a power-of-two grid, so neighbours' splits line
/// up.
fn cut(polygon: Polygon, size: f32, boxes: &mut Vec<Aabb>) {
    let bounds = polygon.iter().fold(Aabb::EMPTY, |bounds, &corner| bounds.union(Aabb::point(corner)));
    let axis = (bounds.max - bounds.min).max_position();
    let least = bounds.min[axis];
    let greatest = bounds.max[axis];
    if greatest - least <= size || polygon.len() > 9 {
        return boxes.push(bounds);
    }
    let step = f32::from_bits(((greatest - least) / 2.0).to_bits() & 0x7F80_0000);
    let plane = (least.midpoint(greatest) / step).round() * step;
    let mut halves = [Polygon::new(), Polygon::new()];
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let side = usize::from(from[axis] > plane);
        _ = halves[side].try_push(from);
        if side != usize::from(to[axis] > plane) {
            let mut crossing = from.lerp(to, (plane - from[axis]) / (to[axis] - from[axis]));
            crossing[axis] = plane;
            halves.iter_mut().for_each(|half| _ = half.try_push(crossing));
        }
    }
    halves.into_iter().for_each(|half| cut(half, size, boxes));
}
