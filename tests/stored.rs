//! What earlier releases wrote, in `tests/stored/N`, keeps its meaning. A set is never edited.

use crate::sandbox::Sandbox;

/// The set's history with `unlock` checked out, and its local records.
fn version_1() -> Sandbox {
    let set = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/1");
    let repo = Sandbox::empty().with_env("SET", set);
    repo.sh("git init -q && git fast-import --quiet <\"$SET/history\" && git checkout -q unlock")
        .ok();
    repo.sh("cp -R \"$SET/state\" .git/accord").ok();
    repo
}

#[test]
fn documents_settings_and_signed_decisions_pass_on_their_receipt() {
    let repo = version_1();
    let run = repo.gate("").passes("CONDITIONAL_PASS");
    assert_eq!(run.codes("note"), ["overridden", "allowed", "allowed", "waived"]);
    assert!(run.codes("warning").contains(&"strength-unknown".to_owned()));
    repo.accord("doctor").says("accord.toml").never_says("accord.toml:");
    repo.sh("rm -r .git/accord/receipts").ok();
    repo.gate("").exits(1).says("check:lock");
}

#[test]
fn unsigned_decisions_stand_and_an_imported_plan_is_recognised() {
    let repo = version_1();
    let open = repo.gate("--all").exits(1).codes("error");
    assert_eq!(open, ["approval-missing", "incomplete-scope"], "only the cart's");
    repo.accord("import cart.md").ok();
    for spec in ["cart", "lockout", "unlock"] {
        repo.accord(&format!("spec generate {spec}")).ok();
    }
    repo.assert_clean();
}

#[test]
fn each_version_of_a_spec_is_in_its_log() {
    let repo = version_1();
    for spec in ["lockout", "unlock"] {
        let log =
            repo.accord(&format!("spec log {spec}")).ok().says(&format!("{spec} is approved"));
        let log = log.says("Make it Five").says("escalated").says("Log each lock");
        log.says("base_sha: [-").says("waive AC-002").says("accept AC-003");
    }
}

#[test]
fn review_items_stay_closed_and_a_question_stays_open() {
    let repo = version_1();
    repo.accord("status")
        .ok()
        .says("How long is a lock?")
        .never_says("Review items")
        .says("Agreed with the team");
    repo.accord("agents answer 1 'An hour'").ok();
    for (kind, open) in [("reclassify", 0), ("resolve", 2)] {
        repo.sh(&format!("rm .accord/decisions/reviews/*/*-{kind}-*")).ok();
        let status = repo.accord("status --format json").ok().json();
        assert_eq!(status["reviews"].as_array().unwrap().len(), open, "without {kind}");
    }
}

/// Between them the journals have every kind of event.
#[test]
fn each_journal_replays_to_where_its_run_stood() {
    let repo = version_1();
    let listed = repo.accord("runs --format json").ok().json();
    let mut found = String::new();
    for run in listed["runs"].as_array().unwrap() {
        let [id, status] = ["run", "status"].map(|key| run[key].as_str().unwrap());
        repo.accord(&format!("log {id} --all")).says("started at");
        found += &format!("{id} {status} {}\n", run["iterations"]);
    }
    assert_eq!(found, include_str!("stored/1/runs"));
}
