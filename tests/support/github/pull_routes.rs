//! The routes under `pulls`. A merge is refused only where GitHub would refuse an administrator's.

use serde_json::{Value, json};

use super::routes::page;
use super::{Reply, Request, World, shapes};

pub fn answer(world: &mut World, request: &Request, route: &[&str]) -> Option<Reply> {
    let Some((number, rest)) = route.split_first() else {
        return Some(if request.method == "GET" { list(world, request) } else { open(world, &request.body)? });
    };
    let number = number.parse().ok()?;
    let pull = world.issues.get(&number)?.pull.clone()?;
    Some(match (request.method.as_str(), rest) {
        ("GET", []) => Reply::new(200, whole(world, number)?),
        ("PATCH", []) => {
            request.body["body"].as_str()?.clone_into(&mut world.issue(number).body);
            Reply::new(200, whole(world, number)?)
        }
        ("GET", ["reviews"]) => page(world, request, pull.reviews.iter().map(shapes::review)),
        ("GET", ["comments"]) => page(world, request, pull.line_comments.iter().map(shapes::line_comment)),
        ("PUT", ["merge"]) => merge(world, number, &request.body),
        _ => return None,
    })
}

fn list(world: &World, request: &Request) -> Reply {
    // A fork that the same account owns has the same `OWNER:`.
    let branch = request.query["head"].split_once(':').unwrap().1;
    let from_branch = world.issues.values().rev().filter(|it| it.pull.as_ref().is_some_and(|it| it.branch == branch));
    page(world, request, from_branch.filter_map(shapes::pull))
}

fn open(world: &mut World, fields: &Value) -> Option<Reply> {
    let (branch, login) = (fields["head"].as_str()?, world.login.clone());
    let (Some(head), Some(base)) = (world.remote().tip(branch), world.remote().tip(fields["base"].as_str()?)) else {
        return Some(Reply::error(422, "Validation Failed"));
    };
    if !world.rules.workflows_open_pulls {
        return Some(Reply::error(403, "GitHub Actions is not permitted to create or approve pull requests."));
    }
    // GitHub refuses a second one from a branch. This takes it, so that a test sees the request.
    let number = world.open_pull(&login, branch, &base, &head);
    let issue = world.issue(number);
    (issue.title, issue.body) = (fields["title"].as_str()?.to_owned(), fields["body"].as_str()?.to_owned());
    Some(Reply::new(201, shapes::pull(issue)?))
}

fn whole(world: &mut World, number: u64) -> Option<Value> {
    let (mut shape, pull) = (shapes::pull(world.issue(number))?, world.pull(number).clone());
    if world.remote.is_none() || world.issue(number).closed {
        return Some(shape);
    }
    if world.slow_mergeability > 0 {
        world.slow_mergeability -= 1;
        return Some(shape);
    }
    let is_mergeable = world.remote().merged_tree(&pull.base, &pull.head).is_some();
    let lacks_approval = world.rules.needs_approval && pull.reviews.iter().all(|review| review.state != "APPROVED");
    let state = match () {
        () if !is_mergeable => "dirty",
        () if lacks_approval => "blocked",
        () => "clean",
    };
    (shape["mergeable"], shape["mergeable_state"]) = (json!(is_mergeable), json!(state));
    Some(shape)
}

fn merge(world: &mut World, number: u64, fields: &Value) -> Reply {
    let (pull, method) = (world.pull(number).clone(), fields["merge_method"].as_str().unwrap_or("merge"));
    if fields["sha"].as_str().is_some_and(|sha| sha != pull.head) {
        return Reply::error(409, "Head branch was modified. Review and try the merge again.");
    }
    let is_allowed = !world.rules.has_queue && !world.rules.forbidden_methods.contains(&method) && !pull.draft;
    match is_allowed.then(|| world.merge(number, method)).flatten() {
        Some(sha) => {
            Reply::new(200, json!({"sha": sha, "merged": true, "message": "Pull Request successfully merged"}))
        }
        None => Reply::error(405, "Pull Request is not mergeable"),
    }
}

impl World {
    /// Gives the new commit of `main`, and closes the issue that the pull request's body names.
    pub fn merge(&mut self, number: u64, method: &str) -> Option<String> {
        self.follow_branches();
        let (remote, pull) = (self.remote(), self.pull(number).clone());
        let tree = remote.merged_tree(&pull.base, &pull.head).filter(|_| !self.issue(number).closed)?;
        let parents = if method == "merge" { &["-p", &pull.base, "-p", &pull.head][..] } else { &["-p", &pull.base] };
        let commit = remote.git(&[&["commit-tree", "-m", method, &tree], parents].concat());
        remote.git(&["update-ref", "refs/heads/main", &commit]);
        (self.pull(number).merged, self.pull(number).queued, self.issue(number).closed) = (true, false, true);
        let body = self.issue(number).body.clone();
        if let Some((closed, _)) = body.strip_prefix("Closes #").and_then(|rest| rest.split_once('.')) {
            self.issue(closed.parse().unwrap()).closed = true;
        }
        Some(commit)
    }

    /// Moves each open pull request to where its branches are.
    pub(super) fn follow_branches(&mut self) {
        let Some(remote) = &self.remote else { return };
        let open = self.issues.values_mut().filter(|issue| !issue.closed).filter_map(|issue| issue.pull.as_mut());
        for pull in open.filter(|pull| !pull.from_fork) {
            if let Some((head, base)) = remote.tip(&pull.branch).zip(remote.tip(&pull.base_branch)) {
                (pull.head, pull.base) = (head, base);
            }
        }
    }
}
