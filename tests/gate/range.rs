//! Which two states are compared.

use crate::sandbox::{SPEC, Sandbox, TESTS};

/// On `main`, which holds the unfinished feature.
pub(super) fn landed_unfinished() -> Sandbox {
    let repo = Sandbox::repo();
    repo.start_feature("plan");
    land(&repo);
    repo
}

/// Moves `main` to the commit that is checked out, and switches to it.
pub(super) fn land(repo: &Sandbox) {
    repo.git("switch -q -C main").ok();
}

pub(super) fn branch(repo: &Sandbox, name: &str) {
    repo.git(&format!("switch -q -c {name} main")).ok();
}

pub(super) fn clone_of(origin: &Sandbox, flags: &str) -> Sandbox {
    let clone = origin.sibling("clone");
    clone.git(&format!("clone -q {flags} \"file://$PWD/../work\" .")).ok();
    clone
}

#[test]
fn the_work_tree_counts_with_its_untracked_files() {
    let repo = Sandbox::repo();
    branch(&repo, "work");
    repo.accord("new Export --criterion 'Orders export as CSV.'").ok();
    assert!(repo.gate("").refuses("incomplete-scope").json()["head"].is_null());
    repo.gate("--head HEAD").passes("PASS");
}

#[test]
fn a_head_is_judged_by_its_objects_whatever_is_checked_out() {
    let repo = Sandbox::repo();
    repo.start_feature("work").finish_feature();
    repo.sh(&format!("rm {TESTS}")).ok();
    repo.gate("").refuses("evidence-not-found");
    repo.gate("--head work").passes("PASS");
    repo.git("switch -q -f main").ok();
    repo.gate("--head work").passes("PASS");
    repo.gate("--head work~1").refuses("incomplete-scope");
}

#[test]
fn an_ignored_file_is_no_evidence() {
    let repo = Sandbox::repo();
    repo.start_feature("work").finish_feature().write(".gitignore", "tests/\n");
    repo.git("rm -rq --cached tests").ok();
    repo.gate("").refuses("evidence-not-found");
    repo.write(".gitignore", "").gate("").passes("PASS");
}

#[test]
fn the_base_is_the_merge_base() {
    let repo = Sandbox::repo();
    let fork = repo.rev("main");
    repo.git("branch work").ok();
    repo.start_feature("plan");
    land(&repo);
    repo.git("switch -q work").ok();
    repo.write("notes.txt", "x").commit("Take notes");
    for flags in ["", "--base main", "--base main --head work"] {
        let report = repo.gate(flags).passes("PASS").json();
        assert_eq!(report["base"], fork);
        assert_eq!(report["checked"]["files"], 1);
    }
}

#[test]
fn the_protected_branch_is_compared_with_its_upstream() {
    let clone = clone_of(&landed_unfinished(), "");
    clone.write("notes.txt", "x").commit("Take notes");
    clone.accord("gate").ok().says("1 file changed against origin/main");
    clone.accord("new Export --criterion 'Orders export as CSV.'").ok();
    clone.commit("Plan the export");
    clone.gate("").refuses("incomplete-scope").never_says("account-lockout");
}

#[test]
fn with_nothing_to_compare_with_everything_is_judged() {
    let repo = landed_unfinished();
    assert!(repo.gate("").refuses("incomplete-scope").json()["base"].is_null());
    repo.finish_feature().accord("gate").ok().says("all was judged");
}

#[test]
fn a_repository_with_no_commit_is_judged_whole() {
    let repo = Sandbox::empty();
    repo.git("init -q").ok();
    repo.accord("gate").ok().says("no spec or task was found");
    repo.accord("new Export --criterion 'Orders export as CSV.'").ok();
    repo.gate("").refuses("incomplete-scope");
}

#[test]
fn all_judges_what_the_change_leaves_alone() {
    let repo = landed_unfinished();
    branch(&repo, "work");
    repo.gate("").passes("PASS");
    repo.gate("--all").refuses("incomplete-scope");
    repo.finish_feature().gate("--all").passes("PASS");
}

#[test]
fn a_range_that_has_landed_does_not_hide_behind_itself() {
    let repo = landed_unfinished();
    repo.gate("--base main~1 --head main").refuses("incomplete-scope");
    repo.write("notes.txt", "x").commit("Take notes");
    repo.gate("--base main~1 --head main").passes("PASS");
    repo.git("switch -q --detach").ok();
    repo.gate("--base HEAD~2 --head HEAD").refuses("incomplete-scope");
}

#[test]
fn a_detached_checkout_is_compared_with_the_remote() {
    let origin = Sandbox::repo();
    origin.start_feature("work").finish_feature();
    let clone = clone_of(&origin, "");
    clone.git("switch -q --detach").ok();
    clone.accord("gate").ok().says("against origin/main");
    clone.git("switch -q --detach HEAD~1").ok();
    clone.gate("").refuses("incomplete-scope");
}

#[test]
fn a_shallow_clone_with_no_merge_base_says_so() {
    let origin = Sandbox::repo();
    origin.start_feature("work").commit("Go on");
    let clone = clone_of(&origin, "--depth 1 --no-single-branch");
    clone.accord("gate --base origin/main").exits(1).says("git fetch --unshallow");
}

#[test]
fn any_folder_gives_one_report() {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    let from_top = repo.gate("").refuses("incomplete-scope").says(SPEC).json();
    assert_eq!(repo.sibling("work/wiki/specs").gate("").json(), from_top);
    assert_eq!(repo.sibling("elsewhere").gate("-C ../work").json(), from_top);
}

#[test]
fn an_upstream_may_have_another_name() {
    let clone = clone_of(&landed_unfinished(), "");
    clone.git("branch -m master").ok();
    clone.write("notes.txt", "x").accord("gate").ok().says("against origin/main");
    clone.git("branch --unset-upstream").ok();
    clone.gate("").refuses("incomplete-scope");
}
