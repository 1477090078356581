//! The projects of `testdata/guards`, whose bad fixes pass all but the guard.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{Isolation, Output, Repo, in_both_modes};

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/guards").join(name)
}

/// The tags `base`, `bad` and `good`. Each passes the suite, and all but the base the issue's example.
pub fn project(name: &str, mode: Isolation) -> Repo {
    let repo = Repo::new(mode);
    for tag in ["base", "bad", "good"] {
        let folder = source(name).join(tag);
        for file in walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap).filter(|it| it.path().is_file()) {
            repo.write(file.path().strip_prefix(&folder).unwrap(), fs::read(file.path()).unwrap());
        }
        repo.commit(tag);
        let python = |args: &[&str]| Output::of(repo.command("python3").env("PYTHONPATH", ".").arg("-B").args(args));
        python(&["-m", "unittest"]).exits(0).says("Ran 2 tests");
        python(&[source(name).join("example.py").to_str().unwrap()]).exits(i32::from(tag == "base"));
    }
    repo
}

#[test]
fn a_fix_for_cjk_that_widens_kana_is_stopped_and_a_wrong_library_only_disputes() {
    in_both_modes(|mode| {
        let repo = project("widths", mode);
        let bad = repo.compare("widths", "bad").exits(1);
        assert_eq!(bad.standings("cjk"), "63 fixed");
        assert_eq!(bad.standings("decomposed-kana"), "63 regressed");
        assert_eq!(bad.class("decomposed-kana")["examples"][0]["input"], r#""か\u3099""#);
        assert_eq!(bad.standings("skin-tones"), "63 disputed");
        let thumb = json!({"standing": "disputed", "input": "\"👍🏽\"", "base": {"value": "2"}, "head": {"value": "4"},
            "expected": {"unicode-data": "2", "wcwidth": "4"}});
        assert_eq!(bad.class("skin-tones")["examples"][0], thumb);

        let good = repo.compare("widths", "good").exits(0);
        assert_eq!(good.standings("decomposed-kana"), "63 right");
        assert_eq!(good.standings("skin-tones"), "63 disputed");
    });
}

#[test]
fn with_a_library_that_knows_skin_tones_the_same_fix_regresses_them() {
    let repo = project("widths", Isolation::Auto);
    repo.guard("widths", &repo.read(".orbi/guards/widths/guard.yml").replace("0.2.6", "0.2.14"));
    assert_eq!(repo.compare("widths", "bad").exits(1).standings("skin-tones"), "63 regressed");
    assert_eq!(repo.compare("widths", "good").exits(0).standings("skin-tones"), "63 right");
}

#[test]
fn a_fix_that_leaves_a_password_with_a_backslash_in_clear_text_is_stopped() {
    let repo = project("redaction", Isolation::Auto);
    let bad = repo.compare("redaction", "bad").exits(1);
    assert_eq!(bad.standings("expanded-escapes"), "60 fixed");
    assert_eq!(bad.standings("trailing-backslash-n"), "60 regressed");
    assert!(
        bad.class("trailing-backslash-n")["examples"][0]["head"]["value"].as_str().unwrap().contains(r"\\n accepted")
    );
    assert_eq!(repo.compare("redaction", "good").exits(0).standings("trailing-backslash-n"), "60 right");
}

#[test]
fn a_fix_that_misses_an_unclosed_bracket_is_stopped_and_an_unknown_option_is_uncovered() {
    let repo = project("globs", Isolation::Auto);
    let bad = repo.compare("globs", "bad").exits(1).says("still-wrong");
    assert_eq!([&bad.class("negated")["still_wrong"], &bad.class("unclosed")["regressed"]], [0, 0]);
    assert!(bad.class("unclosed")["examples"].to_string().contains(r#"\"pattern\": \"[!]\""#), "{bad}");

    let good = repo.compare("globs", "good").exits(0).says("No oracle can express `literal-brackets`");
    assert_eq!(good.class("literal-brackets")["uncovered"], true);
    assert_eq!(good.standings("literal-brackets"), "50 unchecked");
}

#[test]
fn an_oracle_that_imports_the_code_under_test_cannot_bless_the_change() {
    let repo = project("widths", Isolation::Auto);
    let oracle =
        "import json, sys, table\nfor line in sys.stdin: print(json.dumps({'expect': table.width(json.loads(line))}))";
    repo.write(".orbi/guards/widths/itself.py", oracle).guard(
        "widths",
        "generate: python3 $ORBI_GUARD/inputs.py\nobserve: python3 $ORBI_GUARD/observe.py\n\
         oracles: {itself: python3 $ORBI_GUARD/itself.py}",
    );
    let bad = repo.compare("widths", "bad").exits(1);
    assert_eq!(bad.standings("skin-tones"), "63 regressed");
    assert_eq!(bad.standings("cjk"), "63 regressed");
}

#[test]
fn a_crash_that_loses_pythons_buffer_is_pinned_to_its_input() {
    let repo = project("widths", Isolation::Auto);
    repo.write("table.py", "import os\ndef width(text):\n    return os.abort() if text == 7000 else 1\n")
        .commit("aborts");
    repo.write("table.py", "def width(text):\n    return 1\n").git(&["tag", "--delete", "base"]);
    repo.commit("base").guard(
        "widths",
        "generate: |\n  seq -f '{\"class\": \"n\", \"input\": %g}' 9000\nobserve: python3 $ORBI_GUARD/observe.py",
    );
    let result = repo.compare("widths", "aborts").exits(1);
    assert_eq!(result.standings("n"), "1 regressed, 8999 unchecked");
    assert_eq!(result.class("n")["examples"][0]["input"], "7000");
}
