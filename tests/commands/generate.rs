//! `accord spec generate`, stale specs and drift.

use crate::sandbox::{EVIDENCE, SPEC, Sandbox};

const PRD: &str = "wiki/plans/account-lockout-2026-01-31.md";
const FIRST: &str = "- Five failed logins lock the account.\n";
const SECOND: &str = "- A good login resets the count.\n";

/// A branch with a PRD of two criteria, and its spec with the first one covered.
fn generated() -> Sandbox {
    let repo = Sandbox::repo();
    repo.git("switch -q -c work").ok();
    let head = "---\ntitle: Account lockout\n---\n\n# Lockout\n\nGuessing must stop.\n";
    let lists = "## Files\n\n- `src/lib.rs`\n\n## Non-goals\n\n- No unlock e-mail.\n";
    repo.write(PRD, format!("{head}\n## Acceptance criteria\n\n{FIRST}{SECOND}\n{lists}"));
    repo.accord(&format!("spec generate {PRD}")).ok().says("2 criteria");
    repo.write(
        "tests/lockout.rs",
        "#[test]\nfn locks_on_fifth() {\n    assert!(shop::is_locked(5));\n}\n",
    );
    repo.accord(&format!("spec set account-lockout AC-001 implemented --evidence {EVIDENCE}")).ok();
    repo
}

/// Each row as `ID status requirement`.
fn rows(repo: &Sandbox) -> Vec<String> {
    let report = repo.accord("spec check --format json").ok().json();
    let cell = |row: &serde_json::Value, key: &str| row[key].as_str().unwrap().to_owned();
    let rows = report["acceptanceCoverage"].as_array().unwrap().iter();
    rows.map(|row| ["id", "status", "requirement"].map(|key| cell(row, key)).join(" ")).collect()
}

/// The gate's errors, and then its warnings.
fn gate_codes(repo: &Sandbox) -> Vec<String> {
    let run = repo.gate("").exits(1);
    [run.codes("error"), run.codes("warning")].concat()
}

/// Generates the spec again, and asserts that once more would change nothing.
fn regenerate(repo: &Sandbox) -> crate::sandbox::Run {
    let run = repo.accord("spec generate account-lockout").ok();
    let spec = repo.read(SPEC);
    repo.accord("spec generate account-lockout").ok().says("up to date");
    assert_eq!(repo.read(SPEC), spec);
    assert!(!repo.gate("").codes("error").contains(&"stale-spec".to_owned()));
    run
}

#[test]
fn a_new_spec_has_the_criteria_lists_and_base() {
    let repo = generated();
    let spec = repo.read(SPEC);
    for part in [
        "| A good login resets the count. ",
        "- `src/lib.rs`",
        "- No unlock e-mail.",
        &repo.rev("main"),
    ] {
        assert!(spec.contains(part), "{part}: {spec}");
    }
    regenerate(&repo).says("up to date");
}

#[test]
fn a_change_to_the_contract_makes_the_spec_stale() {
    let changes = [
        (SECOND, "- A good login resets the count of failures.\n"),
        (SECOND, ""),
        (FIRST, "- Five failed logins lock the account.\n- An admin can unlock it.\n"),
        ("No unlock e-mail", "No captcha"),
    ];
    for (old, new) in changes {
        let repo = generated();
        repo.edit(PRD, old, new).gate("").refuses("stale-spec");
        regenerate(&repo);
        assert_eq!(rows(&repo)[0], "AC-001 implemented Five failed logins lock the account.");
    }
}

#[test]
fn a_lesser_change_warns_and_a_formatter_changes_nothing() {
    let repo = generated();
    let formatted = repo.read(PRD).replace("\n- ", "\n* ").replace("must stop", "must\nstop");
    repo.write(PRD, format!("\u{feff}{}", formatted.replace('\n', "\r\n")));
    assert_eq!(gate_codes(&repo), ["incomplete-scope"]);
    repo.edit(PRD, "Guessing", "Brute force");
    assert_eq!(gate_codes(&repo), ["incomplete-scope", "prd-changed"]);
    regenerate(&repo).says("the criteria are as they were");
    assert_eq!(gate_codes(&repo), ["incomplete-scope"]);
}

#[test]
fn rewording_resets_a_row_and_no_id_is_used_twice() {
    let repo = generated();
    repo.edit(PRD, "Five failed", "Three failed").edit(PRD, SECOND, "");
    let before = repo.read(SPEC);
    repo.accord("spec generate account-lockout --dry-run").ok().says("+| AC-001 | Three failed");
    assert_eq!(repo.read(SPEC), before);
    regenerate(&repo).says("reset AC-001; removed AC-002");
    assert!(!repo.read(SPEC).contains("Five") && !repo.read(SPEC).contains(EVIDENCE));

    repo.edit(PRD, "- Three", "- An admin can unlock it.\n- Three");
    regenerate(&repo).says("added AC-003");
    assert_eq!(
        rows(&repo),
        [
            "AC-001 not-implemented Three failed logins lock the account.",
            "AC-003 not-implemented An admin can unlock it."
        ]
    );
}

#[test]
fn what_a_person_wrote_stays() {
    let repo = generated();
    let own = "```gherkin\n  Scenario: AC-001 Locks\n    Given four failures\n    When a fifth follows\n    Then it is locked\n\n  Scenario: AC-007 Logged\n    Then it is logged\n```\n\n## Files";
    repo.edit(SPEC, "## Files", own);
    repo.edit(SPEC, "| AC-002", "| AC-007 | Each lock is logged. | in-progress | | |\n| AC-002");
    repo.edit(SPEC, "- No unlock e-mail.", "- No unlock e-mail.\n- No audit page.");
    repo.write(SPEC, repo.read(SPEC).replace('\n', "\r\n"));
    repo.edit(PRD, "Five failed", "Six failed")
        .edit(PRD, SECOND, "- An admin can unlock it.\n")
        .edit(PRD, "No unlock e-mail", "No captcha");
    regenerate(&repo).says("added AC-008; reset AC-001; removed AC-002");
    let spec = repo.read(SPEC);
    for kept in [
        "Given four failures",
        "Each lock is logged.",
        "Then it is logged",
        "No audit page.",
        "No captcha.",
    ] {
        assert!(spec.contains(kept), "{kept}: {spec}");
    }
    assert!(!spec.contains("e-mail") && !spec.replace("\r\n", "").contains('\n'), "{spec}");
}

#[test]
fn check_reports_drift_both_ways_and_the_gate_does_not() {
    let repo = generated();
    repo.accord("spec check").ok().never_says("not-in-");
    let spec = repo.read(SPEC);
    let (body, comment) = spec.split_once("<!-- accord:generated").unwrap();
    let body = body
        .replace("AC-002", "AC-005")
        .replace("A good login resets the count", "Each lock is logged");
    repo.write(SPEC, format!("{body}<!-- accord:generated{comment}"));
    let check = repo.accord("spec check --format json").ok();
    assert_eq!(check.codes("warning"), ["not-in-spec", "not-in-prd"]);
    assert_eq!(gate_codes(&repo), ["incomplete-scope"]);
    regenerate(&repo).says("added AC-002");
}

#[test]
fn removing_the_digest_does_not_freshen_a_spec() {
    let repo = generated();
    repo.commit("Describe");
    repo.git("branch -f main").ok();
    repo.edit(PRD, "Five failed", "Three failed");
    let spec: String =
        repo.read(SPEC).split_inclusive('\n').filter(|line| !line.starts_with("prd")).collect();
    repo.write(SPEC, spec).gate("").refuses("stale-spec");
}

#[test]
fn a_scaffolded_spec_follows_its_prd() {
    let repo = Sandbox::repo();
    repo.start_feature("work").finish_feature().gate("").passes("PASS");
    let prd = repo.git("ls-files wiki/plans").stdout.trim().to_owned();
    repo.edit(&prd, FIRST, &format!("{FIRST}{SECOND}")).gate("").refuses("stale-spec");
    regenerate(&repo).says("accord expect sync AUTH-0001");
}

#[test]
fn a_prd_with_nothing_to_derive_gives_a_refused_spec_and_never_empties_one() {
    let repo = generated();
    let spec = repo.read(SPEC);
    repo.write(PRD, "# Lockout\n\nSome thoughts.\n");
    repo.accord("spec generate account-lockout").exits(1).says("nothing to derive");
    assert_eq!(repo.read(SPEC), spec);
    repo.sh(&format!("rm {SPEC}")).ok();
    repo.accord("spec generate account-lockout").ok().says("nothing to derive");
    repo.gate("").refuses("placeholder");
    repo.accord("spec generate nothing").exits(2).says("no spec or PRD");
}

#[test]
fn a_persons_scenario_outlives_its_criterion_as_text() {
    let repo = Sandbox::repo();
    let prd = "wiki/plans/shelf-2026-01-31.md";
    repo.write(
        prd,
        "# Shelf\n\n## Acceptance criteria\n\n- It stands.\n- Books fit.\n- No wobble.\n",
    );
    repo.accord("spec generate shelf").ok();
    let spec = "wiki/specs/shelf.md";
    let own = "```gherkin\nScenario: AC-002 Atlas\n  Then it fits upright\n```\n\n## Files";
    repo.edit(spec, "## Files", own);
    repo.edit(prd, "- Books fit.\n- No wobble.\n", "");
    repo.accord("spec generate shelf").ok().says("removed AC-002, AC-003");
    assert!(repo.read(spec).contains("it fits upright") && !repo.read(spec).contains("wobble"));
    repo.accord("spec check shelf").ok().never_says("AC-002");
    repo.accord("spec generate shelf").ok().says("up to date");
}
