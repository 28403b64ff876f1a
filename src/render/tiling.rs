//! Sharing out a picture's tiles among threads, each with slices of its own.

use glam::UVec2;
use rayon::prelude::*;
use shaders_cpu::lanes::LANES;

use crate::base::size::Size;
use crate::scene::{PACKET, Packet, Tile};

/// A tile's part of one plane of the picture. It has no rows if that plane isn't wanted.
pub struct Rows<'a, T>(Vec<&'a mut [T]>);

impl<T: Copy> Rows<'_, T> {
    pub const UNWANTED: Self = Self(Vec::new());

    pub fn is_wanted(&self) -> bool {
        !self.0.is_empty()
    }

    /// Writes those of a packet's lanes that are within the picture.
    #[inline(always)]
    pub fn scatter(&mut self, packet: Packet, lanes: [T; LANES]) {
        const SIDE: usize = PACKET as usize;
        let left = packet.column as usize * SIDE;
        let top = packet.row as usize * SIDE;
        for (row, lanes) in self.0[top..].iter_mut().zip(lanes.as_chunks::<SIDE>().0) {
            match row[left..].first_chunk_mut() {
                Some(whole) => *whole = *lanes,
                None => row[left..].iter_mut().zip(lanes).for_each(|(target, lane)| *target = *lane),
            }
        }
    }
}

/// Calls `draw` for each tile with its rows of two planes, either of which may be empty, until it gives `None`.
/// Bands of tiles are begun from the top, and `finished` gets each one's number and its part of the first plane.
pub fn for_each_tile<A: Send, B: Send>(
    size: Size,
    (first, second): (&mut [A], &mut [B]),
    draw: impl Fn(Tile, Rows<'_, A>, Rows<'_, B>) -> Option<()> + Sync,
    finished: impl Fn(usize, &[A]) + Sync,
) -> Option<()> {
    let width = size.width() as usize;
    let bands = bands(first, width).zip(bands(second, width)).take(Tile::counts(size).y as usize);
    bands.enumerate().par_bridge().try_for_each(|(row, (first, second))| {
        let tiles = cut(first, width).into_par_iter().zip(cut(second, width)).enumerate().with_max_len(1);
        tiles.try_for_each(|(column, (first, second))| {
            draw(Tile::at(UVec2::new(column as u32, row as u32), size), first, second)
        })?;
        finished(row, first);
        Some(())
    })
}

fn bands<T>(plane: &mut [T], width: usize) -> impl Iterator<Item = &mut [T]> {
    plane.chunks_mut(width * Tile::SIZE.y as usize).chain(std::iter::repeat_with(Default::default))
}

fn cut<T>(band: &mut [T], width: usize) -> Vec<Rows<'_, T>> {
    let columns = width.div_ceil(Tile::SIZE.x as usize);
    let rows = band.len() / width;
    let mut tiles: Vec<Rows<'_, T>> = (0..columns).map(|_| Rows(Vec::with_capacity(rows))).collect();
    for row in band.chunks_mut(width) {
        tiles
            .iter_mut()
            .zip(row.chunks_mut(Tile::SIZE.x as usize))
            .for_each(|(tile, part)| tile.0.push(part));
    }
    tiles
}
