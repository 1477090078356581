//! Having a tree reviewed, and reading the reviewer's `review.json`. A doubt is never a pass.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Deserializer};

use super::record::{Finding, Severity, Stop, Verdict};
use super::session::{Halt, Shift, Turn};
use super::{Material, Role, Work};
use crate::grade::some_of;
use crate::guard::GuardResult;

/// A reviewer that leaves no verdict is told why, and asked once more.
const TRIES: usize = 2;

impl Shift<'_> {
    pub(super) async fn review(&self, turn: Turn, material: &Material, work: &mut Work) -> Result<Option<Halt>> {
        let table = work.guard_result.as_ref();
        let material = material
            .clone()
            .with_findings("Earlier findings, which the change has to answer", &self.job.start.findings)
            .with("The author's plan", work.plan.as_deref().unwrap_or_default())
            .with("The diff", &self.diff(work.tree).await?)
            .with(
                "The guard's table: the base and the change, the head, on generated inputs, as a program measured them",
                &table.map(GuardResult::briefing).unwrap_or_default(),
            );
        let mut fault = String::new();
        for _ in 0..TRIES {
            if let Some(halt) = self.spent_budget() {
                return Ok(Some(halt));
            }
            let desk = self.job.workshop.open(work.tree).await?;
            let material = material.clone().with("Why the last review of this change did not count", &fault);
            let outcome = self.session(Role::Review, turn, &desk, &material).await?;
            let review = Review::read(self.output(&outcome, "review.json").as_deref());
            desk.close().await?;
            fault = match (Halt::after(&outcome.ending), review.and_then(|review| review.held_to_beliefs(table))) {
                (None, Ok(Review { verdict, findings, believes })) => {
                    (work.review, work.findings, work.believes) = (Some(verdict), findings, believes);
                    return Ok(None);
                }
                (None, Err(clause)) => format!("the reviewer {clause}"),
                (Some(Halt { stop: Stop::Agent, reason }), _) => format!("the reviewer failed: {reason}"),
                (halt, _) => return Ok(halt),
            };
            work.review = Some(Verdict::Invalid);
        }
        Ok(Some(Halt { stop: Stop::Agent, reason: fault }))
    }
}

#[derive(Debug, PartialEq, Deserialize)]
struct Review {
    #[serde(deserialize_with = "given_verdict")]
    verdict: Verdict,
    #[serde(default)]
    findings: Vec<Finding>,
    /// By class, the oracle that is right on its disputed inputs.
    #[serde(default)]
    believes: BTreeMap<String, String>,
}

/// `invalid` is orbi's own word, and no reviewer's.
fn given_verdict<'de, D: Deserializer<'de>>(json: D) -> Result<Verdict, D::Error> {
    match String::deserialize(json)?.as_str() {
        "pass" => Ok(Verdict::Pass),
        "findings" => Ok(Verdict::Findings),
        "ask" => Ok(Verdict::Ask),
        other => Err(serde::de::Error::unknown_variant(other, &["pass", "findings", "ask"])),
    }
}

impl Review {
    /// The error is a clause on why `json` holds no verdict.
    fn read(json: Option<&str>) -> Result<Self, String> {
        let json = json.ok_or("left no review.json")?.trim_start_matches('\u{feff}');
        let review: Self =
            serde_json::from_str(json).map_err(|error| format!("left a malformed review.json: {error}"))?;
        let blocks = review.findings.iter().any(|finding| finding.severity != Severity::Minor);
        match review.verdict {
            _ if !json.trim_start().starts_with('{') => Err("left a review.json that is not an object".into()),
            Verdict::Findings if review.findings.is_empty() => Err("said `findings` and listed none".into()),
            Verdict::Pass if blocks => Ok(Self { verdict: Verdict::Findings, ..review }),
            _ => Ok(review),
        }
    }

    /// A pass has to name an oracle for each dispute, and is no pass if by that oracle an input blocks.
    fn held_to_beliefs(mut self, table: Option<&GuardResult>) -> Result<Self, String> {
        let mut claimed = std::mem::take(&mut self.believes);
        let Some(table) = table else { return Ok(self) };
        let mut undecided = Vec::new();
        for class in table.classes.iter().filter(|class| class.counts.disputed > 0) {
            let name = class.counts.name.as_str();
            let Some(oracle) = claimed.remove(name).filter(|it| class.disputants.contains_key(it)) else {
                undecided.push(name);
                continue;
            };
            if let Some(example) = &class.disputants[&oracle] {
                let example = example.in_words(class);
                let text =
                    format!("The reviewer believes the oracle `{oracle}`, by which the change is wrong.\n{example}");
                self.findings.push(Finding { severity: Severity::Blocker, text });
                self.verdict = if self.verdict == Verdict::Pass { Verdict::Findings } else { self.verdict };
            }
            self.believes.insert(name.to_owned(), oracle);
        }
        if self.verdict == Verdict::Pass && !undecided.is_empty() {
            return Err(format!(
                "did not say, under `believes`, which disputing oracle is right in {}",
                some_of(undecided)
            ));
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(json: &str) -> Option<Verdict> {
        Review::read(Some(json)).ok().map(|review| review.verdict)
    }

    #[test]
    fn only_a_minor_finding_goes_with_a_pass() {
        let pass_with =
            |it| verdict(&format!(r#"{{"verdict": "pass", "findings": [{{"severity": "{it}", "text": "a"}}]}}"#));
        let verdicts = ["minor", "major", "blocker", "critical"].map(pass_with);
        assert_eq!(verdicts, [Some(Verdict::Pass), Some(Verdict::Findings), Some(Verdict::Findings), None]);
    }

    #[test]
    fn a_reviewer_is_told_only_the_verdicts_that_it_may_give() {
        let fault = Review::read(Some(r#"{"verdict": "approve"}"#)).unwrap_err();
        assert!(fault.contains("one of `pass`, `findings`, `ask` at"), "{fault}");
    }

    #[test]
    fn what_is_not_plainly_a_verdict_is_none() {
        for json in [
            "",
            "pass",
            "{}",
            r#"["pass"]"#,
            r#"{"verdict": "PASS"}"#,
            r#"{"verdict": "invalid"}"#,
            r#"{"verdict": "findings"}"#,
            r#"{"verdict": "ask", "verdict": "pass"}"#,
            r#"{"verdict": "pass"} {"verdict": "ask"}"#,
            r#"{"verdict": "pass", "findings": ["it is wrong"]}"#,
        ] {
            assert_eq!(verdict(json), None, "{json}");
        }
    }
}
