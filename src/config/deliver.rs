//! What `config.yml` says about delivering issues.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

use super::yaml::Text;
use super::{Location, Mistake, Project};

#[derive(Clone, Debug)]
pub struct DeliverSettings {
    pub harness: String,
    named_at: Option<Location>,
    pub merge: bool,
    pub require_evidence: bool,
    pub loops: NonZeroU32,
    /// Beside `ai-blocked`.
    pub pause: Vec<String>,
}

impl DeliverSettings {
    /// Whether the configuration shows that the project delivers.
    pub fn is_in_use(&self) -> bool {
        self.merge || self.require_evidence || self.named_at.is_some()
    }
}

impl Default for DeliverSettings {
    fn default() -> Self {
        let loops = const { NonZeroU32::new(5).unwrap() };
        Self {
            harness: "reviewed".to_owned(),
            named_at: None,
            merge: false,
            require_evidence: false,
            loops,
            pause: Vec::new(),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deliver {
    /// The harness that works on issues. Default: reviewed.
    harness: Option<Text>,
    /// Whether orbi merges a pull request that passes the gate. Default: false.
    merge: Option<bool>,
    /// Whether `orbi check` refuses a change to that harness that has no stored runs. Default: false.
    require_evidence: Option<bool>,
    /// How often the loop may start for one `ai-ready`, before a person is asked. Default: 5.
    loops: Option<NonZeroU32>,
    /// Labels that pause a delivery, beside `ai-blocked`.
    pause: Option<Vec<String>>,
}

impl super::checker::Checker<'_> {
    /// The harness is looked up later, by [`unknown_harness`].
    pub(super) fn deliver(&mut self, written: Option<Deliver>) -> DeliverSettings {
        let default = DeliverSettings::default();
        let Some(Deliver { harness, merge, require_evidence, loops, pause }) = written else { return default };
        DeliverSettings {
            harness: harness.as_ref().map_or(default.harness, |name| name.value.clone()),
            named_at: harness.map(|name| Location { file: self.file.clone(), span: name.span }),
            merge: merge.unwrap_or(default.merge),
            require_evidence: require_evidence.unwrap_or(default.require_evidence),
            loops: loops.unwrap_or(default.loops),
            pause: pause.unwrap_or(default.pause),
        }
    }
}

/// The mistake of naming a harness that cannot be had.
pub(super) fn unknown_harness(project: &Project) -> Option<Mistake> {
    let at = project.deliver.named_at.clone()?;
    project.harness(&project.deliver.harness).err().map(|error| Mistake::new(at, error.message, error.suggestion))
}
