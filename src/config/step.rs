//! A step: which agent plays a role, with which model, prompt and skills.

use std::fmt;
use std::num::NonZeroU32;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checker::Checker;
use super::yaml::{Spanned, Text, nearest, quoted};
use super::{OverlayFile, Providers};

const SKILL_FILE: &str = "SKILL.md";

/// All of it counts in a harness's digest.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub agent: Agent,
    /// `None` only for a `command`, which then has no gateway.
    pub model: Option<Model>,
    /// The script of a `command`, and `None` for every other agent.
    pub run: Option<String>,
    /// The scripts in `.orbi/` that `run` starts. The agent finds them in `ORBI_FILES`.
    pub scripts: Vec<OverlayFile>,
    /// What else it finds there.
    pub files: Vec<OverlayFile>,
    /// The text that replaces the role's built-in prompt.
    pub prompt: Option<String>,
    pub skills: Vec<Skill>,
    pub network: bool,
    pub rounds: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Pi,
    Claude,
    Codex,
    Command,
}

impl Agent {
    /// The npm package that has its program.
    pub fn package(self) -> Option<&'static str> {
        match self {
            Self::Pi => Some("@earendil-works/pi-coding-agent"),
            Self::Claude => Some("@anthropic-ai/claude-code"),
            Self::Codex => Some("@openai/codex"),
            Self::Command => None,
        }
    }

    /// Also the name of its program.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Command => "command",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Model {
    pub provider: String,
    pub name: String,
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.name)
    }
}

/// A folder with a `SKILL.md`.
#[derive(Clone, Debug, Serialize)]
pub struct Skill {
    pub name: String,
    pub files: Vec<OverlayFile>,
}

/// What a harness changes about how its agents work. All of it counts in the harness's digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct AgentOptions {
    /// How many of the latest tool results the model is always sent whole.
    pub collapse_observations: Option<NonZeroU32>,
    pub read_before_edit: bool,
    pub code_tools: bool,
}

impl AgentOptions {
    /// Those of the built-in harness `repair`.
    pub(super) const REPAIR: Self =
        Self { collapse_observations: NonZeroU32::new(10), read_before_edit: true, code_tools: true };
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrittenStep {
    /// The program that does the work.
    pub agent: Option<Agent>,
    /// `provider/name`. A `command` may do without.
    pub model: Option<Text>,
    /// For `agent: command`: a script for `bash -eo pipefail`, which starts in the workspace. It may start
    /// `./NAME`, a script beside this file.
    pub run: Option<Text>,
    /// Files and folders in `.orbi/` that the agent can read in `ORBI_FILES`, relative to this file.
    pub files: Option<Vec<Text>>,
    /// A file that replaces the role's built-in prompt, relative to this file.
    pub prompt: Option<Text>,
    /// Folders that each hold a `SKILL.md`, relative to this file.
    pub skills: Option<Vec<Text>>,
    /// Whether the agent has the network, where it could find the fix. Default: false.
    pub network: Option<bool>,
    /// The most times that this step runs.
    #[schemars(range(max = 100))]
    pub rounds: Option<NonZeroU32>,
}

impl Checker<'_> {
    /// Lays `written` over `inherited`, key by key. A step that names another agent inherits neither `run` nor `model`.
    pub fn step(
        &mut self,
        written: Spanned<WrittenStep>,
        inherited: Option<&Step>,
        providers: &Providers,
    ) -> Option<Step> {
        let known = self.mistakes.len();
        let is_incomplete = ["agent", "model", "run"].iter().any(|key| written.refused(key));
        let WrittenStep { agent, model, run, files, prompt, skills, network, rounds } = written.value;
        let agent = agent.or(inherited.map(|step| step.agent));
        let alike = inherited.filter(|step| Some(step.agent) == agent);

        let model = model.map_or_else(|| alike?.model.clone(), |model| self.model(&model, providers));
        let prompt = prompt.map_or_else(|| inherited?.prompt.clone(), |path| self.text_file(path));
        let skills = skills.map(|folders| self.skills(folders)).or_else(|| Some(inherited?.skills.clone()));
        if let Some(run) = run.as_ref().filter(|_| agent.is_some_and(|agent| agent != Agent::Command)) {
            self.report(&run.span, "only a `command` agent has `run`", "Remove it, or write `agent: command`.");
        }
        let run = run.map(|run| self.scripts(&run)).or_else(|| Some((alike?.run.clone()?, alike?.scripts.clone())));
        let (run, scripts) = run.unzip();
        let files = files.map(|paths| self.kept_files(&paths)).or_else(|| Some(alike?.files.clone()));
        let (scripts, files) = (scripts.unwrap_or_default(), files.unwrap_or_default());
        let clashes = |script: &OverlayFile| {
            let mut namesakes = files.iter().filter(|file| Path::new(&file.path).starts_with(&script.path));
            namesakes.any(|file| file.content != script.content)
        };
        if scripts.iter().any(clashes) {
            self.report(&written.span, "a script of `run` and one of `files` have one name", "Rename one of them.");
        }
        if is_incomplete || self.mistakes.len() > known {
            return None;
        }

        let (key, suggestion) = match agent {
            None => ("agent", "Add `agent`: `pi`, `claude`, `codex` or `command`."),
            Some(Agent::Command) if run.is_none() => ("run", "Add `run`, with the script that does the work."),
            Some(agent) if agent != Agent::Command && model.is_none() => ("model", "Add `model: PROVIDER/NAME`."),
            Some(agent) => {
                let network = network.or(inherited.map(|step| step.network)).unwrap_or_default();
                let rounds = rounds.or(inherited.and_then(|step| step.rounds));
                let skills = skills.unwrap_or_default();
                return Some(Step { agent, model, run, scripts, files, prompt, skills, network, rounds });
            }
        };
        self.report(&written.span, format!("the step has no `{key}`"), suggestion);
        None
    }

    fn model(&mut self, text: &Text, providers: &Providers) -> Option<Model> {
        let Some((provider, name)) = text.value.split_once('/').filter(|(_, name)| !name.is_empty()) else {
            return self.refuse(text, "model", "is not of the form `provider/name`", "Name its provider, then `/`.");
        };
        if providers.get(provider).is_none() {
            let suggestion = match nearest(provider, providers.names()) {
                Some(near) => format!("Did you mean {}?", quoted(near)),
                None => format!("Add {} under `providers` in config.yml.", quoted(provider)),
            };
            return self.refuse(text, "model", "has an unknown provider", &suggestion);
        }
        Some(Model { provider: provider.to_owned(), name: name.to_owned() })
    }

    fn skills(&mut self, folders: Vec<Text>) -> Vec<Skill> {
        let mut skills: Vec<Skill> = Vec::new();
        for folder in folders {
            let Some(files) = self.overlay(folder.clone()) else { continue };
            let name = folder.value.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned();
            let main_file = files.iter().find(|file| file.path == SKILL_FILE);
            let (cause, suggestion) = if main_file.is_none() {
                ("has no `SKILL.md`", "Name the folder of one skill.")
            } else if !main_file.is_some_and(|file| is_offered(&file.content)) {
                let suggestion = "Start `SKILL.md` with YAML between two `---` lines: a `description`, \
                                  and no `disable-model-invocation`.";
                ("would not be shown to the model", suggestion)
            } else if name.starts_with('.') || skills.iter().any(|skill| skill.name == name) {
                ("has no name of its own", "Give each skill a folder with another name, without a leading dot.")
            } else {
                skills.push(Skill { name, files });
                continue;
            };
            self.refuse::<()>(&folder, "skill", cause, suggestion);
        }
        skills
    }
}

/// Whether agents tell their model of the skill with this `SKILL.md`. They pass over any other without a word.
fn is_offered(content: &[u8]) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "kebab-case")]
    struct FrontMatter {
        description: String,
        #[serde(default)]
        disable_model_invocation: bool,
    }
    let text = String::from_utf8_lossy(content);
    let yaml = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let front = yaml.and_then(|(yaml, _)| serde_yaml::from_str::<FrontMatter>(yaml).ok());
    front.is_some_and(|front| !front.description.trim().is_empty() && !front.disable_model_invocation)
}
