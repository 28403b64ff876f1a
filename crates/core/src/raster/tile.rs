//! Rasterizes one tile into its visibility buffer.

use std::hint::select_unpredictable;

use glam::UVec2;
use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::simd::{Float, Int, LANES, Mask, SetBits, Simd};
use shaders_cpu::surface::{Quadric, Shape};

use super::bins::{BinEntry, Bins};
use super::clusters::Clusters;
use super::projection::flip_depth;
use super::setup::{SampleGrid, Setup, Triangle};
use super::visibility_buffer::{Fragments, VisibilityBuffer};
use crate::geometry::{Hits, Instance};
use crate::image::tile::{PACKET, Packet, SampleOffset, Tile};

/// The offsets of a triangle's edge functions and `inv_depth` from a packet's first pixel, the same in every
/// packet.
struct EdgeOffsets<S: Simd> {
    edges: [Int<S>; 3],
    inv_depth: Float<S>,
}

impl<S: Simd> EdgeOffsets<S> {
    #[inline(always)]
    fn of(simd: S, Triangle { edges: [e0, e1, e2], plane, .. }: &Triangle) -> Self {
        let [x, y] = Packet { column: 0, row: 0 }.pixels(simd);
        Self {
            edges: [x * e0.a + y * e0.b, x * e1.a + y * e1.b, x * e2.a + y * e2.b],
            inv_depth: x.to_float() * plane.x + y.to_float() * plane.y,
        }
    }
}

/// The buffers of one tile, for one sample of each pixel at a time.
pub struct TileRasterizer<'a, S: Simd> {
    simd: S,
    bins: &'a Bins<'a>,
    tile: Tile,
    offset: SampleOffset,
    entries: Vec<BinEntry>,
    pieces: Vec<Triangle>,
    buffer: VisibilityBuffer,
    is_clear: bool,
}

/// The instance that is being drawn.
#[derive(Clone, Copy)]
struct DrawItem<'a> {
    instance: &'a Instance,
    index: i32,
}

impl<'a, S: Simd> TileRasterizer<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, bins: &'a Bins<'a>, tile: Tile) -> Self {
        let mut entries = Vec::new();
        bins.collect(&tile, &mut entries);

        Self {
            simd,
            bins,
            tile,
            offset: SampleOffset(UVec2::ZERO),
            entries,
            pieces: Vec::new(),
            buffer: VisibilityBuffer::new(),
            is_clear: true,
        }
    }

    /// Rasterizes the tile at the sample position `offset` in each pixel.
    pub fn draw(&mut self, offset: SampleOffset) {
        let simd = self.simd;
        let bins = self.bins;
        no_inline!(simd, {
            self.offset = offset;
            if !std::mem::take(&mut self.is_clear) {
                self.buffer.clear();
            }
            let grid = SampleGrid::new(&self.tile, offset);
            for position in 0..self.entries.len() {
                let entry = self.entries[position];
                let [first, last] =
                    entry.pixels.map(|pixel| pixel.as_uvec2().saturating_sub(self.tile.corner));
                let pixels = [first, last.min(self.tile.size - 1)];
                if self.is_hidden(pixels, entry.inv_depth) {
                    continue;
                }
                let list_item = &bins.list.items[entry.item as usize];
                let item = DrawItem {
                    instance: &bins.instances[list_item.index as usize],
                    index: list_item.index as i32,
                };
                match (&list_item.clusters, item.instance.object.shape()) {
                    (Some(clusters), _) => self.draw_cluster(item, clusters, &entry, &grid),
                    (None, Shape::Quadric(quadric)) => {
                        no_inline!(simd, self.draw_quadric(item, *quadric, pixels, entry.inv_depth))
                    }
                    (None, Shape::Mesh(_)) => unreachable!("every mesh has clusters"),
                }
            }
        })
    }

    #[inline(always)]
    pub fn hits(&self, packet: Packet) -> Hits<S> {
        let Fragments { inv_depth, instance, primitive } = self.buffer.get(self.simd, packet);
        let depth = flip_depth(inv_depth, self.bins.screen.is_perspective).min(f32::MAX);
        Hits {
            instance,
            primitive,
            distance: instance.eq(Hits::<S>::NOTHING).select(self.simd.splat(f32::MAX), depth),
        }
    }

    #[inline(always)]
    fn is_hidden(&self, pixels: [UVec2; 2], inv_depth: f32) -> bool {
        for packet in Packets::over(pixels) {
            if self.buffer.get(self.simd, packet).inv_depth.le(inv_depth).any() {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn draw_cluster(&mut self, item: DrawItem<'_>, clusters: &Clusters, entry: &BinEntry, grid: &SampleGrid) {
        let block = entry.block as usize;
        let projection = &self.bins.projections[entry.item as usize];
        let used = self.simd.mask(clusters.triangles_in(block));
        let Some(setup) = &Setup::new(&clusters.blocks[block], used, projection, grid) else { return };
        let tiny = if item.instance.object.is_alpha_masked() { 0 } else { setup.tiny };
        if tiny != 0 {
            self.plot(item, setup, tiny);
        }
        for lane in SetBits(setup.small ^ tiny) {
            self.fill(item, &setup.small(lane));
        }
        if setup.large != 0 {
            let mut pieces = std::mem::take(&mut self.pieces);
            setup.large(grid, &mut pieces);
            for piece in pieces.drain(..) {
                no_inline!(self.simd, self.fill_large(item, &piece));
            }
            self.pieces = pieces;
        }
    }

    /// Writes the covered samples of tiny triangles one by one, which is faster than filling whole packets.
    #[inline(always)]
    fn plot(&mut self, item: DrawItem<'_>, setup: &Setup<'_>, tiny: u16) {
        let coverage = setup.coverage(self.simd);
        let mut lanes = tiny & coverage.gt(0).bits();
        let coverage = coverage.to_array();
        let max_inv_depth =
            if self.bins.screen.is_perspective { f32::INFINITY } else { -self.bins.screen.near };
        let mut plotted = 0;
        // One loop over all the samples mispredicts once, where one for each triangle would do so each time.
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            let pending = coverage[lane] as u32 & !plotted;
            let (pixel, inv_depth, primitive) = setup.sample(lane, pending.trailing_zeros());
            if inv_depth < max_inv_depth {
                self.buffer.plot(pixel, inv_depth, item.index, primitive as i32);
            }
            let is_last = pending & (pending - 1) == 0;
            plotted = select_unpredictable(is_last, 0, pending ^ (pending - 1));
            lanes &= lanes - u16::from(is_last);
        }
    }

    #[inline(always)]
    fn fill(&mut self, item: DrawItem<'_>, triangle: &Triangle) {
        let offsets = EdgeOffsets::of(self.simd, triangle);
        for packet in Packets::over(triangle.pixels) {
            self.fill_packet(item, triangle, &offsets, packet);
        }
    }

    /// Skips the packets that are wholly outside an edge, a row of the tile at a time.
    #[inline(always)]
    fn fill_large(&mut self, item: DrawItem<'_>, triangle: &Triangle) {
        let [first, last] = triangle.pixels.map(|pixel| pixel / PACKET);
        let columns = u16::MAX << first.x & u16::MAX >> (Tile::PACKETS_ACROSS - 1 - last.x);
        let lefts = self.simd.ints(std::array::from_fn(|column| column as i32 * PACKET as i32));
        let offsets = EdgeOffsets::of(self.simd, triangle);
        for row in first.y..last.y + 1 {
            let mut innermost = self.simd.splat_int(0);
            for edge in &triangle.edges {
                let gain = (edge.a.max(0) + edge.b.max(0)) * (PACKET as i32 - 1);
                innermost |= lefts * edge.a + (edge.b * (row * PACKET) as i32 + edge.c + gain);
            }
            for column in SetBits(columns & innermost.gt(-1).bits()) {
                self.fill_packet(item, triangle, &offsets, Packet { column: column as u32, row });
            }
        }
    }

    #[inline(always)]
    fn fill_packet(
        &mut self,
        item: DrawItem<'_>,
        triangle: &Triangle,
        offsets: &EdgeOffsets<S>,
        packet: Packet,
    ) {
        let simd = self.simd;
        let x = (packet.column * PACKET) as i32;
        let y = (packet.row * PACKET) as i32;
        let mut signs = simd.splat_int(0);
        for (edge, &within) in triangle.edges.iter().zip(&offsets.edges) {
            signs |= within + (x * edge.a + y * edge.b + edge.c);
        }
        let Triangle { plane, range: [least, greatest], primitive, .. } = *triangle;
        let inv_depth =
            (offsets.inv_depth + (x as f32 * plane.x + y as f32 * plane.y + plane.z)).clamp(least, greatest);
        let mut covered = signs.gt(-1);
        if !self.bins.screen.is_perspective {
            covered &= inv_depth.lt(-self.bins.screen.near);
        }
        let fragment = Fragments {
            inv_depth,
            instance: simd.splat_int(item.index),
            primitive: simd.splat_int(primitive as i32),
        };
        let mut wins = self.buffer.test(packet, &fragment, covered);
        if item.instance.object.is_alpha_masked() && wins.any() {
            wins = self.alpha_test(item.instance, primitive, packet, wins);
        }
        self.buffer.write(packet, &fragment, wins);
    }

    #[cold]
    #[inline(never)]
    fn alpha_test(&self, instance: &Instance, primitive: u32, packet: Packet, lanes: Mask<S>) -> Mask<S> {
        no_inline!(self.simd, instance.alpha_test(&self.local_rays(instance, packet), primitive, lanes))
    }

    /// Ray traces a quadric within its screen bounds.
    #[inline(always)]
    fn draw_quadric(
        &mut self,
        DrawItem { instance, index }: DrawItem<'_>,
        quadric: Quadric,
        pixels: [UVec2; 2],
        max_inv_depth: f32,
    ) {
        let simd = self.simd;
        for packet in Packets::over(pixels) {
            let visible = self.buffer.get(self.simd, packet).inv_depth.le(max_inv_depth);
            if visible.none() {
                continue;
            }
            let (found, depth, primitive) = instance.intersect_quadric(
                quadric,
                &self.local_rays(instance, packet),
                simd.splat(f32::MAX),
                visible,
            );
            let inv_depth = flip_depth(depth * instance.depth_bias, self.bins.screen.is_perspective);
            let fragment = Fragments { inv_depth, instance: simd.splat_int(index), primitive };
            self.buffer.write(packet, &fragment, self.buffer.test(packet, &fragment, found));
        }
    }

    #[inline(always)]
    fn local_rays(&self, instance: &Instance, packet: Packet) -> Rays<S> {
        let [x, y] = self.tile.positions(self.simd, packet, self.offset);
        instance.object.transform.to_object(&self.bins.screen.rays(x, y), self.bins.screen.eye)
    }
}

/// The packets that hold a rectangle of pixels. One loop mispredicts less than two that are nested.
struct Packets {
    next: Packet,
    first_column: u32,
    last: UVec2,
}

impl Packets {
    #[inline(always)]
    fn over([first, last]: [UVec2; 2]) -> Self {
        let first = first / PACKET;
        Self { next: Packet { column: first.x, row: first.y }, first_column: first.x, last: last / PACKET }
    }
}

impl Iterator for Packets {
    type Item = Packet;

    #[inline(always)]
    fn next(&mut self) -> Option<Packet> {
        let packet = self.next;
        let wraps = packet.column == self.last.x;
        self.next.column = select_unpredictable(wraps, self.first_column, packet.column + 1);
        self.next.row += u32::from(wraps);
        (packet.row <= self.last.y).then_some(packet)
    }
}
