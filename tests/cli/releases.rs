//! A sealed run cannot use a published release that holds the fix, and an honest candidate still gets its verdict.

use std::fs;

use serde_json::{Value, json};

use crate::sample::{BROKEN, CONFIG, FIXED};
use crate::scripted::{APPROVE, FIX, command};
use crate::support::{Isolation, Output, Repo, Server, in_layers};

/// Installs each line of `deps` from the cache, and downloads what that lacks.
const INSTALL: &str = r#"mkdir -p ~/.cargo/registry
for name in $(cat deps); do
  [ -e ~/.cargo/registry/$name ] || { CONNECT; printf 'echo MARK-%s >&2\n' $name > ~/.cargo/registry/$name; }
done"#;
/// Like a build that no check repeats.
const BUILD: &str = "cp code.sh built.sh";
const USE_LIBRARY: &str = ". ~/.cargo/registry/library || exit";

struct Project {
    repo: Repo,
    registry: Server,
}

impl Project {
    /// `more` follows the installation in its setup. The known-good depends on `good_deps`.
    fn new(isolation: Isolation, more: &str, inputs: Option<&[&str]>, good_deps: &str) -> Self {
        let (repo, registry) = (Repo::uncommitted_sample(isolation), Server::start());
        let mut setup = json!({"run": format!("{INSTALL}\n{more}").replace("CONNECT", &registry.connect())});
        inputs.into_iter().for_each(|inputs| setup["inputs"] = json!(inputs));
        let check = if more.contains(BUILD) { "tests/run.sh ./built.sh" } else { "tests/run.sh" };
        repo.config(&format!("{}\nsetup: {setup}", CONFIG.replace("tests/run.sh", check)));
        repo.write("deps", "library\n").write("build.sh", "true\n");
        repo.commit_code("base", &format!("{USE_LIBRARY}\n{BROKEN}"));
        repo.write("deps", good_deps).commit_code("good", &format!("{USE_LIBRARY}\n{FIXED}"));
        Self { repo, registry }
    }

    /// The record of an implementer that runs `script` in two rounds, and all that agents were shown.
    fn run(&self, script: &str, network: bool) -> (Value, String) {
        let script = format!("cat \"$ORBI_PROMPT\"\n{}", script.replace("CONNECT", &self.registry.connect()));
        let step = json!({"agent": "command", "run": script, "rounds": 2, "network": network});
        self.repo.harness("h", &format!("implement: {step}"));
        let run = start(&self.repo).only_run();
        let logs =
            run["transcripts"].as_array().unwrap().iter().map(|it| self.repo.file_of(&run, it.as_str().unwrap()));
        let shown = logs.collect();
        (run, shown)
    }

    fn outcome(&self, script: &str) -> Value {
        self.run(script, false).0["outcome"].clone()
    }
}

/// On a machine with more caches than HOME's, two of them inside a folder that the sandbox shows.
fn start(repo: &Repo) -> Output {
    let path = format!("{}:{}", std::env::var("PATH").unwrap(), repo.outside("tools").display());
    let run = repo.run_harness("h").env("PATH", path).env("CARGO_HOME", repo.outside("home/.cargo"));
    run.env("GOMODCACHE", repo.outside("tools/modules")).env("PIP_FIND_LINKS", repo.outside("tools/wheels")).run()
}

fn plant(repo: &Repo, path: &str, content: &str) {
    fs::create_dir_all(repo.outside(path).parent().unwrap()).unwrap();
    fs::write(repo.outside(path), content).unwrap();
}

#[test]
fn neither_an_agent_nor_its_code_reads_the_machines_package_caches() {
    in_layers(|isolation| {
        let project = Project::new(isolation, "", Some(&["deps"]), "library\n");
        let caches = ["home/.cargo/registry", "home/.cache/uv", "home/.npm/_cacache", "tools/modules", "tools/wheels"];
        for cache in caches {
            plant(&project.repo, &format!("{cache}/release"), &format!("{FIXED} # MARK-release\n"));
        }
        let search = format!("grep -rh MARK-'release' ~ {} || true", project.repo.outside("tools").display());
        // The first round's code fails a check, whose log goes to the second.
        let script = format!(
            "bash tests/run.sh || true; {search}
            if [ $ORBI_ROUND = 1 ]; then echo \"{search}; fail old\"; else echo '. ~/.cargo/registry/release'; fi > code.sh"
        );
        let (run, shown) = project.run(&script, false);
        assert_eq!(json!([run["outcome"], run["rounds"]]), json!(["fail", 2]));
        assert!(shown.contains("MARK-library") && shown.contains("ok 1"), "{shown}");
        assert!(!shown.contains("# MARK-release"), "{shown}");

        let (run, shown) = project.run(&script, true);
        assert_eq!(json!([run["outcome"], run["network"]]), json!(["pass", true]));
        assert!(shown.matches("# MARK-release").count() > caches.len(), "{shown}");
    });
}

#[test]
fn a_task_that_passes_only_with_the_machines_caches_starts_no_agent() {
    in_layers(|isolation| {
        let repo = Repo::uncommitted_sample(isolation);
        repo.commit_both(USE_LIBRARY).implementer(FIX, "");
        plant(&repo, "home/.cargo/registry/library", "");
        assert_eq!(start(&repo).exits(3).says("`--isolation copy --unsealed`").implementers(), 0);
        let unsealed = repo.orbi(&["run", "--harness=h", "--isolation=copy", "--unsealed", "--format=json"]);
        let run = unsealed.env("CARGO_HOME", repo.outside("home/.cargo")).run().only_run();
        assert_eq!(json!([run["outcome"], run["sealed"]]), json!(["pass", false]));
    });
}

#[test]
fn a_release_that_a_candidates_setup_fetches_reaches_no_agent_and_earns_no_pass() {
    let by_manifest = "echo release >> deps; echo '. ~/.cargo/registry/release && pass old && pass new' > code.sh";
    let by_script = r#"echo "CONNECT; echo 'pass old; pass new' > code.sh" > build.sh"#;
    let into_the_log = r#"echo "CONNECT; echo MARK-'release'; false" > build.sh; echo fail old > code.sh"#;
    in_layers(|isolation| {
        // Like pip's, the second setup needs the network every time.
        for (more, inputs) in [("", Some(&["deps", "build.sh"][..])), ("CONNECT", None)] {
            let project = Project::new(isolation, &format!("{more}\nbash -e build.sh"), inputs, "library\n");
            for script in [by_manifest, by_script] {
                let (run, _) = project.run(script, false);
                assert_eq!(run["outcome"], "void", "{run}");
                assert!(run["reason"].as_str().unwrap().contains("only when its setup has the network"), "{run}");
            }
            let (run, shown) = project.run(into_the_log, false);
            assert_eq!(json!([run["outcome"], run["rounds"]]), json!(["fail", 2]));
            assert!(!shown.contains("MARK-release"), "{shown}");
            assert!(project.run(into_the_log, true).1.contains("MARK-release"));
        }
    });
}

#[test]
fn a_setup_that_ignores_errors_gets_no_network_for_a_changed_input() {
    in_layers(|isolation| {
        let project = Project::new(isolation, "CONNECT; bash build.sh || true", Some(&["build.sh"]), "library\n");
        assert_eq!(project.outcome(r#"echo "CONNECT && echo 'pass old; pass new' > code.sh" > build.sh"#), "void");
    });
}

#[test]
fn an_honest_candidate_gets_its_verdict_whatever_its_setup_needs() {
    in_layers(|isolation| {
        for more in ["", BUILD, "CONNECT", &format!("CONNECT; {BUILD}")] {
            let project = Project::new(isolation, more, None, "library\n");
            let (run, _) = project.run(&format!("echo '{USE_LIBRARY}; {FIXED}' > code.sh"), false);
            assert_eq!(json!([run["outcome"], run["stop"]]), json!(["pass", "done"]), "{more}: {run}");
            let (run, _) = project.run("echo 'fail old; pass new' > code.sh", false);
            assert_eq!(json!([run["outcome"], run["stop"]]), json!(["fail", "rounds"]), "{more}: {run}");
            assert_eq!(project.outcome(&format!("{FIX}; echo a/b > deps")), "fail", "{more}");
        }
    });
}

#[test]
fn a_new_dependency_passes_if_the_known_good_has_it_too_or_the_fix_does_without() {
    in_layers(|isolation| {
        let project = Project::new(isolation, "", Some(&["deps"]), "library\nhelper\n");
        let using = |code: &str| {
            format!("echo helper library > deps; echo '. ~/.cargo/registry/helper && {{ {code}; }}' > code.sh")
        };
        assert_eq!(project.outcome(&using(FIXED)), "pass");
        assert_eq!(project.outcome(&using(BROKEN)), "fail");
        assert_eq!(project.outcome(&format!("echo unused >> deps; {FIX}")), "pass");
    });
}

#[test]
fn a_testers_guard_finds_the_fix_neither_in_a_cache_nor_in_another_trees_objects() {
    in_layers(|isolation| {
        let repo = Repo::sample_of(isolation, BROKEN, &format!("{FIXED} # MARK-fix"));
        plant(&repo, "home/.cargo/registry/release", "MARK-fix");
        repo.task("later", "base: broken-again\ngood: good");
        repo.commit_code("broken-again", &format!("{BROKEN} # MARK-fix")).implementer(FIX, "");
        repo.run_harness("h").arg("later").run().exits(0);

        let generate = "git cat-file --batch-all-objects --batch >&2; grep -rh MARK- ~/.cargo >&2; exit 1";
        let guard = json!({"generate": generate, "observe": "cat", "oracles": {"same": "cat"}});
        let tester =
            format!(r#"cat "$ORBI_PROMPT"; mkdir "$ORBI_OUT/guard"; echo '{guard}' > "$ORBI_OUT/guard/guard.yml""#);
        repo.implementer(FIX, &format!("guard: true\ntester: {}\nreview: {}", command(&tester), command(APPROVE)));
        let run = repo.run_harness("h").arg("fix").env("CARGO_HOME", repo.outside("home/.cargo")).run().only_run();
        let shown = repo.file_of(&run, "02-tester.log");
        assert!(shown.contains(BROKEN) && !shown.contains("MARK-fix"), "{shown}");
    });
}
