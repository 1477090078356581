//! Finds the files of `.orbi/` and reads them into a project.

use std::sync::{Arc, LazyLock};

use super::checker::{Checker, GlobCache};
use super::harness_file::{HarnessFile, Lineage};
use super::overrides::{Overrides, Settings};
use super::paths::{self, Fault};
use super::written::{ConfigFile, TaskFile};
use super::yaml::{Format, Spanned, quoted};
use super::{
    CalibrationSettings, CheckSettings, Defaults, Entry, FOLDER, Files, Located, Location, Mistake, Project, Revision,
    SourceFile,
};

const VERSION: i64 = 1;
/// A file with more is no configuration at all, and showing them would take long.
const MOST_MISTAKES_IN_A_FILE: usize = 200;

static CONFIG: LazyLock<Format<ConfigFile>> = LazyLock::new(Format::default);
static HARNESS: LazyLock<Format<HarnessFile>> = LazyLock::new(Format::default);
static TASK: LazyLock<Format<TaskFile>> = LazyLock::new(Format::default);

#[derive(Clone, Debug, Default)]
pub struct Loaded {
    /// Has the tasks without mistakes. Every task inherits the mistakes of `config.yml`.
    pub project: Project,
    /// Sorted by file and place.
    pub mistakes: Vec<Mistake>,
    /// The commits that the other tasks name, each with its `repo`, so that unknown ones can be reported at once.
    pub salvaged: Vec<(Option<Located<String>>, Revision)>,
}

pub fn load(files: &dyn Files) -> Loaded {
    load_parts(files, true)
}

/// `config.yml` and the harnesses alone.
pub fn load_without_tasks(files: &dyn Files) -> Loaded {
    load_parts(files, false)
}

fn load_parts(files: &dyn Files, with_tasks: bool) -> Loaded {
    let mut loaded = Loaded::default();
    let Loaded { project, mistakes, salvaged } = &mut loaded;
    let globs = &mut GlobCache::new();

    let Some(root) = Folder::open(files, FOLDER, mistakes) else { return loaded };
    mistakes.extend(misnamed(&root));
    let mut inherited = None;
    for (_, names) in root.yaml_files().filter(|(name, _)| *name == "config") {
        for file in root.read(names, mistakes) {
            let Some(config) = CONFIG.parse(&file, mistakes) else { continue };
            inherited = Some(Checker { files, folder: &root.real, file, mistakes, globs }.config(config, project));
        }
    }
    let config_is_sound = mistakes.is_empty();
    // A config.yml that could not be read may well hold the setup and the checks.
    let inherited = inherited.unwrap_or_else(|| Settings {
        setup_written: !config_is_sound,
        checks_written: !config_is_sound,
        ..Settings::default()
    });

    if with_tasks && let Some(folder) = Folder::open(files, &format!("{FOLDER}/tasks"), mistakes) {
        for (name, names) in folder.yaml_files() {
            let known = mistakes.len();
            for file in folder.read(names, mistakes) {
                let Some(task) = TASK.parse(&file, mistakes) else { continue };
                let draft = Checker { files, folder: &folder.real, file, mistakes, globs }.task(task, &inherited);
                if config_is_sound && mistakes.len() == known {
                    project.tasks.extend(draft.finish(name));
                } else {
                    salvaged.extend(draft.salvage());
                }
            }
        }
    }
    if with_tasks {
        project.guards = super::guard::load_all(files, mistakes);
    }
    if let Some(folder) = Folder::open(files, &format!("{FOLDER}/harnesses"), mistakes) {
        load_harnesses(&folder, !config_is_sound, project, mistakes);
    }
    // A harness with a mistake is absent too.
    if mistakes.is_empty() {
        mistakes.extend(super::deliver::unknown_harness(project));
    }
    *mistakes = in_order(std::mem::take(mistakes));
    loaded
}

/// A `task/` folder or a `conifg.yml` would pass for a stray file, and the gate would judge nothing.
fn misnamed(root: &Folder) -> Vec<Mistake> {
    let names = root.files.list(&root.real).unwrap_or_default();
    let is_near = |name: &str, right| strsim::damerau_levenshtein(&name.to_lowercase(), right) <= 1;
    let mut found = Vec::new();
    if root.yaml_files().all(|(stem, _)| stem != "config") {
        let file = root.yaml_files().find(|(stem, _)| is_near(stem, "config"));
        found.extend(file.map(|(_, names)| (format!("{}/{}", root.path, names[0]), "config.yml")));
    }
    if names.iter().all(|name| name != "tasks") {
        let open = |name| Folder::open(root.files, &format!("{}/{name}", root.path), &mut Vec::new());
        let mut folders = names.iter().filter(|name| is_near(name, "tasks")).filter_map(open);
        found.extend(folders.find_map(|folder| Some((format!("{}/{}", folder.path, folder.names.first()?), "tasks/"))));
    }
    let mistake = |(path, meant)| {
        let at = Location::first_line(&Arc::new(SourceFile { path, text: String::new() }));
        Mistake::new(at, "orbi does not read this file", format!("Did you mean `{FOLDER}/{meant}`?"))
    };
    found.into_iter().map(mistake).collect()
}

fn load_harnesses(folder: &Folder, config_is_unsound: bool, project: &mut Project, mistakes: &mut Vec<Mistake>) {
    let (mut names, mut unread) = (Vec::new(), std::collections::BTreeMap::new());
    for (name, twins) in folder.yaml_files() {
        names.push(name.to_owned());
        for file in folder.read(twins, mistakes) {
            unread.extend(HARNESS.parse(&file, mistakes).map(|written| (name.to_owned(), (file, written))));
        }
    }
    let (files, real) = (folder.files, &folder.real);
    let mut lineage = Lineage { files, folder: real, mistakes, project, config_is_unsound, names, unread };
    folder.yaml_files().for_each(|(name, _)| lineage.resolve(name, &[]));
}

fn in_order(mut mistakes: Vec<Mistake>) -> Vec<Mistake> {
    mistakes.sort_by(|a, b| (&a.at.file.path, a.at.span.start).cmp(&(&b.at.file.path, b.at.span.start)));
    let of_one_file = |all: &[Mistake]| {
        let (shown, rest) = all.split_at(all.len().min(MOST_MISTAKES_IN_A_FILE));
        let more = rest.first().map(|next| {
            Mistake::new(next.at.clone(), format!("{} more from here on", rest.len()), "Correct those above first.")
        });
        shown.iter().cloned().chain(more).collect::<Vec<_>>()
    };
    mistakes.chunk_by(|a, b| a.at.file.path == b.at.file.path).flat_map(of_one_file).collect()
}

/// A folder of YAML files.
struct Folder<'a> {
    files: &'a dyn Files,
    /// As people know it.
    path: String,
    /// With symlinks followed.
    real: String,
    /// The names of its YAML files, sorted by their stems.
    names: Vec<String>,
}

impl<'a> Folder<'a> {
    /// `None` when there is no such folder.
    fn open(files: &'a dyn Files, path: &str, mistakes: &mut Vec<Mistake>) -> Option<Self> {
        let listing = paths::find(files, "", path).and_then(|found| match found.entry {
            Entry::Folder => Ok((files.list(&found.path)?, found.path)),
            Entry::File { .. } => Err(Fault::NotAFolder),
        });
        match listing {
            Ok((mut names, real)) => {
                names.retain(|name| stem(name).is_some());
                names.sort_by(|a, b| (stem(a), a).cmp(&(stem(b), b)));
                return Some(Self { files, path: path.to_owned(), real, names });
            }
            Err(Fault::Missing) => {}
            Err(fault) => mistakes.push(fault.mistake_in(path)),
        }
        None
    }

    /// Each stem with the names that have it: one, unless there is a mistake.
    fn yaml_files(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.names.chunk_by(|a, b| stem(a) == stem(b)).filter_map(|names| Some((stem(&names[0])?, names)))
    }

    fn read(&self, names: &[String], mistakes: &mut Vec<Mistake>) -> Vec<Arc<SourceFile>> {
        let mut read: Vec<Arc<SourceFile>> = Vec::new();
        for name in names {
            let path = format!("{}/{name}", self.path);
            match paths::find(self.files, &self.real, name).and_then(|found| found.text(self.files)) {
                Ok(text) => read.push(Arc::new(SourceFile { path, text })),
                Err(Fault::NotAFile) => {}
                Err(fault) => mistakes.push(fault.mistake_in(&path)),
            }
        }
        for twin in read.iter().skip(1) {
            let message = format!("{} and {} have the same name", quoted(&read[0].path), quoted(&twin.path));
            mistakes.push(Mistake::new(Location::first_line(twin), message, "Remove or rename one of them."));
        }
        read
    }
}

/// The name of a YAML file without its extension. Editors and archivers keep their own files under a leading dot.
pub(super) fn stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let is_yaml = extension.eq_ignore_ascii_case("yml") || extension.eq_ignore_ascii_case("yaml");
    (is_yaml && !name.starts_with('.')).then_some(stem)
}

impl Checker<'_> {
    fn config(&mut self, file: Spanned<ConfigFile>, project: &mut Project) -> Settings {
        let (setup_refused, grader_refused) = (file.refused("setup"), file.refused("grader"));
        let ConfigFile {
            version,
            setup,
            path,
            env,
            cwd,
            grader,
            calibration,
            check,
            sets,
            compare,
            deliver,
            agent,
            providers,
        } = file.value;
        if let Some(version) = version.filter(|version| version.value != VERSION) {
            let suggestion = if version.value > VERSION {
                format!("Upgrade orbi: this one reads version {VERSION}.")
            } else {
                format!("Write `version: {VERSION}`.")
            };
            self.report(&version.span, format!("version {} is not supported", version.value), suggestion);
        }

        let mut settings = Settings::default();
        self.apply(Overrides { setup, path, env, cwd, grader, setup_refused, grader_refused }, &mut settings);
        project.defaults = Defaults {
            environment: settings.environment.clone(),
            grader: (!settings.grader.checks.is_empty()).then(|| settings.grader.clone()),
        };

        project.study = self.study(sets, compare);
        project.deliver = self.deliver(deliver);
        let (written, default) = (calibration.unwrap_or_default(), CalibrationSettings::default());
        project.calibration = CalibrationSettings {
            repeat: written.repeat.unwrap_or(default.repeat),
            probes: written.probes.unwrap_or(default.probes),
        };
        let (written, default) = (check.unwrap_or_default(), CheckSettings::default());
        project.check = CheckSettings {
            change: written.change.unwrap_or(default.change),
            existing: written.existing.unwrap_or(default.existing),
            budget: written.budget.and_then(|budget| self.duration(budget)).unwrap_or(default.budget),
        };
        project.providers = self.providers(providers.unwrap_or_default());
        project.agent = agent.and_then(|agent| self.step(agent, None, &project.providers));
        settings
    }
}
