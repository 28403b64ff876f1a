//! What the side-by-side benchmark needs from within. This is not part of the library's interface.

mod flat;
mod scatter;

pub use flat::flatten;
pub use scatter::Scatter;
