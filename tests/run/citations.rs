//! No agent swaps a criterion's evidence for something easier, and a stuck run has ways out.

use super::contract::{approve, drafted};
use super::scripted;
use crate::sandbox::Sandbox;

const RUN: &str = "run account-lockout --max-iterations 1";
const LOCKS: &str = "echo five >lock.txt";
const UNLOCKS: &str = "echo five >lock.txt; touch unlock.txt";

fn cite(id: &str, evidence: &str) -> String {
    format!("accord spec set account-lockout {id} implemented --evidence {evidence}")
}

#[test]
fn a_cited_check_stays_cited_until_a_person_takes_it_off() {
    for easier in ["lock.txt", "check:locks"] {
        let repo = drafted(&format!("builder-*) {LOCKS}; {} ;;", cite("AC-002", easier)), "");
        let run = approve(&repo).driven(RUN).says("AC-002 must go on citing check:unlocks");
        assert_eq!(run.json()["status"], "escalated");
        let work = run.worktree(&repo);
        for evidence in ["check:unlocks", easier] {
            work.sh(&cite("AC-002", evidence)).ok();
            repo.driven("resume account-lockout-1");
        }
        let run = repo.driven("resume account-lockout-1").stops("awaiting_approval", 3);
        assert_eq!(run.json()["unproven"], serde_json::json!([]));
    }
}

#[test]
fn the_test_writer_keeps_the_approved_checks_and_the_builder_keeps_the_test_writers() {
    let repo = drafted(&format!("test-writer-*) {} ;;", cite("AC-002", "check:locks")), "");
    approve(&repo).driven(RUN).says("AC-002 must go on citing check:unlocks");
    assert!(!repo.noted("calls").contains("builder"));

    let check = cite("AC-001", "check:locks");
    let file = cite("AC-001", "lock.txt");
    let repo = scripted(&format!("test-writer-*) {check} ;;\nbuilder-*) {LOCKS}; {file} ;;"), "");
    let run = approve(repo.start_feature("feature")).driven(RUN).says("citing check:locks");
    assert_eq!(run.json()["status"], "escalated");
}

#[test]
fn a_criterion_that_rests_on_the_builders_file_is_pointed_out() {
    let repo = scripted(&format!("builder-*) {LOCKS}; {} ;;", cite("AC-001", "lock.txt")), "");
    approve(repo.start_feature("feature"));
    for (flags, exit) in [("", 3), ("--autonomous", 0)] {
        let run = repo.accord(&format!("{RUN} {flags}")).exits(exit);
        assert!(run.stdout.contains("shows AC-001; an agent cited only lock.txt"), "{run:#?}");
        repo.accord("decide account-lockout-1 reject");
    }
}

#[test]
fn the_waiver_that_an_incomplete_run_offers_works_from_the_users_checkout() {
    let repo = drafted(&format!("builder-*) {LOCKS} ;;"), "");
    let run = approve(&repo).accord(RUN).says("Run these commands in the worktree");
    let offer = run.stdout.lines().find_map(|it| it.strip_prefix("To go on without a criterion: "));
    repo.sh(&offer.unwrap().replace("TEXT", "'Support unlocks by hand'")).ok();
    repo.driven("resume account-lockout-1").stops("awaiting_approval", 3);
}

#[test]
fn commands_that_the_protected_branch_lacks_are_named_at_the_start() {
    let repo = drafted(&format!("builder-*) {UNLOCKS} ;;"), "");
    approve(&repo).accord(RUN).exits(3).never_says("accord allow");
    repo.accord("decide account-lockout-1 reject").exits(1);
    let more =
        "[checks.lint]\ncommand = \"true\"\n[proof]\ncommand = \"true\"\njunit = \"out.xml\"\n";
    repo.write("accord.toml", repo.read("accord.toml") + more);
    repo.accord(RUN).says("takes check:lint, `proof.command` from").says("accord allow");
}

/// A run whose `check:unlocks` fails in the first round only.
fn stuck(arms: &str) -> Sandbox {
    let arms = format!("{arms}\nbuilder-1) {LOCKS} ;;\nbuilder-*) {UNLOCKS} ;;");
    let repo = drafted(&arms, "[human.checks]\nask = \"always\"");
    approve(&repo).driven("run account-lockout").stops("waiting", 3);
    repo.sibling("notes").write("calls", "");
    repo
}

#[test]
fn a_wrong_test_goes_back_to_the_test_writer() {
    let repo = stuck("");
    repo.driven("decide account-lockout-1 test-is-wrong --comment 'Wrong file'")
        .stops("awaiting_approval", 3);
    assert_eq!(repo.noted("calls"), "test-writer-1\nbuilder-2\nreviewer-2\n");
    assert!(repo.noted("test-writer-1").contains("Wrong file"));
}

#[test]
fn a_skipped_check_leaves_its_criterion_to_be_covered() {
    let repo = stuck("");
    repo.accord("decide account-lockout-1 skip --check locks").exits(1).says("no failing check");
    repo.driven("decide account-lockout-1 skip --check unlocks").stops("awaiting_approval", 3);
    assert_eq!(repo.noted("calls"), "reviewer-1\nbuilder-2\nreviewer-2\n");
    repo.accord("log account-lockout-1").says("went on without check:unlocks");
}

#[test]
fn a_rework_waits_for_the_person_even_if_its_contract_is_the_approved_one() {
    let repo = stuck(
        r#"architect-*) printf '\n## Open questions\n\n- Who unlocks?\n' >>"$ACCORD_SPEC" ;;"#,
    );
    let waits = |line: &str| {
        let run = repo.driven(line).stops("waiting", 3);
        assert_eq!(run.json()["waiting_for"]["open_questions"][0]["text"], "Who unlocks?");
    };
    waits("decide account-lockout-1 back-to-spec --comment 'Say who'");
    assert!(repo.noted("architect-1").contains("Say who"));
    waits("resume account-lockout-1");
    repo.accord("spec show account-lockout").says("pending_review");
    waits("decide account-lockout-1 return --comment Again");
    assert_eq!(repo.noted("calls"), "architect-1\narchitect-2\n");
    repo.driven("decide account-lockout-1 approve").stops("awaiting_approval", 3);
    waits("redo account-lockout-1 spec");
    repo.driven("decide account-lockout-1 approve").stops("awaiting_approval", 3);
}
