//! The container image of a task: its base in `/testbed`, with no history and no hidden file.

use std::path::Path;

use anyhow::{Context, Result};

use super::Files;
use crate::config::{Environment, Toolchain, recognise};
use crate::git::{ByteSlice, TreeFiles};
use crate::grade::{Plan, quoted};

const UV: &str = "uv==0.12.21";

pub(super) struct Image {
    /// The only commit of the repository.
    pub commit: String,
    /// Its `.git` folder.
    repository: Files,
    /// The start of a Dockerfile.
    start: String,
    environment: Environment,
}

impl Image {
    /// `from` has the project's toolchain, git and bash.
    pub fn new(plan: &Plan, from: Option<String>) -> Result<Self> {
        let (store, base) = (&plan.store, plan.base());
        let packed = tempfile::tempdir()?;
        store.pack_into(base.own, packed.path())?;
        let mut repository: Files =
            store.git_files(&store.snapshot(base.own, base.commit), None)?.into_iter().collect();
        for file in std::fs::read_dir(packed.path().join("objects/pack"))? {
            let file = file?;
            repository.insert(Path::new("objects/pack").join(file.file_name()), std::fs::read(file.path())?);
        }
        let head = repository.get(Path::new("refs/heads/main")).context("the snapshot has no branch")?;
        let commit = head.trim().to_str()?.to_owned();

        let toolchain = recognise(&TreeFiles { store, tree: plan.good().tree }).map(|found| found.recipe.toolchain);
        let mut start = format!("FROM {}\n", from.as_deref().unwrap_or(usual_image(toolchain)));
        if matches!(toolchain, Some(Toolchain::Python | Toolchain::Uv)) {
            start += &format!("RUN command -v uv || pip install --no-cache-dir {UV}\n");
        }
        Ok(Self { commit, repository, start, environment: plan.task.environment.clone() })
    }

    /// The build context, in `folder`, of an image that has the base's files. `more` ends its Dockerfile.
    pub fn bare(&self, folder: &str, user: Option<&str>, more: &str) -> Files {
        let mut text = self.start.clone();
        text += &match user {
            Some(user) => format!(
                "RUN useradd --create-home {user} && install -d -o {user} /testbed\nUSER {user}\n\
                 COPY --chown={user} git /testbed/.git\n"
            ),
            None => "COPY git /testbed/.git\n".to_owned(),
        };
        text += "WORKDIR /testbed\nRUN git reset --quiet --hard\n";
        let folder = Path::new(folder);
        let git = self.repository.iter().map(|(path, content)| (folder.join("git").join(path), content.clone()));
        git.chain([(folder.join("Dockerfile"), (text + more).into())]).collect()
    }

    /// The same for an image to work in, which also has what the setup makes.
    pub fn set_up(&self, folder: &str, user: Option<&str>, more: &str) -> Files {
        let Environment { setup, path, env, cwd } = &self.environment;
        let tools = path.iter().map(|tools| Path::new("/testbed").join(cwd).join(tools).display().to_string());
        let mut text: String = tools.rev().map(|tools| format!("ENV PATH=\"{}:$PATH\"\n", escaped(&tools))).collect();
        // A Dockerfile cannot hold a line break in a value. The setup and the grader get those too.
        let one_line = env.iter().filter(|(_, value)| !value.contains(['\n', '\r']));
        text.extend(one_line.map(|(name, value)| format!("ENV {name}=\"{}\"\n", escaped(value))));
        text += "COPY setup.sh /usr/local/lib/setup.sh\nRUN bash /usr/local/lib/setup.sh\n";

        let variables: String = env.iter().map(|(name, value)| format!("export {name}={}\n", quoted(value))).collect();
        let script = format!(
            "#!/bin/bash\nset -eo pipefail\n{variables}(cd {} && bash -eo pipefail -c {})\n\
             # What the setup made is no part of a candidate.\nmkdir -p .git/info\n\
             made=$(git -c core.quotePath=false ls-files --others --exclude-standard --directory)\n\
             sed '/./s|^|/|' <<<\"$made\" >>.git/info/exclude\n",
            quoted(&format!("./{cwd}")),
            quoted(setup.as_ref().map_or("true", |setup| &setup.run)),
        );
        let mut files = self.bare(folder, user, &(text + more));
        files.insert(Path::new(folder).join("setup.sh"), script.into());
        files
    }
}

fn usual_image(toolchain: Option<Toolchain>) -> &'static str {
    match toolchain {
        Some(Toolchain::Python | Toolchain::Uv) => "python:3.12-trixie",
        Some(Toolchain::Node) => "node:22-trixie",
        Some(Toolchain::Go) => "golang:1-trixie",
        Some(Toolchain::Rust) => "rust:1-trixie",
        Some(Toolchain::Maven) => "maven:3-eclipse-temurin-21",
        None => "buildpack-deps:trixie",
    }
}

/// For the inside of a Dockerfile's double quotes.
fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$")
}
