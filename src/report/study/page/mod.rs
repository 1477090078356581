//! A report as one HTML file that needs no script and no network.

mod chart;
mod runs;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::numbers::day;
use super::{comparison, overview};
use crate::grade::TaskResult;
use crate::report::inert::{is_plain_ascii, plain};
use crate::report::wording;
use crate::study::{Archive, Experiment, Summary};

const TEMPLATES: [(&str, &str); 4] = [
    ("page.html", include_str!("page.html")),
    ("parts.html", include_str!("parts.html")),
    ("runs.html", include_str!("runs.html")),
    ("page.css", include_str!("page.css")),
];

pub fn page(summary: &Summary, archive: &Archive) -> Result<String> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    // The template's name ends in `.html`, so whatever it prints is escaped. This also spells out unseen characters.
    templates.set_formatter(|out, state, value| {
        match value.as_str().filter(|text| !value.is_safe() && !is_plain_ascii(text)) {
            Some(text) => minijinja::escape_formatter(out, state, &plain(text).into()),
            None => minijinja::escape_formatter(out, state, value),
        }
    });
    TEMPLATES.into_iter().try_for_each(|(name, source)| templates.add_template(name, source))?;

    let sets = summary.sets.iter().map(|set| {
        context! {
            title => overview::set_title(set.name, set.purpose),
            tables => Serde([overview::results(set), overview::spending(set)]),
            chart => chart::chart(set),
            grid => runs::grid(summary, set),
        }
    });
    let (standing, past) = summary.standing_and_past();
    let context = context! {
        headline => overview::headline(summary),
        date => summary.runs.iter().map(|run| run.record.updated).max().map(day),
        version => env!("CARGO_PKG_VERSION"),
        notes => Serde(overview::warnings(summary).collect::<Vec<_>>()),
        standing => standing.into_iter().map(experiment).collect::<Vec<_>>(),
        past => past.into_iter().map(experiment).collect::<Vec<_>>(),
        sets => sets.collect::<Vec<_>>(),
        always_failing => Serde((!summary.always_failing.is_empty()).then(|| overview::always_failing(summary, usize::MAX))),
        deliveries => Serde((!summary.deliveries.is_empty()).then(|| [overview::deliveries(summary)])),
        history => Serde([overview::history(summary)]),
        calibration => summary.calibration.iter().map(calibration).collect::<Vec<_>>(),
        tasks => runs::by_task(summary, archive)?,
    };
    Ok(templates.get_template("page.html")?.render(context)?)
}

fn experiment(experiment: &Experiment) -> Value {
    context! {
        headline => comparison::headline(experiment),
        gist => comparison::gist(experiment),
        action => Serde(experiment.action),
        date => day(experiment.updated),
        blocks => Serde(comparison::blocks(experiment)),
    }
}

fn calibration(task: &TaskResult) -> Value {
    let revisions = task.revisions.iter().map(|revision| {
        context! {
            name => &revision.name,
            role => wording::role(revision.role),
            outcome => wording::outcome(revision.outcome),
            as_expected => revision.outcome == wording::expected(revision.role),
            evidence => wording::evidence(revision),
        }
    });
    context! {
        name => &task.name,
        calibrated => task.calibrated,
        standing => wording::standing(task),
        revisions => revisions.collect::<Vec<_>>(),
        findings => Serde(task.problems.iter().chain(&task.warnings).collect::<Vec<_>>()),
    }
}
