use fastrand::Rng;

use super::*;

fn random_tile(random: &mut Rng, extent: i32) -> Tile {
    Tile { x: random.i32(-extent..extent), z: random.i32(-extent..extent) }
}

#[test]
fn tiles_positions_and_regions_round_trip() {
    let mut random = Rng::with_seed(1);
    for _ in 0..20_000 {
        let extent = [3, 200, 1_000_000][random.usize(..3)];
        let tile = random_tile(&mut random, extent);
        let center = tile.center();
        let offset = random.f64() * 0.4999 - 0.25;
        assert_eq!(Position { x: center.x + offset, z: center.z - 0.25 }.tile(), tile);
        assert_eq!(Position { x: center.x + 0.25, z: center.z + offset }.tile(), tile.moved(1, 0));
        assert_eq!(tile.region().tiles().steps_to(tile), 0);
        assert_eq!(tile.to_string().trim_matches(['(', ')']).parse(), Ok(tile));
    }
    assert_eq!([-65, -64, -1, 0, 63, 64].map(|x| Tile { x, z: 0 }.region().x), [-2, -1, -1, 0, 0, 1]);
}

#[test]
fn every_rotation_keeps_the_south_west_tile_and_the_area() {
    let mut random = Rng::with_seed(2);
    for degrees in -720..=720 {
        let tile = random_tile(&mut random, 100);
        let width = random.u32(1..6);
        let depth = random.u32(1..6);
        let bearing = Bearing::from_degrees(degrees.into());
        assert_eq!(bearing.degrees(), f64::from((degrees + 720) % 360));
        assert_eq!(bearing.facing(), Facing::ALL[(degrees + 720 + 22) as usize / 45 % 8]);

        let is_across = (degrees + 720 + 45) / 90 % 2 == 1;
        let (east, north) = if is_across { (depth, width) } else { (width, depth) };
        let footprint = Footprint::of_object(tile, width, depth, bearing);
        let tiles: Vec<Tile> = footprint.tiles().collect();
        assert!(tiles.is_sorted() && tiles[0] == tile && tiles.len() as u32 == width * depth);
        let center = Position {
            x: tile.center().x + f64::from(east - 1) * 0.25,
            z: tile.center().z + f64::from(north - 1) * 0.25,
        };
        assert_eq!(footprint.center(), center);
        let other = random_tile(&mut random, 100);
        assert_eq!(Some(footprint.steps_to(other)), tiles.iter().map(|tile| tile.steps_to(other)).min());
    }
    assert_eq!(Bearing::from_degrees(-1e-20).degrees(), 0.0);
}

#[test]
fn a_step_goes_along_its_bearing() {
    for facing in Facing::ALL {
        let next = facing.step_from(Tile::default());
        let angle = facing.bearing().degrees().to_radians();
        assert_eq!(next, Tile { x: libm::sin(angle).round() as i32, z: libm::cos(angle).round() as i32 });
        assert_eq!(Facing::of_step(Tile::default(), next), Some(facing));
    }
}

#[test]
fn a_line_is_the_same_both_ways_and_holds_every_point_on_it() {
    let mut random = Rng::with_seed(3);
    for _ in 0..2000 {
        let from = random_tile(&mut random, 12);
        let to = random_tile(&mut random, 12);
        let line: Vec<Tile> = from.line_to(to).collect();
        let mut back: Vec<Tile> = to.line_to(from).collect();
        back.reverse();
        assert_eq!(line, back);
        let point = from.center().as_dvec2().lerp(to.center().as_dvec2(), random.f64());
        assert!(line.contains(&Position { x: point.x, z: point.y }.tile()));
    }
}
