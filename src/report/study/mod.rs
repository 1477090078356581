//! A study as terminal text, Markdown, JSON, CSV and a page. All but the data formats are drawn from one [`Sheet`].

mod comparison;
mod csv;
mod numbers;
mod overview;
mod page;
mod predictions;
mod sheet;

use std::path::Path;

pub use self::csv::csv;
pub use numbers::dollars;
pub use page::page;
pub use predictions::PredictionReport;
use sheet::Sheet;

use super::{Drawn, errors, json_of, plain};
use crate::grade::Conclusion;
use crate::study::{Action, Experiment, Summary};

/// The terminal also names the files that were `written`.
pub fn draw_summary(summary: &Summary, written: &[&Path]) -> Drawn {
    let counted = || summary.sets.iter().flat_map(|set| &set.harnesses).map(|score| &score.figures);
    let is_of_deliveries = summary.runs.is_empty() && !summary.deliveries.is_empty();
    let is_whole = summary.gap.is_none() && (counted().any(|figures| figures.runs > 0) || is_of_deliveries);
    let conclusion = if is_whole { Conclusion::Held } else { Conclusion::Undecided };
    let outputs = vec![
        ("runs", counted().map(|figures| figures.runs + figures.void).sum::<usize>().to_string()),
        ("passes", counted().map(|figures| figures.passes).sum::<usize>().to_string()),
        ("void", counted().map(|figures| figures.void).sum::<usize>().to_string()),
    ];
    let annotations = errors(summary.gap.iter().cloned());
    let sheet = Sheet { conclusion, headline: overview::headline(summary), blocks: overview::blocks(summary) };
    let json = json_of(conclusion == Conclusion::Held, summary);
    let written: String = written.iter().map(|path| plain(&format!("Wrote {}\n", path.display()))).collect();
    Drawn { conclusion, text: sheet.terminal() + &written, json, markdown: sheet.markdown(), annotations, outputs }
}

pub fn draw_experiment(experiment: &Experiment) -> Drawn {
    let conclusion = match experiment.action {
        Action::Keep => Conclusion::Held,
        Action::Revert => Conclusion::Against,
        Action::Wait => Conclusion::Undecided,
    };
    let sheet =
        Sheet { conclusion, headline: comparison::headline(experiment), blocks: comparison::blocks(experiment) };
    // Runs that settle nothing are a result, and no error.
    let conclusion = if experiment.action == Action::Wait { Conclusion::Held } else { conclusion };
    let mut fields = serde_json::json!(experiment);
    fields.as_object_mut().expect("it is a struct").shift_remove("version");
    Drawn {
        conclusion,
        text: sheet.terminal(),
        json: json_of(conclusion == Conclusion::Held, &fields),
        markdown: sheet.markdown(),
        annotations: String::new(),
        outputs: vec![("decision", experiment.decision.as_str().to_owned())],
    }
}
