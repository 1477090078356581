//! The figures of a report as CSV: one row for each set and harness, with the keys of the JSON as columns.

use anyhow::Result;
use serde_json::Value;

use crate::report::inert::plain_line;
use crate::study::Summary;

pub fn csv(summary: &Summary) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (number, score) in summary.sets.iter().flat_map(|set| &set.harnesses).enumerate() {
        let Value::Object(fields) = serde_json::to_value(score)? else { unreachable!("a score is a struct") };
        if number == 0 {
            writer.write_record(fields.keys())?;
        }
        writer.write_record(fields.values().map(cell))?;
    }
    Ok(writer.into_inner()?)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => without_formulas(&plain_line(text)),
        other => other.to_string(),
    }
}

/// Some locales' spreadsheets start a new cell at a semicolon, so each part is treated as one.
fn without_formulas(text: &str) -> String {
    let starts_formula = |part: &str| {
        part.trim_start_matches(|it: char| it.is_whitespace() || it == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let parts = text.split(';').map(|part| if starts_formula(part) { format!("'{part}") } else { part.to_owned() });
    parts.collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_never_starts_a_formula() {
        let cells = ["=1+1", " @a", "-1", "a;+1", "\t=1", "a-b=c"].map(|text| cell(&text.into()));
        assert_eq!(cells, ["'=1+1", "' @a", "'-1", "a;'+1", "' =1", "a-b=c"]);
    }
}
