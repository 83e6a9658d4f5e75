//! The report as a whole: its verdict, its order, its counts, and reads that fail.

use crate::support::*;

#[test]
fn report_mode_says_everything_and_stops_nothing() {
    assert!(unfinished().gate().stops_the_merge());
    assert!(!finished().gate().stops_the_merge());
    let repo = with_config("gate.mode = 'report'").spec(&[("blocked", "")]);
    assert!(!repo.refuses(&["incomplete-scope"]).stops_the_merge());
}

#[test]
fn findings_are_in_order_of_severity_and_then_of_place() {
    let repo = Repo::new().spec(&[("waived", ""), ("blocked", ""), ("blocked", "")]).waive();
    let report = repo.write(WISHES, wishes(&[("pending", ""), ("missed", "")])).gate();
    assert_eq!(report.subjects(), ["wish-2", "AC-002", "AC-003", "wish-1", "AC-001"]);
}

#[test]
fn the_counts_add_up_over_specs_and_tasks() {
    let two_wishes = wishes(&[("met", ""); 2]);
    finished()
        .write("wiki/specs/second.md", spec(&[("done", EVIDENCE); 3]))
        .write("datarim/tasks/AUTH-0002-expectations.md", two_wishes.replace("0001", "0002"))
        .write(WISHES, two_wishes)
        .passes()
        .has("/checked/specs", 2)
        .has("/checked/criteria", 4)
        .has("/checked/tasks", 2)
        .has("/checked/wishes", 4);
}

#[test]
fn work_is_open_until_nothing_is_left_to_do() {
    assert_eq!(finished().wish("met", "").gate().open_work(), [0, 0, 0]);
    assert_eq!(unfinished().wish("pending", "").gate().open_work(), [1, 1, 1]);
    let broken = finished().without_lines(SPEC, "Then").wish("missed", "");
    assert_eq!(broken.gate().open_work(), [1, 0, 1]);
}

#[test]
fn a_file_that_cannot_be_read_is_never_taken_for_absent() {
    let repo = finished().of_task().wish("met", "").write(REQUEST, REQUEST_TEXT).approve();
    let repo = repo.write(CODE, "\n").record_item(CODE, "// REVIEW(rule): no unwrap\n");
    repo.passes();
    for path in repo.paths("").iter().filter(|path| *path != "README.md") {
        let error = repo.write_unreadable(path).judge().unwrap_err();
        assert_eq!(error.to_string(), format!("cannot read {path}"));
    }
}
