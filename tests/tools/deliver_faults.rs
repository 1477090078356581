//! Each kind of fault before each request of a delivery in turn, with every exchange held to GitHub's description.

use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::openapi::assert_described;
use crate::support::delivery::*;
use crate::support::github::{Ci, Exchange, Fault, MAINTAINER, Reply, World};

/// The requests of a delivery that nothing disturbs.
static CALLS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let project = Project::new();
    project.deliver().delivery("merged");
    project.github.world().exchanges.iter().map(|it| it.request.line()).collect()
});

/// Whether a fault before this call comes before the last request of a kind that leads up to the merge.
fn is_seen_by(line: &str, call: usize) -> bool {
    let merge = CALLS.iter().position(|it| it.starts_with("PUT")).unwrap();
    call <= CALLS[..merge].iter().rposition(|it| it.ends_with(line)).unwrap()
}

/// Runs `case` for the number of each call, on a new project, and checks what must hold at the end of every delivery.
fn for_each_call(case: impl Fn(&Project, usize) + Sync) {
    let next = AtomicUsize::new(0);
    let work = || {
        for call in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&it| it < CALLS.len()) {
            println!("before call {call}, {}", CALLS[call]);
            let project = Project::new();
            case(&project, call);
            assert_delivered_once(&project);
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(work);
        work();
    });
}

fn inject(project: &Project, call: usize, mut fault: impl FnMut(&mut World) -> Option<Fault> + Send + 'static) {
    project.github.before_each(move |_, world| (world.exchanges.len() == call).then(|| fault(world)).flatten());
}

fn assert_delivered_once(project: &Project) {
    assert!(project.is_merged(), "the work is lost");
    assert!(project.labels().contains("ai-merged") && !project.labels().contains("ai-p"), "{}", project.labels());
    assert!(project.comment().contains("is merged"));
    assert_described(&project.github);
    let world = project.github.world();
    assert_eq!(world.issues.len(), 2, "one issue and one pull request");
    for (index, _) in world.exchanges.iter().enumerate().filter(|(_, it)| it.request.method == "PUT") {
        assert_allowed(&world.exchanges[..=index]);
    }
}

/// Judges a merge call, the last of `exchanges`, by the replies alone.
fn assert_allowed(exchanges: &[Exchange]) {
    let (merge, earlier) = exchanges.split_last().unwrap();
    let head = merge.request.body["sha"].as_str().unwrap();
    let since_a_write = &earlier[earlier.iter().rposition(|it| it.request.is_write()).unwrap() + 1..];
    let last = |line: &str| {
        let read = since_a_write.iter().rfind(|it| it.request.line() == line && !it.injected);
        &read.unwrap_or_else(|| panic!("no fresh {line}")).reply.body
    };
    let list = |value: &Value| value.as_array().unwrap().clone();
    let (issue, pull) = (last("GET issues/1"), last("GET pulls/2"));
    for side in [issue, pull] {
        assert!(side["state"] == "open" && list(&side["labels"]).iter().all(|label| label["name"] != "ai-blocked"));
    }
    assert!(pull["head"]["sha"] == head && pull["mergeable"] == true);
    let runs = list(&last(&format!("GET commits/{head}/check-runs"))["check_runs"]);
    assert!(!runs.is_empty() && runs.iter().all(|run| run["conclusion"] == "success"));
}

#[test]
fn a_crash_is_resumed_to_the_end_on_another_runner() {
    for_each_call(|project, call| {
        let (runner, pid) = (project.runner(), Arc::new(OnceLock::new()));
        let victim = pid.clone();
        inject(project, call, move |_| {
            kill_process(*victim.wait(), Signal::KILL).unwrap();
            Some(Fault::Instead(Reply::error(500, "Nobody reads this")))
        });
        let mut job = project.command(&runner).args(&["--issue", "1"]).command;
        let mut job = job.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        pid.set(Pid::from_child(&job)).unwrap();
        assert_eq!(job.wait().unwrap().code(), None);
        project.command(&project.runner()).run().delivery("merged");
        assert_eq!(project.labels(), "ai-merged");
        assert_eq!([project.sessions("implement").len(), project.sessions("review").len()], [1, 1]);
    });
}

#[test]
fn a_502_after_the_request_took_effect_repeats_no_write() {
    for_each_call(|project, call| {
        inject(project, call, |_| Some(Fault::LostReply));
        project.deliver().delivery("merged");
        let undisturbed: Vec<_> =
            CALLS.iter().filter(|it| !it.starts_with("GET") && !it.ends_with("graphql")).collect();
        assert_eq!(project.github.writes().iter().collect::<Vec<_>>(), undisturbed);
    });
}

#[test]
fn a_pause_label_stops_the_merge_until_it_is_lifted() {
    for_each_call(|project, call| {
        inject(project, call, |world| {
            world.label(ISSUE, MAINTAINER, "ai-blocked");
            None
        });
        let job = project.deliver();
        assert!(project.labels().contains("ai-blocked"));
        if is_seen_by("GET issues/1", call) {
            job.delivery("paused");
            assert!(!project.is_merged());
            project.github.world().unlabel(ISSUE, MAINTAINER, "ai-blocked");
            project.deliver().delivery("merged");
        }
        assert_eq!(project.sessions("implement").len(), 1);
    });
}

#[test]
fn a_new_push_is_kept_and_never_merged_unreviewed() {
    for_each_call(|project, call| {
        inject(project, call, |world| {
            let remote = world.remote();
            remote.push(if remote.tip(BRANCH).is_some() { BRANCH } else { "main" }, "theirs", "x\n");
            None
        });
        if project.deliver().exits(0).json()["deliveries"][0]["state"] == "waiting" {
            project.deliver().delivery("merged");
        }
        let merged = project.remote.git(&["diff", "--name-only", "main~", "main"]);
        assert!(
            !merged.contains("theirs")
                || project.sessions("review").last().unwrap().starts_with("code.sh tests theirs")
        );
        let is_before_merge = CALLS[call..].iter().any(|it| it.starts_with("PUT"));
        assert!(project.remote.file(&format!("{}:theirs", if is_before_merge { "main" } else { BRANCH })).is_some());
    });
}

#[test]
fn red_ci_stops_the_merge_until_it_is_green() {
    for_each_call(|project, call| {
        inject(project, call, |world| {
            world.ci = Ci::Red;
            None
        });
        let job = project.deliver();
        if is_seen_by("/check-runs", call) {
            job.delivery("waiting").says("CI fails");
            assert!(!project.is_merged());
            project.github.world().ci = Ci::Green;
            project.deliver().delivery("merged");
        }
    });
}
