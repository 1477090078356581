//! A task's file to a checked task.

use super::checker::{Checker, id_globs};
use super::overrides::{Overrides, Settings};
use super::written::{self, TaskFile};
use super::yaml::{Spanned, Text, TextOr};
use super::{Expectation, KnownBad, Located, Location, Revision, Source, Task};

/// What could be read of a task, with or without mistakes.
pub struct Draft {
    at: Location,
    issue: Option<String>,
    set: String,
    /// `None` when a mistake leaves the repository unknown.
    repo: Option<Option<Located<String>>>,
    base: Option<KnownBad>,
    good: Vec<Revision>,
    bad: Vec<KnownBad>,
    settings: Settings,
}

impl Draft {
    /// Only for a draft without mistakes, which has every part.
    pub fn finish(self, name: &str) -> Option<Task> {
        let Self { at, issue, set, repo, base, good, bad, settings: Settings { environment, grader, .. } } = self;
        Some(Task {
            name: name.into(),
            at,
            issue: issue?,
            set,
            repo: repo?,
            base: base?,
            good,
            bad,
            environment,
            grader,
        })
    }

    /// The commits that it names, each with its repository.
    pub fn salvage(self) -> Vec<(Option<Located<String>>, Revision)> {
        let Some(repo) = self.repo else { return Vec::new() };
        let known_bad = self.base.into_iter().chain(self.bad).map(|bad| bad.revision);
        let revisions = known_bad.chain(self.good).chain(self.settings.grader.from);
        revisions.filter(|it| matches!(it.source, Source::Commit)).map(|it| (repo.clone(), it)).collect()
    }
}

impl Checker<'_> {
    pub fn task(&mut self, file: Spanned<TaskFile>, inherited: &Settings) -> Draft {
        let (setup_refused, grader_refused) = (file.refused("setup"), file.refused("grader"));
        let (issue_refused, repo_refused) = (file.refused("issue") || file.refused("issue_file"), file.refused("repo"));
        let TaskFile { issue, issue_file, set, repo, base, good, bad, setup, path, env, cwd, grader } = file.value;

        let grader_span = grader.as_ref().map_or(&file.span, |grader| &grader.span).clone();
        let mut settings = inherited.clone();
        self.apply(Overrides { setup, path, env, cwd, grader, setup_refused, grader_refused }, &mut settings);
        if !settings.checks_written {
            let suggestion = "Add `grader: {checks: [{run: COMMAND}]}` to config.yml or to this task.";
            self.report(&grader_span, "the task has no checks", suggestion);
        }
        if issue.is_none() && issue_file.is_none() && !issue_refused {
            let suggestion = "Add `issue`, with what an agent is told, or `issue_file`.";
            self.report(&file.span, "the task has neither `issue` nor `issue_file`", suggestion);
        }

        Draft {
            at: Location::first_line(&self.file),
            issue: self.issue(issue, issue_file),
            set: set.map_or_else(|| "default".to_owned(), |set| set.value),
            repo: match repo {
                Some(repo) => self.git_argument(repo, "repository").map(Some),
                None => (!repo_refused).then_some(None),
            },
            base: base.and_then(|base| self.base(base)),
            good: good.into_iter().flat_map(|list| list.0).filter_map(|good| self.revision(good)).collect(),
            bad: bad.into_iter().flat_map(|list| list.0).filter_map(|bad| self.known_bad(bad)).collect(),
            settings,
        }
    }

    fn issue(&mut self, text: Option<Text>, file: Option<Text>) -> Option<String> {
        let Some(text) = text else { return self.text_file(file?) };
        if let Some(file) = file {
            self.report(&file.span, "the task has both `issue` and `issue_file`", "Keep one of them.");
        }
        // YAML reads `issue: fixes #12 on Windows` as "fixes".
        let unquoted = self.at(&text.span).text() == text.value;
        let comment = self.file.text[text.span.end..].strip_prefix(" #");
        if unquoted && comment.is_some_and(|comment| comment.starts_with(|it: char| it.is_ascii_digit())) {
            return self.refuse(&text, "issue", "is cut short: ` #` starts a comment", "Put the text in quotes.");
        }
        Some(text.value)
    }

    fn base(&mut self, entry: TextOr<written::KnownBad>) -> Option<KnownBad> {
        if let TextOr::Map(map) = &entry
            && let Some(patch) = &map.value.patch
        {
            self.report(&patch.span, "`base` cannot be a patch", "Name the commit that the task's patches apply to.");
            return None;
        }
        self.known_bad(entry)
    }

    fn known_bad(&mut self, entry: TextOr<written::KnownBad>) -> Option<KnownBad> {
        let map = match entry {
            TextOr::Text(name) => {
                return Some(KnownBad { revision: self.commit(name)?, why: None, expect: Expectation::default() });
            }
            TextOr::Map(map) => map,
        };
        let revision = self.commit_or_patch(&map, map.value.rev.clone(), map.value.patch.clone())?;
        let written::KnownBad { why, passes, fails, expect, .. } = map.value;
        let expect = Expectation {
            passes: id_globs(passes.unwrap_or_default()),
            fails: id_globs(fails.unwrap_or_default()),
            timeout: matches!(expect, Some(written::Expect::Timeout)),
        };
        Some(KnownBad { revision, why: why.map(|why| why.value), expect })
    }
}
