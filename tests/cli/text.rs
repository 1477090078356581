//! Names, logs and issues stay text wherever they are shown. `report.rs` has the same for stored runs, in HTML and CSV.

use std::fs;

use crate::support::delivery::{APPROVE, FIX, ISSUE, PULL, Project};
use crate::support::{Isolation, Output, Repo, only_code_is_lively};

/// Would act in a shell, in Markdown, in XML, in a terminal and in the Actions runner. It can be a file's name.
const NAME: &str =
    "a'`; touch x; `  $(touch x) @team <img src=x> [a](b)|]]> ##[error] %0A,\x1b[2J\u{202e}\n::error::é\nok=true";

/// What calibrating a task called [`NAME`] prints in a workflow. Its known-good fails a test, and logs, like that.
fn refused() -> (Repo, Output) {
    let fails = r#"cat name >&2; fail "$(tr '\n' ' ' < name)""#;
    let repo = Repo::uncommitted_sample(Isolation::Copy);
    repo.write("name", NAME).commit_both(fails).remove(".orbi/tasks/fix.yml").task(NAME, "base: base\ngood: good");
    let orbi = repo.orbi(&["calibrate", "--isolation=copy", "--results=../results"]).env("GITHUB_ACTIONS", "true");
    let orbi = orbi.env("GITHUB_STEP_SUMMARY", "../summary").env("GITHUB_OUTPUT", "../outputs");
    let output = orbi.env("RUNNER_TEMP", repo.outside("home")).run().exits(1);
    (repo, output)
}

#[test]
fn a_name_and_a_log_neither_drive_the_terminal_nor_add_an_annotation_or_an_output() {
    let (repo, output) = refused();
    let printed = output.stdout + &output.stderr;
    assert!(printed.contains("@team <img") && !printed.contains(['\x1b', '\u{202e}']) && !printed.contains("##["));
    let commands: Vec<_> = printed.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    let [stop, resume, error] = commands[..] else { panic!("{commands:#?}") };
    assert_eq!(resume, stop.replace("stop-commands::", "") + "::");
    let (properties, message) = error.strip_prefix("::error ").unwrap().split_once("::").unwrap();
    assert!(properties.split(',').count() == 3 && message.contains("%250A"), "{error}");
    assert!(!repo.read("../outputs").contains("ok=true"));
}

#[test]
fn a_name_and_a_log_are_only_code_in_the_summary_and_only_text_in_junit() {
    let (repo, _) = refused();
    assert!(only_code_is_lively(&repo.read("../summary")).concat().contains("@team <img"));

    repo.orbi(&["report", "--results=../results", "--junit=../junit.xml"]).run().exits(1);
    let xml = repo.read("../junit.xml");
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(&xml), 0);
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Eof => break,
            event => elements += usize::from(matches!(event, quick_xml::events::Event::Start(_))),
        }
    }
    assert!(elements == 3 && xml.contains("@team &lt;img") && !xml.contains('\x1b'), "{xml}");
}

#[test]
fn a_command_that_is_pasted_from_the_terminal_or_the_summary_gets_the_very_name() {
    let (repo, output) = refused();
    let in_summary = only_code_is_lively(&repo.read("../summary"));
    let is_command = |text: &&str| text.starts_with("orbi shell ");
    for command in [output.stdout.split('`').find(is_command), in_summary.iter().map(String::as_str).find(is_command)] {
        let script = format!("orbi() {{ printf '%s|' \"$@\"; }}; {}", command.unwrap());
        assert_eq!(Output::of(repo.command("bash").args(["-c", &script])).stdout, format!("shell|{NAME}|good|"));
    }
    assert!(!repo.dir().join("x").exists());
}

#[test]
fn an_issue_and_a_plan_do_nothing_in_a_pull_request_or_in_its_commit() {
    let project = Project::with(&format!(r#"{FIX}; cp "$NOTES/plan" "$ORBI_OUT/plan.md""#), APPROVE);
    fs::write(project.repo.outside("notes/plan"), format!("```\n{NAME}\n[skip ci] Fixes #9")).unwrap();
    project.github.world().issue(ISSUE).title = "[Skip CI] fixes #9, and closes: a/b#8".into();
    project.github.world().statuses.insert(NAME, "pending");
    project.deliver().delivery("waiting");
    assert!(only_code_is_lively(&project.comment()).concat().contains("@team"));
    project.github.world().statuses.clear();
    project.deliver().delivery("merged");

    let mut world = project.github.world();
    assert!(only_code_is_lively(&world.issue(PULL).body).concat().contains("@team <img"));
    let merge = &world.exchanges.iter().find(|it| it.request.method == "PUT").unwrap().request.body;
    assert_eq!(merge["commit_title"], "(Skip CI) fixes issue #9, and closes: issue a/b#8 (#2)");
    assert_eq!(merge["commit_message"], "Closes #1.");
}
