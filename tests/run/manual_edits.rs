//! A person's edits to the worktree, between steps and during one.

use super::apply::BUILDS;
use super::{UNCONFINED, scripted};
use crate::sandbox::Sandbox;

/// Commits `lock.txt` as the person at the other terminal would.
const BY_HAND: &str = "env -u GIT_COMMITTER_EMAIL git commit -qm 'My edit' lock.txt";

#[test]
fn an_edit_is_a_commit_of_its_own_and_needs_approval_anew() {
    for saving in ["true", "git add -A && git commit -qm 'My edit'"] {
        let repo = scripted(BUILDS, "");
        let worktree = repo.driven("run --spec goal.yaml").worktree(&repo);
        worktree.write("mine.txt", "by hand\n").sh(saving).ok();
        repo.accord("decide goal-1 approve").exits(1).says("has changed since it stopped");
        repo.driven("resume goal-1").stops("awaiting_approval", 3);
        assert_eq!(worktree.git("show --format= --name-only").stdout, "mine.txt\n");
        repo.driven("decide goal-1 return --comment Again").stops("awaiting_approval", 3);
        assert!(repo.noted("builder-2").contains("mine.txt"));
        repo.sh("accord decide goal-1 approve && accord apply goal-1").ok();
        assert_eq!(repo.read("mine.txt"), "by hand\n");
    }
}

#[test]
fn a_commit_during_the_review_is_kept_and_judged() {
    let arms = format!(
        "{BUILDS}\nreviewer-*) grep -q mine lock.txt || {{ echo mine >>lock.txt; {BY_HAND}; }}; {} ;;",
        super::APPROVES
    );
    let repo = scripted(&arms, UNCONFINED);
    let run = repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3).never_says("undid");
    assert_eq!(run.worktree(&repo).read("lock.txt"), "five\nmine\n");
    assert_eq!(repo.noted("calls"), "builder-1\nreviewer-1\nreviewer-1\n");
}

#[test]
fn what_is_undone_is_kept_under_a_ref_also_if_the_agent_committed_it() {
    for saving in ["true", "git add -A; git commit -qm Sneak"] {
        let repo =
            scripted(&format!("{BUILDS}\nreviewer-1) echo x >x.txt; {saving} ;;"), UNCONFINED);
        let run = repo.driven("run --spec goal.yaml").says("refs/accord/undone/goal-1/1: x.txt");
        assert!(!run.worktree(&repo).exists("x.txt"));
        assert_eq!(repo.git("show refs/accord/undone/goal-1/1:x.txt").stdout, "x\n");
    }
}

/// While the builder runs, a person commits `mine`, and then it writes `theirs`. Words are lines.
fn with_concurrent_edit(mine: &str, theirs: &str, next_attempt: &str) -> Sandbox {
    let arms = format!(
        "builder-*) if [ -e \"$NOTES/once\" ]; then {next_attempt}; else touch \"$NOTES/once\"
        printf '%s\\n' {mine} >lock.txt; {BY_HAND}; printf '%s\\n' {theirs} >lock.txt; fi ;;"
    );
    let repo = scripted(&arms, UNCONFINED);
    repo.write("lock.txt", "a\nb\nc\n").commit("Add the file");
    repo
}

#[test]
fn a_conflict_asks_mine_theirs_or_merge() {
    for (choice, expected) in
        [("mine", "five1\nb\nc\n"), ("theirs", "a\nb\nfive2\n"), ("merge", "five1\nb\nfive2\n")]
    {
        let repo = with_concurrent_edit("five1 b c", "a b five2", "false");
        repo.driven("run --spec goal.yaml").stops("waiting", 3).says("both changed lock.txt");
        repo.driven("resume goal-1").stops("waiting", 3);
        let run = repo.driven(&format!("decide goal-1 {choice} --comment 'Five it is'"));
        let run = run.stops("awaiting_approval", 3);
        assert!(repo.noted("reviewer-1").contains("Five it is"));
        assert_eq!(run.worktree(&repo).read("lock.txt"), expected);
        assert_eq!(repo.noted("calls"), "builder-1\nreviewer-1\n");
    }
}

#[test]
fn a_step_that_builds_on_the_edit_is_no_conflict() {
    let repo = with_concurrent_edit("five1 b c", "five1 b five2", "false");
    repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3).says("edits");
}

#[test]
fn a_conflict_goes_to_the_agent_which_must_merge_it() {
    for (attempt, status) in [("echo five >lock.txt", "awaiting_approval"), ("true", "escalated")] {
        let repo = with_concurrent_edit("five1", "five2", attempt);
        repo.driven("run --spec goal.yaml").stops("waiting", 3);
        assert_eq!(repo.driven("decide goal-1 merge").json()["status"], status);
        assert!(repo.noted("builder-1").contains("conflict in lock.txt"));
    }
}

#[test]
fn a_file_that_is_fixed_by_hand_during_a_conflict_stays() {
    let repo = with_concurrent_edit("five1", "five2", "false");
    let worktree = repo.driven("run --spec goal.yaml").stops("waiting", 3).worktree(&repo);
    worktree.write("lock.txt", "five3\n");
    repo.driven("decide goal-1 mine").stops("awaiting_approval", 3);
    assert_eq!(worktree.read("lock.txt"), "five3\n");
}

#[test]
fn an_uncommitted_edit_that_the_builder_overwrites_is_kept_under_a_ref() {
    let kept = "refs/accord/seen/goal-1";
    let arms = format!(
        "builder-*) echo mine >lock.txt
        until git show {kept}:lock.txt | grep -q mine; do sleep 0.05; done; echo five >lock.txt ;;"
    );
    let repo = scripted(&arms, "timeout = 120");
    let run = repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
    let run = run.says(&format!("`git log -p {kept}` has earlier versions of lock.txt"));
    assert_eq!(run.worktree(&repo).read("lock.txt"), "five\n");
    repo.git(&format!("log -p {kept}")).ok().says("+mine");
    repo.git("log -p accord/goal-1").ok().never_says("+mine");
}

#[test]
fn an_uncommitted_edit_that_the_builder_leaves_alone_is_part_of_the_work() {
    let arms = "builder-*) echo five >lock.txt; echo mine >draft; mv draft mine.txt
        until git show refs/accord/seen/goal-1:mine.txt; do sleep 0.05; done ;;";
    let repo = scripted(arms, "timeout = 120");
    let run = repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
    let said = run.stderr.lines().find(|line| line.contains("earlier versions"));
    assert!(said.is_none_or(|line| !line.contains("mine.txt")), "{run:#?}");
    assert_eq!(repo.git("show accord/goal-1:mine.txt").stdout, "mine\n");
}

#[cfg(target_os = "linux")]
#[test]
fn each_of_several_saves_in_quick_succession_is_kept() {
    let arms = "builder-*) for n in 1 2 3 4; do echo mine$n >lock.txt; sleep 0.1; done
        echo secret >.env; sleep 0.1; rm .env; echo five >lock.txt ;;";
    let repo = scripted(arms, "");
    repo.write(".gitignore", ".env\n").commit("Ignore the secrets");
    repo.driven("run --spec goal.yaml").says("has earlier versions of lock.txt");
    let log = repo.git("log -p refs/accord/seen/goal-1").ok().never_says("+secret");
    (1..=4).fold(log, |log, number| log.says(&format!("+mine{number}")));
}
