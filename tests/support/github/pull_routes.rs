//! The routes under `pulls`.

use super::{Reply, Request, World, shapes};

pub fn answer(world: &mut World, request: &Request, route: &[&str]) -> Option<Reply> {
    match (request.method.as_str(), route) {
        ("GET", [number]) => Some(Reply::new(200, shapes::pull(world.issues.get(&number.parse().ok()?)?)?)),
        _ => None,
    }
}
