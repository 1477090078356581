//! Whether someone with write permission has asked for this issue, as it reads now.

use std::collections::BTreeSet;

use super::stage::Stage;
use crate::github::{Edit, IssueEvent, User};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mandate {
    /// By the event with this id.
    Given(u64),
    Unauthorised,
    /// Someone else has changed the title or the text since.
    Lapsed,
    /// The delivery was stopped since, whatever labels the issue has now.
    Withdrawn,
}

/// Who last set `ai-ready`. `events` are oldest first.
pub fn asker(events: &[IssueEvent]) -> Option<(&IssueEvent, &User)> {
    let event = events.iter().rfind(|event| event.sets_label(Stage::Ready.label()))?;
    Some((event, event.actor.as_ref()?))
}

/// Who has set a label of a delivery under way, or reopened the issue.
pub fn movers(events: &[IssueEvent]) -> impl Iterator<Item = &User> {
    let moves = |it: &&IssueEvent| it.event == "reopened" || (it.event == "labeled" && stage_of(it).is_some());
    events.iter().filter(moves).flat_map(|event| &event.actor)
}

/// Whether the last that happened to a delivery's labels is that work which had begun lost its label.
pub fn was_stopped(events: &[IssueEvent]) -> bool {
    let last = events.iter().rfind(|event| stage_of(event).is_some() || event.is_about(Stage::Blocked.label()));
    last.is_some_and(|event| event.event == "unlabeled" && stage_of(event).is_some_and(|it| it != Stage::Ready))
}

fn stage_of(event: &IssueEvent) -> Option<Stage> {
    Stage::UNDER_WAY.into_iter().find(|stage| event.is_about(stage.label()))
}

/// Whether, at any moment since the last `ai-ready`, the issue had no label of a delivery from a maintainer or from
/// orbi, or someone else reopened it. orbi adds a label before it removes one.
fn is_withdrawn(events: &[IssueEvent], writers: &BTreeSet<&str>) -> bool {
    let (mut labels, mut is_withdrawn) = (BTreeSet::new(), false);
    for event in events {
        let counts = event.actor.as_ref().is_some_and(|it| it.is_bot() || writers.contains(it.login.as_str()));
        match (event.event.as_str(), stage_of(event)) {
            ("labeled", Some(stage)) if counts => {
                labels.insert(stage.label());
                is_withdrawn &= stage != Stage::Ready;
            }
            ("unlabeled", Some(stage)) => {
                labels.remove(stage.label());
                is_withdrawn |= labels.is_empty();
            }
            ("reopened", _) => is_withdrawn |= !counts,
            _ => {}
        }
    }
    is_withdrawn
}

impl Mandate {
    /// `writers` are those [`movers`] who have write permission.
    ///
    /// Times are whole seconds, so an edit in the label's second counts as later.
    pub fn of(events: &[IssueEvent], edits: &[Edit], writers: &BTreeSet<&str>) -> Self {
        let asker = asker(events).filter(|(_, user)| writers.contains(user.login.as_str()));
        let Some((labelling, asker)) = asker else { return Self::Unauthorised };
        if is_withdrawn(events, writers) {
            return Self::Withdrawn;
        }
        let renames = events.iter().filter(|event| event.event == "renamed").map(|it| (it.created_at, &it.actor));
        let mut changes = renames.chain(edits.iter().map(|edit| (edit.edited_at, &edit.editor)));
        match changes.any(|(time, editor)| time >= labelling.created_at && editor.as_ref() != Some(asker)) {
            true => Self::Lapsed,
            false => Self::Given(labelling.id),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn after_label_at_5(second: u8, editor: Value) -> Mandate {
        let label = json!({"id": 7, "event": "labeled", "label": {"name": "AI-Ready"}, "actor": {"login": "a"},
            "created_at": "2026-01-01T00:00:05Z"});
        let edit = json!({"editedAt": format!("2026-01-01T00:00:0{second}Z"), "editor": editor});
        Mandate::of(&[from_value(label).unwrap()], &[from_value(edit).unwrap()], &["a"].into())
    }

    #[test]
    fn only_an_earlier_edit_or_the_askers_own_keeps_the_mandate() {
        assert_eq!(after_label_at_5(4, json!({"login": "b"})), Mandate::Given(7));
        assert_eq!(after_label_at_5(6, json!({"login": "a"})), Mandate::Given(7));
        assert_eq!(after_label_at_5(5, json!({"login": "b"})), Mandate::Lapsed);
        assert_eq!(after_label_at_5(6, Value::Null), Mandate::Lapsed);
        assert_eq!(Mandate::of(&[], &[], &["a"].into()), Mandate::Unauthorised);
    }
}
