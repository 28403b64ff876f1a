//! Builds a spiral of spheres in code, and saves its picture as spiral.png.

use rayster::{LoadOptions, Renderer, Shot, World};
use serde_json::json;

fn main() -> Result<(), rayster::Error> {
    let sphere = |step: u32| {
        let (sine, cosine) = libm::sincos(f64::from(step) * 0.5);
        let radius = 5.0 - f64::from(step) * 0.07;
        let position = [radius * cosine, 0.5 + f64::from(step) * 0.08, radius * sine];
        json!({"type": "sphere", "position": position, "radius": 0.5, "color": [255 - step * 4, 110, step * 4]})
    };
    let world = json!({"platform": {"color": "Gray"}, "objects": (0..60).map(sphere).collect::<Vec<_>>()});
    let world = World::from_value(&world, &LoadOptions::default())?;
    Renderer::new().render(&world, &Shot::default())?.save("spiral.png")
}
