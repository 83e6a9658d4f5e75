//! A task keeps its request, its wishes and their history, and a failing wish stays in sight.

use crate::support::*;

const REWORDED: &[&str] = &["wish-reworded"];
const RESET: &[&str] = &["wish-reset"];
const LINK: &str = "Related AC from PRD: V-AC-1";
const CHECKED: &str = "proof: check:latency";

fn two_wishes(repo: &Repo, second: &str) -> Repo {
    repo.write(WISHES, wishes(&[("met", ""), (second, "")]))
}

/// A finished spec whose task has a request and two met wishes.
fn feature() -> Repo {
    two_wishes(&with_config(CHECK).finished().of_task(), "met").write(REQUEST, REQUEST_TEXT)
}

#[test]
fn the_request_and_the_wishes_stay_as_they_landed_or_were_submitted() {
    for repo in [feature().land(), feature().submit()] {
        repo.append(REQUEST, "\nAnd log it.\n").passes();
        repo.edit(REQUEST, "Lock it.", "Log it.").refuses(&["request-reworded"]);
        repo.wish("met", "").refuses(&["wish-removed"]);
        repo.edit(WISHES, "Wish 2", "Another wish").refuses(REWORDED);
        repo.edit(WISHES, "Wish 2", "Another wish").approve().passes();
        repo.write(WISHES, wishes(&[("met", ""); 3])).passes();
    }
}

#[test]
fn a_draft_is_free_to_edit_until_a_wish_fails() {
    two_wishes(&Repo::new(), "pending").commit("Ask").wish("met", "").passes();
    let failed = two_wishes(&Repo::new(), "missed").commit("Own up");
    failed.wish("met", "").refuses(&["wish-removed"]).says("when it failed");
    two_wishes(&failed, "missed met").passes();
    two_wishes(&failed, "missed met").edit(WISHES, "Wish 2", "Less").refuses(REWORDED);
    failed.delete(WISHES).refuses(&["task-deleted"]);
}

#[test]
fn a_placeholder_that_has_landed_may_be_filled() {
    unfilled_wish().land().wish("pending met", "").passes();
}

#[test]
fn a_tasks_files_go_only_when_it_is_retired_but_may_move() {
    let repo = feature().delete(SPEC).land();
    repo.delete(REQUEST).refuses(&["task-deleted"]);
    repo.delete(TASK).refuses(&["task-deleted"; 2]);
    repo.retire(TASK).passes_with(&["allowed"]);
    let archived = repo.rename("datarim/tasks", "datarim/tasks/archive");
    archived.passes();
    archived
        .edit("datarim/tasks/archive/AUTH-0001-expectations.md", "Wish 2", "Less")
        .refuses(REWORDED);
    feature().submit().delete(TASK).refuses(&["task-deleted", "unknown-reference"]);
    feature().delete(WISHES).submit().delete(TASK).passes_with(&["unknown-reference"]);
}

#[test]
fn a_faithful_copy_of_a_task_does_not_hide_an_edit_to_the_original() {
    const ARCHIVED: &str = "datarim/tasks/archive/AUTH-0001-expectations.md";
    let text = wishes(&[("met", "")]);
    for (original, copy) in [(WISHES, ARCHIVED), (ARCHIVED, WISHES)] {
        let repo = Repo::new().write(original, &text).land().write(copy, &text);
        repo.edit(original, "Wish 1", "Less").refuses(REWORDED);
    }
}

#[test]
fn history_is_only_added_to() {
    let repo = Repo::new().wish("pending met", "").land();
    repo.wish("pending met met", "").passes();
    repo.wish("met", "").refuses(&["history-rewritten"]);
    repo.edit(WISHES, "as seen", "as hoped").refuses(&["history-rewritten"]);
    repo.edit(WISHES, "- met", "- mett").refuses(&["malformed-expectations"]);
}

#[test]
fn a_failure_is_not_hidden_by_putting_the_file_back() {
    let repo = Repo::new().wish("met", "").land().wish("met missed", "").commit("Own up");
    repo.wish("met", "").refuses(&["history-rewritten"]);
}

#[test]
fn a_failing_wish_is_reset_or_retired_only_by_a_person() {
    let failing = Repo::new().wish("missed", "");
    for repo in [failing.land(), failing.commit("Own up")] {
        repo.wish("missed pending", "").refuses(&["wish-reset", "wish-pending"]);
        for statuses in ["missed n-a", "missed met deleted"] {
            repo.wish(statuses, "").refuses(RESET);
            repo.wish(statuses, "").override_wish().passes_with(&["allowed"]);
        }
    }
}

#[test]
fn under_require_approval_an_approved_wish_is_dropped_only_by_a_person() {
    let draft = |settings| with_config(settings).finished().of_task().wish("met", LINK);
    let approved = draft(REQUIRE_APPROVAL).approve();
    approved.passes();
    for statuses in ["met n-a", "met deleted"] {
        for repo in [approved.clone(), approved.land()] {
            let dropped = repo.wish(statuses, LINK);
            dropped.refuses(RESET);
            dropped.override_wish().passes_with(&["allowed"]);
            dropped.land().append(WISHES, REMARK).passes();
        }
        draft(REQUIRE_APPROVAL).wish(statuses, LINK).refuses(&["approval-missing"]);
        draft("").approve().wish(statuses, LINK).passes();
    }
}

#[test]
fn an_override_serves_only_the_wish_that_it_names() {
    let repo = two_wishes(&Repo::new(), "missed").land();
    two_wishes(&repo, "missed n-a").override_wish().refuses(RESET);
}

#[test]
fn a_failure_that_no_commit_holds_is_only_pointed_out() {
    Repo::new().wish("missed n-a", "").passes_with(RESET);
    Repo::new().wish("missed met", "").passes();
    Repo::new().wish("missed met n-a", "").passes();
    Repo::new().wish("missed partial", "").refuses(&["expectations-blocked"]);
    Repo::new().wish("missed n-a", "").land().append(WISHES, REMARK).passes();
}

#[test]
fn under_require_proof_a_failing_wish_is_met_only_with_something_to_show() {
    let repo = with_config(&format!("{REQUIRE_PROOF}{CHECK}")).wish("missed", "").land();
    let repo = repo.ran("check:latency", Run::passed()).ran(EVIDENCE, Run::passed());
    for fields in ["", LINK] {
        repo.wish("missed met", fields).refuses(&["wish-unproven", "wish-unchecked"]);
    }
    let with_spec = repo.finished().of_task();
    with_spec.wish("missed met", "").refuses(&["wish-unproven", "wish-unchecked"]);
    with_spec.wish("missed met", LINK).passes();
    repo.wish("missed met", CHECKED).passes();
}

#[test]
fn a_wish_that_landed_with_a_proof_is_dropped_only_by_a_person() {
    let landed = |fields| with_config(CHECK).wish("met", fields).land();
    landed(CHECKED).wish("met deleted", CHECKED).refuses(RESET);
    landed(CHECKED).wish("met pending", CHECKED).refuses(&["wish-reset", "wish-pending"]);
    landed(CHECKED).wish("met missed", CHECKED).refuses(&["expectations-blocked"]);
    landed("").wish("met deleted", "").passes();
}

#[test]
fn a_wish_keeps_its_link_and_the_kind_of_its_proof() {
    let repo = with_config(CHECK).write(TESTS, REAL_TEST);
    let test = format!("proof: {EVIDENCE}");
    let file = "proof: README.md\nevidence_type: static";
    let pointer = "proof: README.md";
    for (old, new) in [(LINK, ""), (pointer, ""), (file, pointer), (CHECKED, file)] {
        repo.wish("met", old).land().wish("met", new).refuses(REWORDED);
        repo.wish("met", new).land().wish("met", old).passes();
    }
    repo.wish("met", CHECKED).land().wish("met", &test).passes();
    feature().wish("met", LINK).land().wish("met", "").approve().passes();
}

#[test]
fn a_failing_wish_keeps_what_it_failed_on() {
    let repo = with_config(CHECK).write(TESTS, REAL_TEST);
    let swap = |old: &str, new: &str| repo.wish("missed", old).land().wish("missed met", new);
    swap(CHECKED, &format!("proof: {EVIDENCE}")).refuses(REWORDED);
    swap("", "proof: README.md\nevidence_type: static").refuses(REWORDED);
    swap(CHECKED, "proof: check:latency, README.md\nevidence_type: static").passes();
    swap("proof: tests/old.rs::locks_on_fifth", &format!("proof: {EVIDENCE}")).passes();
    // A check that no settings define was a typing mistake.
    swap("proof: check:latncy", CHECKED).passes();
}

#[test]
fn an_approved_wish_keeps_each_check_and_some_test() {
    let test = format!("proof: {EVIDENCE}");
    let swap = |old: &str, new: &str| feature().wish("met", old).approve().wish("met", new);
    swap(CHECKED, CHECKED).passes();
    swap(CHECKED, &test).refuses(REWORDED).says("has lost `check:latency`");
    swap(&test, CHECKED).refuses(REWORDED);
    swap("proof: tests/old.rs::locks", &test).passes();
    swap("proof: check:latncy", CHECKED).passes();
}
