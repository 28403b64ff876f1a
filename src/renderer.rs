//! The library's way to a picture.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use shaders_cpu::lanes::Isa;

use crate::base::diagnostic::Error;
use crate::base::picture::Picture;
use crate::compose::{Shot, World};
use crate::render::Painter;

/// Draws worlds, on the threads of the current [rayon] pool.
///
/// It keeps what it builds from each mesh, so keep it too if you draw a world more than once.
pub struct Renderer {
    pub(crate) painter: Painter,
}

impl Renderer {
    /// A renderer that uses the fastest instructions of this processor.
    pub fn new() -> Self {
        Self::at_level(Isa::best())
    }

    pub(crate) fn at_level(level: Isa) -> Self {
        Self { painter: Painter::new(level) }
    }

    /// Draws one picture. It fails only if the shot is past a limit or names a camera that isn't there.
    pub fn render(&mut self, world: &World, shot: &Shot) -> Result<Picture, Error> {
        let scene = world.scene(shot)?;
        Ok(with_large_stack(|| self.painter.paint(&scene)))
    }
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new()
    }
}

/// Unoptimised kernels need far more stack than a thread usually has, so debug builds have a pool of their own.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static ROOMY: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        cfg!(debug_assertions).then(|| {
            ThreadPoolBuilder::new()
                .num_threads(rayon::current_num_threads())
                .stack_size(128 << 20)
                .build()
                .ok()
        })?
    });
    match &*ROOMY {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
