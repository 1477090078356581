//! Saying that there are no tasks, and which files look like tasks and lie where none is read.

use crate::config::{Entry, FOLDER, Files};
use crate::grade::some_of;

const DEEPEST: usize = 2;
const LARGEST_TASK: u64 = 1 << 16;

pub(super) fn notes(files: &dyn Files, no_tasks: bool) -> Vec<String> {
    let mut strays = Vec::new();
    for name in files.list("").unwrap_or_default() {
        if strsim::damerau_levenshtein(&name.to_lowercase(), FOLDER) <= 1 {
            search(files, &name, 0, &mut strays);
        }
    }
    let none = format!("No task was calibrated: there is none in `{FOLDER}/tasks/`.");
    let strays = (!strays.is_empty()).then(|| {
        let names = some_of(strays.iter().map(String::as_str));
        format!("Not judged, as only the files directly in `{FOLDER}/tasks/` are tasks: {names}.")
    });
    no_tasks.then_some(none).into_iter().chain(strays).collect()
}

fn search(files: &dyn Files, path: &str, depth: usize, strays: &mut Vec<String>) {
    let is_yaml = |path: &str| [".yml", ".yaml"].iter().any(|extension| path.to_lowercase().ends_with(extension));
    match files.entry(path) {
        Ok(Some(Entry::Folder)) if depth <= DEEPEST => {
            let is_read = |name: &String| path == format!("{FOLDER}/tasks") && is_yaml(name);
            for name in files.list(path).unwrap_or_default().iter().filter(|name| !is_read(name)) {
                search(files, &format!("{path}/{name}"), depth + 1, strays);
            }
        }
        Ok(Some(Entry::File { kind, size })) if size <= LARGEST_TASK => {
            let text = files.read(path, kind).unwrap_or_default();
            let has = |key: &str| text.split(|&byte| byte == b'\n').any(|line| line.starts_with(key.as_bytes()));
            strays.extend((has("base:") && has("good:")).then(|| path.to_owned()));
        }
        _ => {}
    }
}
