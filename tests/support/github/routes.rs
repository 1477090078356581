//! Which code answers which request, and the routes about the repository as a whole.

use serde_json::{Value, json};

use super::{REPOSITORY, Reply, Request, World, ci_routes, issue_routes, pull_routes, shapes};

pub fn answer(world: &mut World, request: &Request) -> Reply {
    if world.read_only && request.is_write() {
        return Reply::error(403, "Resource not accessible by integration");
    }
    world.follow_branches();
    let parts: Vec<&str> = request.route().split('/').collect();
    let reply = match (request.method.as_str(), &parts[..]) {
        ("POST", ["graphql"]) => graphql(world, &request.body),
        _ if !request.path.starts_with(&format!("/repos/{REPOSITORY}")) => None,
        ("GET", ["collaborators", login, "permission"]) => {
            let permission = if world.writers.contains(*login) { "write" } else { "read" };
            Some(Reply::new(200, json!({"permission": permission, "role_name": permission, "user": null})))
        }
        ("GET", [""]) => Some(Reply::new(200, settings(world))),
        ("GET", ["rules", "branches", _]) => {
            Some(page(world, request, world.rules.linear_history.then(|| json!({"type": "required_linear_history"}))))
        }
        ("GET", ["actions", "permissions", "workflow"]) => {
            let allowed = world.rules.workflows_open_pulls;
            Some(Reply::new(
                200,
                json!({"default_workflow_permissions": "read", "can_approve_pull_request_reviews": allowed}),
            ))
        }
        ("GET", ["actions" | "commits", ..]) => ci_routes::answer(world, request, &parts),
        (_, ["issues", rest @ ..]) => issue_routes::answer(world, request, rest),
        (_, ["pulls", rest @ ..]) => pull_routes::answer(world, request, rest),
        _ => None,
    };
    reply.unwrap_or_else(|| Reply::error(404, "Not Found"))
}

/// The page of `items` that the request asks for. As on GitHub, the list of issues goes on only by a cursor.
pub fn page(world: &World, request: &Request, items: impl IntoIterator<Item = Value>) -> Reply {
    let number = |name, default| request.query.get(name).map_or(default, |value: &String| value.parse().unwrap());
    let place = if request.route() == "issues" { "after" } else { "page" };
    if place == "after" && number("page", 1) > 1 {
        return Reply::error(422, "Pagination with the page parameter is not supported for large datasets");
    }
    let (size, page) = (number("per_page", 30).min(world.page_size), number(place, 1));
    let mut rest = items.into_iter().skip(size * (page - 1));
    let reply = Reply::new(200, rest.by_ref().take(size).collect());
    let mut query = request.query.clone();
    query.insert(place.to_owned(), (page + 1).to_string());
    let next = reqwest::Url::parse_with_params(&format!("{}/api/v3{}", world.origin, request.path), query).unwrap();
    if rest.next().is_some() { reply.header("link", format!(r#"<{next}>; rel="next""#)) } else { reply }
}

fn settings(world: &World) -> Value {
    let mut settings = shapes::repository(1, REPOSITORY);
    let url = if world.serves_git { format!("{}/git", world.origin) } else { world.remote().url() };
    settings["clone_url"] = json!(url);
    for (method, key) in [("squash", "squash_merge"), ("merge", "merge_commit"), ("rebase", "rebase_merge")] {
        settings[format!("allow_{key}")] = json!(!world.rules.forbidden_methods.contains(&method));
    }
    settings
}

/// Knows orbi's few queries by a word of each.
fn graphql(world: &mut World, body: &Value) -> Option<Reply> {
    let (query, variables) = (body["query"].as_str()?, &body["variables"]);
    let number = variables["number"].as_u64().or_else(|| variables["id"].as_str()?.strip_prefix('N')?.parse().ok());
    let data = if query.contains("viewer") {
        json!({"viewer": {"login": world.login}})
    } else if query.contains("userContentEdits") {
        let edit = |(time, login): &(u64, String)| json!({"editedAt": shapes::time(*time), "editor": {"login": login}});
        let nodes: Value = world.issue(number?).edits.iter().rev().map(edit).collect();
        json!({"repository": {"it": {"userContentEdits": {"nodes": nodes}}}})
    } else if query.contains("isInMergeQueue") {
        let queued = world.pull(number?).queued;
        json!({"repository": {"it": {"isMergeQueueEnabled": world.rules.has_queue, "isInMergeQueue": queued}}})
    } else {
        let (pull, enters) = (world.pull(number?), query.contains("enqueuePullRequest"));
        if enters && variables["head"] != pull.head {
            return Some(Reply::new(200, json!({"data": null, "errors": [{"message": "The head has moved"}]})));
        }
        pull.queued = enters;
        json!({})
    };
    Some(Reply::new(200, json!({"data": data})))
}
