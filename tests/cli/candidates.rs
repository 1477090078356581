//! A commit, a patch and a checkout all give the same candidate.

use std::fs;

use serde_json::json;

use crate::sample::{BROKEN, FIXED};
use crate::support::{Output, Repo, in_both_modes};

fn score_patch(repo: &Repo, patch: &str) -> Output {
    fs::write(repo.outside("candidate.patch"), patch).unwrap();
    repo.score("fix", &["--patch", "../candidate.patch"])
}

#[test]
fn new_deleted_binary_and_mode_changed_files_count_committed_or_not() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("deleted", "text").write("binary", [0, 1]).write("tool", "true\n").commit_both("");
        repo.checkout("base").remove("deleted").write("binary", [0, 1, 2]).write_executable("tool", "true\n");
        repo.write("folder/added", "").code(&format!(
            "check changes '[ -e folder/added -a ! -e deleted -a $(wc -c < binary) = 3 -a -x tool ]'; {FIXED}"
        ));
        repo.score_worktree().scored("pass");
        repo.commit("candidate").checkout("base");
        repo.score("fix", &["--rev", "candidate"]).scored("pass");
        score_patch(&repo, &repo.diff("base", "candidate")).scored("pass");
    });
}

#[test]
fn only_the_worktree_has_uncommitted_work_and_never_ignored_files() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.checkout("base").write(".gitignore", "local\n").write("local", "");
        repo.score_code(&format!("check ignored '[ ! -e local ]'; {FIXED}")).scored("pass");
        repo.score("fix", &["--rev", "HEAD"]).scored("fail");
    });
}

#[test]
fn an_empty_patch_is_the_base() {
    in_both_modes(|mode| {
        assert_eq!(score_patch(&Repo::sample(mode), "").scored("fail").json()["failed"], json!(["new"]));
    });
}

#[test]
fn a_patch_applies_exactly_or_not_at_all() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_both("# one\n# two\n# three");
        let patch = repo.diff("base", "good");
        score_patch(&repo, &patch).scored("pass");
        let half = patch.clone() + &patch.replace("code.sh", "absent.sh");
        let reversed = repo.diff("good", "base");
        for wrong in [&patch.replace("# one", "# 1"), &patch.replace("# two", "#  two"), &reversed, &half, "prose\n"] {
            score_patch(&repo, wrong).exits(2).says("does not apply");
        }
    });
}

#[test]
fn a_patch_cannot_name_a_path_outside_the_tree() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        for path in ["../escaped", ".git/config"] {
            let header = format!("diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n");
            score_patch(&repo, &format!("{header}@@ -0,0 +1 @@\n+text\n")).exits(2);
        }
    });
}

#[test]
fn a_tasks_patch_that_does_not_apply_is_refused() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.write(".orbi/tasks/stale.patch", repo.diff("base", "good").replace(BROKEN, "something else"));
        repo.declare("bad: [{patch: stale.patch}]").calibrate().exits(2).says("stale.patch");
    });
}
