//! Reads a YAML file as a type, and finds all of its mistakes in one pass.
//!
//! The text becomes a located tree, the tree is held against the type's JSON Schema, and serde_yaml deserialises what
//! conforms. The schema decides what a scalar is, so `1234567` is text wherever text is expected.

mod conform;
mod node;
mod shape;
mod suggest;
mod tree;
mod types;
mod write;

use std::marker::PhantomData;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
pub use suggest::{nearest, quoted};
pub use types::{Nullable, OneOrMany, Spanned, Text, TextOr};
pub use write::{entry, list_entry};

use super::{Location, Mistake, SourceFile};
use shape::Shape;

/// One kind of file. Build it once, in a static.
///
/// A value with a mistake is left out, and the rest is still read. So give every field of `T` an `Option`, mark the
/// required ones `#[schemars(required)]`, and close every struct with `#[serde(deny_unknown_fields)]`.
pub struct Format<T> {
    shape: Shape,
    reads: PhantomData<fn() -> T>,
}

impl<T: JsonSchema> Default for Format<T> {
    fn default() -> Self {
        Self { shape: Shape::new(schema::<T>().as_value()), reads: PhantomData }
    }
}

impl<T: DeserializeOwned> Format<T> {
    /// As much of `file` as is free of mistakes. `None` always comes with a mistake.
    pub fn parse(&self, file: &Arc<SourceFile>, mistakes: &mut Vec<Mistake>) -> Option<Spanned<T>> {
        let known = mistakes.len();
        let tree = tree::parse(file, mistakes)?;
        let value = conform::conform(&tree, &self.shape, file, mistakes)?;
        let parsed = serde_yaml::from_value(value);
        if let Err(error) = &parsed
            && mistakes.len() == known
        {
            let suggestion = "Compare the file with docs/configuration.md.";
            mistakes.push(Mistake::new(Location::first_line(file), error.to_string(), suggestion));
        }
        parsed.ok()
    }
}

/// The JSON Schema of a kind of file.
pub fn schema<T: JsonSchema>() -> schemars::Schema {
    schemars::generate::SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(schemars::transform::RecursiveTransform(shape::forbid_null))
        .into_generator()
        .into_root_schema_for::<T>()
}
