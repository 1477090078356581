//! What the fake knows, and what people can do to it.

use std::collections::{BTreeMap, BTreeSet};

use super::{BOT, Ci, Exchange, Fault, MAINTAINER, Remote, Request};

type Hook = Box<dyn FnMut(&Request, &mut World) -> Option<Fault> + Send>;

#[derive(Default)]
pub struct World {
    /// Pull requests too.
    pub issues: BTreeMap<u64, Issue>,
    pub comments: Vec<Comment>,
    /// Who has write permission.
    pub writers: BTreeSet<String>,
    /// Whose token orbi holds.
    pub login: String,
    /// Every write gets a 403, as with the token of a fork's pull request.
    pub read_only: bool,
    /// The most that one page holds.
    pub page_size: usize,
    pub exchanges: Vec<Exchange>,
    pub remote: Option<Remote>,
    /// git is told the server's own address, which takes only the token.
    pub serves_git: bool,
    /// How often git has begun to talk to that address.
    pub git_contacts: usize,
    pub token_has_expired: bool,
    pub rules: Rules,
    /// On each commit that `ci_of` lacks.
    pub ci: Ci,
    pub ci_of: BTreeMap<String, Ci>,
    /// On every commit: the state of each context.
    pub statuses: BTreeMap<&'static str, &'static str>,
    /// The delivering workflow has an unfinished run on every commit.
    pub delivers_on_head: bool,
    /// For how many more reads mergeability is unknown.
    pub slow_mergeability: u32,
    pub(super) workflow_runs: Vec<(u64, Pull)>,
    pub(super) origin: String,
    pub(super) hook: Option<Hook>,
    clock: u64,
}

#[derive(Default)]
pub struct Rules {
    pub forbidden_methods: Vec<&'static str>,
    pub linear_history: bool,
    pub needs_approval: bool,
    pub has_queue: bool,
    pub workflows_open_pulls: bool,
}

#[derive(Clone, Default)]
pub struct Issue {
    pub number: u64,
    pub author: String,
    pub title: String,
    pub body: String,
    pub closed: bool,
    pub labels: BTreeSet<String>,
    pub events: Vec<Event>,
    /// When the body was edited, and by whom.
    pub edits: Vec<(u64, String)>,
    pub pull: Option<Pull>,
}

#[derive(Clone, Default)]
pub struct Pull {
    pub branch: String,
    pub head: String,
    pub base_branch: String,
    pub base: String,
    pub from_fork: bool,
    pub draft: bool,
    pub merged: bool,
    pub queued: bool,
    pub reviews: Vec<Review>,
    pub line_comments: Vec<Comment>,
}

#[derive(Clone)]
pub struct Review {
    pub id: u64,
    pub author: String,
    pub state: &'static str,
    pub body: String,
}

#[derive(Clone)]
pub struct Event {
    /// Also the second at which it happened.
    pub id: u64,
    pub actor: String,
    pub kind: &'static str,
    /// The label, or the new title.
    pub subject: String,
}

#[derive(Clone, Debug)]
pub struct Comment {
    /// Also the second at which it was written.
    pub id: u64,
    pub issue: u64,
    pub author: String,
    pub body: String,
}

impl World {
    pub(super) fn new() -> Self {
        let rules = Rules { workflows_open_pulls: true, ..Rules::default() };
        Self {
            writers: [MAINTAINER.to_owned()].into(),
            login: BOT.to_owned(),
            page_size: 100,
            rules,
            ..Self::default()
        }
    }

    #[track_caller]
    pub fn remote(&self) -> Remote {
        self.remote.clone().expect("the repository has a remote")
    }

    /// A new id, later than all before it.
    pub(super) fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    #[track_caller]
    pub fn issue(&mut self, number: u64) -> &mut Issue {
        self.issues.get_mut(&number).expect("the issue exists")
    }

    #[track_caller]
    pub fn pull(&mut self, number: u64) -> &mut Pull {
        self.issue(number).pull.as_mut().expect("it is a pull request")
    }

    /// Gives the new number. The first is 1.
    pub fn open_issue(&mut self, author: &str, title: &str, body: &str) -> u64 {
        let number = self.issues.len() as u64 + 1;
        let (author, title, body) = (author.to_owned(), title.to_owned(), body.to_owned());
        self.issues.insert(number, Issue { number, author, title, body, ..Issue::default() });
        number
    }

    /// A pull request into `main`. `base` and `head` are commit ids.
    pub fn open_pull(&mut self, author: &str, branch: &str, base: &str, head: &str) -> u64 {
        let number = self.open_issue(author, "A change", "");
        let (branch, base, head) = (branch.to_owned(), base.to_owned(), head.to_owned());
        self.issue(number).pull = Some(Pull { branch, head, base, base_branch: "main".to_owned(), ..Pull::default() });
        number
    }

    /// Starts a workflow run on the pull request's present head.
    pub fn run_workflow(&mut self, number: u64) {
        let run = (self.tick(), self.pull(number).clone());
        self.workflow_runs.push(run);
    }

    pub fn label(&mut self, number: u64, actor: &str, label: &str) {
        if self.issue(number).labels.insert(label.to_owned()) {
            self.record(number, actor, "labeled", label);
        }
    }

    /// Whether the label was there.
    pub fn unlabel(&mut self, number: u64, actor: &str, label: &str) -> bool {
        let was_there = self.issue(number).labels.remove(label);
        if was_there {
            self.record(number, actor, "unlabeled", label);
        }
        was_there
    }

    pub fn comment(&mut self, issue: u64, author: &str, body: &str) -> u64 {
        let id = self.tick();
        self.comments.push(Comment { id, issue, author: author.to_owned(), body: body.trim_end().to_owned() });
        id
    }

    pub fn edit(&mut self, number: u64, editor: &str, body: &str) {
        let edit = (self.tick(), editor.to_owned());
        self.issue(number).edits.push(edit);
        body.clone_into(&mut self.issue(number).body);
    }

    pub fn rename(&mut self, number: u64, actor: &str, title: &str) {
        title.clone_into(&mut self.issue(number).title);
        self.record(number, actor, "renamed", title);
    }

    pub fn review(&mut self, number: u64, author: &str, state: &'static str, body: &str) {
        let review = Review { id: self.tick(), author: author.to_owned(), state, body: body.to_owned() };
        self.pull(number).reviews.push(review);
    }

    /// On line 1 of `code.sh`.
    pub fn comment_on_line(&mut self, issue: u64, author: &str, body: &str) {
        let comment = Comment { id: self.tick(), issue, author: author.to_owned(), body: body.to_owned() };
        self.pull(issue).line_comments.push(comment);
    }

    pub fn comments_on(&self, issue: u64) -> Vec<Comment> {
        self.comments.iter().filter(|comment| comment.issue == issue).cloned().collect()
    }

    fn record(&mut self, number: u64, actor: &str, kind: &'static str, subject: &str) {
        let event = Event { id: self.tick(), actor: actor.to_owned(), kind, subject: subject.to_owned() };
        self.issue(number).events.push(event);
    }
}
