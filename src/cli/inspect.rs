//! `rayster inspect`

use std::fmt::Write;
use std::path::PathBuf;

use glam::{DVec3, EulerRot};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::flags::{Reading, Viewing};
use super::terminal::{print, print_json};
use super::{Outcome, Status};
use crate::assets::Geometry;
use crate::base::text::printable;
use crate::motion::State;
use crate::scene::Camera;
use crate::world::Object;
use crate::{Size, World};

#[derive(clap::Args)]
pub struct Arguments {
    /// A world file, or an OBJ model
    world: PathBuf,
    /// Print JSON rather than a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    viewing: Viewing,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let shot = arguments.viewing.shot();
    shot.check()?;
    let world = arguments.reading.load(&arguments.world)?;
    let viewpoint = world.admit(&shot)?;
    let (moment, size) = (world.moment(shot.time), world.settings(&shot).size);
    let camera = world.camera(viewpoint, &moment, size);
    let objects = world.description.objects.par_iter().zip(&moment.objects);
    let objects: Vec<Value> =
        objects.map(|(object, state)| describe(&world, object, state, &camera, size)).collect();
    if arguments.json {
        print_json(&json!({
            "name": world.description.name,
            "time": shot.time,
            "size": [size.width(), size.height()],
            "camera": { "position": array(camera.eye), "forward": array(camera.forward()) },
            "objects": objects,
        }))?;
    } else {
        print(&table(&objects))?;
    }
    Ok(Status::Done)
}

/// Adding zero turns -0 into 0.
fn array(vector: DVec3) -> [f64; 3] {
    (vector + 0.0).to_array()
}

fn describe(world: &World, object: &Object, state: &State, camera: &Camera, size: Size) -> Value {
    let mut report = json!({
        "id": object.id,
        "name": object.common.name,
        "type": object.type_name(),
        "position": array(state.position),
        "rotation": array(angles(object, state)),
        "scale": array(state.scale),
        "color": state.color.to_string(),
        "visible": state.visible,
        "screen": camera.project(state.position, size).map(|pixel| pixel.to_array()),
    });
    if let Some(geometry) = object.solid().and_then(|solid| Geometry::of(solid, &world.assets)) {
        let bounds = geometry.bounds(geometry.pose(state.position, state.rotation, state.scale));
        report["triangles"] = geometry.shape.triangles().into();
        report["bounds"] = json!({ "min": array(bounds.min), "max": array(bounds.max) });
    }
    if object.light().is_some() {
        report["power"] = state.power.into();
        report["direction"] = json!(array(state.direction.normalize_or_zero()));
    }
    report
}

/// The `rotation` field that would give the object its present turn.
fn angles(object: &Object, state: &State) -> DVec3 {
    match state.angles {
        Some(angles) => angles,
        None if object.camera().is_some() => {
            let (y, z, x) = state.rotation.to_euler(EulerRot::YZX);
            DVec3::new(x, y, z)
        }
        None => {
            let (z, y, x) = state.rotation.to_euler(EulerRot::ZYX);
            DVec3::new(x, y, z)
        }
    }
}

fn table(objects: &[Value]) -> String {
    const COLUMNS: [&str; 8] = ["id", "type", "name", "position", "rotation", "color", "screen", "triangles"];
    let rows: Vec<[String; 8]> = [COLUMNS.map(String::from)]
        .into_iter()
        .chain(objects.iter().map(|object| COLUMNS.map(|key| cell(&object[key]))))
        .collect();
    let widths: [usize; 8] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; 8]| {
        let mut line = String::new();
        row.iter().zip(widths).for_each(|(cell, width)| _ = write!(line, "{cell:width$}  "));
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn cell(value: &Value) -> String {
    match value {
        Value::String(text) if !text.is_empty() => crate::base::text::abridged(&printable(text)),
        Value::Number(number) => number
            .as_f64()
            .map_or_else(String::new, |number| ((number * 1e3).round() / 1e3 + 0.0).to_string()),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
        _ => "-".to_owned(),
    }
}
