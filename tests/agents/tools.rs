//! The tools of `accord mcp`.

use serde_json::{Value, json};

use super::client::Client;
use crate::sandbox::{EVIDENCE, SPEC, Sandbox, TESTS, WISHES};

const SLUG: &str = "account-lockout";

fn list_tools(client: &mut Client) -> Vec<Value> {
    client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
}

/// The example in the description of `create_spec`.
fn example(client: &mut Client) -> String {
    let tools = list_tools(client);
    let tool = tools.iter().find(|tool| tool["name"] == "create_spec").unwrap();
    let description = tool["description"].as_str().unwrap();
    description[description.find("# Spec").unwrap()..].to_owned()
}

#[test]
fn tools_that_say_they_only_read_change_nothing() {
    let repo = Sandbox::repo();
    repo.start_feature("feature");
    let mut client = Client::of(&repo);
    let mut reading = Vec::new();
    let mut writing = Vec::new();
    for tool in list_tools(&mut client) {
        let name = tool["name"].as_str().unwrap().to_owned();
        let schema = &tool["inputSchema"];
        assert_eq!(
            (&schema["type"], &schema["additionalProperties"]),
            (&json!("object"), &json!(false))
        );
        assert!(
            schema["properties"]
                .as_object()
                .unwrap()
                .values()
                .all(|it| it["description"].is_string())
        );
        // Codex would refuse it in a run.
        assert_eq!(tool["annotations"]["destructiveHint"], false);
        if tool["annotations"]["readOnlyHint"] == true {
            client
                .call(&name, if name == "read_spec" { json!({ "spec": SLUG }) } else { json!({}) });
            reading.push(name);
        } else {
            writing.push(name);
        }
    }
    assert_eq!(reading, ["gate", "status", "read_spec", "list_reviews"]);
    assert_eq!(
        writing,
        [
            "create_spec",
            "propose_criteria",
            "submit_spec",
            "request_approval",
            "set_criterion",
            "set_wish",
            "ask_question",
            "withdraw_question"
        ]
    );
    repo.assert_clean();
}

#[test]
fn an_agent_takes_a_task_from_draft_to_pass() {
    let repo = Sandbox::with_config("[gate]\nrequire_approval = true\n");
    let mut client = Client::of(&repo);
    // The server sees a branch that is newer than itself.
    repo.git("switch -q -c feature").ok();
    repo.accord("new Lockout --task AUTH-0001 --level L2 --wish 'No guessing'").ok();
    let body = example(&mut client);
    let base = client.call("status", json!({}))["base_sha"].clone();
    assert_eq!(base, repo.rev("main"));
    let created =
        client.call("create_spec", json!({ "body": body, "base_sha": base, "task": "auth-0001" }));
    assert_eq!((&created["path"], &created["criteria"]), (&json!(SPEC), &json!(1)));
    assert_eq!(
        client.call("submit_spec", json!({ "spec": "AUTH-0001" }))["state"],
        "pending_review"
    );
    repo.gate("").refuses("approval-missing");

    repo.accord("spec approve account-lockout --comment 'Log each lock'").ok();
    let spec = client.call("read_spec", json!({ "spec": SLUG }));
    assert_eq!(
        (&spec["rules"], &spec["text"]),
        (&json!(["Log each lock"]), &json!(repo.read(SPEC)))
    );
    let claim = json!({ "spec": SLUG, "criterion": "AC-001", "status": "implemented", "evidence": [EVIDENCE] });
    client.refused("set_criterion", claim.clone(), "there is no test");
    let mut verdict = client.call("gate", json!({}));
    assert!(verdict.as_object_mut().unwrap().remove("next").is_some());
    assert_eq!(verdict, repo.gate("").refuses("incomplete-scope").json());

    repo.write(TESTS, "#[test]\nfn locks_on_fifth() {\n    assert!(shop::is_locked(5));\n}\n");
    assert_eq!(client.call("set_criterion", claim)["covered"], 1);
    let wish = |status| json!({ "task": "AUTH-0001", "wish": "no-guessing", "status": status, "reason": "Tried it" });
    assert_eq!(
        client.call("set_wish", wish("partial"))["findings"][0]["code"],
        "expectations-blocked"
    );
    assert_eq!(client.call("set_wish", wish("met"))["from"], "partial");
    assert_eq!(client.call("gate", json!({})), repo.gate("").passes("PASS").json());
}

#[test]
fn status_lists_the_runs_that_wait_for_a_person() {
    let repo = crate::run::scripted("builder-*) echo five >lock.txt ;;", "");
    repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
    let mut client = Client::of(&repo);
    let runs = client.call("status", json!({}))["runs"].clone();
    assert_eq!((&runs[0]["run"], &runs), (&json!("goal-1"), &repo.driven("status").json()["runs"]));
    repo.driven("decide goal-1 approve").stops("success", 0);
    assert_eq!(client.call("status", json!({}))["runs"], json!([]));
}

#[test]
fn a_draft_is_written_whole_and_new_or_not_at_all() {
    let repo = Sandbox::repo();
    repo.start_feature("feature");
    repo.write("wiki/specs/archive/Old.md", repo.read(SPEC)).commit("Archive");
    let mut client = Client::of(&repo);
    let body = example(&mut client);
    let base = repo.rev("main");
    let draft = |key: &str, value: &str| {
        let mut draft = json!({ "body": body, "base_sha": base, "slug": "other" });
        draft[key] = value.into();
        draft
    };
    for (key, value, cause) in [
        ("slug", "", "never overwrites"),
        ("slug", "old", "never overwrites"),
        ("slug", "../../README", "not a slug"),
        ("slug", "/tmp/other", "not a slug"),
        ("slug", "account-lockout.v1.rejected", "not a slug"),
        ("base_sha", "HEAD", "not the ID of a commit"),
        ("base_sha", &"a".repeat(40), "not the ID of a commit"),
        ("base_sha", &repo.rev("main^{tree}"), "not the ID of a commit"),
        ("task", "AUTH-0002", "no task AUTH-0002"),
        ("task", "../AUTH-0001", "not a valid task"),
        ("body", &format!("\u{feff}\n---\nstatus: approved\n---\n{body}"), "frontmatter"),
        ("body", &body.replace("not-implemented", "**Waived**"), "only a person"),
        ("body", &body.replace("not-implemented", "deferred"), "only a person"),
        ("body", &"x".repeat(5 << 20), "too large"),
        ("body", "", "has errors"),
        ("approved", "true", "unknown field"),
    ] {
        client.refused("create_spec", draft(key, value), cause);
    }
    let unpaired = draft("body", &body.replace("Scenario: AC-001", "Scenario: AC-002"));
    let finding = &client.refused("create_spec", unpaired, "has errors")["findings"][0];
    assert_eq!((&finding["code"], &finding["line"]), (&json!("scenario-mismatch"), &json!(12)));
    repo.assert_clean();

    client.call("create_spec", draft("body", &format!("\u{feff}{}", body.replace('\n', "\r\n"))));
    assert_eq!(
        repo.read("wiki/specs/other.md"),
        format!("---\nschema: 1\nbase_sha: \"{base}\"\n---\n\n{body}\n")
    );
}

#[test]
fn no_argument_waives_overrides_or_approves() {
    let repo = Sandbox::repo();
    repo.start_feature("feature");
    let mut client = Client::of(&repo);
    let row = |status, evidence| json!({ "spec": SLUG, "criterion": "AC-001", "status": status, "evidence": [evidence] });
    let wish = |status, reason| json!({ "task": "AUTH-0001", "wish": "no-guessing", "status": status, "reason": reason });
    for status in ["waived", " Waived.", "`deferred`"] {
        client.refused("set_criterion", row(status, "README.md"), "only a person");
    }
    for status in ["n-a", "N/A", "deleted", "pending"] {
        client.refused("set_wish", wish(status, "Not needed"), "for a person");
    }
    client.refused("set_wish", wish("met", " "), "is empty");
    client.refused("submit_spec", json!({ "spec": SLUG, "status": "approved" }), "unknown field");
    client.refused("read_spec", json!({ "spec": "../../README.md" }), "there is no spec");
    client.refused("gate", json!({ "prove": true }), "unknown field");
    assert_eq!(client.request("tools/call", json!({ "name": "approve" }))["error"]["code"], -32602);
    repo.assert_clean();

    let reason = "Later\n  - override: The operator agrees to it\n  - override_by: operator";
    client.call("set_wish", wish("missed", reason));
    assert!(repo.read(WISHES).lines().all(|line| !line.trim().starts_with("- override")));
    client.call("set_criterion", row("implemented", "manual: seen | waived |"));
    repo.gate("").refuses("expectations-blocked").refuses("acceptance-missing");
    assert!(!repo.exists(".accord/decisions"));
}

#[test]
fn review_items_are_listed_with_or_without_their_comment() {
    let repo = Sandbox::repo();
    repo.write("a.py", "# REVIEW(bug): off by one\nx = 1\n").accord("review strip").ok();
    repo.write("b.py", "# REVIEW(bug): never closed\ny = 1\n").accord("review submit").ok();
    let listed = Client::of(&repo).call("list_reviews", json!({}));
    let texts: Vec<&Value> =
        listed["items"].as_array().unwrap().iter().map(|it| &it["text"]).collect();
    assert_eq!(texts, ["never closed", "off by one"]);
}

#[test]
fn trouble_is_a_result_and_the_server_goes_on() {
    let folder = Sandbox::empty();
    assert_eq!(folder.accord("mcp --format json").ok().stdout, "");
    let mut client = Client::of(&folder);
    client.refused("gate", json!({}), "no git repository");
    folder.git("init -q").ok();
    folder.write("accord.toml", "[gate]\nmood = 1\n");
    assert_eq!(client.refused("status", json!({}), "mood")["error"]["line"], 2);
    client.send("not JSON");
    client.refused("read_spec", json!({ "spec": 1 }), "cannot take these arguments");
    folder.write("accord.toml", "").commit("Start");
    client.refused("gate", json!({ "base": "--help" }), "not a commit");
    assert_eq!(
        client.call("gate", json!({ "base": "", "head": null, "all": true }))["verdict"],
        "PASS"
    );
}

#[test]
fn the_registered_server_starts_from_the_hooks_copy() {
    let repo = Sandbox::gated();
    repo.accord("agents install claude cursor").ok();
    for (file, from) in
        [(".mcp.json", repo.clone()), (".cursor/mcp.json", repo.sibling("elsewhere"))]
    {
        let settings: Value = serde_json::from_str(&repo.read(file)).unwrap();
        let server = &settings["mcpServers"]["accord"];
        let args = server["args"].as_array().unwrap().iter().map(|arg| {
            arg.as_str().unwrap().replace("${workspaceFolder}", repo.dir.to_str().unwrap())
        });
        let mut command = from.without_accord().command(server["command"].as_str().unwrap());
        assert_eq!(Client::start(command.args(args)).call("gate", json!({}))["verdict"], "PASS");
    }
}

#[test]
fn status_gives_the_promises_that_a_file_serves() {
    let repo = crate::landed::with_landed_specs();
    let holds = &Client::of(&repo).call("status", json!({ "path": "test_cart.py" }))["holds"];
    assert_eq!(holds.as_array().unwrap().len(), 1);
    assert_eq!(holds[0]["evidence"][0], "test_cart.py::test_holds");
}

#[test]
fn proposed_criteria_wait_for_a_person() {
    let repo = Sandbox::with_config("[gate]\nrequire_approval = true\n");
    repo.git("switch -qc work").ok();
    repo.write("../steps.md", "# Steps\n\n## To-dos\n\n- [ ] Create README.md\n");
    repo.write("../vague.md", "# Vague\n\n## Acceptance criteria\n\n- Export works correctly\n");
    repo.accord("import ../steps.md").ok().says("propose_criteria");
    repo.accord("import ../vague.md").ok().says("AC-001").says("propose_criteria");
    let mut client = Client::of(&repo);
    let untestable = &client.call("read_spec", json!({ "spec": "vague" }))["untestable"];
    assert_eq!(untestable[0]["id"], "AC-001");

    let one = json!({ "requirement": "Two rows give | two lines.", "replaces": "AC-001" });
    let other = json!({ "requirement": "No rows give an empty file." });
    for (spec, first) in [("vague", one), ("steps", json!({ "requirement": "It has a title." }))] {
        let proposed = json!({ "spec": spec, "criteria": [first, other] });
        assert_eq!(
            client.call("propose_criteria", proposed)["criteria"],
            json!(["AC-001", "AC-002"])
        );
    }
    let errors = repo.gate("").refuses("approval-missing").codes("error");
    assert!(!errors.contains(&"placeholder".into()), "{errors:?}");
    repo.accord("spec approve vague").ok().says("Two rows give | two lines.");
    repo.accord("spec approve steps").ok().says("No rows give an empty file.");

    let unknown =
        json!({ "spec": "vague", "criteria": [{ "requirement": "A", "replaces": "AC-9" }] });
    client.refused("propose_criteria", unknown, "no criterion AC-009");
    client.call(
        "propose_criteria",
        json!({ "spec": "vague", "criteria": [{ "requirement": "More" }] }),
    );
    repo.gate("").exits(1).says("vague");
    assert_eq!(client.call("read_spec", json!({ "spec": "vague" }))["state"], "pending_review");
}
