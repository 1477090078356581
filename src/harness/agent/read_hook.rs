//! `read_before_edit` for Claude Code, whose own rule exempts its newer models: orbi's program, called as a hook.

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::claude::DRIVER;
use crate::grade::Key;

pub const NAME: &str = "orbi-read-hook";

/// The exit code with which a hook stops a tool and has the model told why.
const BLOCK: u8 = 2;

#[derive(Deserialize)]
struct Event {
    hook_event_name: Moment,
    cwd: PathBuf,
    tool_input: Input,
}

#[derive(Deserialize)]
enum Moment {
    PreToolUse,
    PostToolUse,
}

#[derive(Deserialize)]
struct Input {
    file_path: PathBuf,
}

pub(super) fn settings() -> Value {
    let on = |tools: &str| json!([{"matcher": tools, "hooks": [{"type": "command", "command": NAME}]}]);
    json!({"hooks": {"PreToolUse": on("Edit|Write"), "PostToolUse": on("Read|Write")}})
}

pub fn main() -> ExitCode {
    let Err(error) = handle() else { return ExitCode::SUCCESS };
    eprintln!("{error:#}");
    ExitCode::from(BLOCK)
}

fn handle() -> Result<()> {
    let Event { hook_event_name, cwd, tool_input: Input { file_path } } = serde_json::from_reader(io::stdin().lock())?;
    // A new file has nothing to read.
    let Ok(file) = cwd.join(&file_path).canonicalize() else { return Ok(()) };
    let settings = env::var_os(DRIVER.settings_variable).context("this is a hook, for Claude Code to call")?;
    let mark = PathBuf::from(settings).join(format!("read-{}", Key::of(file.as_os_str())));
    match hook_event_name {
        Moment::PostToolUse => fs::write(mark, "")?,
        Moment::PreToolUse => {
            ensure!(mark.exists(), "You have not read {}. Read it with the Read tool first.", file_path.display());
        }
    }
    Ok(())
}
