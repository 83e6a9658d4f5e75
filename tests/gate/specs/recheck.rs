//! Finished criteria, when a later change touches what they cite.

use super::{HOLLOW_TEST, REAL_TEST, branch, land, spec};
use crate::sandbox::{EVIDENCE, SPEC, Sandbox, TESTS};

/// `main` has a spec whose first row cites `evidence`, and whose second is open.
fn landed(evidence: &str) -> Sandbox {
    let repo = branch();
    land(repo.write(SPEC, spec(&[("implemented", evidence), ("blocked", "")])));
    repo
}

#[test]
fn a_cited_test_may_be_edited_but_not_broken() {
    for evidence in [EVIDENCE, "locks_on_fifth"] {
        let repo = landed(evidence);
        let run = repo.edit(TESTS, "(5)", "(LIMIT)").gate("").passes("PASS");
        assert_eq!(run.json()["acceptanceCoverage"][0]["covered"], true);
        for broken in [
            HOLLOW_TEST.to_owned(),
            format!("#[ignore]\n{REAL_TEST}"),
            format!("/* {REAL_TEST} */"),
            REAL_TEST.replace("fifth", "sixth"),
            REAL_TEST.replace("#[test]", ""),
        ] {
            assert_eq!(
                repo.write(TESTS, broken).gate("").exits(1).codes("error"),
                ["evidence-broken"]
            );
        }
    }
}

#[test]
fn a_cited_file_may_not_go_or_lose_its_last_real_test() {
    let repo = landed(TESTS);
    repo.write(TESTS, HOLLOW_TEST).gate("").refuses("evidence-broken");
    repo.git("rm -qf tests/lockout.rs").ok();
    repo.gate("").refuses("evidence-broken");
}

#[test]
fn a_moved_test_passes_once_the_row_follows_it() {
    let repo = landed(EVIDENCE);
    repo.git("mv tests/lockout.rs tests/auth.rs").ok();
    repo.gate("").refuses("evidence-broken");
    repo.edit(SPEC, TESTS, "tests/auth.rs").gate("").passes("PASS");
}

#[test]
fn a_bare_name_follows_its_test_unaided() {
    let repo = landed("locks_on_fifth");
    repo.git("mv tests/lockout.rs tests/auth.rs").ok();
    repo.gate("").passes("PASS");
}

#[test]
fn an_edited_evidence_cell_must_resolve() {
    let repo = landed(EVIDENCE);
    let broken = "evidence-broken";
    for (cell, code) in [
        ("tests/lockout.rs::gone", broken),
        ("", broken),
        ("manual: trust me", "acceptance-missing"),
    ] {
        repo.write(SPEC, spec(&[("implemented", cell), ("blocked", "")]));
        assert_eq!(repo.gate("").exits(1).codes("error"), [code], "{cell}");
    }
}

#[test]
fn evidence_that_was_already_broken_holds_nobody_up() {
    let repo = landed("tests/lockout.rs::gone");
    repo.edit(TESTS, "(5)", "(6)").gate("").passes("PASS");
    repo.gate("--all").refuses("evidence-not-found");
}

#[test]
fn any_other_edit_brings_the_whole_spec_into_scope() {
    landed(EVIDENCE).edit(SPEC, "blocked", "in-progress").gate("").refuses("incomplete-scope");
}
