//! Finds the pixel of a point in the showcase, and then asks what is seen there.

use rayster::{Renderer, Shot, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let world = World::load(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/showcase.json"))?;
    let shot = Shot::default();
    let [x, y] = world.project(&shot, [0.0, 2.5, 0.0])?.ok_or("the point is behind the camera")?;
    let pick = Renderer::new().pick(&world, &shot, [x as u32, y as u32])?.ok_or("nothing is there")?;
    println!("pixel ({x:.0}, {y:.0}) shows {:?} at {:.2?}", pick.part, pick.point);
    Ok(())
}
