//! The settings of `accord.toml`, and where they are read from.

use super::range::{branch, clone_of, land};
use crate::sandbox::Sandbox;

const GUARD_SOURCES: &str = "require_spec = ['src/**', '!src/generated/**']";

fn set(repo: &Sandbox, settings: &str) {
    repo.write("accord.toml", format!("[gate]\n{settings}\n")).commit("Set the policy");
}

/// On `main`, whose `[gate]` has these settings.
fn with_policy(settings: &str) -> Sandbox {
    let repo = Sandbox::repo();
    set(&repo, settings);
    repo
}

/// On a branch that changes a guarded file.
fn with_guarded_change() -> Sandbox {
    let repo = with_policy(GUARD_SOURCES);
    branch(&repo, "work");
    repo.write("src/cart.rs", "\n").commit("Add a cart");
    repo
}

#[test]
fn require_spec_guards_only_what_it_names() {
    let repo = with_policy(GUARD_SOURCES);
    branch(&repo, "work");
    repo.write("docs/a.txt", "x").write("src/generated/a.rs", "\n").gate("").passes("PASS");
    repo.write("src/cart.rs", "\n").gate("").refuses("spec-required").says("src/cart.rs");
    repo.accord("new 'Add a cart' --level L1").ok();
    repo.gate("").passes("PASS");
}

#[test]
fn require_spec_takes_an_open_task_only_if_it_is_named() {
    let repo = with_policy(GUARD_SOURCES);
    repo.accord("new Cart --task SHOP-0001 --level L2 --wish 'A cart'").ok();
    repo.commit("Ask for a cart");
    branch(&repo, "work");
    repo.write("src/cart.rs", "\n").commit("Add a cart");
    repo.gate("").refuses("spec-required");
    repo.gate("--all").refuses("spec-required");
    repo.commit("Say why\n\nTask: SHOP-0001");
    repo.gate("").passes("PASS");
    repo.gate("--all").passes("PASS");
}

#[test]
fn require_spec_is_not_skipped_for_want_of_a_merge_base() {
    let clone = clone_of(&with_guarded_change(), "--depth 1 --no-single-branch");
    clone.accord("gate").exits(2).says("require_spec").says("git fetch --unshallow");
    clone.accord("status").ok();
    clone.git("fetch -q --unshallow").ok();
    clone.gate("").refuses("spec-required");
}

#[test]
fn report_mode_says_everything_and_refuses_nothing() {
    let repo = with_policy("mode = 'report'");
    repo.start_feature("work");
    assert_eq!(repo.gate("").passes("BLOCKED").codes("error"), ["incomplete-scope"]);
    repo.accord("gate").ok().says("nothing is refused");
}

#[test]
fn a_change_is_not_judged_by_its_own_policy() {
    for repo in [Sandbox::repo(), with_policy("mode = 'enforce'")] {
        repo.start_feature("work");
        set(&repo, "mode = 'report'\nplanning_merges = true\nprotected = ['work']");
        for flags in ["", "--base main --head work", "--base main~0 --head HEAD"] {
            assert_eq!(
                repo.gate(flags).refuses("incomplete-scope").codes("note"),
                ["policy-pending"]
            );
        }
    }
}

#[test]
fn deleting_the_policy_does_not_lift_it() {
    let repo = with_guarded_change();
    repo.git("rm -q accord.toml").ok();
    repo.gate("").refuses("spec-required");
}

#[test]
fn the_policy_is_the_tips_and_not_the_merge_bases() {
    let repo = with_guarded_change();
    repo.gate("").refuses("spec-required");
    repo.git("switch -q main").ok();
    set(&repo, "");
    repo.gate("--head work").passes("PASS");
}

#[test]
fn a_landed_range_is_judged_by_the_policy_before_it() {
    let repo = with_guarded_change();
    set(&repo, "");
    land(&repo);
    repo.gate("--base main~2 --head main").refuses("spec-required");
}

#[test]
fn a_broken_policy_falls_back_on_the_last_readable_one() {
    let repo = with_policy(GUARD_SOURCES);
    set(&repo, "mode = ");
    branch(&repo, "work");
    set(&repo, "");
    repo.gate("").refuses("policy-loosened");
    set(&repo, GUARD_SOURCES);
    assert_eq!(repo.gate("").passes("PASS").codes("warning"), ["policy-fallback"]);
    repo.write("src/cart.rs", "\n").gate("").refuses("spec-required");
}

#[test]
fn with_no_local_branch_the_policy_is_the_remotes() {
    let clone = clone_of(&with_guarded_change(), "");
    set(&clone, "");
    clone.git("rev-parse --verify main").fails();
    clone.gate("").refuses("spec-required");
}

#[test]
fn with_no_branch_at_all_the_policy_is_the_bases() {
    let repo = with_guarded_change();
    set(&repo, "");
    repo.sh("git tag v1 main && git branch -q -D main").ok();
    repo.gate("--base v1").refuses("spec-required");
    repo.gate("--base HEAD").passes("PASS");
}

#[test]
fn a_deleted_branch_leaves_its_policy_as_last_seen() {
    let repo = Sandbox::gated();
    set(&repo, GUARD_SOURCES);
    branch(&repo, "work");
    repo.write("src/cart.rs", "\n");
    set(&repo, "");
    repo.git("branch -q -D main").ok();
    repo.accord("gate").exits(1).says("spec-required").says("main as last seen");
}

#[test]
fn other_branches_can_be_protected() {
    let repo = with_policy("protected = ['main', 'release/*']");
    repo.start_feature("release/1");
    repo.git("switch -q -c fix").ok();
    repo.write("notes.txt", "x").accord("gate").ok().says("against release/1");
    repo.gate("--base main").refuses("incomplete-scope");
}

#[test]
fn a_trunk_of_another_name_carries_its_own_policy() {
    let repo = Sandbox::repo_with("-b trunk");
    set(&repo, &format!("protected = ['trunk']\n{GUARD_SOURCES}"));
    repo.git("switch -q -c work").ok();
    repo.accord("gate").ok().says("against trunk");
    repo.write("src/cart.rs", "\n").gate("").refuses("spec-required");
}

#[test]
fn moving_the_folders_hides_no_spec() {
    let repo = Sandbox::repo();
    repo.start_feature("work").write("accord.toml", "[paths]\nspecs = 'docs/specs'\n");
    repo.gate("").refuses("incomplete-scope");
    repo.sh("mkdir docs && mv wiki/specs docs").ok();
    repo.gate("").refuses("incomplete-scope").says("docs/specs/");
    repo.finish_feature().gate("").passes("PASS");
}
