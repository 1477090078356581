//! Works out how a project is installed and tested, from its files alone.

mod compiled;
mod javascript;
mod package_script;
mod python;
mod python_needs;
mod recipe;
mod survey;

pub use package_script::Invocation;
pub use recipe::{REPOSITORY, Recipe, Toolchain, schema_line};

use super::{Defaults, FOLDER, Files, Memory, load};
use survey::Survey;

/// What `recognise` knows, for messages.
pub const KNOWN_PROJECTS: &str = "pytest, jest, vitest, mocha, node --test, tap, tape, AVA, Go, Cargo and Maven";

#[derive(Clone, Debug)]
pub struct Recognised {
    pub recipe: Recipe,
    /// The text of `config.yml`.
    pub config: String,
    /// What `config` says. It always has a grader.
    pub defaults: Defaults,
}

/// The way that the project itself asks for.
pub fn recognise(files: &dyn Files) -> Option<Recognised> {
    recognitions(files).next()
}

/// That way, and then those to fall back on where it does not work, as when an old lock file no longer installs.
///
/// Of several kinds of project at the root, takes the one with the most files in its language.
pub fn recognitions(files: &dyn Files) -> impl Iterator<Item = Recognised> + use<> {
    type Reader = fn(&Survey) -> Option<Vec<Recipe>>;
    let kinds: [(Reader, &[&str]); 5] = [
        (javascript::recipes, &["**/*.{js,jsx,cjs,mjs,ts,tsx,cts,mts}"]),
        (python::recipes, &["**/*.py"]),
        (compiled::maven, &["**/*.{java,kt,scala}"]),
        (compiled::go, &["**/*.go"]),
        (compiled::cargo, &["**/*.rs"]),
    ];
    let survey = Survey::of(files);
    let found = kinds.into_iter().filter_map(|(read, sources)| Some((read(&survey)?, sources)));
    let main = found.max_by_key(|(_, sources)| survey.matching(sources).len());
    let mut recipes = main.map(|(recipes, _)| recipes).unwrap_or_default();
    recipes.dedup_by(|later, earlier| (&later.setup, &later.check) == (&earlier.setup, &earlier.check));
    recipes.into_iter().filter_map(Recognised::new)
}

impl Defaults {
    /// These, which have no checks, with the `recognised` ones. A setup of their own comes with the folders that it needs.
    pub fn completed_by(self, mut recognised: Self) -> Self {
        if self.environment.setup.is_some() {
            return Self { grader: recognised.grader, ..self };
        }
        recognised.environment.env.extend(self.environment.env);
        recognised
    }
}

impl Recognised {
    /// `None` if text that the recipe took from the project makes it no valid configuration.
    pub fn new(recipe: Recipe) -> Option<Self> {
        let config = recipe.config();
        let loaded = load(&Memory::default().with(&format!("{FOLDER}/config.yml"), config.as_bytes()));
        loaded.mistakes.is_empty().then_some(Self { recipe, config, defaults: loaded.project.defaults })
    }
}

#[test]
fn variables_in_a_config_without_checks_hold_for_the_recognised_ones() {
    let files = Memory::default().with(".orbi/config.yml", b"env: {TZ: UTC}").with("test_a.py", b"");
    let completed = load(&files).project.defaults.completed_by(recognise(&files).unwrap().defaults);
    assert!(completed.environment.setup.is_some() && completed.grader.is_some());
    assert_eq!(completed.environment.env["TZ"], "UTC");
}
