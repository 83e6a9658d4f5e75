//! A spec beside the PRD that it was generated from.

use crate::support::*;

const PRD: &str = "wiki/plans/lockout.md";
const PRD_TEXT: &str =
    "# Lockout\n\n## Overview\n\nLockout\n\n## Acceptance criteria\n\n- Rule 1 holds.\n";

/// A finished spec, with what `accord spec generate` wrote into it about [`PRD_TEXT`].
fn generated() -> Repo {
    finished()
        .write(PRD, PRD_TEXT)
        .frontmatter(&format!("prd: {PRD}\nprd_digest: 66770f56a3791237"))
        .append(SPEC, "\n<!-- accord:generated 1 last=AC-001\nAC-001=713366af -->\n")
}

fn ask_for_more(repo: &Repo) -> Repo {
    repo.append(PRD, "- The lock expires.\n")
}

#[test]
fn a_spec_is_stale_if_its_prd_would_give_another_contract() {
    generated().passes().has("/specs/0/stale", false);
    let report = ask_for_more(&generated()).refuses(&["stale-spec"]).has("/specs/0/stale", true);
    assert_eq!(report.open_work(), [1, 0, 0]);
}

#[test]
fn other_words_in_the_prd_are_a_warning_and_other_layout_is_nothing() {
    let reworded = generated().edit(PRD, "\nLockout\n", "\nLock it.\n");
    reworded.passes_with(&["prd-changed"]).has("/specs/0/stale", false);
    generated().edit(PRD, "- Rule", "* Rule").passes();
}

#[test]
fn taking_out_the_link_or_the_digest_does_not_freshen_a_spec() {
    for field in ["prd: ", "prd_digest: "] {
        ask_for_more(&generated().land()).without_lines(SPEC, field).refuses(&["stale-spec"]);
        ask_for_more(&generated()).without_lines(SPEC, field).passes();
    }
}

#[test]
fn a_missing_prd_is_a_warning_until_the_spec_stops_naming_it() {
    let repo = generated().land().delete(PRD);
    repo.passes_with(&["unknown-reference"]);
    repo.without_lines(SPEC, "prd").passes();
}

#[test]
fn a_broken_spec_or_prd_is_not_compared() {
    let stale = ask_for_more(&generated());
    let conflict = "\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n";
    stale.append(PRD, conflict).spec_check(SPEC).refuses(&["malformed-task"]);
    stale.append(SPEC, conflict).spec_check(SPEC).refuses(&["malformed-spec"]);
}

#[test]
fn only_spec_check_shows_where_a_spec_and_its_prd_differ() {
    let repo = finished().write(PRD, PRD_TEXT);
    let link = format!("prd: {PRD}");
    repo.frontmatter(&link).spec_check(SPEC).passes();
    for (differing, code) in
        [(repo.spec(&[("done", EVIDENCE); 2]), "not-in-prd"), (ask_for_more(&repo), "not-in-spec")]
    {
        differing.frontmatter(&link).passes();
        differing.frontmatter(&link).spec_check(SPEC).passes_with(&[code]);
    }
    let edited = generated().edit(SPEC, "Rule 1 holds.", "Rule 1 always holds.");
    edited.spec_check(SPEC).passes_with(&["not-in-prd"]).says("worded otherwise");
}

#[test]
fn spec_check_asks_whether_a_spec_is_sound_and_not_whether_it_may_merge() {
    let draft = with_config(REQUIRE_APPROVAL).spec(&[("blocked", "")]).spec_check(SPEC);
    draft.passes();
    draft.submit().send_back().passes_with(&["spec-rejected"]);
    draft.citing("").refuses(&["no-evidence"]);
}
