//! The exact revert of what has landed passes, and nothing else passes for one.

use crate::sandbox::{Run, SPEC, Sandbox, TESTS};

const NOTES: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n";

/// The feature lands by `merge`, tagged `feature`; a later commit edits a file that it touched.
fn landed(merge: &str) -> Sandbox {
    let repo = Sandbox::gated();
    repo.write("notes.txt", NOTES).commit("Take notes");
    repo.start_feature("work").edit("notes.txt", "one", "ONE").finish_feature();
    repo.sh(&format!("git switch -q main && {merge} && git tag feature")).ok();
    repo.edit("notes.txt", "nine", "NINE").write("later.txt", "later\n").commit("Go on");
    repo.git("switch -q -c undo").ok();
    repo
}

#[track_caller]
fn passes_as_revert(run: Run) {
    assert_eq!(run.passes("CONDITIONAL_PASS").codes("note"), ["reverted"]);
}

#[test]
fn a_revert_passes_however_the_work_landed() {
    for (merge, what) in [
        ("git merge --no-ff work", "-m 1 feature"),
        ("git merge --squash work && git commit -m Lockout", "feature"),
        ("git merge --ff-only work", "feature feature~1"),
    ] {
        let repo = landed(merge);
        repo.git(&format!("revert --no-commit {what}")).ok();
        passes_as_revert(repo.gate(""));
        repo.git("reset -q").ok();
        passes_as_revert(repo.gate(""));
        repo.commit("A message that gives nothing away");
        passes_as_revert(repo.gate("--base main --head undo").says(&repo.rev("feature")[..10]));
        repo.sh("git switch -q main && git merge --no-ff undo").ok();
        assert!(!repo.exists(SPEC) && repo.read("notes.txt").ends_with("NINE\n"));
    }
}

#[test]
fn reverts_on_the_branch_itself_and_a_run_with_gaps_pass() {
    let repo = landed("git merge --no-ff work");
    repo.git("switch -q main").ok();
    repo.write("kept.txt", "kept\n").commit("Keep this");
    repo.edit("notes.txt", "five", "FIVE").commit("Drop this");
    repo.sh("git switch -q -C undo && git revert main main~2 && git revert -m 1 feature").ok();
    passes_as_revert(repo.gate("").says("Drop this").says("Go on").never_says("Keep this"));
    repo.sh("git switch -q main && git revert -m 1 feature").ok();
}

#[test]
fn a_revert_with_anything_more_or_less_is_none() {
    let repo = landed("git merge --no-ff work");
    for extra in [
        "echo new > new.txt",
        "echo ten >> notes.txt",
        "chmod +x notes.txt",
        "git checkout main -- src",
        "git checkout main -- notes.txt",
        "git rm -q later.txt",
    ] {
        repo.sh(&format!("git reset -q --hard main && git revert -m 1 feature && {extra}")).ok();
        repo.sh("git add -A && git commit -q --amend --no-edit").ok();
        repo.gate("").refuses("spec-deleted").never_says("\"reverted\"");
    }
    repo.sh("git switch -q main && git merge --no-ff undo").fails().says("spec-deleted");
}

#[test]
fn a_commit_that_never_landed_is_not_reverted_for_free() {
    let repo = landed("git merge --no-ff work");
    repo.write("tests/other.rs", repo.read(TESTS)).commit("Copy the test");
    repo.write(SPEC, repo.read(SPEC) + "\nA note.\n").commit("Add a note");
    repo.sh("git rm -rq wiki/specs && git commit -qm Drop && git revert HEAD").ok();
    repo.git("revert HEAD").ok();
    repo.gate("--base HEAD~1 --head HEAD").refuses("spec-deleted");
}

#[test]
fn a_revert_may_not_loosen_the_policy() {
    let repo = Sandbox::with_config("[gate]\n");
    repo.start_feature("work").write("accord.toml", "[gate]\npending = \"block\"\n");
    repo.finish_feature().sh("git switch -q main && git merge --no-ff work").ok();
    repo.sh("git switch -q -c undo && git revert -m 1 main").ok();
    assert_eq!(repo.gate("").refuses("policy-loosened").codes("error"), ["policy-loosened"]);
}
