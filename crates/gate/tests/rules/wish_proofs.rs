//! What the checks, tests and files of a new wish show.

use crate::support::*;

const LATENCY: &str = "check:latency";
const BUDGET: &str = "proof: check:latency\nbudget: < 100 ms";
const LINK: &str = "Related AC from PRD: V-AC-1";

/// Results are fresh, and there are a test and a check to cite.
fn proving() -> Repo {
    with_config(CHECK).write(TESTS, REAL_TEST).proving()
}

fn proof(evidence: &str) -> String {
    format!("proof: {evidence}")
}

#[track_caller]
fn assert_result(repo: &Repo, wanted: &str) {
    assert_eq!(repo.gate().wish_result().as_deref(), Some(wanted));
}

#[track_caller]
fn assert_no_result(repo: &Repo) {
    assert_eq!(repo.gate().wish_result(), None);
}

#[test]
fn a_met_wish_needs_its_proof_to_resolve_and_pass() {
    let repo = proving().wish("met", &proof(EVIDENCE));
    repo.ran(EVIDENCE, Run::passed()).passes();
    repo.refuses(&["proof-missing"]).says("accord prove AUTH-0001");
    repo.ran(EVIDENCE, Run::failed()).refuses(&["test-failed"]);
    repo.delete(TESTS).refuses(&["evidence-not-found"]);
}

#[test]
fn leaving_a_wish_pending_is_no_way_around_a_failing_check() {
    let pending = |repo: &Repo| repo.wish("pending", &proof(LATENCY)).ran(LATENCY, Run::failed());
    pending(&proving()).refuses(&["wish-pending", "test-failed"]);
    pending(&with_config(CHECK)).passes_with(&["wish-pending"]);
    let planning = with_config(&format!("[gate]\nplanning_merges = true\n{CHECK}")).proving();
    pending(&planning).passes_with(&["wish-pending"]);
    let phased = proving().phased(&[("1", "done"), ("2", "blocked")]).of_task();
    pending(&phased).ran(EVIDENCE, Run::passed()).passes_with(&["wish-pending", "open-phase"]);
}

#[test]
fn the_proof_of_a_failing_wish_is_run_and_that_of_a_dropped_one_is_not() {
    let with = |status| proving().wish(status, &proof("check:latency, tests/gone.rs::x"));
    let report = with("missed").refuses(&["expectations-blocked"]).says("accord prove AUTH-0001");
    assert_eq!(report.tests_to_run(), ["check:latency (open)"]);
    assert!(with("deleted").passes().tests_to_run().is_empty());
    assert_no_result(&with("n-a"));
}

#[test]
fn under_require_proof_a_wish_on_somebodys_word_is_a_warning() {
    let repo = with_config(REQUIRE_PROOF).ran(EVIDENCE, Run::passed());
    repo.wish("met", "").passes_with(&["wish-unchecked"]);
    repo.wish("met", LINK).passes_with(&["wish-unchecked"]);
    repo.finished().of_task().wish("met", "").passes_with(&["wish-unchecked"]);
    repo.finished().of_task().wish("met", LINK).passes();
    repo.write(TESTS, REAL_TEST).wish("met", &proof(EVIDENCE)).passes();
}

#[test]
fn a_measurement_must_be_within_its_budget() {
    let printing = |output| proving().wish("met", BUDGET).ran(LATENCY, Run::printed(output));
    printing("99 ms").passes();
    printing("100 ms").refuses(&["over-budget"]);
    printing("fast").refuses(&["measurement-unclear"]);
    proving()
        .wish("met", BUDGET)
        .ran(LATENCY, Run::printed("100 ms").on_base_too())
        .refuses(&["over-budget"]);
}

#[test]
fn a_measurement_needs_a_limit_and_something_that_prints_a_number() {
    for (fields, cause) in [
        ("proof: check:latency\nevidence_type: measurement", "it names no limit"),
        ("proof: README.md\ncontains: Shop\nbudget: < 1 ms", "names no check that prints"),
    ] {
        let repo = proving().wish("met", fields).ran(LATENCY, Run::printed("1 ms"));
        repo.refuses(&["measurement-unclear"]).says(cause);
    }
    proving().wish("met", "proof: check:gone\nbudget: < 1 ms").refuses(&["evidence-not-found"]);
}

#[test]
fn beside_a_check_that_gives_the_number_a_test_only_has_to_pass() {
    let repo = proving().ran(LATENCY, Run::printed("5 ms")).ran(EVIDENCE, Run::printed("500 ms"));
    repo.wish("met", &format!("proof: {LATENCY}, {EVIDENCE}\nbudget: < 100 ms")).passes();
    repo.wish("met", &format!("proof: {EVIDENCE}\nbudget: < 100 ms")).refuses(&["over-budget"]);
}

#[test]
fn a_file_must_have_or_lack_the_text() {
    const FAILED: &[&str] = &["wish-check-failed"];
    let repo = Repo::new().wish("met", "proof: notes.txt\ncontains: five tries\nlacks: TODO");
    repo.write("notes.txt", "You get five\ntries.").passes();
    repo.write("notes.txt", "You get Five tries.").refuses(FAILED);
    repo.write("notes.txt", "five tries TODO").refuses(FAILED);
    repo.write("notes.txt", "five tries\0").refuses(FAILED).says("cannot be searched");
    repo.refuses(&["evidence-not-found"]);
    Repo::new().wish("met", "contains: five tries").refuses(FAILED).says("names no file");
}

#[test]
fn its_own_results_give_a_wish_its_status() {
    let repo = proving().wish("pending", &proof(&format!("{LATENCY}, {EVIDENCE}, README.md")));
    let with = |check, test| repo.ran(LATENCY, check).ran(EVIDENCE, test);
    let said = |status, check, test| format!("{status}: `{LATENCY}` {check}; `{EVIDENCE}` {test}");
    assert_result(&with(Run::passed(), Run::passed()), &said("met", "passed", "passed"));
    assert_result(&with(Run::passed(), Run::failed()), &said("partial", "passed", "failed"));
    assert_result(&with(Run::timed_out(), Run::failed()), &said("missed", "timed out", "failed"));
    assert_result(&repo.ran(LATENCY, Run::failed()), &said("missed", "failed", "has not been run"));
    assert_no_result(&repo.ran(LATENCY, Run::passed()));
    assert_no_result(&proving().wish("pending", ""));
    let file = "proof: README.md\nevidence_type: static";
    assert_result(&proving().wish("pending", file), "met: `README.md` is there");
    assert_no_result(&Repo::new().wish("pending", file));
}

#[test]
fn the_results_of_its_criteria_give_a_linked_wish_its_status() {
    let repo = proving().spec(&[("done", EVIDENCE), ("done", LATENCY)]).of_task();
    let repo = repo.ran(LATENCY, Run::printed("120 ms"));
    let first = repo.wish("pending", LINK);
    assert_result(
        &first.ran(EVIDENCE, Run::passed()),
        &format!("met: AC-001: `{EVIDENCE}` passed"),
    );
    assert_no_result(&first.ran(EVIDENCE, Run::did_not_build()));
    assert_no_result(&first.edit(SPEC, EVIDENCE, "README.md"));
    let both = repo.wish("pending", &format!("{LINK}, V-AC-2")).ran(EVIDENCE, Run::failed());
    assert!(both.gate().wish_result().unwrap().starts_with("missed: AC-001: "));
}

#[test]
fn a_linked_wishs_budget_is_measured_by_its_criterions_check() {
    let fields = format!("{LINK}\nbudget: < 100 ms");
    let repo = proving().citing(LATENCY).of_task().wish("met", &fields);
    repo.ran(LATENCY, Run::printed("120 ms")).refuses(&["over-budget"]);
    let within = "met: AC-001: `check:latency` measured 80 ms, within the budget < 100 ms";
    assert_result(&repo.ran(LATENCY, Run::printed("80 ms")), within);
    assert_no_result(&repo.edit(SPEC, LATENCY, EVIDENCE).ran(EVIDENCE, Run::printed("120 ms")));
}

#[test]
fn no_miss_is_recorded_for_a_landed_wish_or_one_of_a_later_phase() {
    let landed = proving().wish("met", &proof(LATENCY)).land().proving().all();
    assert_no_result(&landed.ran(LATENCY, Run::failed()));
    assert_result(&landed.ran(LATENCY, Run::passed()), "met: `check:latency` passed");
    let repo = proving().phased(&[("1", "blocked"), ("2", "blocked")]).of_task();
    let repo = repo.ran(EVIDENCE, Run::failed());
    let later = LINK.replace('1', "2");
    assert_no_result(&repo.wish("pending", &later));
    assert!(repo.wish("met", &later).gate().wish_result().is_some());
    assert!(repo.wish("pending", LINK).gate().wish_result().is_some());
}
