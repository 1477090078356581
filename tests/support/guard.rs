//! Declaring guards, and reading what `orbi guard` found.

use serde_json::Value;

use super::{Output, Repo};

impl Repo {
    /// Writes `.orbi/guards/<name>/guard.yml`.
    pub fn guard(&self, name: &str, yaml: &str) -> &Self {
        self.write(format!(".orbi/guards/{name}/guard.yml"), yaml)
    }

    /// Runs a guard on `head` against the tag `base`.
    pub fn compare(&self, name: &str, head: &str) -> Output {
        self.judge("guard").args(&[name, "--base", "base", "--head", head, "--seed", "7"]).run()
    }
}

impl Output {
    #[track_caller]
    pub fn class(&self, name: &str) -> Value {
        let classes = self.json()["classes"].as_array().cloned().unwrap_or_default();
        classes.into_iter().find(|class| class["name"] == name).unwrap_or_else(|| panic!("no class {name}\n{self}"))
    }

    /// The standings that a class's inputs have, such as "2 fixed, 1 regressed".
    #[track_caller]
    pub fn standings(&self, name: &str) -> String {
        let class = self.class(name);
        let fields = class.as_object().unwrap().iter().filter(|(field, _)| *field != "inputs");
        let counted =
            fields.filter_map(|(field, count)| Some(format!("{} {field}", count.as_u64().filter(|it| *it > 0)?)));
        counted.collect::<Vec<_>>().join(", ")
    }
}
