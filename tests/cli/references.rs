//! The project's own image tests. `RAYSTER_UPDATE=1 cargo test references` accepts new pictures.

#[test]
fn every_feature_matches_its_reference() {
    rayster::assert_references("tests/worlds");
}

#[test]
fn the_example_scenes_match_their_references() {
    rayster::assert_references("scenes");
}
