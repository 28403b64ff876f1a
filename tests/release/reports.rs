//! The keys and value types of the JSON reports, and the JUnit attributes. More may be added.

use serde_json::{Value, json};

use crate::commands::with_two_pictures;
use crate::stored::stored;

/// Asserts that a report has a shape. A string in the shape names a type, a list of one shape stands for any
/// list that isn't empty, and a longer list is matched item by item.
#[track_caller]
fn assert_shape(found: &Value, shape: &Value) {
    compare(found, shape, "report");
}

#[track_caller]
fn compare(found: &Value, shape: &Value, path: &str) {
    match shape {
        Value::Object(keys) => {
            for (key, shape) in keys {
                let Some(value) = found.get(key) else { panic!("{path} has no `{key}`: {found}") };
                compare(value, shape, &format!("{path}.{key}"));
            }
        }
        Value::Array(shapes) => {
            let items = found.as_array().map_or(&[][..], Vec::as_slice);
            let fits = if shapes.len() == 1 { !items.is_empty() } else { items.len() == shapes.len() };
            assert!(fits, "{path} is {found}, not {shape}");
            for (index, (item, shape)) in items.iter().zip(shapes.iter().cycle()).enumerate() {
                compare(item, shape, &format!("{path}.{index}"));
            }
        }
        _ => {
            let fits = match shape.as_str() {
                Some("string") => found.is_string(),
                Some("boolean") => found.is_boolean(),
                Some("integer") => found.is_i64(),
                Some("number") => found.is_number(),
                _ => found == shape,
            };
            assert!(fits, "{path} is {found}, not {shape}");
        }
    }
}

const VECTOR: [&str; 3] = ["number"; 3];
const PAIR: [&str; 2] = ["integer"; 2];

fn inspect(world_and_flags: &str) -> Value {
    stored().run(&format!("inspect --json worlds/{world_and_flags}")).ends(0, &[]).json()
}

fn object(report: &Value, id: i64) -> &Value {
    report["objects"].as_array().unwrap().iter().find(|object| object["id"] == id).unwrap()
}

#[test]
fn inspect_reports_every_world_and_object() {
    let shape = json!({
        "name": "string", "time": "number", "size": PAIR, "camera": {"position": VECTOR, "forward": VECTOR},
        "objects": [{
            "id": "integer", "name": "string", "type": "string", "position": VECTOR, "rotation": VECTOR,
            "scale": VECTOR, "color": "string", "idColor": "string", "visible": "boolean",
        }],
    });
    for world in ["room.json", "stage.json", "map.json"] {
        assert_shape(&inspect(world), &shape);
    }
}

#[test]
fn inspect_reports_shapes_meshes_and_lights() {
    let report = inspect("room.json");
    let solid = json!({
        "screen": ["number", "number"], "triangles": "integer", "bounds": {"min": VECTOR, "max": VECTOR},
    });
    assert_shape(object(&report, 10), &solid);
    assert_shape(object(&report, 17), &solid);
    assert_shape(object(&report, 10), &json!({"type": "cube", "idColor": "#CC6233", "triangles": 12}));
    assert_shape(object(&report, 20), &json!({"type": "light", "power": "number", "direction": VECTOR}));
    // It is behind the first camera.
    assert_shape(object(&report, 3), &json!({"type": "camera", "screen": null}));
}

#[test]
fn inspect_reports_sprites() {
    let report = inspect("stage.json");
    assert_shape(&report, &json!({"drawOrder": ["integer"]}));
    let sprite =
        json!({"type": "sprite", "screen": PAIR, "base": "number", "flip": "boolean", "order": "integer"});
    assert_shape(object(&report, 3), &sprite);
}

#[test]
fn inspect_reports_placements() {
    let report = inspect("map.json");
    let placement = json!({
        "id": "integer", "definition": "string", "kind": "string", "tile": PAIR, "size": PAIR,
        "facing": "string", "rotation_y": "number", "layer": "integer", "footprint": [PAIR], "center": VECTOR,
        "region": PAIR, "active": "boolean", "idColor": "string",
    });
    assert_shape(&report, &json!({"placements": [placement]}));
    assert_shape(&report["placements"][0], &json!({"kind": "object", "facing": "N"}));
    assert_shape(&report["placements"][2], &json!({"kind": "npc"}));
}

#[test]
fn inspect_reports_a_tile_and_its_line_of_sight() {
    let tile = json!({
        "tile": [1, 0], "position": VECTOR, "region": PAIR, "active": "boolean", "height": "number",
        "layer_mask": "integer", "placements": ["integer"], "in_range": ["integer"],
        "layers": [{"layer": "integer", "height": "number", "walkable": "boolean"}],
    });
    assert_shape(&inspect("map.json --tile 1,0"), &tile);
    let layers = json!([{"in_sight": false, "obstacle": [1, 0]}, {"in_sight": true, "obstacle": null}]);
    assert_shape(&inspect("map.json --tile 1,1 --from 1,-1")["layers"], &layers);
}

#[test]
fn diff_reports_its_measures() {
    let sandbox = with_two_pictures();
    let diff = |other: &str| sandbox.run(&format!("diff a.png {other} --json")).json();
    let different = json!({
        "match": false, "message": "string", "sizes": [PAIR, PAIR], "differing_pixels": 1, "total_pixels": 4,
        "differing_share": 0.25, "max_difference": 3, "psnr": "number", "flip": "number",
    });
    assert_shape(&diff("b.png"), &different);
    assert_shape(&diff("a.png"), &json!({"match": true, "differing_pixels": 0, "psnr": null}));
    let resized = json!({
        "match": false, "message": "string", "sizes": [[2, 2], [64, 36]], "differing_pixels": null,
        "total_pixels": null, "differing_share": null, "max_difference": null, "psnr": null, "flip": null,
    });
    assert_shape(&diff("worlds/references/room.ray.png"), &resized);
}

#[test]
fn bench_reports_its_times_and_settings() {
    let shape = json!({
        "load_ms": "number", "build_ms": "number", "frame_ms": "number", "fastest_frame_ms": "number",
        "triangles": "integer", "simd": "scalar", "threads": "integer", "renderer": "string", "size": PAIR,
        "samples": "integer",
    });
    assert_shape(&stored().run("bench worlds/room.json --json --size 16x9 --simd portable").json(), &shape);
}

#[test]
fn junit_has_its_elements_and_attributes() {
    let sandbox = stored();
    sandbox.write("worlds/references/room.ray.png", sandbox.read("worlds/references/room.later.png"));
    sandbox.write("worlds/references/room.raster.png", "not a picture");
    sandbox.run("test worlds room --junit results.xml").ends(2, &[]);
    let text = sandbox.text("results.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let has_time = |node: roxmltree::Node| node.attribute("time").unwrap().parse::<f64>().is_ok();

    let suites = document.root_element();
    let suite = suites.children().find(|node| node.has_tag_name("testsuite")).unwrap();
    assert!(suites.has_tag_name("testsuites"));
    for node in [suites, suite] {
        let totals = ["name", "tests", "failures", "errors"].map(|name| node.attribute(name));
        assert_eq!(totals, ["rayster", "5", "1", "1"].map(Some));
        assert!(has_time(node));
    }
    for (name, problem) in
        [("room.ray", Some("failure")), ("room.raster", Some("error")), ("room.path", None)]
    {
        let case = suite.children().find(|node| node.attribute("name") == Some(name)).unwrap();
        assert!(case.has_tag_name("testcase") && has_time(case));
        assert_eq!(case.attribute("classname"), Some("Room"));
        let child = case.children().find(|node| node.has_tag_name("failure") || node.has_tag_name("error"));
        assert_eq!(child.map(|child| child.tag_name().name()), problem);
        assert!(child.is_none_or(|child| child.has_attribute("message") && child.text().is_some()));
    }
}
