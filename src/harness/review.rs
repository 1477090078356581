//! Reading a reviewer's `review.json`. A doubt is never a pass.

use serde::Deserialize;

use super::record::{Finding, Severity, Verdict};

#[derive(Debug, PartialEq, Deserialize)]
pub(super) struct Review {
    pub verdict: Verdict,
    #[serde(default)]
    pub findings: Vec<Finding>,
}

impl Review {
    /// The error is a clause on why `json` holds no verdict.
    pub fn read(json: Option<&str>) -> Result<Self, String> {
        let json = json.ok_or("left no review.json")?.trim_start_matches('\u{feff}');
        let review: Self =
            serde_json::from_str(json).map_err(|error| format!("left a malformed review.json: {error}"))?;
        let blocks = review.findings.iter().any(|finding| finding.severity != Severity::Minor);
        match review.verdict {
            _ if !json.trim_start().starts_with('{') => Err("left a review.json that is not an object".into()),
            Verdict::Invalid => Err("gave a verdict other than pass, findings and ask".into()),
            Verdict::Findings if review.findings.is_empty() => Err("said `findings` and listed none".into()),
            Verdict::Pass if blocks => Ok(Self { verdict: Verdict::Findings, ..review }),
            _ => Ok(review),
        }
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
