//! Draws the showcase with the ray tracer and with the rasterizer, and says how the pictures differ.

use rayster::{Comparison, Method, Renderer, Shot, Tolerance, World};

fn main() -> Result<(), rayster::Error> {
    let world = World::load(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/showcase.json"))?;
    let mut renderer = Renderer::new();
    let mut draw = |method: Method| {
        let mut shot = Shot::default();
        shot.method = Some(method);
        renderer.render(&world, &shot)
    };
    let traced = draw(Method::Ray)?;
    let rasterized = draw(Method::Raster)?;
    println!("{}", Comparison::new(&traced, &rasterized, Tolerance::default())?);
    Ok(())
}
