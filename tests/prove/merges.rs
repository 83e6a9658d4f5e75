//! Receipts in the hooks: for the incoming tip or the merge result, and for the push after.

use super::fixture::{prove, proven, requiring_proof, start};
use crate::sandbox::Sandbox;

/// With hooks, and an `origin` that has none.
fn published() -> Sandbox {
    let work = requiring_proof("");
    work.sibling("origin.git").git("init -q --bare").ok();
    work.sh("git remote add origin ../origin.git && git push -qu origin main").ok();
    work.accord("hooks install").ok();
    work
}

fn move_on(work: &Sandbox) {
    work.edit("shared.txt", "1\n", "one\n").commit("Move on");
}

#[test]
fn proven_work_lands_by_each_route_and_is_pushed() {
    for route in [
        "git merge --no-ff lock && git merge --no-ff cart",
        "git merge --squash lock && git commit -m Lock && git merge --squash cart && accord gate && git commit -m Cart && git commit --amend -m 'The cart' && git branch -D lock cart",
        "git merge --no-commit lock && accord gate && echo more >> README.md && git commit -am Lock && git merge cart",
        "git merge lock cart",
    ] {
        let work = published();
        proven(&work, "lock");
        proven(&work, "cart");
        move_on(&work);
        work.sh(route).ok().never_says("proof-");
        work.write("NOTES.md", "Released.\n").commit("Take notes");
        work.gate("").passes("PASS");
        work.git("push").ok().says("2 criteria");
    }
}

#[test]
fn several_fast_forwards_are_pushed_but_not_code_after_them() {
    let work = published();
    for name in ["lock", "cart", "mail"] {
        proven(&work, name);
        work.git(&format!("merge --ff-only {name}")).ok();
    }
    work.git("push --dry-run").ok().says("3 criteria");
    move_on(&work);
    work.git("push").fails().says("proof-stale").says("shared.txt differs");
    prove(&work, "").ok();
    work.git("push").ok();
}

#[test]
fn a_pull_between_merge_and_push_keeps_the_receipt() {
    let work = published();
    proven(&work, "lock");
    work.git("merge --no-ff lock").ok();
    work.git("clone -q ../origin.git ../other").ok();
    let other = work.sibling("other");
    move_on(&other);
    other.git("push -q").ok();
    work.git("pull --no-rebase").ok().never_says("proof-");
    work.git("push").ok();
}

#[test]
fn unproven_and_stale_work_is_refused() {
    let work = published();
    start(&work, "lock", "lock");
    work.commit("Finish");
    let refuses = |code: &str| {
        work.git("switch -q main").ok();
        for route in ["merge lock", "merge --no-ff lock", "push origin lock:main"] {
            work.git(route).fails().says(code);
            work.git("reset -q --hard").ok();
        }
        work.git("switch -q lock").ok();
    };
    refuses("proof-missing");
    prove(&work, "").ok();
    work.write("lock.txt", "broken\n").commit("Break it");
    refuses("proof-stale");
}

#[test]
fn a_merge_that_brings_edits_of_its_own_needs_a_run_of_its_own() {
    for begin in ["merge --no-commit lock", "merge --squash lock"] {
        let work = published();
        proven(&work, "lock");
        move_on(&work);
        work.git(begin).ok();
        work.write("extra.txt", "smuggled\n").git("add -A").ok();
        work.git("commit -m Merge").fails().says("extra.txt differs");
        work.with_env("ACCORD_SKIP", "a test").git("commit -m Merge").ok();
        work.git("push").fails().says("proof-stale");
        prove(&work, "").ok();
        work.git("push").ok();
    }
}

#[test]
fn a_conflict_in_code_is_proven_as_resolved() {
    let work = published();
    start(&work, "lock", "lock");
    work.edit("shared.txt", "1\n", "first\n");
    prove(&work, "").ok();
    work.commit("Finish");
    work.git("switch -q main").ok();
    move_on(&work);
    work.git("merge lock").fails().says("CONFLICT");
    work.sh("git checkout --ours shared.txt && git add -A").ok();
    work.git("commit -m Merge").fails().says("shared.txt differs");
    prove(&work, "lock").ok();
    work.git("commit -m Merge").ok();
    work.git("push").ok();
}

#[test]
fn other_work_cannot_ride_on_a_receipt() {
    let work = published();
    proven(&work, "lock");
    work.git("switch -q -c side main").ok();
    move_on(&work);
    work.sh("git switch -q -c both lock && git merge -q side").ok();
    work.gate("").refuses("proof-stale");
    work.git("push origin both:main").fails().says("proof-stale");

    work.sh("git switch -q main && git merge --no-ff lock").ok();
    start(&work, "cart", "lock");
    work.commit("Cite the same check");
    work.git("switch -q main").ok();
    work.git("merge --no-ff cart").fails().says("proof-stale");
    work.git("reset -q --hard").ok();
    work.with_env("ACCORD_SKIP", "a test").git("merge --no-ff cart").ok();
    work.git("push").fails().says("accord prove cart").never_says("accord prove lock");
}

#[test]
fn a_server_says_that_it_did_not_check_proof() {
    let work = requiring_proof("");
    let branch = "lock";
    let server = work.sibling("origin.git");
    server.git("init -q --bare").ok();
    work.git("push -q ../origin.git main").ok();
    server.accord("hooks install --server").ok();
    start(&work, branch, branch);
    work.commit("Finish");
    work.git("push ../origin.git lock:main").ok().says("proof was not checked");
}
