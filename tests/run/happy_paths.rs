//! A run from each kind of start to success: a goal file, a spec and a task.

use super::scripted;

const BUILDS: &str = "builder-1) echo four >lock.txt ;;\nbuilder-*) echo five >lock.txt ;;";

#[test]
fn a_goal_file_is_built_until_its_checks_pass() {
    let repo = scripted(BUILDS, "");
    let run = repo
        .driven("run --spec goal.yaml")
        .stops("awaiting_approval", 3)
        .says("[iteration 2/3] Builder");
    assert_eq!(repo.noted("calls"), "builder-1\nreviewer-1\nbuilder-2\nreviewer-2\n");
    assert!(repo.noted("builder-2").contains("Failing: locks"));
    repo.driven("decide goal-1 approve").stops("success", 0);
    assert_eq!(run.worktree(&repo).read("lock.txt"), "five\n");
    assert!(!repo.exists("lock.txt"));
}

#[test]
fn an_approved_spec_is_built_at_its_base() {
    let repo = scripted(BUILDS, "");
    repo.approved_feature();
    let run = repo.driven("run account-lockout").stops("awaiting_approval", 3);
    assert_eq!(run.json()["acceptanceCoverage"][0]["covered"], true);
    assert!(repo.noted("calls").starts_with("planner-1\ntest-writer-1\nbuilder-1\n"));
    let first = repo.git("rev-list --reverse main..accord/account-lockout-1").stdout;
    assert_eq!(repo.rev(&format!("{}^", first.lines().next().unwrap())), repo.rev("main"));
}

#[test]
fn a_task_gets_a_spec_that_waits_for_a_person() {
    let spec = "mkdir -p wiki/specs; printf -- '---\\ntask: AUTH-0001\\nbase_sha: \"%s\"\\n---\\n## Acceptance Contract\\n\\n\
        | ID | Requirement | Status | Evidence |\\n|-|-|-|-|\\n| AC-001 | It locks. | | check:locks |\\n\\n\
        Scenario: AC-001 Locks\\nThen it locks\\n' $(git rev-parse main) >wiki/specs/lockout.md";
    let repo = scripted(&format!("architect-*) {spec} ;;\n{BUILDS}"), "");
    repo.accord("new Lockout --task AUTH-0001 --level L2 --wish 'No guessing'").ok();
    repo.driven("run AUTH-0001").stops("waiting", 3);
    assert!(repo.noted("architect-1").contains("No guessing"));
    repo.driven("resume auth-0001-1").stops("waiting", 3);
    repo.driven("decide auth-0001-1 approve --comment 'Log each lock'")
        .stops("awaiting_approval", 3);
    assert!(repo.noted("builder-1").contains("Log each lock"));
}
