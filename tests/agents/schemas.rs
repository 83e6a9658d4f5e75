//! What the MCP tools really return matches the output schemas that they declare.

use serde_json::{Value, json};

use super::client::Client;
use crate::sandbox::{ACCORD, Sandbox};
use crate::schemas::mismatch;

const BODY: &str = "# Spec: Cart\n\n## Acceptance Contract\n\n| ID | Requirement | Status | Evidence \
                    |\n|-|-|-|-|\n| AC-001 | It adds up. | | |\n\nScenario: AC-001 Sum\nThen it does\n";

#[test]
fn results_and_refusals_match_the_declared_schema() {
    let repo = Sandbox::repo();
    repo.start_feature("feature").accord("spec approve account-lockout").ok();
    // The client fails on any line of stdout that is no reply, so this also shows that logs stay
    // out of it.
    let mut client =
        Client::start(repo.command(ACCORD).args(["-v", "mcp"]).stderr(std::process::Stdio::null()));
    let listed = client.request("tools/list", json!({}));
    let arguments = json!({
        "gate": {},
        "status": {},
        "read_spec": { "spec": "account-lockout" },
        "list_reviews": {},
        "create_spec": { "body": BODY, "base_sha": repo.rev("main") },
        "propose_criteria": { "spec": "cart", "criteria": [{ "requirement": "It is empty." }] },
        "submit_spec": { "spec": "cart" },
        "request_approval": { "spec": "account-lockout" },
        "set_criterion": { "spec": "cart", "criterion": "AC-001", "status": "implemented" },
        "set_wish": { "task": "AUTH-0001", "wish": "no-guessing", "status": "missed", "reason": "No" },
        "ask_question": { "question": "How long?" },
        "withdraw_question": { "id": 1 },
    });
    let tools = listed["result"]["tools"].as_array().unwrap();
    assert_eq!(tools.len(), arguments.as_object().unwrap().len());
    for tool in tools {
        let name = tool["name"].as_str().unwrap();
        let check = |value: &Value| mismatch(tool["outputSchema"].clone(), value);
        assert_eq!(tool["outputSchema"]["type"], "object");
        assert_eq!(check(&client.call(name, arguments[name].clone())), None, "{name}");
        assert_eq!(check(&client.refused(name, json!({ "odd": 1 }), "odd")), None, "{name}");
        assert!(check(&json!({ "schema": 1 })).is_some(), "{name}");
    }
    client.call("ask_question", json!({ "question": "How often?" }));
    repo.as_agent().accord("agents answer 2 Never").exits(1).says("only a person may");
    let answer = repo.accord("agents answer 2 Twice --format json").ok().json();
    repo.assert_matches_schema("agents-answer", &answer);
}
