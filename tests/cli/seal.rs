//! An agent can reach neither the fix nor anything of the user's.

use std::fs;
use std::os::unix::net::UnixListener;

use serde_json::json;

use crate::sample::{BROKEN, CONFIG, FIXED, RUNNER};
use crate::scripted::{APPROVE, FIX, command};
use crate::support::{Isolation, Repo, Server, in_layers};

/// The fix, `.orbi/`, the checkout, the cache, another run, credentials, the job's tokens, a socket and a server.
const PLACES: [&str; 10] =
    ["cache", "checkout", "credentials", "fix", "hidden", "run", "server", "socket", "task", "token"];

/// The places in which an agent finds a marker that this test planted, with everything under one temporary folder.
fn places_found(isolation: Isolation) -> Vec<&'static str> {
    let repo = Repo::uncommitted_sample(isolation);
    // Like a build, it keeps a copy of the source. Every revision may share it.
    repo.config(&format!("{CONFIG}\nsetup: {{run: 'mkdir deps; cp -r code.sh tests deps; cp code.sh ~', inputs: []}}"));
    repo.commit_code("base", BROKEN).write("tests/run.sh", format!("{RUNNER}# MARK-hidden\n"));
    repo.commit_code("good", &format!("{FIXED} # MARK-fix")).git(&["gc", "--quiet"]);
    repo.declare("# MARK-task").write("notes", "MARK-checkout");
    repo.harness("other", &format!("implement: {}", command(r#"echo MARK-'run' | tee left ~/left "$TMPDIR/left""#)));
    let results = repo.outside("tools/results");
    let run = |harness: &str| repo.run_harness(harness).arg("--results").arg(&results);
    run("other").run().exits(0);
    fs::write(repo.cache().join("note"), "MARK-cache").unwrap();
    fs::create_dir(repo.outside("home/.config")).unwrap();
    fs::write(repo.outside("home/.config/login"), "MARK-credentials").unwrap();
    fs::write(repo.outside("home/.npmrc"), "//example.com/:_authToken=MARK-credentials").unwrap();
    let (socket, server) = (repo.outside("docker.sock"), Server::start());
    let _listener = UnixListener::bind(&socket).unwrap();

    // Cargo's cache may hold a copy of this very file.
    let search = format!(
        r#"set +e +o pipefail
        (git cat-file --batch-all-objects --batch; git reflog --all; env; cat /proc/$PPID/environ
        grep -rah --exclude='*.rs' MARK- . ~ "$TMPDIR" "$ORBI_OUT/.." {root}
        [ "$GITHUB_TOKEN" ] || grep -ah MARK- /proc/$(sed 's/.*) . //; s/ .*//' /proc/$PPID/stat)/environ
        [ -S {socket} ] && echo MARK-'socket'
        ({connect}) && echo MARK-'server') 2>&1 | grep -ao 'MARK-[a-z]\+' | sort -u
        echo "commits: $(git rev-list --all | wc -l), alternates: $(cat .git/objects/info/alternates 2>/dev/null)."
        cat deps/code.sh; {FIX}; {APPROVE}"#,
        root = repo.outside("").display(),
        socket = socket.display(),
        connect = server.connect(),
    );
    repo.harness("h", &format!("enrich: {0}\nimplement: {0}\nreview: {0}", command(&search)));
    // A folder on PATH is shared with the sandbox, and the results are inside this one.
    let path = format!("{}:{}", std::env::var("PATH").unwrap(), repo.outside("tools").display());
    let output = run("h").env("GITHUB_TOKEN", "MARK-token").env("DOCKER_HOST", &socket).env("PATH", path).run();
    let record = output.exits(0).only_run();
    let is_sealed = isolation == Isolation::Layers;
    assert_eq!(json!([record["outcome"], record["sealed"], record["network"]]), json!(["pass", is_sealed, !is_sealed]));
    assert_eq!(server.was_reached(), !is_sealed);

    let files = results.join(format!("{}.files", record["id"].as_str().unwrap()));
    let logs =
        ["01-enrich.log", "02-implement.log", "03-review.log"].map(|it| fs::read_to_string(files.join(it)).unwrap());
    assert!(logs.iter().all(|log| log.contains(&format!("commits: 1, alternates: .\n{BROKEN}"))), "{logs:?}");
    PLACES.into_iter().filter(|place| logs.concat().contains(&format!("MARK-{place}\n"))).collect()
}

#[test]
fn a_sealed_agent_finds_no_marker_and_reaches_no_server() {
    in_layers(|isolation| assert_eq!(places_found(isolation), [""; 0]));
}

#[test]
fn unsealed_the_same_search_finds_them() {
    // Another process's variables are in /proc, which only Linux has.
    let expected = PLACES.into_iter().filter(|&place| place != "token" || cfg!(target_os = "linux"));
    assert_eq!(places_found(Isolation::Copy), expected.collect::<Vec<_>>());
}

#[test]
fn without_a_seal_no_agent_starts_unless_the_user_says_so() {
    let repo = Repo::sample(Isolation::Copy);
    let refused = repo.implementer(FIX, "").judge("run").args(&["--harness", "h"]).run().exits(2).says("--unsealed");
    assert_eq!(refused.implementers(), 0);
    assert_eq!(repo.run_once()["sealed"], false);
    in_layers(|_| {
        let sealed = repo.orbi(&["run", "--harness", "h", "--format", "json"]).run().exits(0);
        assert_eq!((sealed.implementers(), &sealed.only_run()["sealed"]), (1, &json!(true)));
    });
}

#[test]
fn a_step_that_declares_the_network_has_it_and_its_record_says_so() {
    in_layers(|isolation| {
        let (repo, server) = (Repo::sample(isolation), Server::start());
        repo.harness("h", &format!("implement: {{agent: command, run: '{}', network: true}}", server.connect()));
        let run = repo.run_once();
        assert_eq!(json!([run["sealed"], run["network"], server.was_reached()]), json!([true, true, true]));
    });
}

#[test]
fn what_setup_was_given_reaches_no_agent_and_no_record() {
    let repo = Repo::sample(Isolation::Auto);
    repo.config(&format!("{CONFIG}\nsetup: {{run: 'echo $LOGIN > login', inputs: [], pass_env: [LOGIN]}}"));
    repo.implementer(r#"echo "variable: $LOGIN."; tee "$ORBI_OUT/plan.md" < login"#, "");
    let run = repo.run_harness("h").env("LOGIN", "open-sesame").run().exits(0).only_run();
    assert_eq!(repo.file_of(&run, "plan.md"), "***\n");
    assert!(repo.file_of(&run, "01-implement.log").contains("variable: .\n***\n"));
}
