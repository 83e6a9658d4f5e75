//! A spec that lands over several merges.

use super::{branch, judge, land, spec};
use crate::sandbox::EVIDENCE;

/// One criterion for each phase cell; those that are `true` are finished.
fn phased(rows: &[(&str, bool)]) -> String {
    let cells: Vec<String> =
        rows.iter().map(|(phase, _)| format!("{EVIDENCE} | {phase}")).collect();
    let statuses = rows.iter().map(|(_, done)| if *done { "done" } else { "not-implemented" });
    let rows: Vec<_> = statuses.zip(cells.iter().map(String::as_str)).collect();
    spec(&rows).replace("| Evidence |\n|", "| Evidence | Phase |\n| --- |")
}

#[test]
fn each_merge_finishes_the_lowest_open_phase() {
    let repo = branch();
    let done = |count| phased(&[("1", count > 0), ("P2", count > 1), ("Phase 10", count > 2)]);
    judge(&repo, done(0))
        .refuses("incomplete-scope")
        .says("AC-001 is not")
        .never_says("AC-002 is not");
    judge(&repo, done(1)).passes("CONDITIONAL_PASS").says("open-phase");
    repo.gate("--all").refuses("incomplete-scope");
    land(&repo);

    repo.write("src/other.rs", "fn other() {}\n").gate("").passes("PASS");
    repo.commit("Go on\n\nSpec: account-lockout");
    repo.gate("").refuses("incomplete-scope").says("AC-002 is not").never_says("AC-003 is not");
    judge(&repo, done(2)).passes("CONDITIONAL_PASS");
    land(&repo);

    judge(&repo, done(3)).passes("PASS");
    repo.gate("--all").passes("PASS");
}

#[test]
fn a_later_phase_or_half_of_one_is_not_enough() {
    let repo = branch();
    judge(&repo, phased(&[("1", false), ("2", true)])).refuses("incomplete-scope");
    judge(&repo, phased(&[("1", true), ("1", false), ("2", false)])).refuses("incomplete-scope");
    judge(&repo, phased(&[("7", false), ("8", false)])).refuses("incomplete-scope");
}

#[test]
fn a_row_with_no_phase_is_always_due() {
    let repo = branch();
    judge(&repo, phased(&[("1", true), ("", false), ("2", false)])).refuses("incomplete-scope");
    judge(&repo, phased(&[("1", true), ("", true), ("2", false)])).passes("CONDITIONAL_PASS");
    judge(&repo, phased(&[("1", true), ("later", false)])).refuses("malformed-spec");
}

#[test]
fn a_claim_in_a_later_phase_must_hold() {
    let text = phased(&[("1", true), ("2", true)]).replace("fifth | 2", "sixth | 2");
    judge(&branch(), text).refuses("evidence-not-found");
}

#[test]
fn a_finished_row_cannot_be_reopened_in_a_later_phase() {
    let repo = branch();
    judge(&repo, phased(&[("1", true), ("2", false)])).passes("CONDITIONAL_PASS");
    land(&repo);
    judge(&repo, phased(&[("3", false), ("2", true)])).refuses("incomplete-scope");
}
