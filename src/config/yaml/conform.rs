//! Holds a tree against a shape: reports all that differs, and keeps all that conforms.

use std::ops::Range;
use std::sync::Arc;

use serde_yaml::{Mapping, Value};

use super::node::{Content, Key, Node};
use super::shape::{Field, Shape};
use super::suggest::{nearest, one_of, quoted};
use super::types::spanned;
use crate::config::{Location, Mistake, SourceFile};

pub fn conform(tree: &Node, root: &Shape, file: &Arc<SourceFile>, mistakes: &mut Vec<Mistake>) -> Option<Value> {
    Walk { root, file, mistakes }.value(tree, root, Subject::File)
}

struct Walk<'a> {
    root: &'a Shape,
    file: &'a Arc<SourceFile>,
    mistakes: &'a mut Vec<Mistake>,
}

/// What a message calls a node.
#[derive(Clone, Copy)]
enum Subject<'a> {
    File,
    Value(&'a str),
    Entry(&'a str),
}

impl std::fmt::Display for Subject<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File => write!(formatter, "the file"),
            Self::Value(key) => write!(formatter, "{}", quoted(key)),
            Self::Entry(key) => write!(formatter, "an entry of {}", quoted(key)),
        }
    }
}

impl Walk<'_> {
    fn value(&mut self, node: &Node, shape: &Shape, subject: Subject) -> Option<Value> {
        let span = &node.span;
        for alternative in shape.alternatives() {
            let value = match (&node.content, alternative) {
                (Content::Refused, _) => return None,
                (Content::Null, Shape::Null) => Value::Null,
                (Content::Scalar(text), Shape::Text { may_be_blank }) => {
                    if text.contains('\0') {
                        return self.refuse(span, format!("{subject} holds a NUL character"), "Remove it.");
                    }
                    if !may_be_blank && text.trim().is_empty() {
                        return self.refuse(span, format!("{subject} is empty"), "Give it a value.");
                    }
                    text.as_str().into()
                }
                // serde_yaml would take a span's tag for the name of the variant.
                (Content::Scalar(text), Shape::Choice(choices)) if choices.contains(text) => {
                    return Some(text.as_str().into());
                }
                (Content::Scalar(text), Shape::Boolean) if let Ok(flag) = text.to_lowercase().parse() => {
                    Value::Bool(flag)
                }
                (Content::Scalar(text), Shape::Integer(range))
                    if let Ok(number) = text.parse::<i64>()
                        && range.contains(&number) =>
                {
                    number.into()
                }
                (Content::Scalar(text), Shape::Number)
                    if let Ok(number) = text.parse::<f64>()
                        && number.is_finite() =>
                {
                    number.into()
                }
                (Content::List(items), Shape::List { item, may_be_empty }) => {
                    if items.is_empty() && !may_be_empty {
                        return self.refuse(span, format!("{subject} is empty"), "Give it at least one entry.");
                    }
                    let subject = if let Subject::Value(key) = subject { Subject::Entry(key) } else { subject };
                    items.iter().filter_map(|node| self.value(node, item, subject)).collect()
                }
                (Content::Map(entries), Shape::Record(fields)) => {
                    return Some(self.record(span, entries, fields, subject));
                }
                (Content::Map(entries), Shape::Map(shape)) => {
                    let entry = |(key, node): &(Key, Node)| {
                        let value = self.value(node, shape, Subject::Value(&key.name))?;
                        Some((spanned(key.name.as_str().into(), &key.span, &[]), value))
                    };
                    Value::Mapping(entries.iter().filter_map(entry).collect())
                }
                _ => continue,
            };
            return Some(spanned(value, span, &[]));
        }
        self.mismatch(node, shape, subject)
    }

    fn record(&mut self, span: &Range<usize>, entries: &[(Key, Node)], fields: &[Field], subject: Subject) -> Value {
        let mut mapping = Mapping::new();
        let mut written = Vec::new();
        for (key, node) in entries {
            let (field, value) = match fields.iter().find(|field| field.name == key.name) {
                Some(field) => (field, self.value(node, &field.shape, Subject::Value(&key.name))),
                None => {
                    let Some(meant) = self.unknown_key(key, fields) else { continue };
                    // Reading on under the key that was meant spares a second mistake about its absence.
                    let mut on_a_guess = Walk { mistakes: &mut Vec::new(), ..*self };
                    (meant, on_a_guess.value(node, &meant.shape, subject))
                }
            };
            written.push(field.name.as_str());
            if let Some(value) = value
                && (field.name == key.name || !mapping.contains_key(&field.name))
            {
                mapping.insert(field.name.as_str().into(), value);
            }
        }
        for field in fields.iter().filter(|field| field.required && !written.contains(&field.name.as_str())) {
            let name = quoted(&field.name);
            self.refuse(span, format!("{subject} has no {name}"), format!("Add {name}. {}", field.description));
        }
        written.retain(|name| !mapping.contains_key(name));
        spanned(Value::Mapping(mapping), span, &written)
    }

    /// Reports `key`, and returns the field that it is a misspelling of.
    fn unknown_key<'f>(&mut self, key: &Key, fields: &'f [Field]) -> Option<&'f Field> {
        let names = || fields.iter().map(|field| field.name.as_str());
        let homes = self.root.homes_of(&key.name, "");
        let near = nearest(&key.name, names()).filter(|_| homes.is_empty());
        let suggestion = match (near, homes.first().map(String::as_str)) {
            (Some(name), _) => format!("Did you mean `{name}`?"),
            (None, Some("")) => "Move it to the top level of the file.".to_owned(),
            (None, Some(_)) => format!("Move it under {}.", one_of(homes.iter().map(String::as_str))),
            (None, None) => format!("Remove it, or use {}.", one_of(names())),
        };
        self.refuse(&key.span, format!("unknown key {}", quoted(&key.name)), suggestion);
        fields.iter().find(|field| Some(field.name.as_str()) == near)
    }

    fn mismatch(&mut self, node: &Node, shape: &Shape, subject: Subject) -> Option<Value> {
        let expected = shape.describe();
        let found = match &node.content {
            Content::Scalar(text) => quoted(text),
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "a map".to_owned(),
            Content::Null | Content::Refused => {
                let suggestion = format!("Give it {expected}, or remove it. Text such as `null` needs quotes.");
                return self.refuse(&node.span, format!("{subject} has no value"), suggestion);
            }
        };
        let suggestion = match (&node.content, shape.alternatives().first()) {
            (Content::Scalar(text), Some(Shape::Choice(choices)))
                if let Some(choice) = nearest(text, choices.iter().map(String::as_str)) =>
            {
                format!("Did you mean `{choice}`?")
            }
            (Content::List(_) | Content::Map(_), Some(Shape::Text { .. })) => {
                "Write one value. Text that holds `: ` or starts with a bracket needs quotes.".to_owned()
            }
            (_, Some(Shape::List { .. })) => "Start each entry with `- ` on a line of its own.".to_owned(),
            (_, Some(Shape::Record(fields))) => {
                format!("Write `key: value`, with the key {}.", one_of(fields.iter().map(|field| field.name.as_str())))
            }
            (_, Some(Shape::Map(_))) => "Write `NAME: value` on each line.".to_owned(),
            _ => format!("Write {expected}."),
        };
        self.refuse(&node.span, format!("{subject} must be {expected}, not {found}"), suggestion)
    }

    fn refuse(&mut self, span: &Range<usize>, message: String, suggestion: impl Into<String>) -> Option<Value> {
        self.mistakes.push(Mistake::new(Location { file: self.file.clone(), span: span.clone() }, message, suggestion));
        None
    }
}
