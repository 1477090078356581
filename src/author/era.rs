//! The setup and checks of an old commit's own time.

use super::task_file::hidden_patterns;
use crate::config::{
    Check, Defaults, Files, Located, PathGlobs, ReportFormat, Setup, load_without_tasks, recognitions,
};
use crate::grade::quoted;

/// Today's configuration, and what is needed to tell how a commit's differs.
#[derive(Clone, Debug)]
pub(super) struct Today {
    /// From `config.yml`, or recognised if that has no checks.
    pub defaults: Defaults,
    /// What HEAD is recognised as. Where a commit is recognised as the same, edits to `config.yml` hold for it too.
    pub recognised: Option<Defaults>,
    /// The name in HEAD's `go.mod`.
    pub go_module: Option<String>,
}

impl Today {
    /// What to try on a commit with these files, best first.
    pub fn variants(&self, files: &dyn Files) -> Vec<Defaults> {
        if let Some(own) = Some(load_without_tasks(files).project.defaults).filter(|own| own.grader.is_some()) {
            return self.updated(&self.defaults, &own).into_iter().chain([self.defaults.clone()]).collect();
        }
        if let Some(defaults) = self.before_go_modules(files) {
            return vec![defaults];
        }
        let mut of_its_time = recognitions(files).map(|then| self.updated(self.recognised.as_ref()?, &then.defaults));
        let mut variants: Vec<_> = of_its_time.next().flatten().into_iter().chain([self.defaults.clone()]).collect();
        for fallback in of_its_time.flatten() {
            if variants.iter().all(|earlier| commands(earlier) != commands(&fallback)) {
                variants.push(fallback);
            }
        }
        variants
    }

    /// Today's defaults with a setup that writes `go.mod`, for a commit that has none yet.
    fn before_go_modules(&self, files: &dyn Files) -> Option<Defaults> {
        let module = self.go_module.as_ref().filter(|_| matches!(files.entry("go.mod"), Ok(None)))?;
        let mut defaults = self.defaults.clone();
        defaults.grader.as_ref()?.checks.iter().find(|check| check.report == Some(ReportFormat::Go))?;
        let setup = defaults.environment.setup.as_mut()?;
        setup.run = format!("go mod init {}\ngo mod tidy\n{}", quoted(module), setup.run);
        Some(defaults)
    }

    /// Today's defaults with each key in which `then` differs from `now`. `None` if there is no such key.
    fn updated(&self, now: &Defaults, then: &Defaults) -> Option<Defaults> {
        let mut updated = self.defaults.clone();
        let (grader, now_grader, then_grader) = (updated.grader.as_mut()?, now.grader.as_ref()?, then.grader.as_ref()?);
        let (environment, now, then) = (&mut updated.environment, &now.environment, &then.environment);
        let mut differs = false;

        let run = |setup: &Option<Setup>| setup.as_ref().map(|setup| setup.run.clone());
        if (run(&then.setup), &then.path, &then.cwd) != (run(&now.setup), &now.path, &now.cwd) {
            // Today's file alone decides which secrets a setup gets.
            let today = environment.setup.take();
            environment.setup = then.setup.clone().map(|setup| match today {
                Some(today) => Setup { run: setup.run, inputs: setup.inputs, ..today },
                None => Setup { pass_env: Vec::new(), ..setup },
            });
            (environment.path, environment.cwd) = (then.path.clone(), then.cwd.clone());
            environment.env.extend(then.env.clone());
            differs = true;
        } else if let Some(own) = environment.setup.as_mut().and_then(|setup| setup.inputs.as_mut())
            && let Some(more) = widened(own.patterns(), inputs(now.setup.as_ref()), inputs(then.setup.as_ref()))
        {
            (*own, differs) = (more, true);
        }
        if then_grader.checks != now_grader.checks {
            (grader.checks, differs) = (then_grader.checks.clone(), true);
        }
        if let Some(value) = widened(hidden_patterns(grader), hidden_patterns(now_grader), hidden_patterns(then_grader))
        {
            (grader.hidden, differs) = (Some(Located { value, at: then_grader.hidden.clone()?.at }), true);
        }
        differs.then_some(updated)
    }
}

pub(super) fn go_module(manifest: &str) -> Option<String> {
    let name = manifest.lines().find_map(|line| line.strip_prefix("module "))?.split_whitespace().next()?;
    Some(name.trim_matches('"').to_owned())
}

fn commands(defaults: &Defaults) -> (Option<&String>, Option<&Vec<Check>>) {
    (defaults.environment.setup.as_ref().map(|setup| &setup.run), defaults.grader.as_ref().map(|grader| &grader.checks))
}

fn inputs(setup: Option<&Setup>) -> &[String] {
    setup.and_then(|setup| setup.inputs.as_ref()).map_or(&[], PathGlobs::patterns)
}

/// `own` with the globs that only `then` has, if there are any.
fn widened(own: &[String], now: &[String], then: &[String]) -> Option<PathGlobs> {
    let more: Vec<_> = then.iter().filter(|glob| !now.contains(glob) && !own.contains(glob)).collect();
    PathGlobs::new(own.iter().chain(more.iter().copied())).ok().filter(|_| !more.is_empty())
}
