//! Who may start work, whose words reach the agent, and how people stop it.

use crate::support::Isolation;
use crate::support::delivery::*;
use crate::support::github::{MAINTAINER, World};

fn ask_again(project: &Project) {
    project.github.world().unlabel(ISSUE, MAINTAINER, "ai-blocked");
    project.github.world().label(ISSUE, MAINTAINER, "ai-ready");
}

#[test]
fn no_agent_starts_without_a_maintainers_label_on_this_very_text() {
    type Cause = fn(&mut World);
    let causes: [(&str, Cause); 4] = [
        ("write permission", |world| {
            world.unlabel(ISSUE, "triager", "ai-ready");
            world.label(ISSUE, "triager", "ai-ready");
        }),
        ("write permission", |world| {
            (world.issue(ISSUE).labels, world.issue(ISSUE).events) = Default::default();
            world.label(ISSUE, "triager", "ai-in-progress");
        }),
        ("edited by someone else", |world| world.edit(ISSUE, "reporter", "Something else.")),
        ("edited by someone else", |world| world.rename(ISSUE, "reporter", "Something else")),
    ];
    let project = Project::new();
    for (why, cause) in causes {
        cause(&mut project.github.world());
        project.deliver().delivery("blocked").says(why);
        assert_eq!((project.labels().as_str(), project.session_counts()), ("ai-blocked", [0, 0]));
        ask_again(&project);
    }
    project.github.world().edit(ISSUE, MAINTAINER, "In the maintainer's own words.");
    project.deliver().delivery("merged");
    assert!(project.sessions("implement")[0].contains("In the maintainer's own words."));
}

#[test]
fn only_maintainers_comments_and_reviews_reach_the_agent_or_hold_the_merge() {
    let project = Project::new().opened();
    let mut world = project.github.world();
    for author in ["stranger", MAINTAINER] {
        world.comment(ISSUE, author, &format!("one by {author}"));
        world.comment(PULL, author, &format!("two by {author}"));
        world.comment_on_line(PULL, author, &format!("three by {author}"));
        world.review(PULL, author, "CHANGES_REQUESTED", &format!("four by {author}"));
    }
    drop(world);
    project.deliver().delivery("waiting");
    for prompt in [&project.sessions("implement")[1], &project.sessions("review")[1]] {
        assert!(["one", "two", "three", "four"].iter().all(|it| prompt.contains(&format!("{it} by {MAINTAINER}"))));
        assert!(!prompt.contains("by stranger") && !prompt.contains("**orbi:**"), "{prompt}");
    }
    project.github.world().review(PULL, MAINTAINER, "APPROVED", "");
    project.deliver().delivery("merged");
}

#[test]
fn closing_the_issue_or_taking_the_label_off_just_before_the_merge_stops_it() {
    let causes: [fn(&mut World); 2] =
        [|world| world.issue(ISSUE).closed = true, |world| world.issue(ISSUE).labels.clear()];
    for cause in causes {
        let project = Project::new();
        project.before("GET commits", cause);
        project.deliver().delivery("dropped");
        assert_eq!((project.labels().as_str(), project.merge_calls()), ("", 0));
    }
}

#[test]
fn a_closed_pull_request_blocks_and_the_label_opens_another() {
    let project = Project::new().opened();
    project.github.world().comment(PULL, MAINTAINER, "Try another way.");
    project.github.world().issue(PULL).closed = true;
    project.deliver().delivery("blocked").says("closed unmerged");
    ask_again(&project);
    assert_eq!(project.deliver().delivery("merged").json()["deliveries"][0]["pull_request"], 3);
    assert!(project.sessions("implement")[1].contains("Try another way."));
}

#[test]
fn a_reopened_issue_starts_from_the_base_again() {
    let project = Project::with("echo x >> tries", APPROVE);
    project.deliver().delivery("merged");
    project.remote.push("main", "tries", "y\n");
    project.github.world().issue(ISSUE).closed = false;
    ask_again(&project);
    project.deliver().delivery("merged");
    assert_eq!((project.remote.file("main:tries").unwrap().as_str(), project.labels().as_str()), ("y\nx", "ai-merged"));
}

#[test]
fn an_agent_that_changes_nothing_opens_nothing() {
    let project = Project::with("true", APPROVE);
    project.deliver().delivery("blocked").says("changed nothing");
    assert_eq!((project.remote.tip(BRANCH), project.github.world().issues.len()), (None, 1));
}

#[test]
fn only_a_maintainers_ai_ready_brings_back_a_stopped_delivery() {
    let project = Project::new();
    // Before the label is taken off, and after.
    project.github.world().label(ISSUE, "triager", "ai-in-progress");
    project.github.world().unlabel(ISSUE, MAINTAINER, "ai-ready");
    project.deliver().delivery("dropped");
    project.github.world().label(ISSUE, "triager", "ai-in-progress");
    project.deliver().delivery("dropped");
    assert_eq!((project.labels().as_str(), project.session_counts()), ("", [0, 0]));

    ask_again(&project);
    let project = project.opened();
    project.github.world().unlabel(ISSUE, MAINTAINER, "ai-pr-opened");
    project.deliver().delivery("dropped");
    assert!(project.comment().contains("was stopped"), "{}", project.comment());
    project.github.world().label(ISSUE, "triager", "ai-pr-opened");
    project.deliver().delivery("dropped");
    assert_eq!(project.merge_calls(), 0);
    ask_again(&project);
    project.deliver().delivery("merged");
}

#[test]
fn a_verdict_holds_for_one_text_of_the_issue_even_if_it_is_rewritten_at_the_last_moment() {
    let project = Project::new().opened();
    project.before("GET commits", |world| world.edit(ISSUE, MAINTAINER, "Another wish."));
    project.deliver().delivery("merged");
    for role in ["implement", "review"] {
        assert!(project.sessions(role)[1].contains("Another wish."));
    }
}

#[test]
fn only_a_maintainer_lifts_a_pause() {
    let project = Project::configured(Isolation::Copy, "merge: true, pause: [hold]", FIX, APPROVE).opened();
    for (number, label) in [(ISSUE, "ai-blocked"), (PULL, "hold")] {
        project.github.world().label(number, MAINTAINER, label);
        // At the last moment, so that the issue's history still shows the label.
        project.before("GET commits", move |world| assert!(world.unlabel(number, "triager", label)));
        project.deliver().delivery("paused").says("Still paused");
        project.github.world().label(number, "triager", label);
        project.github.world().unlabel(number, "triager", label);
        project.deliver().delivery("paused").says(&format!("`{label}` was not taken off"));
        project.github.world().label(number, MAINTAINER, label);
        project.github.world().unlabel(number, MAINTAINER, label);
    }
    assert_eq!(project.merge_calls(), 0);
    project.deliver().delivery("merged");
}

#[test]
fn a_pause_that_was_gone_when_a_maintainer_asked_holds_nothing() {
    let project = Project::new();
    let mut world = project.github.world();
    world.label(ISSUE, MAINTAINER, "ai-blocked");
    world.unlabel(ISSUE, "triager", "ai-blocked");
    world.unlabel(ISSUE, "triager", "ai-ready");
    world.label(ISSUE, MAINTAINER, "ai-ready");
    drop(world);
    project.deliver().delivery("merged");
}
