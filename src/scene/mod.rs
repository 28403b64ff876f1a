//! One immutable frame: instances, lights, a camera, and how to draw them. It knows nothing of JSON.

mod block;
mod camera;
mod hits;
mod instance;
mod mesh_cache;
pub mod shapes;
mod sprites;
mod survey;
#[cfg(test)]
pub mod testing;
mod tile;

pub use block::TriangleBlock;
pub use camera::{Aperture, Camera, Projection, Screen};
pub use hits::Hits;
pub use instance::Instance;
pub use mesh_cache::MeshCache;
pub use sprites::{Blit, SpriteImage, Sprites};
pub use survey::{Annotation, Owner, Sighting, Survey};
pub use tile::{PACKET, Packet, SUBPIXEL_BITS, SampleOffset, Tile};

use std::sync::Arc;

use glam::Vec3;
use shaders_cpu::color::{ToneMap, TransferFunction};
use shaders_cpu::environment::Environment;
use shaders_cpu::light::{Emitter, Light};

use crate::base::method::Method;
use crate::base::size::Size;

#[derive(Clone, Debug)]
pub struct Scene {
    /// In file order, which settles ties. Scenes that share this list can share what is built from it.
    pub instances: Arc<[Instance]>,
    pub lights: Vec<Light>,
    /// A light that goes wherever the camera does.
    pub camera_light: Option<Light>,
    pub camera: Camera,
    pub aperture: Option<Aperture>,
    pub environment: Option<Environment>,
    /// Present on a stage, whose picture is then larger than its settings' size by the zoom.
    pub sprites: Option<Arc<Sprites>>,
    pub annotation: Option<Arc<dyn Annotation>>,
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub size: Size,
    pub samples: u32,
    pub method: Method,
    pub shadows: bool,
    /// Whether to test every ray against every triangle.
    pub exhaustive: bool,
    /// Linear and not premultiplied.
    pub background: Vec3,
    pub background_alpha: f32,
    pub ambient: f32,
    pub light_samples: u32,
    pub bounces: u32,
    pub tone_map: ToneMap,
    pub encoding: TransferFunction,
    /// Whether an annotation gets its labels. The window adds them itself, after it has stretched a draft.
    pub labels: bool,
}

impl Scene {
    /// Every light, the camera's included.
    pub fn all_lights(&self) -> Vec<Light> {
        let camera_light =
            self.camera_light.clone().map(|light| Light { position: self.camera.eye, ..light });
        self.lights.iter().cloned().chain(camera_light).collect()
    }

    /// Whether the rasterizer finds what the camera sees. It can't through a wide lens.
    pub fn is_rasterized(&self) -> bool {
        self.settings.method == Method::Raster && self.aperture.is_none()
    }

    /// Whether any ray will leave a surface, other than toward a light.
    pub fn has_bounces(&self) -> bool {
        let has_specular_or_normal_map = |instance: &Instance| instance.model.has_specular_or_normal_map();
        self.settings.method == Method::Path
            || self.settings.bounces > 0 && self.instances.iter().any(has_specular_or_normal_map)
    }

    pub fn has_area_light(&self) -> bool {
        self.lights.iter().any(|light| matches!(light.emitter, Emitter::Area(_)))
    }

    /// Whether any shadow ray will be traced.
    pub fn has_shadows(&self) -> bool {
        self.settings.shadows && self.lights.iter().chain(&self.camera_light).any(|light| light.casts_shadow)
    }

    /// How many triangles are drawn, counting each instance.
    pub fn triangles(&self) -> usize {
        self.instances.iter().map(|instance| instance.model.shape().triangles()).sum()
    }
}
