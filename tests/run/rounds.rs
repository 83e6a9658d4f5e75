//! The loop's rules: rounds, failing checks, budgets, and runs with nobody to ask.

use super::scripted;
use crate::sandbox::{Run, Sandbox};

const RUN: &str = "run --spec goal.yaml";
const BUILDS: &str = "builder-*) echo five >lock.txt ;;";
const STUCK: &str = "builder-*) echo four >lock.txt; echo 'I see no way' ;;";

/// Its check says what it found.
fn looping(arms: &str, settings: &str) -> Sandbox {
    let repo = scripted(arms, settings);
    repo.edit(
        "goal.yaml",
        "grep -q five {target_file} /dev/null",
        "sed 's/^/found /' lock.txt; grep -q five lock.txt",
    );
    repo
}

fn choices(run: &Run) -> Vec<String> {
    let offered = run.json()["choices"].as_array().unwrap().clone();
    offered.iter().map(|offer| offer["choice"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn failing_output_and_the_review_reach_the_next_builder() {
    let review = r#"reviewer-1) echo '{"verdict": "REQUEST_CHANGES", "reason": "Count again", "cost_usd": 0.5}' ;;"#;
    let repo = looping(&format!("builder-1) echo four >lock.txt ;;\n{BUILDS}\n{review}"), "");
    let run = repo.accord(RUN).exits(3).says("FAIL locks (").says("REQUEST_CHANGES: Count again");
    run.says("cost unknown").says("goal-1: awaiting_approval after 2 iterations, at least $0.50, ");
    let prompt = repo.noted("builder-2");
    assert!(prompt.contains("found four") && prompt.contains("Count again"));
}

#[test]
fn red_checks_outrank_the_reviewer_until_the_rounds_are_used() {
    let repo = looping(&format!("builder-[123]) echo $turn >lock.txt ;;\n{BUILDS}"), "");
    let run = repo.driven(RUN).stops("escalated", 3);
    assert_eq!(
        (&run.json()["iterations"], &run.json()["failed_step"]),
        (&3.into(), &"checks".into())
    );
    repo.accord("decide goal approve").exits(1).says("one-more-round");
    repo.driven("resume goal").stops("escalated", 3);
    repo.driven("decide goal one-more-round --hint 'Try five'").stops("awaiting_approval", 3);
    assert!(repo.noted("builder-4").contains("Try five"));
}

#[test]
fn a_garbled_review_is_no_approval() {
    let reviews = r#"reviewer-1) echo 'NOT APPROVED' ;;
reviewer-2) echo '{"verdict": "APPROVED"' ;;
reviewer-3) echo '{"verdict": "maybe"}' ;;"#;
    let run = looping(&format!("{BUILDS}\n{reviews}"), "").driven(RUN).stops("escalated", 3);
    assert_eq!(run.json()["failed_step"], "review");
}

#[test]
fn each_mode_asks_about_failing_checks_in_its_round() {
    for (mode, status, round) in
        [("always", "waiting", 1), ("repeat", "waiting", 2), ("exhausted", "escalated", 3)]
    {
        let repo = looping(STUCK, &format!("[human.checks]\nask = \"{mode}\""));
        let run = repo.driven(RUN).stops(status, 3);
        assert_eq!(run.json()["iterations"], round);
        assert_eq!(choices(&run)[1..5], ["test-is-wrong", "fix-by-hand", "skip", "back-to-spec"]);
        repo.accord("resume goal")
            .exits(3)
            .says("| I see no way")
            .says("| found four")
            .says("accord decide goal-1 skip");
    }
}

#[test]
fn a_check_that_does_not_start_is_fixed_in_the_goal_file() {
    for go_on in ["resume goal", "decide goal continue"] {
        let repo = looping(BUILDS, "");
        repo.edit("goal.yaml", "grep", "gerp").accord(RUN).exits(3).says("locks does not start");
        repo.driven("decide goal back-to-spec --comment 'A typo'").stops("waiting", 3);
        repo.edit("goal.yaml", "gerp", "grep").driven(go_on).stops("awaiting_approval", 3);
        assert_eq!(repo.noted("calls"), "builder-1\nreviewer-1\n");
    }
}

#[test]
fn all_of_a_long_output_can_be_read() {
    let repo = looping("builder-*) seq 9000 >lock.txt ;;", "[human.checks]\nask = \"always\"");
    let run = repo.accord(RUN).exits(3).says("found 9000");
    let file =
        run.stdout.split_once("the whole output is in ").unwrap().1.split_once("]\n").unwrap().0;
    assert!(repo.read(file).starts_with("found 1\n"));
}

#[test]
fn a_hint_or_a_wrong_test_goes_to_the_builder() {
    for choice in ["retry", "test-is-wrong"] {
        let repo = looping(&format!("builder-3) echo five >lock.txt ;;\n{STUCK}"), "");
        repo.driven(RUN).stops("waiting", 3);
        repo.driven(&format!("decide goal {choice} --comment 'Spell it out'"))
            .stops("awaiting_approval", 3);
        assert!(repo.noted("builder-3").contains("Spell it out"));
    }
}

#[test]
fn a_person_fixes_the_work_or_skips_the_check() {
    let repo = looping(STUCK, "");
    repo.driven(RUN).stops("waiting", 3).worktree(&repo).write("lock.txt", "five\n");
    repo.driven("decide goal fix-by-hand").stops("waiting", 3);
    assert_eq!(repo.driven("resume goal").stops("awaiting_approval", 3).json()["iterations"], 2);

    repo.driven(RUN).stops("waiting", 3);
    repo.accord("decide goal skip --check lock").exits(1).says("these fail: locks");
    repo.accord("decide goal skip")
        .exits(3)
        .says("Checks that were skipped")
        .says("awaiting_approval");
}

#[test]
fn code_is_returned_rejected_or_approved_as_it_stands() {
    let repo = looping(BUILDS, "");
    let worktree = repo.driven(RUN).worktree(&repo);
    repo.accord("decide goal return").exits(2).says("--comment");
    repo.driven("decide goal return --comment 'Name it'").stops("awaiting_approval", 3);
    assert!(repo.noted("builder-2").contains("Name it"));
    worktree.write("more.txt", "x");
    repo.accord("decide goal accept").exits(1).says("has changed");
    repo.driven("resume goal").stops("awaiting_approval", 3);
    repo.driven("decide goal Reject").stops("failed", 1);
    repo.accord("note goal late").exits(1).says("has ended");
}

#[test]
fn a_budget_that_is_used_up_waits_for_more() {
    let builds = r#"builder-*) echo five >lock.txt; echo '{"cost_usd": 2, "tokens": 200}' ;;"#;
    for budget in [
        "run]\ncost_usd = 1.5",
        "run]\ntokens = 150",
        "step]\ncost_usd = 1.5",
        "step]\ntokens = 150",
    ] {
        let repo = looping(builds, &format!("[budget.{budget}"));
        repo.driven(RUN).stops("waiting", 3).says("the budget is used up");
        repo.driven("resume goal").stops("waiting", 3);
        assert_eq!(repo.noted("calls"), "builder-1\n");
        repo.driven("decide goal add-budget").stops("awaiting_approval", 3);
    }
    looping(builds, "[budget.run]\ncost_usd = 3").driven(RUN).stops("awaiting_approval", 3);
}

#[test]
fn an_agent_is_stopped_when_the_time_is_up() {
    for scope in ["run", "step"] {
        let repo = looping("builder-*) sleep 600 ;;", &format!("[budget.{scope}]\nseconds = 1"));
        repo.driven(RUN).stops("waiting", 3).says("ran out of time");
        repo.accord("decide goal add-budget --cost=-1").exits(2);
        repo.driven("decide goal finish-incomplete").stops("incomplete_scope", 1);
    }
}

#[test]
fn an_approval_that_passes_by_itself_is_recorded_as_automatic() {
    for (settings, flag) in [("[human]\ncode = false", ""), ("", "--autonomous")] {
        let repo = looping(BUILDS, settings);
        repo.driven(&format!("{RUN} {flag}")).stops("success", 0);
        let trace = repo.driven("log goal").ok().json()["trace"].as_array().unwrap().clone();
        let decisions: Vec<_> =
            trace.iter().filter(|moment| moment["kind"] == "decision").collect();
        assert!(decisions.len() == 1 && decisions[0]["automatic"] == true, "{decisions:?}");
        assert!(!repo.exists("lock.txt"));
    }
}

#[test]
fn an_autonomous_dead_end_delivers_nothing() {
    let repo = looping(STUCK, "[human.checks]\nask = \"always\"");
    let run = repo.driven(&format!("{RUN} --autonomous --deliver pr")).stops("escalated", 1);
    assert_eq!(run.json()["iterations"], 3);
    assert!(choices(&run).is_empty() && run.json()["reason"].as_str().unwrap().contains("locks"));
    repo.accord("apply goal").exits(1);

    let repo = looping(r#"builder-*) echo '{"cost_usd": 2}' ;;"#, "[budget.run]\ncost_usd = 1");
    repo.driven(&format!("{RUN} --autonomous")).stops("failed", 1).says("budget");
}
