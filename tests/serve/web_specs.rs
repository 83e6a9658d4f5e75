//! The overview, tasks, and decisions on a spec.

use serde_json::{Value, json};

use super::web::{Reply, Ui};
use crate::run::scripted;
use crate::sandbox::{SPEC, Sandbox};

const API: &str = "/api/specs/account-lockout";

fn decide(ui: &Ui, body: Value) -> Reply {
    ui.post(&format!("{API}/status"), body)
}

fn logged(repo: &Sandbox) -> Value {
    repo.accord("spec log account-lockout --format json").ok().json()
}

#[test]
fn a_spec_is_returned_reworked_and_approved_on_the_terminals_record() {
    let repo = Sandbox::repo();
    let ui = Ui::start(repo.start_feature("work"));
    ui.get("/").is(200).says("Nothing waits for you");
    decide(&ui, json!({ "status": "pending_review" })).is(200);
    assert_eq!(ui.get("/api/overview").json()["waiting"][0]["page"], "/specs/account-lockout");
    decide(&ui, json!({ "status": "returned" })).is(400).says("with a comment");
    decide(&ui, json!({ "status": "returned", "comment": "Three, not five" })).is(200);
    decide(&ui, json!({ "status": "approved" })).is(409).says("this version was returned");
    ui.get("/specs/account-lockout").is(200).says("Three, not five").never_says("Your decision");

    repo.edit(SPEC, "Five failed", "Three failed").accord("spec submit account-lockout").ok();
    ui.get("/specs/account-lockout").is(200).says("Changed since the returned version");
    let digest = &ui.get(API).json()["digest"];
    let body = json!({ "status": "approved", "comment": "Log it", "digest": digest });
    assert_eq!(decide(&ui, body).is(200).json()["status"], "approved");
    let log = logged(&repo);
    assert_eq!((&log["state"], &log["rules"]), (&json!("approved"), &json!(["Log it"])));
    for status in ["rejected", "pending_review"] {
        decide(&ui, json!({ "status": status })).is(409).says("this version is approved");
    }
    ui.get("/specs/account-lockout").is(200).says("Start the run");
}

#[test]
fn a_decision_on_a_contract_that_has_changed_is_refused() {
    let repo = Sandbox::repo();
    let ui = Ui::start(repo.start_feature("work"));
    let body = json!({ "status": "approved", "digest": ui.get(API).json()["digest"] });
    repo.edit(SPEC, "Five failed", "Fifty failed");
    decide(&ui, body.clone()).is(409).says("has changed since it was read");
    assert!(!repo.exists(".accord/decisions"));
    repo.edit(SPEC, "Fifty failed", "Five failed");
    decide(&ui, body).is(200);
}

#[test]
fn the_matrix_leads_from_the_wish_to_the_result() {
    let repo = scripted("", "");
    let ui = Ui::start(repo.approved_feature().add_scenario());
    let row = || ui.get(API).is(200).json()["trace"]["rows"][0].clone();
    let before = row();
    assert_eq!(before["wishes"][0]["id"], "no-guessing");
    assert!(before["scenarios"][0]["title"].as_str().unwrap().contains("Fifth try"));
    assert_eq!(before["results"][0]["target"], "check:locks");
    assert_eq!(
        (&before["results"][0]["outcome"], &before["covered"]),
        (&json!(null), &json!(false))
    );
    repo.write("lock.txt", "five\n").accord("prove account-lockout");
    assert_eq!(row()["results"][0]["outcome"], "passed");
    repo.write("lock.txt", "four\n");
    assert_eq!(row()["results"][0]["stale"], "lock.txt");
    ui.get("/specs/account-lockout").is(200).says("Stale: lock.txt changed");
    ui.get("/tasks/AUTH-0001").is(200).says("No guessing");
}

#[test]
fn with_approvers_a_decision_is_signed_or_the_command_is_given() {
    let repo = Sandbox::repo();
    if crate::sandbox::lacks_openssh() {
        return;
    }
    repo.write("accord.toml", repo.new_approver("lead", "ed25519"));
    repo.commit("Name the lead");
    let ui = Ui::start(repo.start_feature("work"));
    ui.get("/specs/account-lockout").is(200).says("--key FILE --digest").never_says(">Approve<");
    let body = json!({ "status": "approved", "comment": "It's $HOME" });
    let refusal = decide(&ui, body.clone()).is(409).says("signs it").json();
    assert!(!repo.exists(".accord/decisions"));
    repo.sh(&refusal["error"]["command"].as_str().unwrap().replace("FILE", "../lead")).ok();
    assert_eq!(logged(&repo)["rules"], json!(["It's $HOME"]));

    repo.git("clean -qfd").ok();
    decide(&Ui::start_with(&repo, &["--key", "../lead"]), body).is(200);
    assert_eq!(logged(&repo)["state"], "approved");
}

#[test]
fn the_form_makes_a_task() {
    let repo = scripted("", "");
    let ui = Ui::start(&repo);
    ui.get("/").is(200).says("No tasks yet").says("No runs yet");
    ui.post("/api/tasks", json!({ "title": " " })).is(400).says("needs a title");
    let form = json!({ "title": "Lockout", "brief": "Stop guessers", "wishes": ["No guessing"] });
    let made = ui.post("/api/tasks", form).is(200).json();
    let task = made["task"].as_str().unwrap();
    assert!(repo.read(&format!("datarim/tasks/{task}-init-task.md")).contains("Stop guessers"));
    ui.get(made["page"].as_str().unwrap()).is(200).says("No guessing").says("Start the run");
    assert_eq!(ui.get("/api/tasks").json()["tasks"][0]["standing"], "pending");
    assert_eq!(ui.get("/api/runs").json()["runs"], json!([]));
    ui.post("/api/tasks", json!({ "title": "Again", "task": task })).is(409);
}

#[test]
fn landed_and_superseded_criteria_are_shown_as_such() {
    let repo = Sandbox::with_config("[gate]\nrequire_proof = true\nrequire_approval = true\n");
    repo.start_feature("work")
        .finish_feature()
        .sh("git branch -f main && git switch -qc next")
        .ok();
    let ui = Ui::start(&repo);
    ui.get("/").is(200).says("Landed").says("Nothing waits for you");
    ui.get("/specs/account-lockout").is(200).says("Landed").never_says("Not covered");

    repo.accord("new Strict --criterion 'Three lock it.' --supersedes account-lockout/AC-001").ok();
    ui.get("/specs/strict").is(200).says("It supersedes").says("Five failed logins");
    ui.get("/specs/account-lockout").is(200).says("Superseded</span> by strict");
}
