//! Changing a world's text in place. Only the bytes of what changes are touched, and what is added is written
//! as the file's own text is.
//!
//! A path is keys and indices with dots between them. Indices don't count `null`s, as reading doesn't.

mod gaps;
mod style;

use std::ops::Range;

use serde_json::{Value, json};

use super::syntax::{Json, Node, Span, same_key};
use super::{Document, syntax};
use gaps::{Gap, lead_of};
use style::Style;

pub struct SourceEditor {
    text: String,
    root: Node,
}

impl Node {
    fn at(&self, path: &str) -> Option<&Self> {
        path.split('.').filter(|step| !step.is_empty()).try_fold(self, |node, step| match &node.json {
            Json::List(items) => items.iter().filter(|item| !item.is_null()).nth(step.parse().ok()?),
            Json::Object(members) => {
                members.iter().rfind(|member| same_key(&member.key, step)).map(|member| &member.value)
            }
            _ => None,
        })
    }

    fn to_json(&self) -> Value {
        match &self.json {
            Json::Null => Value::Null,
            Json::Bool(value) => json!(value),
            Json::Number(number) => json!(number),
            Json::Text(text) => json!(text),
            Json::List(items) => items.iter().map(Self::to_json).collect(),
            Json::Object(members) => {
                members.iter().map(|member| (member.key.to_string(), member.value.to_json())).collect()
            }
        }
    }

    /// The bytes of each item, or of each member from its key on.
    fn entries(&self) -> Vec<Range<usize>> {
        let members = self
            .members()
            .unwrap_or_default()
            .iter()
            .map(|member| member.key_span.start as usize..member.value.span.end as usize);
        members.chain(self.list().unwrap_or_default().iter().map(|item| item.span.bytes())).collect()
    }
}

impl Document {
    /// What is written at a path, unless that is nothing or `null`.
    pub fn value(&self, path: &str) -> Option<Value> {
        self.root.at(path).map(Node::to_json).filter(|value| !value.is_null())
    }

    /// The top level's keys, each with its place and its value.
    pub fn entries(&self) -> Option<Vec<(&str, Span, Value)>> {
        Some(
            self.root
                .members()?
                .iter()
                .map(|member| (&*member.key, member.key_span, member.value.to_json()))
                .collect(),
        )
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

impl SourceEditor {
    /// Text that isn't JSON is left as it is by every change, for reading to report.
    pub fn new(text: String) -> Self {
        // The parser ends a comment only at a line feed.
        let lined = if text.contains('\n') { text.clone() } else { text.replace('\r', "\n") };
        let root = syntax::parse(&lined, &|range| Span {
            source: 0,
            start: range.start as u32,
            end: range.end as u32,
        });
        Self { root: root.unwrap_or(Node { span: Span::default(), json: Json::Bool(false) }), text }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The ranges must be in order.
    fn splice(&mut self, changes: &[(Range<usize>, &str)]) {
        changes.iter().rev().for_each(|(range, new)| self.text.replace_range(range.clone(), new));
        *self = Self::new(std::mem::take(&mut self.text));
    }

    pub fn set(&mut self, path: &str, value: &Value) {
        let style = Style::of(&self.root, &self.text);
        let (parent, key) = split(path);
        let Some(node) = self.root.at(path) else {
            return match self.root.at(parent).map(|parent| &parent.json) {
                Some(Json::Object(_)) => self.insert(parent, |lead| style.member(key, value, lead)),
                None | Some(Json::Null) if !parent.is_empty() && key.parse::<usize>().is_err() => {
                    self.set(parent, &json!({ key: value }))
                }
                _ => {}
            };
        };
        // A vector keeps its form, and its parts that don't change keep their spelling.
        let parts = value
            .as_array()
            .filter(|parts| parts.iter().all(Value::is_number))
            .map_or(&[][..], Vec::as_slice);
        let steps: &[&str] = match (&node.json, parts.len()) {
            (Json::Object(_), 2) if node.get("z").is_some() => &["x", "z"],
            (Json::Object(_), count @ (2 | 3)) => &["x", "y", "z"][..count],
            (Json::List(items), count @ (2 | 3))
                if items.len() == count && !items.iter().any(Node::is_null) =>
            {
                &["0", "1", "2"][..count]
            }
            _ if node.to_json() == *value || node.number().is_some_and(|old| value.as_f64() == Some(old)) => {
                return;
            }
            _ => {
                let written = style.field(
                    value,
                    lead_of(&self.text, node.span.start as usize).filter(|_| style.is_spread).as_deref(),
                );
                return self.splice(&[(node.span.bytes(), &written)]);
            }
        };
        for (path, part) in steps.iter().map(|step| format!("{path}.{step}")).zip(parts) {
            if part.as_f64() != Some(0.0) || self.root.at(&path).is_some() {
                self.set(&path, part);
            }
        }
    }

    /// Adds an item to the end of a list, which is made if need be.
    pub fn append(&mut self, list: &str, item: &Value) {
        if self.root.at(list).and_then(Node::list).is_none() {
            self.set(list, &json!([]));
        }
        let style = Style::of(&self.root, &self.text);
        self.insert(list, |lead| style.value(item, lead));
    }

    /// Adds a copy of an item to the end of its list, comments and all.
    pub fn duplicate(&mut self, path: &str) {
        if let Some(copy) = self.root.at(path).map(|item| self.text[item.span.bytes()].to_owned()) {
            self.insert(split(path).0, |_| copy);
        }
    }

    /// `write` is given what starts the entry's line, if values are spread over lines.
    fn insert(&mut self, container: &str, write: impl FnOnce(Option<&str>) -> String) {
        let Some(node) =
            self.root.at(container).filter(|node| node.list().is_some() || node.members().is_some())
        else {
            return;
        };
        let style = Style::of(&self.root, &self.text);
        let Range { start, end } = node.span.bytes();
        let Some(last) = node.entries().pop() else {
            let outer = lead_of(&self.text, start).filter(|_| node.list().is_some() || style.is_spread);
            let inner = outer.as_ref().map(|outer| format!("{outer}{}", style.indent));
            let entry = write(inner.as_deref().filter(|_| style.is_spread));
            let closing = outer.filter(|_| start + 2 == end).unwrap_or_default();
            return self.splice(&[(
                start + 1..start + 1,
                &format!("{}{entry}{closing}", inner.unwrap_or_default()),
            )]);
        };
        let gap = Gap::scan(&self.text, last.end..end - 1);
        let lead = lead_of(&self.text, last.start).filter(|lead| self.text[..last.start].ends_with(lead));
        let entry = write(lead.as_deref().filter(|_| style.is_spread));
        // It goes after any comment on the last entry's line.
        let after = gap.comma.map_or(last.end, |comma| comma + 1);
        let at = gap.line_end.filter(|_| lead.is_some()).map_or(after, |line_end| line_end.max(after));
        let (before, trailing) = if gap.comma.is_some() { ("", ",") } else { (",", "") };
        self.splice(&[
            (last.end..last.end, before),
            (at..at, &format!("{}{entry}{trailing}", lead.as_deref().unwrap_or(" "))),
        ]);
    }

    /// Takes out an item, or a key however often it is given. Comments around it stay.
    pub fn remove(&mut self, path: &str) {
        let (parent, step) = split(path);
        let Some((node, container)) = self.root.at(path).zip(self.root.at(parent)) else { return };
        let entries = container.entries();
        let index = entries.iter().position(|entry| entry.end == node.span.end as usize).unwrap_or_default();
        let entry = entries[index].clone();
        let is_member = container.members().is_some();
        let next = entries.get(index + 1).map_or(container.span.end as usize - 1, |next| next.start);
        let previous =
            index.checked_sub(1).map_or(container.span.start as usize + 1, |previous| entries[previous].end);
        let before = Gap::scan(&self.text, previous..entry.start);
        let after = Gap::scan(&self.text, entry.end..next);
        // The space before it goes too, unless a comment would then swallow what follows.
        let is_safe = !before.has_comment || after.line_end.is_some();
        let start = if is_safe { self.text[..entry.start].trim_end().len() } else { entry.start };
        let comma = after.comma.or(before.comma).map_or(entry.end..entry.end, |comma| comma..comma + 1);
        let mut cuts = [(start..entry.end, ""), (comma, "")];
        cuts.sort_by_key(|(range, _)| range.start);
        self.splice(&cuts);
        if is_member {
            self.remove(&format!("{parent}.{step}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(text: &str, change: impl FnOnce(&mut SourceEditor)) -> String {
        let mut source = SourceEditor::new(text.to_owned());
        change(&mut source);
        source.into_text()
    }

    #[test]
    fn a_vector_keeps_its_form_and_its_unchanged_parts() {
        let set = |text| changed(text, |source| source.set("a.position", &json!([1.0, 0.0, 2.5])));
        assert_eq!(
            set(r#"{"A": {"Position": {"X": 1.00, "Z": "3"}}}"#),
            r#"{"A": {"Position": {"X": 1.00, "Z": 2.5}}}"#
        );
        assert_eq!(
            set(r#"{"a": {"position": [1e0, /* up */ 4, 2.5]}}"#),
            r#"{"a": {"position": [1e0, /* up */ 0, 2.5]}}"#
        );
        assert_eq!(
            set(r#"{"Name": "n"}"#),
            r#"{"Name": "n", "A": {"Position": {"X": 1, "Y": 0, "Z": 2.5}}}"#
        );
        assert_eq!(set(r#"{"a": null}"#), r#"{"a": {"position": [1, 0, 2.5]}}"#);
    }

    #[test]
    fn additions_follow_the_layout_and_leave_comments_on_their_lines() {
        let add = |text| changed(text, |source| source.append("objects", &json!({"id": 2})));
        assert_eq!(
            add("{\r\n\t\"objects\": [\r\n\t\t{} // one, [\r\n\t]\r\n}"),
            "{\r\n\t\"objects\": [\r\n\t\t{}, // one, [\r\n\t\t{\"id\": 2}\r\n\t]\r\n}"
        );
        assert_eq!(add(r#"{"objects": [{},]}"#), r#"{"objects": [{}, {"id": 2},]}"#);
        assert_eq!(
            add("{\n  \"name\": \"\"\n}"),
            "{\n  \"name\": \"\",\n  \"objects\": [\n    {\"id\": 2}\n  ]\n}"
        );
    }

    #[test]
    fn removal_takes_one_comma_and_no_comment() {
        let remove = |text, path| changed(text, |source| source.remove(path));
        assert_eq!(remove("[\n 1, // a\n 2,\n 3\n]", "1"), "[\n 1, // a\n 3\n]");
        assert_eq!(remove("[\n 1, // a\n 2]", "1"), "[\n 1 // a\n ]");
        assert_eq!(remove("[null, 1, 2]", "1"), "[null, 1]");
        assert_eq!(remove(r#"{"b": 0, "a": 1, "A": 2}"#, "a"), r#"{"b": 0}"#);
    }
}
