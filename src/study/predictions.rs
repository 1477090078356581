//! Scoring a file of SWE-bench predictions.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use crate::Unusable;
use crate::author::import::rows::{self, Row};
use crate::grade::{Attempted, Calibrated, Plan, ScoreOutcome, ScoreResult};
use crate::process::blocking;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub instance_id: String,
    #[serde(default)]
    pub model_name_or_path: Option<String>,
    /// It may be null and may not be absent: a patch under another key would otherwise score as empty.
    #[serde(deserialize_with = "Option::deserialize")]
    pub model_patch: Option<String>,
}

/// What one model offers for one instance.
pub struct Offer {
    task: String,
    model: String,
    patch: String,
    lines: Vec<usize>,
    /// Whether those lines differ in their patches.
    is_disputed: bool,
}

#[derive(Debug, Serialize)]
pub struct PredictionScore {
    pub task: String,
    pub model: String,
    /// Where the prediction is in its file. It counts once however many these are.
    pub lines: Vec<usize>,
    pub outcome: ScoreOutcome,
    pub failed: Vec<String>,
    pub missing: Vec<String>,
    pub reason: Option<String>,
    /// Files of the patch that the grader replaced or dropped.
    pub overridden: Vec<String>,
}

/// The offers in a file, by instance.
pub fn read_predictions(path: &Path) -> Result<BTreeMap<String, Vec<Offer>>> {
    let mut all = BTreeMap::<_, Vec<Offer>>::new();
    rows::read(path, "the text instance_id, and model_patch, which may be null", |Row { line, value }| {
        let Prediction { instance_id: task, model_name_or_path, model_patch } = value;
        let (model, patch) =
            (model_name_or_path.unwrap_or_else(|| "(unnamed)".into()), model_patch.unwrap_or_default());
        let offers = all.entry(task.clone()).or_default();
        match offers.iter_mut().find(|offer| offer.model == model) {
            Some(offer) => {
                offer.lines.push(line);
                offer.is_disputed |= offer.patch != patch;
            }
            None => offers.push(Offer { task, model, patch, lines: vec![line], is_disputed: false }),
        }
    })?;
    Ok(all)
}

impl Offer {
    /// Scores the offers for one task, all at once.
    pub async fn score_all(offers: &[Self], attempted: &Attempted) -> Vec<PredictionScore> {
        let grader = attempted.as_ref().ok().and_then(|it| Some((it.calibrated()?, &it.rig().plan)));
        let score = async |offer: &Self| match grader {
            None => offer.untried(ScoreOutcome::Unscored, "the grader is not calibrated"),
            Some((calibrated, plan)) => offer
                .score(calibrated, plan.clone())
                .await
                .unwrap_or_else(|error| offer.untried(ScoreOutcome::Error, &format!("{error:#}"))),
        };
        join_all(offers.iter().map(score)).await
    }

    pub fn without_task(&self) -> PredictionScore {
        self.untried(ScoreOutcome::Unscored, "no task has this name; `orbi import` writes one")
    }

    async fn score(&self, calibrated: Calibrated<'_>, plan: std::sync::Arc<Plan>) -> Result<PredictionScore> {
        if self.is_disputed {
            let lines: Vec<_> = self.lines.iter().map(usize::to_string).collect();
            let reason = format!("lines {} give different patches; keep one", lines.join(" and "));
            return Ok(self.untried(ScoreOutcome::Unscored, &reason));
        }
        // Calibration has seen the base fail.
        if self.patch.trim().is_empty() {
            return Ok(self.untried(ScoreOutcome::Fail, "the patch is empty"));
        }
        let patch = self.patch.clone();
        let version = match blocking(move || plan.store.apply(plan.base_version, patch.as_bytes())).await {
            Ok(version) => version,
            Err(error) => return Ok(self.untried(ScoreOutcome::Fail, &error.downcast::<Unusable>()?.message)),
        };
        let ScoreResult { outcome, failed, missing, reason, overridden, .. } =
            calibrated.score(&self.model, version).await?;
        Ok(PredictionScore { failed, missing, reason, overridden, ..self.untried(outcome, "") })
    }

    fn untried(&self, outcome: ScoreOutcome, reason: &str) -> PredictionScore {
        PredictionScore {
            task: self.task.clone(),
            model: self.model.clone(),
            lines: self.lines.clone(),
            outcome,
            failed: Vec::new(),
            missing: Vec::new(),
            reason: Some(reason.to_owned()),
            overridden: Vec::new(),
        }
    }
}
