//! A later spec that replaces a criterion with `supersedes`.

use crate::support::*;

const STRICT: &str = "wiki/specs/strict.md";

/// Adds the spec `strict`, which supersedes `criteria`.
fn superseding(repo: &Repo, criteria: &str) -> Repo {
    let body = spec(&[("done", "README.md")]).replace("Rule 1 holds.", "Three tries lock it.");
    repo.write(STRICT, format!("---\nsupersedes: [{criteria}]\n---\n{body}"))
}

/// An approved change that supersedes the landed criterion of `repo`.
fn approved(repo: &Repo) -> Repo {
    superseding(&repo.land(), "account-lockout/AC-001").approve_spec(STRICT, "")
}

#[test]
fn a_superseded_criterion_is_no_longer_due_and_its_test_may_go() {
    let repo = approved(&finished()).delete(TESTS);
    repo.passes_with(&["superseded"]);
    repo.edit(SPEC, "implemented", "blocked").passes_with(&["superseded"]);
    let report = repo.land().all().passes();
    assert_eq!(report.open_work(), [0, 0, 0]);
    report
        .has("/acceptanceCoverage/0/covered", false)
        .has("/acceptanceCoverage/0/superseded_by", "strict")
        .has("/specs/0/superseded", 1)
        .has("/specs/0/criteria", 0);
}

#[test]
fn the_other_criteria_of_that_spec_stay_due() {
    let repo = approved(&Repo::new().spec(&[("done", EVIDENCE); 2]));
    repo.delete(TESTS).refuses(&["superseded", "evidence-broken"]).says("AC-002 cites");
}

#[test]
fn it_takes_one_approval_under_any_settings() {
    for settings in ["", REQUIRE_APPROVAL] {
        let repo = superseding(&with_config(settings).finished().land(), "account-lockout/AC-001");
        repo.refuses(&["approval-missing"]).says("accord spec approve strict");
    }
}

#[test]
fn what_names_no_criterion_of_another_spec_is_refused() {
    for criterion in ["account-lockout/AC-002", "locks/AC-001", "strict/AC-001"] {
        superseding(&finished().land(), criterion).refuses(&["unknown-reference"]);
    }
}

#[test]
fn a_spec_that_git_ignores_supersedes_nothing() {
    let repo = superseding(&finished().land(), "account-lockout/AC-001").ignore(STRICT);
    repo.delete(TESTS).refuses(&["evidence-broken"]);
}

#[test]
fn the_name_of_a_superseded_criterion_stays_with_it() {
    let repo = approved(&finished()).land();
    repo.append(SPEC, REMARK).passes();
    repo.rename(SPEC, "wiki/specs/old.md").refuses(&["unknown-reference"]).says("former name");
    let reused = repo.delete(SPEC).land().finished();
    reused.refuses(&["unknown-reference"]).says("would never be due");
    // One change may bring both specs.
    let both = superseding(&finished(), "account-lockout/AC-001").approve_spec(STRICT, "");
    both.passes_with(&["superseded"]);
}

#[test]
fn a_wish_goes_with_the_last_of_its_criteria() {
    let with_links = |links: &str| {
        let fields = format!("Related AC from PRD: {links}\nproof: {EVIDENCE}");
        let repo = Repo::new().spec(&[("done", "README.md"); 2]).of_task();
        (approved(&repo.wish("met", &fields)).delete(TESTS), fields)
    };
    let (repo, fields) = with_links("V-AC-1");
    repo.passes_with(&["superseded"]);
    repo.all().passes_with(&["superseded"]);
    repo.wish("met deleted", &fields).passes_with(&["superseded"]);
    with_links("V-AC-1, V-AC-2").0.refuses(&["superseded", "evidence-broken"]);
}
