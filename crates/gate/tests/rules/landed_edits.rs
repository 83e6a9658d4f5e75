//! A change that edits or replaces the test of a landed criterion.

use crate::support::*;

const TWO_CHECKS: &str =
    "#[test]\nfn locks_on_fifth() {\n    assert_eq!(limit(), 5);\n    assert_eq!(wait(), 60);\n}\n";
const SECOND_CHECK: &str = "    assert_eq!(wait(), 60);\n";
const CHANGED: &[&str] = &["behaviour-changed"];

/// An empty change, on which the landed test passes.
fn landed() -> Repo {
    let repo = with_config(CHECK).finished().write(TESTS, TWO_CHECKS).land();
    repo.proving().ran(EVIDENCE, Run::passed())
}

fn edited() -> Repo {
    landed().edit(TESTS, ", 5)", ", 3)")
}

fn old_test_fails(repo: &Repo) -> Repo {
    repo.old_version_ran(EVIDENCE, Run::failed().but_passes_on_base())
}

#[test]
fn how_the_old_test_fares_on_the_new_code_decides() {
    let with = |run| edited().old_version_ran(EVIDENCE, run);
    with(Run::passed()).passes().has("/checked/not_run", 0);
    with(Run::failed().but_passes_on_base()).refuses(CHANGED);
    with(Run::timed_out().but_passes_on_base()).refuses(CHANGED);
    with(Run::failed()).refuses(CHANGED).says("cannot be tried");
    with(Run::failed().on_base_too()).passes_with(&["test-replaced"]);
    let renamed = with(Run::did_not_build().but_passes_on_base());
    renamed.passes_with(&["test-replaced"]).has("/checked/not_run", 0);
    edited().refuses(&["proof-missing"]).says("the old one has not been run");
}

#[test]
fn while_the_new_test_fails_the_old_one_adds_nothing() {
    edited().ran(EVIDENCE, Run::failed()).refuses(&["test-failed"]);
    old_test_fails(&edited()).ran(EVIDENCE, Run::failed()).refuses(&["test-failed"]);
    let elsewhere = old_test_fails(&edited()).wish("missed", "");
    elsewhere.refuses(&["behaviour-changed", "expectations-blocked"]);
}

#[test]
fn where_no_results_count_an_edit_passes_as_not_run() {
    let repo = finished().land().edit(TESTS, "(5)", "(3)");
    repo.ran(EVIDENCE, Run::passed()).passes().has("/checked/not_run", 1);
    let accepted = with_config(REQUIRE_PROOF).finished().accept().land();
    accepted.edit(TESTS, "(5)", "(3)").passes();
}

#[test]
fn a_new_neighbour_a_comment_or_a_move_is_no_edit() {
    let more =
        landed().append(TESTS, &format!("// More.\n{}", REAL_TEST.replace("fifth", "sixth")));
    assert_eq!(more.passes().tests_to_run(), [format!("{EVIDENCE} (landed)")]);
    let moved = landed().rename(TESTS, "tests/auth.rs").edit(SPEC, TESTS, "tests/auth.rs");
    moved.ran("tests/auth.rs::locks_on_fifth", Run::passed()).passes();
}

#[test]
fn an_edit_of_what_surrounds_the_test_is_one() {
    let repo = finished().write(TESTS, format!("const TRIES: u8 = 5;\n{REAL_TEST}")).land();
    let repo = repo.edit(TESTS, "= 5", "= 3").proving().ran(EVIDENCE, Run::passed());
    old_test_fails(&repo).refuses(CHANGED);
}

#[test]
fn citing_another_test_or_a_check_in_its_place_is_one_too() {
    let other = "tests/other.rs::locks_on_fifth";
    let repo = landed().write("tests/other.rs", TWO_CHECKS.replace('5', "3"));
    let repo = repo.ran(other, Run::passed()).ran("check:latency", Run::passed());
    for new in [other, "check:latency"] {
        let replaced = old_test_fails(&repo.edit(SPEC, EVIDENCE, new));
        replaced.refuses(CHANGED);
        replaced.delete(TESTS).refuses(CHANGED);
    }
}

#[test]
fn a_landed_check_that_is_no_longer_cited_must_still_pass() {
    let repo = with_config(CHECK).citing("check:latency").land().proving().write(CODE, "\n");
    repo.ran("check:latency", Run::passed()).append(SPEC, REMARK).passes();
    let replaced = repo.finished().ran(EVIDENCE, Run::passed());
    replaced.old_version_ran("check:latency", Run::failed().but_passes_on_base()).refuses(CHANGED);
}

#[test]
fn an_assertion_may_move_to_other_cited_evidence_but_not_vanish() {
    let weakened = landed().edit(TESTS, SECOND_CHECK, "").old_version_ran(EVIDENCE, Run::passed());
    weakened.refuses(&["test-weakened"]).says("1 assertion or case ");
    weakened.allow(TESTS).passes_with(&["allowed"]);
    weakened.edit(TESTS, "assert_eq!(limit(), 5)", "limit()").refuses(&["test-weakened"]);
    let moved = weakened.append(TESTS, &format!("#[test]\nfn waits() {{\n{SECOND_CHECK}}}\n"));
    moved.refuses(&["test-weakened"]);
    for new in ["tests/lockout.rs::waits", "check:latency"] {
        moved.edit(SPEC, EVIDENCE, &format!("{EVIDENCE}, {new}")).ran(new, Run::passed()).passes();
    }
}

#[test]
fn a_person_can_allow_one_edit_whether_or_not_the_old_test_has_run() {
    edited().allow(TESTS).passes_with(&["allowed"]);
    let allowed = old_test_fails(&edited()).allow(TESTS);
    allowed.passes_with(&["allowed"]);
    allowed.edit(TESTS, ", 3)", ", 2)").refuses(CHANGED);
}

#[test]
fn after_an_allowed_edit_the_allowed_version_is_the_one_to_keep() {
    let repo = edited().allow(TESTS).commit("Allow it").edit(TESTS, ", 3)", ", 1 + 2)");
    let report = repo.old_version_ran(EVIDENCE, Run::passed()).passes_with(&["allowed"]);
    assert_eq!(report.tests_to_run()[1], format!("{EVIDENCE} (as allowed)"));
    old_test_fails(&repo).refuses(&["allowed", "behaviour-changed"]);
}

#[test]
fn with_no_base_only_an_uncommitted_edit_has_a_past() {
    let repo = old_test_fails(&edited()).without_base();
    repo.refuses(CHANGED);
    repo.commit("Edit the test").passes();
}

#[test]
fn a_test_may_not_go_with_nothing_in_its_place() {
    let repo = finished().land().edit(SPEC, EVIDENCE, "README.md");
    repo.passes();
    repo.delete(TESTS).refuses(&["evidence-broken"]).says("nothing takes its place");
    repo.delete(TESTS).proving().allow(SPEC).passes_with(&["allowed"]);
    let accepted = repo.edit(SPEC, "README.md", "manual: fine").accept();
    accepted.delete(TESTS).refuses(&["evidence-broken"]);
    let was_broken = Repo::new().citing("tests/gone.rs::x").land();
    was_broken.edit(SPEC, "tests/gone.rs::x", "README.md").passes();
}
