//! Setting one component of a vector without disturbing the others.

use std::sync::LazyLock;

use rayster_core::Size;
use serde_json::Value as Schema;

use super::Sections;
use super::reader::FromNode;
use super::syntax::{Json, Node, Span, same_key};

const INDICES: [&str; 3] = ["0", "1", "2"];
const AXES: [&str; 3] = ["x", "y", "z"];

/// What the schema says of a field that holds a vector.
pub struct VectorField {
    len: usize,
    default: Option<Vec<f64>>,
    /// Whether it is a scale, for which one number stands for every component.
    is_scale: bool,
    /// The keys of its object form, in order. There may be none.
    axes: Vec<&'static str>,
}

/// Whether a step of a path could name a component.
pub fn is_component(step: &str) -> bool {
    AXES.iter().chain(&INDICES).any(|name| same_key(name, step))
}

/// A schema and its alternatives.
fn forms(schema: &Schema) -> Vec<&Schema> {
    std::iter::once(schema).chain(schema["anyOf"].as_array().into_iter().flatten().flat_map(forms)).collect()
}

fn child<'a>(schema: &'a Schema, step: &str) -> Option<&'a Schema> {
    forms(schema).into_iter().find_map(|form| match form["properties"].as_object() {
        Some(properties) => properties.iter().find(|(key, _)| same_key(key, step)).map(|(_, field)| field),
        None => form.get("items").or(form.get("additionalProperties")),
    })
}

impl VectorField {
    /// The field at a path, if it is a vector.
    pub fn at(path: &[&str]) -> Option<Self> {
        static WORLD: LazyLock<Schema> = LazyLock::new(Sections::schema);
        let field = path.iter().try_fold(&*WORLD, |schema, step| child(schema, step))?;
        let forms = forms(field);
        Some(Self {
            len: forms.iter().find_map(|form| form["minItems"].as_u64())? as usize,
            default: field["default"].as_array().and_then(|parts| parts.iter().map(Schema::as_f64).collect()),
            is_scale: forms.iter().any(|form| form["type"] == "number"),
            axes: AXES
                .into_iter()
                .filter(|axis| forms.iter().any(|form| form["properties"].get(axis).is_some()))
                .collect(),
        })
    }

    /// Writes `node` out as a list if it is absent or in a short form, with `span` as the place of what is added.
    pub fn spell_out(&self, node: &mut Node, span: Span) {
        let components = match (&node.json, node.number()) {
            (Json::Null, _) => self.default.clone().or(self.is_scale.then(|| vec![1.0; self.len])),
            (_, Some(factor)) if self.is_scale => Some(vec![factor; self.len]),
            (Json::Text(text), _) if self.len == 2 && self.axes.is_empty() => {
                text.parse().ok().map(|size: Size| size.as_dvec2().to_array().into())
            }
            _ => None,
        };
        if let Some(components) = components {
            let items = components.into_iter().map(|component| Node { span, json: Json::Number(component) });
            *node = Node { span, json: Json::List(items.collect()) };
        }
    }

    /// The step that names the same component in the form that `node` has: an index for a list, or else an axis.
    pub fn step_in(&self, node: &Node, step: &str) -> Option<&'static str> {
        let (from, to): (&[&str], &[&'static str]) =
            if node.list().is_some() { (&self.axes, &INDICES) } else { (&INDICES, &self.axes) };
        to.get(from.iter().position(|name| same_key(name, step))?).copied()
    }
}
