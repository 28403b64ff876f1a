//! The properties and enum values of `rayster schema`. More may be added.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::stored::stored;

/// Adds the path of every property under `schema`, and `PATH.=WORD` for every enum value. The items of a list
/// are `PATH[]`, and the values of an object with free keys are `PATH.*`.
fn collect(root: &Value, schema: &Value, path: &str, paths: &mut BTreeSet<String>) {
    if let Some(pointer) = schema["$ref"].as_str() {
        collect(root, root.pointer(&pointer[1..]).unwrap(), path, paths);
    }
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        collect(root, property, &path, paths);
        paths.insert(path);
    }
    for word in schema["enum"].as_array().into_iter().flatten() {
        paths.insert(format!("{path}.={}", word.to_string().trim_matches('"')));
    }
    for (keyword, step) in [("items", "[]"), ("additionalProperties", ".*")] {
        if let Some(inner) = schema.get(keyword) {
            collect(root, inner, &format!("{path}{step}"), paths);
        }
    }
    for choice in
        ["anyOf", "oneOf", "allOf"].iter().filter_map(|keyword| schema[keyword].as_array()).flatten()
    {
        collect(root, choice, path, paths);
    }
}

#[test]
fn every_released_property_is_still_there() {
    let sandbox = stored();
    let schema = sandbox.run("schema").quietly().json();
    let mut paths = BTreeSet::new();
    collect(&schema, &schema, "world", &mut paths);

    // Each line is a path, a colon, and the names under that path.
    let list = sandbox.text("schema-paths.txt");
    let lines = list.lines().map(|line| line.split_once(": ").unwrap());
    let released: Vec<String> = lines
        .flat_map(|(parent, names)| names.split(' ').map(move |name| format!("{parent}.{name}")))
        .collect();
    assert_eq!(released.len(), 875);
    let missing: Vec<_> = released.iter().filter(|path| !paths.contains(*path)).collect();
    assert!(missing.is_empty(), "the schema has lost {missing:#?}");
}
