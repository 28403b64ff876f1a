//! Known answers from the library.

use rayster::tiles::{Bearing, Facing, Footprint, Layer, LayerMask, Position, Region, Tile};
use rayster::{
    CameraChoice, Comparison, LoadOptions, Method, Outcome, Part, Picture, Renderer, Severity, Shot, Size,
    Suite, Tolerance, World,
};
use serde_json::json;

use crate::sandbox::assert_near;
use crate::stored::stored;

/// A glowing red cube, 4 units from a camera that shows 8 units at that distance on 32 pixels.
fn cube() -> World {
    let world = json!({
        "graphics": {"size": [32, 32], "samples": 1, "background": "Blue", "toneMap": "none"},
        "platform": {"position": [0, -2, 0], "size": 4},
        "objects": [
            {"id": 1, "type": "camera", "position": [0, 0, 5], "lookAt": [0, 0, 0], "fov": 90},
            {"id": 7, "type": "cube", "color": "Black", "emissive": "Red"},
        ],
    });
    World::from_value(&world, &LoadOptions::default()).unwrap()
}

#[test]
fn render_draws_the_cube_on_its_pixels() {
    for method in [Method::Ray, Method::Raster, Method::Path] {
        let mut shot = Shot::default();
        shot.method = Some(method);
        let picture = Renderer::new().render(&cube(), &shot).unwrap();
        for x in 0..32 {
            let expected = if (12..20).contains(&x) { [255, 0, 0, 255] } else { [0, 0, 255, 255] };
            assert_eq!(picture.pixel(x, 16), Some(expected), "{method:?} at {x}");
        }
        assert_eq!(picture.pixel(32, 16), None);
    }
}

#[test]
fn render_gives_the_pixels_of_a_stored_reference() {
    let sandbox = stored();
    let world = World::load(sandbox.path("worlds/room.json")).unwrap();
    let picture = Renderer::new().render(&world, &Shot::default()).unwrap();
    assert!(picture.pixels() == sandbox.picture("worlds/references/room.ray.png").pixels());
}

#[test]
fn project_gives_pixels_from_the_top_left() {
    let project = |point| cube().project(&Shot::default(), point).unwrap();
    assert_near(&json!(project([1.0, 2.0, 1.0])), &[20.0, 8.0], 1e-6);
    assert_eq!(project([0.0, 0.0, 9.0]), None);
    assert_eq!(rayster::stage_to_screen([100.75, 20.0, 150.0], [10.0, 0.0]), [90, 130]);
    assert_eq!(rayster::stage_to_screen([-3.5, 0.0, 0.0], [0.0, 2.0]), [-4, -2]);
}

#[test]
fn pick_finds_the_surface_at_the_centre_of_a_pixel() {
    let pick = |pixel| Renderer::new().pick(&cube(), &Shot::default(), pixel).unwrap();
    let face = pick([18, 14]).unwrap();
    assert_eq!(face.part, Part::Object(7));
    assert_near(&json!(face.point), &[0.625, 0.375, 1.0], 1e-4);
    assert_near(&json!(face.normal), &[0.0, 0.0, 1.0], 1e-4);
    assert_eq!(pick([16, 28]).unwrap().part, Part::Platform);
    assert_eq!(pick([0, 0]), None);
}

#[test]
fn pick_finds_the_parts_of_a_map() {
    let world = World::load(stored().path("worlds/map.json")).unwrap();
    let mut shot = Shot::default();
    shot.camera = CameraChoice::Named("above".into());
    for (point, part) in [([0.5, 0.5, 0.0], Part::Placement(1)), ([2.0, 0.0, 1.0], Part::Ground)] {
        let pixel = world.project(&shot, point).unwrap().unwrap().map(|along| along as u32);
        assert_eq!(Renderer::new().pick(&world, &shot, pixel).unwrap().unwrap().part, part);
    }
}

#[test]
fn problems_are_warnings_or_errors() {
    let mut options = LoadOptions::default();
    let world = World::from_json(r#"{"misspelt": 1}"#, &options).unwrap();
    assert_eq!(world.warnings()[0].severity(), Severity::Warning);
    options.settings.push("platform.size=-1".parse().unwrap());
    assert_eq!(World::from_json("{}", &options).unwrap_err().diagnostics()[0].severity(), Severity::Error);
}

#[test]
fn a_comparison_measures_the_difference() {
    let pair =
        |red| Picture::from_pixels(Size::new(2, 1).unwrap(), vec![[red, 0, 0, 255], [255; 4]]).unwrap();
    let comparison = Comparison::new(&pair(10), &pair(13), Tolerance::default()).unwrap();
    let difference = comparison.difference().unwrap();
    assert!(!comparison.matches());
    assert_eq!([difference.differing, difference.total, difference.largest.into()], [1, 2, 3]);
    assert_eq!(difference.share(), 0.5);
    assert!((difference.psnr - 46.37).abs() < 0.01);
}

#[test]
fn a_suite_runs_the_stored_tests() {
    let sandbox = stored();
    let mut suite = Suite::new(sandbox.path("worlds"));
    suite.out = sandbox.path("report");
    suite.filter = "stage.start".into();
    let summary = suite.run().unwrap();
    assert_eq!(summary.count(Outcome::Passed), 1);
    assert_eq!(summary.results[0].name, "stage.start");
}

#[test]
fn tiles_follow_the_same_rules() {
    let tile = Position { x: 6.1, z: -0.3 }.tile();
    assert_eq!(tile, Tile { x: 12, z: -1 });
    assert_eq!(tile.region(), Region { x: 0, z: -1 });
    assert_eq!(Facing::NorthWest.step_from(tile), Tile { x: 11, z: 0 });
    assert!(tile.line_to(tile.moved(2, 2)).eq([tile, tile.moved(1, 1), tile.moved(2, 2)]));
    let fence = Footprint::of_object(tile, 3, 1, Bearing::from_degrees(90.0));
    assert!(fence.tiles().eq([-1, 0, 1].map(|z| Tile { x: 12, z })));
    assert_eq!(fence.center(), Position { x: 6.0, z: 0.0 });
    assert_eq!(fence.steps_to(Tile { x: 14, z: 4 }), 3);
    assert_eq!(LayerMask::default().with(Layer::ALL[2], true).bits(), 4);
}
