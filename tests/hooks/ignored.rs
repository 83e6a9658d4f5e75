//! A change that brings a file which the user has, and ignores.

use crate::sandbox::Sandbox;

/// Ignored files that are in the way as a file, a link, a folder, and a file in a folder's place.
const OWN: &str = "echo mine >.env && chmod 600 .env && mkdir -p local/deep local/cache \
    && echo key >'local/deep/a key' && ln -s nowhere local/link && echo one >local/cache/one \
    && echo plain >local/folder && echo spared >local/spared";

fn own_files(repo: &Sandbox) -> String {
    let look = "ls -l .env | cut -c1-10 && readlink local/link \
        && cat .env 'local/deep/a key' local/cache/one local/folder local/spared";
    repo.sh(look).stdout
}

/// On `main`, with the user's own files as they were at first.
fn with_ignored_files(is_finished: bool, has_diverged: bool) -> (Sandbox, String) {
    let repo = Sandbox::repo();
    repo.write(".gitignore", ".env\n/local\n").commit("Ignore local files");
    for path in [".env", "local/deep/a key", "local/link", "local/cache", "local/folder/file"] {
        repo.write(path, "theirs\n");
    }
    repo.git("add -f .env local").ok();
    repo.start_feature("feature");
    if is_finished {
        repo.finish_feature();
    }
    repo.git("switch -q main").ok();
    if has_diverged {
        repo.write("NEWS", "news\n").commit("News");
    }
    repo.accord("hooks install").ok();
    repo.sh(OWN).ok();
    let before = own_files(&repo);
    assert_eq!(before.lines().count(), 7);
    (repo, before)
}

#[test]
fn a_refused_fast_forward_puts_them_back() {
    for route in ["merge feature", "merge --autostash feature", "pull --rebase . feature"] {
        let (repo, before) = with_ignored_files(false, false);
        if route.contains("autostash") {
            repo.write("README.md", "edited\n");
        }
        repo.git(route).fails().says("back as they were").says(".env");
        assert_eq!(own_files(&repo), before, "{route}");
        assert!(!repo.exists(".git/accord-ignored"));
    }
}

#[test]
fn each_way_back_from_a_refused_merge_puts_them_back() {
    for (route, way_back) in [
        ("git merge feature", "accord hooks recover"),
        ("git merge feature", "git merge --abort"),
        ("git merge --no-verify feature", "git reset --hard"),
        ("git merge --squash feature && git commit -m Lockout", "accord hooks recover"),
    ] {
        let (repo, before) = with_ignored_files(false, true);
        repo.sh(route).fails().says("written over your ignored .env");
        repo.sh(way_back).ok();
        assert_eq!(own_files(&repo), before, "{route}, {way_back}");
    }
}

#[test]
fn they_are_put_back_in_a_linked_work_tree() {
    let (repo, before) = with_ignored_files(false, false);
    repo.sh("git switch -q -c idle && git worktree add -q ../other main").ok();
    let other = repo.sibling("other");
    other.sh(OWN).ok();
    other.git("merge feature").fails().says("incomplete-scope");
    assert_eq!(own_files(&other), before);
}

#[test]
fn a_merge_that_passes_keeps_a_copy_and_says_where() {
    for has_diverged in [false, true] {
        let (repo, _) = with_ignored_files(true, has_diverged);
        repo.git("merge feature").ok().says(".env").says("accord/replaced/1");
        assert_eq!(repo.read(".env"), "theirs\n");
        assert_eq!(repo.read(".git/accord/replaced/1/.env"), "mine\n");
        assert!(!repo.exists(".git/accord-ignored"));
    }
}

#[test]
fn a_merge_that_git_does_not_begin_leaves_nothing_to_tell() {
    let (repo, before) = with_ignored_files(false, true);
    repo.git("merge --ff-only feature").fails().says("fast-forward");
    repo.commit("More").never_says("ignored");
    assert_eq!(own_files(&repo), before);
    assert!(!repo.exists(".git/accord-ignored") && !repo.exists(".git/accord/replaced"));
}

#[test]
fn where_git_writes_before_any_hook_the_file_is_named() {
    for route in ["rebase feature", "cherry-pick feature", "reset --hard feature"] {
        let (repo, _) = with_ignored_files(false, true);
        repo.git(route).fails().says("git has written .env").never_says("has written wiki");
    }
    let repo = super::recovery::diverged();
    repo.git("rebase feature").fails().says("incomplete-scope").never_says("ignore");
}
