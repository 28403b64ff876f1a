//! A world file's text and syntax tree, from which every later diagnostic gets its source location.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayster_core::diagnostic::{Diagnostic, Report, SourceLocation};
use serde_json::Value;

use super::reader::Reader;
use super::setting::{KeyIndex, Setting};
use super::syntax::{Json, Member, Node, Span};
use super::{WorldDesc, outline, syntax};
use crate::{files, limits};

/// A parsed world file, with any settings applied to it.
#[derive(Clone, Debug)]
pub struct Document {
    path: PathBuf,
    file: Arc<SourceFile>,
    /// The text of each setting that has been applied.
    settings: Vec<String>,
    /// The outline of the file, in which the objects that settings have changed are expanded.
    root: Node,
    /// Whether the file is an OBJ, which stands for a world with that one mesh.
    is_model: bool,
    key_index: KeyIndex,
    /// Whether `tests` has been left out.
    ignores_tests: bool,
}

/// What the clones of a document share.
#[derive(Debug)]
struct SourceFile {
    text: String,
    /// Finding a line takes a pass over the text, and every shot of a test repeats the world's warnings.
    locations: Mutex<HashMap<Range<usize>, SourceLocation>>,
}

impl Document {
    /// Reads a world file. An OBJ file stands for a world that holds just that mesh.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        if !files::has_extension(path, "obj") {
            return Self::parse(path, files::read_text(path, limits::WORLD_BYTES)?);
        }
        files::open(path, limits::ASSET_BYTES)?;
        Ok(Self { is_model: true, ..Self::new(path, String::new(), model_world(path)) })
    }

    fn new(path: &Path, text: String, root: Node) -> Self {
        Self {
            path: path.to_owned(),
            file: SourceFile { text, locations: Mutex::default() }.into(),
            settings: Vec::new(),
            root,
            is_model: false,
            key_index: KeyIndex::default(),
            ignores_tests: false,
        }
    }

    /// Parses `text`. `path` is used in messages and for finding assets.
    pub fn parse(path: &Path, text: String) -> Result<Self, Diagnostic> {
        if text.len() as u64 > limits::WORLD_BYTES {
            let message =
                format!("the world has {} bytes, and the limit is {}", text.len(), limits::WORLD_BYTES);
            return Err(Diagnostic::error(message).at(SourceLocation::file(path)));
        }
        // The parser ends a comment only at a line feed.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        let root = outline::parse(&text).map_err(|why| {
            Diagnostic::error(why.message).at(SourceLocation::span(path, &text, why.span.bytes()))
        })?;
        Ok(Self::new(path, text, root))
    }

    /// The same world without its `tests`, which settings then can't change either. Cloning and reading it costs
    /// the same however many shots the file has.
    pub fn without_tests(mut self) -> Self {
        if let Json::Object(members) = &mut self.root.json {
            members.retain(|member| !syntax::same_key(&member.key, "tests"));
        }
        Self { key_index: KeyIndex::default(), ignores_tests: true, ..self }
    }

    /// The file that it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The OBJ file that the mesh name at `span` refers to, if the document was opened from one.
    pub fn model_at(&self, span: Span) -> Option<&Path> {
        (self.is_model && span.source == 0).then_some(&self.path)
    }

    /// Whether the top level has this key, even as `null`.
    pub fn has(&self, key: &str) -> bool {
        self.root.members().unwrap_or_default().iter().any(|member| syntax::same_key(&member.key, key))
    }

    /// Whether this top-level key holds `[]`.
    pub fn is_empty_list(&self, key: &str) -> bool {
        self.root.get(key).and_then(Node::list).is_some_and(<[Node]>::is_empty)
    }

    /// What is written at a path, unless that is nothing or `null`.
    pub fn value(&self, path: &str) -> Option<Value> {
        let steps: Vec<&str> = path.split('.').filter(|step| !step.is_empty()).collect();
        self.value_under(&self.root, &steps).filter(|value| !value.is_null())
    }

    fn value_under(&self, node: &Node, steps: &[&str]) -> Option<Value> {
        match steps {
            [] => Some(self.to_json(node)),
            [step, rest @ ..] => self.value_under(self.expand(node).child(step)?, rest),
        }
    }

    fn to_json(&self, node: &Node) -> Value {
        match &node.json {
            Json::Null => Value::Null,
            Json::Bool(value) => (*value).into(),
            Json::Number(number) => (*number).into(),
            Json::Text(text) => text.to_string().into(),
            Json::List(items) => items.iter().map(|item| self.to_json(item)).collect(),
            Json::Object(members) => {
                members.iter().map(|member| (member.key.to_string(), self.to_json(&member.value))).collect()
            }
            Json::Deferred => self.to_json(&self.expand(node)),
        }
    }

    /// The full tree of an item of a list.
    pub(super) fn expand<'a>(&self, item: &'a Node) -> Cow<'a, Node> {
        outline::expand(item, &self.file.text)
    }

    /// The top level's keys, each with its place and its value.
    pub fn entries(&self) -> Option<Vec<(&str, Span, Value)>> {
        Some(
            self.root
                .members()?
                .iter()
                .map(|member| (&*member.key, member.key_span, self.to_json(&member.value)))
                .collect(),
        )
    }

    /// Changes one field, as `--set` does.
    pub fn apply(&mut self, setting: &Setting) -> Result<(), Diagnostic> {
        if self.ignores_tests && setting.is_under("tests") {
            return Ok(());
        }
        self.settings.push(setting.to_string());
        let source = self.settings.len() as u32;
        setting
            .apply(&mut self.root, &mut self.key_index, &self.file.text, source)
            .map_err(|why| Diagnostic::error(why.message).at(self.location(why.span)))
    }

    /// Reads the typed form. A value that can't be used is reported, and its field keeps the default.
    pub fn describe(&self, report: &mut Report) -> WorldDesc {
        WorldDesc::read(&self.root, &mut Reader::new(self, report))
    }

    /// The text of each setting that was applied.
    pub(crate) fn settings(&self) -> &[String] {
        &self.settings
    }

    /// The source text of a span.
    pub fn written(&self, span: Span) -> &str {
        self.source(span).get(span.bytes()).unwrap_or("")
    }

    fn source(&self, span: Span) -> &str {
        span.source.checked_sub(1).map_or(&self.file.text, |setting| &self.settings[setting as usize])
    }

    /// The file, line and column of a span.
    pub fn location(&self, span: Span) -> SourceLocation {
        let text = self.source(span);
        match span.source {
            0 if self.is_model => SourceLocation::file(&self.path),
            0 => {
                let mut locations = self.file.locations.lock().unwrap_or_else(PoisonError::into_inner);
                locations
                    .entry(span.bytes())
                    .or_insert_with(|| SourceLocation::span(&self.path, text, span.bytes()))
                    .clone()
            }
            _ => SourceLocation::within(Path::new("--set"), text, span.bytes()),
        }
    }

    /// Reports a problem at a place in this document.
    pub fn report(&self, report: &mut Report, span: Span, problem: Diagnostic) {
        report.add_with(problem.severity(), || problem.at(self.location(span)));
    }
}

/// The world that a model file stands for. It is a tree so that settings can change it like any other.
fn model_world(path: &Path) -> Node {
    let node = |json| Node { span: Span::default(), json };
    let text = |text: &str| node(Json::Text(text.into()));
    let object = |members: Vec<(&str, Node)>| {
        let member =
            |(key, value): (&str, Node)| Member { key: key.into(), key_span: Span::default(), value };
        node(Json::Object(members.into_iter().map(member).collect()))
    };
    let mesh = object(vec![
        ("id", node(Json::Number(1.0))),
        ("type", text("mesh")),
        ("mesh", text(&files::stem(path))),
        ("anchor", text("origin")),
    ]);
    object(vec![
        ("graphics", object(vec![("background", text("#303236"))])),
        ("platform", object(vec![("enabled", node(Json::Bool(false)))])),
        ("objects", node(Json::List([mesh].into()))),
    ])
}
