//! The pull request's title and body, and the issue's comment. What agents wrote goes only into code blocks.

use super::branch;
use super::notice::{Notice, listed};
use super::progress::{Passed, Progress};
use crate::config::pattern;
use crate::harness::record::Tokens;
use crate::report::{code, code_block, count, dollars, shorten};

/// Each part of a body has its share of GitHub's limit, so that a long one does not push out the rest.
pub const REPORT_BYTES: usize = 12_000;
const PLAN_CHARACTERS: usize = 10_000;
const LEFT_OUT_CHARACTERS: usize = 2_000;
const TITLE_CHARACTERS: usize = 256;
const MOST_TESTS: usize = 30;

pub fn comment(notice: &Notice, issue: u64, pull: Option<u64>, progress: &Progress) -> String {
    let mut places: Vec<_> = pull.iter().map(|pull| format!("Pull request #{pull}.")).collect();
    if !progress.spent.is_empty() {
        places.extend([format!("Branch {}.", code(&branch::name(issue))), spending(progress)]);
    }
    format!("**orbi:** {}\n{}", notice.markdown(), places.join(" "))
}

/// The pull request's title becomes a commit's subject, where some words skip CI and others close issues.
pub fn title(of_issue: &str) -> String {
    let skips = pattern(r"(?i)\[(skip ci|ci skip|no ci|skip actions|actions skip)\]");
    let closes = pattern(r"(?i)\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?)\s+(\S*(?:#|gh-|/issues/)\d)");
    shorten(&closes.replace_all(&skips.replace_all(of_issue, "($1)"), "$1 issue $2"), TITLE_CHARACTERS)
}

pub fn closing(issue: u64) -> String {
    format!("Closes #{issue}.")
}

pub fn body(issue: u64, progress: &Progress) -> String {
    let mut sections = vec![closing(issue)];
    if !progress.left_out.is_empty() {
        let paths = shorten(&progress.left_out.iter().cloned().collect::<Vec<_>>().join("\n"), LEFT_OUT_CHARACTERS);
        let why = "The agent also wrote these. Agents cannot change `.orbi/`, so a person has to make that change.";
        sections.push(format!("## Left out\n\n{why}\n\n{}", code_block(&paths)));
    }
    let plan = progress.plan.as_deref().map(|plan| code_block(shorten(plan, PLAN_CHARACTERS).trim_end()));
    sections.push(format!("## Plan\n\n{}", plan.as_deref().unwrap_or("The implementer left none.")));
    if let Some(passed) = &progress.passed {
        let tests = passed.check.as_ref().map(|check| &check.fail_to_pass[..]).unwrap_or_default();
        sections.push(format!("## Tests that fail before and pass after\n\n{}", test_list(tests)));
        sections.extend(passed.guard_table.as_ref().map(|table| format!("## Guard\n\n{}", table.trim_end())));
        sections.push(format!("## Review\n\n{}", review(passed)));
        let report = passed.check.as_ref().map(|check| &check.report);
        sections.extend(report.map(|it| format!("<details><summary>orbi check</summary>\n\n{it}\n</details>")));
        let harness = code(&passed.harness);
        sections.push(format!("## Cost\n\n{} Harness {harness}, judged at {}.", spending(progress), passed.head));
    }
    sections.join("\n\n")
}

fn test_list(tests: &[String]) -> String {
    if tests.is_empty() {
        return "None was shown. The result of `orbi check` below says why.".to_owned();
    }
    let mut lines: Vec<_> = tests.iter().take(MOST_TESTS).map(|id| format!("- {}", code(&shorten(id, 200)))).collect();
    lines.extend((tests.len() > MOST_TESTS).then(|| format!("- and {} more", tests.len() - MOST_TESTS)));
    lines.join("\n")
}

fn review(passed: &Passed) -> String {
    match (passed.is_reviewed, &passed.remarks[..]) {
        (false, _) => "The harness has no reviewer.".to_owned(),
        (true, []) => "A reviewing agent passed this change, with no findings.".to_owned(),
        (true, remarks) => {
            format!("A reviewing agent passed this change, and remarked:\n\n{}", code_block(&listed(remarks)))
        }
    }
}

fn spending(progress: &Progress) -> String {
    let tokens = progress.spent.values().map(|spent| spent.tokens).sum::<Tokens>().total();
    let cost = progress.spent.values().map(|spent| spent.cost).sum::<Option<f64>>();
    let cost = cost.map_or_else(|| "at an unknown price".to_owned(), |cost| format!("for {}", dollars(cost)));
    format!("{} in {}, {cost}.", count(tokens as usize, "token"), count(progress.spent.len(), "loop"))
}
