//! A spec's page shows all that is approved, and all that has changed.

use serde_json::json;

use super::web::Ui;
use crate::sandbox::{SPEC, Sandbox, WISHES};

const PAGE: &str = "/specs/account-lockout";
const DECIDE: &str = "/api/specs/account-lockout/status";

/// A draft that the page has returned.
fn returned(prepare: impl Fn(&Sandbox)) -> (Sandbox, Ui) {
    let repo = Sandbox::repo();
    prepare(repo.start_feature("work"));
    let ui = Ui::start(&repo);
    ui.get(PAGE).is(200).says(">Return<");
    ui.post(DECIDE, json!({ "status": "returned", "comment": "Not like this" })).is(200);
    (repo, ui)
}

#[test]
fn every_changed_word_is_shown_on_the_page_and_in_the_terminal() {
    let long = "The account stays as it is in every other way. ".repeat(8);
    let (repo, ui) = returned(|repo| {
        repo.add_scenario().edit(
            SPEC,
            "| Five failed logins lock the account.",
            &format!("| {long}Allow 5 attempts."),
        );
    });
    repo.edit(SPEC, "5 attempts", "3 attempts").edit(SPEC, "Then it locks", "Then it warns");
    repo.edit(WISHES, "criterion): Five failed", "criterion): Fifty failed");
    let page = ui.get(PAGE).is(200).says(&format!("{long}Allow</span> <del>5</del> <ins>3</ins>"));
    let page =
        page.says("<del>locks</del> <ins>warns</ins>").says("<del>Five</del> <ins>Fifty</ins>");
    page.says("<dt>Met when</dt><dd class=\"words\">Fifty failed logins");
    (repo.accord("spec show account-lockout").ok())
        .says(&format!("AC-001: {long}Allow [-5-] {{+3+}} attempts."))
        .says("a scenario of AC-001: Fifth try Then it [-locks-] {+warns+}")
        .says("the success criterion of the wish `no-guessing`: [-Five-] {+Fifty+} failed")
        .says("no-guessing: No guessing / Fifty failed logins");
}

#[test]
fn a_spec_returned_for_what_is_no_part_of_its_contract_can_be_approved_once_that_is_mended() {
    let (repo, ui) = returned(|_| ());
    ui.get("/").is(200).says(">Returned<").never_says("Rejected");
    repo.accord("status").ok().says("returned").never_says("rejected");
    ui.get(PAGE).is(200).says("What comes next").never_says("Your decision");
    repo.write(SPEC, repo.read(SPEC).replace('\n', "\r\n"));
    repo.accord("spec submit account-lockout").exits(1).says("this version was returned");

    repo.edit(SPEC, "## Non-goals", "- lock.rs\r\n\r\n## Non-goals");
    ui.get(PAGE).is(200).says("<ins>lock.rs</ins>").says(">Approve<");
    repo.accord("spec submit account-lockout").ok();
    ui.post(DECIDE, json!({ "status": "returned", "comment": "And the title" })).is(200);
    repo.edit(SPEC, "# Spec: Account lockout", "# Spec: Account lock");
    ui.get(PAGE).is(200).says("<del>lockout</del> <ins>lock</ins>").never_says("<ins>lock.rs");
    assert_eq!(
        ui.post(DECIDE, json!({ "status": "approved" })).is(200).json()["status"],
        "approved"
    );
}

#[test]
fn a_task_shows_a_budget_and_says_when_its_wishes_cannot_be_read() {
    let repo = Sandbox::with_config("[checks.time]\ncommand = 'echo 1 ms'\n");
    repo.start_feature("work");
    repo.accord("expect add AUTH-0001 Fast --proof check:time --budget '< 7 ms'").ok();
    let ui = Ui::start(&repo);
    for page in [PAGE, "/tasks/AUTH-0001"] {
        ui.get(page).is(200).says("&lt; 7 ms").says("echo 1 ms");
    }
    repo.write(WISHES, format!("<<<<<<< ours\n{}=======\n>>>>>>> theirs\n", repo.read(WISHES)));
    ui.get("/tasks/AUTH-0001").is(200).says("malformed-expectations").never_says("No wishes");
}
