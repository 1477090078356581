//! Reads SWE-bench's files: JSON Lines, a JSON array, or a JSON object keyed by instance.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Unusable;
use crate::config::Limit;

const ID: &str = "instance_id";
const SHAPES: &str = "Save it as UTF-8 JSON Lines, a JSON array, or a JSON object keyed by instance. \
                      Parquet converts with pandas: read_parquet(FILE).to_json(OUT, orient='records', lines=True).";

#[derive(Debug)]
pub struct Row<T> {
    /// Where it starts in the file, from 1.
    pub line: usize,
    pub value: T,
}

/// Hands `take` every row, of at least one. `-` is stdin. `fields` names those that a row needs, for the advice.
pub fn read<T: DeserializeOwned>(path: &Path, fields: &str, take: impl FnMut(Row<T>)) -> Result<()> {
    let text = String::from_utf8(Limit::BULK.read_named(path)?)
        .map_err(|error| Unusable::new(format!("{} is not UTF-8 text: {error}", path.display()), SHAPES))?;
    parse(text.trim_start_matches('\u{feff}'), &path.display().to_string(), fields, take)
}

fn parse<T: DeserializeOwned>(text: &str, file: &str, fields: &str, mut take: impl FnMut(Row<T>)) -> Result<()> {
    let malformed = |error| Unusable::new(format!("{file} is not JSON: {error}"), SHAPES);
    let (mut has_rows, mut line, mut counted) = (false, 1, 0);
    for top in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        for (key, raw) in split(top.map_err(malformed)?).map_err(malformed)? {
            let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
            (has_rows, line, counted) = (true, line + text[counted..start].matches('\n').count(), start);
            let unfit = |cause| Unusable::new(format!("{file}:{line}: {cause}"), format!("Each row needs {fields}."));
            take(Row { line, value: typed(key, raw).map_err(unfit)? });
        }
    }
    ensure!(has_rows, Unusable::new(format!("{file} has no rows"), SHAPES));
    Ok(())
}

/// The rows in one top-level value, each with its key if it has one.
fn split(top: &RawValue) -> serde_json::Result<Vec<(Option<String>, &RawValue)>> {
    if top.get().starts_with('[') {
        return Ok(serde_json::from_str::<Vec<_>>(top.get())?.into_iter().map(|raw| (None, raw)).collect());
    }
    Ok(match serde_json::from_str(top.get()) {
        Ok(Entries(entries)) if entries.iter().all(|(key, raw)| key != ID && raw.get().starts_with('{')) => {
            entries.into_iter().map(|(key, raw)| (Some(key), raw)).collect()
        }
        _ => vec![(None, top)],
    })
}

fn typed<T: DeserializeOwned>(key: Option<String>, raw: &RawValue) -> Result<T, String> {
    let Value::Object(mut row) = serde_json::from_str(raw.get()).map_err(|error| error.to_string())? else {
        return Err("the row is not an object".into());
    };
    if let Some(key) = key {
        row.entry(ID).or_insert(key.into());
    }
    T::deserialize(row).map_err(|error| format!("{:.200}", error.to_string()))
}

/// An object's entries. A map would drop the first of two with one key.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Deserialize)]
    struct Named {
        instance_id: String,
    }

    fn rows(text: &str) -> Result<String> {
        let mut rows = String::new();
        parse::<Named>(text, "f", "an id", |row| rows += &format!("{}:{} ", row.line, row.value.instance_id))?;
        Ok(rows)
    }

    #[test]
    fn every_shape_gives_its_rows_with_their_lines() {
        assert_eq!(rows("{\"instance_id\": \"a\"}\r\n\r\n{\"instance_id\": \"b\"}").unwrap(), "1:a 3:b ");
        assert_eq!(rows("[\n{\"instance_id\": \"a\"},\n{\"instance_id\": \"b\"}]\n").unwrap(), "2:a 3:b ");
        assert_eq!(rows("{\"a\": {},\n\"a\": {},\n\"0\": {\"instance_id\": \"b\"}}").unwrap(), "1:a 2:a 3:b ");
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        let error = |text| rows(text).unwrap_err().to_string();
        assert!(error("{\"instance_id\": \"a\"}\n{\"id\": 1}").starts_with("f:2: missing field `instance_id`"));
        assert!(error("{\"instance_id\": \"a\"}\n{\"inst").contains("at line 2"));
        assert!(error("[[\"a\"]]").starts_with("f:1: the row is not an object"));
        assert!(error(" \n").starts_with("f has no rows") && error("[]").starts_with("f has no rows"));
    }
}
