//! Writing new values in a file's own style, so that the engine that saved the file can still open it.

use jsonc_parser::cst::{CstInputValue, CstNode};
use serde_json::{Value, json};

use super::tree::{child, raw, starts_line};

#[derive(Default)]
pub struct Style {
    /// Whether keys start with a capital.
    is_capitalised: bool,
    /// Whether vectors are objects with x, y and z.
    names_axes: bool,
    /// Whether each member of an object has a line to itself.
    pub is_multiline: bool,
}

impl Style {
    /// The style of the file that `node` is in.
    pub fn of(node: &CstNode) -> Self {
        let Some(root) = node.root_node().and_then(|root| root.value()) else { return Self::default() };
        let members = |node: &CstNode| node.as_object().map(|object| object.properties()).unwrap_or_default();
        let keys: Vec<String> = members(&root).iter().filter_map(|member| member.decoded_name()).collect();
        let is_capitalised = keys.iter().any(|key| !key.starts_with('$'))
            && !keys.iter().any(|key| key.starts_with(char::is_lowercase));
        let objects =
            child(&root, "objects").and_then(|list| Some(list.as_array()?.elements())).unwrap_or_default();
        let position = objects
            .iter()
            .filter_map(|object| child(object, "position"))
            .find(|position| position.as_null_keyword().is_none());
        let first_member = objects
            .into_iter()
            .chain(child(&root, "platform"))
            .chain(child(&root, "graphics"))
            .find_map(|block| members(&block).into_iter().next());
        Self {
            is_capitalised,
            names_axes: position.map_or(is_capitalised, |position| position.as_array().is_none()),
            is_multiline: first_member.is_some_and(|member| starts_line(&member.into())),
        }
    }

    pub fn key(&self, key: &str) -> String {
        let (first, rest) = key.split_at(key.ceil_char_boundary(1));
        if self.is_capitalised { first.to_uppercase() + rest } else { key.to_owned() }
    }

    /// A value with the file's key case and vector form.
    pub fn restyle(&self, value: &Value) -> Value {
        match (value, value.as_array().map(Vec::as_slice)) {
            (_, Some([x, y, z])) if self.names_axes && x.is_number() => {
                self.restyle(&json!({"x": x, "y": y, "z": z}))
            }
            // A vector that is an item, such as a waypoint, has no object form.
            (_, Some(items)) => items
                .iter()
                .map(|item| if item.is_object() { self.restyle(item) } else { item.clone() })
                .collect(),
            (Value::Object(members), _) => {
                members.iter().map(|(key, value)| (self.key(key), self.restyle(value))).collect()
            }
            _ => value.clone(),
        }
    }

    /// A value for the CST. The library lays objects out over several lines, so one-line ones are raw text.
    pub fn input(&self, value: &Value) -> CstInputValue {
        match value {
            Value::Null => CstInputValue::Null,
            Value::Bool(value) => (*value).into(),
            Value::String(text) => text.as_str().into(),
            Value::Object(members) if self.is_multiline => CstInputValue::Object(
                members.iter().map(|(key, value)| (key.clone(), self.input(value))).collect(),
            ),
            _ => raw(on_one_line(value)),
        }
    }
}

pub fn member_on_one_line(key: &str, value: &Value) -> String {
    format!("{}: {}", json!(key), on_one_line(value))
}

fn on_one_line(value: &Value) -> String {
    match value {
        // Adding 0 turns -0 into 0, and `f64` prints a whole number without a fraction.
        Value::Number(number) => {
            number.as_f64().map_or(number.to_string(), |number| (number + 0.0).to_string())
        }
        Value::Array(items) => format!("[{}]", items.iter().map(on_one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let members: Vec<String> =
                members.iter().map(|(key, value)| member_on_one_line(key, value)).collect();
            format!("{{{}}}", members.join(", "))
        }
        _ => value.to_string(),
    }
}
