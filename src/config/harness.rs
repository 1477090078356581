//! What a harness is, and the built-in ones.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AgentOptions, FOLDER, Project, Step};
use crate::Unusable;

pub(super) const BUILT_IN: &[&str] = &["plain", "reviewed", "guarded", "enriched", "vote", "repair"];
const REPAIR_PROMPT: &str = include_str!("../harness/prompts/repair.md");
const USUAL_ROUNDS: u32 = 3;

/// How a candidate gets made. What is serialised counts in its digest.
#[derive(Clone, Debug, Serialize)]
pub struct Harness {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub parent: Option<String>,
    #[serde(skip)]
    pub hypothesis: Option<String>,
    #[serde(skip)]
    pub prediction: Option<String>,
    pub enrich: Option<Step>,
    /// Runs only with `guard`, which always has one.
    pub tester: Option<Step>,
    pub implement: Step,
    pub guard: bool,
    pub review: Option<Step>,
    pub attempts: NonZeroU32,
    pub budget: Budget,
    pub options: AgentOptions,
}

/// The limits of one run. Null is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Budget {
    pub tokens: Option<u64>,
    pub minutes: Option<f64>,
}

impl Harness {
    /// The most times that the implementer runs in one attempt.
    pub fn rounds(&self) -> u32 {
        let declared = self.review.iter().chain([&self.implement]).filter_map(|step| step.rounds).min();
        declared.map_or(if self.review.is_some() || self.guard { USUAL_ROUNDS } else { 1 }, NonZeroU32::get)
    }

    /// The most times that the tester runs for one attempt: to write the guard, and then to add inputs.
    pub fn tester_rounds(&self) -> u32 {
        self.tester.as_ref().and_then(|step| step.rounds).map_or(USUAL_ROUNDS, NonZeroU32::get)
    }

    /// The built-in harness `name`, with `agent` in every role.
    pub(super) fn built_in(name: &str, agent: &Step) -> Option<Self> {
        let child = |parent: &str| {
            Some(Self { name: name.to_owned(), parent: Some(parent.to_owned()), ..Self::built_in(parent, agent)? })
        };
        Some(match name {
            "plain" => Self {
                name: name.to_owned(),
                parent: None,
                hypothesis: None,
                prediction: None,
                enrich: None,
                tester: None,
                guard: false,
                implement: Step { rounds: None, ..agent.clone() },
                review: None,
                attempts: NonZeroU32::MIN,
                budget: Budget::default(),
                options: AgentOptions::default(),
            },
            "reviewed" => {
                Self { review: Some(Step { rounds: agent.rounds, ..in_another_role(agent) }), ..child("plain")? }
            }
            "guarded" => Self { tester: Some(in_another_role(agent)), guard: true, ..child("reviewed")? },
            "enriched" => Self { enrich: Some(in_another_role(agent)), ..child("reviewed")? },
            "vote" => Self { attempts: const { NonZeroU32::new(3).unwrap() }, ..child("plain")? },
            "repair" => {
                let plain = child("plain")?;
                let implement = Step { prompt: Some(REPAIR_PROMPT.to_owned()), ..plain.implement };
                Self { implement, options: AgentOptions::REPAIR, ..plain }
            }
            _ => return None,
        })
    }
}

pub(super) fn in_another_role(implementer: &Step) -> Step {
    Step { prompt: None, rounds: None, ..implementer.clone() }
}

impl Project {
    pub fn harness(&self, name: &str) -> Result<Harness, Unusable> {
        let built_in = || Harness::built_in(name, self.agent.as_ref()?);
        self.harnesses.get(name).cloned().or_else(built_in).ok_or_else(|| {
            if BUILT_IN.contains(&name) {
                let advice = format!("Add `agent: {{agent: pi, model: PROVIDER/NAME}}` to {FOLDER}/config.yml.");
                return Unusable::new(format!("the built-in harness `{name}` has no agent"), advice);
            }
            let mut known: Vec<_> = self.harnesses.keys().map(String::as_str).collect();
            known.extend(BUILT_IN.iter().filter(|name| !self.harnesses.contains_key(**name)));
            Unusable::unknown("harness", name, known.clone(), &format!("The harnesses are {}.", known.join(", ")))
        })
    }
}
