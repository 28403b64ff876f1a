//! From a world at a time to a scene, a camera and render settings.

mod appearance;
mod cameras;
mod lights;
mod load;
mod owner;
mod pick;
mod prepared;
mod scene;
mod shot;

pub use cameras::Viewpoint;
pub use load::{LoadOptions, World};
pub use owner::{Owner, Part};
pub use pick::{Found, Pick};
pub use prepared::PreparedShot;
pub use scene::{SceneOptions, WorldScene};
pub use shot::{CameraChoice, Shot};
