//! Declaring the fields of the format once, for reading, for messages and for the JSON Schema.

use std::ops::RangeInclusive;

use rayster_core::diagnostic::Diagnostic;
use serde_json::{Map, Value as Schema, json};

use super::reader::{FromNode, Reader};
use super::syntax::{Member, same_key};
use crate::limits::MAGNITUDE;

pub const POSITIVE: RangeInclusive<f64> = f64::MIN_POSITIVE..=f64::INFINITY;
pub const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=f64::INFINITY;
pub const FRACTION: RangeInclusive<f64> = 0.0..=1.0;

/// The numbers that a field accepts.
pub struct FieldRange {
    pub valid: RangeInclusive<f64>,
    /// A number in a file that is in this range but isn't valid is clamped, with a warning.
    pub tolerated: RangeInclusive<f64>,
}

impl From<RangeInclusive<f64>> for FieldRange {
    fn from(valid: RangeInclusive<f64>) -> Self {
        Self { tolerated: valid.clone(), valid }
    }
}

/// The range of a field in which another engine's editor can save any number.
pub fn clamped(valid: RangeInclusive<f64>) -> FieldRange {
    FieldRange { valid, tolerated: -MAGNITUDE..=MAGNITUDE }
}

/// Like [`clamped`], where the maximum is a limit on cost and must not be passed.
pub fn clamped_below(valid: RangeInclusive<f64>) -> FieldRange {
    FieldRange { tolerated: -MAGNITUDE..=*valid.end(), valid }
}

/// A group of fields. One JSON object may hold several groups.
pub trait Record: Default {
    /// The fields' Rust names. They match the file's keys because case and underscores are ignored.
    const KEYS: &'static [&'static str];

    fn read_field(&mut self, index: usize, member: &Member, reader: &mut Reader<'_>);

    /// The schema of each field.
    fn properties() -> Map<String, Schema>;

    /// Reads the members that belong to this group, and skips the others.
    fn read_members(members: &[Member], reader: &mut Reader<'_>) -> Self {
        let mut given: Vec<(usize, &Member)> = Vec::new();
        for member in members {
            let Some(index) = Self::KEYS.iter().position(|key| same_key(key, &member.key)) else { continue };
            if let Some(earlier) = given.iter().position(|(other, _)| *other == index) {
                let message = format!("`{}` is given again further on, so this one is ignored", member.key);
                reader.problem(given.remove(earlier).1.key_span, Diagnostic::warning(message));
            }
            given.push((index, member));
        }
        let mut record = Self::default();
        for (index, member) in given.into_iter().filter(|(_, member)| !member.value.is_null()) {
            record.read_field(index, member, reader);
        }
        record
    }
}

/// A field's name as the docs spell it.
pub fn camel_case(name: &str) -> String {
    /// Tile maps keep the spelling of the engine whose coordinates they use.
    const SNAKES: [&str; 7] = [
        "height_layers",
        "height_layer_id",
        "tile_width",
        "tile_depth",
        "interact_distance",
        "position_2d",
        "rotation_y",
    ];
    if SNAKES.contains(&name) {
        return name.to_owned();
    }
    let mut words = name.trim_end_matches('_').split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

pub fn property<T: FromNode>(default: T, doc: &str, range: Option<FieldRange>) -> Schema {
    let mut schema = T::schema();
    if let Some(default) = default.to_json() {
        schema["default"] = default;
    }
    schema["description"] = doc.trim().into();
    let is_number = schema["type"] == "number" || schema["type"] == "integer";
    if let Some((min, max)) = range.filter(|_| is_number).map(|range| range.valid.into_inner()) {
        match min {
            f64::MIN_POSITIVE => schema["exclusiveMinimum"] = 0.into(),
            _ => schema["minimum"] = min.into(),
        }
        if max.is_finite() {
            schema["maximum"] = max.into();
        }
    }
    schema
}

pub fn object_schema(groups: impl IntoIterator<Item = Map<String, Schema>>) -> Schema {
    json!({ "type": "object", "properties": groups.into_iter().flatten().collect::<Map<_, _>>() })
}

/// Declares a [`Record`]. A field is `name: ObjectType = default`, then `=> range` if its numbers have one.
/// Its doc comment is its description in the schema. A keyword gets an underscore after it.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $default:expr $(=> $range:expr)?,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $($(#[doc = $doc])+ pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        const _: () = {
            use $crate::format::reader::{Reader, FromNode};
            use $crate::format::record::{Record, camel_case, object_schema, property};
            use $crate::format::syntax::{Member, Node};

            impl Record for $name {
                const KEYS: &'static [&'static str] = &[$(stringify!($field)),*];

                fn read_field(&mut self, index: usize, member: &Member, reader: &mut Reader<'_>) {
                    let name = Self::KEYS[index];
                    $(if name == stringify!($field)
                        && let Some(value) = reader.field(name, &member.value, None$(.or(Some($crate::format::record::FieldRange::from($range))))?)
                    {
                        self.$field = value;
                    })*
                }

                fn properties() -> serde_json::Map<String, serde_json::Value> {
                    serde_json::Map::from_iter([$((
                        camel_case(stringify!($field)),
                        property::<$type>($default, concat!($($doc),+), None$(.or(Some($crate::format::record::FieldRange::from($range))))?),
                    )),*])
                }
            }

            impl FromNode for $name {
                fn read(node: &Node, reader: &mut Reader<'_>) -> Option<Self> {
                    let members = reader.object(node, &[Self::KEYS])?;
                    Some(Self::read_members(members, reader))
                }

                fn schema() -> serde_json::Value {
                    object_schema([Self::properties()])
                }
            }
        };
    };
}
pub(crate) use record;

/// Lets an enum be read from these words, in any letter case.
macro_rules! keywords {
    ($type:ident { $($keyword:literal => $variant:ident),* $(,)? }) => {
        impl $crate::format::reader::FromNode for $type {
            fn read(node: &$crate::format::syntax::Node, reader: &mut $crate::format::reader::Reader<'_>) -> Option<Self> {
                $crate::format::values::keyword(node, reader, &[$(($keyword, Self::$variant)),*])
            }

            fn schema() -> serde_json::Value {
                serde_json::json!({ "enum": [$($keyword),*] })
            }

            fn to_json(&self) -> Option<serde_json::Value> {
                [$(($keyword, Self::$variant)),*].into_iter().find(|(_, value)| value == self).map(|(keyword, _)| keyword.into())
            }
        }
    };
}
pub(crate) use keywords;
