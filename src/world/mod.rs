//! The world file: its syntax tree, its typed form, and the tolerant reading that leads from one to the other.

mod color;
mod document;
#[cfg(feature = "window")]
mod edit;
mod ids;
mod reader;
mod record;
mod schema;
mod setting;
mod syntax;
mod values;

pub use color::Color;
pub use document::Document;
#[cfg(feature = "window")]
pub use edit::SourceEditor;
pub use ids::{Id, Target};
pub use schema::*;
pub use setting::Setting;
pub use syntax::Span;
pub use values::Located;
