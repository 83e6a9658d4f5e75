//! A spec that lands over several merges, or as a plan.

use crate::support::*;

const DONE: &str = "done";
const OPEN: &str = "not-implemented";
const PLANNING: &str = "[gate]\nplanning_merges = true\npending = 'block'\n";

#[test]
fn each_merge_finishes_the_lowest_open_phase() {
    let with =
        |repo: &Repo, [a, b, c]: [&str; 3]| repo.phased(&[("1", a), ("P2", b), ("Phase 10", c)]);
    with(&Repo::new(), [OPEN; 3])
        .refuses(&["incomplete-scope", "open-phase"])
        .says("AC-001 is not");
    let first = with(&Repo::new(), [DONE, OPEN, OPEN]);
    assert_eq!(first.passes_with(&["open-phase"]).verdict(), "CONDITIONAL_PASS");
    first.all().refuses(&["incomplete-scope"; 2]);

    let other_work = first.land().write("src/other.rs", "fn other() {}\n");
    other_work.passes();
    let named = other_work.commit("Go on\n\nSpec: account-lockout");
    named.refuses(&["incomplete-scope", "open-phase"]).says("AC-002 is not");
    let second = with(&named, [DONE, DONE, OPEN]);
    second.passes_with(&["open-phase"]).has("/specs/0/phase", 10).has("/specs/0/covered", 2);

    let last = with(&second.land(), [DONE; 3]);
    last.passes();
    last.all().passes();
}

#[test]
fn a_later_phase_or_half_of_one_is_not_enough() {
    let repo = Repo::new();
    repo.phased(&[("1", OPEN), ("2", DONE)]).refuses(&["incomplete-scope"]);
    repo.phased(&[("1", DONE), ("1", OPEN), ("2", OPEN)])
        .refuses(&["incomplete-scope", "open-phase"]);
    repo.phased(&[("7", OPEN), ("8", OPEN)]).refuses(&["incomplete-scope", "open-phase"]);
}

#[test]
fn a_row_with_no_phase_is_always_due() {
    let repo = Repo::new();
    repo.phased(&[("1", DONE), ("", OPEN), ("2", OPEN)])
        .refuses(&["incomplete-scope", "open-phase"]);
    repo.phased(&[("1", DONE), ("", DONE), ("2", OPEN)]).passes_with(&["open-phase"]);
    repo.phased(&[("1", DONE), ("later", OPEN)]).refuses(&["malformed-spec", "incomplete-scope"]);
}

#[test]
fn a_claim_in_a_later_phase_must_hold() {
    let repo = Repo::new().phased(&[("1", DONE), ("2", DONE)]).edit(SPEC, "fifth | 2", "sixth | 2");
    repo.refuses(&["evidence-not-found", "incomplete-scope"]);
}

#[test]
fn a_finished_row_cannot_be_reopened_in_a_later_phase() {
    let repo = Repo::new().phased(&[("1", DONE), ("2", OPEN)]).land();
    repo.phased(&[("3", OPEN), ("2", DONE)]).refuses(&["incomplete-scope", "criterion-postponed"]);
}

#[test]
fn a_finished_phase_is_not_made_due_again() {
    let repo = Repo::new().phased(&[("1", DONE), ("2", OPEN), ("2", OPEN)]).land();
    repo.phased(&[("1", DONE), ("1", DONE), ("2", OPEN)]).refuses(&["incomplete-scope"]);
    repo.phased(&[("1", DONE), ("1", DONE), ("2", DONE)]).passes();
}

#[test]
fn planning_merges_lets_documents_alone_land() {
    let plan = with_config(PLANNING).write(SPEC, spec(&[(OPEN, "")])).of_task();
    let plan = plan.wish("pending", "Related AC from PRD: V-AC-1").append("README.md", REMARK);
    assert_eq!(plan.passes_with(&["planning-merge"]).verdict(), "PASS");
    plan.submit().passes_with(&["planning-merge"]);
    plan.all().refuses(&["incomplete-scope"]);
    plan.write(CODE, "\n").refuses(&["incomplete-scope"]);
    // An empty change is no plan.
    plan.land().on_branch("account-lockout").refuses(&["incomplete-scope"]);
}

#[test]
fn a_planning_merge_does_not_reopen_finished_work() {
    let repo = with_config(PLANNING).phased(&[("1", DONE), ("2", OPEN)]).land();
    repo.edit(SPEC, OPEN, "in-progress").passes_with(&["planning-merge"]);
    repo.edit(SPEC, DONE, "blocked").refuses(&["criterion-postponed", "planning-merge"]);
}
