//! Runs the tests and saves the pictures of those that fail.

use std::collections::HashMap;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rayster_core::Size;
use rayster_core::diagnostic::{Diagnostic, Error, SourceLocation};
use rayster_world::files::unwritable;
use rayster_world::format::{Document, Setting, TestShot};
use rayster_world::{Shot, World, files};

use super::discover::{FoundWorld, REFERENCES, discover};
use super::html::{HtmlReport, Pictures};
use super::outputs::Outputs;

use super::upgrade::OtherVersion;
use super::{Outcome, Suite, Summary, TestResult, html};
use crate::compare::Comparison;
use crate::picture::{Picture, PngUse};
use crate::renderer::Renderer;

/// What the shots of one world share.
#[derive(Default)]
struct Loaded {
    /// The file, which is parsed once.
    document: Option<Document>,
    /// The world with the latest shot's settings, since most shots change nothing.
    world: Option<(Vec<Setting>, World)>,
}

/// The progress of a run.
pub(crate) enum SuiteEvent<'a> {
    /// A step, such as "loading a.json".
    Starting(std::fmt::Arguments<'a>),
    Finished(&'a TestResult),
}

/// What the tests of one run share.
struct RunState<'a> {
    renderer: &'a mut Renderer,
    observer: &'a mut dyn FnMut(SuiteEvent<'_>),
    outputs: Outputs<'a>,
    report: HtmlReport,
}

impl RunState<'_> {
    /// Writes a failed test's pictures to the report's folder, and returns their HTML.
    fn save_pictures(
        &mut self,
        folder: &Path,
        test: &str,
        pictures: &Pictures<Picture>,
    ) -> Result<String, Error> {
        let pngs = pictures.map(|picture, _| picture.to_png(PngUse::Frame));
        let write =
            |png: &Vec<u8>, kind| self.outputs.write(&folder.join(html::picture_file(test, kind)), png);
        write(&pngs.actual, "actual")?;
        pngs.heat_map.iter().try_for_each(|png| write(png, "diff"))?;
        if let Some(figures) = self.report.embed(&pngs) {
            return Ok(figures);
        }
        // The folder is uploaded without the references, so the page links to a copy.
        pngs.expected.iter().try_for_each(|png| write(png, "expected"))?;
        Ok(html::link(test, &pngs))
    }
}

impl Suite {
    /// Like [`Suite::run`], but tells `observer` of its progress.
    pub(crate) fn run_with(
        &self,
        renderer: &mut Renderer,
        observer: &mut dyn FnMut(SuiteEvent<'_>),
    ) -> Result<Summary, Error> {
        let mut confined = self.clone();
        confined.options.confinement = self.confinement();
        confined.run_confined(renderer, observer)
    }

    fn run_confined(
        &self,
        renderer: &mut Renderer,
        observer: &mut dyn FnMut(SuiteEvent<'_>),
    ) -> Result<Summary, Error> {
        if self.out.ends_with(REFERENCES) {
            return Err(unwritable(&self.out, &"a report must not go among references").into());
        }
        let found = discover(&self.folder, &self.options.confinement)?;
        let outputs = Outputs::new(self, &found);
        self.options.confinement.check_write(&self.out)?;
        self.junit.iter().try_for_each(|path| outputs.check(path))?;
        let mut run = RunState { renderer, observer, outputs, report: HtmlReport::default() };
        let mut results = Vec::new();
        let mut owners = HashMap::new();
        let filter_selects_a_world = found.worlds.iter().any(|world| self.filter_selects(world));
        for world in &found.worlds {
            let shots = match &world.shots {
                Ok(shots) => shots,
                // A broken world's shot names are unknown, so it is skipped only if the filter selects another world.
                Err(_) if !world.name.contains(&self.filter) && filter_selects_a_world => {
                    continue;
                }
                Err(why) => {
                    let result =
                        TestResult { message: why.to_string(), ..TestResult::new(world.name.clone()) };
                    run.report.add(&result, "");
                    (run.observer)(SuiteEvent::Finished(&result));
                    results.push(result);
                    continue;
                }
            };
            let mut loaded = Loaded::default();
            for (shot_name, shot) in shots {
                let mut result = TestResult::new(world.test_name(shot_name));
                let duplicate = owners.insert(result.name.to_lowercase(), &world.path);
                if !result.name.contains(&self.filter) {
                    continue;
                }
                let start = Instant::now();
                let tested = match duplicate {
                    Some(duplicate) => Err(Error::new(format!(
                        "a shot of {} has the same reference; rename one",
                        duplicate.display()
                    ))),
                    None => self.test(world, shot_name, shot, &mut loaded, &mut run, &mut result),
                };
                if let Err(why) = tested {
                    result.outcome = Outcome::Broken;
                    result.message = why.to_string();
                    run.report.add(&result, "");
                }
                result.seconds = start.elapsed().as_secs_f64();
                (run.observer)(SuiteEvent::Finished(&result));
                results.push(result);
            }
        }
        if results.is_empty() {
            let which = if self.filter.is_empty() {
                String::new()
            } else {
                format!(" whose name holds `{}`", self.filter)
            };
            return Err(Diagnostic::error(format!("found no test{which}"))
                .at(SourceLocation::file(&self.folder))
                .into());
        }

        (run.observer)(SuiteEvent::Starting(format_args!("writing the report")));
        let orphans = found
            .orphans
            .iter()
            .filter(|(path, name)| name.contains(&self.filter) && !run.outputs.is_input(path));
        let orphans: Vec<PathBuf> = orphans.map(|(path, _)| path.clone()).collect();
        if self.prune {
            orphans.iter().try_for_each(|orphan| run.outputs.remove(orphan))?;
        }
        let mut summary = Summary { results, orphans, pruned: self.prune, report: None };
        if let Some(path) = &self.junit {
            run.outputs.write(path, summary.to_junit().as_bytes())?;
        }
        summary.report = self.write_report(&summary, &run)?;
        Ok(summary)
    }

    /// Whether the filter picks this world by its name.
    fn filter_selects(&self, world: &FoundWorld) -> bool {
        world.name.contains(&self.filter) || self.filter.starts_with(&format!("{}.", world.name))
    }

    fn test(
        &self,
        found: &FoundWorld,
        shot_name: &str,
        shot: &TestShot,
        loaded: &mut Loaded,
        run: &mut RunState<'_>,
        result: &mut TestResult,
    ) -> Result<(), Error> {
        // Remove the previous run's pictures, which could be mistaken for this run's.
        for kind in ["expected", "actual", "diff"] {
            _ = run.outputs.remove(&self.out.join(html::picture_file(&result.name, kind)));
        }

        (run.observer)(SuiteEvent::Starting(format_args!("loading {}", found.path.display())));
        let world = self.load(&found.path, shot, loaded)?;
        result.title.clone_from(&world.description().name);
        let view = shot_of(shot, world);
        let size = world.settings(&view).size;
        (run.observer)(SuiteEvent::Starting(format_args!("testing the {size} picture {}", result.name)));
        let actual = run.renderer.render(world, &view)?;
        let reference = found.reference(shot_name);
        self.options.confinement.check_read(&reference)?;
        let expected =
            match reference.symlink_metadata().is_ok().then(|| Picture::load(&reference)).transpose() {
                Err(_) if self.update => None,
                expected => expected?,
            };
        let comparison = expected
            .as_ref()
            .map(|expected| Comparison::new(expected, &actual, shot.tolerance()))
            .transpose()?;
        if comparison.as_ref().is_some_and(Comparison::matches) {
            result.outcome = Outcome::Passed;
            return Ok(());
        }
        if self.update {
            result.outcome = Outcome::Updated;
            return Ok(run.outputs.write_reference(&reference, &actual.to_png(PngUse::Reference))?);
        }

        let other_version = OtherVersion::of(&reference);
        if let (Some(version), Some(expected)) = (&other_version, &expected)
            && version.accepts(expected, &actual)
        {
            result.outcome = Outcome::Passed;
            result.is_outdated = true;
            result.message = version.update_note();
            return Ok(());
        }
        result.outcome = if comparison.is_some() { Outcome::Differs } else { Outcome::NoReference };
        result.message = match (&comparison, other_version) {
            (None, _) => format!("there is no {}; --update writes it", reference.display()),
            (Some(comparison), None) => comparison.to_string(),
            (Some(comparison), Some(version)) => format!("{comparison}\n{}", version.failure_note()),
        };
        let heat_map = comparison.and_then(|comparison| comparison.heat_map(&actual));
        let figures = run.save_pictures(&self.out, &result.name, &Pictures { expected, actual, heat_map })?;
        run.report.add(result, &figures);
        Ok(())
    }

    fn load<'a>(&self, path: &Path, shot: &TestShot, loaded: &'a mut Loaded) -> Result<&'a World, Error> {
        let (_, world) = match loaded.world.take().filter(|(settings, _)| *settings == shot.set.0) {
            Some(same) => loaded.world.insert(same),
            None => {
                let mut options = self.options.clone();
                options.settings.splice(0..0, shot.set.0.iter().cloned());
                let document = match &loaded.document {
                    Some(document) => document,
                    None => loaded.document.insert(Document::open(path)?.without_tests()),
                };
                let world = World::from_document(document.clone(), &options, &mut Vec::new())?;
                loaded.world.insert((shot.set.0.clone(), world))
            }
        };
        if world.is_incomplete() {
            let missing = Diagnostic::error("an asset that it uses is missing or unreadable")
                .at(SourceLocation::file(path));
            return Err(Error::after(world.warnings(), missing));
        }
        Ok(world)
    }

    /// Writes `report.html` if anything failed, and otherwise removes the last one.
    fn write_report(&self, summary: &Summary, run: &RunState<'_>) -> Result<Option<PathBuf>, Error> {
        let path = self.out.join("report.html");
        if summary.passed() {
            if self.options.confinement.allows(&path) && is_report(&path) {
                run.outputs.remove(&path)?;
            }
            return Ok(None);
        }
        run.outputs.write(&path, run.report.page(&summary.totals()).as_bytes())?;
        Ok(Some(path))
    }
}

fn shot_of(shot: &TestShot, world: &World) -> Shot {
    let Ok(camera) = shot.camera.as_deref().map(str::parse).transpose();
    let mut picture = Shot::default();
    picture.size = shot.size.or(world.description().stage().is_none().then(|| Size::clamped(320, 180)));
    picture.samples = shot.samples;
    picture.method = shot.renderer.map(|name| name.method());
    picture.time = shot.time;
    picture.overlays.clone_from(&shot.overlay);
    picture.camera = camera.unwrap_or_default();
    picture
}

fn is_report(path: &Path) -> bool {
    let mut start = [0; html::SIGNATURE.len()];
    files::open(path, u64::MAX).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && start == html::SIGNATURE.as_bytes()
}
