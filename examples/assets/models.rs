//! The models.

use std::f64::consts::TAU;
use std::fmt::Write;

use glam::{DVec2, DVec3};

use crate::surface_nets;
use crate::textures::rgb;

#[derive(Default)]
pub struct Mesh {
    pub positions: Vec<DVec3>,
    /// From 0 to 255, for each position or for none.
    pub colors: Vec<DVec3>,
    pub faces: Vec<[usize; 4]>,
}

impl Mesh {
    pub fn to_obj(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::from("# Made by `cargo run --example assets`.\ns 1\n");
        for (index, DVec3 { x, y, z }) in self.positions.iter().enumerate() {
            write!(text, "v {x:.4} {y:.4} {z:.4}")?;
            if let Some(DVec3 { x, y, z }) = self.colors.get(index).map(|color| color / 255.0) {
                write!(text, " {x:.2} {y:.2} {z:.2}")?;
            }
            writeln!(text)?;
        }
        for [a, b, c, d] in self.faces.iter().map(|face| face.map(|corner| corner + 1)) {
            writeln!(text, "f {a} {b} {c} {d}")?;
        }
        Ok(text)
    }

    /// A tube of `rings` rings of `sides` points. Both arguments of `point` run from 0 to 1.
    fn tube(rings: usize, sides: usize, is_loop: bool, point: impl Fn(f64, f64) -> DVec3) -> Self {
        let spans = if is_loop { rings } else { rings - 1 };
        let number = |ring: usize, side: usize| ring % rings * sides + side % sides;
        let grid = |rings: usize| (0..rings).flat_map(move |ring| (0..sides).map(move |side| (ring, side)));
        Self {
            positions: grid(rings)
                .map(|(ring, side)| point(ring as f64 / spans as f64, side as f64 / sides as f64))
                .collect(),
            colors: Vec::new(),
            faces: grid(spans)
                .map(|(r, s)| [number(r, s), number(r + 1, s), number(r + 1, s + 1), number(r, s + 1)])
                .collect(),
        }
    }
}

/// A trefoil.
pub fn knot() -> Mesh {
    let curve = |t: f64| {
        let around = DVec2::from_angle(2.0 * TAU * t);
        let through = DVec2::from_angle(3.0 * TAU * t);
        (around * (0.66 + 0.3 * through.x)).extend(0.34 * through.y)
    };
    Mesh::tube(180, 20, true, |t, side| {
        let along = (curve(t + 1e-4) - curve(t - 1e-4)).normalize();
        let out = along.cross(DVec3::Z).normalize();
        let turn = DVec2::from_angle(TAU * side) * 0.17;
        curve(t) + out * turn.x + out.cross(along) * turn.y
    })
}

/// A fluted vase, turned from a spline.
pub fn vase() -> Mesh {
    const PROFILE: [[f64; 2]; 14] = [
        [0.0, 0.0],
        [0.0, 0.0],
        [0.42, 0.0],
        [0.42, 0.04],
        [0.26, 0.16],
        [0.5, 0.55],
        [0.72, 1.1],
        [0.5, 1.5],
        [0.2, 1.65],
        [0.22, 1.95],
        [0.44, 2.1],
        [0.3, 2.12],
        [0.14, 1.9],
        [0.1, 1.5],
    ];
    Mesh::tube(56, 72, false, |t, side| {
        let position = t * (PROFILE.len() - 2) as f64;
        let first = (position as usize).min(PROFILE.len() - 3);
        let [a, b, c] = [0, 1, 2].map(|step| DVec2::from(PROFILE[first + step]));
        let s = position - first as f64;
        let DVec2 { x: radius, y: height } = a.midpoint(b).lerp(b, s).lerp(b.lerp(b.midpoint(c), s), s);
        let fluting = 1.0 + 0.12 * (radius - 0.35).max(0.0) * libm::cos(TAU * (side * 12.0 + height * 0.8));
        let turn = DVec2::from_angle(TAU * side) * radius * fluting;
        DVec3::new(turn.x, height, turn.y)
    })
}

/// A head that looks along +Z, modelled from blended ellipsoids.
pub fn monkey() -> Mesh {
    let mut mesh = surface_nets::mesh(|point| Head::at(point).distance(), DVec3::new(1.5, 1.1, 1.2), 0.045);
    mesh.colors = mesh.positions.iter().map(|&point| Head::at(point).color()).collect();
    mesh
}

/// The signed distance from a point to each feature.
struct Head {
    skull: f64,
    ear: f64,
    ear_hollow: f64,
    mask: f64,
    muzzle: f64,
    nostril: f64,
    mouth: f64,
    eye: f64,
    glint: f64,
}

impl Head {
    fn at(point: DVec3) -> Self {
        let point = point.with_x(point.x.abs());
        let blob = |center: [f64; 3], radii: [f64; 3]| {
            let radii = DVec3::from(radii);
            (((point - DVec3::from(center)) / radii).length() - 1.0) * radii.min_element()
        };
        let smile = (point.y + 0.5 - 0.9 * point.x * point.x).abs() - 0.022;
        Self {
            skull: blend(
                blob([0.0, 0.08, 0.0], [0.86, 0.82, 0.78]),
                blob([0.0, 0.88, 0.12], [0.09, 0.14, 0.2]),
                0.12,
            ),
            ear: blob([1.02, 0.1, -0.04], [0.35, 0.37, 0.17]),
            ear_hollow: blob([1.06, 0.1, 0.14], [0.23, 0.25, 0.17]),
            mask: blob([0.25, 0.17, 0.5], [0.33, 0.38, 0.3]),
            muzzle: blob([0.0, -0.33, 0.5], [0.57, 0.38, 0.44]),
            nostril: blob([0.085, -0.17, 0.9], [0.05, 0.055, 0.08]),
            mouth: smile.max(point.x - 0.38).max(0.7 - point.z),
            eye: blob([0.26, 0.2, 0.75], [0.115, 0.15, 0.1]),
            glint: blob([0.235, 0.255, 0.84], [0.045, 0.045, 0.045]),
        }
    }

    fn distance(&self) -> f64 {
        let carve = |solid: f64, hollow: f64, width: f64| -blend(-solid, hollow, width);
        let face = carve(blend(self.mask, self.muzzle, 0.1), self.nostril, 0.05);
        let head = blend(blend(self.skull, face, 0.06), carve(self.ear, self.ear_hollow, 0.08), 0.1);
        blend(head, self.eye, 0.03)
    }

    fn color(&self) -> DVec3 {
        let near = |distance: f64| (1.0 - distance / 0.025).clamp(0.0, 1.0);
        let skin = near(self.mask.min(self.muzzle)).max(near(self.ear_hollow - 0.01));
        let dark = near(self.eye).max(near(self.nostril)).max(near(self.mouth + 0.01));
        rgb(0x8A5230)
            .lerp(rgb(0xF0C49A), skin)
            .lerp(rgb(0x24140E), dark)
            .lerp(rgb(0xFFFFFF), near(self.glint + 0.01))
    }
}

/// The union of two solids, with a fillet of about `width`.
fn blend(a: f64, b: f64, width: f64) -> f64 {
    let overlap = (width - (a - b).abs()).max(0.0) / width;
    a.min(b) - overlap * overlap * width / 4.0
}
