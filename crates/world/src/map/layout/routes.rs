//! Pathfinding for npcs.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Layout;
use super::grid::Grid;
use super::placed::{PathStep, Placed};
use super::search::Search;
use crate::map::schema::{DefinitionKind, Map, Placement};
use crate::map::tiles::{Facing, Layer, Tile};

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

/// Where an npc of one size can walk on one layer.
struct NavigationGrid {
    /// The connected components of the tiles where the npc fits, or 0 where it doesn't. They reject an unreachable goal
    /// without a search, which would visit a whole component.
    components: Grid<u32>,
    /// Bit N is set if the npc can step from a tile toward `Facing::ALL[N]`.
    moves: Grid<u8>,
}

impl NavigationGrid {
    fn new(layout: &Layout, layer: Layer, side: u32) -> Self {
        // The side of the largest free square that has each tile at its south-west. A tile's neighbours to the north
        // and east have greater indices, so they are done first.
        let mut clearance: Grid<u32> = layout.cells.alike();
        let cells = layout.cells.values();
        for (index, _) in cells.iter().enumerate().rev().filter(|(_, cell)| !cell.mask.blocks(layer)) {
            let [north, north_east, east, ..] = clearance.neighbor_indices(index);
            let at = |index: usize| clearance.values().get(index).copied().unwrap_or(0);
            let least = at(north).min(at(north_east)).min(at(east));
            clearance.values_mut()[index] = least + 1;
        }
        let fits = |index: usize| clearance.values().get(index).is_some_and(|&clearance| clearance >= side);

        let mut moves: Grid<u8> = layout.cells.alike();
        for (index, allowed) in moves.values_mut().iter_mut().enumerate() {
            let mut fitting = 0_u8;
            for (direction, neighbor) in clearance.neighbor_indices(index).into_iter().enumerate() {
                fitting |= u8::from(fits(neighbor)) << direction;
            }
            // A diagonal step may not cut a corner, so it needs the straight steps on both sides of it.
            *allowed = fitting & (0b0101_0101 | fitting.rotate_left(1) & fitting.rotate_right(1));
        }

        // For the same reason, 4-connectivity gives the same components as 8-connectivity.
        let mut components: Grid<u32> = layout.cells.alike();
        let labels = components.values_mut();
        let mut pending = Vec::new();
        for first in 0..labels.len() {
            if labels[first] == 0 && fits(first) {
                labels[first] = first as u32 + 1;
                pending.push(first);
            }
            while let Some(index) = pending.pop() {
                let [north, _, east, _, south, _, west, _] = moves.neighbor_indices(index);
                for neighbor in [east, west, north, south] {
                    if fits(neighbor) && labels[neighbor] == 0 {
                        labels[neighbor] = labels[first];
                        pending.push(neighbor);
                    }
                }
            }
        }
        Self { components, moves }
    }

    fn component(&self, tile: Tile) -> Option<u32> {
        self.components.get(tile).filter(|&label| label != 0)
    }

    /// The tiles after `from`, which may itself be blocked.
    fn shortest_path(&self, from: Tile, to: Tile, search: &mut Search) -> Option<Vec<Tile>> {
        if from == to {
            return Some(Vec::new());
        }
        let goal = self.component(to)?;
        Facing::ALL
            .into_iter()
            .step_by(2)
            .find(|facing| self.component(facing.step_from(from)) == Some(goal))?;
        search.shortest_path(&self.moves, from, to)
    }
}

pub(crate) struct Router<'a> {
    layout: &'a Layout,
    /// For npcs of one size, on each layer that one of them is ever on.
    grids: BTreeMap<Layer, NavigationGrid>,
}

impl<'a> Router<'a> {
    /// The path of each npc that has a route, with the index of its placement.
    pub(crate) fn plan(map: &Map, layout: &'a Layout) -> Vec<(usize, Path)> {
        let mut by_side: BTreeMap<u32, Vec<(usize, &Placed, &Placement)>> = BTreeMap::new();
        for (index, (placed, placement)) in layout.placed.iter().zip(&map.placements).enumerate() {
            if placed.is_active && placed.role == DefinitionKind::Npc && !placement.value.route.is_empty() {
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
            let grids = layers
                .into_par_iter()
                .map(|layer| (layer, NavigationGrid::new(layout, layer, side)))
                .collect();
            let router = Self { layout, grids };
            paths.par_extend(
                npcs.into_par_iter().map_init(Search::default, |search, (index, placed, placement)| {
                    (index, router.follow(placed, placement, search))
                }),
            );
        }
        paths.sort_by_key(|(index, _)| *index);
        paths
    }

    fn follow(&self, placed: &Placed, placement: &Placement, search: &mut Search) -> Path {
        let mut here = placed.footprint.south_west();
        let mut layer = placed.layer;
        let mut steps = Vec::new();
        let mut error = None;
        for (index, waypoint) in placement.route.iter().enumerate() {
            let goal = waypoint.value.position.tile();
            let grid = &self.grids[&layer];
            let Some(leg) = grid.shortest_path(here, goal, search) else {
                let reason = match grid.component(goal) {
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
