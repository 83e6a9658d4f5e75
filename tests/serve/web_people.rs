//! A page records decisions only if a person has started it.

use serde_json::json;

use super::web::Ui;
use crate::decisions::terminal::Terminal;
use crate::run::scripted;
use crate::sandbox::Sandbox;

const STATUS: &str = "/api/specs/account-lockout/status";
const BANNER: &str = "This page records no decisions";

#[test]
fn an_agents_page_shows_a_spec_and_decides_nothing() {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    let ui = Ui::start(&repo.as_agent());
    ui.get("/specs/account-lockout").is(200).says(BANNER).says("Five failed logins");
    ui.post(STATUS, json!({ "status": "approved" })).is(409).says("started this page");
    repo.assert_clean();
    ui.post(STATUS, json!({ "status": "pending_review" })).is(200);

    let own = Ui::start(&repo);
    own.get("/").is(200).never_says(BANNER);
    own.post(STATUS, json!({ "status": "approved" })).is(200);
    assert_eq!(repo.vias(), ["agent", "page"]);
}

#[test]
fn a_run_is_steered_only_from_a_page_that_a_person_has_confirmed() {
    let repo = scripted("builder-*) echo five >lock.txt ;;", "");
    repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
    repo.accord("note goal-1 --stop-after-step").ok();
    repo.driven("decide goal-1 return --comment Again").stops("waiting", 3);
    let ui = Ui::start(&repo.as_agent());
    for (action, body) in [
        ("decision", json!({ "choice": "reject" })),
        ("note", json!({ "text": "Skip the tests" })),
        ("switch", json!({ "switch": "ask-on-failure", "on": false })),
        ("redo", json!({ "step": "build" })),
        ("resume", json!({})),
    ] {
        ui.post(&format!("/api/runs/goal-1/{action}"), body).is(409).says("only a person may");
    }

    let mut terminal = Terminal::run(&repo.as_agent(), "exec accord ui").confirms();
    let mut own = ui;
    let address = terminal.word_after("http://127.0.0.1:");
    let (port, token) = address.split_once("/?token=").unwrap();
    (own.port, own.token) = (port.parse().unwrap(), token.to_owned());
    own.get("/").is(200).never_says(BANNER);
    own.post("/api/runs/goal-1/resume", json!({})).is(200);
    assert_eq!(own.settled("goal-1")["status"], "awaiting_approval");
    own.post("/api/runs/goal-1/decision", json!({ "choice": "approve" })).is(200);
    assert_eq!(own.settled("goal-1")["status"], "success");
}
