//! What of an agent's workspace becomes its candidate.

use crate::sample::{BROKEN, CONFIG, FIXED};
use crate::scripted::FIX;
use crate::support::{Isolation, Repo, in_both_modes};

/// Runs `script` as the implementer, and gives `git diff --name-status` of its patch, which is left staged on `base`.
fn changes(repo: &Repo, script: &str) -> String {
    let run = repo.implementer(script, "").run_once();
    assert_eq!(run["detail"], serde_json::Value::Null, "{}", repo.file_of(&run, "01-implement.log"));
    let patch = repo.outside("patch");
    std::fs::write(&patch, repo.file_of(&run, "patch.diff")).unwrap();
    repo.git(&["read-tree", "base"]);
    repo.git(&["apply", "--cached", "--allow-empty", patch.to_str().unwrap()]);
    repo.git(&["-c", "core.quotePath=false", "diff", "--cached", "--no-renames", "--name-status", "base"])
        .replace('\t', " ")
}

fn sample_with(isolation: Isolation, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::uncommitted_sample(isolation);
    for (path, content) in files {
        repo.write(path, content).git(&["add", "--force", path]);
    }
    repo.commit_code("base", BROKEN).commit_code("good", FIXED);
    repo
}

#[test]
fn every_kind_of_change_counts_committed_or_not() {
    in_both_modes(|isolation| {
        let names =
            ["gone", "mode", "kept", "to-folder", "to-file/a", "again/old", "again/same", "moved/a", "deep/er/a"];
        let repo = sample_with(isolation, &names.map(|name| (name, "text\n")));
        let script = r"echo a > committed; git add -A; git commit -qm work
            rm gone; chmod +x mode; touch kept; printf '\0\1\2' > binary; ln -s /etc/hostname link; mkfifo pipe
            rm to-folder; mkdir to-folder; touch to-folder/a; rm -r to-file; touch to-file
            rm -r again; mkdir again; echo text > again/same; mv moved 'né w'; rm -r deep
            mkdir locked; echo a > locked/a; chmod 0 locked/a locked";
        let expected = "D again/old\nA binary\nA committed\nD deep/er/a\nD gone\nA link\nA locked/a\nM mode\nD moved/a\n\
            A né w/a\nA to-file\nD to-file/a\nD to-folder\nA to-folder/a\n";
        assert_eq!(changes(&repo, script), expected);
        assert_eq!(repo.git(&["show", ":binary", ":link"]), "\0\u{1}\u{2}/etc/hostname");
    });
}

#[test]
fn nothing_in_the_workspaces_git_folder_is_believed_or_run() {
    in_both_modes(|isolation| {
        let repo = Repo::sample(isolation);
        let sign = repo.outside("sign");
        let script = format!(
            "{FIX}; touch new; git update-index --assume-unchanged code.sh; echo new >> .git/info/exclude || true
            git config core.fsmonitor 'touch {0}'; git config filter.a.clean 'touch {0}'; echo '* filter=a' > .gitattributes
            mkdir -p inner/.git .orbi/tasks; touch inner/.git/HEAD inner/a .orbi/tasks/a.yml; rm .git/HEAD",
            sign.display()
        );
        assert_eq!(changes(&repo, &script), "A .gitattributes\nM code.sh\nA inner/a\nA new\n");
        assert!(!sign.exists());
    });
}

#[test]
fn what_setup_and_the_tests_made_is_left_out() {
    in_both_modes(|isolation| {
        let files = [(".gitignore", "*.log\n"), ("kept.log", "a\n"), ("lock", "a\n"), ("stale", "a\n")];
        let repo = sample_with(isolation, &files);
        let config = CONFIG.replace("bash tests/run.sh", "touch coverage.xml; bash tests/run.sh");
        repo.config(&format!("{config}\nsetup: {{run: 'mkdir deps; touch deps/a; echo b >> lock; rm stale'}}"));
        let script = "touch coverage.xml deps/b new.log new; echo b >> deps/a; echo b >> kept.log
            mkdir -p src/__pycache__ target; touch src/__pycache__/a.pyc target/CACHEDIR.TAG target/a
            printf '*.tmp\\n!own.log\\n' > src/.gitignore; touch src/a.tmp src/own.log src/other.log";
        assert_eq!(changes(&repo, script), "M kept.log\nA new\nA src/.gitignore\nA src/own.log\n");
    });
}

#[test]
fn line_ends_are_stored_as_the_attributes_ask() {
    in_both_modes(|isolation| {
        let files = [(".gitattributes", "*.bat text eol=crlf\n"), ("a.bat", "a\n"), ("b.bat", "b\n"), ("raw", "a\r\n")];
        let repo = sample_with(isolation, &files);
        assert_eq!(changes(&repo, r"printf 'b\r\n' | tee -a a.bat raw; touch b.bat"), "M a.bat\nM raw\n");
        assert_eq!(repo.git(&["show", ":a.bat", ":raw"]), "a\nb\na\r\nb\r\n");
    });
}

#[test]
fn the_patch_keeps_an_orbi_folder_that_the_base_has() {
    let repo = Repo::uncommitted_sample(Isolation::Auto);
    repo.commit_config().commit_code("base", BROKEN).commit_code("good", FIXED);
    assert_eq!(changes(&repo, &format!("[ ! -e .orbi ]; {FIX}")), "M code.sh\n");
}
