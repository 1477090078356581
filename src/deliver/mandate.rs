//! Whether someone with write permission has asked for this issue, as it reads now.

use super::stage::Stage;
use crate::github::{Edit, IssueEvent, User};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mandate {
    /// By the event with this id.
    Given(u64),
    Unauthorised,
    /// Someone else has changed the title or the text since.
    Lapsed,
}

/// Who last set `ai-ready`. `events` are oldest first.
pub fn asker(events: &[IssueEvent]) -> Option<(&IssueEvent, &User)> {
    let event = events.iter().rfind(|event| event.sets_label(Stage::Ready.label()))?;
    Some((event, event.actor.as_ref()?))
}

impl Mandate {
    /// `may_write` is about the [`asker`]. Times are whole seconds, so an edit in the label's second counts as later.
    pub fn of(events: &[IssueEvent], edits: &[Edit], may_write: bool) -> Self {
        let Some((labelling, asker)) = asker(events).filter(|_| may_write) else { return Self::Unauthorised };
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
        Mandate::of(&[from_value(label).unwrap()], &[from_value(edit).unwrap()], true)
    }

    #[test]
    fn only_an_earlier_edit_or_the_askers_own_keeps_the_mandate() {
        assert_eq!(after_label_at_5(4, json!({"login": "b"})), Mandate::Given(7));
        assert_eq!(after_label_at_5(6, json!({"login": "a"})), Mandate::Given(7));
        assert_eq!(after_label_at_5(5, json!({"login": "b"})), Mandate::Lapsed);
        assert_eq!(after_label_at_5(6, Value::Null), Mandate::Lapsed);
        assert_eq!(Mandate::of(&[], &[], true), Mandate::Unauthorised);
    }
}
