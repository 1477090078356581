//! A guard's result in words, for people and for agents. User text in them is not yet escaped.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Class, Example, GuardResult, Seen, Standing};
use crate::config::pattern;
use crate::grade::shorten;

const LONGEST_VALUE: usize = 200;

/// The same JSON value, in which what shows is written as itself and what does not, or joins its neighbour, as `\u`.
pub(super) fn visible(json: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\."));
    static UNSEEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{C}\p{M}\p{Z}\p{DI}\u{2800}--[ \t\r]]"));

    let decode = |found: &Captures| {
        let character = serde_json::from_str::<String>(&format!("\"{}\"", &found[0]));
        character.ok().filter(|it| !it.is_ascii()).unwrap_or_else(|| found[0].to_owned())
    };
    let encode = |found: &Captures| found[0].encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>();
    UNSEEN.replace_all(&ESCAPE.replace_all(json, decode), encode).into_owned()
}

impl Example {
    /// What each party gave, under its name: the input first.
    pub fn parts(&self) -> Vec<(String, String)> {
        let seen = |label: &str, seen: &Seen| {
            let (Seen::Value(text) | Seen::Crash(text)) = seen;
            (label.to_owned(), shorten(text, LONGEST_VALUE))
        };
        let mut parts = vec![("input".to_owned(), shorten(&self.input, LONGEST_VALUE)), seen("base", &self.base)];
        parts.extend(self.base_again.iter().map(|again| seen("base again", again)));
        parts.push(seen("head", &self.head));
        parts.extend(
            self.expected.iter().map(|(oracle, value)| (format!("oracle {oracle}"), shorten(value, LONGEST_VALUE))),
        );
        parts
    }
}

impl Class {
    /// Such as "must fix".
    pub fn remark(&self) -> String {
        let remarks = [(self.counts.must_fix, "must fix"), (self.counts.uncovered, "uncovered")];
        remarks.iter().filter(|(holds, _)| *holds).map(|(_, remark)| *remark).collect::<Vec<_>>().join(", ")
    }
}

impl GuardResult {
    /// The standings that a table has a column for. The last three have one only when they occur.
    pub fn columns(&self) -> Vec<Standing> {
        use Standing::*;
        let rare = [Unchecked, Unstable, Skipped].into_iter().filter(|standing| self.total(*standing) > 0);
        [Right, Fixed, Regressed, StillWrong, Disputed, Unexplained].into_iter().chain(rare).collect()
    }

    /// Every example with its class: those that block first, then by standing, then the shortest.
    pub fn examples(&self) -> Vec<(&Class, &Example)> {
        let mut all: Vec<_> =
            self.classes.iter().flat_map(|class| class.examples.iter().map(move |it| (class, it))).collect();
        all.sort_by_key(|(class, example)| (!class.counts.blocks(example.standing), example.standing));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_show_is_spelled_out_and_the_value_stays() {
        for (printed, shown) in [
            (r#""\u304b\u3099 \ud83d\udc4d\ud83c\udffd""#, r#""か\u3099 👍🏽""#),
            ("\"a\u{200d}\u{a0}\u{fe0f}\u{e0067}\u{7f}\"", r#""a\u200d\u00a0\ufe0f\udb40\udc67\u007f""#),
            (r#"["\\u65e5", "\n\u0022", "\ud800"]"#, r#"["\\u65e5", "\n\u0022", "\ud800"]"#),
        ] {
            assert_eq!(visible(printed), shown);
        }
    }
}
