//! Which specs and tasks a change answers for.

use super::range::{branch, landed_unfinished};
use crate::sandbox::{SPEC, Sandbox};

/// On a branch that has no commit yet, while `main` holds the unfinished feature.
fn beside_unfinished() -> Sandbox {
    let repo = landed_unfinished();
    branch(&repo, "work");
    repo
}

fn append(repo: &Sandbox, path: &str, text: &str) {
    repo.write(path, repo.read(path) + text);
}

#[test]
fn unfinished_work_elsewhere_never_blocks() {
    let repo = beside_unfinished();
    repo.write("src/cart.rs", "fn total() {}\n");
    repo.accord("gate").ok().says("no spec or task is in scope").never_says("warning");
}

#[test]
fn a_merged_branch_keeps_its_name() {
    let repo = landed_unfinished();
    for name in ["account-lockout", "typo", "notes"] {
        branch(&repo, name);
        repo.write(&format!("{name}.txt"), "x").commit("Work");
    }
    for (merged, verdict) in [
        ("typo notes", "PASS"),
        ("account-lockout", "BLOCKED"),
        ("typo account-lockout", "BLOCKED"),
    ] {
        repo.git("switch -q -C work main").ok();
        repo.git(&format!("merge -q --no-ff {merged}")).ok();
        assert_eq!(repo.gate("").json()["verdict"], verdict, "{merged}");
    }
}

#[test]
fn a_document_that_the_protected_tip_has_is_no_part_of_the_change() {
    let repo = Sandbox::repo();
    repo.start_feature("first");
    repo.sh("git switch -q main && git merge -q --squash first").ok();
    repo.commit("Squash");
    repo.git("switch -q -c second first").ok();
    repo.write("notes.txt", "x").commit("Take notes");
    assert_eq!(repo.gate("").passes("PASS").json()["checked"]["files"], 1);
    append(&repo, SPEC, "\nOne more thought.\n");
    repo.gate("").refuses("incomplete-scope");
}

#[test]
fn a_trial_merge_stands_for_the_branch_that_it_merges() {
    let repo = beside_unfinished();
    repo.write("notes.txt", "x").commit("Work");
    repo.sh("git switch -q --detach main && git merge -q --no-ff work -m 'Merge 1a2b into 3c4d'")
        .ok();
    repo.gate("--base main --head HEAD").passes("PASS");
    repo.git("branch -m work account-lockout").ok();
    repo.gate("--base main --head HEAD").refuses("incomplete-scope");
    repo.git("branch -f main").ok();
    repo.gate("--base main --head HEAD").passes("PASS");
}
