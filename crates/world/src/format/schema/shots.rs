//! The `tests` block: the shots that `rayster test` takes of a world.

use rayster_core::Size;
use serde_json::{Value as Schema, json};

use super::RendererName;
use crate::format::reader::{FromNode, Reader};
use crate::format::record::{FRACTION, keywords, record};
use crate::format::syntax::Node;
use crate::format::{Located, PixelBudget, Setting, Tolerance};
use crate::limits;
use crate::map::schema::Overlay;

record! {
    /// One image test of a world.
    pub struct TestShot {
        /// Part of its reference's file name. By default, its index.
        name: Option<Located<String>> = None,
        /// The picture's size: by default 320 by 180, or a stage's own.
        size: Option<Size> = None,
        /// Seconds since the world's start.
        time: f64 = 0.0 => 0.0..=limits::TIME,
        /// A camera's id or name, `auto` or `plan`.
        camera: Option<String> = None,
        /// The overlays that are drawn on a map.
        overlay: Vec<Overlay> = Vec::new(),
        /// The renderer, in place of the world's.
        renderer: Option<RendererName> = None,
        /// Samples per pixel, in place of the world's.
        samples: Option<u32> = None => 1.0..=limits::SAMPLES.into(),
        /// Paths of fields, and the values that they have in this shot.
        set: ShotSettings = ShotSettings::default(),
        /// How much the picture may differ from its reference. By default it must be identical.
        tolerance: ToleranceDesc = ToleranceDesc::default(),
    }
}

record! {
    /// A [`Tolerance`] as a world file gives it.
    pub struct ToleranceDesc {
        /// The largest difference in a channel, out of 255, that is ignored.
        levels: Option<u32> = None => 0.0..=255.0,
        /// How many pixels may still differ: a number, or a share such as "0.1%".
        pixels: Option<PixelBudget> = None,
        /// The greatest FLIP mean.
        flip: Option<f64> = None => FRACTION,
    }
}

keywords!(Overlay {
    "grid" => Grid, "regions" => Regions, "footprints" => Footprints, "blocked" => Blocked, "range" => Range,
    "routes" => Routes, "compass" => Compass,
});

impl TestShot {
    /// How much its picture may differ from the reference.
    pub fn tolerance(&self) -> Tolerance {
        let ToleranceDesc { levels, pixels, flip } = self.tolerance;
        Tolerance { levels: levels.map(|levels| levels as u8), pixels, flip }
    }
}

/// The name of each shot. Names become file names, so they must be safe and distinct on any system.
pub(crate) fn shot_names(shots: &[TestShot], reader: &mut Reader<'_>) -> Vec<String> {
    let names: Vec<String> = shots
        .iter()
        .enumerate()
        .map(|(index, shot)| shot.name.as_ref().map_or(index.to_string(), |name| name.value.clone()))
        .collect();
    let mut uses = std::collections::HashMap::new();
    names.iter().for_each(|name| *uses.entry(name.to_lowercase()).or_insert(0) += 1);
    for Located { value: name, span } in shots.iter().filter_map(|shot| shot.name.as_ref()) {
        if name.is_empty() || name.len() > 120 || name.contains(|c: char| c.is_control() || "/\\".contains(c))
        {
            reader.error(
                *span,
                "a shot's `name` is part of a file name: it needs 1 to 120 bytes, and no slash",
            );
        } else if uses[&name.to_lowercase()] > 1 {
            reader.error(
                *span,
                format!("more than one shot is called `{name}`, so they would share a reference"),
            );
        }
    }
    names
}

impl FromNode for PixelBudget {
    fn read(node: &Node, reader: &mut Reader<'_>) -> Option<Self> {
        node.text()
            .unwrap_or(reader.written(node))
            .parse()
            .map_or_else(|accepted| reader.reject(node, accepted), Some)
    }

    fn schema() -> Schema {
        json!({ "anyOf": [{ "type": "integer", "minimum": 0 }, { "type": "string", "pattern": "%$" }] })
    }
}

#[derive(Clone, Debug, Default)]
pub struct ShotSettings(pub Vec<Setting>);

impl FromNode for ShotSettings {
    fn read(node: &Node, reader: &mut Reader<'_>) -> Option<Self> {
        let Some(members) = node.members() else {
            return reader.reject(node, r#"an object such as {"graphics.shadows": false}"#);
        };
        let settings = members.iter().filter_map(|member| {
            let setting = format!("{}={}", member.key, reader.written(&member.value)).parse::<Setting>();
            setting
                .map_err(|_| reader.error(member.key_span, "this is not a path such as graphics.shadows"))
                .ok()
        });
        Some(Self(settings.collect()))
    }

    fn schema() -> Schema {
        json!({ "type": "object" })
    }
}
