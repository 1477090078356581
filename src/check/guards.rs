//! The guards kept in `.orbi/guards/`. The base's version judges the change, and the head's has to be able to decide.

use anyhow::Result;
use futures_util::future::join_all;

use super::baseline::{Baseline, has_secrets};
use super::scope::touches;
use super::{Span, guard_losses, weakening};
use crate::config::{Environment, Guard, PathGlobs, Project};
use crate::git::{Change, TreeFiles};
use crate::grade::{Code, Finding, Lab, Side, TaskResult, Trust, pasted, some_of};
use crate::guard::{self, GuardResult, Seed, Standing};

#[derive(Default)]
pub(super) struct Guarded {
    pub results: Vec<GuardResult>,
    /// One for each guard that was removed or loosened.
    pub weakened: Vec<TaskResult>,
    pub notes: Vec<String>,
    /// The `paths` of each guard that found a regression.
    pub regressed: Vec<Option<PathGlobs>>,
}

pub(super) async fn judge(
    lab: &Lab,
    span: Span,
    baseline: Option<&Baseline>,
    head: &Project,
    trust: Trust,
) -> Result<Guarded> {
    let base = baseline.map(|baseline| &baseline.project);
    let old = base.map_or(&[][..], |base| &base.guards);
    if old.is_empty() && head.guards.is_empty() {
        return Ok(Guarded::default());
    }
    let store = lab.sources.store(None)?;
    // On disk, the folder may also hold what git ignores, such as `__pycache__`.
    let tracked = |guard: &Guard| {
        let files = TreeFiles { store: &store, tree: span.head.tree };
        Guard::load(&files, &Guard::folder_of(&guard.name), &guard.name, &mut Vec::new())
    };
    let new: Vec<_> = head.guards.iter().map(|guard| tracked(guard).unwrap_or_else(|| guard.clone())).collect();
    let side = |name: &str, version, environment: &Environment, trust| Side {
        name: name.to_owned(),
        store: store.clone(),
        version,
        environment: environment.clone(),
        trust,
        supply: Default::default(),
    };
    let sides = Sides {
        lab,
        base: side("base", span.base, &base.unwrap_or(head).defaults.environment, Trust::Declared),
        head: side("head", span.head, &head.defaults.environment, trust),
        changes: store.changes(span.base.tree, span.head.tree)?,
    };

    let (pairs, added) = guard_losses::pair(old, &new);
    let (kept, added) = tokio::join!(
        join_all(pairs.iter().map(|&(old, new)| sides.kept(old, new))),
        join_all(added.into_iter().map(async |guard| {
            let mut found = Guarded::default();
            sides.introduce(guard, &mut found).await;
            found
        })),
    );
    let mut all = Guarded::default();
    for Guarded { results, weakened, notes, regressed } in kept.into_iter().chain(added) {
        all.results.extend(results);
        all.weakened.extend(weakened);
        all.notes.extend(notes);
        all.regressed.extend(regressed);
    }
    let idle = old.iter().filter(|guard| !touches(&sides.changes, guard.paths.as_ref()));
    let idle = some_of(idle.map(|guard| guard.name.as_str()));
    all.notes
        .extend((!idle.is_empty()).then(|| format!("Guards not run, as no file in their `paths` changed: {idle}.")));
    Ok(all)
}

struct Sides<'a> {
    lab: &'a Lab,
    base: Side,
    head: Side,
    changes: Vec<Change>,
}

impl Sides<'_> {
    /// A guard of the base, and what the head has made of it.
    async fn kept(&self, old: &Guard, new: Option<&Guard>) -> Guarded {
        let mut found = Guarded::default();
        let is_edited = new.is_none_or(|new| !guard_losses::is_same(old, new));
        let losses = guard_losses::of_guard(old, new);
        let is_touched = touches(&self.changes, old.paths.as_ref());
        let mut result = match is_touched {
            true => Some(self.compare(old).await),
            false if !losses.is_empty() => Some(self.examine(old, &self.base).await),
            false => None,
        };

        if let Some(broken) = result.as_mut().filter(|result| is_edited && self.fails_on_base(result)) {
            let name = &old.name;
            found.notes.push(format!(
                "The guard `{name}` cannot decide on the base, so mending or removing it is not weakening."
            ));
            broken.problems.retain(|problem| problem.code == Code::Regressed);
            if !broken.problems.is_empty() {
                self.record(old, broken.clone(), &mut found);
            }
            if let Some(new) = new {
                self.introduce(new, &mut found).await;
            }
            return found;
        }
        if let Some(mut result) = result.filter(|_| is_touched) {
            let of_base = self.fails_on_base(&result);
            let is_old = |problem: &&mut Finding| match problem.code {
                Code::Error => of_base,
                code => code == Code::StillWrong,
            };
            result.problems.iter_mut().filter(is_old).for_each(Finding::mark_existing);
            self.record(old, result, &mut found);
        }
        found.weakened.extend((!losses.is_empty()).then(|| weakening::of_guard(old, new, &losses)));
        if let Some(new) = new.filter(|_| is_edited) {
            found.results.push(self.examine(new, &self.head).await);
        }
        found
    }

    /// A guard that the base has no working version of. One for code that is new as well can only be tried on the head.
    async fn introduce(&self, guard: &Guard, found: &mut Guarded) {
        let result = self.compare(guard).await;
        if !(self.fails_on_base(&result) && result.classes.is_empty()) {
            return self.record(guard, result, found);
        }
        let name = &guard.name;
        found.notes.push(format!("The guard `{name}` does not run on the base, so it was tried on the head alone."));
        found.results.push(self.examine(guard, &self.head).await);
    }

    fn record(&self, guard: &Guard, mut result: GuardResult, found: &mut Guarded) {
        if result.total(Standing::Regressed) > 0 {
            // The crashes that made it skip inputs are themselves the regression.
            if let Some(skipping) = result.problems.first_mut().filter(|_| result.head_is_broken) {
                skipping.code = Code::Regressed;
            }
            let (name, base, seed) = (pasted(&guard.name), self.base.version.commit.to_string(), result.seed);
            found.notes.push(format!("`orbi guard {name} --base {base:.12} --seed {seed}` repeats that comparison."));
            found.regressed.push(guard.paths.clone());
        }
        found.results.push(result);
    }

    /// Whether the guard is shown to decide nothing, whatever the change. A fork's job has no secrets for the setup.
    fn fails_on_base(&self, result: &GuardResult) -> bool {
        !result.head_is_broken
            && has_secrets(self.base.environment.setup.iter().flat_map(|setup| &setup.pass_env))
            && result.problems.iter().any(|problem| problem.code == Code::Error && !problem.is_outage)
    }

    async fn compare(&self, guard: &Guard) -> GuardResult {
        let compared = guard::compare(self.lab, guard, &self.base, &self.head, self.seed()).await;
        compared.unwrap_or_else(|error| self.outage(guard, error))
    }

    async fn examine(&self, guard: &Guard, side: &Side) -> GuardResult {
        guard::examine(self.lab, guard, side, self.seed()).await.unwrap_or_else(|error| self.outage(guard, error))
    }

    /// Of the base alone, so that neither a re-run nor another commit draws inputs that miss a regression.
    fn seed(&self) -> Seed {
        Seed::of(self.base.version.tree)
    }

    fn outage(&self, guard: &Guard, error: anyhow::Error) -> GuardResult {
        GuardResult {
            guard: guard.name.clone(),
            base: self.base.name.clone(),
            head: self.head.name.clone(),
            seed: self.seed().0,
            problems: vec![Finding::of_outage("The guard could not be run", error).at(&guard.at)],
            ..GuardResult::default()
        }
    }
}
