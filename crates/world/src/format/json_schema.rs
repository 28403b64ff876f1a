//! The published JSON Schema, which accepts the spellings that the reader does and rejects unknown keys.
//!
//! Each type describes only its canonical form. This module widens the whole tree in one pass.

use serde_json::{Map, Value as Schema, json};

const QUOTED_NUMBER: &str = r"^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$";

/// Makes the canonical schema of a world into the published one.
pub fn publish(mut schema: Schema) -> Schema {
    schema["properties"]["$schema"] = json!({ "type": "string" });
    widen(&mut schema, "#");
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "rayster world".into();
    // These two are extensions that VS Code and other editors read.
    schema["allowComments"] = true.into();
    schema["allowTrailingCommas"] = true.into();
    schema
}

/// `pointer` is the JSON Pointer to `schema`.
fn widen(schema: &mut Schema, pointer: &str) {
    if let Some(forms) = schema.get_mut("anyOf").and_then(Schema::as_array_mut) {
        for (index, form) in forms.iter_mut().enumerate() {
            widen(form, &format!("{pointer}/anyOf/{index}"));
        }
    }
    // A list of any length may hold nulls, which are skipped. A vector may not.
    let is_vector = schema.get("minItems").is_some();
    for keyword in ["items", "additionalProperties"] {
        if let Some(inner) = schema.get_mut(keyword) {
            widen(inner, &format!("{pointer}/{keyword}"));
            if !is_vector {
                allow_null(inner);
            }
        }
    }
    if let Some(properties) = schema.get_mut("properties").and_then(Schema::as_object_mut) {
        let mut spellings = Map::new();
        for (key, field) in properties {
            let pointer = format!("{pointer}/properties/{key}");
            widen(field, &pointer);
            allow_null(field);
            spellings.insert(
                format!("^_*{}_*$", any_case(&key.replace('_', ""), "_*")),
                json!({ "$ref": pointer }),
            );
        }
        schema["patternProperties"] = spellings.into();
        schema["additionalProperties"] = false.into();
    }
    if let Some(keywords) = schema.as_object_mut().and_then(|schema| schema.shift_remove("enum")) {
        let pattern = keyword_pattern(keywords.as_array().into_iter().flatten());
        schema["anyOf"] = json!([{ "enum": keywords }, { "type": "string", "pattern": pattern }]);
    }
    match schema["type"].as_str() {
        Some(number @ ("number" | "integer")) => {
            schema["type"] = json!([number, "string"]);
            schema["pattern"] = QUOTED_NUMBER.into();
        }
        Some("boolean") => {
            schema["type"] = json!(["boolean", "string"]);
            schema["pattern"] = keyword_pattern([json!(true), json!(false)].iter()).into();
        }
        // Free text may be written as a number, but a colour or a size may not.
        Some("string") if schema.get("pattern").or(schema.get("examples")).is_none() => {
            schema["type"] = json!(["string", "number"]);
        }
        _ => {}
    }
}

fn allow_null(schema: &mut Schema) {
    if let Some(forms) = schema.get_mut("anyOf").and_then(Schema::as_array_mut) {
        forms.push(json!({ "type": "null" }));
    } else if let Some(types) = schema["type"].as_array_mut() {
        types.push("null".into());
    } else {
        schema["type"] = json!([schema["type"], "null"]);
    }
}

/// A pattern for any of the keywords, in any letter case and with any surrounding spaces.
fn keyword_pattern<'a>(keywords: impl Iterator<Item = &'a Schema>) -> String {
    let choices: Vec<String> =
        keywords.map(|keyword| any_case(keyword.to_string().trim_matches('"'), "")).collect();
    format!(r"^\s*({})\s*$", choices.join("|"))
}

/// A pattern for `text` with `separator` between its characters. JSON Schema has no flag to ignore case.
fn any_case(text: &str, separator: &str) -> String {
    let class = |character: char| match character {
        'a'..='z' | 'A'..='Z' => {
            format!("[{}{}]", character.to_ascii_lowercase(), character.to_ascii_uppercase())
        }
        _ => format!("[{character}]"),
    };
    text.chars().map(class).collect::<Vec<_>>().join(separator)
}
