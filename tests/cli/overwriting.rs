//! No command writes over one of its inputs, under any name.

use crate::sandbox::Sandbox;

const TEXTURED: &str =
    r#"{"objects": [{"type": "cube", "texture": "t.png"}], "tests": [{"size": [16, 16]}]}"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("w.json", TEXTURED).copy("textures/crate.png", "textures/t.png");
    sandbox
}

/// Runs a command with `output` as a symbolic link to the texture, and again with it as a hard link.
#[track_caller]
fn assert_spares_the_texture(command: &str, output: &str) {
    for is_hard in [false, true] {
        let sandbox = sandbox();
        let texture = sandbox.read("textures/t.png");
        sandbox.link(output, sandbox.path("textures/t.png"));
        if is_hard {
            std::fs::remove_file(sandbox.path(output)).unwrap();
            std::fs::hard_link(sandbox.path("textures/t.png"), sandbox.path(output)).unwrap();
        }
        sandbox.run(command).ends(2, &[output, "one of the inputs"]);
        assert!(sandbox.read("textures/t.png") == texture && sandbox.read(output) == texture, "{command}");
    }
}

#[test]
fn render_and_diff_spare_their_inputs() {
    for (flags, output) in [
        ("", "w.png"),
        ("-o a.exr", "a.exr"),
        ("-o a.png --aov id", "a.id.png"),
        ("--frames 0..3 -o a.gif", "a.gif"),
        ("--frames 0..3 -o a.apng", "a.apng"),
        ("--frames 0..3 -o f/#.png", "f/2.png"),
        ("--frames 0..3 -o f/#.png --aov depth", "f/1.depth.exr"),
    ] {
        assert_spares_the_texture(&format!("render w.json --size 8x8 {flags}"), output);
    }
    assert_spares_the_texture("diff textures/t.png textures/t.png -o heat.png", "heat.png");
}

#[test]
fn new_replaces_only_a_schema() {
    let sandbox = sandbox();
    sandbox.link("rayster.schema.json", "w.json").run("new b.json").ends(2, &["rayster.schema.json"]);
    assert!(sandbox.text("w.json") == TEXTURED && !sandbox.path("b.json").exists());
    sandbox.run("new d/a.json").quietly();
    sandbox.run("new d/b.json").quietly();
}

#[test]
fn test_spares_its_inputs() {
    assert_spares_the_texture("test --junit j.xml", "j.xml");
    assert_spares_the_texture("test --update", "references/w.0.png");
    assert_spares_the_texture("test", "rayster-report/report.html");
    assert_spares_the_texture("test", "rayster-report/w.0.actual.png");

    let sandbox = sandbox();
    sandbox.run("test --update").quietly();
    for input in ["w.json", "references/w.0.png"] {
        let before = sandbox.read(input);
        sandbox.run(&format!("test --junit {input}")).ends(2, &["one of the inputs"]);
        assert!(sandbox.read(input) == before);
    }
}

#[test]
fn a_reference_that_a_later_world_uses_as_a_texture_is_not_updated_or_pruned() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", r#"{"objects": []}"#).copy("textures/crate.png", "references/a.default.png");
    sandbox.write("z.json", TEXTURED).link("textures/t.png", "../references/a.default.png");
    let texture = sandbox.read("textures/t.png");
    sandbox.run("test --update").ends(2, &["a.default.png", "one of the inputs", "1 updated"]);
    std::fs::remove_file(sandbox.path("a.json")).unwrap();
    sandbox.write("references/a.old.png", "unused").run("test --prune").ends(0, &["pruned"]);
    assert!(sandbox.read("textures/t.png") == texture && !sandbox.path("references/a.old.png").exists());
}

#[test]
fn the_texture_of_a_disabled_platform_is_an_input() {
    let world = r#"{"platform": {"enabled": false, "texture": "t.png"}}"#;
    sandbox().write("w.json", world).run("render w.json -o textures/t.png").ends(2, &["one of the inputs"]);
}
