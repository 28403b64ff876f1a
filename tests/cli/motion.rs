//! Keyframes against their formulas, and physics against mechanics.

use serde_json::{Value, json};

use crate::sandbox::{REPOSITORY, Sandbox, assert_near};

const G: f64 = 9.8;

/// The objects of a world at a time.
fn objects_at(world: &Value, time: f64) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("w.json", world.to_string()).copy("models/vase.obj", "models/vase.obj");
    sandbox.run(&format!("inspect w.json --json --time {time}")).quietly().json()["objects"].take()
}

fn component(object: &Value, field: &str, axis: usize) -> f64 {
    object[field][axis].as_f64().unwrap()
}

fn falling(objects: Value, joints: Value) -> Value {
    json!({"physics": {"gravityEnabled": true}, "platform": {"size": 200}, "objects": objects, "joints": joints})
}

#[track_caller]
fn assert_about(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}

#[test]
fn each_field_is_interpolated_between_its_own_keyframes() {
    let world = json!({"objects": [
        {"type": "cube", "keyframes": [
            {"time": 5, "position": [8, 4, 0], "color": "#FF0000"},
            {"time": 1, "position": [0, 0, 0], "color": "#0000FF", "visible": true},
            {"time": 2, "scale": 1, "easing": "smooth", "visible": false},
            {"time": 6, "scale": [33, 1, 1]},
        ]},
        {"type": "light", "loop": true, "keyframes": [{"time": 0, "power": 10, "easing": "step"}, {"time": 1, "power": 20}, {"time": 2, "power": 40}]},
    ]});
    let objects = objects_at(&world, 3.0);
    assert_near(&objects[0]["position"], &[4.0, 2.0, 0.0], 1e-9);
    assert_near(&objects[0]["scale"], &[6.0, 1.0, 1.0], 1e-9);
    assert_eq!((&objects[0]["color"], &objects[0]["visible"]), (&json!("#800080"), &json!(false)));
    assert_near(&objects_at(&world, 0.0)[0]["position"], &[0.0, 0.0, 0.0], 0.0);
    assert_near(&objects_at(&world, 99.0)[0]["position"], &[8.0, 4.0, 0.0], 0.0);
    assert_eq!(
        [0.9, 1.5, 4.9, 7.5].map(|time| objects_at(&world, time)[1]["power"].as_f64().unwrap()),
        [10.0, 30.0, 10.0, 30.0]
    );
}

#[test]
fn bodies_land_on_their_exact_shape_at_any_scale() {
    for (size, away) in [(1.0, 0.0), (0.01, 0.0), (10.0, 1e6)] {
        let body = |kind: &str, x: f64| json!({"type": kind, "mesh": "vase", "position": [away + x * size, 2.0 * size, 0], "scale": size, "gravity": true});
        let mut world = falling(
            json!([body("sphere", 0.0), body("cone", 3.0), body("pyramid", 6.0), body("mesh", 9.0)]),
            json!([]),
        );
        world["platform"] = json!({"size": 20.0 * size, "position": [away, 0, 0]});
        for (object, height) in objects_at(&world, 6.0).as_array().unwrap().iter().zip([1.0, 1.0, 1.0, 0.0]) {
            assert_about(component(object, "position", 1) / size, height, 0.03);
        }
    }
    let ghost = falling(
        json!([{"type": "cube", "position": [0, 2, 0], "gravity": true, "collides": false}]),
        json!([]),
    );
    assert_about(
        component(&objects_at(&ghost, 2.004)[0], "position", 1),
        2.0 - G * 2.004 * 2.004 / 2.0,
        0.03,
    );
}

#[test]
fn a_block_holds_or_slides_by_its_friction() {
    let (sine, cosine) = libm::sincos(0.4);
    let slid = |friction: f64| {
        let world = falling(
            json!([
                {"type": "cube", "position": [-0.75 * sine, 20.0 + 0.75 * cosine, 0], "rotation": [0, 0, 0.4], "scale": [0.5, 0.25, 0.5], "gravity": true, "friction": friction},
                {"type": "cube", "position": [0, 20, 0], "rotation": [0, 0, 0.4], "scale": [30, 0.5, 3], "friction": 1},
            ]),
            json!([]),
        );
        (-0.75 * sine - component(&objects_at(&world, 2.0)[0], "position", 0)) / cosine
    };
    // The slope is 0.423, and coefficients combine as a geometric mean.
    assert_about(slid(0.46 * 0.46), 0.0, 0.02);
    assert_about(slid(0.3 * 0.3), G * (sine - 0.3 * cosine) * 2.0, 0.08);
}

#[test]
fn a_rolling_ball_stops_where_it_should() {
    let world = |rolling: f64| {
        let ball =
            json!({"type": "sphere", "position": [0, 1, 0], "gravity": true, "rollingFriction": rolling});
        let pusher = json!({"type": "cube", "friction": 0, "keyframes": [{"time": 0, "position": [-2.01, 1, 0]}, {"time": 2, "position": [2, 1, 0]}]});
        falling(json!([ball, pusher]), json!([]))
    };
    let x = |rolling: f64, time: f64| component(&objects_at(&world(rolling), time)[0], "position", 0);
    let speed = x(0.05, 3.5) - x(0.05, 2.5);
    let braking = 0.05 * G / 1.4;
    assert_about(x(0.05, 15.0) - x(0.05, 3.0), speed * speed / (2.0 * braking), 0.2);
    assert!(speed > 1.0 && x(0.05, 15.0) == x(0.05, 3000.0));
    assert!(x(0.0, 15.0) > x(0.0, 14.0) + 1.5);
}

#[test]
fn a_ball_bounces_by_its_restitution() {
    let mut world = falling(
        json!([{"type": "sphere", "position": [0, 5.9, 0], "gravity": true, "restitution": 1}]),
        json!([]),
    );
    world["physics"]["restitution"] = 0.25.into();
    assert_about(component(&objects_at(&world, 1.5)[0], "position", 1), 1.0 + 4.9 / 4.0, 0.08);
}

/// A bar of mass 1 that sticks out along +X from a hinge 1 from its centre.
fn hinged(fields: Value) -> Value {
    let mut joint =
        json!({"kind": "hinge", "bodyB": 1, "anchorA": [0, 9, 0], "anchorB": [-1, 0, 0], "axis": [0, 0, 1]});
    joint.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    falling(
        json!([{"id": 1, "type": "cube", "position": [1, 9, 0], "scale": [1, 0.1, 0.1], "gravity": true}]),
        json!([joint]),
    )
}

fn hinge_angle(world: &Value, time: f64) -> f64 {
    let bar = &objects_at(world, time)[0];
    libm::atan2(component(bar, "position", 1) - 9.0, component(bar, "position", 0))
}

#[test]
fn a_hinge_stays_within_its_limits() {
    let world = hinged(json!({"limitEnabled": true, "lowerLimit": -0.5, "upperLimit": 0.2}));
    assert!((1..20).all(|step| (-0.52..0.01).contains(&hinge_angle(&world, f64::from(step) * 0.05))));
    assert_about(hinge_angle(&world, 4.0), -0.5, 0.01);
    let driven = hinged(
        json!({"limitEnabled": true, "lowerLimit": -0.1, "upperLimit": 4, "motorEnabled": true, "motorTargetSpeed": 2, "maxMotorTorque": 50}),
    );
    assert_about(hinge_angle(&driven, 4.0), 4.0 - std::f64::consts::TAU, 0.02);
}

#[test]
fn a_motor_reaches_its_speed_only_if_its_torque_allows() {
    let motor = |torque: f64| {
        hinged(json!({"motorEnabled": true, "motorTargetSpeed": 0.5, "maxMotorTorque": torque}))
    };
    // Holding the bar level takes a torque of 9.8.
    assert_about(hinge_angle(&motor(12.0), 3.0) - hinge_angle(&motor(12.0), 2.0), 0.5, 0.01);
    assert!(hinge_angle(&motor(8.0), 0.5) < -0.1);
}

#[test]
fn jointed_bodies_collide_only_if_asked() {
    let height = |collide: bool| {
        let objects = json!([{"id": 1, "type": "sphere", "position": [0, 12, 0], "gravity": true}, {"id": 2, "type": "cube", "position": [0, 9, 0]}]);
        let slack = json!({"kind": "distance", "bodyA": 2, "bodyB": 1, "anchorA": [0, 9, 0], "restLength": 6, "springEnabled": true, "frequency": 0.25, "dampingRatio": 1, "collide": collide});
        component(&objects_at(&falling(objects, json!([slack])), 9.0)[0], "position", 1)
    };
    assert_about(height(true), 11.0, 0.02);
    assert_about(height(false), 12.0 - G / (std::f64::consts::FRAC_PI_2 * std::f64::consts::FRAC_PI_2), 0.03);
}

#[test]
fn a_rod_is_assembled_keeps_its_length_and_follows_a_moving_anchor() {
    let lamp = json!({"id": 2, "type": "light", "keyframes": [{"time": 0, "position": [0, 9, 0]}, {"time": 4, "position": [4, 9, 0]}]});
    let ball = json!({"id": 1, "type": "sphere", "position": [20, 9, 0], "gravity": true, "mass": 500});
    let world =
        falling(json!([ball, lamp]), json!([{"kind": "distance", "bodyA": 2, "bodyB": 1, "restLength": 3}]));
    assert_near(&objects_at(&world, 0.0)[0]["position"], &[3.0, 9.0, 0.0], 1e-9);
    for time in [0.5, 1.0, 2.7, 6.0] {
        let objects = objects_at(&world, time);
        let [x, y] = [0, 1]
            .map(|axis| component(&objects[0], "position", axis) - component(&objects[1], "position", axis));
        assert_about((x * x + y * y).sqrt(), 3.0, 0.02);
    }
}

#[test]
fn a_follow_camera_tracks_a_falling_body() {
    let camera =
        json!({"type": "camera", "position": [3, 5, 9], "cameraKind": "follow", "followTargetId": 1});
    let world = falling(
        json!([{"id": 1, "type": "cube", "position": [0, 20, 0], "gravity": true}, camera]),
        json!([]),
    );
    assert_near(&objects_at(&world, 1.3)[0]["screen"], &[640.0, 360.0], 1e-6);
}

#[test]
fn what_cannot_be_simulated_is_refused() {
    let sandbox = Sandbox::new();
    let body = |more: &str| {
        format!(
            r#"{{"physics": {{"gravityEnabled": true}}, "objects": [{{"id": 1, "type": "cube", "gravity": true{more}]}}"#
        )
    };
    for (more, words) in [
        (r#", "keyframes": [{"position": [0, 1, 0]}]}"#, ["w.json:1:", "dynamic body"]),
        (r#", "keyframes": [{"rotation": [0, 1, 0]}]}"#, ["w.json:1:", "dynamic body"]),
    ] {
        sandbox.write("w.json", body(more)).run("check w.json").ends(2, &words);
    }
    sandbox.write("w.json", body("}")).run("render w.json --time 3601").ends(2, &["3600"]);
    sandbox.run("render w.json --frames 0..200000").ends(2, &["3600"]);
}

#[test]
fn the_library_gives_the_same_frame_in_any_order() {
    let load = || rayster::World::load(format!("{REPOSITORY}/scenes/joints.json")).unwrap();
    let draw = |world: &rayster::World, time: f64| {
        let mut shot = rayster::Shot::default();
        shot.size = rayster::Size::new(160, 90).ok();
        shot.samples = Some(1);
        shot.time = time;
        rayster::Renderer::new().render(world, &shot).unwrap()
    };
    let world = load();
    for time in [2.0, 1.004, 1.0, 0.0, 2.5] {
        assert_eq!(draw(&world, time), draw(&load(), time), "{time}");
    }
}

/// The heights of a world's dynamic bodies at a time, with `floor.obj` as a flat mesh of these two faces.
fn heights_over_floor(world: &Value, faces: &str, time: f64) -> Vec<f64> {
    let sandbox = Sandbox::new();
    let floor = format!("v -40 0 -40\nv -40 0 40\nv 40 0 40\nv 40 0 -40\n{faces}\n");
    sandbox.write("w.json", world.to_string()).write("models/floor.obj", floor);
    let report = sandbox.run(&format!("inspect w.json --json --time {time}")).quietly().json();
    let objects = report["objects"].as_array().unwrap().iter().zip(world["objects"].as_array().unwrap());
    objects
        .filter(|(_, written)| written["gravity"] == true)
        .map(|(object, _)| component(object, "position", 1))
        .collect()
}

#[test]
fn fast_bodies_stop_on_a_thin_moving_shelf() {
    let rising = json!([{"time": 0, "position": [0, -7, 0]}, {"time": 6, "position": [0, 5, 0]}]);
    for (shelf, top) in [
        (json!({"type": "cube", "position": [0, 5, 0], "scale": [9, 0.01, 9], "rotateSpeed": 0.02}), 5.01),
        (json!({"type": "cube", "scale": [9, 0.01, 9], "keyframes": rising}), 5.01),
        (json!({"mesh": "floor", "position": [0, 5, 0], "rotateSpeed": 0.02}), 5.0),
    ] {
        for kind in ["sphere", "cube", "cylinder"] {
            let body = |x: i32| json!({"type": kind, "position": [x, 30 + 3 * x, 2], "scale": 0.04, "gravity": true});
            let mut world = falling((-3..3).map(body).chain([shelf.clone()]).collect(), json!([]));
            world["platform"] = json!({"enabled": false});
            for height in heights_over_floor(&world, "f 1 2 3\nf 1 3 4", 7.0) {
                assert_about(height, top + 0.04, 0.005);
            }
        }
    }
}

#[test]
fn thin_slabs_rest_on_the_inner_edges_of_meshes_terrain_and_decks() {
    let slab = |index: i32| {
        let along = f64::from(index) * 6.0 - 21.0;
        let tilt = [0.05 * f64::from(index), f64::from(index), 0.6];
        json!({"type": "cube", "position": [along, 8 + 3 * index, along], "rotation": tilt, "scale": [1, 0.01, 1], "gravity": true})
    };
    let mut on_mesh = falling((0..8).map(slab).chain([json!({"mesh": "floor"})]).collect(), json!([]));
    on_mesh["platform"] = json!({"enabled": false});
    let on_map = |map: Value| json!({"physics": {"gravityEnabled": true}, "map": map, "objects": (0..8).map(slab).collect::<Value>()});
    let deck = json!([{"id": 1, "tiles": [{"from": [-64, -64], "to": [63, 63], "height": 2}]}]);
    for (world, faces, floor) in [
        (on_mesh.clone(), "f 1 2 3\nf 1 3 4", 0.0),
        (on_mesh.clone(), "f 3 2 1\nf 4 3 1", 0.0),
        (on_mesh, "f 1 2 3\nf 4 3 1", 0.0),
        (on_map(json!({})), "", 0.0),
        (on_map(json!({"height_layers": deck})), "", 2.0),
    ] {
        for height in heights_over_floor(&world, faces, 8.0) {
            assert_about(height, floor + 0.01, 0.005);
        }
    }
}
