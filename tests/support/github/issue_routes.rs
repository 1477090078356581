//! The routes under `issues`.

use super::routes::page;
use super::{Reply, Request, World, shapes};

pub fn answer(world: &mut World, request: &Request, route: &[&str]) -> Option<Reply> {
    let text = request.body["body"].as_str().unwrap_or_default();
    if text.chars().count() > 65_536 {
        return Some(Reply::error(422, "Body is too long (maximum is 65536 characters)"));
    }
    match (request.method.as_str(), route) {
        ("GET", []) => {
            let issues = world.issues.values().filter(|issue| issue.labels.contains(&request.query["labels"]));
            let issues = issues.filter(|issue| !issue.closed || request.query["state"] == "all");
            Some(page(world, request, issues.map(shapes::issue)))
        }
        ("PATCH", ["comments", id]) => {
            let comment = world.comments.iter_mut().find(|comment| comment.id.to_string() == *id)?;
            text.trim_end().clone_into(&mut comment.body);
            Some(Reply::new(200, shapes::comment(comment)))
        }
        (_, [number, rest @ ..]) => one_issue(world, request, number.parse().ok()?, rest),
        _ => None,
    }
}

fn one_issue(world: &mut World, request: &Request, number: u64, route: &[&str]) -> Option<Reply> {
    let (issue, login) = (world.issues.get(&number)?, world.login.clone());
    Some(match (request.method.as_str(), route) {
        ("GET", []) => Reply::new(200, shapes::issue(issue)),
        ("GET", ["events"]) => page(world, request, issue.events.iter().map(shapes::event)),
        ("GET", ["comments"]) => page(world, request, world.comments_on(number).iter().map(shapes::comment)),
        ("POST", ["comments"]) => {
            world.comment(number, &login, request.body["body"].as_str()?);
            Reply::new(201, shapes::comment(world.comments.last()?))
        }
        ("POST", ["labels"]) => {
            for label in request.body["labels"].as_array()? {
                world.label(number, &login, label.as_str()?);
            }
            Reply::new(200, shapes::labels(world.issue(number)))
        }
        ("DELETE", ["labels", label]) => {
            world.unlabel(number, &login, label).then(|| Reply::new(200, shapes::labels(world.issue(number))))?
        }
        _ => return None,
    })
}
