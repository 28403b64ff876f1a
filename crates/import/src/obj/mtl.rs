//! Reading MTL files. tobj's reader panics on some that exporters write, and drops map options.

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};
use rayster_core::PbrParams;
use rayster_core::diagnostic::{Diagnostic, Report, SourceLocation};

use super::statements::{Statement, bare_name, number, statements};
use crate::Resolver;

/// A `map_` statement.
#[derive(Clone, Debug)]
pub(super) struct MtlMap {
    pub name: String,
    /// The name with any quotes and comment, which may really be part of it.
    written: String,
    /// Set by [`MtlMaterial::find_maps`], if there is such a file.
    pub file: Option<PathBuf>,
    pub scale: DVec2,
    pub offset: DVec2,
    pub location: SourceLocation,
}

/// A `newmtl` statement and those that follow it.
#[derive(Clone, Debug, Default)]
pub(super) struct MtlMaterial {
    pub name: String,
    /// `Kd`, linear.
    diffuse: Option<DVec3>,
    /// `Ke`, linear.
    pub emission: DVec3,
    /// `d`, which is opacity.
    dissolve: Option<f64>,
    /// `Tr`.
    transparency: Option<f64>,
    /// `Ks`.
    specular: DVec3,
    /// `Ns`.
    phong_exponent: f64,
    /// `Ni`.
    ior: f64,
    /// `Pr`.
    roughness: Option<f64>,
    /// `Pm`.
    metallic: Option<f64>,
    /// `illum`.
    illumination_model: Option<f64>,
    pub normal_map: Option<MtlMap>,
    pub diffuse_map: Option<MtlMap>,
    pub dissolve_map: Option<MtlMap>,
}

impl MtlMaterial {
    /// Looks for the files of its maps. A library may be large, so this is done only for materials in use.
    pub fn find_maps(&mut self, resolver: &dyn Resolver) {
        for map in [&mut self.diffuse_map, &mut self.dissolve_map, &mut self.normal_map].into_iter().flatten()
        {
            map.file = [&map.written, &map.name]
                .into_iter()
                .find_map(|name| resolver.find(map.location.path(), name));
        }
    }

    pub fn has_color(&self) -> bool {
        self.diffuse.is_some()
    }

    pub fn color(&self) -> DVec3 {
        match self.diffuse {
            // Maya writes black when a map drives the colour.
            Some(DVec3::ZERO) if self.diffuse_map.is_some() => DVec3::ONE,
            diffuse => diffuse.unwrap_or(DVec3::ONE),
        }
    }

    pub fn opacity(&self) -> f64 {
        // Some exporters write opacity under `Tr`, so `Tr 1` is taken to be opaque.
        let from_transparency = self
            .transparency
            .filter(|&transparency| transparency < 1.0)
            .map(|transparency| 1.0 - transparency);
        self.dissolve.or(from_transparency).unwrap_or(1.0).clamp(0.0, 1.0)
    }

    pub fn pbr_params(&self) -> PbrParams {
        // Illumination models 0 and 1 have no highlight. GGX's alpha is sqrt(2 / (Ns + 2)) for a highlight as
        // wide as Phong's, and roughness is the square root of alpha.
        let specular = if self.illumination_model.is_some_and(|model| model < 2.0) {
            0.0
        } else {
            self.specular.max_element()
        };
        let roughness = self.roughness.unwrap_or((2.0 / (self.phong_exponent.max(0.0) + 2.0)).sqrt().sqrt());
        let is_physical = self.roughness.is_some() && self.specular == DVec3::ZERO;
        let [metallic, roughness, specular] =
            [self.metallic.unwrap_or(0.0), roughness, if is_physical { 1.0 } else { specular }]
                .map(|value| value.clamp(0.0, 1.0) as f32);
        // Many exporters write an `Ni` of 1 for whatever isn't glass.
        let ior = if self.ior > 1.0 { self.ior.min(100.0) as f32 } else { PbrParams::MATTE.ior };
        PbrParams { metallic, roughness, specular, ior, ..PbrParams::MATTE }
    }

    /// `None` if the statement lacks the numbers that it needs.
    fn read(&mut self, keyword: &str, statement: &Statement<'_>, path: &Path) -> Option<()> {
        let mut numbers = statement.arguments().filter(|word| !["-halo", "xyz"].contains(word)).map(number);
        match keyword {
            "kd" => self.diffuse = Some(parse_color(numbers)?),
            "ke" => self.emission = parse_color(numbers)?,
            "ks" => self.specular = parse_color(numbers)?,
            "ns" => self.phong_exponent = numbers.next()??,
            "ni" => self.ior = numbers.next()??,
            "pr" => self.roughness = Some(numbers.next()??),
            "pm" => self.metallic = Some(numbers.next()??),
            "illum" => self.illumination_model = numbers.next().flatten(),
            "norm" => self.normal_map = parse_map(statement, path),
            "d" => self.dissolve = Some(numbers.next()??),
            "tr" => self.transparency = Some(numbers.next()??),
            "map_kd" => self.diffuse_map = parse_map(statement, path),
            "map_d" => self.dissolve_map = parse_map(statement, path),
            _ => {}
        }
        Some(())
    }
}

pub(super) fn parse(text: &str, path: &Path, report: &mut Report) -> Vec<MtlMaterial> {
    let mut definitions: Vec<MtlMaterial> = Vec::new();
    for statement in statements(text) {
        let keyword = statement.keyword().to_ascii_lowercase();
        if keyword == "newmtl" {
            definitions.push(MtlMaterial { name: statement.rest().to_owned(), ..MtlMaterial::default() });
        } else if definitions.last_mut().is_some_and(|last| last.read(&keyword, &statement, path).is_none()) {
            let message = format!("this `{}` needs finite numbers, and is ignored", statement.keyword());
            report.add(Diagnostic::warning(message).at(statement.location(path)));
        }
    }
    definitions
}

fn parse_color(numbers: impl Iterator<Item = Option<f64>>) -> Option<DVec3> {
    match *numbers.collect::<Option<Vec<_>>>()? {
        [grey] => Some(DVec3::splat(grey.max(0.0))),
        [red, green, blue, ..] => Some(DVec3::new(red, green, blue).max(DVec3::ZERO)),
        _ => None,
    }
}

/// Map options that take one word.
const WORD_OPTIONS: [&str; 7] = ["-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type", "-colorspace"];
/// Map options that take up to three numbers.
const NUMBER_OPTIONS: [&str; 7] = ["-s", "-o", "-t", "-mm", "-bm", "-boost", "-texres"];

fn parse_map(statement: &Statement<'_>, path: &Path) -> Option<MtlMap> {
    fn split(text: &str) -> (&str, &str) {
        text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
    }
    let mut scale = DVec2::ONE;
    let mut offset = DVec2::ZERO;
    let mut rest = statement.rest();
    loop {
        let (option, after) = split(rest);
        if WORD_OPTIONS.contains(&option) {
            rest = split(after).1;
            continue;
        }
        if !NUMBER_OPTIONS.contains(&option) {
            break;
        }
        rest = after;
        for axis in 0..3 {
            let (word, after) = split(rest);
            let Some(value) = number(word) else { break };
            rest = after;
            match option {
                "-s" if axis < 2 => scale[axis] = value,
                "-o" if axis < 2 => offset[axis] = value,
                _ => {}
            }
        }
    }
    let name = bare_name(rest);
    (!name.is_empty()).then(|| MtlMap {
        name: name.to_owned(),
        written: rest.to_owned(),
        file: None,
        scale,
        offset,
        location: statement.location(path),
    })
}
