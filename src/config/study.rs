//! What `config.yml` declares about studies, before their results are known.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checker::Checker;
use super::yaml::Spanned;

#[derive(Clone, Debug, Default)]
pub struct StudySettings {
    pub sets: BTreeMap<String, SetUse>,
    pub margin: Option<Margin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SetUse {
    /// Harnesses were shaped on these tasks, so a gain on them does not decide.
    Tuning,
    /// No harness was shaped on these tasks.
    HeldOut,
}

/// A difference in pass rate that is too small to matter.
#[derive(Clone, Copy, Debug)]
pub struct Margin(f64);

impl Margin {
    const ADVICE: &str = "Write percentage points from 1 to 50, such as `5`.";

    /// Less than one point is more likely a share that was meant as points.
    fn of_points(points: f64) -> Option<Self> {
        (1.0..=50.0).contains(&points).then_some(Self(points / 100.0))
    }

    pub fn share(self) -> f64 {
        self.0
    }
}

impl std::str::FromStr for Margin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().ok().and_then(Self::of_points).ok_or(Self::ADVICE)
    }
}

pub type WrittenSets = HashMap<String, SetUse>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    /// The loss in pass rate, in percentage points from 1 to 50, that a cheaper harness may have.
    margin: Option<Spanned<f64>>,
}

impl Checker<'_> {
    pub(super) fn study(&mut self, sets: Option<WrittenSets>, compare: Option<Compare>) -> StudySettings {
        let written = compare.and_then(|compare| compare.margin);
        let margin = written.as_ref().and_then(|points| Margin::of_points(points.value));
        if let Some(points) = written.filter(|_| margin.is_none()) {
            self.report(&points.span, format!("the margin {} is out of range", points.value), Margin::ADVICE);
        }
        StudySettings { sets: sets.into_iter().flatten().collect(), margin }
    }
}
