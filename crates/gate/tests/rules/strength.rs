//! The evidence of a new criterion must notice a wrong version of the change.

use accord_formats::RepoPath;
use accord_gate::{Obstacle, Tried, WrongVersion};
use serde_json::Value;

use crate::support::*;

const STRENGTH: &str = "/acceptanceCoverage/0/strength";

fn emptied() -> WrongVersion {
    let diff = " fn is_locked() -> bool {\n+    return false;".into();
    let what = "`is_locked` only returns `false`".into();
    WrongVersion { what, path: RepoPath::listed(CODE), line: 2, diff }
}

fn missed() -> Run {
    Run::passed().tried(Some(Tried::Missed(emptied())))
}

fn with_settings(more: &str) -> Repo {
    with_config(&format!("{REQUIRE_PROOF}{more}")).finished()
}

#[test]
fn only_a_test_that_noticed_a_wrong_version_covers_a_new_criterion() {
    let repo = with_settings("");
    repo.ran(EVIDENCE, Run::passed()).passes().has(STRENGTH, "noticed");
    let weak = repo.ran(EVIDENCE, missed()).refuses(&["weak-test"]).has(STRENGTH, "unnoticed");
    weak.has("/findings/0/diff", emptied().shown());
    for result in [Tried::AssertsNothing, Tried::PassesOnOldCode, Tried::NoCode] {
        repo.ran(EVIDENCE, Run::passed().tried(Some(result))).refuses(&["weak-test"]);
    }
    let untried = repo.ran(EVIDENCE, Run::passed().tried(None));
    untried.refuses(&["proof-missing"]).has(STRENGTH, Value::Null);
}

#[test]
fn a_test_that_could_not_be_tried_only_warns() {
    for obstacle in [Obstacle::NoVersionRan, Obstacle::FailsInScratch, Obstacle::NoOldCode] {
        let repo =
            with_settings("").ran(EVIDENCE, Run::passed().tried(Some(Tried::Unknown(obstacle))));
        repo.passes_with(&["strength-unknown"]).has(STRENGTH, "unknown");
    }
}

#[test]
fn one_strong_test_among_several_is_enough() {
    let repo =
        with_settings(CHECK).citing(&format!("{EVIDENCE}, check:latency")).ran(EVIDENCE, missed());
    repo.ran("check:latency", Run::passed()).passes();
    repo.ran("check:latency", missed()).refuses(&["weak-test"]);
    repo.ran("check:latency", Run::passed().tried(None)).refuses(&["proof-missing"]);
}

#[test]
fn a_guard_an_accepted_and_a_landed_criterion_need_not_notice_anything() {
    let repo = with_settings("").ran(EVIDENCE, missed());
    repo.edit(SPEC, "  Scenario", "  @guard\n  Scenario").passes().has(STRENGTH, "exempt");
    repo.accept().passes().has(STRENGTH, "unnoticed");
    repo.land().all().ran(EVIDENCE, missed()).passes().has(STRENGTH, Value::Null);
}

#[test]
fn the_setting_turns_a_weak_test_into_a_warning_or_off() {
    let warning = with_settings("[proof]\nstrength = 'warn'\n");
    warning.ran(EVIDENCE, missed()).passes_with(&["weak-test"]);
    warning.ran(EVIDENCE, Run::passed().tried(None)).passes();
    let off = with_settings("[proof]\nstrength = 'off'\n").ran(EVIDENCE, missed());
    off.passes().has(STRENGTH, Value::Null);
}

#[test]
fn a_weak_test_is_named_as_the_cause_of_an_open_criterion() {
    let open = with_settings("").spec(&[("in-progress", EVIDENCE)]);
    open.ran(EVIDENCE, missed()).refuses(&["weak-test", "incomplete-scope"]);
}

#[test]
fn other_evidence_for_a_landed_criterion_must_be_strong_unless_it_is_the_same_test() {
    let landed = with_settings(CHECK).land();
    landed.citing("check:latency").ran("check:latency", missed()).refuses(&["weak-test"]);
    landed.citing("check:latency").ran("check:latency", Run::passed()).passes();
    let added = landed.citing(&format!("{EVIDENCE}, check:latency"));
    added.ran(EVIDENCE, Run::passed()).ran("check:latency", missed()).passes();
    let renamed =
        landed.edit(TESTS, "locks_on_fifth", "locks").edit(SPEC, "locks_on_fifth", "locks");
    renamed.ran(&EVIDENCE.replace("locks_on_fifth", "locks"), missed()).passes();
}

#[test]
fn a_survivor_and_a_shared_test_go_to_the_reviewer_and_block_nothing() {
    let one = with_settings("").ran(EVIDENCE, Run::passed());
    one.passes().remarks(&[]);
    let both =
        one.spec(&[("implemented", EVIDENCE); 2]).ran(EVIDENCE, Run::passed().beside(emptied()));
    both.passes().remarks(&["wrong-version-missed", "test-shared"]);
}
