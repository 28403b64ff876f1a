//! The flags that several commands share.

use super::heap;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, value_parser};
use rayster_core::Isa;
use rayster_world::limits;

use super::activity;
use super::terminal::print_message;
use crate::{CameraChoice, Error, LoadOptions, Method, Overlay, Setting, Shot, Size, World};

const MAX_THREADS: u32 = 1024;

#[derive(Args)]
#[command(next_help_heading = "World")]
pub struct WorldFlags {
    /// Change a field first, such as graphics.shadows=false or objects.2.color=Red
    #[arg(long = "set", value_name = "PATH=VALUE")]
    settings: Vec<Setting>,
    /// Another folder that holds models/ and textures/
    #[arg(long = "assets", value_name = "DIR")]
    asset_folders: Vec<PathBuf>,
}

impl WorldFlags {
    pub fn options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.settings.clone_from(&self.settings);
        options.asset_folders.clone_from(&self.asset_folders);
        options
    }

    /// Loads a world and prints its warnings.
    pub fn load(&self, path: &Path) -> Result<World, Error> {
        activity::start(format_args!("loading {}", path.display()));
        let world = heap::with_low_peak(|| World::load_with(path, &self.options()))?;
        world.warnings().iter().for_each(|warning| print_message(warning));
        Ok(world)
    }
}

#[derive(Args)]
#[command(next_help_heading = "View")]
pub struct ViewFlags {
    /// The picture's size, in place of the world's
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Seconds since the world's start
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub time: Option<f64>,
    /// A camera's id or name, `auto` for one that frames everything, or `plan` for a tile map from above
    #[arg(long, value_name = "ID|NAME|auto|plan")]
    camera: Option<CameraChoice>,
}

impl ViewFlags {
    pub fn shot(&self) -> Shot {
        let mut shot = Shot::default();
        shot.size = self.size;
        shot.time = self.time.unwrap_or(0.0);
        shot.camera = self.camera.clone().unwrap_or_default();
        shot
    }
}

#[derive(Args)]
pub struct RenderFlags {
    #[command(flatten)]
    pub view_flags: ViewFlags,
    /// Samples in each pixel, in place of the world's
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=limits::SAMPLES.into()))]
    samples: Option<u32>,
    /// The renderer, in place of the world's
    #[arg(long, ignore_case = true)]
    renderer: Option<Method>,
    /// Draw these over a tile map, with a legend
    #[arg(long = "overlay", value_name = "A,B", value_delimiter = ',', ignore_case = true)]
    overlays: Vec<Overlay>,
    #[command(flatten)]
    pub machine: MachineFlags,
}

impl RenderFlags {
    pub fn shot(&self) -> Result<Shot, Error> {
        let mut shot = self.view_flags.shot();
        shot.samples = self.samples;
        shot.method = self.renderer;
        shot.overlays.clone_from(&self.overlays);
        shot.check().map(|()| shot)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Machine (never changes the picture)")]
pub struct MachineFlags {
    /// How many threads draw [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_THREADS.into()))]
    threads: Option<u32>,
    /// The instruction set
    #[arg(long, default_value = "auto", ignore_case = true)]
    simd: Simd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Simd {
    Auto,
    #[value(alias = "portable")]
    Scalar,
    Avx2,
    Avx512,
    Neon,
}

impl MachineFlags {
    /// Starts the threads, and picks the instruction set.
    pub fn start(&self) -> Result<Isa, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0) as usize);
        pool.build_global().map_err(|why| Error::new(format!("can't start the threads: {why}")))?;
        let wanted = format!("{:?}", self.simd).to_lowercase();
        let available = Isa::available();
        let isa = available.iter().rfind(|isa| self.simd == Simd::Auto || isa.name() == wanted);
        isa.copied().ok_or_else(|| {
            let names: Vec<&str> = available.iter().map(|isa| isa.name()).collect();
            Error::new(format!(
                "--simd {wanted} is not available on this processor; it has {}",
                names.join(", ")
            ))
        })
    }
}
