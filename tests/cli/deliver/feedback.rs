//! What goes back to the implementer, and what a review is still good for.

use crate::support::Isolation;
use crate::support::delivery::*;
use crate::support::github::{Ci, MAINTAINER};

/// An implementer that also does `more` once its prompt holds `words`.
fn answering(words: &str, more: &str) -> Project {
    Project::with(&format!(r#"{FIX}; if grep -q '{words}' "$ORBI_PROMPT"; then {more}; fi"#), APPROVE)
}

fn fail_ci(project: &Project) {
    project.github.world().ci_of.insert(project.remote.tip(BRANCH).unwrap(), Ci::Red);
}

#[test]
fn failed_ci_goes_back_with_its_log_and_the_body_follows_the_new_head() {
    let project = answering("words are not sorted", "echo 'new old' > code.sh").opened();
    fail_ci(&project);
    project.deliver().delivery("merged");
    assert_eq!(project.remote.file("main:code.sh").unwrap(), "new old");
    assert!(!project.sessions("implement")[1].contains("Cleaning up"));
    let mut world = project.github.world();
    assert!(world.issue(ISSUE).events.iter().any(|event| event.subject == "ai-fix-needed"));
    assert!(world.issue(PULL).body.contains(&project.remote.tip(BRANCH).unwrap()));
}

#[test]
fn red_ci_is_never_merged_and_a_green_rerun_is() {
    let project = Project::new();
    project.github.world().statuses.insert("lint", "failure");
    project.deliver().delivery("waiting").says("CI fails");
    project.deliver().delivery("waiting");
    assert_eq!((project.session_counts(), project.merge_calls()), ([2, 2], 0));
    project.github.world().statuses.insert("lint", "success");
    project.deliver().delivery("merged");
}

#[test]
fn loops_are_bounded_and_the_label_starts_them_anew() {
    let project =
        Project::configured(Isolation::Copy, "merge: true, loops: 2", &format!("{FIX}; echo x >> tries"), APPROVE);
    project.github.world().ci = Ci::Red;
    project.deliver().delivery("blocked").says("after 2 loops");
    let mut world = project.github.world();
    world.ci = Ci::Green;
    world.comment(ISSUE, MAINTAINER, "Mind the linter.");
    world.label(ISSUE, MAINTAINER, "ai-ready");
    world.unlabel(ISSUE, MAINTAINER, "ai-blocked");
    drop(world);
    project.deliver().delivery("merged");
    assert!(project.sessions("implement")[2].contains("Mind the linter."));
    assert_eq!(project.remote.file("main:tries").unwrap(), "x\nx\nx");
}

#[test]
fn requested_changes_are_answered_once_and_stand_until_they_are_lifted() {
    let project = answering("code.sh:1: Sort these", "echo 'new old' > code.sh").opened();
    project.github.world().review(PULL, MAINTAINER, "CHANGES_REQUESTED", "Nearly.");
    project.github.world().comment_on_line(PULL, MAINTAINER, "Sort these.");
    project.deliver().delivery("waiting").says("still stands");
    project.github.world().review(PULL, MAINTAINER, "COMMENTED", "Looking.");
    project.deliver().delivery("waiting");
    project.github.world().review(PULL, MAINTAINER, "APPROVED", "");
    project.deliver().delivery("merged");
    assert_eq!((project.remote.file("main:code.sh").unwrap().as_str(), project.session_counts()), ("new old", [2, 2]));
}

#[test]
fn a_clean_merge_of_the_base_keeps_the_review_and_needs_fresh_ci() {
    let project = Project::new().opened();
    let (reviewed, base) = (project.remote.tip(BRANCH).unwrap(), project.remote.push("main", "other", "x\n"));
    project.github.world().ci_of.insert(reviewed.clone(), Ci::Green);
    project.github.world().ci = Ci::Absent;
    project.deliver().delivery("waiting").says("No check has passed");
    assert_eq!(project.remote.git(&["log", "-1", "--format=%P", BRANCH]), format!("{reviewed} {base}"));
    project.github.world().ci = Ci::Green;
    project.deliver().delivery("merged");
    assert_eq!(project.session_counts(), [1, 1]);
}

#[test]
fn a_conflict_goes_to_the_implementer_and_its_markers_never_merge() {
    let resolve =
        r#"if grep -q theirs code.sh; then echo 'old theirs new' > code.sh; else echo 'old new' > code.sh; fi"#;
    let project = Project::with(resolve, APPROVE).opened();
    project.remote.push("main", "code.sh", "old theirs\n");
    project.deliver().delivery("merged");
    assert!(project.sessions("implement")[1].contains("Resolve the conflicts"));
    assert_eq!(project.remote.file("main:code.sh").unwrap(), "old theirs new");

    let idle = Project::with("[[ -e notes.txt ]] || echo ours > notes.txt", APPROVE).opened();
    idle.remote.push("main", "notes.txt", "theirs\n");
    idle.deliver().delivery("blocked").says("conflict markers in `notes.txt`");
}

#[test]
fn a_verdict_holds_for_one_tree_so_a_push_at_the_last_moment_is_reviewed() {
    let project = Project::new();
    project.before("PUT", |world| drop(world.remote().push(BRANCH, "theirs", "x\n")));
    project.deliver().delivery("merged");
    assert_eq!((project.session_counts(), project.merge_calls()), ([1, 2], 2));
    assert!(project.sessions("review")[1].starts_with("code.sh tests theirs"));
}

#[test]
fn a_push_while_the_agent_works_is_kept_beside_its_work() {
    let project = answering("CI fails", "echo x > ours").opened();
    fail_ci(&project);
    project.before("GET actions/jobs", |world| drop(world.remote().push(BRANCH, "theirs", "x\n")));
    project.deliver().delivery("merged");
    assert!(project.sessions("review").last().unwrap().starts_with("code.sh ours tests theirs"));
    assert!(project.remote.file("main:ours").is_some() && project.remote.file("main:theirs").is_some());
}

#[test]
fn the_guards_table_is_in_the_body_and_a_later_job_is_held_to_the_same_guard() {
    let tester = r#"mkdir "$ORBI_OUT/guard"; cd "$ORBI_OUT/guard"; echo x >> "$NOTES/testers"
echo 'while read -r _; do echo "{\"expect\": true}"; done' > oracle.sh
cat > guard.yml <<'END'
generate: |
  echo '{"class": "issue", "input": "new"}'
  for n in {1..200}; do echo "{\"class\": \"kind-$((n % 10))\", \"input\": \"old-$n\"}"; done
observe: while read -r word; do [[ $(<code.sh) == *${word:1:3}* ]] && echo true || echo false; done
oracles: {one: . "$ORBI_GUARD/oracle.sh", two: bash "$ORBI_GUARD/oracle.sh"}
must_fix: [issue]
END"#;
    let project = Project::new();
    let mut harness: serde_json::Value = project.repo.read(".orbi/harnesses/h.yml").parse().unwrap();
    let script = format!("NOTES={}\n{tester}", project.repo.outside("notes").display());
    harness["tester"] = serde_json::json!({"agent": "command", "run": script, "rounds": 1});
    harness["guard"] = true.into();
    project.remote.push("main", ".orbi/harnesses/h.yml", &harness.to_string());
    let project = project.opened();
    project.remote.push(BRANCH, "theirs", "x\n");
    project.deliver().delivery("merged");
    assert_eq!(project.repo.read("../notes/testers"), "x\n");
    let body = project.github.world().issue(PULL).body.clone();
    assert!(
        body.contains("## Guard") && body.contains("| `issue` | 1 | 0 | 1 |") && body.contains("2 loops"),
        "{body}"
    );
}

#[test]
fn a_conflict_without_markers_blocks_and_leaves_the_branch_alone() {
    let project = Project::with(&format!(r"{FIX}; printf 'ours\0' > data; echo more >> old.txt"), APPROVE);
    let without_old = project.remote.push("main", "data", "base\0");
    project.remote.push("main", "old.txt", "old\n");
    let project = project.opened();
    let (remote, tip) = (&project.remote, project.remote.tip(BRANCH));
    let commit = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit-tree", "-m", "Remove", "-p"];
    let removal = remote.git(&[&commit[..], &["main", &format!("{without_old}^{{tree}}")]].concat());
    remote.git(&["update-ref", "refs/heads/main", &removal]);
    remote.push("main", "data", "theirs\0");
    project.deliver().delivery("blocked").says("`data`").says("`old.txt`");
    assert_eq!((remote.tip(BRANCH), project.session_counts(), project.merge_calls()), (tip, [1, 1], 0));
}

#[test]
fn so_does_one_with_a_push_while_the_agent_works() {
    let project = answering("CI fails", r"printf 'ours\0' > data").opened();
    fail_ci(&project);
    project.before("GET actions/jobs", |world| drop(world.remote().push(BRANCH, "data", "theirs\0")));
    project.deliver().delivery("blocked").says("pushed meanwhile, in data");
    assert_eq!(project.remote.file(&format!("{BRANCH}:data")).unwrap(), "theirs\0");
}
