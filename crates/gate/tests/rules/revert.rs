//! The exact revert of what has landed needs nobody's decision.

use crate::support::*;

/// A change that takes back a spec, its approval and its task.
fn undone() -> Repo {
    let landed = finished().of_task().wish("met", "").approve().land();
    landed.delete(SPEC).delete(TASK).delete(DECISIONS).delete(TESTS)
}

#[test]
fn a_revert_may_take_back_documents_and_decisions() {
    undone().refuses(&["spec-deleted", "task-deleted", "decision-rewritten"]);
    assert_eq!(undone().reverts(1).passes_with(&["reverted"]).verdict(), "CONDITIONAL_PASS");
    undone().reverts(1).all().passes_with(&["reverted"]);
}

#[test]
fn five_commits_are_named_and_the_rest_counted() {
    undone().reverts(5).passes_with(&["reverted"]).says("(Work 5)\n");
    undone().reverts(6).passes_with(&["reverted"]).says("(Work 5), 1 more");
}

#[test]
fn a_revert_that_nothing_would_block_is_an_ordinary_change() {
    Repo::new().delete("README.md").reverts(1).passes();
    Repo::new().wish("pending", "").reverts(1).passes_with(&["wish-pending"]);
}

#[test]
fn other_errors_become_warnings_unless_everything_is_judged() {
    let reopened = finished().land().spec(&[("blocked", "")]).reverts(1);
    reopened.passes_with(&["incomplete-scope", "reverted"]);
    reopened.all().refuses(&["incomplete-scope"]);
    reopened.only(SPEC).refuses(&["incomplete-scope"]);
}

#[test]
fn a_revert_may_not_loosen_the_policy_or_change_a_check() {
    for (settings, code) in [(REQUIRE_APPROVAL, "policy-loosened"), (CHECK, "check-changed")] {
        let repo =
            with_config(settings).finished().land().write(CONFIG, "").delete(SPEC).reverts(1);
        repo.refuses(&[code, "reverted"]);
        repo.allow(CONFIG).passes_with(&["allowed", "reverted"]);
    }
}

#[test]
fn a_revert_may_not_break_a_spec_that_it_leaves_alone() {
    let repo =
        finished().land().write(CODE, "\n").reverts(1).proving().ran(EVIDENCE, Run::failed());
    repo.refuses(&["test-failed"]);
    let with_its_spec = repo.append(SPEC, REMARK);
    with_its_spec.passes_with(&["test-failed", "incomplete-scope", "reverted"]);
    with_its_spec.all().refuses(&["test-failed", "incomplete-scope"]);
}

#[test]
fn a_revert_may_not_break_a_spec_that_git_ignores() {
    let repo = finished().ignore(SPEC).on_branch("account-lockout").reverts(1).proving();
    let judged = repo.ran(EVIDENCE, Run::failed()).gate();
    assert_eq!(judged.codes(), ["test-failed", "incomplete-scope", "reverted"]);
    assert_eq!(judged.verdict(), "BLOCKED");
}
