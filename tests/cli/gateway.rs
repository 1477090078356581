//! The model gateway, between an agent written in bash and the scripted model server.

use serde_json::{Value, json};

use crate::sample::{CONFIG, FIXED};
use crate::support::model::{KEY, KEY_VARIABLE, Model, Received, Turn};
use crate::support::{Isolation, Output, Repo, Server, in_both_modes, in_layers};

/// `ask PATH BODY` prints the gateway's whole answer.
const CLIENT: &str = r#"url=${ORBI_MODEL_URL#http://}; address=${url%%/*}; prefix=${url#"$address"}
ask() {
  exec 3<>"/dev/tcp/${address/://}"
  printf 'POST %s HTTP/1.0\r\nauthorization: Bearer own\r\ncontent-length: %s\r\n\r\n%s' "$prefix$1" "${#2}" "$2" >&3
  cat <&3; echo
}
chat() { ask /v1/chat/completions '{"model": "m"}'; }
"#;
const PATHS: [&str; 3] = ["/v1/messages", "/v1/chat/completions", "/responses"];

/// A repository whose harness `h` runs `script`, with more keys in `harness`.
fn repository(isolation: Isolation, model: &Model, script: &str, harness: &str) -> Repo {
    let repo = Repo::sample(isolation);
    let agent = json!({"agent": "command", "model": "p/m", "run": format!("{CLIENT}{script}")});
    repo.config(&format!("{CONFIG}\n{}agent: {agent}", model.provider("p", "messages, chat, responses")));
    repo.write(".orbi/harnesses/h.yml", format!("parent: plain\n{harness}"));
    repo
}

fn run(repo: &Repo) -> Output {
    repo.judge("run").args(&["--harness", "h", "--unsealed"]).env(KEY_VARIABLE, KEY).run().never_says(KEY)
}

fn record(output: Output, exit: i32) -> Value {
    output.exits(exit).json()["runs"][0].clone()
}

fn ask_each(body: &str) -> String {
    PATHS.map(|path| format!("ask {path} '{body}'\n")).concat()
}

#[test]
fn every_protocol_is_counted_alike_streamed_or_not() {
    in_both_modes(|isolation| {
        let text = "é".repeat(100);
        let model = Model::start([Turn::say(&text)]);
        let script = ask_each(r#"{"model": "m"}"#) + &ask_each(r#"{"model": "m", "stream": true}"#);
        let repo = repository(isolation, &model, &script, "");
        let record = record(run(&repo), 0);
        assert_eq!(record["tokens"], json!({"input": 615, "output": 42, "cache_read": 6000, "cache_write": 180}));
        assert_eq!(record["tokens"], model.tokens());
        assert_eq!(record["cost"], (615.0 + 420.0 + 600.0 + 360.0) / 1e6);
        let results = repo.all_results();
        assert!(results.matches(&text).count() >= 6 && !results.contains(r#""choices":[]"#), "{results}");
    });
}

#[test]
fn a_providers_signs_of_life_reach_the_agent() {
    let model = Model::start([Turn::say("hello")]);
    let repo = repository(Isolation::Auto, &model, &ask_each(r#"{"stream": true}"#), "");
    run(&repo).exits(0);
    assert_eq!(repo.all_results().matches("\r\n\r\n: keep-alive\n\n").count(), PATHS.len(), "{}", repo.all_results());
}

#[test]
fn the_key_reaches_the_provider_and_nothing_else() {
    in_layers(|isolation| {
        let echo = format!("your key is {KEY}");
        let model = Model::start([Turn::Fail(401, echo.clone()), Turn::Fail(403, echo.clone()), Turn::say(&echo)]);
        // What the agent got is upper-cased, so that no later redaction could hide it.
        let script =
            format!("{{ {} env; cat /proc/*/environ || true; }} | tr a-z A-Z", ask_each(r#"{"stream": true}"#));
        let repo = repository(isolation, &model, &script, "");
        run(&repo).exits(0);
        let results = repo.all_results();
        assert!(results.contains("YOUR KEY IS ***") && !results.to_lowercase().contains(KEY), "{results}");
        let received = model.received();
        assert_eq!(received[0].headers["x-api-key"], KEY);
        assert_eq!(received[0].headers.get("authorization"), None);
        assert_eq!(received[1].headers["authorization"], format!("Bearer {KEY}"));
    });
}

#[test]
fn only_inference_on_the_declared_model_passes() {
    let model = Model::start([Turn::say("hello")]);
    let script = [
        ask_each(r#"{"model": "other"}"#),
        ask_each(r#"{"model": "m", "tools": [{"type": "web_search"}]}"#),
        "ask /v1/files {}; ask /v1/messages/../files {}; ask /v1/messages/batches {}; ask /v1/messages [".into(),
    ];
    let repo = repository(Isolation::Auto, &model, &script.concat(), "");
    assert_eq!(record(run(&repo), 0)["outcome"], "fail");
    assert!(model.received().is_empty());
    let results = repo.all_results();
    assert_eq!((results.matches(" 400 Bad").count(), results.matches(" 404 Not").count()), (7, 3), "{results}");
}

#[test]
fn a_sealed_agent_reaches_the_gateway_and_no_other_port() {
    in_layers(|isolation| {
        let (model, other) = (Model::start([Turn::say("hello")]), Server::start());
        run(&repository(isolation, &model, &format!("chat; ({}) || true", other.connect()), "")).exits(0);
        assert!(model.received().len() == 1 && !other.was_reached());
    });
}

#[test]
fn a_port_that_others_can_reach_needs_the_sessions_secret() {
    in_both_modes(|isolation| {
        let model = Model::start([Turn::say("hello")]);
        let repo = repository(isolation, &model, "chat; prefix=; chat", "implement: {network: true}");
        run(&repo).exits(0);
        assert!(model.received().len() == 1 && repo.all_results().contains(" 404 Not"));
    });
}

#[test]
fn a_providers_failure_voids_the_run_though_the_agent_exits_with_0() {
    for status in [401, 429, 503] {
        let model = Model::start([Turn::say("hello"), Turn::Fail(status, "no".into())]);
        let record = record(run(&repository(Isolation::Auto, &model, "chat; chat", "")), 3);
        assert_eq!((&record["outcome"], &record["tokens"]), (&json!("void"), &model.tokens()), "{status}");
    }
    let mut model = Model::start([Turn::say("hello")]);
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    model.url = format!("http://{}/v1", server.local_addr().unwrap());
    std::thread::spawn(move || server.incoming().for_each(drop));
    assert_eq!(record(run(&repository(Isolation::Auto, &model, "chat", "")), 3)["outcome"], "void");
}

#[test]
fn a_retry_that_succeeds_and_a_context_that_overflows_are_both_scored() {
    let model = Model::start([Turn::Fail(529, "overloaded".into()), Turn::say("hello")]);
    let script = format!("chat; chat; echo '{FIXED}' >code.sh");
    assert_eq!(record(run(&repository(Isolation::Auto, &model, &script, "")), 0)["outcome"], "pass");
    let model = Model::start([Turn::Fail(400, "prompt is too long".into())]);
    assert_eq!(record(run(&repository(Isolation::Auto, &model, "chat; exit 1", "")), 0)["outcome"], "fail");
}

#[test]
fn an_agent_that_gives_up_on_a_silent_provider_is_not_scored() {
    let model = Model::start([Turn::say("hello"), Turn::Silence]);
    // The second call is not waited for. The gateway answers the third itself, and so has taken the second.
    let script = "chat; (cat() { :; }; chat); ask /v1/messages [; exit 1";
    let record = record(run(&repository(Isolation::Auto, &model, script, "")), 3);
    assert_eq!((&record["outcome"], &record["stop"]), (&json!("void"), &json!("provider")));
}

#[test]
fn thinking_that_a_collapse_unbinds_is_dropped_once_the_provider_asks() {
    let unbound = Turn::Fail(400, "Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior`".into());
    let model = Model::start([Turn::Fail(400, "roles must alternate".into()), unbound, Turn::say("hello")]);
    let repo = repository(Isolation::Auto, &model, &"ask /v1/messages {}\n".repeat(3), "collapse_observations: 1");
    assert_eq!(record(run(&repo), 0)["tokens"], model.tokens());
    let drops = |request: &Received| {
        let has_beta = request.headers.get("anthropic-beta").is_some_and(|it| it.contains("thinking-binding"));
        (has_beta, request.body["thinking"]["block_binding"]["prefix_mismatch_behavior"] == "drop_block")
    };
    assert_eq!(model.received().iter().map(drops).collect::<Vec<_>>(), [false, false, true, true].map(|it| (it, it)));
    let results = repo.all_results();
    assert!(results.contains("roles must alternate") && !results.contains("Remove the block"), "{results}");
}

#[test]
fn an_agent_starts_from_each_place_where_installers_put_one() {
    let nvm = ".nvm/versions/node/v24.0.0";
    let (nvm_bin, nvm_program) = (format!("{nvm}/bin"), format!("{nvm}/lib/node_modules/agent/cli"));
    let places = [
        (".npm-global/bin", "../lib/node_modules/agent/cli", ".npm-global/lib/node_modules/agent/cli"),
        (&nvm_bin, "../lib/node_modules/agent/cli", &nvm_program),
        (".local/bin", "../lib/node_modules/agent/cli", ".local/lib/node_modules/agent/cli"),
        (".local/bin", "../share/claude/versions/1.2.3", ".local/share/claude/versions/1.2.3"),
        (".local/bin", "../../.agent/current/cli", ".agent/1.2.3/cli"),
    ];
    let program = format!(
        "#!/bin/bash\n[[ $1 == --version ]] && exec echo 1.2.3\n{CLIENT}\
         [[ -e ~/.agent/auth.json ]] || echo '{FIXED}' >code.sh; chat; echo '{{\"type\": \"result\"}}'"
    );
    in_layers(|isolation| {
        for (bin, link, file) in places {
            let model = Model::start([Turn::say("hello")]);
            let repo = repository(isolation, &model, "", "implement: {agent: claude, model: p/m}");
            repo.write_executable(format!("../home/{file}"), &program).write("../home/.agent/auth.json", "{}");
            repo.symlink(&format!("../home/{bin}/claude"), link).symlink("../home/.agent/current", "1.2.3");
            let path = format!("{}:{}", repo.outside("home").join(bin).display(), std::env::var("PATH").unwrap());
            let orbi = repo.judge("run").args(&["--harness", "h"]).env(KEY_VARIABLE, KEY).env("PATH", path);
            let record = record(orbi.run(), 0);
            let version = &record["roles"]["implement"]["agent_version"];
            assert_eq!((&record["outcome"], version), (&json!("pass"), &json!("1.2.3")), "{file}");
        }
    });
}

#[test]
fn a_stream_that_is_cut_is_counted_and_voids_the_run() {
    for (path, input) in PATHS.into_iter().zip([100, 17, 7]) {
        let model = Model::start([Turn::Cut("x".repeat(400))]);
        let script = format!(r#"ask {path} '{{"model":"m","stream":true}}'"#);
        let record = record(run(&repository(Isolation::Auto, &model, &script, "")), 3);
        assert_eq!((&record["tokens"]["input"], &record["tokens"]["output"]), (&json!(input), &json!(100)), "{path}");
        assert_eq!(record["roles"]["implement"]["estimated_calls"], 1);
    }
}

#[test]
fn a_spent_budget_ends_an_agent_that_would_go_on_and_its_work_is_scored() {
    in_both_modes(|isolation| {
        let model = Model::start([Turn::say("hello")]);
        let script = format!("echo '{FIXED}' >code.sh; while true; do chat; done");
        let record = record(run(&repository(isolation, &model, &script, "budget: {tokens: 3000}")), 0);
        assert_eq!((&record["outcome"], &record["stop"]), (&json!("pass"), &json!("budget")));
        assert_eq!((model.received().len(), &record["tokens"]), (3, &model.tokens()));
    });
}

#[test]
fn what_would_stop_a_step_is_found_before_any_call() {
    let model = Model::start([Turn::say("hello")]);
    let refused = |harness: &str, cause: &str| {
        let repo = repository(Isolation::Auto, &model, "chat", harness);
        repo.write(".orbi/harnesses/tidy/SKILL.md", "---\r\ndescription: Tidies.\r\n---\r\nBe tidy.");
        repo.write(".orbi/harnesses/bare/SKILL.md", "Be tidy.");
        repo.write(".orbi/harnesses/odd/SKILL.md", "---\ndescription: Use when: untidy\n---\n");
        repo.write(".orbi/harnesses/shy/SKILL.md", "---\ndescription: Hides.\ndisable-model-invocation: true\n---\n");
        run(&repo).exits(2).says(cause);
        // A key is a matter of the machine.
        repo.orbi(&["validate"]).run().exits(if cause.contains("KEY") { 0 } else { 2 });
    };
    refused("implement: {skills: [tidy]}", "cannot take skills");
    for skill in ["bare", "odd", "shy"] {
        refused(&format!("implement: {{agent: pi, model: p/m, skills: [{skill}]}}"), "would not be shown to the model");
    }
    refused("read_before_edit: true", "cannot enforce `read_before_edit`");
    refused("read_before_edit: true\nimplement: {agent: codex, model: p/m}", "cannot enforce `read_before_edit`");
    refused("implement: {agent: codex, model: anthropic/m}", "needs the protocol `responses`");
    refused("review: {model: deepseek/m}", "needs DEEPSEEK_API_KEY, which is not set");
    refused("implement: {model: opnai/m}", "Did you mean `openai`?");
    assert!(model.received().is_empty());
}

#[test]
fn a_command_that_fails_after_a_refusal_shows_the_refusal() {
    let model = Model::start([Turn::say("hello")]);
    let record = record(run(&repository(Isolation::Auto, &model, "ask /chat/completion {}; exit 22", "")), 0);
    assert!(record["detail"].as_str().unwrap().contains("22, after the gateway refused a request: only POST to"));
}

#[test]
fn a_regrade_needs_no_key_and_a_later_price_applies_to_stored_runs() {
    let model = Model::start([Turn::say("hello")]);
    let repo = repository(Isolation::Auto, &model, "chat", "");
    let priced = repo.read(".orbi/config.yml");
    repo.write(".orbi/config.yml", priced.replace("{m: {", "{other: {"));
    assert_eq!(record(run(&repo), 0)["cost"], Value::Null);
    repo.orbi(&["report"]).run().says("without a price for").says("of `p/m`");

    repo.write(".orbi/config.yml", &priced);
    let cost = repo.ask(&["report"]).run().never_says("without a price").json()["runs"][0]["cost"].clone();
    assert_eq!(cost, (100.0 + 70.0 + 100.0 + 60.0) / 1e6);
    let regraded = repo.declare("grader: {timeout: 9m}").run_harness("h").run().exits(0).says("regraded");
    assert_eq!(regraded.only_run()["cost"], cost);
    repo.run_harness("h").args(&["-k", "2"]).run().exits(2).says(KEY_VARIABLE);
}

#[test]
fn a_killed_run_keeps_what_it_spent_and_says_when_there_may_be_more() {
    for (second, partly_counted) in [("", false), ("chat", true)] {
        let model = Model::start([Turn::say("hello"), Turn::Silence]);
        let repo =
            repository(Isolation::Auto, &model, &format!("chat | grep hello || exit 0; {second}\nsleep 999"), "");
        let mut orbi = repo.run_harness("h").env(KEY_VARIABLE, KEY).command;
        let mut orbi = orbi.stderr(std::process::Stdio::null()).spawn().unwrap();
        let is_noted = |file: std::fs::DirEntry| {
            let draft: Value =
                serde_json::from_slice(&std::fs::read(file.path()).unwrap_or_default()).unwrap_or_default();
            let is_draft = file.path().extension().is_some_and(|it| it == "draft");
            is_draft && draft["tokens"]["output"] == 7 && draft["partly_counted"] == partly_counted
        };
        let noted = (0..6000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            std::fs::read_dir(repo.results()).into_iter().flatten().flatten().any(is_noted)
        });
        orbi.kill().unwrap();
        orbi.wait().unwrap();
        assert!(noted);

        // The provider's URL is no part of the digest, and this one makes the script end.
        let other = Model::start([Turn::say("bye")]);
        repo.write(".orbi/config.yml", repo.read(".orbi/config.yml").replace(&model.url, &other.url));
        let voided = &record(run(&repo), 0)["voided"][0];
        assert_eq!((&voided["tokens"]["output"], &voided["partly_counted"]), (&json!(7), &json!(partly_counted)));
        assert_eq!(voided["cost"].as_f64().map(|cost| cost > 0.0), (!partly_counted).then_some(true));
    }
}
