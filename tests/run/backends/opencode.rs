//! The adapter for OpenCode.

use serde_json::{Value, json};

use super::Fake;

fn fake(settings: &str) -> Fake {
    Fake::new("opencode", "1.19.5", says, settings)
}

fn uses(tool: &str, state: Value) -> Value {
    json!({ "type": "tool_use", "part": { "tool": tool, "state": state } })
}

fn finish(reason: &str, cost: f64) -> Value {
    let tokens =
        json!({ "input": 100, "output": 10, "reasoning": 1, "cache": { "read": 50, "write": 4 } });
    json!({ "type": "step_finish", "part": { "reason": reason, "tokens": tokens, "cost": cost } })
}

pub(super) fn says(text: &str) -> Vec<Value> {
    vec![
        json!({ "type": "step_start" }),
        json!({ "type": "text", "part": { "text": "Let me look." } }),
        uses("write", json!({ "input": { "filePath": "lock.txt" } })),
        uses("read", json!({ "input": { "path": "README.md" } })),
        uses("shell", json!({ "input": { "command": "cargo test" } })),
        finish("tool-calls", 0.25),
        json!({ "type": "step_start" }),
        json!({ "type": "text", "part": { "text": text } }),
        finish("stop", 0.5),
    ]
}

fn permissions(fake: &Fake, role: &str) -> Value {
    let overlay = fake.variable(role, "OPENCODE_CONFIG_CONTENT");
    serde_json::from_str::<Value>(&overlay).unwrap()["permission"].take()
}

#[test]
fn steps_add_up_and_only_the_builder_may_write() {
    let fake = fake("model = 'mock/m'");
    let run = fake.is_approved().says("opencode 1.19.5, mock/m");
    run.says("edit lock.txt\n  read README.md\n  run cargo test\n").says("330 tokens, $0.75");
    assert!(!fake.arguments("builder").contains("--standalone"));
    for tool in ["edit", "bash", "task"] {
        assert_eq!(permissions(&fake, "builder")[tool], Value::Null);
        assert_eq!(permissions(&fake, "reviewer")[tool], "deny");
    }
}

#[test]
fn version_2_runs_standalone_and_may_exit_1_after_an_error_that_it_got_over() {
    let fake = Fake::new("opencode", "opencode v2.2.5", says, "");
    let mut lines = says("{}");
    lines.insert(1, json!({ "type": "error", "error": { "message": "Overloaded" } }));
    fake.prints("builder", &lines).then("exit 1").is_approved().says("error: Overloaded");
    fake.was_given("builder", "--standalone");
}

#[test]
fn allowed_tools_are_laid_over_the_users_own_overlay() {
    let mut fake = fake("allowed_tools = ['Edit', 'Bash(npm test:*)']");
    let own = r#"{"model": "a/b", "permission": {"bash": "allow", "skill": "deny"}}"#;
    fake.repo = fake.repo.with_env("OPENCODE_CONFIG_CONTENT", own);
    fake.is_approved();
    let rules = permissions(&fake, "builder");
    assert_eq!(rules["bash"].to_string(), r#"{"*":"deny","npm test *":"allow"}"#);
    assert_eq!([&rules["skill"], &rules["webfetch"]], ["deny", "deny"]);
    assert!(fake.variable("builder", "OPENCODE_CONFIG_CONTENT").contains("a/b"));
}

#[test]
fn exit_0_is_no_success_after_an_error_or_a_rejected_tool() {
    let error = json!({ "type": "error", "error": { "name": "APIError", "data": { "message": "No credit" } } });
    let rejected = uses("bash", json!({ "input": { "command": "ls" }, "error": "Rejected" }));
    for (last, why) in [
        (vec![error], "after: No credit"),
        (vec![rejected, finish("tool-calls", 0.0)], "after: run ls: Rejected"),
        (vec![finish("length", 0.0)], "cut off (length)"),
    ] {
        fake("").prints("builder", &[&says("{}")[..8], &last].concat()).builder_fails(why);
    }
    fake("").prints("builder", &[]).builder_fails("without an answer (exit 0)");
}

#[test]
fn the_last_step_finish_may_be_missing_only_if_it_exits_cleanly() {
    fake("").prints("builder", &says("{}")[..8]).is_approved();
    fake("").prints("builder", &says("{}")[..8]).then("exit 1").builder_fails("(exit 1)");
}

#[test]
fn a_cost_of_0_is_unknown_and_a_fetch_is_web_use() {
    let fake = fake("");
    let fetch = uses("webfetch", json!({ "input": { "url": "https://example.com" } }));
    fake.prints("builder", &[fetch, finish("stop", 0.0)]);
    fake.is_approved().says("web https://example.com\n  165 tokens, cost unknown");
    assert!(fake.has_read_web());
}

#[test]
fn what_a_killed_attempt_had_used_still_counts() {
    let fake = fake("");
    fake.prints("builder", &[json!({ "type": "step_start" }), finish("tool-calls", 2.0)]).then(
        r#"until grep -q usage_reported "$(git rev-parse --git-common-dir)"/accord/runs/*/journal.jsonl
        do sleep 0.05; done; echo >"$NOTES/kill"; sleep 100"#,
    );
    fake.repo.killed_on_request("run --spec goal.yaml");
    assert_eq!(fake.repo.driven("runs").json()["runs"][0]["cost_usd"], 2.0);

    fake.prints("builder", &says("Done.\n{}")).then("");
    let run = fake.repo.driven("resume goal-1").stops("awaiting_approval", 3).json();
    assert_eq!(run["cost_usd"], 3.5, "the killed builder, the builder and the reviewer");
    assert_eq!(run["cost_is_partial"], true);
    fake.repo.accord("log goal-1").ok().says("interrupted");
}
