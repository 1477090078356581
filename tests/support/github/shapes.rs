//! The fake's state as JSON, with every field that GitHub's API description requires.

use serde_json::{Value, json};

use super::world::{Event, Review};
use super::{Comment, Issue, REPOSITORY};

pub const URL: &str = "https://github.example/x";

/// The time of the thing with this id.
pub fn time(id: u64) -> String {
    jiff::Timestamp::from_second(1_700_000_000 + id as i64).unwrap().to_string()
}

/// `object`, with `value` in each of the fields that `names` lists and it lacks.
pub fn with(mut object: Value, names: &str, value: Value) -> Value {
    for name in names.split_whitespace() {
        object.as_object_mut().unwrap().entry(name).or_insert(value.clone());
    }
    object
}

/// `object`, with an id, `url`, and `NAME_url` for each of `links`.
pub fn resource(id: u64, object: Value, links: &str) -> Value {
    let names: String = links.split_whitespace().map(|name| format!("{name}_url ")).collect();
    let object = with(with(object, "id", json!(id)), "node_id", json!(format!("N{id}")));
    with(with(object, &(names + "url"), json!(URL)), "created_at updated_at", json!(time(id)))
}

pub fn hrefs(names: &str) -> Value {
    with(json!({}), names, json!({"href": URL}))
}

pub fn user(login: &str) -> Value {
    let kind = if login.ends_with("[bot]") { "Bot" } else { "User" };
    let links =
        "avatar events followers following gists html organizations received_events repos starred subscriptions";
    resource(1, json!({"login": login, "type": kind, "gravatar_id": null, "site_admin": false}), links)
}

pub fn repository(id: u64, full_name: &str) -> Value {
    let (owner, name) = full_name.split_once('/').unwrap();
    let links = "archive assignees blobs branches clone collaborators comments commits compare contents contributors \
        deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment issue_events \
        issues keys labels languages merges milestones notifications pulls releases ssh stargazers statuses \
        subscribers subscription svn tags teams trees";
    let counts = "forks forks_count network_count open_issues open_issues_count size stargazers_count \
        subscribers_count watchers watchers_count";
    let flags = "archived disabled fork has_discussions has_downloads has_pages has_projects has_wiki private";
    let known = json!({"name": name, "full_name": full_name, "owner": user(owner), "default_branch": "main",
        "has_issues": true, "pushed_at": time(0)});
    let known = with(known, "description homepage language license mirror_url", Value::Null);
    resource(id, with(with(known, counts, json!(0)), flags, json!(false)), links)
}

pub fn labels(issue: &Issue) -> Value {
    let label = |name| {
        let known = json!({"name": name, "description": "", "color": "ededed", "default": false});
        resource(1, with(known, "archived_at archived_by", Value::Null), "")
    };
    issue.labels.iter().map(label).collect()
}

pub fn issue(issue: &Issue) -> Value {
    let mut known = json!({"number": issue.number, "title": issue.title, "user": user(&issue.author),
        "body": Some(&issue.body).filter(|body| !body.is_empty()), "labels": labels(issue),
        "state": if issue.closed { "closed" } else { "open" }, "locked": false, "comments": 0,
        "author_association": "NONE"});
    if issue.pull.is_some() {
        known["pull_request"] = with(json!({}), "url html_url diff_url patch_url", json!(URL));
    }
    let known = with(known, "assignee closed_at milestone", Value::Null);
    resource(issue.number, known, "comments events html labels repository")
}

pub fn event(event: &Event) -> Value {
    let mut known = json!({"event": event.kind, "actor": user(&event.actor)});
    match event.kind {
        "renamed" => known["rename"] = json!({"from": "", "to": event.subject}),
        _ => known["label"] = json!({"name": event.subject, "color": "ededed"}),
    }
    resource(event.id, with(known, "commit_id commit_url performed_via_github_app", Value::Null), "")
}

pub fn workflow_run(id: u64, pull: &super::Pull) -> Value {
    let own = repository(1, REPOSITORY);
    let known = json!({"event": "pull_request", "head_branch": pull.branch, "head_sha": pull.head, "repository": own,
        "head_repository": if pull.from_fork { repository(2, "stranger/widgets") } else { own.clone() },
        "run_number": id, "workflow_id": 1, "path": ".github/workflows/orbi.yml", "display_title": "A change",
        "status": "completed", "conclusion": "success", "pull_requests": [], "head_commit": null});
    resource(id, known, "artifacts cancel check_suite html jobs logs rerun workflow")
}

pub fn comment(comment: &Comment) -> Value {
    resource(comment.id, json!({"user": user(&comment.author), "body": comment.body}), "html issue")
}

pub fn pull(of: &Issue) -> Option<Value> {
    let pull = of.pull.as_ref()?;
    let side = |branch: &str, sha: &str, fork: bool| {
        let repo = if fork { repository(2, "stranger/widgets") } else { repository(1, REPOSITORY) };
        json!({"label": branch, "ref": branch, "sha": sha, "user": repo["owner"], "repo": repo})
    };
    let mut known = issue(of);
    known.as_object_mut()?.remove("pull_request");
    known["html_url"] = json!(format!("https://github.example/{REPOSITORY}/pull/{}", of.number));
    known["head"] = side(&pull.branch, &pull.head, pull.from_fork);
    known["base"] = side(&pull.base_branch, &pull.base, false);
    known["_links"] = hrefs("comments commits html issue review_comment review_comments self statuses");
    known["draft"] = json!(pull.draft);
    known["merged"] = json!(pull.merged);
    known["merged_at"] = json!(pull.merged.then(|| time(0)));
    known["mergeable_state"] = json!("unknown");
    let known = with(known, "additions changed_files commits deletions review_comments", json!(0));
    let known = with(known, "auto_merge merge_commit_sha mergeable merged_by", Value::Null);
    let known = with(known, "maintainer_can_modify", json!(false));
    Some(resource(of.number, known, "commits diff issue patch review_comment review_comments statuses"))
}

pub fn review(review: &Review) -> Value {
    let known = json!({"user": user(&review.author), "body": review.body, "state": review.state, "commit_id": null,
        "author_association": "NONE", "_links": hrefs("html pull_request")});
    resource(review.id, known, "html pull_request")
}

pub fn line_comment(comment: &Comment) -> Value {
    let known = json!({"user": user(&comment.author), "body": comment.body, "path": "code.sh", "line": 1,
        "pull_request_review_id": null, "author_association": "NONE", "_links": hrefs("html pull_request self")});
    resource(comment.id, with(known, "commit_id diff_hunk original_commit_id", json!("")), "html pull_request")
}
