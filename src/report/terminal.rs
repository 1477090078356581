//! A document as coloured text for a person.

use std::ops::Range;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::excerpt::{Sample, log_end};
use super::inert::{plain, plain_line};
use super::{Document, Gate, wording};
use crate::config::render_mistakes;
use crate::grade::{Conclusion, Finding, RevisionResult, ScoreOutcome, ScoreResult, TaskResult};

const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(super) const DOUBT: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();

/// With more tasks than this, a calibrated one takes a single line.
const MOST_TASKS_IN_FULL: usize = 8;

/// Paragraphs that end with the verdict. Print them through `anstream`, which drops the colours where they do not fit.
pub fn terminal(document: &Document) -> String {
    let style = match document.conclusion() {
        Conclusion::Held if !document.proves_something() => DOUBT,
        conclusion => style_of(conclusion),
    };
    let mut closing = paint(style, &wording::headline(document));
    let mut paragraphs = match document {
        Document::Calibration(gate) => {
            closing += &paint(DIM, &format!(" ({})", plain_line(&wording::circumstances(gate))));
            calibration(gate)
        }
        Document::Score(result) => score(result),
        Document::Guard(_) => Vec::new(),
        Document::Mistakes(mistakes) => vec![plain(&render_mistakes(mistakes))],
    };
    paragraphs.extend(document.guards().iter().map(super::guard::terminal));
    if let Document::Calibration(gate) = document {
        paragraphs.push(gate.notes.iter().map(|note| plain(note)).collect::<Vec<_>>().join("\n"));
    }
    paragraphs.push(closing);
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n") + "\n"
}

fn calibration(gate: &Gate) -> Vec<String> {
    // What needs attention comes last, next to the prompt.
    let (calibrated, others): (Vec<_>, Vec<_>) =
        gate.tasks.iter().partition(|task| task.calibrated && task.problems.is_empty());
    let mut paragraphs = if gate.tasks.len() > MOST_TASKS_IN_FULL {
        vec![calibrated.into_iter().map(task_in_brief).collect::<Vec<_>>().join("\n")]
    } else {
        calibrated.into_iter().map(task_in_full).collect()
    };
    paragraphs.extend(others.into_iter().map(task_in_full));
    paragraphs
}

fn score(result: &ScoreResult) -> Vec<String> {
    if result.outcome == ScoreOutcome::Unscored {
        return vec![task_in_full(&result.calibration)];
    }
    let mut lines = vec![format!(
        "{} on {}: {}{}",
        paint(BOLD, &plain_line(&result.candidate)),
        plain_line(&result.task),
        paint(style_of(result.outcome.conclusion()), wording::score_outcome(result.outcome)),
        if result.cached { paint(DIM, " (cached)") } else { String::new() },
    )];
    lines.extend(result.reason.iter().map(|reason| indent("  ", reason)));
    for (title, ids) in wording::score_lists(result) {
        lines.push(format!("  {title}:"));
        lines.extend(Sample::for_list(ids).entries(plain_line).iter().map(|entry| format!("    {entry}")));
    }
    lines.extend(result.log.as_deref().map(log));
    vec![task_in_brief(&result.calibration), lines.join("\n")]
}

fn heading(task: &TaskResult) -> String {
    let mark = mark(match Conclusion::of(&task.problems) {
        Conclusion::Held if task.calibrated => Conclusion::Held,
        Conclusion::Against => Conclusion::Against,
        _ => Conclusion::Undecided,
    });
    format!("{mark} {}: {}", paint(BOLD, &plain_line(&task.name)), wording::standing(task))
}

fn task_in_brief(task: &TaskResult) -> String {
    [heading(task)].into_iter().chain(task.warnings.iter().map(warning)).collect::<Vec<_>>().join("\n")
}

fn task_in_full(task: &TaskResult) -> String {
    let mut lines = vec![heading(task)];
    lines.extend(table(&task.revisions));
    lines.extend(wording::probes(task).map(|probes| indent("  ", &probes)));
    lines.extend(task.warnings.iter().map(warning));
    lines.extend(task.problems.iter().map(|finding| problem(finding, wording::place(task, finding))));
    lines.join("\n")
}

fn table(revisions: &[RevisionResult]) -> Vec<String> {
    let widths = revisions.iter().map(|revision| plain_line(&revision.name).width());
    let Some(width) = widths.max().map(|widest| widest.max("revision".len())) else { return Vec::new() };
    let mut lines = vec![paint(DIM, &format!("  role  {:width$}  expected  got    time     tests", "revision"))];
    for revision in revisions {
        let name = plain_line(&revision.name);
        let expected = wording::expected(revision.role);
        let style = if revision.outcome == expected { Style::new() } else { BAD };
        lines.push(format!(
            "  {:4}  {name}{}  {:8}  {}  {:7}  {}",
            wording::role(revision.role),
            " ".repeat(width - name.width()),
            wording::outcome(expected),
            paint(style, &format!("{:5}", wording::outcome(revision.outcome))),
            wording::time(revision),
            plain_line(&wording::evidence(revision)),
        ));
        let failed = Sample::for_row(&revision.failed).entries(plain_line);
        lines.extend(failed.iter().map(|entry| paint(DIM, &format!("          {entry}"))));
    }
    lines
}

pub(super) fn problem(finding: &Finding, place: Option<String>) -> String {
    let mut lines = vec![String::new(), labelled(BAD, finding.code.as_str(), &finding.message)];
    lines.extend(finding.log.as_deref().map(log));
    lines.extend(place.map(|place| labelled(BOLD, "in", &place)));
    lines.push(labelled(BOLD, "next", &finding.next));
    lines.join("\n")
}

pub(super) fn warning(finding: &Finding) -> String {
    let label = format!("warning {}", finding.code.as_str());
    let words = labelled(DOUBT, &label, &format!("{} {}", finding.message, finding.next));
    [words].into_iter().chain(wording::hunk(finding).map(log)).collect::<Vec<_>>().join("\n")
}

pub(super) fn labelled(style: Style, label: &str, text: &str) -> String {
    format!("  {}: {}", paint(style, label), indent("    ", text).trim_start())
}

fn log(text: &str) -> String {
    indent("    │ ", &log_end(text))
}

/// A line for each row. The columns of `numbers` go to the right.
pub(super) fn aligned(rows: &[Vec<String>], numbers: Range<usize>) -> Vec<String> {
    let widths: Vec<_> =
        (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0)).collect();
    let cell = |(column, text): (usize, &String)| {
        let padding = " ".repeat(widths[column] - text.width());
        if numbers.contains(&column) { format!("{padding}{text}  ") } else { format!("{text}{padding}  ") }
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<String>().trim_end().to_owned()).collect()
}

/// [`aligned`], with the first row as a heading.
pub(super) fn indented_table(rows: &[Vec<String>], numbers: Range<usize>) -> String {
    let mut lines: Vec<_> = aligned(rows, numbers).iter().map(|line| format!("  {line}")).collect();
    lines[0] = paint(DIM, &lines[0]);
    lines.join("\n")
}

fn indent(margin: &str, text: &str) -> String {
    plain(text).lines().map(|line| format!("{margin}{line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

pub(super) fn mark(conclusion: Conclusion) -> String {
    let sign = match conclusion {
        Conclusion::Held => "✓",
        Conclusion::Undecided => "?",
        Conclusion::Against | Conclusion::BadUsage => "✗",
    };
    paint(style_of(conclusion), sign)
}

pub(super) fn style_of(conclusion: Conclusion) -> Style {
    match conclusion {
        Conclusion::Held => GOOD,
        Conclusion::Undecided => DOUBT,
        Conclusion::Against | Conclusion::BadUsage => BAD,
    }
}

pub(super) fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::examples::*;

    fn uncoloured(document: &Document) -> String {
        anstream::adapter::strip_str(&terminal(document)).to_string()
    }

    #[test]
    fn a_gate_with_each_kind_of_task() {
        insta::assert_snapshot!(uncoloured(&mixed()));
    }

    #[test]
    fn each_outcome_of_a_score() {
        insta::assert_snapshot!(scores().map(|score| uncoloured(&score)).join("----\n"));
    }

    #[test]
    fn no_tasks_is_not_drawn_as_a_pass() {
        let text = terminal(&gate(Vec::new()));
        assert!(text.contains(&paint(DOUBT, wording::NOTHING_JUDGED)) && !text.contains("Passed"), "{text}");
    }

    #[test]
    fn among_many_tasks_only_those_with_problems_get_a_table() {
        let tasks = [weak("weak")].into_iter().chain((0..20).map(|number| calibrated(&format!("task-{number}"))));
        let text = uncoloured(&gate(tasks.collect()));
        assert!(text.lines().take(20).all(|line| line.starts_with("✓ task-")), "{text}");
        assert_eq!(text.matches("expected  got").count(), 1);
    }

    #[test]
    fn hostile_text_is_inert() {
        for document in hostile() {
            assert!(!terminal(&document).contains("\x1b[2J"));
            assert_inert(&uncoloured(&document));
        }
    }
}
