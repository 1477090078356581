//! The tags of every source file, kept in the temporary folder between calls and checked against the files each time.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tree_sitter_tags::TagsContext;

use super::tags;
use crate::git::ByteSlice;
use crate::grade::Key;
use crate::grade::syntax::Language;

/// Larger files are generated or bundled.
const LARGEST_FILE: u64 = 1 << 20;
/// The first call parses all files, up to this many. Any other call parses only those that hold its name.
const MOST_FILES_AT_ONCE: usize = 5000;

struct Source<'a> {
    path: PathBuf,
    language: Language,
    /// Changes whenever the file does.
    stamp: String,
    description: Option<Cow<'a, [u8]>>,
}

/// Calls `visit` with each source file that may mention `name`, and what [`tags::describe`] says of it.
pub fn visit(root: &Path, name: &str, mut visit: impl FnMut(&Path, &[u8])) -> Result<()> {
    let file =
        std::env::temp_dir().join(format!("orbi-symbols-{}", Key::of((root.as_os_str(), env!("CARGO_PKG_VERSION")))));
    let stored = fs::read(&file).unwrap_or_default();
    let mut parts = stored.split_str("\0");
    let known: HashMap<_, _> = std::iter::from_fn(|| parts.next().zip(parts.next())).collect();

    let source = |entry: ignore::DirEntry| {
        let language = Language::of(entry.path())?;
        let file = entry.metadata().ok().filter(|file| file.len() <= LARGEST_FILE)?;
        let stamp = format!("{:?}", (entry.path(), file.len(), file.ctime(), file.ctime_nsec()));
        let description = known.get(stamp.as_bytes()).map(|&known| Cow::Borrowed(known));
        Some(Source { path: entry.into_path(), language, stamp, description })
    };
    let mut sources: Vec<_> = super::files(root).filter_map(source).collect();
    let wanted = if known.is_empty() && sources.len() <= MOST_FILES_AT_ONCE { "" } else { name };
    parse(sources.iter_mut().filter(|source| source.description.is_none()).collect(), wanted)?;

    let described = || sources.iter().filter_map(|source| Some((source, source.description.as_ref()?)));
    described().for_each(|(source, description)| visit(&source.path, description));
    if described().any(|(_, description)| matches!(description, Cow::Owned(_))) {
        let records = described().flat_map(|(source, description)| [source.stamp.as_bytes(), description]);
        let _only_slower = save(&file, &records.collect::<Vec<_>>().join(&0));
    }
    Ok(())
}

fn parse(sources: Vec<&mut Source>, wanted: &str) -> Result<()> {
    let queue = std::sync::Mutex::new(sources.into_iter());
    let work = || {
        let mut context = TagsContext::new();
        while let Some(source) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            let Some(text) = fs::read(&source.path).ok().filter(|text| text.contains_str(wanted)) else { continue };
            source.description = Some(tags::describe(&mut context, source.language, &text).into_bytes().into());
        }
    };
    let threads = std::thread::available_parallelism()?.get();
    std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    Ok(())
}

fn save(file: &Path, bytes: &[u8]) -> Result<()> {
    let mut draft = tempfile::NamedTempFile::new()?;
    draft.write_all(bytes)?;
    Ok(draft.persist(file).map(drop)?)
}
