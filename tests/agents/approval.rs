//! `request_approval`. `.ci/mcp` tries it with a real client, in both eras of the protocol.

use serde_json::{Value, json};

use super::client::Client;
use crate::sandbox::{SPEC, Sandbox, lacks_openssh};

const TOOL: &str = "request_approval";

fn spec() -> Value {
    json!({ "spec": "account-lockout" })
}

fn feature() -> Sandbox {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    repo.as_agent()
}

fn accept(content: Value) -> Value {
    json!({ "action": "accept", "content": content })
}

/// The tool's result, when the client replies to the form with `answer`.
fn request(repo: &Sandbox, answer: impl FnOnce(&str) -> Value) -> Value {
    Client::with_forms(repo).elicited(TOOL, spec(), answer)
}

#[test]
fn the_person_is_shown_the_contract_and_their_approval_is_recorded() {
    let repo = feature();
    repo.edit(SPEC, "lock the account.", "lock the \u{202e}account.");
    let reply = request(&repo, |shown| {
        for text in ["- AC-001 Five failed logins lock the ⟨U+202E⟩account.", "- no-guessing: No"]
        {
            assert!(shown.contains(text), "{shown}");
        }
        accept(json!({ "decision": "approve", "comment": "Log each lock" }))
    });
    assert_eq!((&reply["state"], &reply["rules"]), (&json!("approved"), &json!(["Log each lock"])));
    assert_eq!(repo.vias(), ["mcp"]);
    assert_eq!(Client::with_forms(&repo).call(TOOL, spec())["files"], json!([]));
}

#[test]
fn a_draft_can_be_returned_or_rejected() {
    for decision in ["return", "reject"] {
        let repo = feature();
        let reply = request(&repo, |_| accept(json!({ "decision": decision, "comment": "Three" })));
        assert_eq!(
            (&reply["state"], &reply["answer"]["comment"]),
            (&json!("rejected"), &json!("Three"))
        );
        repo.accord("spec show account-lockout").ok().says(decision).says("Three");
        Client::with_forms(&repo).refused(TOOL, spec(), "cannot be approved");
    }
}

#[test]
fn anything_but_an_answer_records_nothing() {
    let repo = feature();
    for result in [
        json!({ "action": "decline", "content": { "decision": "approve" } }),
        json!({ "action": "cancel" }),
        json!({ "action": "accept" }),
        accept(json!({})),
        accept(json!({ "decision": true })),
    ] {
        let reply = request(&repo, |_| result);
        assert_eq!((&reply["state"], &reply["answer"]), (&json!("draft"), &Value::Null));
    }
    let reply = request(&repo, |_| accept(json!({ "decision": "return" })));
    assert_eq!(reply["error"]["message"], "a spec is returned with a comment");
    let forged = json!({ "spec": "account-lockout", "decision": "approve" });
    Client::with_forms(&repo).refused(TOOL, forged, "unknown field");
    Client::with_forms(&repo.with_env("ACCORD_RUN", "goal-1")).refused(TOOL, spec(), "the run");
    let refusal = Client::of(&repo).refused(TOOL, spec(), "cannot put a question");
    assert!(refusal["error"]["help"].to_string().contains("accord spec approve account-lockout"));
    repo.assert_clean();
}

#[test]
fn an_edit_while_the_person_reads_voids_their_answer() {
    let repo = feature();
    let reply = request(&repo, |_| {
        repo.edit(SPEC, "Five failed", "Fifty failed");
        accept(json!({ "decision": "approve" }))
    });
    assert_eq!(reply["error"]["message"], "account-lockout has changed since it was read");
    assert!(!repo.exists(".accord/decisions"));
}

#[test]
fn with_approvers_the_answer_is_signed_with_gits_key() {
    if lacks_openssh() {
        return;
    }
    let repo = Sandbox::repo();
    repo.write("accord.toml", repo.new_approver("lead", "ed25519")).commit("Name the lead");
    repo.start_feature("work");
    Client::with_forms(&repo).refused(TOOL, spec(), "an approver must sign");
    repo.git("config user.signingkey ../lead").ok();
    assert_eq!(request(&repo, |_| accept(json!({ "decision": "approve" })))["state"], "approved");
    repo.accord("spec show account-lockout").ok().says("is approved");
    repo.sh("sed -i.old s/mcp/page/ .accord/decisions/*/*/*approve*.json").ok();
    repo.accord("spec show account-lockout").ok().says("is draft");
}
