//! A spec keeps what it promised on the protected branch, or when it was submitted or approved.

use crate::support::*;

const REWORDED: &[&str] = &["criterion-reworded"];

fn two_criteria() -> Repo {
    Repo::new().spec(&[("done", EVIDENCE); 2])
}

fn reword(repo: &Repo) -> Repo {
    repo.edit(SPEC, "Rule 1 holds.", "Rule 1 may hold.")
}

/// The three ways in which a spec becomes a promise.
fn promised(repo: &Repo) -> [Repo; 3] {
    [repo.land(), repo.submit(), repo.approve()]
}

#[test]
fn a_promise_is_weakened_only_by_a_new_approval_or_an_allow() {
    for repo in promised(&two_criteria()) {
        for (weakened, code) in [
            (repo.finished(), "criterion-removed"),
            (reword(&repo), "criterion-reworded"),
            (repo.edit(SPEC, "Then rule 1 holds", "Then nothing crashes"), "scenario-changed"),
        ] {
            weakened.refuses(&[code]);
            weakened.approve().passes();
        }
    }
    reword(&finished().land()).allow(SPEC).passes_with(&["allowed"]);
}

#[test]
fn adding_and_reformatting_are_free() {
    for repo in promised(&finished()) {
        repo.spec(&[("done", EVIDENCE); 2]).passes();
        repo.edit(SPEC, "Rule 1 holds.", "RULE 1   holds.").passes();
        repo.edit(SPEC, "holds\n```", "holds\n  Scenario: AC-001 More\n    Then more\n```")
            .passes();
    }
}

#[test]
fn an_allow_covers_one_edit_in_one_change() {
    let allowed = reword(&finished().land()).allow(SPEC);
    allowed.edit(SPEC, "may hold", "might hold").refuses(REWORDED);
    reword(&allowed.finished().land()).refuses(REWORDED);
}

#[test]
fn one_edit_is_reported_once_however_often_it_was_promised() {
    reword(&finished().land().submit()).refuses(REWORDED);
}

#[test]
fn an_approval_from_an_earlier_change_does_not_let_a_spec_go_back() {
    let repo = reword(&finished().approve()).land();
    repo.finished().refuses(REWORDED);
    repo.finished().submit().refuses(REWORDED);
}

#[test]
fn a_new_approval_replaces_what_was_promised_before() {
    let repo = reword(&finished().land().submit()).approve();
    repo.spec(&[("done", EVIDENCE); 2]).refuses(REWORDED).says("when it was approved");
}

#[test]
fn a_return_frees_what_was_submitted_and_nothing_else() {
    reword(&finished().submit().send_back()).passes();
    let more = |repo: Repo| repo.spec(&[("done", EVIDENCE); 2]).submit();
    reword(&more(finished().approve()).send_back()).refuses(REWORDED);
    reword(&more(finished().approve()).reject()).refuses(&["spec-rejected"]);
    reword(&more(finished().land()).reject()).refuses(&["spec-rejected", "criterion-reworded"]);
}

#[test]
fn a_criterion_may_move_to_an_earlier_phase_and_not_to_a_later_one() {
    let with = |repo: &Repo, phase| repo.phased(&[("1", "done"), (phase, "done")]);
    let repo = with(&Repo::new(), "2").land();
    with(&repo, "1").passes();
    with(&repo, "3").refuses(&["criterion-postponed"]);
    with(&two_criteria().land(), "1").passes();
    with(&two_criteria().land(), "2").refuses(&["criterion-postponed"]);
}

#[test]
fn what_scenarios_inherit_is_promised_too() {
    let plain = finished().edit(SPEC, "Lockout\n", "Lockout\n  Rule: Locks\n");
    let inherit = |repo: &Repo| repo.edit(SPEC, "  Rule:", "  Background:\n    Given 3\n  Rule:");
    for repo in promised(&inherit(&plain)) {
        repo.edit(SPEC, "Given 3", "Given 9").refuses(&["scenario-changed"]);
        repo.edit(SPEC, "Given 3", "Given   3").passes();
    }
    inherit(&plain.land()).refuses(&["scenario-changed"]);
}

#[test]
fn a_spec_keeps_its_task() {
    let repo = finished().of_task().wish("met", "").land();
    repo.finished().refuses(&["spec-detached"]);
    finished().land().of_task().wish("met", "").passes();
}

#[test]
fn a_broken_spec_gets_its_own_errors_and_no_others() {
    finished().land().write(SPEC, "# Nothing\n").refuses(&["malformed-spec"]);
}

#[test]
fn a_promised_spec_goes_only_when_it_is_retired() {
    for repo in promised(&finished()) {
        repo.delete(SPEC).refuses(&["spec-deleted"]);
        repo.rename(SPEC, "notes.md").refuses(&["spec-deleted"]);
        repo.rename(SPEC, "wiki/specs/account-lockout.v1.rejected.md").refuses(&["spec-deleted"]);
        repo.retire(SPEC).passes_with(&["allowed"]);
    }
    finished().submit().reject().delete(SPEC).refuses(&["spec-deleted"]);
    finished().land().retire("README.md").delete(SPEC).refuses(&["spec-deleted"]);
}

#[test]
fn a_spec_may_move_or_get_another_name() {
    const ARCHIVED: &str = "wiki/specs/old/account-lockout.md";
    const RENAMED: &str = "wiki/specs/lock.md";
    let repo = finished().land();
    repo.rename(SPEC, RENAMED).passes();
    reword(&repo).rename(SPEC, ARCHIVED).refuses(REWORDED).says(ARCHIVED);
    reword(&repo).rename(SPEC, RENAMED).refuses(&["spec-deleted"]);
    repo.write(RENAMED, repo.read(SPEC)).land().delete(SPEC).refuses(&["spec-deleted"]);
    // Another name is no way to leave a return behind.
    repo.submit().send_back().rename(SPEC, RENAMED).refuses(&["spec-deleted"]);
}

#[test]
fn a_criterion_dropped_from_a_draft_is_a_warning() {
    let draft = two_criteria().commit("Draft it");
    draft.passes();
    reword(&draft).passes();
    draft.finished().passes_with(&["criterion-dropped"]).says("AC-002");
    draft.delete(SPEC).passes_with(&["criterion-dropped"; 2]);
    draft.finished().approve().passes();
    draft.submit().finished().refuses(&["criterion-removed"]);
}

#[test]
fn only_a_finding_about_the_removal_replaces_the_warning_of_a_dropped_criterion() {
    let draft = two_criteria().commit("Draft it");
    draft.spec(&[("blocked", "")]).refuses(&["incomplete-scope", "criterion-dropped"]);
    draft.submit().finished().allow(SPEC).passes_with(&["allowed"]);
}

#[test]
fn a_draft_that_has_landed_by_a_squash_is_not_judged_again() {
    let branch = two_criteria().commit("Draft it").finished().commit("Drop one");
    branch.main_moves_on(|main| main.finished()).passes();
}

#[test]
fn a_decision_is_never_rewritten_or_deleted() {
    const REWRITTEN: &[&str] = &["decision-rewritten"];
    let approved = finished().approve();
    let record = &approved.paths(DECISIONS)[0];
    for repo in [approved.land(), approved.commit("Approve")] {
        repo.passes();
        repo.edit(record, "Ada", "Bob").refuses(REWRITTEN).says("was rewritten");
        repo.delete(record).refuses(REWRITTEN).says("was deleted");
        repo.delete(record).allow(record).passes_with(&["allowed"]);
        repo.write(record, "{").refuses(&["decision-rewritten", "malformed-record"]);
    }
}
