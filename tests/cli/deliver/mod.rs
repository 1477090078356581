//! `orbi deliver`, against the fake GitHub and a real git remote.

mod around;
mod benchmark;
mod feedback;
mod gate;
mod people;
mod recovery;
mod whole;

use crate::support::delivery::Project;
use crate::support::github::{Ci, World};

impl Project {
    /// Delivers up to a pull request whose CI has not finished.
    fn opened(self) -> Self {
        self.github.world().ci = Ci::Running;
        self.deliver().delivery("waiting").says("CI is running");
        self.github.world().ci = Ci::Green;
        self
    }

    /// Does `action` just before the first request whose line starts with `line`.
    fn before(&self, line: &'static str, action: impl FnOnce(&mut World) + Send + 'static) {
        let mut action = Some(action);
        self.github.before_each(move |request, world| {
            action.take_if(|_| request.line().starts_with(line)).into_iter().for_each(|action| action(world));
            None
        });
    }

    /// How often the implementer and the reviewer have run.
    fn session_counts(&self) -> [usize; 2] {
        ["implement", "review"].map(|role| self.sessions(role).len())
    }

    fn merge_calls(&self) -> usize {
        self.github.writes().iter().filter(|line| line.ends_with("/merge")).count()
    }
}
