//! A run's `acceptanceCoverage` has the gate's rows, exactly as its journal stores them.

use super::apply::{BUILDS, RUN};
use super::scripted;

#[test]
fn rows_keep_their_fields_and_their_order() {
    let repo = scripted(BUILDS, "");
    let run = repo.approved_feature().driven("run account-lockout").stops("awaiting_approval", 3);
    let rows = run.json()["acceptanceCoverage"].to_string();
    let status = run.worktree(&repo).driven("status --all").json();
    assert_eq!(rows, status["acceptanceCoverage"].to_string());

    let path = format!(".git/accord/runs/{RUN}/journal.jsonl");
    let journal = repo.read(&path);
    let last_fields = r#","landed":false,"superseded_by":null,"strength":null"#;
    assert!(rows.contains(last_fields), "{rows}");
    for stored in ["", r#","landed":true,"superseded_by":"other","z":1,"a":[null]"#] {
        repo.write(&path, journal.replace(last_fields, stored));
        let shown = repo.driven(&format!("log {RUN}")).json()["acceptanceCoverage"].to_string();
        assert_eq!(shown, rows.replace(last_fields, stored));
    }
}
