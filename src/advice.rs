//! Saying why a picture came out empty, black or blown out.

use glam::{DVec3, Vec3};
use shaders_cpu::light::Emitter;

use crate::base::bounds::Bounds;
use crate::base::diagnostic::{Diagnostic, SourceLocation};
use crate::base::picture::{Picture, Pixel};
use crate::base::size::Size;
use crate::compose::World;
use crate::render::Painter;
use crate::scene::{Instance, Scene, Settings};

/// The longer side of the small pictures that find out what went wrong.
const PROBE_SIDE: u32 = 96;

/// A pixel with no channel above this is as good as black.
const BLACK: u8 = 3;
/// A pixel with a channel this high has lost its shading.
const BLOWN: u8 = 250;
/// What covers less than one part in this many of the picture is not worth a warning.
const NOTABLE: usize = 10;

/// Probing costs a few tiny frames, so it happens only when the picture itself looks suspect.
pub fn on_picture(
    world: &World,
    scene: &Scene,
    picture: &Picture,
    painter: &mut Painter,
) -> Option<Diagnostic> {
    let pixels = picture.pixels();
    let is_flat = pixels.iter().all(|pixel| *pixel == pixels[0]);
    let is_suspect =
        is_flat || pixels.iter().all(|pixel| peak(pixel) <= BLACK) || blown(pixels) * NOTABLE > pixels.len();
    let glows = |instance: &Instance| {
        instance.model.materials().iter().any(|material| material.emission != Vec3::ZERO)
    };
    let is_unlit = scene.all_lights().is_empty()
        && scene.environment.is_none()
        && !scene.instances.iter().any(glows)
        && scene.settings.ambient <= 0.1;
    // In a picture of a few pixels, sameness means nothing.
    if !(is_suspect || is_unlit) || pixels.len() < 256 || scene.sprites.is_some() && !is_flat {
        return None;
    }

    if scene.sprites.is_some() {
        return world.sprites_off_screen().into_iter().next();
    }

    let shrink = picture.size().as_uvec2().max_element().div_ceil(PROBE_SIDE);
    let size = Size::clamped(picture.size().width() / shrink, picture.size().height() / shrink);
    let settings = Settings { size, samples: 1, background_alpha: 0.0, ..scene.settings };
    let mut probe = |settings: Settings| {
        let seen = painter.paint(&Scene { settings, ..scene.clone() });
        seen.pixels().iter().copied().filter(|pixel| pixel[3] > 0).collect::<Vec<Pixel>>()
    };
    let surfaces = probe(settings);
    let is_black = |pixels: &[Pixel]| pixels.iter().all(|pixel| peak(pixel) <= BLACK);
    let (message, help) = if surfaces.is_empty() {
        is_flat.then(|| why_empty(scene))?
    } else if is_black(&surfaces) {
        let why = match () {
            () if is_black(&probe(Settings { ambient: 1.0, ..settings })) => {
                ("every surface in view is black", "give the objects a `color`")
            }
            () if scene.all_lights().is_empty() => {
                ("there is no light", "add a light, or turn `disableCameraLight` off")
            }
            () if !is_black(&probe(Settings { shadows: false, ..settings })) => {
                ("everything in view is in shadow", "is a light, or the camera, inside an object?")
            }
            () => {
                ("too little light arrives", "move or aim the lights, or raise their `power`, or `exposure`")
            }
        };
        (format!("the picture is black: {}", why.0), why.1)
    } else if is_unlit && surfaces.iter().all(|pixel| peak(pixel) < 96) {
        ("the picture is dim: there is no light".to_owned(), "add a light, or turn `disableCameraLight` off")
    } else if blown(&surfaces) * NOTABLE > size.area()
        && blown(&surfaces) * 2 > surfaces.len()
        && scene.settings.ambient != 1.0
    {
        ("the picture is mostly blown out: its light is too bright".to_owned(), brightest_cause(scene))
    } else {
        return None;
    };
    Some(Diagnostic::warning(message).at(SourceLocation::file(world.document.path())).with_help(help))
}

fn peak(&[red, green, blue, _]: &Pixel) -> u8 {
    red.max(green).max(blue)
}

fn blown(pixels: &[Pixel]) -> usize {
    pixels.iter().filter(|pixel| peak(pixel) >= BLOWN).count()
}

fn why_empty(scene: &Scene) -> (String, &'static str) {
    const TRY_AUTO: &str =
        "--camera auto frames everything; a camera with no `rotation` or `lookAt` looks along +X";
    let Bounds { min, max } =
        scene.instances.iter().map(|instance| instance.loose_bounds()).fold(Bounds::EMPTY, Bounds::union);
    let center: DVec3 = min.midpoint(max);
    let size = scene.settings.size;
    let [x, y, z] = (center + 0.0).to_array();
    let (why, help) = match scene.camera.project(center, size) {
        _ if scene.instances.is_empty() => {
            ("the world has nothing visible in it".to_owned(), "add an object, or enable the platform")
        }
        None => (
            format!("the camera faces away from the objects, which are around ({x:.2}, {y:.2}, {z:.2})"),
            TRY_AUTO,
        ),
        Some(pixel) if pixel.min_element() >= 0.0 && pixel.cmple(size.as_dvec2()).all() => {
            ("the objects are too small, too far from the camera, or seen edge on".to_owned(), TRY_AUTO)
        }
        Some(_) => (
            format!("the camera looks past the objects, which are around ({x:.2}, {y:.2}, {z:.2})"),
            TRY_AUTO,
        ),
    };
    (format!("the picture is empty: {why}"), help)
}

fn brightest_cause(scene: &Scene) -> &'static str {
    match scene.lights.iter().all(|light| matches!(light.emitter, Emitter::Directional(_))) {
        _ if scene.settings.ambient > 1.0 => "lower `ambient`",
        true if scene.camera_light.is_some() => {
            "lower `exposure` or the lights' `power`; close up, the camera light is strong (`disableCameraLight`)"
        }
        _ => "lower `exposure` or the lights' `power`, or move the lights further away",
    }
}
