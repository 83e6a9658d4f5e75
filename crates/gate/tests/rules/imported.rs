//! A spec whose source changes after it was imported. `accord import` wrote the PRDs in `data/`.

use crate::support::*;

const PRD: &str = "wiki/plans/imported.md";
const STALE: &[&str] = &["stale-spec"];

const PLAN: &str = ".cursor/plans/shelf.plan.md";
const ARCHIVED_PLAN: &str = ".cursor/plans/done/shelf.plan.md";
const PLAN_TEXT: &str = "---\nname: Shelf\ntodos:\n  - id: a\n    content: Keep a book for a week\n    \
    status: pending\n---\n\n# Shelf\n";
const CAPABILITY: &str = "openspec/specs/loans/spec.md";
const HOLDS: &str = "### Requirement: Holds\nThe library SHALL keep a book for a week.\n\n\
    #### Scenario: Usual\n- **WHEN** a member asks\n- **THEN** the book stays\n";
const FAX: &str = "### Requirement: Fax\nIt SHALL fax.\n";
const FEATURE: &str = "specs/001-fines/spec.md";
const FEATURE_TASKS: &str = "specs/001-fines/tasks.md";
const FEATURE_TEXT: &str = "# Feature Specification: Fines\n\n## Requirements\n\n\
    - **FR-001**: It MUST charge fines\n- **FR-002**: It MUST obey [the tasks](./tasks.md)\n";

fn imported(prd: &str) -> Repo {
    finished().frontmatter(&format!("prd: {PRD}")).write(PRD, prd)
}

fn from_cursor() -> Repo {
    imported(include_str!("data/shelf-prd.md")).write(PLAN, PLAN_TEXT)
}

fn from_openspec() -> Repo {
    let text = format!("## Requirements\n\n{HOLDS}\n{FAX}");
    imported(include_str!("data/loans-prd.md")).write(CAPABILITY, text)
}

fn from_spec_kit() -> Repo {
    let repo = imported(include_str!("data/fines-prd.md")).write(FEATURE, FEATURE_TEXT);
    repo.write(FEATURE_TASKS, "# Tasks\n\n- [ ] 1. Build a till\n")
}

fn add_todo(repo: &Repo, text: &str) -> Repo {
    repo.edit(PLAN, "---\n\n#", &format!("  - content: {text}\n---\n\n#"))
}

/// The PRD as the first release wrote it, with no list of what the source asked for.
fn without_terms(repo: &Repo) -> Repo {
    repo.without_lines(PRD, "source_terms").without_lines(PRD, "body_words")
}

#[test]
fn each_kind_of_change_to_the_contract_is_named() {
    for repo in [from_openspec(), from_openspec().land(), without_terms(&from_openspec()).land()] {
        repo.passes();
        repo.edit(CAPABILITY, "a week", "a day").refuses(STALE).says("asks for").says("drops");
        repo.edit(CAPABILITY, "stays", "goes").refuses(STALE).says("changes the scenarios of");
        repo.edit(CAPABILITY, FAX, "").refuses(STALE).says("drops \"It SHALL fax");
    }
    from_cursor().append(PLAN, "\n## Non-goals\n\n- E-mail\n").refuses(STALE).says("non-goal");
}

#[test]
fn ticking_archiving_or_deleting_the_source_changes_nothing() {
    for repo in [from_cursor(), from_cursor().land(), without_terms(&from_cursor())] {
        repo.edit(PLAN, "pending", "completed").passes();
        repo.rename(PLAN, ARCHIVED_PLAN).passes();
        repo.delete(PLAN).passes();
        repo.write_link(PLAN).passes();
    }
}

#[test]
fn an_archived_source_is_still_followed() {
    let archived = add_todo(&from_cursor().land(), "Charge fines").rename(PLAN, ARCHIVED_PLAN);
    archived.refuses(STALE).says(ARCHIVED_PLAN);
    archived.land().all().refuses(STALE);
}

#[test]
fn a_source_in_the_folder_of_prds_is_followed() {
    const BESIDE: &str = "wiki/plans/shelf.plan.md";
    let repo = from_cursor().rename(PLAN, BESIDE).edit(PRD, PLAN, BESIDE).land();
    repo.edit(BESIDE, "pending", "completed").passes();
    repo.edit(BESIDE, "a week", "a day").refuses(STALE);
}

#[test]
fn another_plan_may_take_the_name_of_an_archived_one() {
    let other = PLAN_TEXT.replace("Keep a book for a week", "Charge fines");
    from_cursor().land().rename(PLAN, ARCHIVED_PLAN).write(PLAN, &other).all().passes();
    let namesake = from_cursor().delete(PLAN).write(ARCHIVED_PLAN, &other);
    namesake.refuses(STALE);
    namesake.land().all().passes();
}

#[test]
fn a_change_answers_only_for_what_it_adds_to_a_source_that_was_ahead_already() {
    let ahead = add_todo(&from_cursor(), "Charge fines").land();
    ahead.append("README.md", REMARK).passes();
    ahead.edit(PLAN, "pending", "completed").passes();
    add_todo(&ahead, "Send mail").refuses(STALE).says("and asks for \"Send mail\"\n");
    ahead.all().refuses(STALE);
}

#[test]
fn a_change_that_a_person_carried_into_the_prd_is_not_stale() {
    add_todo(&from_cursor(), "Charge fines").append(PRD, "- [ ] Charge fines\n").passes();
}

#[test]
fn what_a_person_added_to_the_prd_is_not_missed_in_the_source() {
    for repo in [from_cursor(), without_terms(&from_cursor())] {
        let repo = repo.append(PRD, "- [ ] Smile\n");
        repo.edit(PLAN, "pending", "completed").passes();
        add_todo(&repo.land(), "Charge fines").refuses(STALE).says("\"Charge fines\"\n");
        add_todo(&repo.commit("Import"), "Charge fines").refuses(STALE);
    }
}

#[test]
fn new_prose_in_the_source_is_pointed_out_once() {
    let repo = from_cursor().land().append(PLAN, "\nMind the dust.\n");
    repo.passes_with(&["prd-changed"]).says("Mind the dust.");
    repo.land().edit(PLAN, "pending", "completed").passes();
}

#[test]
fn a_requirement_with_a_link_is_followed_although_the_import_rewrote_it() {
    for repo in [from_spec_kit(), without_terms(&from_spec_kit())] {
        repo.edit(FEATURE_TASKS, "[ ]", "[x]").passes();
        repo.without_lines(FEATURE, "FR-002").refuses(STALE).says("drops \"It MUST obey");
    }
}

#[test]
fn a_folder_that_has_lost_a_file_drops_nothing() {
    from_spec_kit().delete(FEATURE).passes();
    let repo = from_spec_kit().delete(FEATURE_TASKS);
    repo.append(FEATURE, "- **FR-003**: It MUST mail\n").refuses(STALE);
}

#[test]
fn a_source_that_cannot_be_read_is_refused_in_the_change_that_breaks_it() {
    let broken = from_spec_kit().land().write(FEATURE, b"caf\xe9");
    broken.refuses(&["unreadable-document"]);
    broken.land().edit(FEATURE_TASKS, "[ ]", "[x]").passes();
    broken.land().all().refuses(&["unreadable-document"]);
}

#[test]
fn what_openspec_merges_into_a_capability_when_it_archives_a_change_is_not_stale() {
    let holds = HOLDS.replace("a week", "a day");
    let merged = from_openspec().land().write(CAPABILITY, format!("## Requirements\n\n{holds}"));
    merged.refuses(STALE);
    let delta = "openspec/changes/archive/2026-01-05-x/specs/loans/spec.md";
    let modified = merged.write(delta, format!("## MODIFIED Requirements\n\n{holds}"));
    modified.refuses(STALE).says("drops \"It SHALL fax");
    let archived = modified.append(delta, "\n## REMOVED Requirements\n\n### Requirement: Fax\n");
    archived.passes();
    archived.edit(CAPABILITY, "a day", "an hour").refuses(STALE);
    archived.rename(delta, &delta.replace("loans", "fees")).refuses(STALE);
}
