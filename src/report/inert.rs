//! Makes untrusted text harmless to a terminal and to the Actions runner, which reads commands from a step's output.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::config::pattern;

/// Characters that move the cursor, reorder text or show as nothing. The joiners that scripts and emoji need are not.
pub(super) const UNSEEN: &str = r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}--[\n\t\u{200c}\u{200d}]]";

/// `text` without colours, with unseen characters spelled out, and with no line that is a workflow command.
pub fn plain(text: &str) -> String {
    // An unfinished sequence is left to be shown, so that it cannot swallow what follows.
    static ANSI: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|\([0-B])"));
    static HIDDEN: LazyLock<Regex> = LazyLock::new(|| pattern(UNSEEN));

    if is_plain_ascii(text) {
        return text.to_owned();
    }
    let text = ANSI.replace_all(text, "").replace("\r\n", "\n");
    defuse(&HIDDEN.replace_all(&text, |found: &Captures| found[0].escape_default().to_string()))
}

/// Most text is, and then [`plain`] has no pattern to compile or run.
pub(super) fn is_plain_ascii(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'))
        && !text.contains("##[")
        && !text.lines().any(|line| line.trim_start().starts_with("::"))
}

/// [`plain`], on one line.
pub(super) fn plain_line(text: &str) -> String {
    plain(text).replace('\n', "\\n").replace('\t', " ")
}

/// Breaks `::` at the start of a line and `##[` anywhere.
///
/// The break is a visible space because .NET, and so the runner, can skip zero-width characters when it compares.
fn defuse(text: &str) -> String {
    static COMMAND: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^([\s\p{DI}]*:)(\p{DI}*:)|(#\p{DI}*#)(\p{DI}*\[)"));
    COMMAND.replace_all(text, "${1}${3} ${2}${4}").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_unchanged() {
        let text = "tests/a.py::test[a b-\\\"é\"] 日本語 👩‍💻 می‌خواهم\n\tstd::fmt ## title #[test]\n";
        assert_eq!(plain(text), text);
    }

    #[test]
    fn colours_and_links_are_stripped() {
        assert_eq!(plain("\x1b[1;31mred\x1b(B\x1b[m \x1b]8;;file:///a\x1b\\link\x1b]8;;\x07\r\n"), "red link\n");
    }

    #[test]
    fn controls_and_reordering_are_spelled_out() {
        assert_eq!(plain("a\rb\0\u{9b}\u{202e}\u{2028}"), r"a\rb\u{0}\u{9b}\u{202e}\u{2028}");
        assert_eq!(plain("\x1b]0;unfinished\nnext"), "\\u{1b}]0;unfinished\nnext");
    }

    #[test]
    fn workflow_commands_are_broken() {
        for (text, expected) in [
            ("::error::a", ": :error::a"),
            ("a\n \t\u{a0}::add-mask::b\n::c::", "a\n \t\u{a0}: :add-mask::b\n: :c::"),
            (":::a", ": ::a"),
            ("\x1b[0m:\x1b[0m:error::a", ": :error::a"),
            ("a\r::error::b", "a\\r::error::b"),
            ("a ###[error]b ##[c]", "a ### [error]b ## [c]"),
            ("#\x1b[m#[error]", "## [error]"),
            ("\u{200d}:\u{200d}:a #\u{200c}#[b", "\u{200d}: \u{200d}:a #\u{200c}# [b"),
        ] {
            assert_eq!(plain(text), expected);
            assert_eq!(plain(expected), expected);
        }
    }

    #[test]
    fn a_line_stays_one_line() {
        assert_eq!(plain_line("a\nb\tc"), "a\\nb c");
    }
}
