//! The names and features that other manifests and `cargo install` depend on.

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::REPOSITORY;

fn package() -> Value {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version", "1"])
        .current_dir(REPOSITORY)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    packages.iter().find(|package| package["name"] == "rayster").expect("no package `rayster`").clone()
}

#[test]
fn the_package_has_its_library_and_its_binary() {
    let package = package();
    let targets = package["targets"].as_array().unwrap();
    for kind in ["lib", "bin"] {
        let target = targets.iter().find(|target| target["name"] == "rayster" && target["kind"][0] == kind);
        // Both also build with `--no-default-features`.
        assert!(target.is_some_and(|target| target["required-features"].is_null()), "{kind}: {target:?}");
    }
}

#[test]
fn window_is_a_default_feature() {
    let features = &package()["features"];
    assert!(features["window"].is_array());
    assert!(features["default"].as_array().unwrap().contains(&json!("window")));
}
