//! Reports on a map's placements, and on one of its tiles.

use rayster_world::WorldSnapshot;
use rayster_world::format::Id;
use rayster_world::map::schema::DefinitionKind;
use rayster_world::map::tiles::{Layer, Tile};
use serde_json::{Value, json};

use super::table::{cell, table};
use super::{array, hex};
use crate::{Error, Part, World};

fn pair(tile: Tile) -> [i32; 2] {
    [tile.x, tile.z]
}

pub fn placements(world: &World, snapshot: &WorldSnapshot) -> Option<Vec<Value>> {
    let layout = world.assets().map()?;
    let map = world.description().map()?;
    let all = layout.placed.iter().zip(&snapshot.placement_poses).zip(&map.placements);
    let reports = all.map(|((placed, pose), written)| {
        let tile = pose.footprint.south_west();
        json!({
            "id": placed.id,
            "definition": written.value.definition_name(),
            "kind": if placed.role == DefinitionKind::Npc { "npc" } else { "object" },
            "tile": pair(tile),
            "size": pose.footprint.size(),
            "facing": pose.bearing.facing().to_string(),
            "rotation_y": pose.bearing.degrees(),
            "layer": pose.layer.id(),
            "footprint": pose.footprint.tiles().map(pair).collect::<Vec<_>>(),
            "center": array(pose.center),
            "region": [tile.region().x, tile.region().z],
            "active": placed.is_active,
            "idColor": hex(Part::Placement(placed.id)),
        })
    });
    Some(reports.collect())
}

pub fn tile(world: &World, snapshot: &WorldSnapshot, tile: Tile, from: Option<Tile>) -> Result<Value, Error> {
    let layout = world.assets().map().ok_or_else(|| world.error("--tile needs a world with a `map`"))?;
    let near = |reach: &dyn Fn(u32) -> u32| -> Vec<Id> {
        let all = layout.placed.iter().zip(&snapshot.placement_poses).filter(|(placed, _)| placed.is_active);
        let within =
            all.filter(|(placed, pose)| pose.footprint.steps_to(tile) <= reach(placed.interact_distance));
        within.map(|(placed, _)| placed.id).collect()
    };
    let declared = world
        .description()
        .map()
        .into_iter()
        .flat_map(|map| &map.height_layers)
        .filter_map(|layer| layer.value.layer());
    let layers = [Layer::TERRAIN].into_iter().chain(declared).map(|layer| {
        let mut report = json!({
            "layer": layer.id(),
            "height": layout.point(tile.center(), layer).y + 0.0,
            "walkable": layout.is_free(tile, layer),
        });
        if let Some(obstacle) = from.map(|from| layout.obstacle(from, tile, layer)) {
            report["in_sight"] = obstacle.is_none().into();
            report["obstacle"] = json!(obstacle.map(pair));
        }
        report
    });
    let point = layout.point(tile.center(), Layer::TERRAIN);
    Ok(json!({
        "tile": pair(tile),
        "position": array(point),
        "region": [tile.region().x, tile.region().z],
        "active": layout.mask(tile).is_some(),
        "height": point.y + 0.0,
        "layer_mask": layout.mask(tile).unwrap_or_default().bits(),
        "placements": near(&|_| 0),
        "in_range": near(&|distance| distance),
        "layers": layers.collect::<Vec<_>>(),
    }))
}

pub fn tile_as_text(report: &Value) -> String {
    let fields = report.as_object().into_iter().flatten().filter(|(key, _)| *key != "layers");
    let lines: String = fields.map(|(key, value)| format!("{key:12}{}\n", cell(value))).collect();
    let layers = report["layers"].as_array().map_or(&[][..], Vec::as_slice);
    format!("{lines}\n{}", table(layers, &["layer", "height", "walkable", "in_sight", "obstacle"]))
}
