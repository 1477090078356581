//! The files of `.orbi/harnesses/` to checked harnesses, each laid over its parent.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::checker::{Checker, GlobCache};
use super::harness::{BUILT_IN, in_another_role};
use super::step::WrittenStep;
use super::yaml::{Nullable, Spanned, Text, nearest, quoted};
use super::{AgentOptions, Budget, Files, Harness, Mistake, Project, SourceFile, Step};

const MOST_MINUTES: f64 = 30.0 * 24.0 * 60.0;

/// `.orbi/harnesses/<name>.yml`: which agents fix an issue, and how their work is checked.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "orbi harness")]
pub struct HarnessFile {
    /// The harness that this one inherits every key from, and is compared with.
    pub parent: Option<Text>,
    /// Why this harness should do better than its parent.
    pub hypothesis: Option<Text>,
    /// By how much, and on which tasks.
    pub prediction: Option<Text>,
    /// Reproduces the bug in a scratch copy, and appends its analysis to the issue. `null` for none.
    pub enrich: Option<Nullable<Spanned<WrittenStep>>>,
    /// Whether each fix is compared with the base on generated inputs, by a guard that `tester` writes. Default: false.
    pub guard: Option<bool>,
    /// Writes the guard, from the base and the issue alone. Runs only with `guard: true`. Default: `agent` of config.yml.
    pub tester: Option<Nullable<Spanned<WrittenStep>>>,
    /// Writes the fix. Default: `agent` of config.yml.
    pub implement: Option<Spanned<WrittenStep>>,
    /// Judges each fix on a copy, and sends findings back. `null` for none.
    pub review: Option<Nullable<Spanned<WrittenStep>>>,
    /// How many separate copies are worked on before a vote. Default: 1.
    #[schemars(range(max = 100))]
    pub attempts: Option<NonZeroU32>,
    /// The limits of one run. Default: none.
    pub budget: Option<Nullable<WrittenBudget>>,
    /// Whether an edit to a file that the agent has not read is refused. For `pi` and `claude`. Default: false.
    pub read_before_edit: Option<bool>,
    /// Whether agents get the commands `search_symbol`, `read_entity` and `search_code`. Default: false.
    pub code_tools: Option<bool>,
    /// How many of the latest tool results stay whole; older ones become a stub. Default: `null`, which keeps all.
    pub collapse_observations: Option<Nullable<NonZeroU32>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrittenBudget {
    /// Tokens of every kind, role and attempt together.
    pub tokens: Option<NonZeroU64>,
    /// The agents' time together.
    pub minutes: Option<Spanned<f64>>,
}

/// Turns the files of one folder into harnesses, each after its parent.
pub(super) struct Lineage<'a> {
    pub files: &'a dyn Files,
    pub folder: &'a str,
    pub mistakes: &'a mut Vec<Mistake>,
    pub project: &'a mut Project,
    /// Whether `agent` of config.yml may be absent only because of a mistake.
    pub config_is_unsound: bool,
    pub names: Vec<String>,
    pub unread: BTreeMap<String, (Arc<SourceFile>, Spanned<HarnessFile>)>,
}

impl Lineage<'_> {
    /// `heirs` are the harnesses that wait for this one.
    pub fn resolve(&mut self, name: &str, heirs: &[&str]) {
        let Some((file, written)) = self.unread.remove(name) else { return };
        let heirs = [heirs, &[name]].concat();
        // A file that takes a built-in's name may still inherit from it.
        let is_file =
            |parent: &Text| self.names.contains(&parent.value) && !(parent.value == name && BUILT_IN.contains(&name));
        let parent_file = written.value.parent.clone().filter(is_file);
        if let Some(parent) = &parent_file {
            self.resolve(&parent.value, &heirs);
        }

        let (known, globs) = (self.mistakes.len(), &mut GlobCache::new());
        let mut checker = Checker { files: self.files, folder: self.folder, file, mistakes: self.mistakes, globs };
        let names = || self.names.iter().map(String::as_str).chain(BUILT_IN.iter().copied());
        let inherited = match (&parent_file, &written.value.parent) {
            (Some(parent), _) if heirs.contains(&parent.value.as_str()) => {
                checker.refuse(parent, "parent", "inherits from this harness", "Name another parent, or none.")
            }
            (Some(parent), _) => self.project.harnesses.get(&parent.value).cloned().map(Some),
            (None, Some(parent)) if !BUILT_IN.contains(&parent.value.as_str()) => {
                let advice = match nearest(&parent.value, names()) {
                    Some(near) => format!("Did you mean {}?", quoted(near)),
                    None => format!("The harnesses are {}.", names().collect::<Vec<_>>().join(", ")),
                };
                checker.refuse(parent, "parent", "is not a harness", &advice)
            }
            (None, _) => Some(None),
        };
        // What it lacks may be in a file that has a mistake of its own.
        let Some(inherited) = inherited.filter(|_| !self.config_is_unsound) else { return };
        let harness = checker.harness(name, written, inherited, self.project);
        self.project.harnesses.extend(harness.filter(|_| self.mistakes.len() == known).map(|it| (name.to_owned(), it)));
    }
}

impl Checker<'_> {
    /// Without `inherited`, the parent is built in or absent.
    fn harness(
        &mut self,
        name: &str,
        file: Spanned<HarnessFile>,
        inherited: Option<Harness>,
        project: &Project,
    ) -> Option<Harness> {
        let is_refused = file.refused("implement") || file.refused("parent");
        let HarnessFile { parent, hypothesis, prediction, enrich, implement, review, attempts, budget, .. } =
            file.value;
        let built_in = |agent: &Step| Harness::built_in(parent.as_ref().map_or("plain", |it| &it.value), agent);
        let inherited = inherited.or_else(|| built_in(project.agent.as_ref()?));
        let implement = match (implement, &inherited) {
            (Some(step), _) => self.step(step, inherited.as_ref().map(|it| &it.implement), &project.providers)?,
            (None, Some(inherited)) => inherited.implement.clone(),
            (None, None) if is_refused => return None,
            (None, None) => {
                self.report(&file.span, "the harness has no `implement`", "Add it, or add `agent` to config.yml.");
                return None;
            }
        };
        let inherited = inherited.or_else(|| built_in(&implement))?;

        let usual = in_another_role(project.agent.as_ref().unwrap_or(&implement));
        let mut role = |written: Option<Nullable<_>>, inherited: Option<Step>| match written {
            Some(Nullable(step)) => self.step(step?, Some(inherited.as_ref().unwrap_or(&usual)), &project.providers),
            None => inherited,
        };
        let guard = file.value.guard.unwrap_or(inherited.guard);
        let tester = role(file.value.tester, inherited.tester).or_else(|| guard.then(|| usual.clone()));
        let text = |text: Option<Text>| text.map(|text| text.value);
        Some(Harness {
            name: name.to_owned(),
            parent: text(parent).filter(|parent| parent != name),
            hypothesis: text(hypothesis).or(inherited.hypothesis),
            prediction: text(prediction).or(inherited.prediction),
            enrich: role(enrich, inherited.enrich),
            tester,
            guard,
            review: role(review, inherited.review),
            implement,
            attempts: attempts.unwrap_or(inherited.attempts),
            budget: match budget {
                Some(Nullable(Some(written))) => self.budget(written, inherited.budget),
                Some(Nullable(None)) => Budget::default(),
                None => inherited.budget,
            },
            options: AgentOptions {
                read_before_edit: file.value.read_before_edit.unwrap_or(inherited.options.read_before_edit),
                code_tools: file.value.code_tools.unwrap_or(inherited.options.code_tools),
                collapse_observations: (file.value.collapse_observations)
                    .map_or(inherited.options.collapse_observations, |Nullable(keep)| keep),
            },
        })
    }

    fn budget(&mut self, WrittenBudget { tokens, minutes }: WrittenBudget, inherited: Budget) -> Budget {
        if let Some(minutes) = minutes.as_ref().filter(|minutes| minutes.value <= 0.0 || minutes.value > MOST_MINUTES) {
            self.report(&minutes.span, "`minutes` is out of range", "Write a number above 0, for at most 30 days.");
        }
        Budget {
            tokens: tokens.map(NonZeroU64::get).or(inherited.tokens),
            minutes: minutes.map(|minutes| minutes.value).or(inherited.minutes),
        }
    }
}
