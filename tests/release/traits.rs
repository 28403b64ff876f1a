//! The traits that each public type implements. Losing one stops this file from compiling.

use std::convert::Infallible;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;

use clap::ValueEnum;
use rayster::tiles::{Bearing, Facing, Footprint, Layer, LayerMask, Position, Region, Tile};
use rayster::{
    CameraChoice, Comparison, Diagnostic, Difference, Error, LoadOptions, Method, Outcome, Overlay, Part,
    Pick, Picture, PixelBudget, Renderer, Setting, Severity, Shot, Size, Suite, Summary, TestResult,
    Tolerance, World,
};

/// Each type must meet its bounds. Supertraits, such as `Clone` for `Copy`, are implied.
macro_rules! implements {
    ($($type:ty: [$($bounds:tt)*];)*) => {$(
        const _: () = {
            const fn check<T: $($bounds)*>() {}
            check::<$type>();
        };
    )*};
}

/// All the auto traits.
trait Auto: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static> Auto for T {}

implements! {
    CameraChoice: [Auto + Clone + Debug + Default + Eq + FromStr<Err = Infallible>];
    Comparison: [Auto + Clone + Debug + Display];
    Diagnostic: [Auto + Clone + Debug + Eq + Display];
    Difference: [Auto + Copy + Debug + PartialEq];
    Error: [Auto + Clone + std::error::Error + From<Diagnostic>];
    LoadOptions: [Auto + Clone + Debug + Default];
    Method: [Auto + Copy + Debug + Eq + ValueEnum];
    Outcome: [Auto + Copy + Debug + Eq];
    Overlay: [Auto + Copy + Debug + Ord + ValueEnum];
    Part: [Auto + Copy + Debug + Eq];
    Pick: [Auto + Copy + Debug + PartialEq];
    Picture: [Auto + Clone + Debug + Eq];
    PixelBudget: [Auto + Copy + Debug + PartialEq + Display + FromStr<Err = &'static str>];
    Renderer: [Auto + Default];
    Setting: [Auto + Clone + Debug + Eq + Display + FromStr<Err = String>];
    Severity: [Auto + Copy + Debug + Eq];
    Shot: [Auto + Clone + Debug + Default + PartialEq];
    Size: [Auto + Copy + Debug + Eq + Display + FromStr<Err = String>];
    Suite: [Auto + Clone + Debug];
    Summary: [Auto + Clone + Debug + Display];
    TestResult: [Auto + Clone + Debug + Display];
    Tolerance: [Auto + Copy + Debug + Default + PartialEq];
    World: [Auto + Debug];

    Bearing: [Auto + Copy + Debug + Default + PartialEq];
    Facing: [Auto + Copy + Debug + Eq + Hash + Display];
    Footprint: [Auto + Copy + Debug + Eq + Hash];
    Layer: [Auto + Copy + Debug + Default + Ord + Hash];
    LayerMask: [Auto + Copy + Debug + Default + Eq];
    Position: [Auto + Copy + Debug + Default + PartialEq];
    Region: [Auto + Copy + Debug + Default + Ord + Hash + Display];
    Tile: [Auto + Copy + Debug + Default + Ord + Hash + Display + FromStr<Err = &'static str>];
}

#[test]
fn values_are_parsed_from_the_same_text() {
    for text in ["64x36", "64X36", "64 × 36"] {
        assert_eq!(text.parse(), Ok(Size::new(64, 36).unwrap()));
    }
    assert_eq!("12".parse(), Ok(PixelBudget::Count(12)));
    assert_eq!("0.5%".parse(), Ok(PixelBudget::Percent(0.5)));
    assert_eq!("12,-3".parse(), Ok(Tile { x: 12, z: -3 }));
    assert_eq!("auto".parse(), Ok(CameraChoice::Automatic));
    assert_eq!("plan".parse(), Ok(CameraChoice::Plan));
    assert_eq!("side".parse(), Ok(CameraChoice::Named("side".into())));
    for (name, method) in [("ray", Method::Ray), ("raster", Method::Raster), ("path", Method::Path)] {
        assert_eq!(Method::from_str(name, false), Ok(method));
        assert_eq!(method.name(), name);
    }
    let overlays = ["grid", "regions", "footprints", "blocked", "range", "routes", "compass"];
    assert_eq!(overlays.map(|name| Overlay::from_str(name, false).unwrap()), Overlay::ALL[..7]);
}

#[test]
fn values_are_displayed_as_the_same_text() {
    assert_eq!(Size::new(64, 36).unwrap().to_string(), "64x36");
    assert_eq!(PixelBudget::Count(12).to_string(), "12");
    assert_eq!(PixelBudget::Percent(0.5).to_string(), "0.5%");
    assert_eq!("objects.2.color=Red".parse::<Setting>().unwrap().to_string(), "objects.2.color=Red");
    assert_eq!(Facing::ALL.map(|facing| facing.to_string()), ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]);
}

#[test]
fn defaults_and_order_are_the_same() {
    let shot = Shot::default();
    assert!(shot.size.is_none() && shot.samples.is_none() && shot.method.is_none());
    assert!(shot.time == 0.0 && shot.camera == CameraChoice::First && shot.overlays.is_empty());
    let tolerance = Tolerance::default();
    assert!(tolerance.levels.is_none() && tolerance.pixels.is_none() && tolerance.flip.is_none());
    assert_eq!(Layer::default(), Layer::TERRAIN);
    assert_eq!(LayerMask::default().bits(), 0);
    assert_eq!(Bearing::default().degrees(), 0.0);
    assert!(Overlay::ALL[..7].is_sorted() && Layer::ALL.is_sorted());
    assert!(Tile { x: 0, z: 9 } < Tile { x: 1, z: 0 });
    assert!(Region { x: 0, z: 9 } < Region { x: 1, z: 0 });
}
