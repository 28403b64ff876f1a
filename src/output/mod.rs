//! Drawing frames into files. In a sequence, one is encoded while the next is drawn, and none is kept after that.

mod apng;
mod gif;
mod numbered;
mod overlap;
mod palette;
mod plan;
mod print;
pub mod sink;

pub use plan::{Plan, Shard, Turntable};
pub use print::{OutputSpec, Pass, RenderedFrame, id_color};

use std::sync::mpsc::sync_channel;

use crate::base::diagnostic::Error;
use crate::base::files::reject_overwriting_inputs;
use crate::compose::{Shot, World};
use crate::render::Painter;
use plan::FrameSequencer;
use sink::Sink;

/// Draws those of the plan's frames that `sink` wants. `progress` is told how many are done, and of how many.
pub fn render_sequence(
    world: &World,
    shot: &Shot,
    (plan, order): (&Plan, &OutputSpec),
    painter: &mut Painter,
    mut sink: Box<dyn Sink>,
    progress: &dyn Fn(usize, usize),
) -> Result<(), Error> {
    let director = FrameSequencer::new(world, shot, plan)?;
    // Four bytes for each frame, where a picture has millions.
    let wanted: Vec<u32> = plan.numbers().filter(|&number| sink.wants(number)).collect();
    for &number in &wanted {
        sink.files_of(number).iter().try_for_each(|file| reject_overwriting_inputs(&world.files, file))?;
    }
    let (pictures, inbox) = sync_channel(0);
    std::thread::scope(|scope| {
        let encoder = scope.spawn(move || {
            inbox.into_iter().try_for_each(|(number, print)| sink.put(number, print))?;
            sink.finish()
        });
        for (done, &number) in wanted.iter().enumerate() {
            progress(done, wanted.len());
            // The encoder hangs up only when it fails.
            if pictures.send((number, order.draw(world, &director.scene(number), painter, &()))).is_err() {
                break;
            }
        }
        drop(pictures);
        encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
