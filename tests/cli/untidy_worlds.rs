//! An ordinary but untidy world gives the picture of a clean one.

use rayster_world::format::Document;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const CLEAN: &str = r##"{
  "graphics": {"shadows": true},
  "objects": [
    {"type": "cube", "position": [2, 1, 0], "color": "#FF0000"},
    {"type": "sphere", "position": [-1, 1, 0], "texture": "art/café.png", "textureFilter": 1},
    {"type": "light", "lightKind": "area", "position": [0, 6, 4]}
  ]
}"##;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("clean.json", CLEAN).copy("textures/compass.png", "textures/art/café.png");
    sandbox
}

#[test]
fn spellings() {
    let sandbox = sandbox();
    let clean = sandbox.draw("clean.json");
    for (tidy, untidy) in [
        ("lightKind", "Light_Kind"),
        ("\"area\"", "\" AREA \""),
        ("true", "\"True\""),
        ("[2, 1, 0]", r#"{"X": "2", "y": 1.0}"#),
        ("\"#FF0000\"", "\"ff0000\""),
        ("\"#FF0000\"", "\"#F00\""),
        ("\"#FF0000\"", "\" red\""),
        ("\"#FF0000\"", "\"255, 0, 0\""),
        ("\"#FF0000\"", "[255, 0, 0, 255]"),
        ("\"#FF0000\"", r##""#FF0000", "texture": "", "mesh": null, "radius": -1, "coneShape": "star","##),
        (": 1}", ": \"Bilinear\"} /* filtered */"),
        (": 1}", ": 1.0}"),
        ("4]}", "4],}, // the last"),
        ("art/café.png", "ART\\\\CAFÉ.PNG"),
        ("\n", "\r\n"),
        ("\n", " // a comment\r"),
    ] {
        assert!(CLEAN.contains(tidy));
        assert_eq!(
            sandbox.write("untidy.json", CLEAN.replace(tidy, untidy)).draw("untidy.json"),
            clean,
            "{untidy}"
        );
    }
}

#[test]
fn encodings() {
    let sandbox = sandbox();
    let clean = sandbox.draw("clean.json");
    let marked = format!("\u{FEFF}{CLEAN}");
    let wide =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let mut files = vec![marked.clone().into_bytes(), CLEAN.chars().map(|c| c as u8).collect()];
    files.extend(
        [CLEAN, &marked]
            .into_iter()
            .flat_map(|text| [wide(text, u16::to_le_bytes), wide(text, u16::to_be_bytes)]),
    );
    for (index, file) in files.iter().enumerate() {
        assert_eq!(sandbox.write("untidy.json", file).draw("untidy.json"), clean, "encoding {index}");
    }
}

#[test]
fn assets_are_found_above_the_world_or_in_a_given_folder() {
    let sandbox = sandbox();
    let clean = sandbox.draw("clean.json");
    assert_eq!(sandbox.write("a/b/c/w.json", CLEAN).draw("a/b/c/w.json"), clean);
    sandbox.write("a/b/c/d/w.json", CLEAN).run("render a/b/c/d/w.json").ends(2, &["café.png", "looked for"]);
    assert_eq!(sandbox.draw("a/b/c/d/w.json --assets ."), clean);
}

#[test]
fn images_are_recognised_by_content() {
    use image::{DynamicImage, ImageFormat};
    let sandbox = sandbox();
    let stripes =
        DynamicImage::from(image::GrayImage::from_fn(16, 16, |x, _| [if x < 8 { 40 } else { 200 }].into()));
    let draw = |image: DynamicImage, format: ImageFormat| {
        image.save_with_format(sandbox.path("textures/art/café.png"), format).unwrap();
        sandbox.draw("clean.json")
    };
    let expected = draw(stripes.clone(), ImageFormat::Png);
    for format in [ImageFormat::Jpeg, ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::Gif] {
        assert_eq!(
            crate::sandbox::differing_pixels(&draw(stripes.to_rgb8().into(), format), &expected, 2),
            0,
            "{format:?}"
        );
    }
    for deep in [stripes.to_luma_alpha16().into(), stripes.to_rgb16().into(), stripes.to_rgba8().into()] {
        assert_eq!(draw(deep, ImageFormat::Png), expected);
    }
}

#[test]
fn settings_apply_in_order_and_to_their_own_shot_alone() {
    let sandbox = Sandbox::new();
    let shots = json!([{"size": [32, 18], "set": {"objects.0.color": "Red"}}, {"size": [32, 18], "set": {"objects.0.scale": 2}}]);
    sandbox.write("w.json", json!({"objects": [{"type": "cube"}], "tests": shots}).to_string());
    sandbox.run("test --update").ends(0, &[]);
    let replaced =
        r#"--set objects.0.color=Red --set objects.0={"Scale":3,"type":"cube"} --set objects.0.scale=2"#;
    for (shot, flags) in ["--set objects.0.color=Red", replaced].into_iter().enumerate() {
        sandbox.run(&format!("render w.json --size 32x18 -o out.png {flags}")).quietly();
        assert_eq!(sandbox.picture(&format!("references/w.{shot}.png")), sandbox.picture("out.png"));
    }
}

#[test]
fn setting_one_component_keeps_the_others() {
    let sandbox = Sandbox::new();
    for (written, step, expected) in [
        ("", "y", [1.0, 2.0, 1.0]),
        (r#", "scale": null"#, "1", [1.0, 2.0, 1.0]),
        (r#", "scale": 3"#, "Y", [3.0, 2.0, 3.0]),
        (r#", "Scale": "3""#, "z", [3.0, 3.0, 2.0]),
        (r#", "scale": [3, 4, 5]"#, "x", [2.0, 4.0, 5.0]),
        (r#", "scale": {"X": 3, "Y": 4}"#, "1", [3.0, 2.0, 0.0]),
    ] {
        sandbox.write("w.json", format!(r#"{{"objects": [{{"type": "cube"{written}}}]}}"#));
        let report =
            sandbox.run(&format!("inspect w.json --json --set objects.0.scale.{step}=2")).quietly().json();
        crate::sandbox::assert_near(&report["objects"][0]["scale"], &expected, 0.0);
    }

    let world = r#"{"graphics": {"size": "64x32"}, "objects": [{"type": "light", "keyframes": [{}]}], "map": {
        "definitions": {"x": {"model": {"type": "cube"}}}, "placements": [{"definition": "x", "position_2d": [3, 4]}]}}"#;
    for (path, step, expected) in [
        ("objects.0.direction", "x", json!([2.0, -1.0, 0.0])),
        ("objects.0.keyframes.0.scale", "x", json!([2.0, 1.0, 1.0])),
        ("objects.0.keyframes.0.velocity", "0", json!({"x": 2.0})),
        ("platform.textureScale", "y", json!([1.0, 2.0])),
        ("graphics.size", "0", json!([2.0, 32.0])),
        ("stage.size", "y", json!([320.0, 2.0])),
        ("map.definitions.x.model.scale", "z", json!([1.0, 1.0, 2.0])),
        ("map.placements.0.position_2d", "z", json!([3.0, 2.0])),
    ] {
        let mut document = Document::parse("w.json".as_ref(), world.into()).unwrap();
        document.apply(&format!("{path}.{step}=2").parse().unwrap()).unwrap();
        assert_eq!(document.value(path), Some(expected), "{path}");
    }

    sandbox.write(
        "w.json",
        r#"{"stage": {}, "objects": [{"type": "sprite", "text": "A", "position": [9, 0, 20]}]}"#,
    );
    sandbox.run("check w.json --set objects.0.offset.x=2").ends(2, &["set both"]);
    sandbox.run("check w.json --set objects.0.offset.x=2 --set objects.0.offset.y=2").ends(0, &[]);
}

#[test]
fn what_another_editor_can_save_opens_with_a_warning() {
    let world = |object: &Value, joint: &Value| {
        let mut second = json!({"Id": 2, "Type": "sphere", "Position": [3, 2, 0], "Gravity": true});
        second.as_object_mut().unwrap().extend(object.as_object().cloned().unwrap_or_default());
        let first = json!({"Id": 1, "Type": "cube", "Position": [0, 3, 0], "Gravity": true});
        json!({"Physics": {"GravityEnabled": true}, "Objects": [first, second], "Joints": [joint]})
            .to_string()
    };
    let sandbox = Sandbox::new();
    let same = |saved: String, repaired: String, warning: &str| {
        let render = "render w.json --size 48x27 --time 0.6 -o w.png";
        sandbox.write("w.json", &saved).run(render).ends(0, &["warning: w.json:1:", warning]);
        let picture = sandbox.picture("w.png");
        sandbox.write("w.json", repaired).run(render).ends(0, &[]);
        assert!(picture == sandbox.picture("w.png"), "{saved}");
    };
    let spot = |key: &str, value: Value| json!({"Type": "light", "LightKind": "spot", key: value});
    let follower = |id: i64| json!({"Type": "camera", "CameraKind": "follow", "FollowTargetId": id});
    for (saved, repaired, warning) in [
        (follower(7), follower(-1), "no object has the id 7, so this camera follows"),
        (spot("Direction", json!([0, 0, 0])), spot("Direction", json!([0, -1, 0])), "straight down"),
        (spot("BeamCount", json!(0)), spot("BeamCount", json!(1)), "so 1 is used"),
        (spot("ConeAngle", json!(200)), spot("ConeAngle", json!(180)), "so 180 is used"),
        (spot("Power", json!(-5)), spot("Power", json!(0)), "`power` is -5"),
        (json!({"Mass": -2}), json!({"Mass": 1}), "`mass` above 0, so 1 is used"),
        (json!({"Restitution": 1.5}), json!({"Restitution": 1}), "`restitution` is 1.5"),
        (json!({"Scale": 0}), json!({"Scale": 0, "Gravity": false}), "gravity doesn't move"),
        (json!({"Radius": -1}), json!({"Radius": 0, "Gravity": false}), "`radius` is -1"),
    ] {
        same(world(&saved, &Value::Null), world(&repaired, &Value::Null), warning);
    }
    let hinge = |limits: [f64; 2]| {
        json!({"Kind": "hinge", "BodyB": 1, "AnchorA": [2, 3, 0], "AnchorB": [2, 0, 0], "Axis": [0, 0, 1],
            "LimitEnabled": true, "LowerLimit": limits[0], "UpperLimit": limits[1]})
    };
    for (saved, repaired, warning) in [
        (json!({"BodyA": 1, "BodyB": 7}), Value::Null, "no object has the id 7, so this joint is ignored"),
        (json!({"BodyA": 1, "BodyB": 1}), Value::Null, "the same object"),
        (json!({"BodyA": 1, "AnchorB": [0, 1e12, 0]}), Value::Null, "1e9"),
        (hinge([0.3, -0.1]), hinge([-0.1, 0.3]), "swapped"),
    ] {
        same(world(&Value::Null, &saved), world(&Value::Null, &repaired), warning);
    }
    let joint = hinge([0.0; 2]);
    same(world(&json!({"Id": 1}), &joint), world(&Value::Null, &joint), "the id 1, so the first is used");

    sandbox.write("w.json", r#"{"platform": {"size": -1}}"#).run("check w.json").ends(0, &["so 0 is used"]);
    sandbox.run("check w.json --set platform.size=-2").ends(2, &["`size` can't be -2"]);
    sandbox.write("w.json", r#"{"stage": {"follow": 7}}"#).run("check w.json").ends(2, &["id 7"]);
}
