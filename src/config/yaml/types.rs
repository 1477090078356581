//! The types that describe a file's keys: values with their places, and the short forms.

use std::borrow::Cow;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_yaml::value::{Tag, TaggedValue};
use serde_yaml::{Value, from_value};

/// A value, other than an enum, and where it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Range<usize>,
    refused_keys: Vec<String>,
}

impl<T> Spanned<T> {
    /// Whether this map had `key`, and lost it to a mistake that is already reported.
    pub fn refused(&self, key: &str) -> bool {
        self.refused_keys.iter().any(|refused| refused == key)
    }
}

/// Carries what [`Spanned`] needs in a tag, which every other type ignores.
pub(super) fn spanned(value: Value, span: &Range<usize>, refused_keys: &[&str]) -> Value {
    let tag = Tag::new(format!("{} {} {}", span.start, span.end, refused_keys.join(" ")));
    Value::Tagged(Box::new(TaggedValue { tag, value }))
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let TaggedValue { tag, value } = TaggedValue::deserialize(deserializer)?;
        let tag = tag.to_string();
        let mut words = tag.trim_start_matches('!').split_whitespace();
        let mut offset = || words.next().unwrap_or_default().parse().map_err(D::Error::custom);
        let span = offset()?..offset()?;
        let value = T::deserialize(value).map_err(D::Error::custom)?;
        Ok(Self { value, span, refused_keys: words.map(str::to_owned).collect() })
    }
}

/// Text that is not blank.
#[derive(Clone, Debug)]
pub struct Text {
    pub value: String,
    pub span: Range<usize>,
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Spanned::deserialize(deserializer).map(|Spanned { value, span, .. }| Self { value, span })
    }
}

/// A map, or text that is short for one.
pub enum TextOr<T> {
    Text(Text),
    Map(Spanned<T>),
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        if value.is_string() { from_value(value).map(Self::Text) } else { from_value(value).map(Self::Map) }
            .map_err(D::Error::custom)
    }
}

/// A list of at least `LEAST` (0 or 1) entries, or a single entry without the list.
pub struct OneOrMany<T, const LEAST: usize>(pub Vec<T>);

impl<'de, T: DeserializeOwned, const LEAST: usize> Deserialize<'de> for OneOrMany<T, LEAST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let list = if value.is_sequence() { value } else { Value::Sequence(vec![value]) };
        from_value(list).map(Self).map_err(D::Error::custom)
    }
}

/// A value, or `null` to do without an inherited one.
pub struct Nullable<T>(pub Option<T>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        (!value.is_null()).then(|| from_value(value)).transpose().map(Self).map_err(D::Error::custom)
    }
}

macro_rules! inline_schema {
    ([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($generics)*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!([] Text, |_| json_schema!({"type": "string", "minLength": 1}));
inline_schema!([T: JsonSchema] Spanned<T>, |generator| generator.subschema_for::<T>());
inline_schema!([T: JsonSchema] TextOr<T>, |generator| {
    json_schema!({"anyOf": [generator.subschema_for::<Text>(), generator.subschema_for::<T>()]})
});
// `oneOf` keeps this `null` apart from that of an `Option`, which is taken out of the schema.
inline_schema!([T: JsonSchema] Nullable<T>, |generator| {
    json_schema!({"oneOf": [generator.subschema_for::<T>(), {"type": "null"}]})
});
inline_schema!([T: JsonSchema, const LEAST: usize] OneOrMany<T, LEAST>, |generator| {
    let mut list = generator.subschema_for::<Vec<T>>();
    if LEAST > 0 {
        list.insert("minItems".to_owned(), LEAST.into());
    }
    json_schema!({"anyOf": [generator.subschema_for::<T>(), list]})
});
