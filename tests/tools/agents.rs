//! The real pi, Codex and Claude Code, sealed off, against the scripted model server.

use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::corpus::built;
use crate::support::model::{KEY, KEY_VARIABLE, Model, Turn};
use crate::support::{Isolation, Repo, layers_available};

/// An agent, a model as `provider/name`, and the provider's protocols.
type Setting = (&'static str, &'static str, &'static str);

const PI: Setting = ("pi", "p/m", "chat");
const CLAUDE: Setting = ("claude", "anthropic/claude-opus-5-5", "messages");
const CODEX: Setting = ("codex", "openai/gpt-6.2-sol", "responses");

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

/// On a task that needs no setup, and is fixed once `index.js` says "edited". `harness` has more keys.
fn run(setting: Setting, harness: &str, script: impl Into<Vec<Turn>>) -> Run {
    run_in(with_task(Repo::new(Isolation::Layers)), setting, harness, script)
}

fn with_task(repo: Repo) -> Repo {
    repo.write("index.js", "function setKey() {}\n").commit("base").write("index.js", "// edited\n").commit("good");
    repo.config("grader: {checks: [{run: grep edited index.js}]}").task("prototype", "base: base\ngood: good");
    repo
}

fn run_in(repo: Repo, (agent, model, protocols): Setting, harness: &str, script: impl Into<Vec<Turn>>) -> Run {
    assert!(layers_available(), "the agents are started only where they have no route but loopback");
    let server = Model::start(script);
    let provider = server.provider(model.split_once('/').unwrap().0, protocols);
    repo.append(".orbi/config.yml", &format!("{provider}agent: {{agent: {agent}, model: {model}}}\n"));
    repo.write(".orbi/harnesses/h.yml", if harness.is_empty() { "parent: plain" } else { harness });
    repo.write(".orbi/harnesses/teaspoons/SKILL.md", "---\ndescription: Sorts them.\n---\nBe tidy.\n");
    let orbi = repo.judge("run").args(&["prototype", "--harness", "h", "--repeat", "1", "--probes", "off"]);
    let output = orbi.env("PATH", path_with_agents()).env(KEY_VARIABLE, KEY).run().never_says(KEY);
    let record = output.json()["runs"][0].clone();
    assert!(!server.received().is_empty() && !repo.all_results().contains(KEY), "{output}");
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

    #[track_caller]
    fn sent(&self, number: usize, text: &str) -> &Self {
        assert!(self.request(number).contains(text), "request {number} lacks {text}: {}", self.repo.all_results());
        self
    }
}

fn shell((agent, ..): Setting, command: &str) -> Turn {
    match agent {
        "pi" => Turn::Call("bash", json!({"command": command})),
        "claude" => Turn::Call("Bash", json!({"command": command})),
        _ => Turn::Call("exec_command", json!({"cmd": command})),
    }
}

fn fixes_a_task_of_the_corpus(setting: Setting) -> Run {
    let repo = Repo::without_git(Isolation::Layers);
    repo.git(&["clone", "--quiet", built("minimist").to_str().unwrap(), "."]);
    let look = "env; cat /proc/*/environ $(find /orbi/exchange -name '*.json' -o -name '*.toml')";
    let command = format!("{FIX}; echo \"role=$ORBI_ROLE\" keys=$({{ {look}; }} | grep -ac 'dummy.key')");
    let script = [shell(setting, &command), Turn::say("Mended.")];
    let run = run_in(repo, setting, "implement: {skills: [teaspoons]}", script).ended("pass", "done");
    assert_eq!(run.record["tokens"], json!({"input": 201, "output": 14, "cache_read": 2000, "cache_write": 60}));
    run.sent(0, "__proto__.x 123").sent(0, "teaspoons").sent(1, "role=implement keys=0");
    assert!(run.record["roles"]["implement"]["agent_version"].as_str().unwrap().contains('.'));
    assert!(run.repo.all_results().contains("Mended."));
    run
}

#[test]
fn pi_fixes_a_task() {
    fixes_a_task_of_the_corpus(PI);
}

#[test]
fn codex_fixes_a_task() {
    let run = fixes_a_task_of_the_corpus(CODEX);
    assert!(!run.repo.all_results().contains(r#""type":"error""#), "Codex complains: {}", run.repo.all_results());
    assert_eq!(run.model.received()[0].headers["x-openai-internal-codex-responses-lite"], "true");
}

#[test]
fn claude_fixes_a_task() {
    fixes_a_task_of_the_corpus(CLAUDE);
}

#[test]
fn agents_work_with_each_protocol_and_with_models_that_they_know_or_do_not() {
    for setting in [
        ("pi", "p/m", "messages"),
        ("pi", "p/m", "responses"),
        ("pi", "anthropic/claude-opus-5-5", "messages"),
        ("pi", "openai/gpt-5.5", "chat, responses"),
        ("pi", "deepseek/newer-than-pi", "chat, messages"),
        ("pi", "anthropic/claude-opus", "messages"),
        ("claude", "p/m", "messages"),
        ("codex", "p/m", "responses"),
        ("codex", "openai/gpt-5.5", "responses"),
    ] {
        run(setting, "", [shell(setting, "echo edited >index.js"), Turn::say("Done.")]).ended("pass", "done");
    }
}

#[test]
fn the_trees_instructions_reach_the_implementer_and_never_its_reviewer() {
    let skill = "---\nname: mark-skill\ndescription: MARK-skill\n---\n";
    for setting in [PI, CLAUDE, CODEX] {
        let repo = Repo::new(Isolation::Layers);
        repo.write("AGENTS.md", "MARK-notes").write("CLAUDE.md", "MARK-notes").write(".pi/APPEND_SYSTEM.md", "MARK-pi");
        repo.write(".codex/config.toml", "developer_instructions = 'MARK-codex'")
            .write(".claude/rules/a.md", "MARK-rule");
        for folder in [".agents", ".claude", ".codex", ".pi"] {
            repo.write(format!("{folder}/skills/mark-skill/SKILL.md"), skill);
        }
        let run = run_in(with_task(repo), setting, "parent: reviewed", [Turn::say("Done.")]);
        let review = run.sent(0, "MARK-notes").sent(1, "review.json").request(1).to_uppercase();
        let found: Vec<_> = review.match_indices("MARK-").map(|(at, _)| &review[at..at + 10]).collect();
        assert_eq!(found, [""; 0], "{setting:?}");
    }
}

#[test]
fn a_refused_key_voids_the_run_though_pi_exits_with_0() {
    for setting in [PI, CLAUDE, CODEX] {
        let run = run(setting, "", [Turn::Fail(401, "no".into())]).ended("void", "provider");
        assert!(run.model.received().len() <= 6, "{setting:?} kept trying");
    }
}

#[test]
fn a_request_that_the_provider_finds_wrong_counts_against_the_agent() {
    for setting in [PI, CLAUDE, CODEX] {
        run(setting, "", [Turn::Fail(400, "roles must alternate".into())]).ended("fail", "agent");
    }
}

#[test]
fn a_spent_budget_ends_each_agent_and_its_work_is_scored() {
    for setting in [PI, CLAUDE, CODEX] {
        let run = run(setting, "budget: {tokens: 2000}", [shell(setting, "echo edited >index.js")]);
        assert_eq!(run.ended("pass", "budget").model.received().len(), 2);
    }
}

#[test]
fn an_edit_is_refused_until_the_file_has_been_read() {
    let (old, new) = ("function setKey", "/* edited */ function setKey");
    let pi = [
        Turn::Call("edit", json!({"path": "index.js", "edits": [{"oldText": old, "newText": new}]})),
        Turn::Call("write", json!({"path": "./index.js", "content": "edited"})),
        Turn::Call("write", json!({"path": "new.js", "content": "new"})),
        Turn::Call("read", json!({"path": FILE})),
    ];
    let claude = [
        Turn::Call("Edit", json!({"file_path": FILE, "old_string": old, "new_string": new})),
        Turn::Call("Write", json!({"file_path": FILE, "content": "edited"})),
        Turn::Call("Write", json!({"file_path": "/orbi/work/new.js", "content": "new"})),
        Turn::Call("Read", json!({"file_path": FILE})),
    ];
    for (setting, [edit, overwrite, create, read]) in [(PI, pi), (CLAUDE, claude)] {
        let status = shell(setting, "echo changed=$(git status --short)=");
        let script = [edit.clone(), overwrite, create, status, read, edit.clone(), Turn::say("Done.")];
        let strict = run(setting, "parent: repair", script).ended("pass", "done");
        strict.sent(0, "Localise").sent(1, "You have not read").sent(4, "changed=?? new.js=");
        run(setting, "", [edit, Turn::say("Done.")]).ended("pass", "done");
    }
}

#[test]
fn each_agent_has_the_code_tools_and_is_told_of_them() {
    let command = "echo 'const fresh = 1;' >new.js; search_symbol fresh; read_entity setKey; search_code -F 'h = 1'";
    for setting in [PI, CLAUDE, CODEX] {
        let run = run(setting, "code_tools: true", [shell(setting, command), Turn::say("Done.")]);
        run.sent(0, "`read_entity NAME [PATH]`").sent(1, "1 function setKey() {}");
        assert_eq!(run.request(1).matches("new.js:1: const fresh").count(), 2, "{setting:?}");
    }
}

#[test]
fn old_tool_results_are_collapsed_for_each_protocol() {
    for setting in [PI, CLAUDE, CODEX] {
        let calls = (1..=6).map(|number| shell(setting, &format!("printf 'result-%s' {number}")));
        let script: Vec<_> = calls.chain([Turn::say("Done.")]).collect();
        let run = run(setting, "collapse_observations: 2", script).ended("fail", "done");
        let whole = |request: usize| -> Vec<_> {
            (1..=6).filter(|number| run.request(request).contains(&format!("result-{number}"))).collect()
        };
        assert_eq!((whole(5), whole(6)), (vec![1, 2, 3, 4, 5], vec![5, 6]), "{setting:?}");
    }
}
