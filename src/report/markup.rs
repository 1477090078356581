//! Puts user text into GitHub's Markdown so that it stays text.
//!
//! Backslashes do not stop GitHub from making mentions, links and emoji. Code spans do, so whatever is not plainly a
//! word goes into one.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::inert::{plain, plain_line};
use crate::config::pattern;

pub fn code(text: &str) -> String {
    let text = plain_line(text);
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let padding = if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

pub fn code_block(text: &str) -> String {
    let text = plain(text);
    let fence = "`".repeat(longest_backtick_run(&text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

/// Sentences on one line. What they quote in backticks stays quoted.
pub fn prose(text: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:`[^`]+`|\S)+"));
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\(?)`([^`]+)`([).,;:?!]*)$"));
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^[("']*(\pL|[+-]?\pN)[\pL\pM\pN'/%.,-]*[)"'.,;:?!]*$"#));
    static BARE_LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)www\.|gh-\d"));

    let text = plain(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let draw = |token: &Captures| match QUOTED.captures(&token[0]) {
        Some(quoted) => format!("{}{}{}", &quoted[1], code(&quoted[2]), &quoted[3]),
        None if WORD.is_match(&token[0]) && !BARE_LINK.is_match(&token[0]) => token[0].to_owned(),
        None => code(&token[0]),
    };
    TOKEN.replace_all(&text, draw).into_owned()
}

/// A table row. A pipe ends a cell even inside a code span.
pub fn row(cells: &[impl AsRef<str>]) -> String {
    format!("| {} |\n", cells.iter().map(|cell| cell.as_ref().replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
}

/// What fits in `most_bytes`, and a notice. Only whole lines stay, since half a code span would be Markdown again.
pub fn cut(markdown: &str, most_bytes: usize) -> String {
    if markdown.len() <= most_bytes {
        return markdown.to_owned();
    }
    let end = markdown.as_bytes()[..most_bytes].iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
    format!("{}\n\n(The rest is too long for GitHub.)\n", &markdown[..end])
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_sentences_are_unchanged() {
        let text = "The known-bad v1.2.5 (`a b`) passes 3 tests (-1 to +2.5), doesn't it? Run `orbi shell a`.";
        assert_eq!(prose(text), text);
    }

    #[test]
    fn what_github_would_act_on_is_quoted() {
        for word in
            ["@team", "#12", "GH-12", "<img>", "[a](b)", "https://a.example", "www.a.example", ":tada:", "**a**"]
        {
            assert_eq!(prose(&format!("see {word} now")), format!("see `{word}` now"));
        }
        assert_eq!(prose("a`<b>\n\n# c"), "``a`<b>`` `#` c");
    }

    #[test]
    fn a_cut_never_opens_a_code_span() {
        assert_eq!(cut("é\n`@team é`", 12), "é\n\n(The rest is too long for GitHub.)\n");
        assert_eq!(cut("é\n`@team é`", 13), "é\n`@team é`");
    }

    #[test]
    fn backticks_cannot_close_a_span_or_a_block() {
        assert_eq!(code("`a``"), "``` `a`` ```");
        assert_eq!(code_block("```\n<b>"), "````text\n```\n<b>\n````");
    }
}
