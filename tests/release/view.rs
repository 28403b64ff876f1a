//! The flags and the keys file of `view`, which reads all its input before it looks for a display.

use crate::commands::simd_levels;
use crate::sandbox::Sandbox;
use crate::stored::stored;

/// Whether `view` accepts its input, and so fails only for lack of a display.
fn accepts(sandbox: &Sandbox, flags: &str) -> bool {
    let output = sandbox
        .command(&format!("view worlds/map.json {flags}"))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("XDG_RUNTIME_DIR")
        .env("XDG_CONFIG_HOME", sandbox.path("config"))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    // The test harness shows this only on failure.
    eprintln!("{flags}: {said}");
    assert_eq!(output.status.code(), Some(2));
    said.contains("no display")
}

#[test]
fn every_flag_is_accepted() {
    let sandbox = stored();
    for flags in [
        "",
        "--play --set graphics.shadows=false --assets worlds",
        "--size 16x9 --time 1 --samples 2 --threads 1",
        "--renderer ray --camera auto",
        "--renderer raster --camera plan",
        "--renderer path --camera above",
        "--overlay grid,regions,footprints,blocked,range,routes,compass",
    ] {
        assert!(accepts(&sandbox, flags));
    }
    for level in simd_levels() {
        assert!(accepts(&sandbox, &format!("--simd {level}")));
    }
    assert!(!accepts(&sandbox, "--misspelt"));
    for line in ["view --help", "view -h", "help view"] {
        sandbox.run(line).ends(0, &["--keys"]);
    }
}

#[test]
fn every_action_and_key_name_is_accepted() {
    let sandbox = stored();
    assert!(accepts(&sandbox, "--keys keys.json"));
    assert!(!accepts(sandbox.write("bad.json", r#"{"misspelt": "W"}"#), "--keys bad.json"));
}

#[test]
fn the_keys_file_is_found_in_the_folder_of_settings() {
    let sandbox = stored();
    assert!(accepts(sandbox.write("config/rayster/keys.json", sandbox.read("keys.json")), ""));
    assert!(!accepts(sandbox.write("config/rayster/keys.json", r#"{"misspelt": "W"}"#), ""));
}
