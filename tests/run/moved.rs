//! Runs in a repository that was moved or copied while they waited.

use super::apply::{BUILDS, RUN};
use super::scripted;

#[test]
fn a_run_goes_on_with_its_worktree_after_a_move() {
    for (settings, mending) in [
        ("", "true"),
        ("", "git worktree repair"),
        ("", "git init -q ../../work"),
        ("worktrees = '.runs'", "true"),
        ("worktrees = '../runs'", "true"),
    ] {
        let old = scripted(BUILDS, settings);
        old.write(".git/info/exclude", ".runs\n").approved_feature();
        let worktree = old.driven("run account-lockout").exits(3).worktree(&old);
        worktree.write("mine.txt", "by hand\n");
        old.sh("mkdir ../far && mv ../work ../far/shop").ok();
        let repo = old.sibling("far/shop");
        repo.sh(mending).ok();
        repo.driven(&format!("resume {RUN}")).stops("awaiting_approval", 3);
        repo.driven(&format!("decide {RUN} approve")).stops("success", 0);
        repo.accord(&format!("apply {RUN}")).ok().says("Removed");
        assert_eq!(repo.read("lock.txt") + &repo.read("mine.txt"), "five\nby hand\n");
        assert_eq!(repo.git("worktree list").stdout.lines().count(), 1, "{settings} {mending}");
    }
}

#[test]
fn the_goal_file_is_read_again_from_the_new_place() {
    let old = scripted("", "");
    old.driven("run --spec goal.yaml --max-iterations 1").exits(3);
    old.driven("decide goal-1 back-to-spec --comment Wrong").exits(3);
    old.sh("mv ../work ../shop").ok();
    let repo = old.sibling("shop");
    repo.write("goal.yaml", "goal: Nothing more\n");
    repo.driven("resume goal-1").stops("awaiting_approval", 3);
}

#[test]
fn a_copy_gets_a_worktree_of_its_own() {
    let original = scripted("builder-*) echo five $ACCORD_ITERATION >lock.txt ;;", "");
    let worktree = original.driven("run --spec goal.yaml").exits(3).worktree(&original);
    original.sh("cp -R . ../copy").ok();
    let copy = original.sibling("copy");
    let again = copy.driven("decide goal-1 return --comment Again").stops("awaiting_approval", 3);
    assert_ne!(again.worktree(&copy).dir, worktree.dir);
    for (repo, built) in [(copy, "five 2\n"), (original, "five 1\n")] {
        repo.sh("accord decide goal-1 approve && accord apply goal-1").ok();
        assert_eq!(repo.read("lock.txt"), built);
    }
}
