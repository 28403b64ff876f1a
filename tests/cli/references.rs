//! The project's own image tests. `RAYSTER_UPDATE=1 cargo test references` accepts new pictures.

/// Like `rayster::assert_references`, but without the allowance for references that an older version drew.
fn assert_exact(folder: &str) {
    let mut suite = rayster::Suite::new(folder);
    suite.update = std::env::var_os("RAYSTER_UPDATE").is_some_and(|value| value == "1");
    let summary = suite.run().unwrap();
    let changed = summary.results.iter().filter(|result| result.outcome.is_failure() || result.is_outdated);
    let changed: String = changed.map(|result| format!("{result}\n")).collect();
    assert!(
        changed.is_empty(),
        "{changed}{summary}\nTo accept the new pictures, run again with RAYSTER_UPDATE=1."
    );
}

#[test]
fn every_feature_matches_its_reference() {
    assert_exact("tests/worlds");
}

#[test]
fn the_example_scenes_match_their_references() {
    assert_exact("scenes");
}
