//! JSON Lines: what a guard's commands print, and SWE-bench's rows.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Target, file_with, samples, saved_on_windows};
use crate::Unusable;
use crate::author::import::{Instance, rows};
use crate::config::without_bom;
use crate::git::ByteSlice;
use crate::guard::{Json, count_inputs};
use crate::study::Prediction;

#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"\n", b"\r", b" ", b"\xff", "名".as_bytes(), b"[", b"]", b"{", b"}", b",", b":", b"\"", b"'", b"\\", b"\\ud800", b"\\u0061", b"null",
    b"0", b"-", b".0", b"e9", b"E-9223372036854775808", b"99999999999999999999", b"\"instance_id\"",
];

pub const GUARD_VALUES: Target = Target {
    name: "guard-values",
    check: |text| {
        if let Ok(count) = count_inputs(text) {
            assert_eq!(count, without_bom(text).lines().filter(|line| !line.trim_ascii().is_empty()).count());
        }
        let values: Vec<_> =
            text.lines().take(4).filter_map(|line| Some((Json::parse(line)?, roughly(line)))).collect();
        for (json, rough) in &values {
            let [tight, loose] = ["", " "].map(|gap| Json::parse(format!("[{gap}{}]", json.text()).as_bytes()));
            assert_eq!(tight, loose);
            for (other, other_rough) in &values {
                assert!(json != other || rough.is_none() || other_rough.is_none() || rough == other_rough);
            }
        }
    },
    samples: || {
        samples(&[
            "{\"class\": \"a\", \"input\": [1.50, \"é\"]}\n\n{\"input\":[15e-1,\"\\u00e9\"],\"class\":\"a\"}\n",
            "-1200\n-1.2E+3\n0.010\n1e-2\n",
        ])
    },
    pieces: PIECES,
};

/// serde_json's reading, with every number as a float of few digits.
fn roughly(line: &[u8]) -> Option<Value> {
    fn blurred(value: Value) -> Value {
        match value {
            Value::Number(number) => number.as_f64().map(|exact| exact as f32 + 0.0).into(),
            Value::Array(items) => items.into_iter().map(blurred).collect(),
            Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, blurred(value))).collect(),
            other => other,
        }
    }
    serde_json::from_slice(line).ok().map(blurred)
}

pub const INSTANCES: Target = Target {
    name: "instances",
    check: check_rows::<Instance>,
    samples: || {
        let row = r#"{"instance_id": "a", "repo": "o/r", "base_commit": "1", "patch": "", "test_patch": "",
            "problem_statement": "é", "created_at": "2021-05-13T21:32:41Z", "FAIL_TO_PASS": "['a[\\'b]', \"c\"]",
            "pass_to_pass": ["d"]}"#;
        samples(&[row, &format!("[{row},\n{}]", row.replace("\"2021-05-13T21:32:41Z\"", "1620941561000"))])
    },
    pieces: PIECES,
};

pub const PREDICTIONS: Target = Target {
    name: "predictions",
    check: check_rows::<Prediction>,
    samples: || {
        samples(&[
            "{\"instance_id\": \"a\", \"model_patch\": null}\n\n{\"instance_id\": \"b\", \"model_patch\": \"c\\n\"}\n",
            "{\"a\": {\"model_patch\": \"\"},\n\"b\": {\"model_patch\": \"c\", \"model_name_or_path\": \"m\"}}",
        ])
    },
    pieces: PIECES,
};

fn check_rows<T: DeserializeOwned + PartialEq + std::fmt::Debug>(text: &[u8]) {
    let read = |path: &Path| {
        let mut rows = Vec::new();
        let outcome = rows::read::<T>(path, "", |row| rows.push((row.line, row.value)));
        outcome.inspect_err(|error| assert!(error.is::<Unusable>(), "{error}")).ok().map(|()| rows)
    };
    let rows = read(file_with(text).path());
    assert!(rows.iter().flatten().all(|(line, _)| (1..=text.lines().count()).contains(line)));
    assert_eq!(rows, read(file_with(&saved_on_windows(text)).path()));
}
