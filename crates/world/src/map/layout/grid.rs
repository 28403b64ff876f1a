//! A value for each tile of the active regions.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::map::tiles::{Footprint, Region, Tile};

const SIDE: usize = Region::TILES as usize;

/// Maps a tile to its index in a grid's values, which are stored region by region.
#[derive(Debug)]
struct RegionIndex {
    regions: Vec<Region>,
    area: Footprint,
    /// For each region of the area, by x and then z: its index in `regions`.
    slots: Vec<Option<u16>>,
}

impl RegionIndex {
    fn slot(&self, tile: Tile) -> usize {
        let offset = (tile.as_ivec2() - self.area.south_west().as_ivec2()).as_usizevec2() / SIDE;
        offset.x * (self.area.size()[1] as usize / SIDE) + offset.y
    }

    fn of(&self, tile: Tile) -> Option<usize> {
        let number = (self.area.steps_to(tile) == 0).then(|| self.slots[self.slot(tile)])??;
        let within = |number: i32| number.rem_euclid(Region::TILES) as usize;
        Some((usize::from(number) * SIDE + within(tile.x)) * SIDE + within(tile.z))
    }
}

#[derive(Debug)]
pub(crate) struct Grid<T> {
    index: Arc<RegionIndex>,
    values: Vec<T>,
}

impl<T: Copy + Default> Grid<T> {
    pub(crate) fn over(regions: &BTreeSet<Region>) -> Self {
        let xs = regions.iter().map(|region| region.x);
        let zs = regions.iter().map(|region| region.z);
        let first = Region { x: xs.clone().min().unwrap_or(0), z: zs.clone().min().unwrap_or(0) };
        let last = Region { x: xs.max().unwrap_or(0), z: zs.max().unwrap_or(0) };
        let area = Footprint::between(first.tiles().south_west(), last.tiles().north_east());
        let slots = vec![None; area.size().into_iter().product::<u64>() as usize / (SIDE * SIDE)];
        let mut index = RegionIndex { regions: regions.iter().copied().collect(), area, slots };
        for (number, region) in (0..).zip(regions) {
            let slot = index.slot(region.tiles().south_west());
            index.slots[slot] = Some(number);
        }
        Self { values: vec![T::default(); regions.len() * SIDE * SIDE], index: index.into() }
    }

    /// A grid of default values over the same regions.
    pub(crate) fn alike<U: Copy + Default>(&self) -> Grid<U> {
        Grid { index: self.index.clone(), values: vec![U::default(); self.values.len()] }
    }

    pub(crate) fn area(&self) -> Footprint {
        self.index.area
    }

    /// The active regions, sorted by x and then z.
    pub(crate) fn regions(&self) -> impl DoubleEndedIterator<Item = Region> {
        self.index.regions.iter().copied()
    }

    pub(crate) fn get(&self, tile: Tile) -> Option<T> {
        self.index.of(tile).map(|index| self.values[index])
    }

    pub(crate) fn set(&mut self, tile: Tile, value: T) {
        self.index.of(tile).into_iter().for_each(|index| self.values[index] = value);
    }

    /// The parts of a rectangle that lie in each active region.
    pub(crate) fn parts(&self, tiles: Footprint) -> Vec<Footprint> {
        if tiles.south_west().region() == tiles.north_east().region() {
            return self.get(tiles.south_west()).map(|_| tiles).into_iter().collect();
        }
        self.regions().filter_map(|region| region.tiles().overlap(tiles)).collect()
    }

    /// Applies `change` to each tile of a rectangle that is in an active region.
    pub(crate) fn update(&mut self, tiles: Footprint, mut change: impl FnMut(&mut T)) {
        for part in self.parts(tiles) {
            let Some(first) = self.index.of(part.south_west()) else { continue };
            let [width, depth] = part.size();
            for column in self.values[first..].chunks_mut(SIDE).take(width as usize) {
                column[..depth as usize].iter_mut().for_each(&mut change);
            }
        }
    }
}
