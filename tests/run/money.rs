//! Each call of an agent is counted, none is paid twice, and none starts past the budget.

use std::process::Stdio;

use serde_json::Value;

use super::apply::RUN;
use super::scripted;
use crate::sandbox::{ACCORD, SPEC, Sandbox};

const FREE: &str = r#"planner-*|test-writer-*) echo '{"cost_usd": 0}' ;;
builder-*) echo five >lock.txt; echo '{"cost_usd": 0.5}' ;;"#;
const KILLS: &str = r#"echo >"$NOTES/kill"; exec sleep 100"#;

/// An approved spec with three reviewers, who approve for $2 each. `arms` of a `case` on the number
/// of the reviewers' calls so far come first.
fn with_three_reviewers(arms: &str, settings: &str) -> Sandbox {
    let reviews = format!(
        r#"reviewer-*) case $(grep -c reviewer "$NOTES/calls") in {arms} esac
        echo '{{"verdict": "APPROVED", "reason": "Fine", "cost_usd": 2}}' ;;"#
    );
    let repo = scripted(&format!("{FREE}\n{reviews}"), settings);
    repo.start_feature("feature");
    let routes = "## Stage routing\n\n- security-reviewer: required\n- ui-reviewer: required\n";
    repo.write(SPEC, format!("{}\n{routes}", repo.read(SPEC)));
    repo.accord("spec set account-lockout AC-001 not-implemented --evidence check:locks").ok();
    repo.accord("spec approve account-lockout").ok();
    repo
}

fn reviews(repo: &Sandbox) -> usize {
    repo.noted("calls").matches("reviewer").count()
}

fn cost(run: &Value) -> (f64, bool) {
    (run["cost_usd"].as_f64().unwrap(), run["cost_is_partial"] == true)
}

#[test]
fn a_kill_during_the_second_reviewer_keeps_the_first_with_its_verdict_and_cost() {
    let objects = r#"echo '{"verdict": "REQUEST_CHANGES", "reason": "Too slow", "cost_usd": 2}'"#;
    let repo = with_three_reviewers(&format!("1) {objects}; exit ;; 2) {KILLS} ;;"), "");
    repo.killed_on_request("run account-lockout --max-iterations 1");
    assert_eq!(cost(&repo.driven(&format!("log {RUN}")).json()), (2.5, true));
    let run = repo.driven(&format!("resume {RUN}")).stops("escalated", 3);
    assert_eq!((reviews(&repo), cost(&run.json())), (4, (6.5, true)));
    run.says("Too slow").says("security-reviewer: Fine").says("ui-reviewer: Fine");
    repo.accord(&format!("log {RUN}")).says("interrupted").says("at least $6.50");
}

#[test]
fn the_budget_is_checked_before_each_reviewer() {
    let repo = with_three_reviewers("", "[budget.run]\ncost_usd = 1.0");
    repo.driven("run account-lockout").stops("waiting", 3).says("$2.50 of $1.00");
    assert_eq!(reviews(&repo), 1);
    let run = repo.driven(&format!("decide {RUN} add-budget --cost 5"));
    let run = run.stops("awaiting_approval", 3);
    repo.accord(&format!("log {RUN}")).says("added $5.00 to the budget");
    assert_eq!((reviews(&repo), cost(&run.json())), (3, (6.5, false)));
}

#[test]
fn one_reviewer_without_a_cost_makes_the_total_a_lower_bound() {
    let repo = with_three_reviewers(r#"2) echo '{"verdict": "APPROVED"}'; exit ;;"#, "");
    let run = repo.driven("run account-lockout").stops("awaiting_approval", 3);
    assert_eq!(cost(&run.json()), (4.5, true));
}

#[test]
fn a_note_between_two_reviewers_reaches_all_of_them() {
    let repo = with_three_reviewers("", "[budget.run]\ncost_usd = 1.0");
    repo.driven("run account-lockout").stops("waiting", 3);
    repo.accord(&format!("note {RUN} 'Mind the logs'")).ok();
    repo.driven(&format!("decide {RUN} add-budget --cost 50")).stops("awaiting_approval", 3);
    assert_eq!(reviews(&repo), 4);
}

#[test]
fn a_killed_call_stays_uncounted_whatever_follows_it() {
    for next in ["resume", "redo", "stop"] {
        let repo = with_three_reviewers(&format!("1) {KILLS} ;;"), "");
        repo.killed_on_request("run account-lockout");
        let step = if next == "redo" { "build" } else { "" };
        assert!(cost(&repo.driven(&format!("{next} {RUN} {step}")).json()).1, "after {next}");
    }
}

#[test]
fn a_conversation_is_counted_from_its_start_and_held_to_the_budget() {
    let asks = format!(
        r#"builder-*) [ "$(grep -c builder "$NOTES/calls")" != 2 ] || {{ {KILLS}; }}
        echo '{{"question": "Who?", "cost_usd": 2}}' ;;"#
    );
    let repo = scripted(&asks, "[budget.run]\ncost_usd = 3.0");
    assert_eq!(cost(&repo.driven("run --spec goal.yaml").json()), (2.0, false));
    repo.sibling("notes").write("said", "Why?\nAnd why?\n");
    repo.killed_on_request(r#"attach goal-1 <"$NOTES/said""#);
    assert_eq!(cost(&repo.driven("log goal-1").says("reply was interrupted").json()), (2.0, true));
    repo.accord(r#"attach goal-1 <"$NOTES/said""#).exits(1).says("$4.00 of $3.00");
    assert_eq!(repo.noted("calls").lines().count(), 3);
}

#[test]
fn budget_must_be_added_in_the_unit_that_is_used_up() {
    for table in ["run", "step"] {
        let repo = scripted(FREE, &format!("[budget.{table}]\ncost_usd = 0.25\ntokens = 9000"));
        repo.driven("run --spec goal.yaml").stops("waiting", 3);
        let refused = repo.accord("decide goal-1 add-budget --tokens 500").exits(1);
        refused.says("adds no dollars").says("$0.50 of $0.25");
        repo.driven("decide goal-1 add-budget --cost 1").stops("awaiting_approval", 3);
    }
}

#[test]
fn of_several_starts_at_once_only_one_makes_a_run() {
    let repo = scripted(FREE, "");
    repo.approved_feature();
    let start = || {
        let mut command = repo.command(ACCORD);
        command.args(["run", "account-lockout"]);
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let mut exits = [start(), start(), start()].map(|mut child| child.wait().unwrap().code());
    exits.sort();
    assert_eq!(exits, [Some(1), Some(1), Some(3)]);
    assert_eq!(repo.noted("calls").matches("builder").count(), 1);

    repo.accord("run AUTH-0001").exits(1).says(&format!("accord decide {RUN} reject"));
    repo.driven(&format!("decide {RUN} reject")).stops("failed", 1);
    assert_eq!(repo.driven("run account-lockout").json()["run"], "account-lockout-2");
    repo.accord(&format!("redo {RUN} build")).exits(1).says("has a run already, account-lockout-2");
    repo.driven("decide account-lockout-2 approve").stops("success", 0);
    repo.driven(&format!("redo {RUN} build")).stops("awaiting_approval", 3);
}
