//! The labels that show how far a delivery is.

use crate::github::Labels;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Ready,
    InProgress,
    PrOpened,
    FixNeeded,
    AwaitingMerge,
    Merged,
    /// Also what a person pauses with, so orbi never removes it.
    Blocked,
}

impl Stage {
    /// An issue that has one of these has something left to do.
    pub const UNDER_WAY: [Self; 5] =
        [Self::Ready, Self::InProgress, Self::PrOpened, Self::FixNeeded, Self::AwaitingMerge];

    pub fn label(self) -> &'static str {
        match self {
            Self::Ready => "ai-ready",
            Self::InProgress => "ai-in-progress",
            Self::PrOpened => "ai-pr-opened",
            Self::FixNeeded => "ai-fix-needed",
            Self::AwaitingMerge => "ai-awaiting-merge",
            Self::Merged => "ai-merged",
            Self::Blocked => "ai-blocked",
        }
    }

    pub fn is_under_way(labels: &Labels) -> bool {
        Self::UNDER_WAY.iter().any(|stage| labels.has(stage.label()))
    }

    /// Those of `labels` that have to go for `shown` to be the only stage.
    pub fn outdated(labels: &Labels, shown: Option<Self>) -> Vec<Self> {
        let removable = [Self::Merged].into_iter().chain(Self::UNDER_WAY);
        removable.filter(|&stage| Some(stage) != shown && labels.has(stage.label())).collect()
    }
}
