//! What the result of a test or check means for the new criterion that cites it.

use crate::support::*;

const NOT_RUN: &str = "/checked/not_run";

fn needing_proof() -> Repo {
    with_config(REQUIRE_PROOF).finished()
}

#[test]
fn under_require_proof_only_a_pass_covers_a_criterion() {
    needing_proof().ran(EVIDENCE, Run::passed()).passes().has(NOT_RUN, 0);
    needing_proof().refuses(&["proof-missing", "incomplete-scope"]).has(NOT_RUN, 0);
    for (run, code) in [
        (Run::stale(CODE), "proof-stale"),
        (Run::failed(), "test-failed"),
        (Run::failed().on_base_too(), "test-failed"),
        (Run::timed_out(), "test-timed-out"),
        (Run::did_not_build(), "test-not-run"),
    ] {
        let report = needing_proof().ran(EVIDENCE, run).refuses(&[code, "incomplete-scope"]);
        assert_eq!(report.evidence_problem(), None);
    }
}

#[test]
fn without_the_setting_receipts_do_not_count_and_fresh_results_do() {
    finished().passes().has(NOT_RUN, 1);
    finished().ran(EVIDENCE, Run::passed()).passes().has(NOT_RUN, 0);
    finished().ran(EVIDENCE, Run::did_not_build()).passes().has(NOT_RUN, 1);
    let failing = finished().ran(EVIDENCE, Run::failed());
    failing.passes().has(NOT_RUN, 1);
    failing.proving().refuses(&["test-failed", "incomplete-scope"]);
}

#[test]
fn a_test_that_two_criteria_cite_counts_once_and_a_later_phases_not_at_all() {
    Repo::new().spec(&[("done", EVIDENCE); 2]).passes().has(NOT_RUN, 1);
    let repo = Repo::new().phased(&[("1", "done"), ("2", "blocked")]);
    let repo = repo.edit(SPEC, &format!("{EVIDENCE} | 1"), "README.md | 1");
    repo.passes_with(&["open-phase"]).has(NOT_RUN, 0);
}

#[test]
fn a_server_says_that_it_checked_no_proof() {
    needing_proof().on_server().passes_with(&["proof-unchecked"]).has(NOT_RUN, 1);
    finished().on_server().passes();
    with_config(REQUIRE_PROOF).write(CODE, "\n").on_server().passes();
}

#[test]
fn a_file_proves_nothing_unless_a_person_accepts_it() {
    let repo = with_config(REQUIRE_PROOF).citing("README.md");
    repo.refuses(&["evidence-unprovable", "incomplete-scope"]);
    repo.accept().passes();
    repo.land().all().passes();
    repo.citing(&format!("README.md, {EVIDENCE}")).ran(EVIDENCE, Run::passed()).passes();
    repo.citing("gone.md").refuses(&["evidence-not-found", "incomplete-scope"]);
}

#[test]
fn an_acceptance_excuses_a_missing_result_and_no_failure() {
    let accepted = needing_proof().accept();
    accepted.passes().has(NOT_RUN, 0);
    accepted.ran(EVIDENCE, Run::failed()).refuses(&["test-failed", "incomplete-scope"]);
    accepted.ran(EVIDENCE, Run::did_not_build()).refuses(&["test-not-run", "incomplete-scope"]);
}

#[test]
fn a_test_that_passes_without_the_change_warns_or_blocks_by_policy() {
    let green = Run::passed().passed_before(true);
    needing_proof().ran(EVIDENCE, green.clone()).passes_with(&["test-never-red"]);
    let strict = with_config(&format!("{REQUIRE_PROOF}[proof]\nred = 'block'\n")).finished();
    strict.ran(EVIDENCE, green).refuses(&["test-never-red", "incomplete-scope"]);
    strict.ran(EVIDENCE, Run::passed().passed_before(false)).passes();
    let untried = strict.ran(EVIDENCE, Run::passed());
    untried.refuses(&["proof-missing", "incomplete-scope"]).says("--red");
    untried.accept().passes();
}

#[test]
fn a_guard_a_check_or_a_landed_test_need_not_fail_without_the_change() {
    let strict = with_config(&format!("{REQUIRE_PROOF}[proof]\nred = 'block'\n{CHECK}"));
    for run in [Run::passed(), Run::passed().passed_before(true)] {
        let guard = strict.finished().edit(SPEC, "  Scenario", "  @guard\n  Scenario");
        guard.ran(EVIDENCE, run.clone()).passes();
        strict.citing("check:latency").ran("check:latency", run.clone()).passes();
        strict.finished().land().all().ran(EVIDENCE, run).passes();
    }
}
