//! `search_symbol`, `read_entity` and `search_code`: orbi's own program under other names, for an agent to call.

mod index;
mod search;
mod symbols;
mod tags;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::git::ByteSlice;
use crate::grade::shorten;

pub const NAMES: [&str; 3] = ["search_symbol", "read_entity", "search_code"];
/// What an agent's prompt says about them.
pub const DESCRIPTION: &str = concat!("\n", include_str!("description.md"));

const LONGEST_LINE: usize = 200;

#[derive(Parser)]
#[command(multicall = true, rename_all = "snake_case")]
enum Tool {
    /// Where a name is defined and used
    SearchSymbol {
        /// Such as `parse` or `Parser.parse`
        name: String,
    },
    /// The source of a function, class or type
    ReadEntity {
        /// Such as `parse` or `Parser.parse`
        name: String,
        /// Only in this file or folder
        path: Option<PathBuf>,
    },
    /// The lines that match a regular expression
    SearchCode {
        #[arg(allow_hyphen_values = true)]
        pattern: String,
        /// Only in this file or folder
        path: Option<PathBuf>,
        /// Take the pattern as plain text
        #[arg(short = 'F', long)]
        fixed: bool,
        #[arg(short, long)]
        ignore_case: bool,
    },
}

/// Exits as grep does: 1 when nothing was found, 2 on an error.
pub fn main() -> ExitCode {
    let (text, code) = match answer(Tool::parse()) {
        Ok(Answer::Found(text)) => (text, 0),
        Ok(Answer::Nothing(text)) => (text, 1),
        Err(error) => (format!("error: {error:#}"), 2),
    };
    let _closed = writeln!(std::io::stdout(), "{text}");
    ExitCode::from(code)
}

enum Answer {
    Found(String),
    Nothing(String),
}

fn answer(tool: Tool) -> Result<Answer> {
    let here = std::env::current_dir()?;
    let root = here.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&here);
    let within = |path: Option<PathBuf>| match path {
        Some(path) => path.canonicalize().map_err(|error| anyhow::anyhow!("cannot open {}: {error}", path.display())),
        None => Ok(root.to_owned()),
    };
    match tool {
        Tool::SearchSymbol { name } => symbols::search(root, &name),
        Tool::ReadEntity { name, path } => symbols::read(root, &name, &within(path)?),
        Tool::SearchCode { pattern, path, fixed, ignore_case } => {
            search::lines(root, &within(path)?, &pattern, fixed, ignore_case)
        }
    }
}

/// The files that git would not ignore, in a fixed order.
fn files(folder: &Path) -> impl Iterator<Item = ignore::DirEntry> {
    let is_source =
        |entry: &ignore::DirEntry| ![".git", ".venv", "node_modules"].iter().any(|name| entry.file_name() == *name);
    let mut walk = ignore::WalkBuilder::new(folder);
    let walk =
        walk.hidden(false).ignore(false).git_global(false).filter_entry(is_source).sort_by_file_name(Ord::cmp).build();
    walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
}

/// From the root, so that an agent can pass it to its other tools.
fn shown(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}

fn clipped(line: &[u8]) -> String {
    shorten(&line.trim_end().to_str_lossy(), LONGEST_LINE)
}
