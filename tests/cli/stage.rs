//! The 2.5D stage.

use rayster::{Method, Picture};
use serde_json::{Value, json};

use crate::sandbox::{REPOSITORY, Sandbox, assert_near, draw};

fn inspect(world: &Value, time: f64) -> Value {
    let sandbox = Sandbox::new();
    sandbox
        .write("w.json", world.to_string())
        .run(&format!("inspect w.json --json --time {time}"))
        .quietly()
        .json()
}

/// A sprite with these fields.
fn sprite(mut fields: Value) -> Value {
    fields["type"] = "sprite".into();
    if fields.get("texture").is_none() {
        fields["text"] = "AB".into();
    }
    fields
}

fn on_stage(stage: Value, sprites: impl IntoIterator<Item = Value>) -> Value {
    json!({"graphics": {"background": "#204060"}, "stage": stage, "objects": sprites.into_iter().map(sprite).collect::<Vec<_>>()})
}

#[test]
fn a_million_updates_do_not_drift() {
    let world = on_stage(
        json!({}),
        [0.25, 0.1, -0.57].map(|speed| json!({"position": [100, 0, 0], "velocity": [speed, 0, 0]})),
    );
    let columns = |updates: u32| {
        let report = inspect(&world, f64::from(updates) / 100.0);
        [0, 1, 2].map(|index| report["objects"][index]["screen"][0].as_i64().unwrap())
    };
    assert_eq!([0, 1, 2, 3, 4].map(|updates| columns(updates)[0]), [100, 100, 100, 100, 101]);
    assert_eq!([9, 10, 29, 30].map(|updates| columns(updates)[1]), [100, 101, 102, 103]);
    assert_eq!(columns(999_999), [250_099, 100_099, -569_900]);
    assert_eq!(columns(1_000_000), [250_100, 100_100, -569_900]);
    assert_near(&inspect(&world, 10_000.0)["objects"][1]["position"], &[100_100.0, 0.0, 0.0], 1e-10);
}

#[test]
fn the_order_is_by_z_then_sort_id_then_file_and_stays_put() {
    let world = on_stage(
        json!({}),
        [
            json!({"id": 1, "space": "screen"}),
            json!({"id": 2, "position": [0, 0, 50.9], "velocity": [1, 3, -0.004]}),
            json!({"id": 3, "position": [0, 0, 50.1], "velocity": [-1, 0, 0.004]}),
            json!({"id": 4, "position": [0, 0, 50.5], "sortId": -1}),
            json!({"id": 5, "position": [0, 0, 99], "drawZ": -7}),
            json!({"id": 6, "position": [500, 20, 25]}),
            json!({"id": 7, "position": [500, 10, 30], "top": {"width": 9, "depth": 9, "height": 10}}),
            json!({"id": 8, "position": [500, 0, 60], "top": {"width": 40, "depth": 40, "height": 10}}),
            json!({"id": 9, "position": [500, 10, 40], "drawZ": 40}),
        ],
    );
    for frame in 0..20 {
        assert_eq!(inspect(&world, f64::from(frame) / 10.0)["drawOrder"], json!([5, 9, 4, 2, 3, 8, 7, 6, 1]));
    }
    let flat = json!({"top": {"width": 9, "depth": 9}});
    assert_eq!(
        inspect(&on_stage(json!({}), [flat.clone(), flat]), 1.0)["drawOrder"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn a_jump_lands_on_a_platform_and_keys_fire_once() {
    let keys = json!([{"time": 0.5, "velocity": {"y": 4}}, {"time": 1, "position": {"z": 500}}]);
    let mut world = on_stage(
        json!({"gravity": 0.25, "zMax": 110}),
        [json!({"position": [0, 0, 100], "velocity": [1, 0, 0], "gravity": true, "keyframes": keys})],
    );
    let platform = json!({"type": "cube", "position": [90, 10, 100], "scale": [30, 10, 10], "top": true});
    world["objects"].as_array_mut().unwrap().push(platform);
    for (time, position, base) in [
        (0.5, [50.0, 0.0, 100.0], 0.0),
        (0.51, [51.0, 4.0, 100.0], 0.0),
        (0.66, [66.0, 34.0, 100.0], 20.0),
        (1.2, [120.0, 20.0, 110.0], 20.0),
        (2.0, [200.0, 0.0, 110.0], 0.0),
    ] {
        let jumper = &inspect(&world, time)["objects"][0];
        assert_near(&jumper["position"], &position, 0.0);
        assert_eq!(jumper["base"], base, "at {time}");
    }
}

#[test]
fn frames_move_the_sprite_and_following_stops_at_the_levels_ends() {
    let animations = json!({"lunge": {"loop": false, "frames": [{"delay": 3}, {"delay": 2, "move": {"x": 5}}]}, "hop": {"frames": [{"delay": 1, "move": {"x": 10}}]}});
    let fighter = json!({"id": 1, "position": [20, 0, 9], "flip": true, "animations": animations, "keyframes": [{"time": 1, "animation": "hop", "flip": false}]});
    let world = on_stage(json!({"size": [100, 50], "follow": 1, "width": 300}), [fighter]);
    let column = |time: f64| inspect(&world, time)["objects"][0]["screen"][0].as_i64().unwrap();
    assert_eq!([0.02, 0.03, 1.0, 1.02, 1.1, 1.28].map(column), [20, 15, 15, 35, 50, 95]);
}

fn crop(picture: &Picture, [left, top]: [u32; 2], [width, height]: [u32; 2]) -> Vec<[u8; 4]> {
    (top..top + height)
        .flat_map(|y| (left..left + width).map(move |x| picture.pixel(x, y).unwrap()))
        .collect()
}

#[test]
fn a_clipped_sprite_matches_a_crop_of_the_whole_one() {
    for style in [
        json!({}),
        json!({"flip": true, "color": "#FF8040C0"}),
        json!({"scale": [1.5, -1.25, 1], "textureFilter": 1, "flip": true}),
        json!({"scale": 2, "colorKey": "White"}),
    ] {
        let at = |x: i32, y: i32, size: [u32; 2]| {
            let mut fields = style.clone();
            fields["texture"] = json!("compass.png");
            fields["offset"] = json!([16, 16]);
            fields["position"] = json!([x, 0, y]);
            draw(&on_stage(json!({}), [fields]), size, Method::Ray)
        };
        let whole = at(100, 100, [200, 200]);
        for (x, y) in [-15, -3, 0, 20, 37, 50].into_iter().flat_map(|x| [-15, 1, 33, 52].map(|y| (x, y))) {
            assert_eq!(
                at(x, y, [37, 41]).pixels(),
                crop(&whole, [100 - x, 100 - y].map(|edge| edge as u32), [37, 41]),
                "{style} at {x}, {y}"
            );
        }
    }
}

#[test]
fn sprites_keep_their_bytes_and_filtering_stays_within_the_rect() {
    let sheet = Picture::load(format!("{REPOSITORY}/textures/compass.png")).unwrap();
    let shown = |fields: Value| draw(&on_stage(json!({}), [fields]), [32, 32], Method::Ray);
    assert_eq!(shown(json!({"texture": "compass.png", "space": "screen"})).pixels(), sheet.pixels());
    let mirrored = shown(json!({"texture": "compass.png", "position": [16, 0, 32], "flip": true}));
    assert!(
        mirrored.pixels().chunks(32).zip(sheet.pixels().chunks(32)).all(|(a, b)| a.iter().eq(b.iter().rev()))
    );

    // Red is E0483C. At half opacity over 204060, with its green halved, that is 80324E.
    let corner = json!([{"rect": [14, 0, 2, 2]}]);
    let enlarged = shown(
        json!({"texture": "compass.png", "space": "screen", "frames": corner, "scale": 16, "textureFilter": 1, "color": "#FF80FF80"}),
    );
    assert!(
        enlarged.pixels().iter().all(|pixel| *pixel == [0x80, 0x32, 0x4E, 255]),
        "{:?}",
        enlarged.pixels()[31]
    );
}

#[test]
fn sprites_pass_behind_in_front_of_and_over_a_solid() {
    for method in [Method::Ray, Method::Raster] {
        let is_seen = |position: [f64; 3], pixel: [u32; 2]| {
            let mut world = on_stage(
                json!({}),
                [json!({"texture": "compass.png", "position": position, "color": "Black"})],
            );
            world["objects"]
                .as_array_mut()
                .unwrap()
                .push(json!({"type": "cube", "position": [50, 10, 50], "scale": 10}));
            draw(&world, [100, 100], method).pixel(pixel[0], pixel[1]) == Some([0, 0, 0, 255])
        };
        assert!(!is_seen([50.0, 0.0, 39.0], [50, 30]) && is_seen([50.0, 0.0, 39.0], [50, 19]), "behind");
        assert!(is_seen([50.0, 0.0, 60.0], [50, 50]), "touching the front");
        assert!(is_seen([50.0, 20.0, 50.0], [50, 29]), "on top");
    }
}

#[test]
fn what_is_far_away_is_just_off_screen() {
    let far = [[3e38, 0.0, 9.0], [-3e38, 3e38, -3e38], [9.0, -3e38, 3e38]];
    let mut world = on_stage(
        json!({}),
        far.map(|position| json!({"position": position, "velocity": position, "shadow": true})),
    );
    world["objects"].as_array_mut().unwrap().push(json!({"type": "cube", "position": far[0]}));
    assert!(
        draw(&world, [20, 20], Method::Raster).pixels().iter().all(|pixel| *pixel == [0x20, 0x40, 0x60, 255])
    );
    assert_eq!(inspect(&world, 0.0)["objects"][0]["screen"][0], 3e38);
}

#[test]
fn zoom_enlarges_the_finished_picture_on_any_machine() {
    let sandbox = Sandbox::new();
    let render = |flags: &str| {
        let mut command = sandbox.command(&format!("render -o out.png --time 2.5 {flags}"));
        assert!(command.arg(format!("{REPOSITORY}/scenes/brawler.json")).status().unwrap().success());
        sandbox.picture("out.png")
    };
    let small = render("--set stage.zoom=1 --simd scalar --threads 1");
    let large = render("--threads 7");
    assert_eq!(large.size().to_string(), "960x600");
    assert!((0..600).all(|y| (0..960).all(|x| large.pixel(x, y) == small.pixel(x / 3, y / 3))));
}

#[test]
fn mistakes_are_located() {
    let sandbox = Sandbox::new();
    let check = |stage: &str, fields: &str| {
        let world = format!(
            "{{\"stage\": {stage}, \"objects\": [\n{{\"type\": \"sprite\", \"texture\": \"a.png\"{fields}}}]}}"
        );
        sandbox.copy("textures/compass.png", "textures/a.png").write("w.json", world).run("check w.json")
    };
    check("null", "").ends(2, &["w.json:2:1", "`stage`"]);
    check("{}", r#", "frames": [{"rect": [16, 0, 17, 8]}]"#).ends(2, &["w.json:2:60", "32x32"]);
    check("{}", r#", "frames": [{"delay": 0}]"#).ends(2, &["w.json:2:61", "`delay`"]);
    check("{}", r#", "animations": {"walk": {}}, "animation": "wakl""#).ends(2, &["w.json:2:", "`walk`"]);
    check(r#"{"zMin": 5, "zMax": 4}"#, "").ends(2, &["w.json:1:20", "`zMax`"]);
    check(r#"{"zoom": 99}"#, "").ends(2, &["`zoom`", "16384"]);
    check(r#"{"follow": 8}"#, "").ends(2, &["id 8"]);
    check("{}", "").ends(0, &["warning: w.json:2:1", "off screen"]);
    check("{}", r#", "position": [9, 0, 1]"#).quietly();
}

#[test]
fn a_lone_key_is_an_event_for_a_sprite_and_is_held_for_a_solid() {
    let keys = json!([{"time": 2, "visible": false}]);
    let mut world = on_stage(json!({}), [json!({"keyframes": keys})]);
    world["objects"].as_array_mut().unwrap().push(json!({"type": "cube", "keyframes": keys}));
    let visible = |time: f64| [0, 1].map(|index| inspect(&world, time)["objects"][index]["visible"] == true);
    assert_eq!([1.0, 3.0].map(visible), [[true, false], [false, false]]);
}

#[test]
fn a_flipped_sprite_is_the_exact_mirror_at_any_scale() {
    for (scale, filter) in
        [0.3, 0.5, 1.0, 1.1, 1.5, 2.5].into_iter().flat_map(|scale| [(scale, 0), (scale, 1)])
    {
        for offset in [[5.0, 5.0], [2.5, 0.5]] {
            let shown = |signs: [f64; 2], flip: bool| {
                let fields = json!({
                    "texture": "compass.png", "frames": [{"rect": [9, 3, 13, 11]}], "position": [40, 0, 40], "offset": offset,
                    "scale": [scale * signs[0], scale * signs[1], 1], "flip": flip, "textureFilter": filter,
                });
                draw(&on_stage(json!({}), [fields]), [80, 80], Method::Ray)
            };
            let plain = shown([1.0, 1.0], false);
            let rows = || plain.pixels().chunks(80);
            let mirrored: Vec<_> = rows().flat_map(|row| row.iter().rev().copied()).collect();
            let upside_down: Vec<_> = rows().rev().flatten().copied().collect();
            let case = format!("scale {scale}, filter {filter}, offset {offset:?}");
            assert!(shown([1.0, 1.0], true).pixels() == mirrored, "{case}");
            assert!(shown([-1.0, 1.0], false).pixels() == mirrored, "{case}");
            assert!(shown([1.0, -1.0], false).pixels() == upside_down, "{case}");
        }
    }
}

#[test]
fn a_ragged_text_is_drawn_like_the_same_text_padded_with_spaces() {
    let lines = [
        "A long first line, which is much wider than the rest",
        "",
        "g",
        "█",
        "█q",
        "",
        "",
        "",
        "_",
        "",
        "Z",
    ];
    let padded = lines.map(|line| format!("{line:60}"));
    for style in [
        json!({}),
        json!({"scale": 2.5, "textureFilter": 1, "color": "#FF8040C0"}),
        json!({"scale": [1.5, -0.75, 1], "textureFilter": 1, "flip": true}),
        json!({"scale": 1.7, "frames": [{"rect": [3, 22, 30, 60]}]}),
    ] {
        let shown = |text: String| {
            let mut fields = style.clone();
            fields["space"] = json!("screen");
            fields["position"] = json!([60, 80, 0]);
            fields["offset"] = json!([4, 30]);
            let mut world = on_stage(json!({}), [fields]);
            world["objects"][0]["text"] = text.into();
            draw(&world, [160, 200], Method::Ray)
        };
        assert!(shown(lines.join("\n")) == shown(padded.join("\n")), "{style}");
    }
}
