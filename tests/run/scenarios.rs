//! What must hold on every engine. `tests/workers` runs this list on Temporal too, where Ann, Bob
//! and two workers each have a clone of their own.

use super::team::{PULL_REQUEST, SPEC, reaches};
use super::team_with;
use crate::sandbox::{Sandbox, lacks_openssh};

const GOAL: &str = "run --spec goal.yaml";

fn nothing(_: &Sandbox) -> String {
    String::new()
}

#[test]
fn a_task_is_returned_approved_built_and_applied() {
    let arms = r#"builder-1) echo four >lock.txt; echo '{"cost_usd": 0.25}' ;;
        builder-2) sed s/four/five/ lock.txt >new; mv new lock.txt; echo '{"cost_usd": 0.5}' ;;"#;
    let team = team_with(arms, nothing);
    let (ann, bob) = (&team.write_task().ann, &team.bob);
    reaches(ann, "run AUTH-0001", "waiting").exits(3).says("Architect");
    assert!(team.notes.read("architect-1").contains("No guessing"));
    ann.accord("run AUTH-0001").exits(1).says("has a run already");

    bob.accord("spec show lockout").ok().says("It locks.");
    bob.accord("status").says("auth-0001-1");
    bob.accord("spec return lockout --comment 'Say for how long'").ok();
    reaches(bob, "resume auth-0001-1", "waiting");
    assert!(team.notes.read("architect-2").contains("Say for how long"));
    reaches(bob, "decide auth-0001-1 approve --comment 'Log each lock'", "awaiting_approval");
    let rework = team.notes.read("builder-2");
    assert!(rework.contains("Failing: check:locks") && rework.contains("Log each lock"));

    assert_eq!(ann.accord("runs --format json").ok().json()["runs"][0]["cost_usd"], 0.75);
    ann.accord("log auth-0001-1").ok().says("Say for how long").says("FAIL check:locks");
    reaches(bob, "decide auth-0001-1 approve", "success").ok();
    ann.accord("decide auth-0001-1 reject").exits(1);
    bob.accord("gate --base main --head accord/auth-0001-1").ok();
    ann.accord("apply auth-0001-1").ok().says("Applied");
    ann.assert_clean();
    assert_eq!(ann.read("lock.txt"), "five\n");
    assert!(
        ann.read(SPEC).contains("implemented") && ann.exists("wiki/specs/lockout.v1.rejected.md")
    );
    let calls = "architect-1 architect-2 planner-1 test-writer-1 builder-1 reviewer-1 builder-2";
    assert_eq!(team.calls(), format!("{calls} reviewer-2"));
}

#[test]
fn a_spec_that_is_returned_too_often_escalates() {
    let team = team_with("", |_| "[approval]\nmax_reworks = 1\n".into());
    reaches(&team.write_task().ann, "run AUTH-0001", "waiting");
    reaches(&team.bob, "decide auth-0001-1 return --comment Again", "waiting");
    let run = reaches(&team.bob, "decide auth-0001-1 return --comment Again", "escalated");
    assert_eq!(run.json()["failed_step"], "spec-review");
    assert_eq!(team.calls(), "architect-1 architect-2");
}

#[test]
fn an_approved_spec_is_built_at_its_base_and_becomes_a_pull_request() {
    let team = team_with("", nothing);
    let ann = &team.ann;
    let base = ann.rev("main");
    ann.start_feature("feature");
    ann.accord("spec set account-lockout AC-001 not-implemented --evidence check:locks").ok();
    ann.accord("run account-lockout").exits(1).says("only an approved spec");
    ann.accord("spec approve account-lockout").ok();
    ann.write("later.txt", "").commit("Go on");
    ann.git("switch -q main").ok();
    ann.write("newer.txt", "").commit("Move main");
    ann.sh("git push -q origin main && git switch -q feature").ok();

    let spec = ann.read(crate::sandbox::SPEC);
    ann.edit(crate::sandbox::SPEC, &base, &"1".repeat(40));
    ann.accord("run account-lockout").exits(1).says("base_sha");
    ann.write(crate::sandbox::SPEC, spec);

    reaches(ann, "run account-lockout", "awaiting_approval");
    assert_eq!(team.calls(), "planner-1 test-writer-1 builder-1 reviewer-1");
    reaches(&team.bob, "decide account-lockout-1 approve", "success");
    let run = reaches(&team.bob, "apply account-lockout-1 --pr", "success");
    assert_eq!(run.json()["pr"], PULL_REQUEST);
    let body = team.notes.read("body");
    assert!(body.contains("| implemented | check:locks | yes |"), "{body}");
    let remote = ann.sibling("remote");
    assert_eq!(remote.git("merge-base main accord/account-lockout-1").ok().stdout.trim(), base);
    let files = remote.git("ls-tree --name-only accord/account-lockout-1").ok();
    files.says("lock.txt").never_says("later.txt").never_says("newer.txt");
}

#[test]
fn a_question_is_discussed_and_answered_and_a_note_is_passed_on() {
    let arms = r#"builder-1) if grep -q 'How long? A day' "$NOTES/$turn"; then echo five >lock.txt
        elif grep -q kinder "$NOTES/$turn"; then echo 'An hour is kinder.'
        else echo '{"question": {"text": "How long?", "options": ["An hour", "A day"]}}'; fi ;;"#;
    let team = team_with(arms, nothing);
    let bob = &team.bob;
    reaches(&team.ann, GOAL, "waiting").says("How long?");
    bob.sh("echo 'Which is kinder?' | accord attach goal-1").exits(3).says("An hour is kinder.");
    team.ann.accord("note goal-1 'Add no dependency'").ok();
    bob.with_env("CLAUDECODE", "1").accord("answer goal-1 1").exits(1).says("only a person");
    reaches(bob, "answer goal-1 2", "awaiting_approval");
    assert!(team.notes.read("reviewer-1").contains("Add no dependency"));
}

#[test]
fn edits_remarks_and_a_redo_reach_the_agents() {
    let team = team_with("builder-[23]) echo five >lock.txt; : >a.rs ;;", nothing);
    let bob = &team.bob;
    reaches(&team.ann, GOAL, "awaiting_approval");
    let log = reaches(bob, "log goal-1", "awaiting_approval").json();
    let worktree = bob.sibling(log["worktree"].as_str().unwrap());
    assert_eq!(worktree.read("lock.txt"), "five\n");
    worktree.write("a.rs", "// REVIEW: name the limit\n").write("mine.txt", "mine\n");
    reaches(bob, "review submit goal-1 --resume", "awaiting_approval");
    assert!(team.notes.read("builder-2").contains("name the limit"));

    let editor = team.ann.with_env("EDITOR", "printf 'REQUEST_CHANGES: Use the clock' >");
    editor.accord("edit goal-1 review").ok();
    reaches(&team.ann, "resume goal-1", "awaiting_approval");
    assert!(team.notes.read("builder-3").contains("Use the clock"));

    reaches(bob, "redo goal-1 build --note 'Once more'", "awaiting_approval");
    assert!(team.notes.read("builder-3").contains("Once more"));
    reaches(bob, "decide goal-1 approve", "success");
    bob.accord("apply goal-1").ok();
    assert_eq!(bob.read("mine.txt") + &bob.read("lock.txt"), "mine\nfive\n");
}

#[test]
fn a_failing_agent_is_called_again_only_on_request() {
    let team = team_with(r#"builder-*) [ -e "$NOTES/mended" ] && echo five >lock.txt ;;"#, nothing);
    reaches(&team.ann, GOAL, "failed").says("the builder failed");
    assert_eq!(team.calls(), "builder-1");
    team.notes.write("mended", "");
    reaches(&team.bob, "resume goal-1", "awaiting_approval");
    assert_eq!(team.calls(), "builder-1 builder-1 reviewer-1");
}

#[test]
fn a_running_step_is_stopped_from_elsewhere() {
    let arms = r#"builder-*) [ -e "$NOTES/began" ] || { : >"$NOTES/began"; sleep 600; }
        echo five >lock.txt ;;"#;
    let team = team_with(arms, nothing);
    team.ann.sh(&format!("accord {GOAL} >/dev/null 2>&1 &")).ok();
    team.await_note("began");
    team.bob.accord("redo goal-1 build").exits(1).says("accord stop goal-1");
    team.bob.accord("note goal-1 'Be brief'").ok();
    reaches(&team.bob, "stop goal-1", "waiting").says("paused");
    reaches(&team.bob, "resume goal-1", "awaiting_approval");
    assert!(team.notes.read("builder-1").contains("Be brief"));
}

#[test]
fn only_an_approvers_signature_approves() {
    if lacks_openssh() {
        return;
    }
    let team = team_with("", |repo| {
        repo.new_approver("eve", "ed25519");
        repo.new_approver("boss", "ed25519")
    });
    let bob = &team.bob;
    reaches(&team.write_task().ann, "run AUTH-0001", "waiting");
    for flags in ["", "--key ../eve"] {
        let refused = bob.accord(&format!("decide auth-0001-1 approve {flags}"));
        assert_ne!(refused.code, Some(3), "{refused:#?}");
        reaches(bob, "resume auth-0001-1", "waiting");
    }
    assert_eq!(team.calls(), "architect-1");
    reaches(bob, "decide auth-0001-1 approve --key ../boss", "awaiting_approval");
}
