//! A later change that breaks a met wish which has landed.

use crate::support::*;

const LATENCY: &str = "check:latency";
const BUDGET: &str = "proof: check:latency\nbudget: < 100 ms";
const RECHECKED: &str = "/checked/rechecked_wishes";

fn landed(fields: &str) -> Repo {
    with_config(CHECK).write(TESTS, REAL_TEST).wish("met", fields).land()
}

fn tested() -> Repo {
    landed(&format!("proof: {EVIDENCE}"))
}

#[test]
fn its_test_may_not_go_fail_or_be_turned_around() {
    tested().delete(TESTS).refuses(&["evidence-broken"]).has(RECHECKED, 1);
    landed("proof: locks_on_fifth").delete(TESTS).refuses(&["evidence-broken"]);
    let code = tested().write(CODE, "\n");
    code.passes().has(RECHECKED, 0);
    code.proving().ran(EVIDENCE, Run::passed()).passes().has(RECHECKED, 1);
    let failure = Run::failed().but_passes_on_base();
    code.proving().ran(EVIDENCE, failure.clone()).refuses(&["test-failed"]);
    let edited = tested().edit(TESTS, "(5)", "(3)").proving().ran(EVIDENCE, Run::passed());
    edited.old_version_ran(EVIDENCE, failure).refuses(&["behaviour-changed"]);
}

#[test]
fn a_hook_wants_a_result_if_the_change_touches_its_proof_or_its_spec_or_names_it() {
    let repo = with_config(&format!("{REQUIRE_PROOF}{CHECK}")).citing("README.md").of_task();
    let repo = repo.listing("src/").wish("met", &format!("proof: {EVIDENCE}")).land();
    repo.write("other.rs", "\n").passes();
    repo.append(WISHES, REMARK).passes();
    repo.append(TESTS, "// More.\n").refuses(&["proof-missing"]);
    repo.write(CODE, "\n").refuses(&["proof-missing"]);
    let named = repo.delete(SPEC).land().on_branch("auth-0001");
    named.write("other.rs", "\n").refuses(&["proof-missing"]).has(RECHECKED, 0);
}

#[test]
fn its_budget_goes_on_holding() {
    let with = |run| landed(BUDGET).write(CODE, "\n").proving().ran(LATENCY, run);
    with(Run::printed("90 ms")).passes();
    with(Run::printed("90 ms").on_retry()).passes_with(&["test-flaky"]);
    with(Run::printed("120 ms")).refuses(&["over-budget"]);
    with(Run::printed("120 ms").on_retry()).refuses(&["over-budget"]);
    with(Run::printed("slow")).refuses(&["measurement-unclear"]);
    with(Run::failed()).refuses(&["test-failed"]);
    let old_miss = with(Run::printed("120 ms").on_base_too());
    old_miss.passes_with(&["already-failing"]);
    old_miss.on_branch("auth-0001").passes_with(&["already-failing"]);
    old_miss.all().refuses(&["over-budget"]);
}

#[test]
fn a_hook_refuses_a_known_miss_of_its_budget() {
    let repo = with_config(&format!("{REQUIRE_PROOF}{CHECK}")).write(TESTS, REAL_TEST);
    let repo = repo.wish("met", &BUDGET.replace(LATENCY, &format!("{LATENCY}, {EVIDENCE}"))).land();
    let repo = repo.write(CODE, "\n").with_known_failures().ran(EVIDENCE, Run::printed("500 ms"));
    repo.ran(LATENCY, Run::printed("90 ms")).passes().has(RECHECKED, 0);
    repo.ran(LATENCY, Run::printed("120 ms")).refuses(&["over-budget"]);
}

#[test]
fn a_budget_that_its_criterions_check_measures_goes_on_holding() {
    let repo = with_config(CHECK).citing(&format!("{LATENCY}, {EVIDENCE}")).of_task();
    let repo = repo.wish("met", "Related AC from PRD: V-AC-1\nbudget: < 100 ms").land();
    let repo = repo.write(CODE, "\n").proving().ran(EVIDENCE, Run::printed("500 ms"));
    repo.ran(LATENCY, Run::printed("90 ms")).passes().has(RECHECKED, 1);
    repo.ran(LATENCY, Run::printed("120 ms")).refuses(&["over-budget"]);
}

#[test]
fn a_new_budget_needs_a_new_result() {
    let repo = with_config(&format!("{REQUIRE_PROOF}{CHECK}")).wish("met", "proof: check:latency");
    repo.land().append(WISHES, REMARK).passes();
    repo.land().wish("met", BUDGET).refuses(&["proof-missing"]);
}

#[test]
fn its_text_goes_on_being_there() {
    let repo = landed("proof: README.md\ncontains: Shop");
    repo.write("README.md", "The Shop\n").passes().has(RECHECKED, 1);
    let broken = repo.write("README.md", "The store\n");
    broken.refuses(&["wish-check-failed"]);
    broken.on_branch("auth-0001").refuses(&["wish-check-failed"]);
    broken.land().append("README.md", REMARK).passes();
}

#[test]
fn a_file_that_is_only_a_pointer_may_change() {
    let repo = landed(&format!("proof: README.md, {EVIDENCE}"));
    repo.append("README.md", REMARK).passes();
}

#[test]
fn a_proof_that_was_broken_before_holds_nobody_up() {
    landed("proof: tests/lockout.rs::gone").append(TESTS, "// More.\n").passes();
}

#[test]
fn a_wish_that_is_not_met_is_not_rechecked() {
    let list = [("met", "proof: check:latency"), ("pending", &format!("proof: {EVIDENCE}"))];
    let repo = with_config(CHECK).write(TESTS, REAL_TEST).write(WISHES, wishes(&list)).land();
    repo.delete(TESTS).proving().ran(LATENCY, Run::passed()).passes().has(RECHECKED, 1);
}
