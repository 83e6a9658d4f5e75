//! What the API really returns matches its JSON Schemas.

use serde_json::json;

use super::web::Ui;
use crate::run::scripted;

#[test]
fn each_reply_matches_its_schema() {
    let repo = scripted("builder-*) echo five >lock.txt ;;", "");
    repo.start_feature("feature");
    repo.accord("spec set account-lockout AC-001 not-implemented --evidence check:locks").ok();
    repo.accord("expect set AUTH-0001 no-guessing met --reason Seen").ok();
    let ui = Ui::start(&repo);
    let post = |name, path: &str, body| {
        repo.assert_matches_schema(name, &ui.post(path, body).is(200).json());
    };
    post("api-spec-status", "/api/specs/account-lockout/status", json!({ "status": "approved" }));
    repo.commit("Approve the spec");
    post("api-run-start", "/api/runs", json!({ "name": "account-lockout" }));
    repo.assert_matches_schema("api-run", &ui.settled("account-lockout-1"));
    repo.write(".git/accord/runs/broken-1/journal.jsonl", "{}\n");
    for (name, path) in [
        ("api-overview", "/api/overview"),
        ("api-tasks", "/api/tasks"),
        ("api-specs", "/api/specs"),
        ("api-runs", "/api/runs"),
        ("api-run-diff", "/api/diffs/account-lockout-1/lock.txt"),
        ("api-task", "/api/tasks/AUTH-0001"),
        ("api-spec", "/api/specs/account-lockout"),
        ("api-error", "/api/specs/none"),
    ] {
        repo.assert_matches_schema(name, &ui.get(path).json());
    }
    post("api-run-action", "/api/runs/account-lockout-1/decision", json!({ "choice": "approve" }));
    ui.settled("account-lockout-1");
    post("api-run-apply", "/api/runs/account-lockout-1/apply", json!({}));
    post("api-task-create", "/api/tasks", json!({ "title": "Refunds" }));
}
