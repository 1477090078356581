//! One row of a SWE-bench data set.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use regex::{Captures, Regex};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::rows::{self, Row};
use crate::Unusable;
use crate::config::{IdGlobs, pattern};
use crate::grade::some_of;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Instance {
    pub instance_id: String,
    /// `OWNER/NAME`.
    pub(super) repo: String,
    pub(super) base_commit: String,
    pub(super) patch: String,
    pub(super) test_patch: String,
    pub(super) problem_statement: String,
    #[serde(default, deserialize_with = "day")]
    pub(super) created_at: Option<Date>,
    #[serde(default, rename = "FAIL_TO_PASS", alias = "fail_to_pass", deserialize_with = "test_ids")]
    pub(super) fail_to_pass: Vec<String>,
    #[serde(default, rename = "PASS_TO_PASS", alias = "pass_to_pass", deserialize_with = "test_ids")]
    pub(super) pass_to_pass: Vec<String>,
}

impl Instance {
    /// Those whose ids match one of the `wanted` globs, or else all, by id. A repeated row counts once.
    pub fn read(path: &Path, wanted: &[String]) -> Result<Vec<Self>> {
        let fields = "the texts instance_id, repo, base_commit, patch, test_patch and problem_statement";
        let (globs, mut all_ids, mut rows) = (IdGlobs::new(wanted), Vec::new(), Vec::new());
        rows::read(path, fields, |row: Row<Self>| {
            all_ids.push(row.value.instance_id.clone());
            rows.extend((wanted.is_empty() || globs.matches(&row.value.instance_id)).then_some(row));
        })?;
        let ids = || all_ids.iter().map(String::as_str);
        if let Some(idle) = globs.iter().find(|glob| !ids().any(|id| glob.matches(id))) {
            bail!(Unusable::unknown("instance", &idle.pattern(), ids(), &format!("The file has {}.", some_of(ids()))));
        }

        let mut by_id = BTreeMap::<String, Row<Self>>::new();
        for row in rows {
            let (id, place) = (row.value.instance_id.clone(), format!("{}:{}", path.display(), row.line));
            match by_id.get(&id) {
                Some(first) if first.value != row.value => {
                    let message = format!("{place}: `{id}` is on line {} too, and differs there", first.line);
                    bail!(Unusable::new(message, "Remove one of the two."))
                }
                Some(_) => {}
                None => drop(by_id.insert(id, row)),
            }
        }
        Ok(by_id.into_values().map(|row| row.value).collect())
    }

    /// Refuses what would be a mistake in a task's file, and so stop every command.
    pub(super) fn require_sound(&self) -> Result<()> {
        static REPOSITORY: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A\w[\w.-]*/\.?[\w-][\w.-]*\z"));
        let fault = if !REPOSITORY.is_match(&self.repo) {
            "`repo` is not OWNER/NAME"
        } else if !self.base_commit.starts_with(char::is_alphanumeric) {
            "`base_commit` names no commit"
        } else if self.problem_statement.trim().is_empty() || self.problem_statement.contains('\0') {
            "`problem_statement` is empty, or holds a NUL"
        } else if self.patch.trim().is_empty() {
            "`patch` is empty"
        } else {
            return Ok(());
        };
        bail!(Unusable::new(fault, "Correct the row."))
    }
}

/// pandas writes a time as milliseconds.
fn day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let day = match &value {
        Value::Null => return Ok(None),
        Value::String(text) if text.is_empty() => return Ok(None),
        Value::String(text) => text.get(..10).and_then(|day| day.parse().ok()),
        other => other.as_i64().and_then(|it| Timestamp::from_millisecond(it).ok()).map(in_utc),
    };
    let day = day.filter(|day: &Date| day.year() > 1970);
    day.map(Some).ok_or_else(|| D::Error::custom(format!("`created_at` is {value}, and not a time such as 2023-04-14")))
}

fn in_utc(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

/// A list, or a string that holds one as JSON or as Python prints it.
fn test_ids<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let ids = match Value::deserialize(deserializer)? {
        Value::Null => Some(Vec::new()),
        Value::String(text) if text.trim().is_empty() => Some(Vec::new()),
        Value::String(text) => serde_json::from_str(&text).ok().or_else(|| python_list(&text)),
        other => serde_json::from_value(other).ok(),
    };
    ids.ok_or_else(|| D::Error::custom("FAIL_TO_PASS or PASS_TO_PASS is not a list of test ids"))
}

fn python_list(text: &str) -> Option<Vec<String>> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r#"'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)""#));
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\\([\\'"])"#));
    let inside = text.trim().strip_prefix('[')?.strip_suffix(']')?;
    let is_list = ITEM.split(inside).all(|between| matches!(between.trim(), "" | ","));
    let unescape = |item: Captures| ESCAPE.replace_all(item.extract::<1>().1[0], "$1").into_owned();
    is_list.then(|| ITEM.captures_iter(inside).map(unescape).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_is_read_however_it_is_stored() {
        let ids = ["a[it's]", r"b[x, \y]"];
        for stored in [json!(ids), json!(json!(ids).to_string()), json!(r#"["a[it's]", 'b[x, \\y]']"#)] {
            assert_eq!(test_ids(stored).unwrap(), ids);
        }
        assert!(test_ids(json!("[a, b]")).is_err() && test_ids(json!("test_a")).is_err());
    }

    #[test]
    fn a_day_is_read_from_text_or_milliseconds() {
        for stored in [json!("2021-05-13T21:32:41Z"), json!("2021-05-13 21:32:41"), json!(1_620_941_561_000_i64)] {
            assert_eq!(day(stored).unwrap(), Some(jiff::civil::date(2021, 5, 13)));
        }
        assert!(day(json!("05/06/2021")).is_err() && day(json!(1_620_941_561)).is_err());
    }
}
