//! The commands that `code_tools` puts on an agent's PATH.

use std::os::unix::process::CommandExt;

use crate::scripted::FIX;
use crate::support::{BINARY, Isolation, Output, Repo, in_both_modes};

fn tool(repo: &Repo, args: &[&str]) -> Output {
    Output::of(repo.command(BINARY).arg0(args[0]).args(&args[1..]).env("TMPDIR", repo.outside("home")))
}

fn project() -> Repo {
    let repo = Repo::new(Isolation::Auto);
    repo.write(
        "a.py",
        "class Parser:\n    def parse(self):\n        return 1\n\ndef parse():\n    return Parser().parse()\n",
    );
    repo.write("src/b.rs", "impl<T> Lexer<T> {\n    fn parse() {}\n}\n")
        .write("c.go", "package c\nfunc (r *Reader) parse() {}\n");
    repo.write("../.gitignore", "*\n")
        .write(".gitignore", "built/\n")
        .write("built/a.py", "def parse(): pass\n")
        .write("node_modules/x.js", "function parse() {}");
    repo
}

#[test]
fn a_symbol_is_found_in_every_language_but_not_in_what_git_ignores() {
    let output = tool(&project(), &["search_symbol", "parse"]).exits(0).says("Definitions (4)").never_says("built/");
    output.says("src/b.rs:2: fn parse() {}").says("References (1)\na.py:6: return Parser().parse()");
}

#[test]
fn a_qualifier_or_a_path_chooses_the_entity() {
    let repo = project();
    tool(&repo, &["read_entity", "parse"]).says("choose among these (4)");
    tool(&repo, &["read_entity", "Parser.parse"])
        .says("a.py:2-3\n    2     def parse(self):\n    3         return 1\n")
        .never_says("Parser()");
    tool(&repo, &["read_entity", "Lexer::parse"]).says("src/b.rs:2-2").never_says("a.py");
    tool(&repo, &["read_entity", "Reader.parse"]).says("c.go:2-2").never_says("a.py");
    tool(&repo, &["read_entity", "parse", "src"]).says("src/b.rs:2-2").never_says("a.py");
}

#[test]
fn answers_follow_edits_additions_and_removals() {
    let repo = project();
    tool(&repo, &["search_symbol", "scans"]).exits(1);
    repo.write("c.go", "package c\nfunc (r *Reader) scans() {}\n").write("d.ts", "scans();").remove("a.py");
    tool(&repo, &["search_symbol", "scans"]).says("c.go:2:").says("d.ts:1:");
    tool(&repo, &["search_symbol", "parse"]).says("Definitions (1)");
}

#[test]
fn output_is_bounded_and_a_bad_pattern_is_explained() {
    let repo = project();
    repo.write("long.py", format!("def long():\n{}", format!("    f('{}')\n", "x".repeat(500)).repeat(900)));
    for (args, cut) in [
        (["search_code", "f\\("], "850 more"),
        (["search_symbol", "f"], "875 more"),
        (["read_entity", "long"], "201 to 901"),
    ] {
        assert!(tool(&repo, &args).says(cut).stdout.len() < 45_000);
    }
    tool(&repo, &["search_code", "f("]).exits(2).says("-F");
    tool(&repo, &["search_code", "-F", "-i", "PARSER()"]).says("a.py:6:");
}

#[test]
fn an_agent_has_the_tools_and_is_told_of_them_only_with_the_option() {
    in_both_modes(|isolation| {
        let repo = Repo::sample(isolation);
        let script = format!(
            "echo 'def fresh(): pass' >a.py; grep -q read_entity \"$ORBI_PROMPT\" && echo TOLD
            search_symbol fresh && read_entity fresh && search_code 'fail new' && rm a.py && {FIX}"
        );
        let [without, with] = ["", "code_tools: true"].map(|option| {
            let record = repo.implementer(&script, option).run_once();
            (record["outcome"].clone(), repo.all_results().contains("TOLD\n"), record["digests"]["harness"].clone())
        });
        assert_eq!((without.0, without.1, with.0, with.1), ("fail".into(), false, "pass".into(), true));
        assert_ne!(without.2, with.2);
    });
}
