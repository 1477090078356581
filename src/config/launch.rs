//! The programs and scripts that a shell script starts, as far as its text shows.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Match, Regex};

use crate::config::pattern;

/// A comment, a joined line, a word with its quotes, or an operator.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"#.*|\\\n|(?:\$\(pwd\)|[^\s"'`&|;()<>\\]|\\.|"(?:[^"\\]|\\(?s:.))*"|'[^']*')+|[&|;()`<>\n]"#)
});
/// A here-document that is only printed or written.
static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\b(?:cat|tee)\b[^<]*<<-? *['"]?(\w+)[^|]*$"#));
static SUBSTITUTION: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\$\(([^"]*)"#));
static PRELUDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\w+=|(?:exec|env|time|if|elif|then|else|while|do|[{!]|timeout|\d+\w?)$)"));
static INTERPRETER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|/)(?:(?:ba|da|z)?sh|source|python[\d.]*|node|ruby|perl|php|tsx)$"));
/// These take a script after the word `run`.
const RUNNERS: [&str; 5] = ["uv", "poetry", "go", "deno", "bun"];
/// An option after which a script still follows, unlike `-m` and `-c`.
static OPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:-[A-Za-z&&[^cm]]+|<)$"));
static PLAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w./][\w./@+-]*$"));

/// A word that stands where bash expects a command, or after the name of an interpreter.
pub struct Launch {
    /// It needs no quotes.
    pub word: String,
    pub is_interpreted: bool,
    /// Whether the script begins with it, or with a bare interpreter and then it.
    pub is_first: bool,
    /// Where the script has just this text, outside any quotes.
    pub(super) bare: Option<Range<usize>>,
    /// The next word, such as the folder of a `cd`.
    pub(super) argument: Option<String>,
}

pub fn launches(run: &str) -> Vec<Launch> {
    let mut found = Vec::new();
    for (index, words) in commands(run).iter().enumerate() {
        found.extend(started_by(words, index == 0));
        let inner = quoted_scripts(words).into_iter().flat_map(launches);
        found.extend(inner.map(|launch| Launch { is_first: false, bare: None, ..launch }));
    }
    found
}

fn commands(run: &str) -> Vec<Vec<Match<'_>>> {
    let (mut commands, mut words) = (Vec::new(), Vec::new());
    let (mut at, mut line_start) = (0, 0);
    while let Some(token) = TOKEN.find_at(run, at) {
        at = token.end();
        match token.as_str() {
            "&" | "|" | ";" | "(" | ")" | "`" | "\n" => commands.push(std::mem::take(&mut words)),
            text if text.starts_with('#') || text == "\\\n" => {}
            _ => words.push(token),
        }
        if token.as_str() == "\n" {
            if let Some(document) = DOCUMENT.captures(&run[line_start..at]) {
                run[at..].split_inclusive('\n').inspect(|line| at += line.len()).find(|it| it.trim() == &document[1]);
            }
            line_start = at;
        }
    }
    commands.into_iter().chain([words]).filter(|words| !words.is_empty()).collect()
}

fn started_by(words: &[Match], is_first: bool) -> Vec<Launch> {
    let words = &words[words.iter().take_while(|word| PRELUDE.is_match(word.as_str())).count()..];
    let text = |at: usize| words.get(at).map_or("", Match::as_str);
    let interprets = |at: usize| match text(at) {
        "." => at == 0,
        "run" => at > 0 && RUNNERS.contains(&text(at - 1)),
        word => INTERPRETER.is_match(word),
    };
    let launch = |at: usize, is_first| {
        let word = plain(text(at))?;
        let bare = (word == text(at)).then(|| words[at].range());
        Some(Launch { word, is_interpreted: at > 0, is_first, bare, argument: plain(text(at + 1)) })
    };
    let script = (0..words.len()).filter(|&at| interprets(at)).find_map(|interpreter| {
        // `-o` takes a value, as in `-eo pipefail`.
        let is_option =
            |at: usize| OPTION.is_match(text(at)) || OPTION.is_match(text(at - 1)) && text(at - 1).ends_with('o');
        let at = (interpreter + 1..words.len()).find(|&at| !is_option(at)).filter(|&at| !interprets(at))?;
        let is_all = interpreter == 0 && !text(0).contains('/');
        Some((launch(at, is_first && is_all)?, is_all))
    });
    match script {
        Some((script, true)) => vec![script],
        script => launch(0, is_first).into_iter().chain(script.map(|it| it.0)).collect(),
    }
}

/// What `-c` is given, and what `$(…)` runs inside double quotes.
fn quoted_scripts<'a>(words: &[Match<'a>]) -> Vec<&'a str> {
    let is_c = |option: &str| option.starts_with('-') && !option.starts_with("--") && option.ends_with('c');
    let given = (2..words.len()).filter(|&at| is_c(words[at - 1].as_str())).filter_map(|at| {
        unquoted(words[at].as_str()).or(INTERPRETER.is_match(words[at - 2].as_str()).then(|| words[at].as_str()))
    });
    let expanded = words.iter().map(Match::as_str).filter(|word| word.contains('"') && !word.starts_with('\''));
    let substituted = expanded.flat_map(|word| SUBSTITUTION.captures_iter(word)).map(|found| found.extract::<1>().1[0]);
    given.chain(substituted).collect()
}

fn unquoted(word: &str) -> Option<&str> {
    ['\'', '"']
        .into_iter()
        .find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote)))
}

fn plain(word: &str) -> Option<String> {
    let word =
        ["$PWD/", "${PWD}/", "$(pwd)/"].iter().fold(word.replace(['\'', '"'], ""), |it, here| it.replace(here, "./"));
    PLAIN.is_match(&word).then_some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(run: &str, wanted: fn(&Launch) -> bool) -> Vec<String> {
        launches(run).into_iter().filter(wanted).map(|launch| launch.word).collect()
    }

    #[test]
    fn only_words_that_are_started_count() {
        let run = "cd a && A=1 exec ./b.sh ./c >/tmp/log; python3 -u /d.py\n./e$F; timeout 5m python3 -m f \\\n ./g";
        assert_eq!(words(run, |_| true), ["cd", "./b.sh", "/d.py", "python3"]);
    }

    #[test]
    fn an_interpreter_counts_itself_unless_it_is_a_bare_name() {
        assert_eq!(words("# Why.\npython3 a.py", |it| it.is_first), ["a.py"]);
        assert_eq!(words("/opt/python3 a.py; uv run python b.py", |_| true), ["/opt/python3", "a.py", "uv", "b.py"]);
    }

    #[test]
    fn nothing_in_quotes_is_bare() {
        let run = "./a; sh './b'; bash -c 'true; ./c'; echo \"$(./d)\" 'e; ./f'";
        assert_eq!(words(run, |it| it.bare.is_none()), ["./b", "true", "./c", "./d"]);
    }
}
