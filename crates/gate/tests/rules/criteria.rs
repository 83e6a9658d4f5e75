//! A criterion's status: what covers it, and what a person can waive or accept.

use crate::support::*;

#[test]
fn each_word_for_implemented_covers_a_criterion() {
    let words = ["implemented", "Implemented", "DONE", "verified", "passed", "**done**", "`done`"];
    let report = Repo::new().spec(&words.map(|word| (word, EVIDENCE))).passes();
    report.has("/acceptanceCoverage/6/status", "implemented").has("/specs/0/covered", 7);
}

#[test]
fn no_other_status_does_even_with_evidence() {
    for word in
        ["not-implemented", "Not Implemented", "not_implemented", "in progress", "partial", ""]
    {
        let report = Repo::new().spec(&[(word, EVIDENCE)]).refuses(&["incomplete-scope"]);
        assert_eq!(report.tests_to_run(), [format!("{EVIDENCE} (open)")]);
        report.says("accord prove account-lockout");
    }
    unfinished().refuses(&["incomplete-scope"]).says("put `ac_001` or `AC-001` in the name");
}

#[test]
fn an_unknown_status_is_an_error_that_names_it() {
    for word in ["mostly done", "[~]", "n/a", "implemented?"] {
        let repo = Repo::new().spec(&[(word, EVIDENCE)]);
        repo.refuses(&["malformed-spec", "incomplete-scope"]).says(word);
    }
}

#[test]
fn a_status_alone_covers_nothing() {
    for cell in ["", "-", "TBD", "n/a", "<!-- tests/lockout.rs::locks_on_fifth -->"] {
        let report = Repo::new().citing(cell).refuses(&["no-evidence", "incomplete-scope"]);
        assert_eq!(report.evidence_problem(), Some("cites no evidence"));
    }
    assert_eq!(unfinished().gate().evidence_problem(), None);
}

#[test]
fn placeholders_are_refused_until_they_are_filled() {
    for text in ["TODO", "TBD", "<requirement>", "TODO(accord): say what must hold"] {
        finished().edit(SPEC, "Rule 1 holds.", text).refuses(&["placeholder"]);
    }
    finished().edit(SPEC, "Then rule 1 holds", "Then TODO").refuses(&["placeholder"]);
    finished().edit(SPEC, "Rule 1 holds.", "The TODO list is sorted.").passes();
}

#[test]
fn one_specs_criterion_does_not_cover_anothers_with_the_same_id() {
    let repo = finished().write("wiki/specs/refunds.md", spec(&[("not-implemented", "")]));
    repo.refuses(&["incomplete-scope"]).says("wiki/specs/refunds.md");
}

#[test]
fn a_waiver_takes_a_person_and_holds_for_one_wording() {
    for status in ["waived", "deferred"] {
        let claimed = Repo::new().spec(&[(status, "tests/gone.rs::x")]);
        let report = claimed.refuses(&["waiver-missing", "incomplete-scope"]);
        assert_eq!(report.evidence_problem(), None);
        let waived = claimed.waive();
        assert_eq!(waived.passes_with(&["waived"]).verdict(), "CONDITIONAL_PASS");
        waived.edit(SPEC, "Rule 1 holds.", "RULE 1   holds.").passes_with(&["waived"]);
        waived
            .edit(SPEC, "Rule 1 holds.", "Rule 1 may hold.")
            .refuses(&["waiver-missing", "incomplete-scope"]);
    }
}

#[test]
fn a_waiver_covers_only_a_row_that_says_so() {
    unfinished().waive().refuses(&["incomplete-scope"]);
    let two = Repo::new().spec(&[("waived", ""); 2]).waive();
    two.refuses(&["waived", "waiver-missing", "incomplete-scope"]).says("AC-002 is marked");
}

#[test]
fn manual_evidence_takes_an_acceptance_of_those_very_words() {
    const REFUSED: &[&str] = &["acceptance-missing", "incomplete-scope"];
    let claimed = Repo::new().citing("manual: it locked");
    let problem = "cites `manual: it locked`, which no person has accepted";
    assert_eq!(claimed.refuses(REFUSED).evidence_problem(), Some(problem));
    claimed.accept().passes();
    claimed.accept().edit(SPEC, "it locked", "it may lock").refuses(REFUSED);
    claimed.waive().refuses(REFUSED);
}

#[test]
fn an_acceptance_does_not_make_a_missing_test_exist() {
    let repo = Repo::new().citing("tests/gone.rs::x").accept();
    repo.refuses(&["evidence-not-found", "incomplete-scope"]);
}

#[test]
fn a_readme_in_the_specs_folder_is_no_spec_unless_it_has_criteria() {
    for path in ["wiki/specs/README.md", "wiki/specs/index.md", "wiki/specs/_index.md"] {
        let guide = Repo::new().write(path, "# Our specs\n");
        guide.passes().has("/checked/specs", 0);
        guide.all().passes().has("/checked/specs", 0);
        guide.land().delete(path).passes();
        guide.only(path).refuses(&["malformed-spec"]);
    }
    let open = Repo::new().write("wiki/specs/README.md", spec(&[("blocked", "")]));
    open.refuses(&["incomplete-scope"]);
    open.without_lines("wiki/specs/README.md", "Scenario").gate().has("/checked/specs", 1);
}

#[test]
fn a_spec_that_cannot_be_read_is_refused() {
    Repo::new().write_link(SPEC).refuses(&["unreadable-document"]);
    Repo::new().write_large(SPEC, (4 << 20) + 1).refuses(&["unreadable-document"]).says("4 MiB");
}

#[test]
fn a_spec_whose_task_has_no_files_gets_a_warning() {
    finished().of_task().passes_with(&["unknown-reference"]);
    finished().of_task().wish("met", "").passes();
}

#[test]
fn a_mistake_on_every_line_is_reported_a_hundred_times_at_most() {
    let list = String::from_iter((2..150).map(|n| format!("- [ ] AC-{n:03} It expires.\n")));
    assert_eq!(finished().append(SPEC, &format!("\n{list}")).gate().codes().len(), 100);
}
