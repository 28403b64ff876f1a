//! The report of a failed run: one page that needs no other file.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::summary::FailureImages;
use super::{Summary, TestResult};
use crate::compare::markup::Escaped;
use crate::picture::{Picture, PngUse};

/// The first bytes of a report. They distinguish an old report from an unrelated file of the same name.
pub const SIGNATURE: &str = "<!doctype html>\n<!-- rayster test report -->\n";

pub fn page(summary: &Summary) -> String {
    let sections: String = summary.failures().map(section).collect();
    let head = include_str!("report_head.html");
    let totals = summary.totals();
    format!("{SIGNATURE}{head}<h1>Image tests: {totals}</h1>\n{sections}")
}

fn section(result: &TestResult) -> String {
    let label = result.outcome.label().to_lowercase();
    let name = Escaped(&result.name);
    let title = Escaped(&result.title);
    let figures = result.images.as_ref().map(figures).unwrap_or_default();
    format!(
        "<section>\n<h2><span class=\"{label}\">{label}</span> {name} <small>{title}</small></h2>\n\
         <pre>{}</pre>\n<div class=\"figures\">\n{figures}</div>\n</section>\n",
        Escaped(&result.message)
    )
}

fn figures(FailureImages { expected, actual, heat_map }: &FailureImages) -> String {
    let [expected, actual, heat_map] =
        [expected.as_ref(), Some(actual), heat_map.as_ref()].map(|picture| picture.map(image));
    let wipe = expected.as_ref().zip(actual.as_ref()).map(|(expected, actual)| {
        format!(r#"<div class="wipe">{actual}{expected}</div><input type="range" min="0" max="100" value="50" aria-label="Wipe">"#)
    });
    let parts = [
        ("Expected", expected),
        ("Actual", actual),
        ("Heat map: purple is faint, yellow is glaring", heat_map),
        ("Wipe: expected | actual", wipe),
    ];
    let figure = |(caption, content): (&str, Option<String>)| {
        Some(format!("<figure><figcaption>{caption}</figcaption>{}</figure>\n", content?))
    };
    parts.into_iter().filter_map(figure).collect()
}

fn image(picture: &Picture) -> String {
    format!(
        r#"<img alt="{}" src="data:image/png;base64,{}">"#,
        picture.size(),
        STANDARD.encode(picture.to_png(PngUse::Frame))
    )
}
