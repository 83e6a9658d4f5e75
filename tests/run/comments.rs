//! What a person says reaches an agent, or they are told that it will not. No decision is forgotten.

use super::apply::{BUILDS, RUN};
use super::scripted;

const FAILS: &str = "builder-*) echo four >lock.txt ;;";
const ALWAYS_ASKS: &str = "[human.checks]\nask = 'always'";

#[test]
fn a_comment_with_more_budget_reaches_the_next_agent() {
    let builds = r#"builder-*) echo five >lock.txt; echo '{"cost_usd": 2}' ;;"#;
    let repo = scripted(builds, "[budget.run]\ncost_usd = 1.0");
    repo.driven("run --spec goal.yaml").stops("waiting", 3);
    repo.driven("decide goal-1 add-budget --comment 'Be brief'").stops("awaiting_approval", 3);
    assert!(repo.noted("reviewer-1").contains("Be brief"));
}

#[test]
fn a_comment_with_a_fix_by_hand_reaches_the_next_agent() {
    let repo = scripted(FAILS, ALWAYS_ASKS);
    repo.driven("run --spec goal.yaml").stops("waiting", 3);
    repo.driven("decide goal-1 fix-by-hand --comment 'It was a typo'").stops("waiting", 3);
    repo.driven("log goal-1")
        .says("paused to fix it by hand")
        .worktree(&repo)
        .write("lock.txt", "five\n");
    repo.driven("resume goal-1").stops("awaiting_approval", 3);
    assert!(repo.noted("reviewer-1").contains("It was a typo"));
}

#[test]
fn a_comment_after_changed_sources_reaches_the_next_agent() {
    let repo = scripted(BUILDS, "");
    repo.approved_feature().driven("run account-lockout").stops("awaiting_approval", 3);
    repo.sh("for prd in wiki/plans/*.md; do printf '\\n## Background\\n\\nBots try a lot.\\n' >>$prd; done").ok();
    repo.driven(&format!("resume {RUN}")).stops("waiting", 3);
    repo.driven(&format!("decide {RUN} continue --comment 'Mind the bots'")).exits(3);
    assert!(repo.noted("planner-1").contains("Mind the bots"));
}

#[test]
fn a_note_that_no_agent_will_read_is_said_to_be_so() {
    let repo = scripted(BUILDS, "");
    repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
    repo.accord("note goal-1 'Mind the logs'").ok().says("unless you return the code");
    repo.accord("resume goal-1").says("Notes that no agent reads").says("| Mind the logs");
    repo.accord("decide goal-1 return --comment Again --no-resume").ok();
    repo.accord("note goal-1 'And the clock'").ok().never_says("No agent");
    repo.accord("resume goal-1").exits(3).never_says("Notes that no agent reads");
    assert!(repo.noted("builder-2").contains("Mind the logs"));
}

#[test]
fn a_pause_that_was_asked_for_comes_after_the_answer() {
    let asks = r#"builder-2) grep -q Guests "$NOTES/$turn" || echo '{"question": "Who?"}' ;;"#;
    let repo = scripted(&format!("{asks}\n{BUILDS}"), "");
    repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
    repo.accord("note goal-1 --stop-after-step").ok();
    repo.driven("decide goal-1 return --comment Again").stops("waiting", 3).says("Who?");
    repo.driven("answer goal-1 Guests").stops("waiting", 3).says("it is paused");
    assert_eq!(repo.noted("calls").matches("builder-2").count(), 1);
    repo.driven("resume goal-1").stops("awaiting_approval", 3);
}

#[test]
fn a_skipped_check_stays_skipped_when_the_review_is_redone() {
    let repo = scripted(FAILS, "");
    repo.driven("run --spec goal.yaml --max-iterations 1").stops("escalated", 3);
    repo.driven("decide goal-1 skip").stops("awaiting_approval", 3);
    repo.driven("redo goal-1 review").stops("awaiting_approval", 3);
}

#[test]
fn a_switch_that_the_settings_overrule_is_refused() {
    let repo = scripted(FAILS, ALWAYS_ASKS);
    repo.driven("run --spec goal.yaml").stops("waiting", 3);
    repo.accord("note goal-1 --ask-on-failure off").exits(1).says("human.checks.ask");
}

#[test]
fn an_applied_result_is_remembered_after_a_redo() {
    let repo = scripted(BUILDS, "");
    repo.git("switch -qc work").ok();
    repo.approved_goal();
    repo.accord("apply goal-1").ok();
    repo.driven("redo goal-1 review").stops("awaiting_approval", 3);
    repo.accord("decide goal-1 reject").exits(1).says("An earlier result was applied to work");
}
