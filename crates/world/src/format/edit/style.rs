//! Writing new values as a file writes its own. An engine that saved the file can then still open it.

use serde_json::{Value, json};

use super::gaps::lead_of;
use crate::format::syntax::Node;

pub struct Style {
    /// Whether keys start with a capital.
    is_capitalised: bool,
    /// Whether vectors are objects with x, y and z.
    names_axes: bool,
    /// Whether each field of an object has a line to itself.
    pub is_spread: bool,
    pub indent: String,
}

impl Style {
    pub fn of(root: &Node, text: &str) -> Self {
        let first = root.members().unwrap_or_default().iter().find(|member| !member.key.starts_with('$'));
        let objects = root.get("objects").and_then(Node::list).unwrap_or_default();
        let is_capitalised = first.is_some()
            && !root
                .members()
                .unwrap_or_default()
                .iter()
                .any(|member| member.key.starts_with(char::is_lowercase));
        let model = objects
            .iter()
            .chain(root.get("platform"))
            .chain(root.get("graphics"))
            .find_map(|block| Some((block, block.members()?.first()?)));
        let lead = first.and_then(|member| lead_of(text, member.key_span.start as usize));
        Self {
            is_capitalised,
            names_axes: objects
                .iter()
                .find_map(|object| object.get("position"))
                .map_or(is_capitalised, |position| position.list().is_none()),
            is_spread: model.is_some_and(|(block, member)| {
                text[block.span.start as usize..member.key_span.start as usize].contains(['\r', '\n'])
            }),
            indent: lead.map_or("  ".into(), |lead| lead.trim_start_matches(['\r', '\n']).into()),
        }
    }

    /// With a `lead`, which starts the present line, an object is spread over several.
    pub fn member(&self, key: &str, value: &Value, lead: Option<&str>) -> String {
        let (first, rest) = key.split_at(key.ceil_char_boundary(1));
        let key = if self.is_capitalised { first.to_uppercase() + rest } else { key.to_owned() };
        format!("{}: {}", json!(key), self.field(value, lead))
    }

    pub fn field(&self, value: &Value, lead: Option<&str>) -> String {
        match value.as_array().map(Vec::as_slice) {
            Some([x, y, z]) if self.names_axes && x.is_number() => {
                self.value(&json!({"x": x, "y": y, "z": z}), lead)
            }
            _ => self.value(value, lead),
        }
    }

    pub fn value(&self, value: &Value, lead: Option<&str>) -> String {
        match (value, lead) {
            (Value::Number(number), _) => {
                number.as_f64().map_or(number.to_string(), |number| (number + 0.0).to_string())
            }
            (Value::Array(items), _) => format!(
                "[{}]",
                items.iter().map(|item| self.value(item, None)).collect::<Vec<_>>().join(", ")
            ),
            (Value::Object(members), Some(lead)) if !members.is_empty() => {
                let inner = format!("{lead}{}", self.indent);
                let lines = members
                    .iter()
                    .map(|(key, value)| format!("{inner}{}", self.member(key, value, Some(&inner))));
                format!("{{{}{lead}}}", lines.collect::<Vec<_>>().join(","))
            }
            (Value::Object(members), _) => {
                format!(
                    "{{{}}}",
                    members
                        .iter()
                        .map(|(key, value)| self.member(key, value, None))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            _ => value.to_string(),
        }
    }
}
