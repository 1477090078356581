//! One JSON value as a command printed it, and when two of them are the same.

use std::collections::BTreeMap;

use serde::de::{Deserializer, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::config::without_bom;

/// What is nested deeper is compared as it is written.
const DEEPEST: usize = 64;

/// Kept as text, since a parsed value would lose digits of a long number and refuse half a surrogate pair.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Json(Box<RawValue>);

impl Json {
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(without_bom(line)).ok()
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }

    /// Equal for values that differ only in spacing, escapes, the order of keys and the spelling of numbers.
    pub fn meaning(&self) -> Meaning {
        Meaning::of(&self.0, DEEPEST)
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text() || self.meaning() == other.meaning()
    }
}

#[derive(PartialEq, Eq, Hash)]
pub enum Meaning {
    Number { negative: bool, digits: String, exponent: i64 },
    String(Units),
    Array(Vec<Meaning>),
    Object(BTreeMap<Units, Meaning>),
    AsWritten(String),
}

impl Meaning {
    fn of(value: &RawValue, depth: usize) -> Self {
        let text = value.get();
        let inner = |value| Self::of(value, depth - 1);
        let meaning = match text.as_bytes()[0] {
            b'"' => serde_json::from_str(text).ok().map(Self::String),
            b'[' if depth > 0 => serde_json::from_str::<Vec<&RawValue>>(text)
                .ok()
                .map(|items| Self::Array(items.into_iter().map(inner).collect())),
            b'{' if depth > 0 => serde_json::from_str::<BTreeMap<Units, &RawValue>>(text)
                .ok()
                .map(|fields| Self::Object(fields.into_iter().map(|(key, value)| (key, inner(value))).collect())),
            b'-' | b'0'..=b'9' => Self::number(text),
            _ => None,
        };
        meaning.unwrap_or_else(|| Self::AsWritten(text.to_owned()))
    }

    fn number(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let written = [whole, fraction].concat();
        let leading = written.trim_start_matches(['-', '0']);
        let digits = leading.trim_end_matches('0').to_owned();
        let shift = (leading.len() - digits.len()) as i64 - fraction.len() as i64;
        Some(match digits.is_empty() {
            true => Self::Number { negative: false, digits, exponent: 0 },
            false => Self::Number {
                negative: whole.starts_with('-'),
                digits,
                exponent: exponent.parse::<i64>().ok()?.checked_add(shift)?,
            },
        })
    }
}

/// A string's content, which need not be valid Unicode.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Units(Vec<u8>);

impl<'de> Deserialize<'de> for Units {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self(Vec::new()))
    }
}

impl Visitor<'_> for Units {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.to_vec()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Json {
        Json::parse(text.as_bytes()).unwrap()
    }

    #[test]
    fn spelling_makes_no_difference() {
        for (a, b) in [
            (r#"{"a":1,"b":[2]}"#, " { \"b\": [2.0], \"\\u0061\": 10e-1 }\r"),
            (r#""👍/""#, r#""\ud83d\udc4d\/""#),
            (r#""\ud800""#, r#""\uD800""#),
            ("-0.0", "\u{feff}0"),
            ("1200", "1.2E+3"),
        ] {
            assert_eq!(json(a), json(b));
        }
    }

    #[test]
    fn content_makes_a_difference() {
        for (a, b) in [
            ("123456789012345678901234567890", "123456789012345678901234567891"),
            ("1", "-1"),
            ("10", "1"),
            ("1", "\"1\""),
            ("1", "true"),
            ("[1,2]", "[2,1]"),
            (r#"{"a":null}"#, "{}"),
            (r#""\u304c""#, r#""\u304b\u3099""#),
            (r#""\ud800""#, r#""\ud801""#),
        ] {
            assert_ne!(json(a), json(b));
        }
    }

    #[test]
    fn deep_nesting_is_compared_without_running_out_of_stack() {
        let nested = |core: &str| json(&["[".repeat(20_000), core.to_owned(), "]".repeat(20_000)].concat());
        assert_ne!(nested("1"), nested("2"));
    }
}
