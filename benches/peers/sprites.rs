//! The sprite benchmark: one list of sprites, as a world for rayster and as plain numbers for the peer.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::Fallible;

const COUNT: i32 = 10_000;
const SIDE: i32 = 32;

/// Writes the world into `folder`, and returns its path and the list in the layout of `sdl.cpp`.
pub fn make(folder: &Path) -> Fallible<(PathBuf, Vec<u8>)> {
    // A ball with a soft rim: some of it is opaque, some clear, and some in between.
    let ball = image::RgbaImage::from_fn(SIDE as u32, SIDE as u32, |x, y| {
        let from_center = (glam::UVec2::new(x, y).as_vec2() - 15.5).length();
        image::Rgba([(x * 8) as u8, (y * 8) as u8, 200, ((17.0 - from_center) * 32.0) as u8])
    });
    std::fs::create_dir_all(folder.join("textures"))?;
    ball.save(folder.join("textures/ball.png"))?;

    let mut random = fastrand::Rng::with_seed(1);
    let corners: Vec<[i32; 2]> = (0..COUNT)
        .map(|_| [random.i32(-SIDE / 2..1280 - SIDE / 2), random.i32(-SIDE / 2..720 - SIDE / 2)])
        .collect();
    let sprite = |&[x, y]: &[i32; 2]| json!({"type": "sprite", "texture": "ball.png", "offset": [0, 0], "position": [x, -y, 0]});
    let path = folder.join("sprites.json");
    std::fs::write(
        &path,
        json!({"stage": {}, "objects": corners.iter().map(sprite).collect::<Vec<_>>()}).to_string(),
    )?;
    let parts: [&[u8]; 3] =
        [bytemuck::cast_slice(&[1280, 720, SIDE, COUNT]), ball.as_raw(), bytemuck::cast_slice(&corners)];
    Ok((path, parts.concat()))
}
