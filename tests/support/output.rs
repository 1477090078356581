//! What a run printed, and assertions that show all of it when they fail.

use std::fmt;
use std::process::Command;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

pub struct Output {
    invocation: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let program = command.get_program().to_owned();
        let output = command.output().unwrap_or_else(|error| panic!("cannot start {program:?}: {error}"));
        let output = Self {
            invocation: format!("{program:?} {:?}", command.get_args().collect::<Vec<_>>()),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        };
        // The test harness shows this only when the test fails.
        println!("{output}");
        output
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "exit code of {}", self.invocation);
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.mentions(text), "{text:?} is not in the output of {}", self.invocation);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.mentions(text), "{text:?} is in the output of {}", self.invocation);
        self
    }

    /// Asserts exit code 0 and that every task, of at least one, is calibrated.
    #[track_caller]
    pub fn calibrated(self) -> Self {
        let json = self.json();
        let tasks = json["tasks"].as_array().unwrap();
        assert!(!tasks.is_empty() && tasks.iter().all(|task| task["calibrated"] == true), "not calibrated");
        assert_eq!(json["ok"], true);
        self.exits(0)
    }

    /// Asserts that the only task is refused for this kind of problem alone, with the exit code that goes with it.
    #[track_caller]
    pub fn refused(self, code: &str) -> Self {
        assert_eq!(self.codes("problems"), [code]);
        assert_eq!(self.task()["calibrated"], false);
        assert_eq!(self.json()["ok"], false);
        self.exits(if code == "error" { 3 } else { 1 })
    }

    /// Asserts a score's outcome, and the exit code that goes with it.
    #[track_caller]
    pub fn scored(self, outcome: &str) -> Self {
        assert_eq!(self.json()["outcome"], outcome);
        self.exits(match outcome {
            "pass" => 0,
            "fail" => 1,
            _ => 3,
        })
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("stdout is JSON")
    }

    pub fn task_names(&self) -> Vec<String> {
        let json = self.json();
        json["tasks"].as_array().unwrap().iter().map(|task| task["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The only task.
    #[track_caller]
    pub fn task(&self) -> Value {
        assert_eq!(self.task_names().len(), 1, "number of tasks");
        self.json()["tasks"][0].clone()
    }

    #[track_caller]
    pub fn task_named(&self, name: &str) -> Value {
        named(&self.json()["tasks"], name)
    }

    /// The row of the only task for one revision.
    #[track_caller]
    pub fn revision(&self, name: &str) -> Value {
        named(&self.task()["revisions"], name)
    }

    /// The distinct codes of the only task's `"problems"` or `"warnings"`, sorted.
    #[track_caller]
    pub fn codes(&self, kind: &str) -> Vec<String> {
        self.codes_of(self.task()["name"].as_str().unwrap(), kind)
    }

    #[track_caller]
    pub fn codes_of(&self, task: &str, kind: &str) -> Vec<String> {
        let task = self.task_named(task);
        let mut codes = strings(&task[kind].as_array().unwrap().iter().map(|found| found["code"].clone()).collect());
        codes.dedup();
        codes
    }

    /// How many setups really ran. Needs `-v`.
    pub fn setups(&self) -> usize {
        self.stderr.matches("setup started").count()
    }

    /// How many trials really ran. Needs `-v`.
    pub fn trials(&self) -> usize {
        self.stderr.matches("trial started").count()
    }

    fn mentions(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { invocation, code, stdout, stderr } = self;
        writeln!(out, "$ {invocation}\n{stderr}{stdout}exit code: {code:?}")
    }
}

#[track_caller]
fn named(array: &Value, name: &str) -> Value {
    let found = array.as_array().unwrap().iter().find(|item| item["name"] == name);
    found.unwrap_or_else(|| panic!("nothing is named {name:?}")).clone()
}

/// The code spans and blocks of `markdown`. Asserts that it has no link, image or mention outside them.
#[track_caller]
pub fn only_code_is_lively(markdown: &str) -> Vec<String> {
    let (mut code, mut in_block) = (Vec::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_block = true,
            Event::End(TagEnd::CodeBlock) => in_block = false,
            Event::Code(text) => code.push(text.to_string()),
            Event::Text(text) if in_block => code.push(text.to_string()),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                assert!(!text.contains("@team") && !text.contains("<img"), "{text}\n{markdown}");
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("a link in {markdown}"),
            _ => {}
        }
    }
    code
}

/// A JSON array of strings, sorted.
#[track_caller]
pub fn strings(array: &Value) -> Vec<String> {
    let mut strings: Vec<String> = serde_json::from_value(array.clone()).expect("an array of strings");
    strings.sort();
    strings
}
