//! Every command, flag, flag value and exit status, but for those of `view`.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::stored::stored;

/// Its texture is found only with `--assets worlds`.
const TEXTURED: &str = r#"{"objects": [{"type": "cube", "texture": "checks.png"}],
    "graphics": {"size": [16, 9]}, "tests": [{"name": "small", "size": [16, 9]}]}"#;

/// The stored files, and `a.png` and `b.png`, in which one pixel of four differs by 3 levels.
pub fn with_two_pictures() -> Sandbox {
    let sandbox = stored();
    for (name, red) in [("a.png", 100), ("b.png", 103)] {
        let pixels = vec![[red, 0, 0, 255], [255; 4], [255; 4], [255; 4]];
        let picture = rayster::Picture::from_pixels("2x2".parse().unwrap(), pixels).unwrap();
        picture.save(sandbox.path(name)).unwrap();
    }
    sandbox
}

/// The values of `--simd` that this processor has.
pub fn simd_levels() -> Vec<&'static str> {
    #[cfg(target_arch = "x86_64")]
    let optional = [
        ("avx2", is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")),
        ("avx512", is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512bw")),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let optional = [("neon", cfg!(target_arch = "aarch64"))];
    let present = optional.into_iter().filter_map(|(name, is_present)| is_present.then_some(name));
    ["auto", "scalar", "portable", "Scalar"].into_iter().chain(present).collect()
}

fn file_names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = sandbox.path(folder).read_dir().unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn help_and_version_are_printed() {
    let sandbox = Sandbox::new();
    for flag in ["--version", "-V"] {
        sandbox.run(flag).ends(0, &[env!("CARGO_PKG_VERSION")]);
    }
    for command in
        ["", "render", "check", "inspect", "diff", "test", "bench", "new", "schema", "completions", "man"]
    {
        for line in [format!("{command} --help"), format!("{command} -h"), format!("help {command}")] {
            sandbox.run(&line).ends(0, &["rayster", command]);
        }
    }
}

#[test]
fn completions_and_the_manual_page_are_printed() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        sandbox.run(&format!("completions {shell}")).ends(0, &["rayster", "turntable"]);
    }
    sandbox.run("man").ends(0, &[".TH", "turntable"]);
}

#[test]
fn new_writes_a_world_and_its_schema() {
    let sandbox = Sandbox::new();
    sandbox.run("new one.json").ends(0, &[]);
    sandbox.run("new two").ends(0, &[]);
    sandbox.run("check --strict one.json two/two.json").ends(0, &[]);
    assert!(
        sandbox.path("rayster.schema.json").is_file() && sandbox.path("two/rayster.schema.json").is_file()
    );
    sandbox.run("new one.json").ends(2, &[]);
}

#[test]
fn bad_usage_bad_input_and_unwritable_output_exit_with_2() {
    let sandbox = stored();
    sandbox.write("bad.json", "{");
    for line in ["", "paint", "render", "man --misspelt", "render worlds/room.json -o absent/out.png"] {
        sandbox.run(line).ends(2, &[]);
    }
    for command in ["render", "check", "inspect", "bench", "test", "diff bad.json"] {
        sandbox.run(&format!("{command} bad.json")).ends(2, &[]);
    }
}

#[test]
fn check_fails_on_warnings_only_if_strict() {
    let sandbox = Sandbox::new();
    sandbox.write("w.json", r#"{"misspelt": 1}"#);
    sandbox.run("check w.json").ends(0, &[]);
    sandbox.run("check w.json --strict").ends(2, &[]);
}

#[test]
fn commands_that_read_a_world_take_set_and_assets() {
    let sandbox = stored();
    sandbox.write("w.json", TEXTURED);
    for command in ["render", "check", "inspect", "bench", "test --update"] {
        let line = format!("{command} w.json --assets encodings --assets worlds");
        sandbox.run(&format!("{line} --set graphics.shadows=false --set objects.0.color=Red")).ends(0, &[]);
        sandbox.run(&format!("{line} --set platform.size=-1")).ends(2, &[]);
        sandbox.run(&format!("{command} w.json")).ends(2, &[]);
    }
}

#[test]
fn a_model_can_be_given_in_place_of_a_world() {
    let sandbox = stored();
    for command in ["render --size 16x9", "check", "inspect", "bench --size 16x9"] {
        sandbox.run(&format!("{command} worlds/models/tent.obj")).ends(0, &[]);
    }
}

#[test]
fn render_flags_give_the_stored_pictures() {
    let sandbox = stored();
    for (world, shot, flags) in [
        ("room", "ray", "--renderer ray"),
        ("room", "raster", "--renderer raster"),
        ("room", "path", "--renderer Path --samples 4"),
        ("room", "later", "--time 0.75 --camera side --set graphics.shadows=false"),
        ("room", "plain", "--camera 3 --size 48x27 --set graphics.toneMap=reinhard"),
        ("map", "marks", "--size 160x90 --overlay grid,footprints,blocked --overlay range,Routes"),
        ("map", "plan", "--size 160x90 --camera plan --overlay regions,compass"),
    ] {
        sandbox.run(&format!("render worlds/{world}.json {flags} -o out.png")).ends(0, &[]);
        sandbox.run(&format!("diff worlds/references/{world}.{shot}.png out.png")).ends(0, &[]);
    }
}

#[test]
fn commands_that_take_a_shot_share_its_flags() {
    let sandbox = stored();
    for camera in ["1", "above", "auto", "plan"] {
        for command in ["render", "inspect", "bench --runs 7"] {
            sandbox
                .run(&format!("{command} worlds/map.json --size 16x9 --time 1 --camera {camera}"))
                .ends(0, &[]);
        }
    }
    let report = sandbox.run("inspect worlds/room.json --json --size 16x9 --time 0.5 --camera side").json();
    assert_eq!(report["size"], json!([16, 9]));
    assert_eq!(report["time"], 0.5);
    assert_eq!(report["camera"]["position"], json!([7.0, 3.0, 2.0]));
    sandbox.run("inspect worlds/map.json --tile -1,-2 --from -3,0").ends(0, &[]);
    for renderer in ["ray", "raster", "path"] {
        let flags =
            format!("--renderer {renderer} --samples 2 --size 16x9 --overlay grid,routes --threads 3");
        let report = sandbox.run(&format!("bench worlds/map.json --json --runs 7 {flags}")).json();
        assert_eq!(report["renderer"], renderer);
        assert_eq!(report["samples"], 2);
        assert_eq!(report["size"], json!([16, 9]));
        assert_eq!(report["threads"], 3);
    }
}

#[test]
fn commands_that_draw_take_threads_and_simd() {
    let sandbox = stored();
    let present = simd_levels();
    for command in ["render worlds/stage.json", "bench worlds/stage.json", "test worlds/stage.json"] {
        for level in &present {
            sandbox.run(&format!("{command} --threads 1 --simd {level}")).ends(0, &[]);
        }
        // Values are parsed before `--help` is acted on, so this works on a processor that lacks them.
        for level in ["avx2", "avx512", "neon"] {
            sandbox.run(&format!("{command} --simd {level} --help")).ends(0, &[]);
        }
        sandbox.run(&format!("{command} --simd misspelt --help")).ends(2, &[]);
        let absent = if present.contains(&"neon") { "avx2" } else { "neon" };
        sandbox.run(&format!("{command} --simd {absent}")).ends(2, &[]);
    }
}

#[test]
fn render_writes_each_kind_of_output() {
    let sandbox = stored();
    let png = b"\x89PNG".as_slice();
    let exr = b"\x76\x2F\x31\x01".as_slice();
    for (flags, files, magic) in [
        ("", "room.png", png),
        ("--output long.png", "long.png", png),
        ("-o linear.exr", "linear.exr", exr),
        ("-o a.png --aov normal,ID", "a.png a.normal.png a.id.png", png),
        ("-o b.png --aov depth", "b.depth.exr", exr),
        ("--frames 1..3", "room-0001.png room-0002.png", png),
        ("--frames 0..2 -o f/##.exr", "f/00.exr f/01.exr", exr),
        ("--frames 0..2 -o loop.gif", "loop.gif", b"GIF89a"),
        ("--frames 0..2 -o loop.apng", "loop.apng", png),
    ] {
        sandbox.run(&format!("render worlds/room.json --size 16x9 {flags}")).ends(0, &[]);
        files.split(' ').for_each(|file| assert!(sandbox.read(file).starts_with(magic), "{file}"));
    }
    let stream = sandbox.command("render worlds/room.json --size 16x9 -o -").output().unwrap();
    assert!(stream.status.success() && stream.stdout == sandbox.read("room.png"));
}

#[test]
fn render_takes_the_sequence_flags() {
    let sandbox = stored();
    let render = |flags: &str| sandbox.run(&format!("render worlds/room.json {flags}")).ends(0, &[]);
    render("--frames 0..5 --fps 4 --shard 1/2 --camera side --set graphics.shadows=false -o f/#.png");
    assert_eq!(file_names(&sandbox, "f"), ["1.png", "3.png"]);
    sandbox.run("diff f/3.png worlds/references/room.later.png").ends(0, &[]);

    let finished = sandbox.read("f/1.png");
    render("--frames 0..3 --skip-existing -o f/#.png");
    assert_eq!(file_names(&sandbox, "f"), ["0.png", "1.png", "2.png", "3.png"]);
    assert!(sandbox.read("f/1.png") == finished);

    render("--turntable 0.1 -o centre/#.png");
    render("--turntable 0.1 --pivot 10 -o pivot/#.png");
    assert_eq!(file_names(&sandbox, "pivot"), ["0.png", "1.png", "2.png"]);
    sandbox.run("diff centre/1.png pivot/1.png").ends(1, &[]);
}

#[test]
fn diff_exits_with_1_outside_its_tolerance() {
    let sandbox = with_two_pictures();
    for flags in ["--levels 3", "--pixels 1", "--pixels 25%", "--flip 0.9"] {
        sandbox.run(&format!("diff a.png b.png {flags}")).ends(0, &[]);
    }
    for flags in ["", "--levels 2", "--pixels 0", "--pixels 24%", "--flip 0", "-o c.png", "--output d.png"] {
        sandbox.run(&format!("diff a.png b.png {flags}")).ends(1, &[]);
    }
    assert_eq!(sandbox.picture("c.png"), sandbox.picture("d.png"));
}

#[test]
fn test_reports_updates_and_prunes() {
    let sandbox = stored();
    sandbox.write("worlds/references/stage.start.png", sandbox.read("worlds/references/stage.later.png"));
    sandbox.write("worlds/references/stage.old.png", sandbox.read("worlds/references/stage.later.png"));
    sandbox.run("test worlds stage.later").ends(0, &[]);
    sandbox.run("test worlds stage").ends(1, &[]);
    assert!(sandbox.path("rayster-report/report.html").is_file());
    sandbox.run("test worlds stage --out other").ends(1, &[]);
    assert!(sandbox.path("other/report.html").is_file());
    sandbox.run("test worlds stage --update").ends(0, &[]);
    assert!(sandbox.path("worlds/references/stage.old.png").exists());
    // With no folder given, it finds `worlds`.
    sandbox.write("bad.json", "{").run("test --prune").ends(0, &[]);
    assert!(!sandbox.path("worlds/references/stage.old.png").exists());
}
