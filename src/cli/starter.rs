//! `rayster schema` and `rayster new`

use std::path::PathBuf;

use rayster_core::diagnostic::printable;
use rayster_world::files;
use rayster_world::files::unwritable;
use rayster_world::format::WorldDesc;

use super::terminal::{print, print_json};
use super::{CommandResult, Status};

#[derive(clap::Args)]
pub struct Arguments {
    /// The world file to write. Without .json, a folder is made that holds a world of its name
    path: PathBuf,
}

const SCHEMA_FILE: &str = "rayster.schema.json";

pub fn schema() -> CommandResult {
    print_json(&WorldDesc::schema())?;
    Ok(Status::Success)
}

pub fn new(Arguments { path }: &Arguments) -> CommandResult {
    let name = if files::has_extension(path, "json") {
        files::stem(path)
    } else {
        path.file_name().map_or("world".into(), |name| name.to_string_lossy().into())
    };
    let world =
        if files::has_extension(path, "json") { path.clone() } else { path.join(format!("{name}.json")) };
    if world.symlink_metadata().is_ok() || world.ends_with(SCHEMA_FILE) {
        return Err(unwritable(&world, &"that name is taken; choose another").into());
    }
    files::make_folder_for(&world)?;
    files::write_whole(
        &world.with_file_name(SCHEMA_FILE),
        format!("{:#}\n", WorldDesc::schema()).as_bytes(),
    )?;
    let text = include_str!("starter.json").replace("\"NAME\"", &serde_json::Value::from(name).to_string());
    files::write_whole(&world, text.as_bytes())?;
    let shown = printable(&world.to_string_lossy());
    print(&format_args!(
        "Wrote {shown}, and {SCHEMA_FILE} for your editor. Draw it with: rayster render {shown}"
    ))?;
    Ok(Status::Success)
}
