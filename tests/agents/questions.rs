//! An agent's question to a person, which lets it stop.

use serde_json::json;

use super::client::{Client, HELLO};
use super::stop::{block_reason, next_turn};
use crate::run::scripted;
use crate::sandbox::Sandbox;

#[test]
fn a_person_sees_and_answers_a_question() {
    let repo = Sandbox::repo();
    repo.start_feature("feature");
    let mut client = Client::of(&repo);
    let question =
        json!({ "question": "How long\u{1b}[2J a lock?", "options": ["An hour", "For good"] });
    assert_eq!(client.call("ask_question", question.clone())["id"], 1);
    assert_eq!(client.call("ask_question", question)["id"], 1);
    repo.accord("status")
        .ok()
        .says("a lock?")
        .says("- For good")
        .says("agents answer 1")
        .never_says("\u{1b}");

    // It excuses one stop, and no more.
    assert!(next_turn(&repo)["systemMessage"].as_str().unwrap().contains("a lock?"));
    block_reason(&next_turn(&repo));

    repo.accord("agents answer 2 Never").exits(2).says("no question 2");
    repo.accord("agents answer 1 'An hour'").ok();
    repo.accord("status").ok().never_says("a lock?");
    assert_eq!(
        client.call("status", json!({}))["answers"][0]["answer"],
        json!({ "who": "Test", "text": "An hour" })
    );
    client.refused("withdraw_question", json!({ "id": 1 }), "has answered");

    client.call("ask_question", json!({ "question": "And admins?" }));
    client.call("withdraw_question", json!({ "id": 2 }));
    repo.accord("status").ok().never_says("admins");
    assert_eq!(client.call("ask_question", json!({ "question": "And guests?" }))["id"], 3);
    client.refused("ask_question", json!({ "question": " " }), "is empty");
    client.refused("ask_question", json!({ "question": "?".repeat(2001) }), "more than 2000");
}

#[test]
fn a_run_waits_with_the_question() {
    let asks = r#"builder-*) if grep -q 'An hour' "$NOTES/$turn"; then echo five >lock.txt
        else accord mcp <"$NOTES/requests" >"$NOTES/replies"; fi ;;"#;
    let repo = scripted(asks, "");
    let arguments = json!({ "question": "How long a lock?", "options": ["For good"] });
    let params = json!({ "name": "ask_question", "arguments": arguments });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    repo.sibling("notes").write("requests", format!("{HELLO}\n{call}\n"));
    repo.driven("run --spec goal.yaml").exits(3).says("the agent asks: How long a lock?");
    assert!(repo.noted("replies").contains("end your turn now"));

    let mut late = Client::of(&repo.with_env("ACCORD_RUN", "goal-1"));
    late.refused("ask_question", arguments, "not at work");
    repo.driven("answer goal-1 'An hour'").stops("awaiting_approval", 3);
}
