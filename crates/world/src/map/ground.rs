//! The materials of a map's terrain and decks.

use glam::DVec4;

use super::layout::TerrainMaterial;
use super::schema::Map;
use crate::format::{Color, MaterialDesc};

/// The colour of a deck that doesn't give one.
const DECK_COLOR: Color = Color(DVec4::new(160.0, 128.0, 90.0, 255.0));

impl TerrainMaterial {
    /// Its base colour, and the rest of its material.
    pub(crate) fn fields<'a>(&'a self, Map { terrain, .. }: &'a Map) -> (Color, &'a MaterialDesc) {
        match self {
            Self::Terrain => (terrain.fields.color, &terrain.material_desc),
            Self::Paint(patch) => {
                let paint = patch.fields.color.unwrap_or(Color::WHITE);
                (Color(terrain.fields.color.0.lerp(paint.0, paint.opacity())), &patch.material_desc)
            }
            Self::Deck { patch, .. } => (patch.fields.color.unwrap_or(DECK_COLOR), &patch.material_desc),
        }
    }
}
