//! A person's decisions on a spec outlive a redo and the run's end.

use super::apply::{BUILDS, RUN, STRICT};
use super::architect::{DRAFT, QUESTIONS, WRITES, task};
use super::scripted;

#[test]
fn returns_and_their_copies_survive_a_redo() {
    let repo = task(
        &format!(r#"{WRITES}; wc -l <"$NOTES/calls" | sed 's/^/And call /' >>"$ACCORD_SPEC""#),
        "",
    );
    let work = repo.driven("run AUTH-0001").stops("waiting", 3).worktree(&repo);
    let redo =
        || repo.driven("redo auth-0001-1 spec").says("auth-0001-1").never_says("a person's edits");
    repo.driven("decide auth-0001-1 return --comment 'Say when'").stops("waiting", 3);
    redo().stops("waiting", 3);
    assert!(repo.noted("architect-2").contains("Say when"));
    repo.accord("spec return lockout --comment 'Say why'").ok();
    redo().stops("waiting", 3);
    assert!(repo.noted("architect-3").contains("Say why"));
    repo.driven("decide auth-0001-1 return --comment 'Say who'");
    assert_eq!(redo().json()["status"], "escalated");
    assert!(repo.noted("architect-3").contains("Say who"));
    repo.accord("spec log lockout").says("Say when").says("Say why").says("Say who");
    assert_eq!(work.git("ls-files wiki/specs").stdout.matches(".rejected.md").count(), 3);
}

#[test]
fn a_rejected_spec_that_is_redone_waits_for_another_decision() {
    let repo = task(WRITES, "");
    repo.driven("run AUTH-0001").stops("waiting", 3);
    for _ in 0..2 {
        let run = repo.driven("decide auth-0001-1 reject").stops("failed", 1);
        assert!(run.json()["reason"].as_str().unwrap().ends_with("rejected the spec"));
        repo.driven("redo auth-0001-1 spec").stops("waiting", 3);
    }
    let run = repo.driven("decide auth-0001-1 approve").stops("awaiting_approval", 3);
    run.worktree(&repo).gate("").passes("PASS");
}

#[test]
fn an_answer_given_with_an_approval_is_a_rule_that_the_builder_can_follow() {
    let repo = task(WRITES, "");
    repo.sibling("notes").write("draft", [DRAFT, QUESTIONS].concat());
    repo.driven("run AUTH-0001").stops("waiting", 3);
    repo.driven("decide auth-0001-1 approve --answer 3=not-in-this-task").exits(3);
    let prompt = repo.noted("builder-1");
    assert!(prompt.contains("Build and test nothing for it") && !prompt.contains("non-goal"));
}

#[test]
fn an_approval_given_after_an_autonomous_run_is_delivered_and_no_edit_with_it() {
    let repo = task(WRITES, STRICT);
    let work = repo.driven("run AUTH-0001 --autonomous").stops("success", 0).worktree(&repo);
    repo.accord("apply auth-0001-1").exits(1).says("accord spec approve lockout");
    repo.accord("spec approve lockout").ok().says("accord apply auth-0001-1");
    work.write("lock.txt", "six\n");
    repo.accord("apply auth-0001-1").ok().says("Kept the worktree");
    assert_eq!(repo.read("lock.txt"), "five\n");
    repo.gate("--all").passes("PASS");
}

#[test]
fn so_is_one_given_in_the_users_own_checkout() {
    let repo = scripted(BUILDS, STRICT);
    repo.start_feature("feature");
    repo.accord("spec set account-lockout AC-001 not-implemented --evidence check:locks").ok();
    repo.commit("Cite the check");
    repo.sh("git reset -q main; git switch -q main").ok();
    repo.driven("run account-lockout --autonomous").stops("success", 0);
    repo.accord(&format!("apply {RUN}")).exits(1).says("approval-missing");
    repo.accord("spec approve account-lockout").ok();
    repo.accord(&format!("apply {RUN}")).ok().says("Removed the worktree");
    repo.assert_clean();
}
