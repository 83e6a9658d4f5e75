//! The overview puts first what needs a person.

use serde_json::{Value, json};

use super::web::Ui;
use crate::landed::with_landed_specs;
use crate::sandbox::{SPEC, Sandbox};

fn field(rows: &Value, name: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap().to_owned()).collect()
}

#[test]
fn submitted_specs_and_questions_come_before_drafts_and_landed_work_is_folded() {
    let repo = with_landed_specs();
    for name in ["a", "b", "z"] {
        repo.accord(&format!("new {name} --spec-only --criterion 'It holds.'")).ok();
    }
    repo.accord("spec submit z").ok();
    repo.write("a.py", "a = 5  # REVIEW(question): why five?\n");
    let ui = Ui::start(&repo);
    let waiting = || ui.get("/api/overview").is(200).json()["waiting"].clone();
    assert_eq!(field(&waiting(), "title"), ["z", "why five?", "a", "b"]);
    ui.get("/").is(200).says("<summary>2 landed</summary>").says("<summary>2 finished</summary>");

    let answer = waiting()[1]["answer"].as_str().unwrap().to_owned();
    ui.post(&answer, json!({ "text": " " })).is(400);
    repo.assert_matches_schema(
        "api-answer",
        &ui.post(&answer, json!({ "text": "The policy" })).is(200).json(),
    );
    assert_eq!(field(&waiting(), "title"), ["z", "a", "b"]);
    assert_eq!(repo.read("a.py"), "a = 5\n");
}

#[test]
fn an_agents_question_is_answered_on_the_overview() {
    let repo = Sandbox::repo();
    let question = json!({
        "id": 1, "text": "How long?", "reading": "", "options": [], "checkout": "",
        "asked": "2026-01-01T00:00:00Z", "answer": null,
    });
    let file = json!({ "version": 1, "last_id": 1, "questions": [question] });
    let ui = Ui::start(repo.write(".git/accord/questions.json", file.to_string()));
    ui.get("/").is(200).says("How long?");
    ui.post("/api/questions/2/answer", json!({ "text": "A day" })).is(404);
    ui.post("/api/questions/1/answer", json!({ "text": "" })).is(400);
    ui.post("/api/questions/1/answer", json!({ "text": "A day" })).is(200);
    ui.get("/").is(200).says("Nothing waits for you");
    assert!(repo.read(".git/accord/questions.json").contains("A day"));
}

#[test]
fn a_task_with_nothing_in_it_has_not_started() {
    let repo = Sandbox::repo();
    repo.accord("new Typo --level L1").ok();
    assert_eq!(
        field(&Ui::start(&repo).get("/api/tasks").json()["tasks"], "standing"),
        ["not_started"]
    );
    repo.accord("status --all").ok().says("not started");
}

#[test]
fn two_specs_with_one_file_name_each_have_a_page() {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    repo.write("wiki/specs/old/account-lockout.md", repo.read(SPEC).replace("Five", "Nine"));
    let ui = Ui::start(&repo);
    let pages = field(&ui.get("/api/specs").json()["specs"], "page");
    ui.get(&pages[0])
        .is(200)
        .says("Five failed")
        .never_says("Nine failed logins lock the account.</h3>");
    ui.get(&pages[1]).is(200).says("Nine failed");
}
