//! `check` through the action under `act`, on a depth-1 checkout of a pull request's test merge.

use serde_json::{Value, json};

use crate::act::{GitHub, Job};
use crate::action::project;
use crate::support::github::{FakeGitHub, MAINTAINER, REPOSITORY};
use crate::support::{BINARY, Repo};

const GAP: &str = "-\n-\n-\n-\n-\n-\n-\n-\n";

struct PullRequest {
    origin: Repo,
    api: FakeGitHub,
    github: GitHub,
}

impl PullRequest {
    /// `edit` makes the branch `topic`, and `main` then moves on.
    fn open(origin: Repo, edit: impl FnOnce(&Repo) -> &Repo) -> Self {
        origin.git(&["checkout", "--quiet", "-b", "topic"]);
        edit(&origin).commit_config().git(&["checkout", "--quiet", "main"]);
        origin.write("later", "").commit("later").checkout("main").git(&["merge", "--quiet", "--no-edit", "topic"]);
        origin.git(&["update-ref", "refs/pull/1/merge", "HEAD"]);
        origin.git(&["checkout", "--quiet", "main"]);
        let api = FakeGitHub::start();
        api.world().open_pull("author", "topic", &origin.id("main"), &origin.id("topic"));
        Self { origin, api, github: GitHub::new() }
    }

    fn job(&self) -> Job {
        self.api.world().run_workflow(1);
        let head = json!({"sha": self.origin.id("topic"), "ref": "topic", "repo": {"full_name": REPOSITORY}});
        let base = json!({"sha": self.origin.id("main"), "ref": "main"});
        let payload = json!({"number": 1, "pull_request": {"number": 1, "base": base, "head": head}});
        self.github.pull_request_job(&self.origin, payload, &self.api, json!({"binary": BINARY}))
    }

    #[track_caller]
    fn comment(&self) -> String {
        let [comment] = &self.api.world().comments_on(1)[..] else { panic!("there is one comment") };
        comment.body.clone()
    }
}

#[test]
fn with_no_tasks_the_change_is_the_task_and_its_unpinned_hunk_is_annotated() {
    let origin = project();
    let config = origin.read(".orbi/config.yml").replace("probes: off", "probes: warn");
    origin.remove(".orbi/tasks").write(".orbi/config.yml", config);
    origin.write("words", format!("one two\n{GAP}end\n")).commit_config();
    let pull = PullRequest::open(origin, |repo| {
        repo.write("words", format!("one two three\n{GAP}untested\n")).append("tests/run", "grep -q three words\n")
    });

    let job = pull.job().green();
    let change = &job.report()["tasks"][0];
    assert_eq!(json!([change["name"], change["calibrated"]]), json!(["(change)", true]));
    let place = |warning: &Value| json!([warning["kvPairs"]["file"], warning["kvPairs"]["line"]]);
    assert!(job.commands("warning").iter().any(|warning| place(warning) == json!(["words", "10"])), "{}", job.log);
    assert!(pull.comment().contains("+untested"));
}

#[test]
fn weakening_is_red_until_a_maintainer_sets_the_label() {
    let pull = PullRequest::open(project(), |repo| {
        repo.write(".orbi/tasks/sound.yml", repo.read(".orbi/tasks/sound.yml").replace("bad: [partial]", ""))
    });
    let job = pull.job().red();
    assert_eq!(job.commands("error")[0]["kvPairs"]["file"], ".orbi/tasks/sound.yml");
    assert!(pull.comment().contains("-bad: [partial]"));

    pull.api.world().label(1, MAINTAINER, "orbi-accept-weaker");
    let warnings = pull.job().green().commands("warning");
    assert!(warnings.iter().any(|warning| warning["arg"].as_str().unwrap().contains("removes the known-bad")));
    assert!(pull.comment().contains("Accepted by `maintainer`"));
}
