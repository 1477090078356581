//! The real pi, Codex and Claude Code, sealed off, on a task of the corpus and against the scripted model server.

use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::corpus::built;
use crate::support::model::{KEY, KEY_VARIABLE, Model, Turn};
use crate::support::{Isolation, Repo, layers_available};

/// Makes minimist drop every key that leads to a prototype.
const FIX: &str = r#"sed -i -e "/function setKey/a if (keys.slice(0, -1).includes('constructor') || keys.includes('__proto__')) return;" index.js"#;
const FILE: &str = "/orbi/work/index.js";

/// PATH with the agents that `.ci/install` put beside its other tools, and never those of the machine.
fn path_with_agents() -> std::ffi::OsString {
    let path: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    let installed = path.iter().map(|folder| folder.with_file_name("agents")).find(|it| it.join("complete").exists());
    let agents = installed.expect("no agents: run `.ci/install FOLDER`, and append FOLDER/bin to PATH");
    env::join_paths([agents.join("bin")].into_iter().chain(path)).unwrap()
}

struct Run {
    repo: Repo,
    model: Model,
    record: Value,
}

/// `model` is `provider/name`, and `harness` has more keys.
fn run(agent: &str, model: &str, protocol: &str, harness: &str, script: impl Into<Vec<Turn>>) -> Run {
    assert!(layers_available(), "the agents are started only where they have no route but loopback");
    let (repo, server) = (Repo::without_git(Isolation::Layers), Model::start(script));
    repo.git(&["clone", "--quiet", built("minimist").to_str().unwrap(), "."]);
    let provider = server.provider(model.split_once('/').unwrap().0, protocol);
    repo.append(".orbi/config.yml", &format!("{provider}agent: {{agent: {agent}, model: {model}}}\n"));
    repo.write(".orbi/harnesses/h.yml", format!("parent: plain\n{harness}"));
    repo.write(".orbi/harnesses/tidy/SKILL.md", "---\nname: tidy\ndescription: Sorts the teaspoons.\n---\nBe tidy.\n");
    let orbi = repo.judge("run").args(&["prototype", "--harness", "h", "--repeat", "1", "--probes", "off"]);
    let output = orbi.env("PATH", path_with_agents()).env(KEY_VARIABLE, KEY).run().never_says(KEY);
    let record = output.json()["runs"][0].clone();
    assert!(!server.received().is_empty(), "{output}");
    Run { repo, model: server, record }
}

impl Run {
    #[track_caller]
    fn ended(self, outcome: &str, stop: &str) -> Self {
        let found = (&self.record["outcome"], &self.record["stop"]);
        assert_eq!(found, (&json!(outcome), &json!(stop)), "{}", self.repo.all_results());
        assert_eq!(self.record["tokens"], self.model.tokens());
        self
    }

    /// What the model was sent in the request of this number.
    fn request(&self, number: usize) -> String {
        self.model.received()[number].body.to_string()
    }
}

fn shell(agent: &str, command: &str) -> Turn {
    match agent {
        "pi" => Turn::Call("bash", json!({"command": command})),
        "claude" => Turn::Call("Bash", json!({"command": command})),
        _ => Turn::Call("exec_command", json!({"cmd": command})),
    }
}

fn fixes_the_task(agent: &str, model: &str, protocol: &str) {
    let script = [shell(agent, &format!("{FIX}; env | grep -E 'KEY|ORBI_ROLE'")), Turn::say("Mended.")];
    let run = run(agent, model, protocol, "implement: {skills: [tidy]}", script).ended("pass", "done");
    assert_eq!(run.record["tokens"], json!({"input": 201, "output": 14, "cache_read": 2000, "cache_write": 60}));
    assert!(run.request(0).contains("__proto__.x 123") && run.request(0).contains("Sorts the teaspoons."));
    assert!(run.request(1).contains("ORBI_ROLE=implement") && !run.request(1).contains(KEY));
    assert!(run.record["roles"]["implement"]["agent_version"].as_str().unwrap().contains('.'));
    assert!(run.repo.all_results().contains("Mended."));
}

#[test]
fn pi_fixes_a_task_in_each_protocol() {
    for protocol in ["chat", "messages", "responses"] {
        fixes_the_task("pi", "p/m", protocol);
    }
}

#[test]
fn pi_reaches_each_built_in_provider() {
    fixes_the_task("pi", "anthropic/claude-sonnet-4-5", "messages");
    fixes_the_task("pi", "openai/gpt-5.5", "chat, responses");
    fixes_the_task("pi", "deepseek/newer-than-pi", "chat, messages");
}

#[test]
fn codex_fixes_a_task() {
    fixes_the_task("codex", "p/m", "responses");
    fixes_the_task("codex", "openai/gpt-5.5", "responses");
}

#[test]
fn claude_fixes_a_task() {
    fixes_the_task("claude", "anthropic/claude-sonnet-4-5", "messages");
}

#[test]
fn pi_exits_with_0_after_a_failed_call_and_that_is_noticed() {
    run("pi", "p/m", "chat", "", [Turn::Fail(401, "no".into())]).ended("void", "provider");
    run("pi", "p/m", "chat", "", [Turn::Fail(400, "roles must alternate".into())]).ended("fail", "agent");
}

#[test]
fn an_edit_is_refused_until_the_file_has_been_read() {
    let (old, new) = ("function setKey", "/* edited */ function setKey");
    let cases = [
        ("pi", "edit", json!({"path": "index.js", "edits": [{"oldText": old, "newText": new}]}), "You have not read"),
        ("claude", "Edit", json!({"file_path": FILE, "old_string": old, "new_string": new}), "has not been read"),
    ];
    for (agent, tool, arguments, refusal) in cases {
        let edit = Turn::Call(tool, arguments);
        let read = match agent {
            "pi" => Turn::Call("read", json!({"path": FILE})),
            _ => Turn::Call("Read", json!({"file_path": FILE})),
        };
        let count = shell(agent, "echo edits=$(git diff | grep -c edited)");
        let script = [edit.clone(), count.clone(), read, edit, count, Turn::say("Done.")];
        let run = run(agent, "p/m", "messages", "read_before_edit: true", script).ended("fail", "done");
        assert!(run.request(1).contains(refusal) && run.request(2).contains("edits=0"), "{}", run.repo.all_results());
        assert!(run.request(5).contains("edits=1"), "{}", run.repo.all_results());
    }
}

#[test]
fn old_tool_results_are_collapsed_for_each_protocol() {
    for (agent, protocol) in [("pi", "chat"), ("claude", "messages"), ("codex", "responses")] {
        let calls = (1..=6).map(|number| shell(agent, &format!("printf 'result-%s' {number}")));
        let script: Vec<_> = calls.chain([Turn::say("Done.")]).collect();
        let run = run(agent, "p/m", protocol, "collapse_observations: 2", script).ended("fail", "done");
        let whole = |request: usize| -> Vec<_> {
            (1..=6).filter(|number| run.request(request).contains(&format!("result-{number}"))).collect()
        };
        assert_eq!((whole(5), whole(6)), (vec![1, 2, 3, 4, 5], vec![5, 6]), "{agent}");
    }
}
