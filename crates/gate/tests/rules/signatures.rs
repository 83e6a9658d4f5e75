//! With `[[approvers]]`, a decision counts only if one of them signed it.

use serde_json::Value;

use crate::support::*;

const NOT_WAIVED: &[&str] = &["unsigned-decision", "waiver-missing", "incomplete-scope"];
const OVERRIDE: &str = "override: good enough for now\noverride_by: operator";

fn team() -> Repo {
    with_config(&LEAD.as_approver())
}

/// OpenSSH made these signatures, so they pin the bytes that are signed.
#[test]
fn stored_signatures_of_each_kind_of_key_verify() {
    let stored: Vec<Value> = serde_json::from_str(include_str!("data/signed.json")).unwrap();
    assert_eq!(stored.len(), 7);
    let path = format!("{DECISIONS}/specs/account-lockout/0001-waive.json");
    for one in stored {
        let repo = with_config(&approver(one["key"].as_str().unwrap()))
            .spec(&[("waived", "")])
            .edit(SPEC, "Rule 1 holds.", "Five failed logins lock the account.")
            .write(&path, format!("\u{feff}{}\r\n", one["decision"]));
        repo.passes_with(&["waived"]);
        repo.edit(&path, "the owner", "an owner").refuses(NOT_WAIVED);
    }
}

#[test]
fn an_unsigned_or_strangers_decision_does_not_count() {
    let waived = team().spec(&[("waived", "")]).waive();
    waived.refuses(NOT_WAIVED).says("it is not signed");
    waived.signed_by(STRANGER).refuses(NOT_WAIVED).says("not an approver's");
    waived.signed_by(LEAD).passes_with(&["waived"]);
}

#[test]
fn anyone_may_submit() {
    team().finished().submit().passes().has("/specs/0/state", "pending_review");
}

#[test]
fn a_decision_that_has_landed_needs_no_signature_unless_it_is_edited() {
    let landed = team().spec(&[("waived", "")]).waive().land().all();
    landed.passes_with(&["waived"]);
    let edited = landed.edit(&landed.paths(DECISIONS)[0], "Ada", "Bob");
    edited.refuses(&[NOT_WAIVED, &["decision-rewritten"]].concat());
}

#[test]
fn an_override_counts_only_for_the_wording_that_was_signed() {
    let typed = team().wish("missed", OVERRIDE);
    typed.refuses(&["expectations-blocked"]).says("no approver has signed");
    let signed = typed.override_wish().signed_by(LEAD);
    signed.passes_with(&["overridden"]).says("Ada's override");
    signed.edit(WISHES, "It is safe", "It is fast").refuses(&["expectations-blocked"]);
    typed.override_wish().refuses(&["expectations-blocked", "unsigned-decision"]);
}

#[test]
fn an_override_that_has_landed_stands_for_that_status_and_reason() {
    let landed = team().wish("partial", OVERRIDE).land();
    landed.all().passes_with(&["overridden"]);
    landed.edit(WISHES, "for now", "for ever").refuses(&["expectations-blocked"]);
    landed.wish("partial missed", OVERRIDE).refuses(&["expectations-blocked"]);
}

#[test]
fn a_wish_is_retired_only_by_an_approver() {
    Repo::new().wish("n-a", "").passes();
    let retired = team().wish("n-a", "");
    retired.refuses(&["wish-reset"]);
    retired.override_wish().signed_by(LEAD).passes_with(&["allowed"]);
    retired.land().append(WISHES, REMARK).passes();
    team().wish("met", "").passes();
}

#[test]
fn a_rebase_needs_no_signature_where_no_listed_file_has_changed() {
    let repo = with_config(&format!("{REQUIRE_APPROVAL}{}", LEAD.as_approver()));
    let approved = repo.finished().frontmatter("base_sha: aaaa").listing("src/");
    let approved = approved.approve().signed_by(LEAD);
    let moved = approved.edit(SPEC, "aaaa", "bbbb");
    let rebased = moved.rebase_from(&approved);
    rebased.commits_differ_in(&["docs/a.txt"]).passes();
    for unsound in [
        rebased.commits_differ_in(&[CODE]),
        rebased,
        moved.edit(SPEC, "- src/", "- web/").rebase_from(&approved).commits_differ_in(&[]),
    ] {
        unsound.refuses(&["unsigned-decision", "approval-stale"]);
    }
}

#[test]
fn a_review_item_is_closed_only_by_an_approver() {
    let marker = "// REVIEW(fix): bound the loop\n";
    let resolved = team().record_item(CODE, marker).resolve(CODE, marker);
    resolved.refuses(&["review-open", "unsigned-decision"]);
    resolved.signed_by(LEAD).passes();
}
