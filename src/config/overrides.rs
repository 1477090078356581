//! The keys that `config.yml` and tasks share. Each file lays its own over the settings that it inherits.

use std::collections::HashSet;
use std::time::Duration;

use super::checker::{Checker, id_globs};
use super::yaml::{Nullable, Spanned, Text};
use super::{Check, Environment, Grader, IdGlobs, PathGlobs, Setup, written};

const SETUP_TIMEOUT: Duration = Duration::from_mins(30);
const GRADER_TIMEOUT: Duration = Duration::from_mins(10);

/// The shared keys of one file.
pub struct Overrides {
    pub setup: Option<Nullable<Spanned<written::Setup>>>,
    pub path: Option<Vec<Text>>,
    pub env: Option<written::Variables>,
    pub cwd: Option<Text>,
    pub grader: Option<Spanned<written::Grader>>,
    /// Whether a mistake took the whole of `setup`, or of `grader`.
    pub setup_refused: bool,
    pub grader_refused: bool,
}

/// An environment and a grader in the making: the grader may have no checks yet.
#[derive(Clone)]
pub struct Settings {
    pub environment: Environment,
    pub grader: Grader,
    /// Whether some file wrote `setup.run`, even with a mistake. Its absence is then no mistake of its own.
    pub setup_written: bool,
    /// The same for `grader.checks`.
    pub checks_written: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let grader = Grader {
            hidden: None,
            protect: PathGlobs::default(),
            from: None,
            files: Vec::new(),
            checks: Vec::new(),
            ignore: IdGlobs::default(),
            timeout: GRADER_TIMEOUT,
            network: false,
            pass_env: Vec::new(),
            serial: false,
        };
        Self { environment: Environment::default(), grader, setup_written: false, checks_written: false }
    }
}

impl Checker<'_> {
    pub fn apply(&mut self, overrides: Overrides, settings: &mut Settings) {
        settings.setup_written |= overrides.setup_refused;
        settings.checks_written |= overrides.grader_refused;
        match overrides.setup {
            Some(Nullable(Some(setup))) => self.apply_setup(setup, settings),
            Some(Nullable(None)) => settings.environment.setup = None,
            None => {}
        }

        let environment = &mut settings.environment;
        let path = overrides.path.map(|path| path.into_iter().filter_map(|folder| self.tool_folder(folder)).collect());
        replace(&mut environment.path, path);
        replace(&mut environment.cwd, overrides.cwd.and_then(|cwd| self.working_folder(cwd)));
        for (name, value) in overrides.env.into_iter().flatten() {
            let name = self.variable(Text { value: name.value, span: name.span });
            environment.env.extend(name.map(|name| (name, value)));
        }

        if let Some(grader) = overrides.grader {
            settings.checks_written |= grader.value.checks.is_some() || grader.refused("checks");
            self.apply_grader(grader.value, &mut settings.grader);
        }
    }

    fn apply_setup(&mut self, written: Spanned<written::Setup>, settings: &mut Settings) {
        settings.setup_written |= written.value.run.is_some() || written.refused("run");
        if !settings.setup_written {
            self.report(
                &written.span,
                "`setup` has no `run`",
                "Add `run`, with the command that installs dependencies.",
            );
        }
        let written::Setup { run, inputs, pass_env, timeout } = written.value;
        let setup = settings.environment.setup.get_or_insert_with(|| Setup {
            run: String::new(),
            inputs: None,
            pass_env: Vec::new(),
            timeout: SETUP_TIMEOUT,
        });
        replace(&mut setup.run, run.map(|run| run.value));
        replace(&mut setup.inputs, inputs.and_then(|globs| self.path_globs(globs)).map(|globs| Some(globs.value)));
        replace(&mut setup.pass_env, pass_env.map(|names| self.variables(names)));
        replace(&mut setup.timeout, timeout.and_then(|timeout| self.duration(timeout)));
    }

    fn apply_grader(&mut self, written: written::Grader, grader: &mut Grader) {
        let written::Grader { hidden, protect, from, files, checks, ignore, timeout, network, pass_env, serial } =
            written;
        let hidden = hidden.and_then(|globs| self.path_globs(globs));
        replace(&mut grader.hidden, hidden.map(|globs| (!globs.value.is_empty()).then_some(globs)));
        replace(&mut grader.protect, protect.and_then(|globs| self.path_globs(globs)).map(|globs| globs.value));
        replace(&mut grader.from, from.map(|from| self.revision(from)));
        replace(&mut grader.files, files.and_then(|folder| self.overlay(folder)));
        replace(&mut grader.checks, checks.map(|checks| self.checks(checks)));
        replace(&mut grader.ignore, ignore.map(id_globs));
        replace(&mut grader.timeout, timeout.and_then(|timeout| self.duration(timeout)));
        replace(&mut grader.network, network);
        replace(&mut grader.pass_env, pass_env.map(|names| self.variables(names)));
        replace(&mut grader.serial, serial);
    }

    fn checks(&mut self, checks: Vec<written::Check>) -> Vec<Check> {
        let mut declared = HashSet::new();
        for name in checks.iter().filter_map(|check| check.name.as_ref()) {
            if !declared.insert(&name.value) {
                self.refuse::<()>(name, "name", "is given to two checks", "Rename one of them.");
            }
        }
        let check = |written::Check { name, run, report }| {
            let run = run?.value;
            let first_line = || run.trim_start().lines().next().unwrap_or_default().trim_end().to_owned();
            Some(Check { name: name.map_or_else(first_line, |name| name.value), run, report })
        };
        checks.into_iter().filter_map(check).collect()
    }
}

fn replace<T>(inherited: &mut T, written: Option<T>) {
    if let Some(value) = written {
        *inherited = value;
    }
}
