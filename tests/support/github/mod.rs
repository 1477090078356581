//! A stateful GitHub on loopback, for one repository. It records every request, and a test can step in before each.

mod ci_routes;
mod issue_routes;
mod pull_routes;
mod remote;
mod routes;
mod server;
mod shapes;
mod world;

use std::sync::{Arc, Mutex, MutexGuard};

pub use ci_routes::{Ci, DELIVERING_WORKFLOW};
pub use remote::Remote;
pub use server::{Exchange, Fault, Reply, Request};
pub use world::{Comment, Issue, Pull, World};

pub const REPOSITORY: &str = "acme/widgets";
pub const TOKEN: &str = "dummy-github-token";
/// Whose token it is.
pub const BOT: &str = "github-actions[bot]";
/// Has write permission. Anyone else has read permission.
pub const MAINTAINER: &str = "maintainer";

pub struct FakeGitHub {
    world: Arc<Mutex<World>>,
    server: server::Running,
}

impl FakeGitHub {
    pub fn start() -> Self {
        let world = Arc::new(Mutex::new(World::new()));
        let server = server::start(world.clone());
        world.lock().unwrap().origin = format!("http://{}", server.address);
        Self { world, server }
    }

    /// The state, to arrange or to inspect. The server waits while this is held.
    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// The variables that point orbi here. The address has the form of an Enterprise Server's.
    pub fn env(&self) -> [(&'static str, String); 3] {
        [
            ("GITHUB_API_URL", format!("{}/api/v3", self.world().origin)),
            ("GITHUB_TOKEN", TOKEN.to_owned()),
            ("GITHUB_REPOSITORY", REPOSITORY.to_owned()),
        ]
    }

    /// Runs `hook` before each request, in place of an earlier hook.
    pub fn before_each(&self, hook: impl FnMut(&Request, &mut World) -> Option<Fault> + Send + 'static) {
        self.world().hook = Some(Box::new(hook));
    }

    /// Each request so far that was not a read, such as `POST issues/1/comments`.
    pub fn writes(&self) -> Vec<String> {
        let world = self.world();
        world.exchanges.iter().map(|it| &it.request).filter(|it| it.is_write()).map(Request::line).collect()
    }
}

impl super::Orbi {
    pub fn on(mut self, github: &FakeGitHub) -> Self {
        self.command.envs(github.env());
        self
    }
}
