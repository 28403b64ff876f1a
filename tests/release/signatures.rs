//! Every public function, field, constant and variant. A change to one stops this file from compiling.

#![allow(clippy::type_complexity, reason = "signatures are written out in full")]

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayster::tiles::{self, Bearing, Facing, Footprint, Layer, LayerMask, Position, Region, Tile};
use rayster::{
    CameraChoice, Comparison, Diagnostic, Difference, Error, LoadOptions, Method, Outcome, Overlay, Part,
    Pick, Picture, Pixel, PixelBudget, Renderer, Setting, Severity, Shot, Size, Suite, Summary, TestResult,
    Tolerance, World,
};

/// Each item must coerce to the type after it.
macro_rules! items {
    ($($item:path => $type:ty;)*) => {$(const _: $type = $item;)*};
}

/// Each field must be public and have this type.
macro_rules! fields {
    ($owner:ty: $($field:ident => $type:ty),*) => {$(const _: fn($owner) -> $type = |owner| owner.$field;)*};
}

items! {
    rayster::cli::main => fn() -> ExitCode;
    rayster::stage_to_screen => fn([f64; 3], [f64; 2]) -> [i64; 2];

    World::from_json => fn(&str, &LoadOptions) -> Result<World, Error>;
    World::from_value => fn(&serde_json::Value, &LoadOptions) -> Result<World, Error>;
    World::warnings => fn(&World) -> &[Diagnostic];
    World::project => fn(&World, &Shot, [f64; 3]) -> Result<Option<[f64; 2]>, Error>;

    Renderer::new => fn() -> Renderer;
    Renderer::render => fn(&mut Renderer, &World, &Shot) -> Result<Picture, Error>;
    Renderer::pick => fn(&mut Renderer, &World, &Shot, [u32; 2]) -> Result<Option<Pick>, Error>;

    Diagnostic::severity => fn(&Diagnostic) -> Severity;
    Diagnostic::message => fn(&Diagnostic) -> &str;
    Error::diagnostics => fn(&Error) -> &[Diagnostic];

    Method::name => fn(Method) -> &'static str;
    Overlay::ALL => &[Overlay];
    CameraChoice::Named => fn(String) -> CameraChoice;
    Part::Object => fn(i64) -> Part;
    Part::Placement => fn(i64) -> Part;
    PixelBudget::Count => fn(u64) -> PixelBudget;
    PixelBudget::Percent => fn(f64) -> PixelBudget;

    Size::new => fn(u32, u32) -> Result<Size, Error>;
    Size::width => fn(Size) -> u32;
    Size::height => fn(Size) -> u32;

    Picture::from_pixels => fn(Size, Vec<Pixel>) -> Result<Picture, Error>;
    Picture::size => fn(&Picture) -> Size;
    Picture::pixels => fn(&Picture) -> &[Pixel];
    Picture::pixel => fn(&Picture, u32, u32) -> Option<Pixel>;

    Comparison::new => fn(&Picture, &Picture, Tolerance) -> Result<Comparison, Error>;
    Comparison::matches => fn(&Comparison) -> bool;
    Comparison::difference => fn(&Comparison) -> Option<&Difference>;
    Comparison::heat_map => fn(&Comparison, &Picture) -> Option<Picture>;
    Difference::share => fn(&Difference) -> f64;

    Suite::run => fn(&Suite) -> Result<Summary, Error>;
    Summary::passed => fn(&Summary) -> bool;
    Summary::count => fn(&Summary, Outcome) -> usize;
    Summary::to_junit => fn(&Summary) -> String;
    Outcome::is_failure => fn(Outcome) -> bool;

    tiles::TICKS_PER_SECOND => u32;
    Position::tile => fn(Position) -> Tile;

    Tile::SIDE => f64;
    Tile::center => fn(Tile) -> Position;
    Tile::region => fn(Tile) -> Region;
    Tile::moved => fn(Tile, i32, i32) -> Tile;
    Tile::steps_to => fn(Tile, Tile) -> u32;

    Region::TILES => i32;
    Region::tiles => fn(Region) -> Footprint;

    Bearing::from_degrees => fn(f64) -> Bearing;
    Bearing::degrees => fn(Bearing) -> f64;
    Bearing::facing => fn(Bearing) -> Facing;
    Bearing::squared => fn(Bearing) -> Bearing;

    Facing::ALL => [Facing; 8];
    Facing::bearing => fn(Facing) -> Bearing;
    Facing::step_from => fn(Facing, Tile) -> Tile;
    Facing::of_step => fn(Tile, Tile) -> Option<Facing>;

    Footprint::between => fn(Tile, Tile) -> Footprint;
    Footprint::of_object => fn(Tile, u32, u32, Bearing) -> Footprint;
    Footprint::square => fn(Tile, u32) -> Footprint;
    Footprint::south_west => fn(Footprint) -> Tile;
    Footprint::north_east => fn(Footprint) -> Tile;
    Footprint::center => fn(Footprint) -> Position;
    Footprint::steps_to => fn(Footprint, Tile) -> u32;
    Footprint::overlap => fn(Footprint, Footprint) -> Option<Footprint>;

    Layer::TERRAIN => Layer;
    Layer::ALL => [Layer; 5];
    Layer::from_id => fn(i64) -> Option<Layer>;
    Layer::id => fn(Layer) -> u8;

    LayerMask::bits => fn(LayerMask) -> u8;
    LayerMask::blocks => fn(LayerMask, Layer) -> bool;
    LayerMask::with => fn(LayerMask, Layer, bool) -> LayerMask;
}

const _: fn(Pixel) -> [u8; 4] = |pixel| pixel;

fields!(LoadOptions: settings => Vec<Setting>, asset_folders => Vec<PathBuf>);
fields!(Shot: size => Option<Size>, samples => Option<u32>, method => Option<Method>, time => f64);
fields!(Shot: camera => CameraChoice, overlays => Vec<Overlay>);
fields!(Pick: part => Part, point => [f64; 3], normal => [f64; 3]);
fields!(Tolerance: levels => Option<u8>, pixels => Option<PixelBudget>, flip => Option<f64>);
fields!(Difference: differing => u64, total => u64, largest => u8, psnr => f64, flip => f64);
fields!(Suite: folder => PathBuf, filter => String, update => bool, prune => bool);
fields!(Suite: out => PathBuf, options => LoadOptions);
fields!(Summary: results => Vec<TestResult>, orphans => Vec<PathBuf>, report => Option<PathBuf>);
fields!(TestResult: name => String, outcome => Outcome, message => String);

// Users can write these as literals, so they can't gain a field.
const _: fn(f64, f64) -> Position = |x, z| Position { x, z };
const _: fn(i32, i32) -> Tile = |x, z| Tile { x, z };
const _: fn(i32, i32) -> Region = |x, z| Region { x, z };

// Users can match these without a wildcard, so they can't gain a variant.
const _: fn(Severity) = |(Severity::Warning | Severity::Error)| ();
const _: fn(PixelBudget) = |(PixelBudget::Count(_) | PixelBudget::Percent(_))| ();
const _: fn(Facing) = |facing| match facing {
    Facing::North | Facing::East | Facing::South | Facing::West => (),
    Facing::NorthEast | Facing::SouthEast | Facing::SouthWest | Facing::NorthWest => (),
};

const _: [CameraChoice; 3] = [CameraChoice::First, CameraChoice::Automatic, CameraChoice::Plan];
const _: [Part; 2] = [Part::Platform, Part::Ground];

/// Compiles only if these functions take every type that meets their bounds.
fn _generic_arguments<P: AsRef<Path>, B: Into<PathBuf>>() {
    let _: fn(P) = rayster::assert_references;
    let _: fn(P) -> Result<World, Error> = World::load;
    let _: fn(P, &LoadOptions) -> Result<World, Error> = World::load_with;
    let _: fn(P) -> Result<Picture, Error> = Picture::load;
    let _: fn(&Picture, P) -> Result<(), Error> = Picture::save;
    let _: fn(B) -> Suite = Suite::new;
}

/// Compiles only if these functions return such iterators.
fn _iterators() {
    fn line<I: Iterator<Item = Tile> + Send + Sync + Unpin + 'static>(_: fn(Tile, Tile) -> I) {}
    fn area<I: Iterator<Item = Tile> + Clone + Send + Sync + Unpin + 'static>(_: fn(Footprint) -> I) {}
    fn results<'a, I: Iterator<Item = &'a TestResult> + Send + Sync + Unpin>(_: fn(&'a Summary) -> I) {}
    line(Tile::line_to);
    area(Footprint::tiles);
    results(Summary::failures);
}

#[test]
fn variants_keep_their_discriminants() {
    macro_rules! count_from_zero {
        ($enum:ident: $($variant:ident)*) => {
            let found = [$($enum::$variant as usize),*];
            assert!(found.into_iter().eq(0..found.len()), "{}: {found:?}", stringify!($enum));
        };
    }
    count_from_zero!(Severity: Warning Error);
    count_from_zero!(Method: Ray Raster Path);
    count_from_zero!(Overlay: Grid Regions Footprints Blocked Range Routes Compass);
    count_from_zero!(Outcome: Passed Updated Differs NoReference Broken);
    count_from_zero!(Facing: North NorthEast East SouthEast South SouthWest West NorthWest);
}

#[test]
fn constants_keep_their_values() {
    use Overlay::{Blocked, Compass, Footprints, Grid, Range, Regions, Routes};
    assert!(Overlay::ALL.starts_with(&[Grid, Regions, Footprints, Blocked, Range, Routes, Compass]));
    assert_eq!(tiles::TICKS_PER_SECOND, 4);
    assert_eq!(Tile::SIDE, 0.5);
    assert_eq!(Region::TILES, 64);
    assert_eq!(Facing::ALL.map(|facing| facing as u8), [0, 1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(Layer::ALL.map(Layer::id), [0, 1, 2, 3, 4]);
    assert!(matches!(Layer::from_id(0), Some(Layer::TERRAIN)));
}
