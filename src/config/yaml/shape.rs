//! The part of JSON Schema that configuration uses, in a form that is quick to walk.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::suggest::one_of;

pub enum Shape {
    Null,
    Text {
        may_be_blank: bool,
    },
    Choice(Vec<String>),
    Boolean,
    Integer(RangeInclusive<i64>),
    Number,
    List {
        item: Box<Shape>,
        may_be_empty: bool,
    },
    /// A map with fixed keys.
    Record(Vec<Field>),
    /// A map with any keys.
    Map(Box<Shape>),
    /// Shapes that differ in their kind of node: scalar, list or map.
    Either(Vec<Shape>),
}

pub struct Field {
    pub name: String,
    pub shape: Shape,
    pub required: bool,
    pub description: String,
}

impl Shape {
    /// # Panics
    /// On a schema that no shape expresses, which any test that reads such a file shows.
    pub fn new(schema: &Value) -> Self {
        if let Some(alternatives) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            return Self::either(alternatives.iter().map(Self::new));
        }
        let choices: Vec<String> = items(&schema["enum"]).chain(schema["const"].as_str()).map(str::to_owned).collect();
        match schema["type"].as_str() {
            _ if !choices.is_empty() => Self::Choice(choices),
            Some("null") => Self::Null,
            Some("string") => Self::Text { may_be_blank: schema["minLength"].is_null() },
            Some("boolean") => Self::Boolean,
            Some("number") => Self::Number,
            Some("integer") => Self::Integer(
                schema["minimum"].as_i64().unwrap_or(i64::MIN)..=schema["maximum"].as_i64().unwrap_or(i64::MAX),
            ),
            Some("array") => {
                Self::List { item: Box::new(Self::new(&schema["items"])), may_be_empty: schema["minItems"].is_null() }
            }
            Some("object") if schema["additionalProperties"].is_object() => {
                Self::Map(Box::new(Self::new(&schema["additionalProperties"])))
            }
            Some("object") => {
                let field = |(name, property): (&String, &Value)| Field {
                    name: name.clone(),
                    shape: Self::new(property),
                    required: items(&schema["required"]).any(|required| required == name),
                    description: property["description"].as_str().unwrap_or_default().replace('\n', " "),
                };
                Self::Record(schema["properties"].as_object().into_iter().flatten().map(field).collect())
            }
            _ => panic!("configuration cannot be checked against the schema {schema}"),
        }
    }

    fn either(alternatives: impl Iterator<Item = Self>) -> Self {
        let (mut shapes, mut choices) = (Vec::new(), Vec::new());
        for alternative in alternatives {
            match alternative {
                Self::Either(more) => shapes.extend(more),
                Self::Choice(more) => choices.extend(more),
                shape => shapes.push(shape),
            }
        }
        shapes.extend((!choices.is_empty()).then_some(Self::Choice(choices)));
        Self::Either(shapes)
    }

    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Either(shapes) => shapes,
            _ => std::slice::from_ref(self),
        }
    }

    /// Completes "must be …".
    pub fn describe(&self) -> String {
        match self {
            Self::Null => "`null`".into(),
            Self::Text { .. } => "text".into(),
            Self::Choice(choices) => one_of(choices.iter().map(String::as_str)),
            Self::Boolean => "`true` or `false`".into(),
            Self::Integer(range) => match (*range.start(), *range.end()) {
                (i64::MIN, i64::MAX) => "a whole number".into(),
                (least, i64::MAX) => format!("a whole number from {least}"),
                (least, most) => format!("a whole number from {least} to {most}"),
            },
            Self::Number => "a number".into(),
            Self::List { .. } => "a list".into(),
            Self::Record(_) | Self::Map(_) => "a map".into(),
            Self::Either(shapes) => shapes.iter().map(Self::describe).collect::<Vec<_>>().join(" or "),
        }
    }

    /// The routes of keys, such as `grader.checks`, to each map in this shape that has the key `name`.
    pub fn homes_of(&self, name: &str, route: &str) -> Vec<String> {
        match self {
            Self::Record(fields) => {
                let here = fields.iter().any(|field| field.name == name).then(|| route.to_owned());
                let below = |field: &Field| {
                    field.shape.homes_of(name, format!("{route}.{}", field.name).trim_start_matches('.'))
                };
                here.into_iter().chain(fields.iter().flat_map(below)).collect()
            }
            Self::List { item, .. } => item.homes_of(name, route),
            Self::Either(shapes) => {
                shapes.iter().map(|shape| shape.homes_of(name, route)).find(|it| !it.is_empty()).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Takes back the `null` that schemars allows for an `Option`: a key may be left out, but not left empty.
pub fn forbid_null(schema: &mut schemars::Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(only) = types.iter().find(|it| *it != "null")
    {
        schema["type"] = only.clone();
    }
    if let Some(Value::Array(alternatives)) = schema.get_mut("anyOf") {
        alternatives.retain(|alternative| alternative["type"] != "null");
        if let [Value::Object(only)] = alternatives.as_mut_slice() {
            let only = std::mem::take(only);
            schema.shift_remove("anyOf");
            for (key, value) in only {
                schema.entry(key).or_insert(value);
            }
        }
    }
}
