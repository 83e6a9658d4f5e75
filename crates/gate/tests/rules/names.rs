//! Two branches may not give one name to different things.

use crate::support::*;

#[test]
fn another_spec_of_that_name_on_the_protected_branch_is_refused() {
    let theirs = |main: Repo| main.finished().edit(SPEC, "Rule 1 holds", "Carts hold nine");
    let repo = finished().main_moves_on(theirs);
    repo.refuses(&["name-taken"]).says("accord rename account-lockout account-lockout-2");
    repo.rename(SPEC, "wiki/specs/mine.md").passes();
}

#[test]
fn another_task_of_that_id_is_refused() {
    let repo = Repo::new().write(REQUEST, REQUEST_TEXT).wish("met", "");
    let theirs =
        |main: Repo| main.write(REQUEST, "# AUTH-0001\n\n## Operator brief (verbatim)\n\nCarts\n");
    repo.main_moves_on(theirs).refuses(&["name-taken"]).says("accord rename AUTH-0001 AUTH-0002");
}

#[test]
fn a_version_of_the_same_document_is_no_collision() {
    finished().main_moves_on(|main| main.spec(&[("not-implemented", "")])).passes();
    let repo = Repo::new().write(REQUEST, REQUEST_TEXT).wish("met", "");
    repo.main_moves_on(|main| main.write(REQUEST, REQUEST_TEXT)).passes();
}
