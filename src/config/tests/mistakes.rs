//! Each kind of mistake is reported once, in its place, and beside all others.

use super::*;

fn with_task(text: &str) -> TempDir {
    repository(&[("config.yml", CONFIG), ("tasks/a.yml", text)])
}

#[test]
fn mistakes_in_the_yaml_itself() {
    for (line, expected) in [
        ("base: v3", ":4 [base] duplicate key `base`"),
        ("env: {A: 1, 'A': 2}", ":4 ['A'] duplicate key `A`"),
        ("bad: &all [*all]", ":4 [*all]] an alias stands inside what it names"),
        ("set: !!str a", ":4 [!!str] YAML tags"),
        ("setup:\n  run: ! make", ":5 [!] YAML tags"),
        ("env: {<<: a}", ":4 [<<] `<<` takes a map"),
        ("grader: {ignore: [*slow]}", "Put text that starts with `*`"),
        ("grader:\n  hidden:\n    - **/*.py", "Put text that starts with `*`"),
        ("set: a: b", "put text that holds `: ` in quotes"),
        ("```", "Remove the Markdown fence"),
        ("set:\u{a0}a\nbad: b", "Replace the no-break spaces"),
        ("env:\n\tA: b", "Indent with spaces"),
        ("set: \"\\d\"", "Use single quotes"),
        ("bad: [a,\n\n", ":4 [bad:] not valid YAML"),
        ("---\nset: a", ":5 [set] a second YAML document"),
        ("[a]: b", ":4 [[a]] a key must be text"),
        ("set: \"a\\0\"", "holds a NUL"),
        ("\0set: a", "is not UTF-8 text, from line 4"),
    ] {
        assert_one_mistake(&with_task(&format!("{TASK}{line}")), expected);
    }
    assert_one_mistake(&with_task("- a"), ":1 [a] the file must be a map, not a list");
}

#[test]
fn mistakes_in_keys_and_values() {
    for (line, expected) in [
        ("bda: [v3]", ":4 [bda] unknown key `bda` => Did you mean `bad`?"),
        ("setup: {run: a, pass-env: [A]}", "Did you mean `pass_env`?"),
        ("hidden: [tests]", "Move it under `grader`."),
        ("grader: {cwd: a}", "Move it to the top level"),
        ("colour: red", "Remove it, or use `issue`, `issue_file`,"),
        ("bad:\n  - a\n  -\n  - b", ":6 [-] an entry of `bad` has no value"),
        ("bad:\n  - # later\n\nset: a", ":5 [-] an entry of `bad` has no value"),
        ("bad:\n  -", ":5 [-] an entry of `bad` has no value"),
        ("bad: [{rev: ~}]", "[rev] `rev` has no value"),
        ("bad: [{why: a}]", "[{why: a}] a revision has neither"),
        ("bad: [{rev: a, patch: b}]", "both `rev` and `patch`"),
        ("bad: [{rev: a, expect: timeot}]", "Did you mean `timeout`?"),
        ("bad: [--all]", "[--all] the revision `--all` starts with `-`"),
        ("bad: [\"a\\nb\"]", "holds a control character"),
        ("repo: -x", "the repository `-x` starts with `-`"),
        ("issue_file: a.md", "both `issue` and `issue_file`"),
        ("grader: {from: null}", "`from` has no value"),
        ("grader: {checks: []}", "[[]] `checks` is empty"),
        ("grader: {checks: [{name: a}]}", "an entry of `checks` has no `run`"),
        ("grader: {checks: [{run: a, report: JUnit}]}", "Did you mean `junit`?"),
        ("grader: {checks: [{name: a, run: b}, {name: a, run: c}]}", "given to two checks"),
        ("grader: {network: yes}", "must be `true` or `false`, not `yes`"),
        ("grader: {hidden: tests}", "`hidden` must be a list"),
        ("grader: {hidden: [ok, 'a[']}", "['a['] the glob `a[` is not valid"),
        ("grader: {protect: ['!a']}", "is negated"),
        ("setup: {run: a, inputs: [../a]}", "holds `..`"),
        ("grader: {timeout: 600}", "[600] the duration `600` has no unit"),
        ("grader: {timeout: 0s}", "leaves no time"),
        ("grader: {timeout: 99y}", "longer than 30 days"),
        ("setup: {run: a, timeout: soon}", "cannot be read"),
        ("setup: {inputs: []}", "`setup` has no `run`"),
        ("env: {PATH: /a}", "[PATH] the variable `PATH` is set by orbi => List folders under `path`"),
        ("env: {A-B: c}", "has no valid name"),
        ("env: {A: }", "`A` has no value"),
        ("env: [A=b]", "Write `NAME: value`"),
        ("setup: {run: a, pass_env: [HOME]}", "`HOME` is set by orbi"),
        ("grader: {pass_env: [ORBI_REPORT]}", "is reserved for orbi"),
        ("path: ['a:b']", "holds `:`"),
        ("path: [~/bin]", "would not be expanded"),
    ] {
        assert_one_mistake(&with_task(&format!("{TASK}{line}")), expected);
    }
}

#[test]
fn mistakes_in_what_a_task_must_have() {
    for (written, instead, expected) in [
        ("issue: Broken.", "", "neither `issue` nor `issue_file`"),
        ("issue:", "isue:", "Did you mean `issue`?"),
        ("Broken.", "' '", "`issue` is empty"),
        ("Broken.", "Fixes #12 on Windows", "[Fixes] the issue `Fixes` is cut short"),
        ("base: v1", "", "the file has no `base`"),
        ("base:", "bsae:", "Did you mean `base`?"),
        ("v1", "", ":2 [base] `base` has no value"),
        ("v1", "''", ":2 [''] `base` is empty"),
        ("v1", "{patch: a.patch}", "`base` cannot be a patch"),
        ("v2", "[]", "`good` is empty"),
        ("v2", "[null]", "[null] an entry of `good` has no value"),
    ] {
        assert_one_mistake(&with_task(&TASK.replace(written, instead)), expected);
    }
    assert_one_mistake(&repository(&[("tasks/a.yml", TASK)]), "the task has no checks");
}

#[test]
fn a_mistake_in_the_config_is_not_repeated_for_its_tasks() {
    for (config, expected) in [
        (format!("{CONFIG}version: 2"), "config.yml:2 [2] version 2 is not supported => Upgrade orbi"),
        (format!("{CONFIG}version: 0"), "Write `version: 1`"),
        (format!("{CONFIG}calibration: {{repeat: 0}}"), "must be a whole number from 1 to 1000, not `0`"),
        (format!("{CONFIG}check: {{change: blok}}"), "Did you mean `block`?"),
        (format!("{CONFIG}check: {{budget: 2}}"), "has no unit"),
        ("grader: {chekcs: [{run: a}]}".into(), "Did you mean `checks`?"),
        ("grader: {checks: a}".into(), "must be a list"),
        ("grader: a".into(), "must be a map"),
        ("grader: [".into(), "not valid YAML"),
    ] {
        let root = repository(&[("config.yml", &config), ("tasks/a.yml", TASK)]);
        assert_one_mistake(&root, expected);
        assert_eq!(load_from(&root).salvaged.len(), 2);
    }
}

#[test]
fn one_name_has_one_file() {
    let tasks = [("config.yml", CONFIG), ("tasks/a.yml", TASK), ("tasks/a.yaml", TASK)];
    assert_one_mistake(&repository(&tasks), "`.orbi/tasks/a.yaml` and `.orbi/tasks/a.yml` have the same name");
    assert_one_mistake(&repository(&[("config.yml", CONFIG), ("config.yaml", CONFIG)]), "have the same name");
}

#[test]
fn every_mistake_is_shown_at_once() {
    let broken = "issue: |\n  Größe\nset: !x a\nset: b\nbase: 1234567\ngood: {patch: gone.patch}\n\
                  bad: [{why: 日本語, rve: v3}, ~]\nenv: {HOME: /}\ngrader:\n  timeout: 5\n";
    let files = [("config.yml", CONFIG), ("tasks/a.yml", broken), ("tasks/b.yml", TASK), ("tasks/c.yml", "")];
    let loaded = load_from(&repository(&files));
    insta::assert_snapshot!(render_mistakes(&loaded.mistakes));
    assert_eq!(loaded.project.tasks.iter().map(|task| &task.name).collect::<Vec<_>>(), ["b"]);
    assert_eq!(loaded.salvaged.iter().map(|(_, revision)| &revision.name).collect::<Vec<_>>(), ["1234567", "v3"]);
}

#[test]
fn revisions_are_salvaged_only_with_their_repository() {
    let repos = |more: &str| -> Vec<_> {
        let salvaged = load_from(&with_task(&format!("{TASK}{more}"))).salvaged;
        salvaged.into_iter().map(|(repo, _)| repo.unwrap().value).collect()
    };
    assert_eq!(repos("repo: ../other\ncolour: red"), ["../other", "../other"]);
    assert!(repos("repo: [a]").is_empty() && repos("repo: -a").is_empty());
}

#[test]
fn limits_are_refused_clearly() {
    assert_one_mistake(&with_task(&format!("{TASK}#{}", "a".repeat(4 << 20))), "is larger than 4 MiB");
    assert_one_mistake(&with_task(&format!("bad: {}", "[".repeat(40) + &"]".repeat(40))), "more than 32 deep");
    assert_one_mistake(&with_task(&format!("bad:\n{}", "- ".repeat(100_000))), "more than 32 deep");
    assert_one_mistake(&with_task(&format!("bad: {}", "[".repeat(100_000))), "not valid YAML");
    let chain = |width: usize| {
        let link = |n| format!("- &a{} [{}]\n", n + 1, format!("*a{n}, ").repeat(width));
        with_task(&format!("bad:\n- &a0 x\n{}", (0..40).map(link).collect::<String>()))
    };
    assert_one_mistake(&chain(9), "stand for more than 16 MiB");
    assert_one_mistake(&chain(1), "more than 32 deep");
    let many = load_from(&with_task(&format!("{TASK}bad: [{}]", "~, ".repeat(1000)))).mistakes;
    assert_eq!((many.len(), many[200].message.as_str()), (201, "800 more from here on"));
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let text = format!("{TASK}\"\\e[2J\\r\\u009b\": a # \x1b[2J \u{9b} \u{202e}");
    let loaded = load_from(&repository(&[("config.yml", CONFIG), ("tasks/\x1b[2J\n.yml", &text)]));
    let shown = render_mistakes(&loaded.mistakes);
    assert!(shown.contains("unknown key") && !shown.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{shown:?}");
}

#[test]
fn no_damage_to_a_file_loses_a_task_in_silence() {
    let text = "issue: |\n  Größe\nbase: {rev: 'é', why: \"ü\"}\ngood:\n  - v2\nbad: [a]\n";
    let root = with_task("");
    for (at, _) in text.char_indices() {
        let (before, after) = text.split_at(at);
        let inserted = "&*!:-?[]{},'\"#|%\n\t é".chars().map(|damage| format!("{before}{damage}{after}"));
        for damaged in inserted.chain([before.to_owned()]) {
            fs::write(root.path().join(".orbi/tasks/a.yml"), &damaged).unwrap();
            let loaded = load_from(&root);
            assert_eq!(render_mistakes(&loaded.mistakes).is_empty(), loaded.project.tasks.len() == 1, "{damaged}");
        }
    }
}
