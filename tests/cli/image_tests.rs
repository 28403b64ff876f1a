//! `rayster test`

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn world(power: f64, tests: Value) -> String {
    json!({"objects": [{"type": "cube"}, {"type": "light", "position": [3, 5, 4], "power": power}], "tests": tests}).to_string()
}

/// A folder with one world and its reference.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("scenes/lamp.json", world(500.0, json!(null)))
        .run("test")
        .ends(1, &["NEW", "lamp.default", "--update"]);
    sandbox.run("test --update").quietly().ends(0, &["1 updated"]);
    sandbox
}

#[test]
fn a_change_of_one_percent_fails_until_it_is_accepted() {
    let sandbox = sandbox();
    sandbox.run("test").quietly().ends(0, &["1 passed, 0 failed"]);
    let reference = sandbox.read("scenes/references/lamp.default.png");
    assert_eq!(sandbox.picture("scenes/references/lamp.default.png").size().to_string(), "320x180");

    sandbox.write("scenes/lamp.json", world(505.0, json!(null)));
    sandbox
        .run("test --junit ci/junit.xml")
        .ends(1, &["DIFFERS", "lamp.default", "pixels differ", "report.html"]);
    assert_eq!(sandbox.read("scenes/references/lamp.default.png"), reference);
    assert_ne!(
        sandbox.picture("rayster-report/lamp.default.actual.png"),
        sandbox.picture("rayster-report/lamp.default.diff.png")
    );
    let page = sandbox.text("rayster-report/report.html");
    assert_eq!((page.matches("src=\"data:image/png").count(), page.matches("src=").count()), (5, 5));
    assert!(page.contains("type=\"range\"") && sandbox.text("ci/junit.xml").contains("failures=\"1\""));

    sandbox.run("test --update").quietly();
    sandbox.run("test").quietly();
    assert_eq!(sandbox.path("rayster-report").read_dir().unwrap().count(), 0);
}

#[test]
fn what_is_broken_is_named_and_the_rest_still_runs() {
    let sandbox = sandbox();
    sandbox
        .write("scenes/corrupt.json", world(500.0, json!(null)))
        .write("scenes/references/corrupt.default.png", "junk");
    sandbox.write("scenes/half.json", "{\"objects\": [").write("scenes/references/half.old.png", "kept");
    sandbox
        .write("scenes/bare.json", r#"{"objects": [{"mesh": "m"}]}"#)
        .write("scenes/models/m.obj", "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    sandbox
        .run("test --prune")
        .ends(2, &["corrupt.default.png", "half.json:1:", "gone.mtl", "1 passed, 3 failed"]);
    assert_eq!(sandbox.text("scenes/references/half.old.png"), "kept");
    sandbox.run("test scenes lamp").ends(0, &["1 passed, 0 failed"]);
    sandbox.run("test --update").ends(2, &["1 updated"]);
}

#[test]
fn finding_no_test_is_an_error() {
    let sandbox = sandbox();
    sandbox.run("test scenes nothing").ends(2, &["no test", "nothing"]);
    sandbox.run("test gone").ends(2, &["gone"]);
    sandbox.write("other/package.json", "{\"name\": 1}").write("other/skipped.json", world(1.0, json!([])));
    sandbox
        .write("other/.hidden/a.json", "{")
        .write("other/target/a.json", "{")
        .write("other/node_modules/a.json", "{");
    sandbox.run("test other").ends(2, &["no test"]);
}

#[test]
fn shots_act_as_the_flags_do() {
    let sandbox = Sandbox::new();
    let shot = json!({"name": "red", "size": [96, 64], "samples": 1, "time": 1, "camera": "auto", "renderer": "raster",
        "set": {"objects.0.color": "Red", "objects.0.rotateSpeed": 2}, "tolerance": {"levels": 2, "pixels": "0.1%"}});
    sandbox
        .write("w.json", world(500.0, json!([{}, shot])))
        .run("test --update")
        .ends(0, &["w.0", "w.red", "2 updated"]);
    let expected = sandbox
        .draw("w.json --time 1 --renderer raster --set objects.0.color=Red --set objects.0.rotateSpeed=2");
    assert_eq!(sandbox.picture("references/w.red.png"), expected);
    sandbox
        .write("w.json", world(505.0, json!([{}, shot])))
        .run("test")
        .ends(1, &["DIFFERS w.0", "ok      w.red"]);

    sandbox.write("w.json", world(505.0, json!([shot]))).run("test").ends(0, &["unused", "w.0.png"]);
    sandbox.run("test --prune").ends(0, &["pruned"]);
    assert!(!sandbox.path("references/w.0.png").exists() && sandbox.path("references/w.red.png").exists());
    sandbox
        .write("w.json", world(1.0, json!([{"name": "../up"}])))
        .run("test --update")
        .ends(2, &["no slash"]);
    sandbox
        .write("w.json", world(1.0, json!([{"name": "a"}, {"name": "A"}])))
        .run("test --update")
        .ends(2, &["more than one shot"]);
}

#[test]
fn a_reference_from_another_version_is_pointed_out() {
    let sandbox = sandbox();
    let marked = String::from_utf8_lossy(&sandbox.read("scenes/references/lamp.default.png")).into_owned();
    assert!(marked.contains(concat!("rayster ", env!("CARGO_PKG_VERSION"))));
    let mut old = Vec::new();
    let mut encoder = png::Encoder::new(&mut old, 320, 180);
    encoder.add_text_chunk("Software".into(), "rayster 0.0.1".into()).unwrap();
    encoder.write_header().unwrap().write_image_data(&[0; 320 * 180]).unwrap();
    sandbox.write("scenes/references/lamp.default.png", old).run("test").ends(1, &["drawn by rayster 0.0.1"]);
}

#[test]
#[cfg(unix)]
fn names_stay_text_in_the_reports() {
    const NAME: &str = "<img src=x onerror=1>&";
    let sandbox = Sandbox::new();
    sandbox.write(
        &format!("{NAME}.json"),
        json!({"name": format!("{NAME}\u{1}\""), "objects": [{"type": "cube"}]}).to_string(),
    );
    sandbox
        .write("broken.json", json!({"objects": [{"type": NAME}]}).to_string())
        .run("test --junit junit.xml")
        .ends(2, &[NAME]);
    for report in [sandbox.text("rayster-report/report.html"), sandbox.text("junit.xml")] {
        assert!(
            report.matches("&lt;img src=x onerror=1&gt;&amp;").count() >= 3 && !report.contains("<img src=x")
        );
    }
    let xml = sandbox.text("junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert!(document.descendants().any(|node| node.attribute("name") == Some(&format!("{NAME}.default"))));
}

#[test]
fn the_library_call_fails_with_the_reason() {
    let sandbox = sandbox();
    let mut suite = rayster::Suite::new(sandbox.path("scenes"));
    suite.out = sandbox.path("report");
    assert!(suite.run().unwrap().passed());
    sandbox.write("scenes/lamp.json", world(505.0, json!(null)));
    assert_eq!(suite.run().unwrap().count(rayster::Outcome::Differs), 1);
    let panic = std::panic::catch_unwind(|| rayster::assert_references(sandbox.path("report"))).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("no test"));
}

#[test]
fn only_a_reference_from_an_older_version_may_differ_slightly() {
    const REFERENCE: &str = "scenes/references/lamp.default.png";
    let sandbox = sandbox();
    let exact = sandbox.picture(REFERENCE);
    // Every pixel is off by 2, except for `outliers` that are off by 3. Of 320x180, 288 pixels are 0.5%.
    let write_reference = |software: &str, outliers: usize| {
        let mut pixels = exact.pixels().to_vec();
        for (index, [red, ..]) in pixels.iter_mut().enumerate() {
            let delta = if index < outliers { 3 } else { 2 };
            *red = red.checked_add(delta).unwrap_or_else(|| *red - delta);
        }
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, 320, 180);
        encoder.set_color(png::ColorType::Rgba);
        encoder.add_text_chunk("Software".into(), software.into()).unwrap();
        encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
        sandbox.write(REFERENCE, png)
    };
    for software in
        [concat!("rayster ", env!("CARGO_PKG_VERSION")), "rayster 0.1000.0", "rayster x", "GIMP 0.1.0"]
    {
        write_reference(software, 0).run("test").ends(1, &["DIFFERS"]);
    }
    write_reference("rayster 0.1.0", 289).run("test").ends(1, &["DIFFERS"]);
    write_reference("rayster 0.1.0", 288).run("test").ends(0, &["1 passed", "rayster 0.1.0", "--update"]);
    let mut suite = rayster::Suite::new(sandbox.path("scenes"));
    suite.out = sandbox.path("report");
    assert!(suite.run().unwrap().results[0].is_outdated);
    sandbox.run("test --update").ends(0, &["1 updated"]);
    assert_eq!(sandbox.picture(REFERENCE), exact);
}

#[test]
fn past_twenty_failures_the_report_links_to_its_pictures() {
    let sandbox = Sandbox::new();
    let shots = json!(vec![json!({"size": [16, 16]}); 22]);
    sandbox.write("a #b.json", world(500.0, shots.clone())).run("test --update").quietly();
    sandbox.write("a #b.json", world(50.0, shots)).run("test").ends(1, &["22 failed"]);
    let page = sandbox.text("rayster-report/report.html");
    assert_eq!(page.matches("src=\"data:").count(), 20 * 5);
    assert!(
        ["expected", "actual", "diff"]
            .iter()
            .all(|kind| page.contains(&format!("src=\"a%20%23b.21.{kind}.png\"")))
    );
    assert_eq!(
        sandbox.picture("rayster-report/a #b.21.expected.png"),
        sandbox.picture("references/a #b.21.png")
    );
    sandbox.run("test --update").quietly();
    assert_eq!(sandbox.path("rayster-report").read_dir().unwrap().count(), 0);
}
