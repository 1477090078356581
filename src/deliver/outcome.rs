//! What a job did for each issue, in every form.

use serde::Serialize;
use serde_json::json;

use super::gate::Hold;
use super::next::Rest;
use super::notice::Notice;
use crate::Unusable;
use crate::grade::Conclusion;
use crate::report::{Drawn, errors, json_of, plain};

const NOTHING: &str = "Nothing was delivered: no issue asks for it. The label `ai-ready` does.";

#[derive(Debug, Serialize)]
pub struct Delivered {
    issue: u64,
    state: &'static str,
    pull_request: Option<u64>,
    #[serde(flatten)]
    notice: Notice,
    #[serde(skip)]
    conclusion: Conclusion,
}

impl Delivered {
    pub(super) fn at(issue: u64, pull_request: Option<u64>, rest: &Rest) -> Self {
        let (state, conclusion) = match rest {
            Rest::Merged => ("merged", Conclusion::Held),
            Rest::Waiting(Hold::Paused(_)) => ("paused", Conclusion::Held),
            Rest::Waiting(Hold::ForAPerson(_)) => ("ready", Conclusion::Held),
            Rest::Queued | Rest::Waiting(_) => ("waiting", Conclusion::Held),
            Rest::Refused(_) => ("error", Conclusion::Undecided),
            Rest::Blocked(_) => ("blocked", Conclusion::Against),
            Rest::Dropped(_) => ("dropped", Conclusion::Held),
        };
        Self { issue, state, pull_request, notice: rest.notice(), conclusion }
    }

    pub(super) fn claimed(issue: u64) -> Self {
        let notice = Notice::new("Another job has this issue.", "Nothing: if that job has died, its claim expires.");
        Self { issue, state: "claimed", pull_request: None, notice, conclusion: Conclusion::Held }
    }

    pub(super) fn failed(issue: u64, pull_request: Option<u64>, error: &anyhow::Error) -> Self {
        let conclusion = if error.is::<Unusable>() { Conclusion::BadUsage } else { Conclusion::Undecided };
        Self { issue, state: "error", pull_request, notice: Notice::failed(error), conclusion }
    }

    fn headline(&self) -> String {
        let pull = self.pull_request.map(|number| format!(" (pull request #{number})")).unwrap_or_default();
        format!("Issue #{}: {}{pull}", self.issue, self.state)
    }

    fn text(&self) -> String {
        let Notice { why, next, detail } = &self.notice;
        let detail: String = detail.lines().map(|line| format!("  | {line}\n")).collect();
        format!("{}\n  {why}\n{detail}  Next: {next}\n", self.headline())
    }

    fn markdown(&self) -> String {
        let mark = match (self.state, self.conclusion) {
            ("merged" | "ready", _) => "✅",
            (_, Conclusion::Held) => "⏸️",
            (_, Conclusion::Undecided) => "⚠️",
            _ => "❌",
        };
        format!("## {mark} orbi · {}\n\n{}\n", self.headline(), self.notice.markdown())
    }
}

pub fn draw(all: &[Delivered]) -> Drawn {
    let is_there = |conclusion: &Conclusion| all.iter().any(|it| it.conclusion == *conclusion);
    let worst_first = [Conclusion::BadUsage, Conclusion::Against, Conclusion::Undecided];
    let conclusion = worst_first.into_iter().find(is_there).unwrap_or(Conclusion::Held);
    let (text, markdown) = match all {
        [] => (format!("{NOTHING}\n"), format!("## ⚠️ orbi · {NOTHING}\n")),
        _ => (all.iter().map(Delivered::text).collect(), all.iter().map(Delivered::markdown).collect()),
    };
    let listed = |part: fn(&Delivered) -> Option<String>| all.iter().filter_map(part).collect::<Vec<_>>().join(" ");
    Drawn {
        conclusion,
        text: plain(&text),
        json: json_of(conclusion == Conclusion::Held, &json!({"deliveries": all})),
        markdown,
        annotations: errors(all.iter().filter(|it| it.conclusion != Conclusion::Held).map(Delivered::text)),
        outputs: vec![
            ("state", if all.is_empty() { "none".to_owned() } else { listed(|it| Some(it.state.to_owned())) }),
            ("pull-request", listed(|it| it.pull_request.map(|number| number.to_string()))),
        ],
    }
}
