//! The adapter for Codex.

use serde_json::{Value, json};

use super::{Fake, VERDICT, printed};

pub(super) fn fake(settings: &str) -> Fake {
    Fake::new("codex", "codex-cli 0.177.3", says, settings)
}

fn message(text: &str) -> Value {
    json!({ "type": "item.completed", "item": { "type": "agent_message", "text": text } })
}

pub(super) fn says(text: &str) -> Vec<Value> {
    let command = json!({ "type": "command_execution", "command": "/bin/bash -lc 'cargo test'" });
    let change =
        json!({ "type": "file_change", "changes": [{ "path": "lock.txt", "kind": "add" }] });
    let usage = json!({ "input_tokens": 300, "cached_input_tokens": 200, "output_tokens": 30 });
    vec![
        json!({ "type": "thread.started", "thread_id": "1" }),
        json!({ "type": "turn.started" }),
        json!({ "type": "error", "message": "Reconnecting... 1/5" }),
        json!({ "type": "item.completed", "item": change }),
        json!({ "type": "item.started", "item": command }),
        json!({ "type": "item.completed", "item": command }),
        message(text),
        json!({ "type": "turn.completed", "usage": usage }),
    ]
}

#[test]
fn a_reconnect_is_no_failure_and_the_cost_is_unknown() {
    let fake = fake("model = 'large'");
    let run = fake.is_approved().says("codex-cli 0.177.3, large").never_says("$0");
    run.says("edit lock.txt\n  run cargo test\n").says("330 tokens, cost unknown");
    fake.was_given("builder", "--sandbox workspace-write").was_given("builder", " - --model=large");
    fake.was_given(
        "reviewer",
        "--sandbox read-only -c allow_login_shell=false -c approval_policy=\"never\" -C",
    );
}

#[test]
fn allowed_tools_choose_the_sandbox_and_web_search() {
    let reading = fake("allowed_tools = ['Read']");
    reading.is_approved();
    reading
        .was_given("builder", "--sandbox read-only")
        .was_given("builder", "web_search=\"disabled\"");
    fake("allowed_tools = ['Edit']").is_approved().says("codex has no list of allowed tools");
}

#[test]
fn only_the_last_message_is_the_verdict() {
    let mut lines = says("On second thoughts I am not sure.");
    lines.insert(2, message(VERDICT));
    fake("")
        .prints("reviewer", &lines)
        .run()
        .stops("escalated", 3)
        .says("the review gave no verdict");
}

#[test]
fn exit_0_is_no_success_without_a_completed_turn() {
    let mut lines = says("{}");
    lines.pop();
    fake("").prints("builder", &lines).builder_fails("without an answer, after: Reconnecting");
    let reply = json!({ "error": { "message": "No such model" } }).to_string();
    lines.push(json!({ "type": "turn.failed", "error": { "message": reply } }));
    fake("").prints("builder", &lines).builder_fails("an error: No such model");
}

#[test]
fn a_search_with_two_ids_is_web_use() {
    let fake = fake("");
    let search = r#"{"type":"item.completed","item":{"id":"item_1","type":"web_search","id":"ws_1","query":"locks"}}"#;
    fake.notes.write("builder.stream", format!("{search}\n{}", printed(&says("{}"))));
    fake.is_approved().says("web locks");
    assert!(fake.has_read_web());
}
