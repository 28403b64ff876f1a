//! Light terms, colour and shadows against values worked out by formula.

use rayster::Method;
use serde_json::{Value, json};

use crate::sandbox::{center, differing_pixels, draw};

/// The byte at the origin of a white floor, where a byte is 255 times the sum of the light terms.
fn floor_at_origin(objects: &[Value]) -> f64 {
    let camera = json!({"type": "camera", "position": [0, 0.01, 0], "lookAt": [0, 0, 0]});
    let world = json!({
        "graphics": {"disableCameraLight": true, "ambient": 0, "exposure": 1, "toneMap": "none", "linearLight": false, "lightSamples": 1024},
        "platform": {"color": "White"},
        "objects": ([&[camera], objects].concat()),
    });
    let [ray, raster] = [Method::Ray, Method::Raster].map(|method| center(&draw(&world, [1, 1], method))[0]);
    assert_eq!(ray, raster);
    ray.into()
}

#[track_caller]
fn assert_term(objects: &[Value], term: f64) {
    let found = floor_at_origin(objects);
    assert!((found - term * 255.0).abs() <= 0.6, "{found} for {}", term * 255.0);
}

fn point_term([x, y, z]: [f64; 3], power: f64) -> f64 {
    let square = x * x + y * y + z * z;
    y.max(0.0) / square.sqrt() * power / (square + 1.0)
}

#[test]
fn point_and_directional_lights() {
    assert_term(&[json!({"type": "light", "position": [3, 4, 0], "power": 26})], 0.8);
    assert_term(&[json!({"type": "light", "position": [3, -4, 0], "power": 26})], 0.0);
    assert_term(
        &[json!({"type": "light", "lightKind": "directional", "direction": [0, -3, 4], "power": 65})],
        0.6,
    );
}

#[test]
fn spot_cones() {
    let smoothstep = |t: f64| t.clamp(0.0, 1.0) * t.clamp(0.0, 1.0) * (3.0 - 2.0 * t.clamp(0.0, 1.0));
    let half_angle = 30_f64.to_radians();
    for [x, z] in
        [[0.0, 0.0], [2.1, 0.0], [-1.0, 0.2], [1.05, 0.0], [1.4, -1.5], [0.3, 1.3], [2.0, 2.05], [3.0, 0.0]]
    {
        // For a beam that points down, u is +Z and v is -X.
        let a: f64 = -z / 4.0;
        let b: f64 = x / 4.0;
        let cosine = 1.0 / (1.0 + a * a + b * b).sqrt();
        let flat_sided = |r: f64| (1.0 - r / libm::tan(half_angle)) / 0.2;
        for (shape, t) in [
            (
                "circle",
                (cosine - libm::cos(half_angle)) / (libm::cos(0.8 * half_angle) - libm::cos(half_angle)),
            ),
            ("square", flat_sided(a.abs().max(b.abs()))),
            ("triangle", flat_sided(2.0 * (-b).max(a.abs() * 3_f64.sqrt() / 2.0 + b / 2.0))),
        ] {
            let light = json!({"type": "light", "lightKind": "spot", "coneShape": shape, "position": [x, 4, z], "power": 16});
            assert_term(&[light], point_term([x, 4.0, z], 16.0) * smoothstep(t));
        }
    }
}

#[test]
fn further_beams_turn_about_y() {
    let light = |beams: u32| json!({"type": "light", "lightKind": "spot", "position": [3, 4, 0], "direction": [3, -4, 0], "beamCount": beams, "power": 26});
    assert_term(&[light(1)], 0.0);
    assert_term(&[light(2)], 0.8);
}

#[test]
fn area_lights_are_the_mean_over_their_shape() {
    type Outline = fn(f64, f64) -> bool;
    let shapes: [(&str, Outline); 3] = [
        ("square", |_, _| true),
        ("circle", |a, b| a * a + b * b < 1.0),
        ("triangle", |a, b| b > -0.5 && a.abs() * 3_f64.sqrt() < 1.0 - b),
    ];
    for (shape, is_inside) in shapes {
        let steps = || (0..400).map(|step| (f64::from(step) + 0.5) / 200.0 - 1.0);
        let points = steps().flat_map(|a| steps().map(move |b| (a, b))).filter(|&(a, b)| is_inside(a, b));
        // For a light that faces down, e1 is -Z and e2 is +X.
        let terms: Vec<f64> =
            points.map(|(a, b)| point_term([1.0 + 2.0 * b, 1.5, 0.5 - 2.0 * a], 4.0)).collect();
        let light = json!({"type": "light", "lightKind": "area", "areaShape": shape, "lightSize": 2, "position": [1, 1.5, 0.5], "power": 4});
        assert_term(&[light], terms.iter().sum::<f64>() / terms.len() as f64);
    }
}

#[test]
fn each_object_in_the_way_dims_the_light_once() {
    let light = json!({"type": "light", "position": [0, 7, 0], "power": 50});
    let blocker = |kind: &str, height: f64, color: &str| json!({"type": kind, "position": [0, height, 0], "color": color});
    assert_term(&[light.clone(), blocker("cube", 2.0, "White")], 0.0);
    assert_term(&[light.clone(), blocker("cube", 9.0, "White")], 1.0);
    assert_term(
        &[light.clone(), blocker("cube", 2.0, "0,0,0,51"), blocker("sphere", 5.0, "0,0,0,102")],
        0.8 * 0.6,
    );
    assert_term(&[light, json!({"type": "cube", "position": [0, 2, 0], "castShadow": false})], 1.0);
}

fn unlit(graphics: Value, objects: &[Value]) -> Value {
    let camera =
        json!({"type": "camera", "position": [0, 0, 9], "lookAt": [0, 0, 0], "projection": "orthographic"});
    let mut world = json!({"graphics": graphics, "platform": {"enabled": false}, "objects": ([&[camera], objects].concat())});
    world["graphics"]["disableCameraLight"] = true.into();
    world
}

#[test]
fn tone_maps() {
    let red = [json!({"type": "cube", "color": "Red"})];
    // For `soft` at 2.2: m = 0.92 and w = 1 - 1 / 1.128.
    for (tone_map, expected) in
        [("none", [255, 0, 0, 255]), ("reinhard", [175, 0, 0, 255]), ("soft", [235, 27, 27, 255])]
    {
        let world = unlit(json!({"ambient": 2.2, "toneMap": tone_map, "linearLight": false}), &red);
        assert_eq!(center(&draw(&world, [1, 1], Method::Ray)), expected, "{tone_map}");
    }
}

#[test]
fn layers_blend_by_depth_over_a_transparent_background() {
    let pane = |z: f64, color: &str| json!({"type": "cube", "position": [0, 0, z], "color": color});
    let graphics = json!({"ambient": 1, "toneMap": "none", "linearLight": false, "background": "#00FF0000"});
    let world = unlit(graphics, &[pane(-3.0, "0,0,255,102"), pane(3.0, "255,0,0,51")]);
    // Red weighs 0.2 and blue 0.8 * 0.4, and together they cover 0.52.
    assert_eq!(center(&draw(&world, [1, 1], Method::Ray)), [98, 0, 157, 133]);
}

#[test]
fn scale_and_distance_from_the_origin_change_nothing() {
    let world = |size: f64, away: f64| {
        let at = |[x, y, z]: [f64; 3]| [(x + away) * size, (y + away) * size, (z - away) * size];
        let object = |kind: &str, x: f64| json!({"type": kind, "mesh": "knot", "position": at([x, 1.0, 0.0]), "rotation": [0, x, 0], "scale": size});
        json!({"graphics": {"disableCameraLight": true}, "platform": {"size": 9.0 * size, "position": at([0.0; 3])}, "objects": [
            {"type": "camera", "position": at([1.0, 5.0, 12.0]), "lookAt": at([0.0, 1.0, 0.0])},
            {"type": "light", "lightKind": "directional", "direction": [-1, -0.6, -0.4], "power": 1200},
            object("cube", -4.0), object("sphere", -1.3), object("mesh", 1.2), object("cone", 4.0),
        ]})
    };
    for method in [Method::Ray, Method::Raster] {
        let plain = draw(&world(1.0, 0.0), [240, 135], method);
        for (size, away) in [(1e-4, 0.0), (1e-4, 1e5), (1e6, 0.0), (1e6, 1e5)] {
            assert!(
                differing_pixels(&plain, &draw(&world(size, away), [240, 135], method), 1) <= 3,
                "{method:?}, {size}, {away}"
            );
        }
    }
}

#[test]
fn the_platform_loses_to_what_lies_in_its_plane() {
    let world = |platform: bool| {
        json!({"graphics": {"ambient": 1, "toneMap": "none", "background": "Yellow", "disableCameraLight": true},
            "platform": {"enabled": platform, "size": 5000}, "objects": [
            {"type": "camera", "position": [3, 4, 7], "lookAt": [0, 0, 0]},
            {"type": "flatpicture", "rotation": [std::f64::consts::FRAC_PI_2, 0.4, 0], "scale": 3, "color": "Blue"},
        ]})
    };
    for method in [Method::Ray, Method::Raster] {
        assert_eq!(draw(&world(true), [160, 90], method), draw(&world(false), [160, 90], method));
    }
}
