//! What `render`, `check`, `inspect`, `bench`, `new` and `schema` print and write.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_near, center};

const WORLD: &str = r#"{"objects": [
  {"id": 7, "type": "camera", "name": "front", "position": [0, 1, 10], "lookAt": [0, 1, 0]},
  {"id": 8, "type": "camera", "name": "Back", "position": [0, 1, -10], "rotation": [0, 1.5707963, 0]},
  {"id": 9, "type": "cube", "position": [0, 1, 0], "scale": [2, 1, 1], "color": "Red", "rotateSpeed": 0.5},
  {"id": 9, "type": "sphere", "position": [1, 2, 20], "radius": 2, "color": "0,0,255,128"}
]}"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/demo.json", WORLD);
    sandbox
}

#[test]
fn render_names_its_output_after_the_world() {
    let sandbox = sandbox();
    sandbox.run("render in/demo.json --set graphics.size=[40,30] --set objects.2.color=Green").quietly();
    let picture = sandbox.picture("demo.png");
    assert_eq!(picture.size().to_string(), "40x30");
    assert!(matches!(center(&picture), [0, 100..=255, 0, 255]));
}

#[test]
fn cameras_are_chosen_by_id_or_name() {
    let sandbox = sandbox();
    assert_eq!(sandbox.draw("in/demo.json"), sandbox.draw("in/demo.json --camera front"));
    assert_ne!(sandbox.draw("in/demo.json"), sandbox.draw("in/demo.json --camera auto"));
    let forward = |camera: &str| {
        sandbox.run(&format!("inspect in/demo.json --json --camera {camera}")).json()["camera"]["forward"]
            .clone()
    };
    assert_near(&forward("8"), &[0.0, 0.0, -1.0], 1e-6);
    assert_eq!(forward("8"), forward("back"));
    sandbox.run("render in/demo.json --camera side").ends(2, &["side", "7 front", "8 Back", "auto"]);
}

#[test]
fn inspect_says_what_is_where() {
    let sandbox = sandbox();
    let report = sandbox.run("inspect in/demo.json --json --size 200x100 --time 3.14159265").quietly().json();
    let cube = &report["objects"][2];
    let sphere = &report["objects"][3];
    assert_eq!(
        (&cube["id"], &cube["type"], &cube["color"], &cube["triangles"]),
        (&json!(9), &json!("cube"), &json!("#FF0000"), &json!(12))
    );
    assert_near(&cube["screen"], &[100.0, 50.0], 1e-9);
    assert_near(&cube["rotation"], &[0.0, std::f64::consts::FRAC_PI_2, 0.0], 1e-6);
    assert_near(&cube["bounds"]["max"], &[1.0, 2.0, 2.0], 1e-6);
    assert_eq!(
        (&sphere["id"], &sphere["screen"], &sphere["color"]),
        (&json!(10), &json!(null), &json!("#0000FF80"))
    );
    assert_near(&sphere["bounds"]["min"], &[-1.0, 0.0, 18.0], 1e-9);
    sandbox.run("inspect in/demo.json").ends(0, &["position", "front", "1, 2, 20"]);
}

#[test]
fn bench_reports_its_timings() {
    let report =
        sandbox().run("bench in/demo.json --json --size 32x32 --threads 3 --simd scalar").quietly().json();
    assert_eq!(
        (&report["triangles"], &report["threads"], &report["simd"]),
        (&json!(14), &json!(3), &json!("scalar"))
    );
    assert!(["load_ms", "build_ms", "frame_ms"].iter().all(|key| report[key].is_f64()));
}

#[test]
fn check_fails_on_warnings_only_when_strict() {
    let sandbox = sandbox();
    sandbox.write("typo.json", "{\n  \"platform\": {\"colour\": \"Red\"}\n}");
    sandbox.run("check in/demo.json --strict").quietly().ends(0, &["ok"]);
    sandbox.run("check in/demo.json typo.json").ends(0, &["warning: typo.json:2:16", "`colour`", "`color`"]);
    sandbox.run("check typo.json in/demo.json --strict").ends(2, &["typo.json: 1 warning", "demo.json: ok"]);
}

#[test]
fn a_new_world_is_clean_and_has_its_schema() {
    let sandbox = Sandbox::new();
    sandbox.run("new demo").quietly();
    sandbox.run("check demo/demo.json --strict").quietly();
    sandbox.draw("demo/demo.json");
    assert!(sandbox.text("demo/demo.json").contains("./rayster.schema.json"));
    assert_eq!(sandbox.text("demo/rayster.schema.json"), sandbox.run("schema").quietly().stdout);
    sandbox.write("mine.json", "precious").run("new mine.json").ends(2, &["mine.json"]);
    assert_eq!(sandbox.text("mine.json"), "precious");
}

#[test]
fn completions_and_the_manual_page_know_every_command() {
    for command in ["completions bash", "completions zsh", "completions fish", "man"] {
        Sandbox::new().run(command).quietly().ends(0, &["inspect", "turntable", "junit"]);
    }
}

#[test]
fn the_schema_describes_fields_and_the_docs_name_them_all() {
    fn keys(schema: &serde_json::Value, found: &mut Vec<String>) {
        found.extend(
            schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys().cloned()),
        );
        schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.values())
            .chain(schema.get("items"))
            .for_each(|inner| keys(inner, found));
    }
    let schema = Sandbox::new().run("schema").json();
    let beams = &schema["properties"]["objects"]["items"]["properties"]["beamCount"];
    assert_eq!((&beams["type"][0], &beams["minimum"]), (&json!("integer"), &json!(1.0)));

    let pages = std::fs::read_dir("docs")
        .unwrap()
        .flatten()
        .filter_map(|page| std::fs::read_to_string(page.path()).ok());
    let docs = pages.collect::<String>();
    let mut all = Vec::new();
    keys(&schema, &mut all);
    all.retain(|key| !docs.contains(&format!("`{key}`")));
    assert!(all.is_empty(), "not in the docs: {all:?}");
}

#[test]
fn no_id_gets_the_colour_of_nothing_the_platform_or_the_ground() {
    let sandbox = Sandbox::new();
    for (id, expected) in [
        (-1, "#400000"),
        ((1 << 24) - 1, "#400000"),
        ((1 << 23) - 2, "#21C887"),
        ((1 << 23) - 1, "#C00000"),
        (0, "#9E3779"),
        (-2, "#61C887"),
    ] {
        sandbox.write(
            "w.json",
            json!({"objects": [{"id": id, "type": "sphere", "position": [0, 1, 0]}]}).to_string(),
        );
        assert_eq!(sandbox.run("inspect w.json --json").json()["objects"][0]["idColor"], expected, "{id}");
        sandbox.draw("w.json --aov id");
        let [red, green, blue, _] = center(&sandbox.picture("drawn.id.png"));
        assert_eq!(format!("#{red:02X}{green:02X}{blue:02X}"), expected, "{id}");
    }
}

#[test]
fn picking_outside_the_picture_finds_nothing() {
    let inside_a_cube =
        r#"{"objects": [{"type": "camera", "position": [0, 1, 0]}, {"type": "cube", "scale": 9}]}"#;
    let world = rayster::World::from_json(inside_a_cube, &Default::default()).unwrap();
    let mut shot = rayster::Shot::default();
    shot.size = rayster::Size::new(8, 6).ok();
    let hits = [[0, 0], [7, 5], [8, 5], [7, 6], [u32::MAX; 2]]
        .map(|pixel| rayster::Renderer::new().pick(&world, &shot, pixel).unwrap().is_some());
    assert_eq!(hits, [true, true, false, false, false]);
}
