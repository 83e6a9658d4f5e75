//! A change that brings a file which the user has, and ignores.

use crate::sandbox::Sandbox;

/// Ignored files that are in the way as a file, a link, a folder, and a file in a folder's place.
const OWN: &str = "echo mine >.env && chmod 600 .env && mkdir -p local/deep local/cache \
    && echo key >'local/deep/a key' && ln -s nowhere local/link && echo one >local/cache/one \
    && echo plain >local/folder && echo spared >local/spared";

fn own_files(shop: &Sandbox) -> String {
    let look = "ls -l .env | cut -c1-10 && readlink local/link \
        && cat .env 'local/deep/a key' local/cache/one local/folder local/spared";
    shop.sh(look).stdout
}

/// On `main`, with the user's own files as they were at first.
fn shop(is_finished: bool, has_diverged: bool) -> (Sandbox, String) {
    let shop = Sandbox::repo();
    shop.write(".gitignore", ".env\n/local\n").commit("Ignore local files");
    for path in [".env", "local/deep/a key", "local/link", "local/cache", "local/folder/file"] {
        shop.write(path, "theirs\n");
    }
    shop.git("add -f .env local").ok();
    shop.start_feature("feature");
    if is_finished {
        shop.finish_feature();
    }
    shop.git("switch -q main").ok();
    if has_diverged {
        shop.write("NEWS", "news\n").commit("News");
    }
    shop.accord("hooks install").ok();
    shop.sh(OWN).ok();
    let before = own_files(&shop);
    assert_eq!(before.lines().count(), 7);
    (shop, before)
}

#[test]
fn a_refused_fast_forward_puts_them_back() {
    for route in ["merge feature", "merge --autostash feature", "pull --rebase . feature"] {
        let (shop, before) = shop(false, false);
        if route.contains("autostash") {
            shop.write("README.md", "edited\n");
        }
        shop.git(route).fails().says("back as they were").says(".env");
        assert_eq!(own_files(&shop), before, "{route}");
        assert!(!shop.exists(".git/accord-ignored"));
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
        let (shop, before) = shop(false, true);
        shop.sh(route).fails().says("written over your ignored .env");
        shop.sh(way_back).ok();
        assert_eq!(own_files(&shop), before, "{route}, {way_back}");
    }
}

#[test]
fn they_are_put_back_in_a_linked_work_tree() {
    let (shop, before) = shop(false, false);
    shop.sh("git switch -q -c idle && git worktree add -q ../other main").ok();
    let other = shop.sibling("other");
    other.sh(OWN).ok();
    other.git("merge feature").fails();
    assert_eq!(own_files(&other), before);
}

#[test]
fn a_merge_that_passes_keeps_a_copy_and_says_where() {
    for has_diverged in [false, true] {
        let (shop, _) = shop(true, has_diverged);
        shop.git("merge feature").ok().says(".env").says("accord/replaced/1");
        assert_eq!(shop.read(".env"), "theirs\n");
        assert_eq!(shop.read(".git/accord/replaced/1/.env"), "mine\n");
        assert!(!shop.exists(".git/accord-ignored"));
    }
}

#[test]
fn a_merge_that_git_does_not_begin_leaves_nothing_to_tell() {
    let (shop, before) = shop(false, true);
    shop.git("merge --ff-only feature").fails();
    shop.commit("More").never_says("ignored");
    assert_eq!(own_files(&shop), before);
    assert!(!shop.exists(".git/accord-ignored") && !shop.exists(".git/accord/replaced"));
}

#[test]
fn where_git_writes_before_any_hook_the_file_is_named() {
    for route in ["rebase feature", "cherry-pick feature", "reset --hard feature"] {
        let (shop, _) = shop(false, true);
        shop.git(route).fails().says("git has written .env").never_says("has written wiki");
    }
    let shop = super::recovery::diverged();
    shop.git("rebase feature").fails().never_says("ignore");
}
