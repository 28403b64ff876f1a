//! `rayster render`

use super::heap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use rayster_world::files;
use rayster_world::files::{AtomicFile, InputFiles, unwritable};

use super::flags::{RenderFlags, WorldFlags};
use super::terminal::{ProgressBar, print_message};
use super::{CommandResult, Status, activity};
use crate::output::sink::{Sink, Stream};
use crate::output::{OutputSpec, Pass, Plan, Shard, Turntable, sink};
use crate::{Error, Renderer, Shot, World, lint, output};

/// The most frames in a sequence.
const MAX_FRAMES: u64 = 10_000_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A world file, or an OBJ model
    world: PathBuf,
    /// A PNG file, or an .exr of linear light; for a sequence also NAME####.png, a .gif or an .apng; or - for standard output
    /// [default: the world file's name, in the current folder]
    #[arg(short, long = "output", value_name = "OUT")]
    out: Option<PathBuf>,
    /// Also write these data passes, named after OUT
    #[arg(long = "aov", value_name = "A,B", value_delimiter = ',', ignore_case = true)]
    passes: Vec<Pass>,
    #[command(flatten)]
    world_flags: WorldFlags,
    #[command(flatten)]
    render_flags: RenderFlags,
    #[command(flatten)]
    sequence: SequenceFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sequence", group = ArgGroup::new("many").args(["frames", "turntable"]).multiple(true))]
struct SequenceFlags {
    /// Draw frames A to B - 1. Frame N shows the time N / fps
    #[arg(long, value_name = "A..B", value_parser = frame_range)]
    frames: Option<Range<u32>>,
    /// Frames in a second
    #[arg(long, value_name = "F", default_value = "30", value_parser = frame_rate)]
    fps: f64,
    /// Circle the camera once about Y in this long, around a world that stands still at --time
    #[arg(long, value_name = "SECONDS")]
    turntable: Option<f64>,
    /// The object to circle [default: what the camera looks at, else the objects' centre]
    #[arg(long, value_name = "ID", requires = "turntable")]
    pivot: Option<i64>,
    /// Draw only every Nth frame, from the Ith (counted from 0)
    #[arg(long, value_name = "I/N", requires = "many")]
    shard: Option<Shard>,
    /// Leave finished frames alone
    #[arg(long, requires = "many")]
    skip_existing: bool,
}

fn frame_range(text: &str) -> Result<Range<u32>, String> {
    match text.split_once("..").map(|(start, end)| (start.trim().parse(), end.trim().parse())) {
        Some((Ok(start), Ok(end))) if start < end && u64::from(end) <= MAX_FRAMES => Ok(start..end),
        _ => Err(format!(
            "frames are A..B, such as 0..90, where A is less than B and B is at most {MAX_FRAMES}"
        )),
    }
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|fps| (0.01..=10_000.0).contains(fps))
        .ok_or("expected a number from 0.01 to 10000")
}

impl SequenceFlags {
    /// `None` for a single picture.
    fn plan(&self, has_time: bool) -> Result<Option<Plan>, Error> {
        let turntable = match self.turntable.map(|seconds| (seconds * self.fps).round()) {
            Some(period) if (1.0..=MAX_FRAMES as f64).contains(&period) => {
                Some(Turntable { period: period as u32, pivot: self.pivot })
            }
            Some(_) => {
                return Err(Error::new(format!("--turntable must last from 1 to {MAX_FRAMES} frames")));
            }
            None if has_time && self.frames.is_some() => {
                return Err(Error::new(
                    "--time can't go with --frames, where frame N shows the time N / fps",
                ));
            }
            None => None,
        };
        let frames = self.frames.clone().or(turntable.map(|turntable| 0..turntable.period));
        Ok(frames.map(|frames| Plan {
            frames,
            fps: self.fps,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            turntable,
        }))
    }
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let Arguments { world, out, passes, world_flags, render_flags, sequence } = arguments;
    let shot = render_flags.shot()?;
    let plan = sequence.plan(render_flags.view_flags.time.is_some())?;
    let mut renderer = Renderer::with_isa(render_flags.machine.start()?);
    let out = out.clone().unwrap_or_else(|| {
        format!("{}{}.png", files::stem(world), if plan.is_some() { "-####" } else { "" }).into()
    });
    if sink::is_stream(&out) && std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        return Err(Error::new("-o - writes PNG data, so standard output must be a pipe or a file"));
    }
    if !passes.is_empty() && (sink::is_stream(&out) || sink::is_animation(&out)) {
        return Err(unwritable(&out, &"--aov needs a file for each frame to be named after").into());
    }
    let world = world_flags.load(world)?;
    let spec = OutputSpec::new(&out, passes, plan.is_none());
    spec.check(&out, &world, !shot.overlays.is_empty())?;
    let inputs = InputFiles::from_iter(world.files());
    spec.files(&out).iter().try_for_each(|file| inputs.check_output(file))?;
    match plan {
        None => render_single(&world, &shot, &spec, renderer, &out)?,
        Some(plan) => {
            activity::start(format_args!(
                "rendering {} frames to {}",
                world.settings(&shot).size,
                out.display()
            ));
            let sink = sink::open(&out, &plan, &spec, sequence.skip_existing)?;
            let bar = ProgressBar::new("frame {pos} of {len}");
            output::render_sequence(&world, &shot, &plan, &spec, &mut renderer, sink, &|done, total| {
                bar.show(done, total)
            })?;
        }
    }
    Ok(Status::Success)
}

fn render_single(
    world: &World,
    shot: &Shot,
    spec: &OutputSpec,
    mut renderer: Renderer,
    out: &Path,
) -> Result<(), Error> {
    if sink::is_animation(out) {
        return Err(unwritable(out, &"an animation needs --frames or --turntable").into());
    }
    let is_discarded = out == Path::new("/dev/null");
    if !sink::is_stream(out) && !is_discarded {
        spec.check_name(out)?;
        // Check that the file can be written before starting a long render.
        drop(AtomicFile::begin(out)?);
    }
    activity::start(format_args!("building the scene of {}", world.document().path().display()));
    let prepared = renderer.prepare(world, shot)?;
    // Frees the editable scene before the BVHs are built.
    drop(renderer);
    heap::with_low_peak(|| prepared.scene.prepare(&prepared.camera, &prepared.settings));
    let size = prepared.settings.size;
    activity::start(format_args!(
        "rendering a {size} picture of {} triangles",
        prepared.scene.triangle_count()
    ));
    let frame = spec.draw(world, &prepared, &ProgressBar::new("{percent}%"))?;
    if let Some(picture) = &frame.picture {
        lint::check_picture(world, &prepared, picture)?.iter().for_each(|warning| print_message(warning));
    }
    activity::start(format_args!("encoding a {size} picture as {}", out.display()));
    match out {
        _ if is_discarded => Ok(()),
        _ if sink::is_stream(out) => Stream.put(0, frame),
        _ => frame.save(out),
    }
}
