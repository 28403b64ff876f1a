//! Draws the same frames with rayster and with its peers in one run, and prints the ratios.
//!
//!     cargo bench --bench peers -- WORLDS [--prefix DIR] [--only WORD] [--rounds N]
//!
//! docs/performance.md describes the method.

mod flat;
mod incoherent_rays;
mod peer;
mod sprites;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use rayster::{LoadOptions, Renderer, Shot, Size, World};

use peer::{Peer, Timing, run};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Arguments {
    /// A folder of world files
    worlds: PathBuf,
    /// Where the peers are installed, if not with the system: the folder that holds include/ and lib/
    #[arg(long)]
    prefix: Option<PathBuf>,
    /// Run only the rows whose world and work hold this text
    #[arg(long, default_value = "")]
    only: String,
    /// How often the two sides take turns, so that a slow spell of the machine falls on both
    #[arg(long, default_value = "7")]
    rounds: NonZero<usize>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

/// One way of drawing a frame, and the peer that it is measured against.
struct Benchmark {
    work: &'static str,
    peer: Peer,
    flags: &'static [&'static str],
}

const BENCHMARKS: [Benchmark; 4] = [
    Benchmark { work: "ray, shadows", peer: Peer::Embree, flags: &["--renderer", "ray"] },
    Benchmark { work: "raster, shadows", peer: Peer::Embree, flags: &["--renderer", "raster"] },
    Benchmark {
        work: "ray, shadows, AVX2",
        peer: Peer::EmbreeAvx2,
        flags: &["--renderer", "ray", "--simd", "avx2"],
    },
    Benchmark { work: "raster, no shadows", peer: Peer::Llvmpipe, flags: &["--renderer", "raster"] },
];

const SPRITES: Benchmark = Benchmark { work: "10,000 sprites", peer: Peer::Sdl, flags: &[] };

/// A peer whose picture differs from ours in more pixels than this didn't draw the same frame.
const MAX_DIFFERING_FRACTION: f64 = 0.05;

fn main() -> ExitCode {
    let result = compare_all(&Arguments::parse());
    result.inspect_err(|why| eprintln!("{why}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn compare_all(arguments: &Arguments) -> Fallible<()> {
    let mut worlds: Vec<PathBuf> = arguments.worlds.read_dir()?.flatten().map(|entry| entry.path()).collect();
    worlds.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    worlds.sort();
    println!(
        "| World | Work | Peer | Peer ms | rayster ms | Ratio | Peer build ms | rayster build ms | Pixels unlike |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let (sprite_world, sprite_list) = sprites::make(Path::new(env!("CARGO_TARGET_TMPDIR")))?;
    let rows =
        worlds.iter().flat_map(|world| BENCHMARKS.iter().map(move |benchmark| (world, benchmark, None)));
    let prefix = arguments.prefix.as_deref();
    let rounds = arguments.rounds.get();
    let report = |world: &Path, work: &str, measure: &dyn Fn() -> Fallible<Outcome>| -> Fallible<()> {
        let name = world.file_stem().unwrap_or_default().display();
        if format!("{name} {work}").contains(&arguments.only) {
            match measure()? {
                Ok(row) if row.differing_fraction > MAX_DIFFERING_FRACTION => {
                    return Err(format!(
                        "{name}: {} did other work; {:.1}% differs",
                        row.theirs.what,
                        row.differing_fraction * 100.0
                    )
                    .into());
                }
                Ok(row) => println!("| {name} | {work} | {row} |"),
                Err(why) => eprintln!("{name}, {work}: skipped, since {why}"),
            }
        }
        Ok(())
    };
    for (world, benchmark, frame) in rows.chain([(&sprite_world, &SPRITES, Some(sprite_list))]) {
        report(world, benchmark.work, &|| compare(world, benchmark, frame.clone(), prefix, rounds))?;
    }
    worlds.iter().try_for_each(|world| {
        for renderer in ["ray", "raster"] {
            report(world, &format!("{renderer}, two threads"), &|| threads(world, renderer, rounds))?;
        }
        report(world, "diffuse rays", &|| {
            incoherent_rays::compare(&World::load(world)?, &shot()?, prefix, rounds)
        })
    })
}

fn bench(world: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rayster"));
    command.arg("bench").arg(world).args(["--json", "--size", "1280x720", "--samples", "1"]);
    command
}

fn take_turns(theirs: &mut Command, ours: &mut Command, rounds: usize) -> Fallible<(Timing, Timing)> {
    let (theirs, ours) =
        (0..rounds).map(|_| Ok((run(theirs)?, run(ours)?))).collect::<Fallible<(Vec<_>, Vec<_>)>>()?;
    Ok((Timing::median(theirs), Timing::median(ours)))
}

fn threads(world: &Path, renderer: &str, rounds: usize) -> Fallible<Outcome> {
    let [mut one, mut two] = ["1", "2"].map(|count| {
        let mut command = bench(world);
        command.args(["--renderer", renderer, "--threads", count]);
        command
    });
    let (theirs, ours) = take_turns(&mut one, &mut two, rounds)?;
    Ok(Ok(Row { theirs: Timing { what: "rayster on one".into(), ..theirs }, ours, differing_fraction: 0.0 }))
}

fn shot() -> Fallible<Shot> {
    let mut shot = Shot::default();
    shot.size = Some(Size::new(1280, 720)?);
    shot.samples = Some(1);
    Ok(shot)
}

struct Row {
    theirs: Timing,
    ours: Timing,
    /// The share of the results on which the two disagree.
    differing_fraction: f64,
}

impl std::fmt::Display for Row {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { theirs, ours, differing_fraction } = self;
        let ratio = theirs.frame_ms / ours.frame_ms;
        write!(f, "{} | {:.1} | {:.1} | **{ratio:.2}** | ", theirs.what, theirs.frame_ms, ours.frame_ms)?;
        write!(f, "{:.0} | {:.0} | {:.2}%", theirs.build_ms, ours.build_ms, differing_fraction * 100.0)
    }
}

/// A row of the table, or why the peer can't draw the world.
type Outcome = Result<Row, String>;

/// The peer gets `frame`, or else the world's triangles.
fn compare(
    path: &Path,
    benchmark: &Benchmark,
    frame: Option<Vec<u8>>,
    prefix: Option<&Path>,
    rounds: usize,
) -> Fallible<Outcome> {
    let shadows = format!("graphics.shadows={}", benchmark.peer != Peer::Llvmpipe);
    let mut options = LoadOptions::default();
    options.settings.push(shadows.parse()?);
    let world = World::load_with(path, &options)?;
    let shot = shot()?;
    let frame = match frame.map_or_else(|| flat::flatten(&world, &shot), Ok) {
        Ok(frame) if !benchmark.peer.can_draw(&frame) => {
            return Ok(Err("the Embree peer has no textures".into()));
        }
        Ok(frame) => frame,
        Err(why) => return Ok(Err(why.diagnostics()[0].message().into())),
    };
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let frame_file = scratch.join("frame.bin");
    let pixel_file = scratch.join("pixels.bin");
    std::fs::write(&frame_file, frame)?;

    let mut theirs = benchmark.peer.command(prefix, &frame_file, &pixel_file)?;
    let (theirs, ours) =
        take_turns(&mut theirs, bench(path).args(["--set", &shadows]).args(benchmark.flags), rounds)?;
    let picture = Renderer::new().render(&world, &shot)?;
    let their_pixels = std::fs::read(pixel_file)?;
    let differs =
        |(ours, theirs): &(&[u8; 4], &[u8])| ours.iter().zip(*theirs).any(|(a, b)| a.abs_diff(*b) > 8);
    let differing_fraction = picture.pixels().iter().zip(their_pixels.chunks(4)).filter(differs).count()
        as f64
        / picture.pixels().len() as f64;
    Ok(Ok(Row { theirs, ours, differing_fraction }))
}
