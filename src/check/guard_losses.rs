//! Which guard of the head continues which of the base, and what it no longer demands. Pure.

use super::losses::covers;
use crate::config::{GUARD_FILE, Guard, OverlayFile};
use crate::grade::some_of;
use crate::guard::ADDED_INPUTS;

/// Each guard of the base with its successor, and the guards that are new.
pub(super) fn pair<'a>(old: &'a [Guard], new: &'a [Guard]) -> (Vec<(&'a Guard, Option<&'a Guard>)>, Vec<&'a Guard>) {
    let signs: [fn(&Guard, &Guard) -> bool; 2] =
        [|old, new| old.name == new.name, |old, new| of_guard(old, Some(new)).is_empty()];
    let mut pairs: Vec<_> = old.iter().map(|old| (old, None)).collect();
    let mut free: Vec<_> = new.iter().collect();
    for sign in signs {
        for (old, successor) in pairs.iter_mut().filter(|(_, successor)| successor.is_none()) {
            *successor = free.iter().position(|new| sign(old, new)).map(|place| free.remove(place));
        }
    }
    (pairs, free)
}

pub(super) fn is_same(old: &Guard, new: &Guard) -> bool {
    edited_files(old, new).is_empty()
}

/// The paths in the folder that differ, each with its two versions.
pub(super) fn edited_files<'a>(old: &'a Guard, new: &'a Guard) -> Vec<(&'a str, [Option<&'a OverlayFile>; 2])> {
    let paths: std::collections::BTreeSet<_> = old.files.iter().chain(&new.files).map(|it| it.path.as_str()).collect();
    let versions = |path| [old, new].map(|guard| guard.files.iter().find(|file| file.path == path));
    let differ = |(_, versions): &(_, [Option<&OverlayFile>; 2])| {
        let [before, after] = versions.map(|file| file.map(|file| (file.kind, &file.content)));
        before != after
    };
    paths.into_iter().map(|path| (path, versions(path))).filter(differ).collect()
}

/// Nothing shows that an edited script is as strict as it was, so only what can do nothing but add is free.
pub(super) fn of_guard(old: &Guard, new: Option<&Guard>) -> Vec<String> {
    let Some(new) = new else { return vec![format!("removes the guard `{}`", old.name)] };
    let mut losses = Vec::new();
    let commands = |guard| -> [Option<&String>; 3] {
        let Guard { setup, generate, observe, .. }: &Guard = guard;
        [setup.as_ref().map(|it| &it.value), Some(&generate.value), Some(&observe.value)]
    };
    for ((key, before), after) in ["setup", "generate", "observe"].into_iter().zip(commands(old)).zip(commands(new)) {
        losses.extend((before != after).then(|| format!("rewrites `{key}`")));
    }
    let lacks = |guard: &Guard, run: &str| guard.oracles.iter().all(|oracle| oracle.run.value != run);
    for oracle in old.oracles.iter().filter(|oracle| lacks(new, &oracle.run.value)) {
        losses.push(format!("drops or rewrites the oracle `{}`", oracle.name));
    }
    let is_added = |name: &str| old.oracles.iter().all(|oracle| oracle.name != name);
    for oracle in new.oracles.iter().filter(|oracle| is_added(&oracle.name) && lacks(old, &oracle.run.value)) {
        losses.push(format!("adds the oracle `{}`, whose word is enough to pass an output", oracle.name));
    }
    for class in old.must_fix.iter().filter(|class| new.must_fix.iter().all(|kept| kept.value != class.value)) {
        losses.push(format!("takes `{}` out of `must_fix`", class.value));
    }
    if let Some(paths) = &new.paths {
        let every_file = ["**".to_owned()];
        let before = old.paths.as_ref().map_or(&every_file[..], |globs| globs.patterns());
        let narrowed = before.iter().filter(|pattern| !covers(paths, pattern));
        losses.extend(narrowed.map(|pattern| format!("takes `{pattern}` out of `paths`")));
    }

    let mut edited = edited_files(old, new);
    edited.retain(|(path, versions)| *path != GUARD_FILE && !(*path == ADDED_INPUTS && keeps_lines(*versions)));
    if !edited.is_empty() {
        losses.push(format!("edits {}, which the guard can read", some_of(edited.iter().map(|(path, _)| *path))));
    }
    losses
}

fn keeps_lines(versions: [Option<&OverlayFile>; 2]) -> bool {
    let [before, after] = versions.map(|file| {
        let lines = file.into_iter().flat_map(|file| file.content.split(|&byte| byte == b'\n'));
        lines.filter(|line| !line.is_empty()).collect::<std::collections::HashSet<_>>()
    });
    before.is_subset(&after)
}
