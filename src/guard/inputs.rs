//! Reading the lines of a generator and of an oracle.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::value::Json;
use crate::config::without_bom;
use crate::git::ByteSlice;
use crate::grade::Stage;

/// A file in a guard's folder whose lines count beside the generator's.
pub const ADDED_INPUTS: &str = "added-inputs.jsonl";

pub struct Input {
    /// Its place in [`Inputs::classes`].
    pub class: usize,
    pub value: Json,
}

#[derive(Default)]
pub struct Inputs {
    /// In the order in which they first came.
    pub classes: Vec<String>,
    pub list: Vec<Input>,
}

/// A line that its stream may not have.
#[derive(Debug)]
pub struct BadLine {
    /// From 1.
    pub number: usize,
    pub text: String,
}

impl BadLine {
    pub fn new(index: usize, line: &[u8]) -> Self {
        Self { number: index + 1, text: line.to_str_lossy().into_owned() }
    }

    pub(super) fn redacted(self, stage: &Stage<'_>) -> Self {
        Self { text: stage.redact(self.text), ..self }
    }
}

impl std::fmt::Display for BadLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, r#"line {} is not of the form `{{"class": NAME, "input": VALUE}}`"#, self.number)
    }
}

impl Inputs {
    pub fn parse(stream: &[u8]) -> Result<Self, BadLine> {
        #[derive(Deserialize)]
        struct Line {
            class: String,
            input: Json,
        }
        let (mut inputs, mut places) = (Self::default(), HashMap::new());
        for (index, line) in without_bom(stream).lines().enumerate().filter(|(_, line)| !line.trim_ascii().is_empty()) {
            let parsed = serde_json::from_slice::<Line>(line).ok().filter(|_| line.trim_ascii().starts_with(b"{"));
            let Line { class, input } = parsed.ok_or_else(|| BadLine::new(index, line))?;
            let class = *places.entry(class).or_insert_with_key(|class| {
                inputs.classes.push(class.clone());
                inputs.classes.len() - 1
            });
            inputs.list.push(Input { class, value: input });
        }
        Ok(inputs)
    }
}

/// How many inputs a generator's stream has.
pub fn count_inputs(stream: &[u8]) -> Result<usize, BadLine> {
    Inputs::parse(stream).map(|inputs| inputs.list.len())
}

/// What an oracle's line expects; `Some(None)` when it cannot say, and `None` when the line is neither.
pub fn expectation(line: &Json) -> Option<Option<Json>> {
    #[derive(Deserialize)]
    struct Answer {
        expect: Json,
    }
    if !line.text().starts_with('{') {
        return None;
    }
    match serde_json::from_str::<Answer>(line.text()) {
        Ok(answer) => Some(Some(answer.expect)),
        Err(_) => serde_json::from_str::<HashMap<String, IgnoredAny>>(line.text()).ok()?.is_empty().then_some(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn null_is_an_answer_and_a_misspelt_key_is_not_silence() {
        let read = |line: &str| {
            expectation(&Json::parse(line.as_bytes()).unwrap()).map(|it| it.map(|value| value.text().to_owned()))
        };
        assert_eq!(read(r#"{"expect": null}"#), Some(Some("null".into())));
        assert_eq!(read("{ }"), Some(None));
        assert_eq!([r#"{"expected": 1}"#, "[1]", "1"].map(read), [None, None, None]);
    }

    #[test]
    fn a_line_needs_both_a_class_and_an_input() {
        for line in [r#"{"class": "a"}"#, r#"{"input": 1}"#, r#"["a", 1]"#, "a"] {
            let stream = format!("{{\"class\": \"a\", \"input\": null}}\n\n{line}\n");
            assert_eq!(count_inputs(stream.as_bytes()).unwrap_err().number, 3);
        }
    }
}
