//! A spec's state, which follows from the decisions on it, and what `require_approval` asks.

use serde_json::json;

use crate::support::*;

const STATE: &str = "/specs/0/state";
const RULES: &str = "/specs/0/rules";
const NON_GOAL: &str = "\n## Non-goals\n\n- No e-mail.\n";

/// A finished spec on the commit `aaaa`, which needs an approval.
fn draft() -> Repo {
    with_config(REQUIRE_APPROVAL).finished().frontmatter("base_sha: aaaa")
}

#[test]
fn a_spec_needs_an_approval_only_under_the_setting() {
    finished().passes().has(STATE, "draft");
    finished().submit().passes().has(STATE, "pending_review");
    draft().refuses(&["approval-missing"]).has(STATE, "draft").says("is a draft");
    draft().submit().refuses(&["approval-missing"]).says("waits for review");
    draft().edit(SPEC, "aaaa", "aaaa\nstatus: approved").refuses(&["approval-missing"]);
    draft().submit().approve().passes().has(STATE, "approved");
}

#[test]
fn a_broken_spec_is_not_also_asked_for_an_approval() {
    draft().append(SPEC, "\n```\n").refuses(&["malformed-spec"]);
}

#[test]
fn an_approval_is_of_the_contract_and_not_of_its_progress() {
    let approved = draft().approve();
    approved.edit(SPEC, EVIDENCE, "README.md").append(SPEC, REMARK).passes();
    approved.append(SPEC, NON_GOAL).refuses(&["approval-stale"]).has(STATE, "draft");
    approved.edit(SPEC, "aaaa", "bbbb").refuses(&["approval-stale"]);
    approved.append(SPEC, NON_GOAL).submit().refuses(&["approval-stale"]);
}

#[test]
fn the_wishes_are_part_of_the_contract_unless_git_ignores_them() {
    let repo = with_config(REQUIRE_APPROVAL).finished().of_task().wish("met", "");
    let two = wishes(&[("met", ""); 2]);
    repo.approve().write(WISHES, &two).refuses(&["approval-stale"]);
    repo.ignore(TASK).approve().write(WISHES, &two).passes();
}

#[test]
fn a_later_decision_ends_an_earlier_approval() {
    let first = draft().approve();
    let second = first.append(SPEC, NON_GOAL);
    let back = |repo: Repo| repo.write(SPEC, first.read(SPEC));
    back(second.submit()).passes();
    back(second.submit().send_back()).passes().has(STATE, "approved");
    back(second.approve()).refuses(&["approval-stale"]);
    back(second.submit().reject()).refuses(&["spec-rejected"]);
}

#[test]
fn a_returned_spec_is_refused_until_it_is_reworked_or_put_up_again() {
    let returned = finished().submit().send_back();
    returned.refuses(&["spec-rejected"]).has(STATE, "rejected").says("Too vague.");
    returned.append(SPEC, NON_GOAL).passes().has(STATE, "draft");
    returned.submit().passes().has(STATE, "pending_review");
    draft().submit().send_back().append(SPEC, NON_GOAL).refuses(&["approval-missing"]);
}

#[test]
fn only_an_approval_ends_a_rejection_or_an_escalation() {
    let submitted = finished().submit();
    for (repo, state) in [(submitted.reject(), "rejected"), (submitted.escalate(), "escalated")] {
        repo.refuses(&["spec-rejected"]).has(STATE, state);
        let edited = repo.append(SPEC, NON_GOAL);
        edited.submit().refuses(&["spec-rejected"]).has(STATE, state);
        edited.approve().passes();
    }
}

#[test]
fn a_rebase_carries_an_approval_to_another_base_and_no_further() {
    let approved = draft().approve();
    let moved = approved.edit(SPEC, "aaaa", "bbbb");
    let rebased = moved.rebase_from(&approved);
    rebased.passes().has(STATE, "approved");
    rebased.edit(SPEC, "bbbb", "cccc").rebase_from(&rebased).passes();
    moved.append(SPEC, NON_GOAL).rebase_from(&approved).refuses(&["approval-stale"]);
    let never_approved = draft().submit().edit(SPEC, "aaaa", "bbbb").rebase_from(&draft());
    never_approved.gate().has(STATE, "pending_review");
}

#[test]
fn a_record_that_cannot_be_read_is_refused_and_other_files_are_left_alone() {
    let folder = format!("{DECISIONS}/specs/account-lockout");
    finished().write(&format!("{folder}/notes.txt"), "{").passes();
    for broken in [&b"{"[..], b"{\"version\": 2}", b"\xff"] {
        let report = finished().write(&format!("{folder}/0001.json"), broken).gate();
        assert_eq!(report.verdict(), "BLOCKED");
    }
    finished().write(&format!("{folder}/0001.json"), "{").refuses(&["malformed-record"]);
}

#[test]
fn a_decision_that_is_copied_to_another_spec_is_still_about_the_first() {
    let approved = draft().approve();
    let record = &approved.paths(DECISIONS)[0];
    let copied = approved.write(&record.replace("account-lockout", "copy"), approved.read(record));
    copied.write("wiki/specs/copy.md", approved.read(SPEC)).refuses(&["approval-missing"]);
}

#[test]
fn the_comments_of_approvals_are_binding_rules() {
    let comments = ["Log it.", "", "Mail it.", "Log it."];
    let repo = comments.iter().fold(finished(), |repo, comment| repo.approve_spec(SPEC, comment));
    repo.passes().has(RULES, json!(["Log it.", "Mail it."]));
    finished().submit().send_back().submit().passes().has(RULES, json!([]));
}

#[test]
fn a_renamed_spec_keeps_its_binding_rules_and_no_other_spec_gets_them() {
    const NEW: &str = "wiki/specs/a-lock.md";
    let approved = finished().approve_spec(SPEC, "Log it.");
    let renamed = approved.rename(SPEC, NEW);
    renamed.passes().has(RULES, json!(["Log it."]));
    renamed.approve_spec(NEW, "Mail it.").passes().has(RULES, json!(["Mail it."]));
    let copy = approved.read(SPEC);
    for other in [
        approved.write(NEW, &copy),
        approved.retire(SPEC).write(NEW, &copy),
        renamed.edit(NEW, "Rule 1 holds.", "It mails."),
        renamed.write(NEW, format!("---\ntask: AUTH-0001\n---\n{copy}")),
    ] {
        other.gate().has("/specs/0/path", NEW).has(RULES, json!([]));
    }
}

#[test]
fn an_approval_from_before_backgrounds_were_recorded_holds_until_one_is_edited() {
    let plain = draft().edit(SPEC, "Lockout\n", "Lockout\n  Rule: Locks\n");
    let background = "  Background:\n    Given 3 tries\n  Rule:";
    let repo = plain.approve().edit(SPEC, "  Rule:", background);
    repo.passes();
    repo.commit("Approve").passes();
    repo.commit("Approve").edit(SPEC, "3 tries", "9 tries").refuses(&["approval-stale"]);
    repo.land().all().passes();
    repo.land().edit(SPEC, "3 tries", "9 tries").refuses(&["approval-stale", "scenario-changed"]);
}

#[test]
fn only_a_sound_spec_goes_to_review_and_it_may_be_unfinished() {
    let repo = unfinished().of_task().wish("missed", "");
    assert!(repo.errors_before_review(SPEC).is_empty());
    assert!(unfinished().frontmatter("prd: gone.md").errors_before_review(SPEC).is_empty());
    for (broken, code) in [
        (repo.without_lines(SPEC, "Then"), "scenario-mismatch"),
        (repo.edit(WISHES, "- missed", "- mist"), "malformed-expectations"),
        (unfinished().frontmatter("supersedes: [gone/AC-001]"), "unknown-reference"),
    ] {
        assert_eq!(broken.errors_before_review(SPEC), [code]);
    }
}
