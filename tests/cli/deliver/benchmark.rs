//! The jobs that `benches/section_deliver.py` times. They are here because the fake GitHub is.

use std::time::Instant;

use serde_json::{Value, json};

use crate::support::delivery::*;
use crate::support::github::{Ci, MAINTAINER, REPOSITORY};
use crate::support::{Isolation, Orbi, Output};

/// Runs the binary `ORBI_BENCH_BINARY` on a new runner, and gives the seconds that it took.
fn job(project: &Project, event: &str, payload: Value, args: &[&str]) -> (f64, Output) {
    let runner = project.runner();
    std::fs::write(runner.outside("event.json"), payload.to_string()).unwrap();
    let orbi = Orbi::new(runner.command(&std::env::var("ORBI_BENCH_BINARY").unwrap())).on(&project.github);
    let orbi = orbi.env("GITHUB_EVENT_NAME", event).env("GITHUB_EVENT_PATH", runner.outside("event.json"));
    let started = Instant::now();
    let output = orbi.args(&["deliver", "--format=json", "--unsealed"]).args(args).run().exits(0);
    (started.elapsed().as_secs_f64(), output)
}

/// Prints a line of JSON for a job that must leave its last delivery in `state`.
fn measure(project: &Project, name: &str, event: &str, payload: Value, state: Option<&str>) {
    let counts = || {
        let world = project.github.world();
        (world.exchanges.len(), world.git_contacts)
    };
    let (before, (seconds, output), after) = (counts(), job(project, event, payload, &[]), counts());
    assert_eq!(output.json()["deliveries"].as_array().unwrap().last().and_then(|it| it["state"].as_str()), state);
    let (requests, git) = (after.0 - before.0, after.1 - before.1);
    println!("MEASURED {}", json!({"job": name, "seconds": seconds, "requests": requests, "git": git}));
}

fn jobs(files: usize, comments: usize, waiting: usize) {
    let implementer = r#"echo x > "file-$RANDOM$RANDOM"; word=w$RANDOM; echo "old $word" | tee code.sh > tests/words"#;
    let project = Project::configured(Isolation::Auto, "merge: true", implementer, APPROVE);
    for file in 0..files {
        project.repo.write(format!("src/{}/{file}.txt", file % 40), format!("{file}\n"));
    }
    project.repo.commit_config().git(&["push", "--quiet", &project.remote.url(), "main"]);
    let mut world = project.github.world();
    world.serves_git = true;
    for comment in 0..comments {
        world.comment(ISSUE, &format!("reader-{}", comment % 100), "The same here.");
    }
    let idle = world.open_issue("reporter", "A question", "");
    let others: Vec<_> = (0..waiting).map(|_| world.open_issue("reporter", "Another", "")).collect();
    drop(world);

    let about = |number: u64| json!({"issue": {"number": number}});
    measure(&project, "From the label to the merge", "issues", about(ISSUE), Some("merged"));
    measure(&project, "An issue's event, with nothing to do", "issues", about(idle), None);
    measure(&project, "The hourly job, with nothing to do", "schedule", json!({}), None);

    project.github.world().ci = Ci::Running;
    others.iter().for_each(|&number| project.github.world().label(number, MAINTAINER, "ai-ready"));
    job(&project, "schedule", json!({}), &["--wait=0s"]);
    measure(&project, "The hourly job, while deliveries wait", "schedule", json!({}), Some("waiting"));

    let branch = format!("orbi/issue-{}", others.last().unwrap());
    project.github.world().ci_of.insert(project.remote.tip(&branch).unwrap(), Ci::Green);
    let run = json!({"head_branch": branch, "head_repository": {"full_name": REPOSITORY}});
    let payload = json!({"workflow_run": run, "repository": {"full_name": REPOSITORY}});
    measure(&project, "From the end of CI to the merge", "workflow_run", payload, Some("merged"));
}

#[test]
#[ignore = "`benches/run deliver` runs it"]
fn small() {
    jobs(1, 0, 1);
}

#[test]
#[ignore = "`benches/run deliver` runs it"]
fn large() {
    jobs(2000, 300, 5);
}
