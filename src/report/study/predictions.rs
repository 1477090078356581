//! The scores of a file of predictions.

use std::collections::BTreeMap;

use serde::Serialize;

use super::sheet::{Block, Cell, Sheet, Table};
use crate::grade::{Conclusion, ScoreOutcome, TaskResult, some_of};
use crate::report::wording::score_outcome;
use crate::report::{Drawn, count, errors, json_of, shorten};
use crate::study::PredictionScore;

#[derive(Serialize)]
pub struct PredictionReport {
    pub predictions: Vec<PredictionScore>,
    /// The calibration of each task that has a prediction.
    pub tasks: Vec<TaskResult>,
    /// The names of the other tasks.
    pub unpredicted: Vec<String>,
    pub seconds: f64,
}

fn is_scored(score: &PredictionScore) -> bool {
    score.outcome.conclusion() != Conclusion::Undecided
}

impl PredictionReport {
    pub fn draw(&self) -> Drawn {
        let all: Vec<_> = self.predictions.iter().collect();
        let passes = all.iter().filter(|score| score.outcome == ScoreOutcome::Pass).count();
        // Failures are the usual thing in a batch, and must not hide that its count is incomplete.
        let conclusion = match all.iter().all(|score| is_scored(score)) {
            false => Conclusion::Undecided,
            true if passes < all.len() => Conclusion::Against,
            true => Conclusion::Held,
        };
        let sheet = Sheet { conclusion, headline: tally(&all), blocks: self.blocks() };
        let drawn = Drawn {
            conclusion,
            text: sheet.terminal(),
            json: json_of(conclusion == Conclusion::Held, self),
            markdown: sheet.markdown(),
            annotations: errors((conclusion != Conclusion::Held).then_some(sheet.headline).into_iter()),
            outputs: vec![("runs", all.len().to_string()), ("passes", passes.to_string())],
        };
        drawn.with_refusals(&self.tasks, None, self.seconds)
    }

    fn blocks(&self) -> Vec<Block> {
        let rows = self.predictions.iter().map(|score| {
            let outcome = Cell::of(score_outcome(score.outcome));
            let cause = cause(score).map(|cause| Cell::name(&shorten(&cause, 200))).unwrap_or_default();
            vec![Cell::name(&score.task), Cell::name(&score.model), outcome, cause]
        });
        let mut blocks =
            vec![Block::Table(Table::new("Predictions".into(), &["task", "model", "outcome", "why"], rows))];
        let mut models = BTreeMap::<_, Vec<_>>::new();
        self.predictions.iter().for_each(|score| models.entry(&score.model).or_default().push(score));
        if models.len() > 1 {
            blocks.extend(models.iter().map(|(model, scores)| Block::Text(format!("`{model}`: {}.", tally(scores)))));
        }
        let repeated: Vec<_> = self.predictions.iter().filter(|it| it.lines.len() > 1 && is_scored(it)).collect();
        if !repeated.is_empty() {
            let names = some_of(repeated.iter().map(|score| score.task.as_str()));
            blocks.push(Block::Warning(format!("A prediction is repeated, and counts once, for {names}.")));
        }
        if !self.unpredicted.is_empty() {
            let names = some_of(self.unpredicted.iter().map(String::as_str));
            blocks.push(Block::Warning(format!("Tasks with no prediction are not counted: {names}.")));
        }
        blocks
    }
}

fn tally(scores: &[&PredictionScore]) -> String {
    let passes = scores.iter().filter(|score| score.outcome == ScoreOutcome::Pass).count();
    match scores.iter().filter(|score| is_scored(score)).count() {
        0 => "Nothing was scored".to_owned(),
        scored if scored == scores.len() => format!("{passes} of {} passed", count(scored, "prediction")),
        scored => {
            format!("{passes} of {} passed, and {} got no score", count(scored, "prediction"), scores.len() - scored)
        }
    }
}

fn cause(score: &PredictionScore) -> Option<String> {
    let listed = |ids: &[String], what| match ids {
        [] => None,
        [only] => Some(format!("{only} {what}")),
        [first, more @ ..] => Some(format!("{first} and {} more {what}", more.len())),
    };
    score.reason.clone().or_else(|| listed(&score.failed, "failed")).or_else(|| listed(&score.missing, "did not run"))
}
