//! Which code answers which request, and the routes about the repository as a whole.

use serde_json::{Value, json};

use super::{REPOSITORY, Reply, Request, World, issue_routes, pull_routes};

pub fn answer(world: &mut World, request: &Request) -> Reply {
    if world.read_only && request.is_write() {
        return Reply::error(403, "Resource not accessible by integration");
    }
    let parts: Vec<&str> = request.route().split('/').collect();
    let reply = match (request.method.as_str(), &parts[..]) {
        ("POST", ["graphql"]) => Some(graphql(world)),
        _ if !request.path.starts_with(&format!("/repos/{REPOSITORY}")) => None,
        ("GET", ["collaborators", login, "permission"]) => {
            let permission = if world.writers.contains(*login) { "write" } else { "read" };
            Some(Reply::new(200, json!({"permission": permission, "role_name": permission, "user": null})))
        }
        ("GET", ["actions", "runs"]) => Some(workflow_runs(world, request)),
        (_, ["issues", rest @ ..]) => issue_routes::answer(world, request, rest),
        (_, ["pulls", rest @ ..]) => pull_routes::answer(world, request, rest),
        _ => None,
    };
    reply.unwrap_or_else(|| Reply::error(404, "Not Found"))
}

/// The page of `items` that the request asks for.
pub fn page(world: &World, request: &Request, items: impl IntoIterator<Item = Value>) -> Reply {
    let number = |name, default| request.query.get(name).map_or(default, |value: &String| value.parse().unwrap());
    let (size, page) = (number("per_page", 30).min(world.page_size), number("page", 1));
    let mut rest = items.into_iter().skip(size * (page - 1));
    let reply = Reply::new(200, rest.by_ref().take(size).collect());
    let next = format!(r#"<{}/api/v3{}?page={}>; rel="next""#, world.origin, request.path, page + 1);
    if rest.next().is_some() { reply.header("link", next) } else { reply }
}

fn workflow_runs(world: &World, request: &Request) -> Reply {
    let on_branch =
        world.workflow_runs.iter().rev().filter(|(_, pull)| request.query.get("branch") == Some(&pull.branch));
    let runs: Vec<_> = on_branch.map(|(id, pull)| super::shapes::workflow_run(*id, pull)).collect();
    let (total, reply) = (runs.len(), page(world, request, runs));
    Reply { body: json!({"total_count": total, "workflow_runs": reply.body}), ..reply }
}

fn graphql(world: &World) -> Reply {
    Reply::new(200, json!({"data": {"viewer": {"login": world.login}}}))
}
