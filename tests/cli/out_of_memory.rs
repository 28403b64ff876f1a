//! Running out of memory is exit status 2 with a message, and leaves no file.

use std::process::Command;

use crate::sandbox::{Run, Sandbox};

fn run_within(sandbox: &Sandbox, kibibytes: u32, arguments: &str) -> Run {
    let script = format!("ulimit -c 0; ulimit -d {kibibytes}; exec \"$0\" {arguments}");
    Run::of(
        Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_rayster")]).current_dir(sandbox.path("")),
    )
}

#[test]
fn the_message_names_what_was_too_large() {
    let sandbox = Sandbox::new();
    sandbox.write("w.json", r#"{"objects": [{"type": "cube"}], "tests": [{"size": [16384, 16384]}]}"#);
    for arguments in [
        "render w.json --size 16384x16384 -o out.exr --aov id",
        "render w.json --size 16384x16384 -o out.gif --frames 0..2",
        "test w.json",
    ] {
        let arguments = format!("{arguments} --threads 2");
        run_within(&sandbox, 60_000, &arguments).ends(2, &["error: out of memory", "16384x16384", "bytes"]);
    }
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);

    sandbox
        .write("t.json", r#"{"objects": [{"type": "cube", "texture": "large.png"}]}"#)
        .write("textures/large.png", "");
    image::GrayImage::new(8192, 8192).save(sandbox.path("textures/large.png")).unwrap();
    run_within(&sandbox, 60_000, "render t.json --threads 2")
        .ends(2, &["out of memory", "t.json", "large.png"]);
}

/// The limits are close together so that they fail in different places, such as thread stacks and the compressor.
#[test]
fn no_limit_causes_an_abort() {
    let sandbox = Sandbox::new();
    sandbox.write("w.json", r#"{"objects": [{"type": "cube", "texture": "t.png"}]}"#);
    sandbox.copy("textures/crate.png", "textures/t.png");
    for kibibytes in (3000..12_000).step_by(150) {
        let run = run_within(&sandbox, kibibytes, "render w.json --size 256x256 --samples 1 --threads 1");
        assert!(matches!(run.status, 0 | 2) && !run.stderr.contains("panicked"), "{kibibytes}: {run:?}");
        assert_eq!(
            std::fs::remove_file(sandbox.path("w.png")).is_ok(),
            run.status == 0,
            "{kibibytes}: {run:?}"
        );
    }
}
