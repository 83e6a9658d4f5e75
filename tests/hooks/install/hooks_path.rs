//! `core.hooksPath`.

use super::{
    REFUSAL, assert_gated, assert_up_to_date, files, has_config_hooks, script, with_origin,
};

#[test]
fn a_shared_folder_is_never_written_and_its_hooks_still_run() {
    for scope in ["--global", "--local"] {
        let repo = with_origin();
        let home = repo.sibling("home");
        script(&home, "hooks/pre-commit", "echo scanning");
        script(&home, "hooks/pre-push", "echo \"to $1: $(cat)\"");
        repo.git(&format!("config {scope} core.hooksPath '~/hooks'")).ok();
        let before = (files(&home, "."), repo.read(".git/config"));
        repo.accord("hooks install").ok().says("leaves untouched");
        assert_eq!(files(&home, "."), before.0);
        repo.commit("More").says("scanning");
        repo.git("push origin feature").ok().says("to origin: refs/heads/feature");
        repo.git("reset -q --hard origin/main").ok();
        assert_gated(&repo);
        assert_up_to_date(&repo);
        repo.accord("hooks uninstall").ok();
        assert_eq!((files(&home, "."), repo.read(".git/config")), before);
        assert!(!repo.exists(".git/accord-hooks") && !repo.exists(".git/accord-hooks-path"));
    }
}

#[test]
fn a_change_that_deletes_the_tracked_folder_is_still_judged() {
    let repo = with_origin();
    script(&repo, "githooks/pre-commit", "echo linting");
    repo.git("config core.hooksPath githooks").ok();
    repo.commit("Add hooks");
    repo.accord("hooks install").ok();
    repo.assert_clean();
    repo.commit("More").says("linting");
    repo.sh("git switch -q feature && git rebase -q main && git rm -qr githooks").ok();
    repo.commit("Drop the hooks");
    repo.git("switch -q main").ok();
    repo.git("merge feature").fails().says(REFUSAL);
}

#[test]
fn a_relative_folder_means_each_work_trees_own_even_if_it_is_missing() {
    let repo = with_origin();
    repo.git("config core.hooksPath githooks").ok();
    repo.git("worktree add -q -b other ../other").ok();
    let other = repo.sibling("other");
    other.sibling("other/deep").accord("hooks install").ok();
    script(&other, "githooks/pre-commit", "echo linting");
    other.commit("Add hooks").says("linting");
    assert_gated(&other);
    assert_gated(&repo);
    repo.commit("More").never_says("linting");
    assert_up_to_date(&repo);
}

#[test]
fn a_hooks_folder_that_links_into_the_work_tree_is_not_written() {
    let repo = with_origin();
    script(&repo, "githooks/pre-push", "echo linting");
    repo.sh("rm -r .git/hooks && ln -s ../githooks .git/hooks").ok();
    let before = files(&repo, "githooks");
    repo.accord("hooks install").ok();
    assert_eq!(files(&repo, "githooks"), before);
    repo.git("push origin feature").ok().says("linting");
    assert_gated(&repo);
    assert_up_to_date(&repo);
}

#[test]
fn a_changed_setting_is_followed_at_once() {
    let repo = with_origin();
    let home = repo.sibling("home");
    repo.git("config --global core.hooksPath '~/old'").ok();
    repo.accord("hooks install").ok();
    for (scope, folder) in [("--global", "new"), ("--local", "newer")] {
        repo.git("switch -q feature").ok();
        script(&home, &format!("{folder}/post-checkout"), &format!("echo {folder} scanner"));
        repo.git(&format!("config {scope} core.hooksPath '~/{folder}'")).ok();
        repo.git("switch -q main").ok().says(&format!("{folder} scanner"));
        assert_gated(&repo);
        assert_up_to_date(&repo);
    }
}

#[test]
fn a_setting_that_is_included_later_is_outranked_by_installing_again() {
    let repo = with_origin().without_config_hooks();
    repo.git("config core.hooksPath githooks").ok();
    repo.accord("hooks install").ok();
    script(&repo, "team/pre-push", "echo team scanner");
    repo.write("team.config", "[core]\nhooksPath = team\n");
    repo.git("config --add include.path ../team.config").ok();
    repo.accord("hooks status").exits(1).says("displaced");
    repo.accord("hooks install").ok();
    repo.git("push origin feature").ok().says("team scanner");
    assert_gated(&repo);
}

#[test]
fn a_setting_that_the_user_dropped_is_not_brought_back() {
    let repo = with_origin();
    repo.git("config --global core.hooksPath '~/hooks'").ok();
    repo.git("config core.hooksPath githooks").ok();
    repo.accord("hooks install").ok();
    repo.git("config --unset core.hooksPath").ok();
    repo.accord("hooks install").ok();
    repo.accord("hooks uninstall").ok();
    repo.git("config --local core.hooksPath").exits(1);
}

#[test]
fn one_work_trees_own_setting_is_named_and_not_spread_to_the_others() {
    let repo = with_origin();
    repo.git("config extensions.worktreeConfig true").ok();
    repo.git("config --worktree core.hooksPath mine").ok();
    if has_config_hooks(&repo) {
        repo.accord("hooks install").ok();
        assert_gated(&repo);
    } else {
        repo.accord("hooks install").exits(2).says("for this worktree alone");
    }
    repo.git("config --local --includes core.hooksPath").exits(1);
}

#[test]
fn hooks_that_other_tools_put_in_our_folder_are_never_lost() {
    let repo = with_origin().without_config_hooks();
    repo.git("config core.hooksPath githooks").ok();
    repo.accord("hooks install").ok();
    script(&repo, ".git/accord-hooks-path/post-commit", "echo theirs");
    repo.accord("hooks install").ok();
    repo.commit("More").says("theirs");
    script(&repo, ".git/accord-hooks-path/pre-push", "echo theirs");
    repo.accord("hooks status").exits(1).says("another hook");
    repo.accord("hooks install").exits(2).says("move it to githooks");
    repo.accord("hooks uninstall").ok().says("not accord's");
    assert_eq!(files(&repo, ".git/accord-hooks-path").len(), 3);
}
