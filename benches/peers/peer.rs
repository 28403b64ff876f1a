//! Building and running the programs that drive the peers.

use std::path::Path;
use std::process::Command;

use crate::Fallible;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    Embree,
    EmbreeAvx2,
    Llvmpipe,
    Sdl,
}

impl Peer {
    pub fn can_draw(self, frame: &[u8]) -> bool {
        const TEXTURE_WIDTH: std::ops::Range<usize> = 16..20;
        matches!(self, Self::Llvmpipe | Self::Sdl) || frame[TEXTURE_WIDTH] == [0; 4]
    }

    /// Compiles the peer's program, and returns the command that draws `frame` into `pixels`.
    pub fn command(self, prefix: Option<&Path>, frame: &Path, pixels: &Path) -> Fallible<Command> {
        let (source, flags, configuration): (&str, &[&str], Option<&str>) = match self {
            Self::Embree => (
                "embree.cpp",
                &["-march=native", "-mprefer-vector-width=512", "-lembree4"],
                Some("frequency_level=simd512"),
            ),
            Self::EmbreeAvx2 => ("embree.cpp", &["-march=x86-64-v3", "-lembree4"], Some("max_isa=avx2")),
            Self::Sdl => ("sdl.cpp", &["-lSDL2"], None),
            Self::Llvmpipe => ("llvmpipe.cpp", &["-lEGL", "-lGL"], None),
        };
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{self:?}"));
        let mut compile = Command::new(std::env::var("CXX").unwrap_or_else(|_| "c++".into()));
        compile.args(["-std=c++17", "-O3", "-ffast-math", "-fopenmp", "-o"]).arg(&program);
        compile.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers").join(source));
        let mut command = Command::new(program);
        if let Some(prefix) = prefix.map(Path::canonicalize).transpose()? {
            let prefix = prefix.display();
            compile.args([
                format!("-I{prefix}/include"),
                format!("-L{prefix}/lib"),
                format!("-Wl,-rpath,{prefix}/lib"),
            ]);
            command.env("__EGL_VENDOR_LIBRARY_DIRS", format!("{prefix}/share/glvnd/egl_vendor.d"));
        }
        if !compile.args(flags).status()?.success() {
            return Err(format!("can't build {source}; docs/performance.md says what to install").into());
        }
        command
            .arg(frame)
            .arg(pixels)
            .args(configuration)
            .env("LIBGL_ALWAYS_SOFTWARE", "1")
            .env("GALLIUM_DRIVER", "llvmpipe");
        Ok(command)
    }
}

pub struct Timing {
    pub build_ms: f64,
    pub frame_ms: f64,
    /// The peer's version and its best settings.
    pub what: String,
}

impl Timing {
    pub fn median(mut rounds: Vec<Self>) -> Self {
        let middle = rounds.len() / 2;
        rounds.sort_by(|a, b| a.build_ms.total_cmp(&b.build_ms));
        let build_ms = rounds[middle].build_ms;
        rounds.sort_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms));
        Self { build_ms, ..rounds.swap_remove(middle) }
    }
}

pub fn run(command: &mut Command) -> Fallible<Timing> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let number = |key: &str| report[key].as_f64().ok_or_else(|| format!("{command:?} gave no {key}"));
    Ok(Timing {
        build_ms: number("build_ms")?,
        frame_ms: number("frame_ms")?,
        what: report["what"].as_str().unwrap_or_default().into(),
    })
}
