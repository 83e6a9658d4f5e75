//! Wishes, and the verdicts that they give.

use serde_json::json;

use super::range::branch;
use crate::sandbox::{Sandbox, WISHES};

const DESCRIPTION: &str = "datarim/tasks/AUTH-0001-task-description.md";
const BACKLOG: &str = "datarim/backlog.md";

/// A task with the wishes `no-guessing` and `a-notice`, and no spec.
fn ask(repo: &Sandbox) {
    repo.accord("new Lockout --task AUTH-0001 --level L2 --wish 'No guessing' --wish 'A notice'")
        .ok();
}

fn on_a_branch(repo: Sandbox) -> Sandbox {
    branch(&repo, "work");
    ask(&repo);
    repo
}

fn set(repo: &Sandbox, wish: &str, status: &str) {
    repo.accord(&format!("expect set AUTH-0001 {wish} {status} --reason 'as seen'")).ok();
}

#[test]
fn only_partial_and_missed_wishes_block() {
    let repo = on_a_branch(Sandbox::repo());
    set(&repo, "a-notice", "met");
    for status in ["partial", "missed"] {
        set(&repo, "no-guessing", status);
        let report = repo.gate("").refuses("expectations-blocked").json();
        assert_eq!(report["expectations"][0]["focus"], json!(["no-guessing"]));
        assert_eq!(report["expectations"][0]["verdict"], "BLOCKED");
    }
    repo.accord("gate").says("Focus for AUTH-0001: no-guessing").says("accord expect set");
    for status in ["met", "n-a", "deleted"] {
        set(&repo, "no-guessing", status);
        assert_eq!(repo.gate("").passes("PASS").json()["findings"], json!([]));
    }
}

#[test]
fn an_override_lets_one_wish_through_on_condition() {
    let repo = on_a_branch(Sandbox::repo());
    set(&repo, "no-guessing", "partial");
    repo.accord("expect override AUTH-0001 no-guessing --reason 'good enough for now'").ok();
    assert_eq!(repo.gate("").passes("CONDITIONAL_PASS").codes("note"), ["overridden"]);
    set(&repo, "a-notice", "missed");
    let report = repo.gate("").refuses("expectations-blocked").json();
    assert_eq!(report["expectations"][0]["focus"], json!(["a-notice"]));
    set(&repo, "a-notice", "met");
    repo.edit(WISHES, "good enough for now", "ok")
        .gate("")
        .refuses("expectations-blocked")
        .says("shorter than");
}

#[test]
fn an_agents_override_needs_a_follow_up_that_the_base_lists() {
    let repo = on_a_branch(Sandbox::repo());
    set(&repo, "no-guessing", "missed");
    repo.write(BACKLOG, "- AUTH-0002 · pending · Rate limits\n");
    repo.accord("expect override AUTH-0001 no-guessing --reason 'waits for the vendor' --by agent --class external-blocker --artifact AUTH-0002").ok();
    repo.commit("Put it off");
    repo.gate("").refuses("expectations-blocked").says("AUTH-0002 is not listed");
    repo.sh(&format!("git switch -q main && git checkout -q work {BACKLOG}")).ok();
    repo.commit("Plan the follow-up");
    repo.gate("--head work").passes("CONDITIONAL_PASS");
}

fn with_ignored_tasks() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(".gitignore", "datarim/\n").commit("Keep tasks out of git");
    repo
}

#[test]
fn an_ignored_task_is_read_from_disk_when_it_is_named() {
    let repo = on_a_branch(with_ignored_tasks());
    set(&repo, "no-guessing", "missed");
    assert_eq!(repo.gate("").passes("PASS").codes("warning"), ["ignored-documents"]);
    repo.git("branch -m auth-0001").ok();
    repo.gate("--head HEAD").refuses("expectations-blocked").says("CI cannot see them");
    set(&repo, "no-guessing", "met");
    repo.gate("").passes("PASS");
}

#[test]
fn a_spec_brings_in_its_ignored_task() {
    let repo = with_ignored_tasks();
    repo.start_feature("work").finish_feature().gate("").passes("PASS");
    set(&repo, "no-guessing", "missed");
    repo.gate("").refuses("expectations-blocked");
}

#[test]
fn a_closed_task_that_git_ignores_needs_no_expectations() {
    let repo = on_a_branch(with_ignored_tasks());
    repo.sh(&format!("rm {WISHES}")).ok();
    repo.gate("--all").refuses("expectations-missing");
    repo.edit(DESCRIPTION, "in_progress", "archived").gate("--all").passes("PASS");
}

#[test]
fn a_hook_reads_a_task_that_only_this_clone_ignores() {
    let repo = Sandbox::repo();
    repo.write("datarim/tasks/README.md", "Tasks.\n").commit("Track the folder");
    repo.write(".git/info/exclude", "datarim/tasks/*\n").accord("hooks install").ok();
    let repo = on_a_branch(repo);
    set(&repo, "no-guessing", "missed");
    repo.git("branch -m auth-0001").ok();
    repo.git("commit --allow-empty -m Work").ok();
    repo.git("switch main").ok();
    repo.git("merge --no-ff auth-0001").fails().says("expectations-blocked");
}
