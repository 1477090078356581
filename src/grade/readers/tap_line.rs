//! The grammar of one line of TAP.

use std::sync::LazyLock;

use regex::Regex;

use super::{Status, id};

static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:^|\s)#\s*(?:(?<todo>todo)|skip|time=[\d.]+\s*\w*\s*$)").expect("the pattern is valid")
});
static DURATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\s+(?:\(\d[\d.]* ?m?s\)|# (?:in )?\d[\d.]* ?m?s|# time=\S+)$").expect("the pattern is valid")
});
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\([\\#])").expect("the pattern is valid"));

pub enum Line<'a> {
    Version,
    Plan(usize),
    Point(Point<'a>),
    Subtest(&'a str),
    Comment(&'a str),
    BailOut(&'a str),
    Other,
}

/// An `ok` or `not ok` line.
pub struct Point<'a> {
    pub ok: bool,
    pub number: Option<usize>,
    /// Whether a dash follows the number. tape and mocha write none, and escape nothing.
    pub dashed: bool,
    /// The description with its directive.
    pub text: &'a str,
}

/// The number of leading spaces, and the rest.
pub fn indented(line: &str) -> (usize, &str) {
    let text = line.trim_start_matches(' ');
    (line.len() - text.len(), text.trim_end())
}

pub fn parse(text: &str) -> Line<'_> {
    if let Some(point) = point(text) {
        Line::Point(point)
    } else if let Some(name) = after_word(text, "# Subtest:").or((text == "# Subtest").then_some("")) {
        Line::Subtest(name)
    } else if let Some(comment) = text.strip_prefix("# ") {
        Line::Comment(comment)
    } else if let Some(rest) = text.strip_prefix("1..") {
        rest.split('#').next().and_then(|count| count.trim().parse().ok()).map_or(Line::Other, Line::Plan)
    } else if text.starts_with("TAP version ") {
        Line::Version
    } else {
        match text.split_at_checked("Bail out!".len()) {
            Some((start, reason)) if start.eq_ignore_ascii_case("Bail out!") => Line::BailOut(reason.trim()),
            _ => Line::Other,
        }
    }
}

fn point(text: &str) -> Option<Point<'_>> {
    let (ok, rest) =
        after_word(text, "ok").map(|rest| (true, rest)).or_else(|| Some((false, after_word(text, "not ok")?)))?;
    let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
    let number = first.parse().ok();
    let rest = if number.is_some() { after.trim_start() } else { rest };
    let after_dash = after_word(rest, "-");
    Some(Point { ok, number, dashed: after_dash.is_some(), text: after_dash.unwrap_or(rest) })
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.strip_prefix(word).filter(|rest| rest.is_empty() || rest.starts_with(' ')).map(str::trim_start)
}

impl Point<'_> {
    pub fn name_and_status(&self) -> (String, Status) {
        let directive = self.text.contains('#').then(|| DIRECTIVE.captures(self.text)).flatten();
        let (name, skip, todo) = match &directive {
            Some(found) => {
                let skip = found[0].to_ascii_lowercase().ends_with("skip");
                (&self.text[..found.get_match().start()], skip, found.name("todo").is_some())
            }
            None => (self.text, false, false),
        };
        // Runners disagree on `not ok # SKIP`, and a doubt is never a pass.
        let status = match (self.ok, skip, todo) {
            // Only the first ` # ` starts a directive, though tape puts its own after any.
            (false, ..) if name.contains(" # ") => Status::Failed,
            (_, _, true) | (true, true, _) => Status::Skipped,
            (true, ..) => Status::Passed,
            (false, ..) => Status::Failed,
        };
        let name = match name.trim_end() {
            "" => id::UNNAMED.into(),
            name => DURATION.replace(name, ""),
        };
        (if self.dashed { unescaped(&name) } else { name.into_owned() }, status)
    }
}

pub fn unescaped(name: &str) -> String {
    ESCAPE.replace_all(name, "$1").into_owned()
}
