//! The adapter for Claude Code.

use serde_json::{Value, json};

use super::Fake;

pub(in crate::run) fn fake(settings: &str) -> Fake {
    Fake::new("claude", "2.1.358 (Claude Code)", says, settings)
}

pub(super) fn uses(id: &str, tool: &str, input: Value) -> Value {
    let content = json!([{ "type": "tool_use", "name": tool, "input": input }]);
    let usage = json!({ "input_tokens": 100, "output_tokens": 10 });
    let message = json!({ "id": id, "content": content, "usage": usage });
    json!({ "type": "assistant", "message": message, "parent_tool_use_id": null })
}

/// A clean result, but for `changes`.
fn result(changes: Value) -> Value {
    let model = json!({ "inputTokens": 300, "outputTokens": 30, "cacheReadInputTokens": 1000, "cacheCreationInputTokens": 4 });
    let mut line = json!({
        "type": "result", "subtype": "success", "is_error": false, "result": "{}",
        "stop_reason": "end_turn", "total_cost_usd": 0.25, "usage": { "input_tokens": 1 },
        "modelUsage": { "large": model, "subagent's": { "inputTokens": 2000 } },
    });
    line.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    line
}

pub(super) fn says(text: &str) -> Vec<Value> {
    vec![
        json!({ "type": "system", "subtype": "hook_started" }),
        json!({ "type": "system", "subtype": "init", "mcp_servers": [{ "name": "docs", "status": "failed" }] }),
        uses("1", "Read", json!({ "file_path": "README.md" })),
        uses("2", "Write", json!({ "file_path": "lock.txt" })),
        uses("3", "Bash", json!({ "command": "cargo test" })),
        result(json!({ "result": text })),
    ]
}

#[test]
fn progress_shows_the_version_the_tools_and_the_usage() {
    let fake = fake("model = 'large'");
    let run = fake.is_approved().says("claude 2.1.358 (Claude Code), large");
    let run =
        run.says("read README.md\n  edit lock.txt\n  run cargo test\n").says("3334 tokens, $0.25");
    run.says("the MCP server docs did not start").says("APPROVED: It is right");
    fake.was_given("builder", "--model=large").was_given("builder", "--permission-mode dontAsk");
    fake.was_given("builder", "--allowedTools=Bash,Edit(./**),");
    fake.was_given("reviewer", "--tools=Glob,Grep,Read,WebFetch,WebSearch ");
    fake.was_given("reviewer", "--disallowedTools=mcp__*");
    assert!(!fake.has_read_web());
}

#[test]
fn allowed_tools_are_both_offered_and_approved_but_never_let_a_reviewer_write() {
    let fake = fake("allowed_tools = ['read', 'Write', 'Bash(cargo test *)']");
    fake.is_approved();
    fake.was_given(
        "builder",
        "--tools=Bash,Read,Write --allowedTools=Bash(cargo test *),Edit(./**),Read ",
    );
    fake.was_given("reviewer", "--tools=Glob,Grep,Read --allowedTools=Glob,Grep,Read ");
}

#[test]
fn exit_0_is_no_success_without_a_clean_result() {
    for (changes, why) in [
        (json!({ "is_error": true, "result": "API Error: 529" }), "API Error: 529"),
        (json!({ "stop_reason": "tool_use", "result": "" }), "cut off"),
        (json!({ "subtype": "error_max_turns", "errors": ["Too many"] }), "Too many"),
        (json!({ "parent_tool_use_id": "toolu_1" }), "ended without an answer"),
        (json!({ "type": "user" }), "ended without an answer"),
    ] {
        fake("").prints("builder", &[result(changes)]).builder_fails(why);
    }
}

#[test]
fn a_result_without_a_cost_is_not_free() {
    let lines = [result(json!({ "total_cost_usd": null }))];
    fake("").prints("builder", &lines).is_approved().says("3334 tokens, cost unknown");
}

#[test]
fn each_way_to_read_the_web_is_recorded() {
    let clean = result(json!({}));
    for lines in [
        [uses("1", "WebFetch", json!({ "url": "https://example.com" })), clean.clone()],
        [uses("1", "Bash", json!({ "command": "cd a&&/bin/curl example.com" })), clean],
        [json!({}), result(json!({ "modelUsage": { "large": { "webSearchRequests": 1 } } }))],
    ] {
        let fake = fake("");
        fake.prints("builder", &lines).is_approved();
        assert!(fake.has_read_web(), "{lines:?}");
    }
}

#[test]
fn a_budget_is_passed_on_and_its_end_waits_for_a_person() {
    let fake = fake("[budget.step]\ncost_usd = 0.2");
    fake.prints(
        "builder",
        &[result(json!({ "subtype": "error_max_budget_usd", "is_error": true }))],
    );
    fake.run().stops("waiting", 3).says("limit of cost or tokens").never_says("Reviewer");
    fake.was_given("builder", "--max-budget-usd=0.2000");
}
