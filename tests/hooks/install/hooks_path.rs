//! `core.hooksPath`.

use super::{REFUSAL, assert_gated, assert_settled, files, script, shop};

#[test]
fn a_shared_folder_is_never_written_and_its_hooks_still_run() {
    for scope in ["--global", "--local"] {
        let repo = shop();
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
        assert_settled(&repo);
        repo.accord("hooks uninstall").ok();
        assert_eq!((files(&home, "."), repo.read(".git/config")), before);
        assert!(!repo.exists(".git/accord-hooks"));
    }
}

#[test]
fn a_change_that_deletes_the_tracked_folder_is_still_judged() {
    let repo = shop();
    script(&repo, "githooks/pre-commit", "echo linting");
    repo.git("config core.hooksPath githooks").ok();
    repo.commit("Add hooks");
    repo.accord("hooks install").ok();
    assert_eq!(repo.git("status --porcelain").ok().stdout, "");
    repo.commit("More").says("linting");
    repo.sh("git switch -q feature && git rebase -q main && git rm -qr githooks").ok();
    repo.commit("Drop the hooks");
    repo.git("switch -q main").ok();
    repo.git("merge feature").fails().says(REFUSAL);
}

#[test]
fn a_relative_folder_means_each_work_trees_own_even_if_it_is_missing() {
    let repo = shop();
    repo.git("config core.hooksPath githooks").ok();
    repo.git("worktree add -q -b other ../other").ok();
    let other = repo.sibling("other");
    other.sibling("other/deep").accord("hooks install").ok();
    script(&other, "githooks/pre-commit", "echo linting");
    other.commit("Add hooks").says("linting");
    assert_gated(&other);
    assert_gated(&repo);
    repo.commit("More").never_says("linting");
    assert_settled(&repo);
}

#[test]
fn a_hooks_folder_that_links_into_the_work_tree_is_not_written() {
    let repo = shop();
    script(&repo, "githooks/pre-push", "echo linting");
    repo.sh("rm -r .git/hooks && ln -s ../githooks .git/hooks").ok();
    let before = files(&repo, "githooks");
    repo.accord("hooks install").ok();
    assert_eq!(files(&repo, "githooks"), before);
    repo.git("push origin feature").ok().says("linting");
    assert_gated(&repo);
    assert_settled(&repo);
}

#[test]
fn installing_again_follows_a_changed_global_folder_and_a_moved_repository() {
    let repo = shop();
    repo.git("config --global core.hooksPath '~/old'").ok();
    repo.accord("hooks install").ok();
    script(&repo.sibling("home"), "new/pre-push", "echo new scanner");
    repo.git("config --global core.hooksPath '~/new'").ok();
    let moved = repo.sibling("moved");
    std::fs::rename(&repo.dir, &moved.dir).unwrap();
    moved.accord("hooks status").exits(1).says("core.hooksPath");
    moved.accord("hooks install").ok();
    moved.git("push origin feature").ok().says("new scanner");
    assert_gated(&moved);
}

#[test]
fn a_setting_that_the_user_dropped_is_not_brought_back() {
    let repo = shop();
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
    let repo = shop();
    repo.git("config extensions.worktreeConfig true").ok();
    repo.git("config --worktree core.hooksPath mine").ok();
    let before = repo.read(".git/config");
    repo.accord("hooks install").exits(2).says("for this worktree alone");
    assert_eq!(repo.read(".git/config"), before);
}

#[test]
fn hooks_that_other_tools_put_in_our_folder_are_never_lost() {
    let repo = shop();
    repo.git("config core.hooksPath githooks").ok();
    repo.accord("hooks install").ok();
    script(&repo, ".git/accord-hooks/post-commit", "echo theirs");
    repo.accord("hooks install").ok();
    repo.commit("More").says("theirs");
    script(&repo, ".git/accord-hooks/pre-push", "echo theirs");
    repo.accord("hooks status").exits(1).says("another hook");
    repo.accord("hooks install").exits(2).says("move it to githooks");
    repo.accord("hooks uninstall").ok().says("not accord's");
    assert_eq!(files(&repo, ".git/accord-hooks").len(), 3);
}
