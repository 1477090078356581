//! What orbi knows of each agent's program, and what starting any of them takes.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::transcript::Said;
use super::{Session, claude, codex, pi};
use crate::Unusable;
use crate::config::{Agent, Protocol};
use crate::harness::gateway::Upstream;
use crate::sandbox::{Exchange, Host, Spec};

/// The agents insist on a key. The gateway drops this one.
pub(super) const PLACEHOLDER_KEY: &str = "orbi-gateway";
/// The agent's whole configuration, in the exchange folder.
const SETTINGS: &str = "agent";
const NODE_SCRIPT: &[u8] = b"#!/usr/bin/env node";

pub(super) struct Driver {
    pub agent: Agent,
    /// Those that it can speak, the preferred one first.
    pub protocols: &'static [Protocol],
    pub enforces_read_before_edit: bool,
    /// The variable that moves its configuration away from HOME.
    pub settings_variable: &'static str,
    /// Writes its configuration.
    pub configure: fn(&Staging) -> Result<Invocation>,
    /// Notes what one line of its output says, and gives whether the line belongs in the transcript.
    pub read: fn(&Value, &mut Said) -> bool,
}

#[derive(Default)]
pub(super) struct Invocation {
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// A name under which it has to find orbi's program.
    pub alias: Option<&'static str>,
}

/// A session that is about to start.
pub(super) struct Staging<'a> {
    pub session: &'a Session<'a>,
    pub upstream: &'a Upstream,
    /// The gateway's.
    pub url: &'a str,
    pub exchange: &'a Exchange,
}

impl Staging<'_> {
    /// Where the agent sees this part of its configuration.
    pub fn inside(&self, name: &str) -> String {
        self.exchange.inside.join(SETTINGS).join(name).display().to_string()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        Ok(fs::write(self.outside(name)?, content)?)
    }

    fn outside(&self, name: &str) -> Result<PathBuf> {
        let path = self.exchange.outside.join(SETTINGS).join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(path)
    }

    /// Every agent looks in `skills` beside its settings.
    fn write_skills(&self) -> Result<()> {
        for skill in &self.session.step.skills {
            let folder = self.outside(&format!("skills/{}", skill.name))?;
            skill.files.iter().try_for_each(|file| file.write_in(&folder))?;
        }
        Ok(())
    }
}

impl Driver {
    /// `None` for a `command`.
    pub fn of(agent: Agent) -> Option<&'static Self> {
        [&pi::DRIVER, &claude::DRIVER, &codex::DRIVER].into_iter().find(|driver| driver.agent == agent)
    }

    /// Makes `spec` start this agent, with the prompt on its stdin.
    pub fn prepare(&self, staging: &Staging, spec: &mut Spec) -> Result<()> {
        fs::create_dir(staging.exchange.outside.join(SETTINGS))?;
        staging.write_skills()?;
        let Invocation { args, env, alias } = (self.configure)(staging)?;
        spec.args = self.bash_args(staging.session.workspace.host(), "<\"$ORBI_PROMPT\"", args)?;
        spec.env.extend(env.into_iter().map(|(name, value)| (name.to_owned(), value)));
        spec.aliases.extend(alias);
        spec.env.insert(self.settings_variable.into(), staging.inside(""));
        Ok(())
    }

    /// The program is the machine's, and its Node the one that it was installed with: an older one may be first on PATH.
    pub fn bash_args(&self, host: &Host, redirection: &str, args: Vec<String>) -> Result<Vec<String>> {
        let name = self.agent.as_str();
        let program = host.program(name).ok_or_else(|| {
            let suggestion = format!(
                "Install it outside the repository: npm install --global {}",
                self.agent.package().unwrap_or_default()
            );
            Unusable::new(format!("the agent `{name}` is not on PATH"), suggestion)
        })?;
        // Of the links that lead to it, the sandbox may lack some. A version manager's shim still gets its name.
        let real = program.canonicalize()?;
        let own_node = Some(program.with_file_name("node")).filter(|node| node.is_file());
        let programs = match own_node.or_else(|| host.program("node")).filter(|_| is_node_script(&program)) {
            Some(node) => vec![node.clone(), node, real],
            None => vec![program, real],
        };
        let script = ["-c".to_owned(), format!("exec -a \"$0\" \"$@\" {redirection}")];
        Ok(script.into_iter().chain(programs.iter().map(|path| path.display().to_string())).chain(args).collect())
    }
}

fn is_node_script(program: &Path) -> bool {
    let mut start = [0; NODE_SCRIPT.len()];
    File::open(program).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == NODE_SCRIPT
}

pub(super) fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}
