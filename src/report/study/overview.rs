//! The sentences and tables of a report.

use std::collections::BTreeSet;

use super::comparison;
use super::numbers::{NONE, day, dollars, minutes, or_none, percent, tokens};
use super::sheet::{Bar, Block, Cell, Table};
use crate::config::SetUse;
use crate::grade::some_of;
use crate::report::count;
use crate::study::{Deliveries, Figures, Score, SetSummary, Summary, versioned};

const MOST_TASKS_LISTED: usize = 10;

pub fn headline(summary: &Summary) -> String {
    if summary.runs.is_empty() && summary.gap.is_none() && !summary.deliveries.is_empty() {
        return format!("Work on {}", count(summary.deliveries.iter().map(|it| it.issues).sum(), "issue"));
    }
    let counted: Vec<_> = summary.runs.iter().filter(|run| run.counted).collect();
    let tasks = counted.iter().map(|run| run.task).collect::<BTreeSet<_>>().len();
    let harnesses = match counted.iter().map(|run| run.harness).collect::<BTreeSet<_>>().len() {
        1 => "1 harness".to_owned(),
        number => format!("{number} harnesses"),
    };
    let standing = if summary.gap.is_some() { "Incomplete: " } else { "" };
    format!("{standing}{} of {harnesses} on {}", count(counted.len(), "run"), count(tasks, "task"))
}

pub fn blocks(summary: &Summary) -> Vec<Block> {
    let mut blocks = Vec::new();
    for set in &summary.sets {
        blocks.extend([Block::Heading(set_title(set.name, set.purpose)), results(set), spending(set)]);
    }
    if !summary.deliveries.is_empty() {
        blocks.extend([Block::Heading("Deliveries".to_owned()), deliveries(summary)]);
    }
    let versions: BTreeSet<_> = summary.history.iter().map(|score| (score.harness, score.digest)).collect();
    if versions.len() > versions.iter().map(|(name, _)| name).collect::<BTreeSet<_>>().len() {
        blocks.extend([Block::Heading("History".to_owned()), history(summary)]);
    }
    let (standing, _) = summary.standing_and_past();
    blocks.extend((!standing.is_empty()).then(|| Block::Heading("Decisions".to_owned())));
    let decided = standing.iter().flat_map(|it| [comparison::headline(it) + ".", comparison::gist(it)]);
    blocks.extend(decided.map(Block::Text));
    if !summary.always_failing.is_empty() {
        blocks.push(Block::Heading("Tests that every candidate fails".to_owned()));
        blocks.extend(always_failing(summary, MOST_TASKS_LISTED));
    }
    let remarks: Vec<_> = warnings(summary).collect();
    blocks.extend((!remarks.is_empty()).then(|| Block::Heading("Notes".to_owned())));
    blocks.extend(remarks);
    blocks
}

pub fn set_title(name: &str, purpose: Option<SetUse>) -> String {
    let purpose = purpose.map(|purpose| if purpose == SetUse::Tuning { ", for tuning" } else { ", held out" });
    format!("Set `{name}`{}", purpose.unwrap_or_default())
}

pub fn warnings(summary: &Summary) -> impl Iterator<Item = Block> {
    let refused: Vec<_> = summary.calibration.iter().filter(|task| !task.calibrated).map(|task| &*task.name).collect();
    let refused = (!refused.is_empty()).then(|| format!("Tasks that are not calibrated: {}.", some_of(refused)));
    summary.gap.iter().chain(&summary.warnings).cloned().chain(refused).map(Block::Warning)
}

pub fn passes(figures: &Figures) -> Cell {
    Cell::of(format!("{} of {}", figures.passes, figures.runs))
}

pub fn rate(figures: &Figures) -> Cell {
    let Some(((rate, low), high)) = figures.rate.zip(figures.low).zip(figures.high) else { return Cell::of(NONE) };
    let bar = Some(Bar { low: low * 100.0, at: rate * 100.0, high: high * 100.0, zero: None });
    Cell { bar, ..Cell::of(percent(rate)).aside(Some(format!("{} to {}", percent(low), percent(high)))) }
}

pub fn results(set: &SetSummary) -> Block {
    let k = set.harnesses.first().map_or(1, |score| score.figures.k);
    let (any, all) = (format!("pass@{k}"), format!("pass^{k}"));
    let columns = ["harness", "tasks", "passes", "pass rate (95%)", &any, &all, "void", "failures approved"];
    let row = |Score { harness, figures, .. }: &Score| {
        let partial = (1..figures.tasks).contains(&figures.k_tasks).then(|| count(figures.k_tasks, "task"));
        vec![
            Cell::name(harness),
            Cell::of(figures.tasks),
            passes(figures),
            rate(figures),
            Cell::of(or_none(figures.pass_at_k, percent)).aside(partial.clone()),
            Cell::of(or_none(figures.pass_all_k, percent)).aside(partial),
            Cell::of(figures.void).aside((figures.retried > 0).then(|| format!("{} retried", figures.retried))),
            match figures.reviewed_failures {
                0 => Cell::of(NONE),
                failures => Cell::of(format!("{} of {failures}", figures.approved_failures)),
            },
        ]
    };
    Block::Table(Table::new(format!("Results on {}", set.name), &columns, set.harnesses.iter().map(row)))
}

pub fn spending(set: &SetSummary) -> Block {
    let columns = ["median run", "tokens", "cache reads", "cost", "minutes", "rounds", "cost per pass"];
    let row = |Score { harness, figures, .. }: &Score| {
        vec![
            Cell::name(harness),
            Cell::of(or_none(figures.median_tokens, tokens)),
            Cell::of(or_none(figures.cache_read_share, percent)),
            Cell::of(or_none(figures.median_cost, dollars)),
            Cell::of(or_none(figures.median_minutes, minutes)),
            Cell::of(or_none(figures.median_rounds, |rounds| rounds.to_string())),
            Cell::of(or_none(figures.cost_per_pass, dollars)),
        ]
    };
    Block::Table(Table::new(format!("Spending on {}", set.name), &columns, set.harnesses.iter().map(row)))
}

pub fn deliveries(summary: &Summary) -> Block {
    let columns = [
        "harness",
        "issues",
        "passed own gates",
        "loops",
        "median tokens",
        "median minutes",
        "median cost",
        "all cost",
    ];
    let row = |it: &Deliveries| {
        vec![
            Cell::name(it.harness),
            Cell::of(it.issues),
            Cell::of(it.passed),
            Cell::of(it.loops),
            Cell::of(or_none(it.median_tokens, tokens)),
            Cell::of(or_none(it.median_minutes, minutes)),
            Cell::of(or_none(it.median_cost, dollars)),
            Cell::of(or_none(it.cost, dollars)),
        ]
    };
    Block::Table(Table::new("Spending on real work".to_owned(), &columns, summary.deliveries.iter().map(row)))
}

pub fn history(summary: &Summary) -> Block {
    let columns = ["version", "set", "last run", "passes", "pass rate (95%)", "tokens", "cost"];
    let row = |score: &Score| {
        vec![
            Cell::name(&versioned(score.harness, score.digest)),
            Cell::name(score.set).aside(score.outdated.then(|| "earlier tasks or graders".to_owned())),
            Cell::of(day(score.date)),
            passes(&score.figures),
            rate(&score.figures),
            Cell::of(or_none(score.figures.median_tokens, tokens)),
            Cell::of(or_none(score.figures.median_cost, dollars)),
        ]
    };
    Block::Table(Table::new("Score history".to_owned(), &columns, summary.history.iter().map(row)))
}

pub fn always_failing(summary: &Summary, most: usize) -> Vec<Block> {
    let advice = "A grader may be asking for more than its issue does. Read these tests beside the issue.";
    let tasks = summary.always_failing.iter().take(most).map(|it| {
        format!("All {} candidates for `{}` fail {}.", it.candidates, it.task, some_of(it.tests.iter().copied()))
    });
    let more = summary.always_failing.len().checked_sub(most).filter(|more| *more > 0);
    let more = more.map(|more| format!("The page and the JSON have {}.", count(more, "more task")));
    [advice.to_owned()].into_iter().chain(tasks).chain(more).map(Block::Text).collect()
}
