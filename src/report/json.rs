//! A document as JSON for a program.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;
use serde_json::{Value, json};

use super::inert::UNSEEN;
use super::{Document, Gate};
use crate::config::{Mistake, pattern};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Envelope<T> {
    version: u32,
    ok: bool,
    #[serde(flatten)]
    body: T,
}

/// Every string keeps its exact value: what a terminal or the Actions runner would act on is written as `\u` escapes.
pub fn json(document: &Document) -> String {
    let body = match document {
        Document::Calibration(gate) => {
            let Gate { tasks, guards, notes, isolation, seconds } = gate;
            json!({"tasks": tasks, "guards": guards, "notes": notes, "isolation": isolation, "seconds": seconds})
        }
        Document::Score(score) => json!(score),
        Document::Guard(guard) => json!(guard),
        Document::Mistakes(mistakes) => json!({"mistakes": mistakes.iter().map(mistake).collect::<Value>()}),
    };
    json_of(document.ok(), &body)
}

/// The fields of `data`, which has no `version` or `ok` of its own, beside those two.
pub fn json_of(ok: bool, data: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(&Envelope { version: VERSION, ok, body: data });
    escape(&(json.expect("results are plain data") + "\n"))
}

fn mistake(mistake: &Mistake) -> Value {
    json!({
        "path": mistake.at.file.path,
        "line": mistake.at.line(),
        "column": mistake.at.file.text[..mistake.at.span.start].chars().rev().take_while(|&it| it != '\n').count() + 1,
        "text": mistake.at.text(),
        "message": mistake.message,
        "suggestion": mistake.suggestion,
    })
}

/// These sequences can only be inside strings, and no line of JSON starts with `::`.
fn escape(json: &str) -> String {
    static ACTIVE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"{UNSEEN}|\p{{DI}}|##\[")));
    let units = |found: &Captures| found[0].encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>();
    ACTIVE.replace_all(json, units).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::examples::*;

    fn parsed(document: &Document) -> Value {
        serde_json::from_str(&json(document)).unwrap()
    }

    #[test]
    fn a_gate() {
        insta::assert_snapshot!(json(&gate(vec![weak("weak-grader")])));
    }

    #[test]
    fn only_a_passing_score_is_ok() {
        let fields = scores().map(|score| parsed(&score)).map(|it| json!([it["version"], it["outcome"], it["ok"]]));
        let expected = json!([[1, "pass", true], [1, "fail", false], [1, "error", false], [1, "unscored", false]]);
        assert_eq!(json!(fields), expected);
    }

    #[test]
    fn mistakes_are_located() {
        let mistake = json!({"path": ".orbi/tasks/a.yml", "line": 2, "column": 3, "text": "bsae",
            "message": "unknown key `bsae`", "suggestion": "Did you mean `base`?"});
        assert_eq!(parsed(&mistakes("bsae")), json!({"version": 1, "ok": false, "mistakes": [mistake]}));
    }

    #[test]
    fn hostile_text_is_inert_and_keeps_its_value() {
        let documents = hostile();
        documents.iter().for_each(|document| assert_inert(&json(document)));
        assert_eq!(parsed(&documents[0])["tasks"][0]["name"], HOSTILE);
    }
}
