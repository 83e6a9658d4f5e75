//! Every page has the verdict and the findings of `accord gate`.

use std::collections::BTreeSet;

use accord_gate::Code;
use serde_json::{Value, json};

use super::web::Ui;
use crate::landed::{CODE, merge, with_landed_specs, with_landed_specs_and};
use crate::sandbox::{Sandbox, WISHES};

/// Only `spec check` or a server reports these.
const NOT_FROM_THE_GATE: [Code; 3] = [Code::ProofUnchecked, Code::NotInPrd, Code::NotInSpec];

fn list(value: &Value) -> Vec<Value> {
    value.as_array().unwrap().clone()
}

/// The codes of the findings in a page's verdict, sorted.
fn codes_shown(page: &str) -> Vec<&str> {
    let (_, card) = page.split_once("id=\"verdict\"").unwrap();
    let card = card.split("</section>").next().unwrap().split("id=\"uncommitted\"").next().unwrap();
    let mut codes =
        Vec::from_iter(card.split("data-code=\"").skip(1).filter_map(|it| it.split('"').next()));
    codes.sort_unstable();
    codes
}

/// Compares the pages of `repo` with its gate. Returns the codes that it has.
fn compare(repo: &Sandbox) -> Vec<String> {
    let gate = repo.gate("").json();
    let findings = list(&gate["findings"]);
    let mut codes = Vec::from_iter(findings.iter().map(|it| it["code"].as_str().unwrap()));
    codes.sort_unstable();
    let ui = Ui::start(repo);
    let overview = ui.get("/api/overview").is(200).json();
    let first_open = |kind: &str| {
        let rows = overview[kind].as_array().unwrap().iter();
        rows.filter(|row| row["finished"] == false).find_map(|row| row["page"].as_str())
    };
    for page in [Some("/"), first_open("specs"), first_open("tasks")].into_iter().flatten() {
        let data =
            if page == "/" { overview.clone() } else { ui.get(&format!("/api{page}")).json() };
        let branch = &data["branch"];
        assert_eq!(
            (&branch["verdict"], &branch["findings"]),
            (&gate["verdict"], &gate["findings"]),
            "{page}: {data}"
        );
        assert_eq!(branch["for_reviewer"], gate["forReviewer"]);
        assert_eq!(codes_shown(&ui.get(page).is(200).body), codes, "{page}");
    }
    let all = [findings.clone(), list(&gate["forReviewer"])].concat();
    all.iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_pages_and_the_gate_agree_on_every_kind_of_finding() {
    let first = with_landed_specs();
    first.sh(include_str!("every_finding.sh")).ok();
    let cases = first.sh("cd .. && ls -d case-*").ok().stdout;
    let seen = BTreeSet::from_iter(cases.lines().flat_map(|case| compare(&first.sibling(case))));
    let unseen = Code::ALL.iter().filter(|code| !seen.contains(code.as_str()));
    assert_eq!(
        Vec::from_iter(unseen.copied()),
        NOT_FROM_THE_GATE,
        "add a case to every_finding.sh"
    );
}

/// A branch with the approved spec `more`, whose criterion cites `test_more`.
fn with_feature(test: &str) -> Sandbox {
    let repo = with_landed_specs();
    repo.accord("new more --task MORE-0001 --wish 'Have more' --criterion 'There is `more`.'").ok();
    repo.accord("spec approve more").ok();
    repo.write(CODE, repo.read(CODE) + "def more(): return 1\n");
    repo.write(
        "test_more.py",
        format!(
            "# AC-001\ndef test_more():\n    {test}\n\ndef test_other():\n    assert size() == 9\n"
        ),
    );
    repo
}

#[test]
fn a_finished_spec_is_blocked_by_what_blocks_its_branch() {
    let repo = with_feature("assert more() == 1");
    repo.commit("Start it");
    repo.accord("prove").ok();
    let ui = Ui::start(&repo);
    let page = || ui.get("/specs/more").is(200);
    page().says("Commit your changes").never_says(">Pass<");
    repo.commit("Build it");
    page().says(">Pass<").never_says("Blocked").says("There is <code>more</code>.");

    repo.write("notes.py", "# REVIEW(fix): say more\n").commit("Review");
    page().says("Blocked").says("say more").never_says(">Pass<");
    ui.get("/").is(200).says("Merging change into main").says("review-marker");
    merge(&repo).fails().says("review-marker");
}

#[test]
fn a_criterion_shows_its_test_and_the_wrong_version_that_it_noticed_or_missed() {
    let repo = with_feature("assert more() == 1");
    repo.accord("prove").ok();
    let ui = Ui::start(&repo);
    let test = || ui.get("/api/specs/more").json()["trace"]["rows"][0]["results"][0].clone();
    let strong = test();
    assert_eq!(strong["source"], "# AC-001\ndef test_more():\n    assert more() == 1");
    assert_eq!(
        (&strong["outcome"], &strong["tried"]["strength"]),
        (&json!("passed"), &json!("noticed"))
    );
    ui.get("/specs/more").says("assert more() == 1").says("It fails when").says("<del>-def more()");

    repo.edit("test_more.py", "more() == 1", "limit() == 5").accord("prove").exits(1);
    assert_eq!(test()["tried"]["strength"], "unnoticed");
    ui.get("/specs/more").says("Unnoticed").says("weak-test");
}

#[test]
fn a_failing_check_shows_its_output_and_blocks_a_task_whose_wishes_are_met() {
    let repo = with_landed_specs_and("[checks.locks]\ncommand = 'echo sixth try got in; false'\n");
    repo.accord(
        "new 'Account lockout' --task AUTH-0001 --wish 'No guessing' --criterion 'It locks.'",
    )
    .ok();
    repo.accord("spec approve account-lockout").ok();
    repo.accord("spec set account-lockout AC-001 in-progress --evidence check:locks").ok();
    repo.accord("prove").exits(1);
    let ui = Ui::start(&repo);
    for page in ["/specs/account-lockout", "/tasks/AUTH-0001"] {
        ui.get(page).is(200).says("sixth try got in</pre>").says("accord prove account-lockout");
    }
    ui.get("/tasks/AUTH-0001").says("Why missed");

    repo.accord("expect set AUTH-0001 no-guessing met --reason Seen").ok();
    repo.edit(WISHES, "  - Related AC from PRD: V-AC-1\n", "");
    assert_eq!(ui.get("/api/tasks/AUTH-0001").json()["task"]["standing"], "BLOCKED");
    repo.accord("spec set account-lockout AC-001 blocked").ok();
    ui.get("/specs/account-lockout").says(">Blocked</span> <span class=\"pill plain\">Not covered");
}

#[test]
fn a_landed_spec_stays_landed_after_other_work() {
    let repo = with_landed_specs();
    repo.write("other.py", "x = 1\n").commit("Other work");
    let page = Ui::start(&repo).get("/specs/lock").is(200).says("Landed").says("1/1 covered");
    page.says("no part of that change").never_says("Blocked").never_says("Start a run");
}
