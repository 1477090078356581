//! A document as Markdown for a job summary, with what matters most first.

use super::excerpt::{Sample, log_end};
use super::markup::{code, code_block, prose, row};
use super::{Document, Gate, wording};
use crate::config::Mistake;
use crate::grade::{Conclusion, Finding, RevisionResult, ScoreOutcome, ScoreResult, TaskResult};

/// GitHub drops a summary of more than 1 MiB whole. The rest is room for the notice of what was cut.
pub(super) const MOST_BYTES: usize = 1_000_000;
/// The same for a comment, which may have 65,536 characters.
const MOST_COMMENT_BYTES: usize = 60_000;

/// A part that is kept or cut whole.
pub(super) struct Section {
    /// What to call it when it is cut.
    pub noun: &'static str,
    pub text: String,
}

pub fn markdown(document: &Document) -> String {
    markdown_within(document, MOST_BYTES)
}

/// For a pull request whose head is the commit `head`.
pub fn comment(document: &Document, head: &str) -> String {
    format!("{}\nJudged at {}.\n", markdown_within(document, MOST_COMMENT_BYTES), code(head))
}

pub fn markdown_within(document: &Document, most_bytes: usize) -> String {
    let mark = match document.conclusion() {
        Conclusion::Held if document.proves_something() => "✅",
        Conclusion::Held | Conclusion::Undecided => "⚠️",
        Conclusion::Against | Conclusion::BadUsage => "❌",
    };
    let mut sections = match document {
        Document::Calibration(gate) => vec![Section { noun: "note", text: notes(gate) }],
        Document::Score(result) => vec![Section { noun: "score", text: score(result) }],
        Document::Guard(_) => Vec::new(),
        Document::Mistakes(mistakes) => mistakes.iter().map(mistake).collect(),
    };
    let (calibrated, others): (Vec<_>, Vec<_>) = document.tasks().iter().partition(|task| task.calibrated);
    sections.extend(document.problems().map(|(task, finding)| problem(task, finding)));
    sections.extend(document.guards().iter().map(|it| Section { noun: "guard", text: super::guard::markdown(it) }));
    sections.extend(others.into_iter().map(task));
    sections.extend(document.warnings().map(|(task, finding)| warning(task, finding)));
    sections.extend(calibrated.into_iter().map(task));
    fit(format!("## {mark} orbi · {}\n\n", wording::headline(document)), sections, most_bytes)
}

pub(super) fn fit(mut page: String, sections: Vec<Section>, most_bytes: usize) -> String {
    let mut sections = sections.into_iter().peekable();
    while let Some(section) = sections.next_if(|section| page.len() + section.text.len() < most_bytes) {
        page += &section.text;
        page += "\n";
    }
    let cut: Vec<_> = sections.map(|section| section.noun).collect();
    if !cut.is_empty() {
        let counts: Vec<_> = cut.chunk_by(|a, b| a == b).map(|run| wording::count(run.len(), run[0])).collect();
        page += &format!("**Cut to fit GitHub's size limit:** {}. The JSON report has them all.\n", counts.join(", "));
    }
    page
}

fn notes(gate: &Gate) -> String {
    let notes: String = gate.notes.iter().map(|note| prose(note) + " ").collect();
    format!("{notes}({})\n", prose(&wording::circumstances(gate)))
}

fn score(result: &ScoreResult) -> String {
    let outcome = wording::score_outcome(result.outcome);
    let mut text = format!("{} on {}: **{outcome}**\n", code(&result.candidate), code(&result.task));
    if result.outcome == ScoreOutcome::Unscored {
        return text;
    }
    text.extend(result.reason.iter().map(|reason| format!("\n**Cause:** {}\n", prose(reason))));
    for (title, ids) in wording::score_lists(result) {
        text += &format!("\n{title}:\n");
        text.extend(Sample::for_list(ids).entries(code).iter().map(|entry| format!("- {entry}\n")));
    }
    text + &log(result.log.as_deref())
}

fn mistake(mistake: &Mistake) -> Section {
    let text = format!(
        "### {}\n\n**Cause:** {}\n{}\n**Next:** {}\n",
        code(&format!("{}:{}", mistake.at.file.path, mistake.at.line())),
        prose(&mistake.message),
        log(Some(mistake.at.text())),
        prose(&mistake.suggestion),
    );
    Section { noun: "mistake", text }
}

fn problem(task: &TaskResult, finding: &Finding) -> Section {
    let text = format!(
        "### {} in {}\n\n**Cause:** {}\n{}\n**Next:** {}{}\n",
        code(finding.code.as_str()),
        code(&task.name),
        prose(&finding.message),
        log(finding.log.as_deref()),
        prose(&finding.next),
        wording::place(task, finding).map(|place| format!(" ({})", code(&place))).unwrap_or_default(),
    );
    Section { noun: "problem", text }
}

fn warning(task: &TaskResult, finding: &Finding) -> Section {
    let (kind, name) = (code(finding.code.as_str()), code(&task.name));
    let text = format!("**Warning** {kind} in {name}: {} {}\n", prose(&finding.message), prose(&finding.next));
    Section { noun: "warning", text: text + &log(wording::hunk(finding)) }
}

pub(super) fn log(text: Option<&str>) -> String {
    let text = text.filter(|text| !text.trim().is_empty());
    text.map(|text| format!("\n{}\n", code_block(&log_end(text)))).unwrap_or_default()
}

fn task(task: &TaskResult) -> Section {
    let mut text = format!("**Task** {}: {}\n", code(&task.name), wording::standing(task));
    if !task.revisions.is_empty() {
        let mut table = row(&["Role", "Revision", "Expected", "Got", "Time", "Tests"]) + &row(&["---"; 6]);
        table.extend(task.revisions.iter().map(revision));
        text += &match task.calibrated {
            true => format!("\n<details><summary>Revisions</summary>\n\n{table}\n</details>\n"),
            false => format!("\n{table}"),
        };
    }
    text.extend(wording::probes(task).map(|probes| format!("\n{}\n", prose(&probes))));
    Section { noun: if task.calibrated { "calibrated task" } else { "uncalibrated task" }, text }
}

fn revision(revision: &RevisionResult) -> String {
    let expected = wording::expected(revision.role);
    let got = wording::outcome(revision.outcome);
    let mut tests = vec![prose(&wording::evidence(revision))];
    tests.extend(Sample::for_row(&revision.failed).entries(code));
    row(&[
        wording::role(revision.role),
        &code(&revision.name),
        wording::outcome(expected),
        &if revision.outcome == expected { got.to_owned() } else { format!("❌ **{got}**") },
        &wording::time(revision),
        &tests.join("<br>"),
    ])
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;
    use crate::report::examples::*;

    #[test]
    fn a_gate_with_each_kind_of_task() {
        insta::assert_snapshot!(markdown(&mixed()));
    }

    #[test]
    fn a_failed_score_and_a_mistake() {
        insta::assert_snapshot!(markdown(&scores()[1]) + &markdown(&mistakes("bsae")));
    }

    #[test]
    fn no_tasks_is_not_drawn_as_a_pass() {
        assert!(markdown(&gate(Vec::new())).starts_with("## ⚠️ orbi · Nothing was judged"));
    }

    #[test]
    fn a_huge_gate_keeps_its_problems_and_says_what_was_cut() {
        let mut tasks = vec![calibrated("fine"); 4000];
        tasks.push(weak("last"));
        let page = markdown(&gate(tasks));
        assert!(page.len() <= 1 << 20);
        assert!(page.contains("### `bad-passes` in `last`"));
        let cut = 4000 - page.matches("**Task** `fine`").count();
        assert!(page.contains(&format!("size limit:** {cut} calibrated tasks.")));
    }

    #[test]
    fn a_parser_finds_hostile_text_only_in_code() {
        for document in hostile() {
            let page = markdown(&document);
            assert_inert(&page);
            let (mut in_block, mut quoted) = (false, String::new());
            for event in Parser::new_ext(&page, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
                match event {
                    Event::Start(Tag::CodeBlock(_)) => in_block = true,
                    Event::End(TagEnd::CodeBlock) => in_block = false,
                    Event::Code(text) => quoted += &text,
                    Event::Text(text) if !in_block => assert!(!text.contains(['@', '|', '<', '`']), "{text}\n{page}"),
                    Event::Html(html) | Event::InlineHtml(html) => assert!(!html.contains("img"), "{page}"),
                    Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("a link in {page}"),
                    _ => {}
                }
            }
            assert!(quoted.contains("@team"), "{page}");
        }
    }
}
