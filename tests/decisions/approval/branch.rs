//! `--branch`.

use super::{POLICY, assert_state, feature, rework, spec};
use crate::sandbox::SPEC;

#[test]
fn a_decision_on_another_branch_leaves_the_checkout_alone() {
    let repo = feature(POLICY);
    let written = repo.read(SPEC);
    repo.git("switch -q main").ok();
    repo.accord("hooks install").ok();
    repo.write("staged.txt", "1").git("add staged.txt").ok();
    repo.write("README.md", "Edited.\n");
    let checkout = || repo.git("status --porcelain=v2 --branch").ok().stdout;
    let before = checkout();
    let tip = repo.rev("lockout");

    spec(&repo, "submit", "--branch nowhere").exits(2).says("no branch `nowhere`");
    spec(&repo, "submit", "--branch lockout").ok().says("Committed");
    spec(&repo, "submit", "--branch lockout").ok().says("nothing was written");
    spec(&repo, "return", "--branch lockout --comment 'Say more.'").ok();
    spec(&repo, "submit", "--branch lockout").exits(1).says("--branch lockout");
    assert_eq!((checkout(), repo.rev("lockout~2")), (before, tip));
    assert_eq!(
        repo.git("show lockout:wiki/specs/account-lockout.v1.rejected.md").ok().stdout,
        written
    );
    assert_eq!(repo.git("diff --name-only lockout~2 lockout").ok().stdout.lines().count(), 3);
    repo.git("fsck --strict").ok();
    repo.gate("--head lockout").refuses("spec-rejected");
}

#[test]
fn a_remote_branch_gets_a_local_one() {
    let origin = feature(POLICY);
    origin.git("switch -q main").ok();
    let clone = origin.sibling("clone");
    clone.git("clone -q ../work .").ok();
    spec(&clone, "log", "--branch lockout").ok();
    clone.git("rev-parse --verify -q refs/heads/lockout").fails();
    spec(&clone, "submit", "--branch lockout").ok();
    assert_eq!(clone.rev("lockout@{upstream}"), clone.rev("lockout~"));
    assert_state(&clone, "--branch origin/lockout", "pending_review");
    clone.git("push -q origin lockout").ok();

    origin.git("switch -q lockout").ok();
    rework(&origin, "No audit.");
    origin.commit("Narrow the spec");
    clone.git("fetch -q").ok();
    spec(&clone, "approve", "--branch origin/lockout").ok().says("No audit.");
    clone.gate("--head lockout").passes("PASS");
    clone.assert_clean();

    origin.commit("Go on");
    clone.git("fetch -q").ok();
    spec(&clone, "approve", "--branch origin/lockout").exits(2).says("diverged");
}

#[test]
fn a_work_tree_on_the_branch_follows_and_keeps_its_edits() {
    let repo = feature(POLICY);
    spec(&repo, "submit", "--branch lockout").ok();
    repo.assert_clean();
    repo.git("switch -q main").ok();
    repo.git("worktree add -q ../theirs lockout").ok();
    let theirs = repo.sibling("theirs");
    theirs.write("staged.txt", "1").git("add staged.txt").ok();
    rework(&theirs, "Unsaved.");
    let status = || theirs.git("status --porcelain").ok().stdout;
    let before = status();
    spec(&repo, "approve", "--branch lockout").ok().never_says("Unsaved.");
    assert_eq!(status(), before);

    // A rebase edits the spec, which has edits there.
    let tip = repo.rev("lockout");
    repo.commit("Move on");
    spec(&repo, "rebase", "--branch lockout --onto main").exits(2).says("is checked out in");
    assert_eq!((status(), repo.rev("lockout")), (before, tip.clone()));
    theirs.git("reset -q --hard").ok();
    theirs.git("rebase --exec false main").fails();
    spec(&repo, "rebase", "--branch lockout --onto main").exits(2).says("middle of a rebase");
    theirs.git("rebase --abort").ok();
    spec(&repo, "rebase", "--branch lockout --onto main").ok();
    theirs.assert_clean();
    assert_eq!(repo.rev("lockout~"), tip);
    theirs.gate("").passes("PASS");
}
