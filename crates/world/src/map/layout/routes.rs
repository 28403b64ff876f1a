//! Pathfinding for npcs.

use std::collections::{BTreeMap, BTreeSet};

use pathfinding::directed::astar::astar;
use rayon::prelude::*;

use super::Layout;
use super::grid::Grid;
use super::placed::{PathStep, Placed};
use crate::map::schema::{Map, Placement, Role};
use crate::map::tiles::{Facing, Footprint, Layer, Tile};

/// The path of one npc through its waypoints.
pub(crate) struct Path {
    pub(crate) steps: Vec<PathStep>,
    /// The index of the first waypoint that it can't reach, and the reason.
    pub(crate) error: Option<(usize, PathError)>,
}

#[derive(Clone, Copy)]
pub(crate) enum PathError {
    Outside,
    Blocked(Layer),
    Unreachable(Layer),
}

/// Labels the tiles where an npc of one size fits on one layer. Connected tiles share a label, and 0 means that it
/// doesn't fit. This rejects an unreachable goal without a search, which would visit the whole component.
struct ConnectedComponents(Grid<u32>);

impl ConnectedComponents {
    fn new(layout: &Layout, layer: Layer, side: u32) -> Self {
        // The side of the largest free square that has each tile at its south-west.
        let mut clearance: Grid<u32> = layout.cells.alike();
        let mut fitting = Vec::new();
        for column in columns_east_to_west(layout) {
            for tile in (column.south_west().z..=column.north_east().z)
                .rev()
                .map(|z| Tile { z, ..column.south_west() })
            {
                let beside = [(1, 0), (0, 1), (1, 1)]
                    .map(|(east, north)| clearance.get(tile.moved(east, north)).unwrap_or(0));
                let own = if layout.is_free(tile, layer) {
                    1 + beside.into_iter().fold(u32::MAX, u32::min)
                } else {
                    0
                };
                clearance.set(tile, own);
                fitting.extend((own >= side).then_some(tile));
            }
        }
        // Diagonal steps may not cut corners, so 4-connectivity gives the same components as 8-connectivity.
        let mut components: Grid<u32> = layout.cells.alike();
        for (number, first) in (1..).zip(fitting) {
            let mut pending = vec![first];
            while let Some(tile) = pending.pop() {
                if components.get(tile) == Some(0) && clearance.get(tile) >= Some(side) {
                    components.set(tile, number);
                    pending.extend(Facing::ALL.into_iter().step_by(2).map(|facing| facing.step_from(tile)));
                }
            }
        }
        Self(components)
    }

    fn component(&self, tile: Tile) -> Option<u32> {
        self.0.get(tile).filter(|&number| number != 0)
    }

    fn neighbors(&self, tile: Tile) -> impl Iterator<Item = Tile> + use<'_> {
        let is_passable = move |next: &Tile| {
            let is_straight = next.x == tile.x || next.z == tile.z;
            let beside = [Tile { x: next.x, ..tile }, Tile { z: next.z, ..tile }];
            self.component(*next).is_some()
                && (is_straight || beside.into_iter().all(|side| self.component(side).is_some()))
        };
        Facing::ALL.into_iter().map(move |facing| facing.step_from(tile)).filter(is_passable)
    }

    /// The path with the fewest steps, and among those the fewest diagonal steps. It leaves out `from`, which may be
    /// blocked.
    fn shortest_path(&self, from: Tile, to: Tile) -> Option<Vec<Tile>> {
        // The step count is in the high 32 bits, so costs compare by it first.
        let cost = |a: Tile, b: Tile| {
            u64::from(a.steps_to(b)) << 32 | u64::from(a.x.abs_diff(b.x).min(a.z.abs_diff(b.z)))
        };
        let goal = self.component(to)?;
        self.neighbors(from).find(|&next| self.component(next) == Some(goal))?;
        let steps = |&tile: &Tile| self.neighbors(tile).map(move |next| (next, cost(tile, next)));
        let (mut tiles, _) = astar(&from, steps, |&tile| cost(tile, to), |&tile| tile == to)?;
        Some(tiles.split_off(1))
    }
}

/// The active tiles as columns, ordered so that whatever is east or north of a tile comes before it.
fn columns_east_to_west(layout: &Layout) -> Vec<Footprint> {
    let of_region = |tiles: Footprint| {
        let first = tiles.south_west();
        let last = tiles.north_east();
        (first.x..=last.x).rev().map(move |x| Footprint::between(Tile { x, ..first }, Tile { x, ..last }))
    };
    layout.cells.regions().rev().flat_map(|region| of_region(region.tiles())).collect()
}

pub(crate) struct Router<'a> {
    layout: &'a Layout,
    /// For npcs of one size, on each layer that one of them is ever on.
    components: BTreeMap<Layer, ConnectedComponents>,
}

impl<'a> Router<'a> {
    /// The path of each npc that has a route, with the index of its placement.
    pub(crate) fn plan(map: &Map, layout: &'a Layout) -> Vec<(usize, Path)> {
        let mut by_side: BTreeMap<u32, Vec<(usize, &Placed, &Placement)>> = BTreeMap::new();
        for (index, (placed, placement)) in layout.placed.iter().zip(&map.placements).enumerate() {
            if placed.is_active && placed.role == Role::Npc && !placement.value.route.is_empty() {
                by_side.entry(placed.footprint.size()[0] as u32).or_default().push((
                    index,
                    placed,
                    &placement.value,
                ));
            }
        }
        let mut paths = Vec::new();
        for (side, npcs) in by_side {
            let changes = npcs
                .iter()
                .flat_map(|(.., placement)| &placement.route)
                .filter_map(|point| Layer::from_id(point.value.layer_id?));
            let layers: BTreeSet<Layer> =
                npcs.iter().map(|(_, placed, _)| placed.layer).chain(changes).collect();
            let components = layers
                .into_par_iter()
                .map(|layer| (layer, ConnectedComponents::new(layout, layer, side)))
                .collect();
            let router = Self { layout, components };
            paths.par_extend(
                npcs.into_par_iter()
                    .map(|(index, placed, placement)| (index, router.follow(placed, placement))),
            );
        }
        paths.sort_by_key(|(index, _)| *index);
        paths
    }

    fn follow(&self, placed: &Placed, placement: &Placement) -> Path {
        let mut here = placed.footprint.south_west();
        let mut layer = placed.layer;
        let mut steps = Vec::new();
        let mut error = None;
        for (index, waypoint) in placement.route.iter().enumerate() {
            let goal = waypoint.value.position.tile();
            let components = &self.components[&layer];
            let Some(leg) =
                (if goal == here { Some(Vec::new()) } else { components.shortest_path(here, goal) })
            else {
                let reason = match components.component(goal) {
                    _ if self.layout.mask(goal).is_none() => PathError::Outside,
                    None => PathError::Blocked(layer),
                    Some(_) => PathError::Unreachable(layer),
                };
                error = Some((index, reason));
                break;
            };
            steps.extend(leg.into_iter().map(|next| (std::mem::replace(&mut here, next), layer)));
            layer = waypoint.value.layer_id.and_then(Layer::from_id).unwrap_or(layer);
        }
        steps.push((here, layer));
        Path { steps, error }
    }
}
