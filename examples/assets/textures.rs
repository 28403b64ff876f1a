//! The textures, each a function of a point in the unit square.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, DVec4, IVec2};
use image::{Rgb, Rgb32FImage, Rgba, RgbaImage};

use crate::noise::{clouds, hash};

pub fn all() -> Vec<(&'static str, RgbaImage)> {
    vec![
        ("tiles", paint(256, 256, tiles)),
        ("crate", paint(192, 192, wooden_crate)),
        ("lattice", paint(128, 128, lattice)),
        ("globe", paint(384, 192, globe)),
        ("compass", paint(32, 32, compass)),
        ("dimples", paint(64, 64, dimples)),
        ("village/grass", paint(128, 128, grass)),
        ("village/cobbles", paint(96, 96, cobbles)),
        ("village/planks", paint(64, 64, planks)),
        ("village/shingles", paint(64, 64, shingles)),
        ("village/furrows", paint(32, 32, furrows)),
        ("village/hills", paint(64, 64, hills)),
    ]
}

/// Averages four samples in each texel.
fn paint(width: u32, height: u32, color: fn(DVec2) -> DVec4) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let sample = |offset: [f64; 2]| {
            color(
                (DVec2::new(x.into(), y.into()) + DVec2::from(offset))
                    / DVec2::new(width.into(), height.into()),
            )
        };
        let sum: DVec4 =
            [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]].map(sample).iter().sum();
        Rgba((sum / 4.0).round().as_u8vec4().into())
    })
}

pub fn rgb(hex: u32) -> DVec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    DVec3::new(red.into(), green.into(), blue.into())
}

/// How far a point is from the nearest line of a grid of unit cells.
fn from_grid(point: DVec2) -> f64 {
    (point - point.round()).abs().min_element()
}

fn tiles(point: DVec2) -> DVec4 {
    let cell = (point * 2.0).as_ivec2();
    let stone = if (cell.x + cell.y) % 2 == 0 { rgb(0xD9D0C0) } else { rgb(0x8E9A9C) };
    let vein = (clouds(point, IVec2::splat(4), 7 + cell.x as u32 * 8 + cell.y as u32 * 16) - 0.5).abs();
    let shade = 0.95 + 0.05 * (vein * 14.0).min(1.0);
    if from_grid(point * 2.0) < 0.012 { rgb(0x58554F) } else { stone * shade }.extend(255.0)
}

fn wooden_crate(point: DVec2) -> DVec4 {
    const FRAME: f64 = 0.13;
    let from_edge = from_grid(point);
    let from_brace = (point.x + point.y - 1.0).abs();
    let upright = (point.y - point.y.round()).abs() >= FRAME;
    let (board, along, gap) = if from_edge < FRAME {
        (
            i32::from(upright),
            if upright { DVec2::new(point.y, point.x) } else { point },
            (FRAME - from_edge).min(from_edge + 0.004),
        )
    } else if from_brace < 0.1 {
        (2, DVec2::new(point.x - point.y, point.x + point.y) * 0.7, (0.1 - from_brace).min(from_edge - FRAME))
    } else {
        let plank = (point.y - FRAME) / (1.0 - 2.0 * FRAME) * 5.0;
        (
            3 + plank as i32,
            point,
            ((plank - plank.round()).abs() / 6.0).min((from_edge - FRAME).min(from_brace - 0.1) / 3.0),
        )
    };
    let wood = rgb(0xA4703A).lerp(rgb(0xDDAE6E), clouds(along, IVec2::new(2, 28), board as u32));
    let shade = if board < 3 { 1.0 } else { 0.74 + 0.14 * hash(IVec2::splat(board), 3) };
    let is_nail = ((point - point.round()).abs() - FRAME / 2.0).length() < 0.016;
    if is_nail { rgb(0x4A4744) } else { wood * shade * (0.45 + gap * 60.0).min(1.0) }.extend(255.0)
}

/// Interlocking rings, with holes between them.
fn lattice(point: DVec2) -> DVec4 {
    let ring = |center: DVec2| ((point - center).length() - 0.5).abs();
    let nearest = ring(DVec2::splat(0.5)).min(ring(point.round()));
    rgb(0x6B3F2A).extend(if nearest < 0.036 || from_grid(point) < 0.014 { 255.0 } else { 0.0 })
}

fn globe(point: DVec2) -> DVec4 {
    let height = clouds(point, IVec2::new(7, 4), 41);
    let color = match height {
        _ if libm::sin(point.y * PI) < 0.55 * height => rgb(0xF2F4F5),
        ..0.52 => rgb(0x174A86).lerp(rgb(0x3E9BC4), (height * 5.0 - 1.6).max(0.0)),
        ..0.545 => rgb(0xE0D09A),
        _ => rgb(0x5E9E48).lerp(rgb(0x8A7448), ((height - 0.545) * 4.0).min(1.0)),
    };
    color.extend(255.0)
}

/// Four colours and an arrow, so that any turn or mirroring of it shows.
fn compass(point: DVec2) -> DVec4 {
    let across = (point.x - 0.5).abs();
    let is_arrow = (0.12..0.45).contains(&point.y) && across < point.y - 0.12
        || (0.4..0.85).contains(&point.y) && across < 0.1;
    let quarter =
        [0xE0483C, 0x46A85A, 0x3C6EE0, 0xF0C43C][usize::from(point.x > 0.5) + 2 * usize::from(point.y > 0.5)];
    rgb(if is_arrow { 0xFFFFFF } else { quarter }).extend(255.0)
}

fn grass(point: DVec2) -> DVec4 {
    let patches = clouds(point, IVec2::splat(3), 5);
    let blades = clouds(point, IVec2::splat(16), 9);
    (rgb(0x5C8C3A).lerp(rgb(0x93B552), patches) * (0.88 + 0.24 * blades)).extend(255.0)
}

/// The cells around scattered points, with a gap where two are equally near.
fn cobbles(point: DVec2) -> DVec4 {
    const STONES: i32 = 6;
    let at = point * f64::from(STONES);
    let mut near: Vec<(f64, IVec2)> = (0..9)
        .map(|index| {
            let cell = at.as_ivec2() + IVec2::new(index % 3, index / 3) - 1;
            let stone = cell.rem_euclid(IVec2::splat(STONES));
            (at.distance(cell.as_dvec2() + 0.2 + DVec2::new(hash(stone, 1), hash(stone, 2)) * 0.6), stone)
        })
        .collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let stone = rgb(0xA89C88).lerp(rgb(0xCFC4AE), hash(near[0].1, 3));
    rgb(0x7A6C56).lerp(stone, ((near[1].0 - near[0].0) * 7.0).min(1.0)).extend(255.0)
}

fn planks(point: DVec2) -> DVec4 {
    let board = (point.y * 3.0) as i32;
    let wood = rgb(0x94683C).lerp(rgb(0xC89C62), clouds(point, IVec2::new(1, 12), board as u32));
    (wood * (0.55 + (point.y * 3.0).fract() * 5.0).min(1.0)).extend(255.0)
}

fn shingles(point: DVec2) -> DVec4 {
    let row = point.y * 4.0;
    let column = point.x * 4.0 + row.floor() / 2.0;
    let clay = rgb(0xA2452E).lerp(rgb(0xC8683E), hash(IVec2::new(column as i32 % 4, row as i32), 8));
    (clay * (0.65 + row.fract() * 0.7).min(1.0) * (0.7 + column.fract() * 4.0).min(1.0)).extend(255.0)
}

fn furrows(point: DVec2) -> DVec4 {
    let ridge = libm::sin(point.x * PI) + clouds(point, IVec2::splat(4), 2) * 0.6;
    rgb(0x5A4028).lerp(rgb(0xD8B850), (ridge * 2.5 - 1.7).clamp(0.0, 1.0)).extend(255.0)
}

/// A valley that runs north and south, between a bank in the west and one in the east.
fn hills(point: DVec2) -> DVec4 {
    let ease =
        |amount: f64| amount.clamp(0.0, 1.0) * amount.clamp(0.0, 1.0) * (3.0 - 2.0 * amount.clamp(0.0, 1.0));
    let bank = ease(((point.x - 0.5).abs() - 0.055) / 0.07) * ease((0.52 - point.y) / 0.12);
    let rim =
        ease(((point - 0.5).abs().max_element() - 0.33) / 0.17) * ease(((point.x - 0.5).abs() - 0.06) / 0.2);
    DVec3::splat((bank * 0.4 + rim * clouds(point, IVec2::splat(4), 12) * 0.75).min(1.0) * 255.0)
        .extend(255.0)
}

/// The normals of a round dent.
fn dimples(point: DVec2) -> DVec4 {
    let offset = point - 0.5;
    let tilt = DVec2::new(-offset.x, offset.y) * 1.3 * ((0.46 - offset.length()) * 20.0).clamp(0.0, 1.0);
    ((tilt.extend(1.0).normalize() + 1.0) * 127.5).extend(255.0)
}

/// A panorama of a clouded sky with a low sun, over bare ground.
pub fn sky() -> Rgb32FImage {
    let sun = DVec3::new(-0.7, 0.52, 0.45).normalize();
    Rgb32FImage::from_fn(384, 192, |x, y| {
        let point = (DVec2::new(x.into(), y.into()) + 0.5) / DVec2::new(384.0, 192.0);
        let (across, up) = libm::sincos(point.y * PI);
        let (sine, cosine) = libm::sincos((point.x - 0.5) * 2.0 * PI);
        let from_sun = DVec3::new(sine * across, up, -cosine * across).distance(sun);
        let blue = DVec3::new(0.62, 0.66, 0.72).lerp(DVec3::new(0.1, 0.22, 0.55), up.max(0.0).sqrt());
        let cloud = ((clouds(point, IVec2::new(8, 12), 3) - 0.52) * 6.0).clamp(0.0, 1.0)
            * (up * 8.0).clamp(0.0, 1.0)
            * across;
        let glare = 48.0 * ((0.16 - from_sun) * 25.0).clamp(0.0, 1.0) + 0.03 / (from_sun * from_sun + 0.02);
        let above = blue.lerp(DVec3::splat(0.85), cloud) + DVec3::new(1.0, 0.86, 0.66) * glare;
        Rgb(above.lerp(DVec3::new(0.2, 0.18, 0.15), (-up * 25.0).clamp(0.0, 1.0)).as_vec3().into())
    })
}
