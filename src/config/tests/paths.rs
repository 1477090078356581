//! Paths lead to the right files, and never out of the repository.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

fn with_line(line: &str) -> TempDir {
    repository(&[
        ("config.yml", CONFIG),
        ("tasks/a.yml", &format!("{TASK}{line}")),
        ("tasks/fix.patch", "+a\n"),
        ("tasks/oracle/b/run.sh", "true"),
        ("tasks/oracle/a.txt", "a"),
        ("../docs/other.patch", "+b\n"),
        ("../.git/config", ""),
    ])
}

fn link(root: &TempDir, path: &str, target: &str) {
    symlink(target, root.path().join(FOLDER).join(path)).unwrap();
}

#[test]
fn a_path_that_leads_nowhere_is_a_mistake() {
    for (line, expected) in [
        ("bad: {patch: fxi.patch}", "[fxi.patch] `fxi.patch` does not exist => Did you mean `fix.patch`?"),
        ("bad: {patch: docs/other.patch}", "It starts in `.orbi/tasks`."),
        ("bad: {patch: fix.patch/a}", "does not exist"),
        ("bad: {patch: oracle}", "is a folder"),
        ("bad: fix.patch", "Write `{patch: fix.patch}`."),
        ("grader: {files: orcale/}", "Did you mean `oracle`?"),
        ("grader: {files: fix.patch}", "is a file"),
    ] {
        assert_one_mistake(&with_line(line), expected);
    }
    let task = TASK.replace("issue: Broken.", "issue_file: a.md");
    let root = repository(&[("config.yml", CONFIG), ("tasks/a.yml", &task)]);
    assert_one_mistake(&root, "[a.md] `a.md` does not exist");
    for (bytes, expected) in [(&b"\n"[..], "is empty"), (b"a\nGr\xf6\xdfe", "is not UTF-8 text, from line 2")] {
        fs::write(root.path().join(".orbi/tasks/a.md"), bytes).unwrap();
        assert_one_mistake(&root, expected);
    }
}

#[test]
fn no_path_leaves_the_repository() {
    let outside = repository(&[("a.yml", TASK)]);
    let outside = outside.path().join(FOLDER).display().to_string();
    for line in [
        "bad: {patch: ../../../a}",
        &format!("bad: {{patch: {outside}/a.yml}}"),
        "bad: {patch: ../../.git/config}",
        "bad: {patch: absolute/a.yml}",
        "grader: {files: up}",
        "grader: {files: ../..}",
        "cwd: a/../..",
        "cwd: /a",
        "cwd: .orbi/tasks/up",
    ] {
        let root = with_line(line);
        link(&root, "tasks/absolute", &outside);
        link(&root, "tasks/up", "../../..");
        assert_one_mistake(&root, "leads outside the repository's files");
    }

    let root = repository(&[("config.yml", CONFIG)]);
    link(&root, "tasks", &outside);
    assert_one_mistake(&root, "`.orbi/tasks` leads outside");

    let root = with_line("grader: {files: oracle}");
    link(&root, "tasks/oracle/b/up", "../..");
    assert_one_mistake(&root, "`.orbi/tasks/oracle/b/up` leads outside");
}

#[test]
fn a_task_that_cannot_be_read_is_not_skipped() {
    for (target, expected) in [("gone.yml", "does not exist"), ("a.yml", "is a loop of symlinks")] {
        let root = repository(&[("tasks/README.md", "")]);
        link(&root, "tasks/a.yml", target);
        assert_one_mistake(&root, expected);
    }
}

#[test]
fn paths_and_symlinks_within_the_repository_are_followed() {
    let root = with_line("bad: {patch: ../../docs/other.patch}\ngrader: {from: {patch: docs/other.patch}}");
    link(&root, "tasks/docs", "../../docs");
    let task = load_from(&root).project.tasks.remove(0);
    for revision in [&task.bad[0].revision, task.grader.from.as_ref().unwrap()] {
        assert!(matches!(&revision.source, Source::Patch(bytes) if **bytes == *b"+b\n"));
    }
}

#[test]
fn grader_files_keep_their_kinds() {
    let root = with_line("grader: {files: oracle}");
    link(&root, "tasks/oracle/b/link", "../a.txt");
    fs::set_permissions(root.path().join(".orbi/tasks/oracle/b/run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    let files = load_from(&root).project.tasks.remove(0).grader.files;
    assert_eq!(
        files.iter().map(|file| (file.path.as_str(), file.kind, &*file.content)).collect::<Vec<_>>(),
        [
            ("a.txt", FileKind::Plain, &b"a"[..]),
            ("b/link", FileKind::Symlink, b"../a.txt"),
            ("b/run.sh", FileKind::Executable, b"true"),
        ]
    );
}

#[test]
fn the_paths_of_the_config_start_at_the_config() {
    let config = "grader: {files: oracle, checks: [{run: a}]}";
    let project = project(&[("config.yml", config), ("oracle/a", "a"), ("tasks/a.yml", TASK)]);
    assert_eq!(project.tasks[0].grader.files[0].path, "a");
}

#[test]
fn oversized_data_is_refused_unread() {
    for (line, path) in [("bad: {patch: fix.patch}", "fix.patch"), ("grader: {files: oracle}", "oracle/a.txt")] {
        let root = with_line(line);
        fs::File::create(root.path().join(".orbi/tasks").join(path)).unwrap().set_len(257 << 20).unwrap();
        assert_one_mistake(&root, "is larger than 256 MiB");
    }
}
