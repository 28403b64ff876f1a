//! `rayster diff`

use std::path::PathBuf;

use rayster_core::diagnostic::Diagnostic;
use rayster_world::files::{InputFiles, check_png_name};
use serde_json::json;

use super::terminal::{print, print_json, print_message};
use super::{CommandResult, Status, activity};
use crate::{Comparison, Picture, PixelBudget, Tolerance};

#[derive(clap::Args)]
pub struct Arguments {
    /// The expected picture
    a: PathBuf,
    /// The actual picture
    b: PathBuf,
    /// A difference in a channel, out of 255, that doesn't count
    #[arg(long, value_name = "N")]
    levels: Option<u8>,
    /// How many pixels may still differ: a number, or a share such as 0.1%
    #[arg(long, value_name = "N|P%")]
    pixels: Option<PixelBudget>,
    /// The greatest FLIP mean, from 0 to 1. Given alone, it is the only test
    #[arg(long, value_name = "MEAN", value_parser = fraction)]
    flip: Option<f64>,
    /// Write a heat map of the differences
    #[arg(short, long = "output", value_name = "OUT")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("expected a number from 0 to 1")
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let Arguments { a, b, levels, pixels, flip, out, json } = arguments;
    activity::start(format_args!("loading {}", a.display()));
    let expected = Picture::load(a)?;
    activity::start(format_args!("loading {}", b.display()));
    let actual = Picture::load(b)?;
    activity::start(format_args!("comparing two {} pictures", actual.size()));
    let mut tolerance = Tolerance::default();
    tolerance.levels = *levels;
    tolerance.pixels = *pixels;
    tolerance.flip = *flip;
    let comparison = Comparison::new(&expected, &actual, tolerance)?;
    if let Some(out) = out {
        check_png_name(out)?;
        InputFiles::from_iter([a, b]).check_output(out)?;
        match comparison.heat_map(&actual) {
            Some(heat_map) => heat_map.save(out)?,
            None => print_message(&Diagnostic::warning(
                "pictures of different sizes have no heat map, so none is written",
            )),
        }
    }

    let difference = comparison.difference();
    if *json {
        print_json(&json!({
            "match": comparison.matches(),
            "message": comparison.to_string(),
            "sizes": ([&expected, &actual].map(|picture| picture.size().as_uvec2().to_array())),
            "differing_pixels": difference.map(|difference| difference.differing),
            "total_pixels": difference.map(|difference| difference.total),
            "differing_share": difference.map(|difference| difference.share()),
            "max_difference": difference.map(|difference| difference.largest),
            "psnr": difference.map(|difference| difference.psnr),
            "flip": difference.map(|difference| difference.flip),
        }))?;
    } else {
        let is_within_tolerance =
            comparison.matches() && difference.is_some_and(|difference| difference.largest > 0);
        print(&format_args!("{}{comparison}", if is_within_tolerance { "within tolerance: " } else { "" }))?;
    }
    Ok(if comparison.matches() { Status::Success } else { Status::Different })
}
