//! The Stop hook, which sends an agent back to unfinished work.

use serde_json::{Value, json};

use crate::sandbox::{SPEC, Sandbox};

fn claude_event(repo: &Sandbox, is_continued: bool) -> Value {
    json!({
        "session_id": "s-1", "transcript_path": "/nowhere.jsonl", "cwd": repo.dir,
        "permission_mode": "default", "hook_event_name": "Stop",
        "stop_hook_active": is_continued, "last_assistant_message": "Done.",
    })
}

fn cursor_event(status: &str, loop_count: u32) -> Value {
    json!({
        "conversation_id": "c-1", "generation_id": format!("g-{loop_count}"),
        "hook_event_name": "stop", "status": status, "loop_count": loop_count,
    })
}

/// Whatever happens, the hook exits 0 and prints one object.
#[track_caller]
fn run_hook(repo: &Sandbox, arguments: &str, payload: impl ToString) -> Value {
    repo.sibling("input").write("payload", payload.to_string());
    repo.accord(&format!("agents stop {arguments} <../input/payload")).ok().json()
}

/// Claude Code's first stop after a person has spoken.
#[track_caller]
pub(super) fn next_turn(repo: &Sandbox) -> Value {
    run_hook(repo, "claude", claude_event(repo, false))
}

#[track_caller]
pub(super) fn block_reason(reply: &Value) -> String {
    assert_eq!(reply["decision"], "block", "{reply:#}");
    reply["reason"].as_str().unwrap().to_owned()
}

/// The agent stops, and the person is told `text`.
#[track_caller]
fn assert_told(reply: &Value, text: &str) {
    let notice = reply["systemMessage"].as_str().unwrap_or_default();
    assert!(reply["decision"].is_null() && notice.contains(text), "{reply:#}");
}

fn unfinished(policy: &str) -> Sandbox {
    let repo = Sandbox::with_config(policy);
    repo.start_feature("feature");
    repo
}

#[test]
fn each_agent_is_sent_back_until_the_work_is_done() {
    let repo = unfinished("");
    let codex = json!({ "session_id": "x-1", "turn_id": "t-1", "stop_hook_active": false });
    let reason = block_reason(&next_turn(&repo));
    assert!(reason.contains("account-lockout.md:") && reason.contains("AC-001 is not implemented"));
    assert_eq!(block_reason(&run_hook(&repo, "codex", &codex)), reason);
    assert_eq!(
        run_hook(&repo, "cursor", cursor_event("completed", 0)),
        json!({ "followup_message": reason })
    );
    repo.finish_feature();
    assert_eq!(next_turn(&repo), json!({}));
    assert_eq!(run_hook(&repo, "codex", codex), json!({}));
    assert_eq!(run_hook(&repo, "cursor", cursor_event("completed", 1)), json!({}));
}

#[test]
fn the_limit_holds_until_a_later_turn_has_other_findings() {
    let repo = unfinished("");
    for is_continued in [false, true, true] {
        block_reason(&run_hook(&repo, "claude", claude_event(&repo, is_continued)));
    }
    assert_told(&next_turn(&repo), "still refuses");
    repo.accord("spec set account-lockout AC-001 partial").ok();
    assert_told(&run_hook(&repo, "claude", claude_event(&repo, true)), "still refuses");
    repo.accord("spec set account-lockout AC-001 blocked").ok();
    block_reason(&run_hook(&repo, "claude --limit 1", claude_event(&repo, false)));
    assert_told(&run_hook(&repo, "claude --limit 1", claude_event(&repo, true)), "still refuses");
}

#[test]
fn cursor_is_answered_once_and_only_when_it_completed() {
    let repo = unfinished("");
    let is_sent_back =
        |agent, status, count| run_hook(&repo, agent, cursor_event(status, count)) != json!({});
    assert!(!is_sent_back("cursor", "aborted", 0) && !is_sent_back("claude", "error", 0));
    assert!(is_sent_back("claude", "completed", 0) && !is_sent_back("cursor", "completed", 0));
    repo.accord("agents install cursor").ok();
    for count in [1, 2] {
        assert!(
            !is_sent_back("claude", "completed", count)
                && is_sent_back("cursor", "completed", count)
        );
    }
    assert!(!is_sent_back("cursor", "completed", 3));
}

#[test]
fn it_is_quiet_in_a_run_in_plan_mode_and_in_report_mode() {
    let repo = unfinished("");
    assert_eq!(next_turn(&repo.with_env("ACCORD_RUN", "lockout-1")), json!({}));
    assert_eq!(run_hook(&repo, "claude", json!({ "permission_mode": "plan" })), json!({}));
    assert_eq!(next_turn(&unfinished("[gate]\nmode = \"report\"\n")), json!({}));
}

#[test]
fn a_spec_that_waits_for_approval_is_not_to_be_built() {
    let repo = unfinished("[gate]\nrequire_approval = true\npending = \"block\"\n");
    repo.accord("agents install claude --agents-md").ok();
    assert_told(&next_turn(&repo), "approval-missing");
    assert_eq!(next_turn(&repo), json!({}));

    repo.write("lock.py", "x = 1\n");
    let reason = block_reason(&next_turn(&repo));
    assert!(
        reason.contains("incomplete-scope") && !reason.contains("approval-missing"),
        "{reason}"
    );
    repo.accord("spec submit account-lockout").ok();
    assert_told(&next_turn(&repo), "waits for review");

    repo.accord("spec return account-lockout --comment 'Say for how long'").ok();
    let reason = block_reason(&next_turn(&repo));
    assert!(
        reason.contains("Say for how long") && !reason.contains("incomplete-scope"),
        "{reason}"
    );
    repo.accord("spec reject account-lockout --comment 'Not wanted after all'").ok();
    assert_told(&next_turn(&repo), "Not wanted");
}

#[test]
fn a_draft_with_errors_or_an_approved_spec_is_the_agents_work() {
    let repo = unfinished("[gate]\nrequire_approval = true\n");
    repo.add_scenario().edit(SPEC, "Scenario: AC-001", "Scenario: AC-009");
    assert!(block_reason(&next_turn(&repo)).contains("scenario-mismatch"));
    repo.edit(SPEC, "AC-009", "AC-001").accord("spec approve account-lockout").ok();
    assert!(block_reason(&next_turn(&repo)).contains("incomplete-scope"));
}

#[test]
fn what_takes_a_decision_is_left_to_the_person() {
    for (edit, code) in [
        ("accord spec set account-lockout AC-001 waived", "waiver-missing"),
        (
            "accord spec set account-lockout AC-001 implemented --evidence 'manual: seen'",
            "acceptance-missing",
        ),
        (
            "echo '[checks.a]\ncommand = \"true\"' >accord.toml; accord spec set account-lockout AC-001 implemented --evidence check:a",
            "check-changed",
        ),
        ("echo '[gate]\nmarkers = \"off\"' >accord.toml", "policy-loosened"),
        ("echo '# REVIEW(bug): off by one' >a.py", "review-marker"),
        ("echo '# REVIEW(bug): off by one' >a.py; accord review strip", "review-open"),
    ] {
        let repo = unfinished("");
        repo.finish_feature().sh(edit);
        repo.gate("").refuses(code);
        assert_told(&next_turn(&repo), code);
    }
}

#[test]
fn a_resolved_marker_is_the_agents_to_strip() {
    let repo = unfinished("");
    repo.finish_feature().write("a.py", "# REVIEW(bug): off by one\n");
    repo.accord("review resolve --all --reason 'It counts from one'").ok();
    // An earlier release left the comment in the code.
    repo.sh("sed -i.old /removed/d .accord/decisions/reviews/*/*.json && rm .accord/*/*/*/*.old")
        .ok();
    repo.write("a.py", "# REVIEW(bug): off by one\n");
    assert!(block_reason(&next_turn(&repo)).contains("accord review strip"));
}

#[test]
fn it_asks_for_proof_and_runs_nothing() {
    let repo =
        unfinished("[gate]\nrequire_proof = true\n[checks.locks]\ncommand = \"touch ran\"\n");
    repo.accord("spec set account-lockout AC-001 implemented --evidence check:locks").ok();
    assert!(block_reason(&next_turn(&repo)).contains("proof-missing"));
    assert!(!repo.exists("ran"));
}

#[test]
fn a_weak_test_sends_the_agent_back_with_the_version_that_it_missed() {
    let repo = unfinished("[gate]\nrequire_proof = true\n[checks.locks]\ncommand = \"true\"\n");
    repo.accord("spec set account-lockout AC-001 implemented --evidence check:locks").ok();
    repo.write("lock.txt", "five\n").accord("prove").exits(1);
    let reason = block_reason(&next_turn(&repo)).to_owned();
    assert!(reason.contains("[weak-test]") && reason.contains("-five"), "{reason}");
}

#[test]
fn no_failure_sends_the_agent_back() {
    let repo = unfinished("");
    for arguments in ["", "copilot", "claude --limit many", "claude --wat"] {
        assert_eq!(run_hook(&repo, arguments, "{}"), json!({}));
    }
    assert_told(&run_hook(&repo, "claude", "[1"), "not a JSON object");
    assert_told(&run_hook(&repo.sibling("elsewhere"), "codex", "{}"), "no git repository");
    repo.write("accord.toml", "[gate]\nmood = 1\n");
    assert_told(&next_turn(&repo), "accord.toml:2");
    assert_eq!(run_hook(&repo, "cursor", cursor_event("completed", 0)), json!({}));
}

#[test]
fn the_agents_own_work_tree_is_judged() {
    let repo = unfinished("");
    repo.sh("git switch -q main && git worktree add -q ../tree feature").ok();
    assert_eq!(next_turn(&repo), json!({}));
    let tree = repo.sibling("tree");
    block_reason(&run_hook(&repo, "claude", format!("\u{feff}{}\r\n", claude_event(&tree, false))));
    block_reason(&run_hook(&tree, "claude", claude_event(&repo.sibling("elsewhere"), false)));
}

#[test]
fn many_findings_fit_the_cap() {
    let repo = Sandbox::repo();
    let criteria = (0..200).map(|n| format!("--criterion 'Rule {n} holds {}' ", "😀".repeat(90)));
    repo.git("switch -q -c feature").ok();
    repo.accord(&format!("new Many --wish All {}", criteria.collect::<String>())).ok();
    let reason = block_reason(&next_turn(&repo));
    assert!(reason.len() < 10_000 && reason.contains("more; `accord gate` lists all"), "{reason}");
}
