//! A repository that is moved or copied, with `core.hooksPath` set.

use super::{REFUSAL, assert_gated, assert_up_to_date, script, with_origin};

#[test]
fn the_gate_and_the_users_hooks_go_with_it() {
    for (setting, verb) in [("githooks", "mv"), ("~/githooks", "mv"), ("githooks", "cp -a")] {
        let repo = with_origin().without_config_hooks();
        for place in [&repo, &repo.sibling("home")] {
            script(place, "githooks/post-commit", "echo linting");
        }
        repo.commit("Add hooks");
        repo.sh("git push -q origin main && git switch -q feature && git rebase -q main").ok();
        repo.sh(&format!("git switch -q main && git config core.hooksPath '{setting}'")).ok();
        repo.accord("hooks install").ok();
        let moved = repo.sibling("moved [1] \"$here\" \\*").with_env("OLD", &repo.dir);
        moved
            .sh(&format!("{verb} \"$OLD\"/.git \"$OLD\"/* . && rm -rf \"$OLD\"/.git/accord*"))
            .ok();
        moved.git("merge feature").fails().says(REFUSAL);
        moved.git("worktree add -q -b other ../other").ok();
        for place in [&moved.sibling("other"), &moved] {
            assert_gated(place);
            place.commit("More").says("linting");
        }
        assert_up_to_date(&moved);
    }
}

#[test]
fn a_repaired_work_tree_runs_the_users_hooks_and_is_told_until_it_is_gated() {
    let repo = with_origin().without_config_hooks();
    script(&repo, "githooks/post-commit", "echo linting");
    repo.write("accord.toml", "").commit("Add hooks");
    repo.sh("git config core.hooksPath githooks && git worktree add -q -b other ../other").ok();
    repo.accord("hooks install").ok();
    let moved = repo.sibling("moved");
    let other = repo.sibling("other");
    std::fs::rename(&repo.dir, &moved.dir).unwrap();
    moved.git("worktree repair").ok();
    other.commit("More").says("linting");
    other.accord("status").says("the gate is off");
    moved.commit("More");
    other.accord("status").ok().never_says("the gate is off");
    other.git("update-ref refs/heads/main feature").fails().says(REFUSAL);
}

#[test]
fn a_moved_server_stays_gated() {
    let repo = with_origin();
    let origin = repo.sibling("origin");
    script(&repo.sibling("home"), "hooks/update", "echo theirs");
    origin.git("config core.hooksPath '~/hooks'").ok();
    origin.accord("hooks install --server").ok();
    repo.sh("mv ../origin ../elsewhere").ok();
    repo.git("push ../elsewhere feature:main").fails().says(REFUSAL);
    repo.git("push ../elsewhere feature").ok().says("theirs");
}
