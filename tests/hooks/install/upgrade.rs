//! Hooks of the first format, whose scripts are in `first-format/`, with this accord behind them.

use super::managers::add_husky;
use super::{assert_gated, assert_judged_once, assert_up_to_date, script, with_origin};
use crate::sandbox::{ACCORD, Sandbox};

fn write_first_format(repo: &Sandbox, folder: &str, earlier: &str) {
    for (hook, body) in [
        ("pre-push", include_str!("first-format/pre-push.sh")),
        ("reference-transaction", include_str!("first-format/reference-transaction.sh")),
    ] {
        let text = (include_str!("first-format/common.sh").replace("@HOOK@", hook))
            .replace("@STATE@", "$(git rev-parse --git-common-dir)/accord")
            .replace("@PROTECTED@", "main")
            .replace("@PREVIOUS@", &format!("{earlier}/{hook}"));
        write_script(repo, &format!("{folder}/{hook}"), &(text + body));
    }
    let repo = repo.write(".git/accord/protected", "main\n").with_env("ACCORD", ACCORD);
    repo.sh("mkdir -p .git/accord/bin && cp \"$ACCORD\" .git/accord/bin/accord").ok();
}

fn write_script(repo: &Sandbox, path: &str, text: &str) {
    script(repo, path, "");
    repo.write(path, text);
}

/// `own` is what a hook of the user's says during a push.
#[track_caller]
fn assert_upgrades(repo: &Sandbox, own: &str) {
    assert_gated(repo);
    repo.git("push origin feature").ok().says(own);
    repo.accord("hooks install").ok().never_says("edited");
    assert_gated(repo);
    assert_judged_once(repo);
    assert_up_to_date(repo);
    repo.git("push origin feature:copy").ok().says(own);
    repo.sh("grep -rl --exclude-dir=bin 'accord-hook 1:' .").exits(1);
}

#[test]
fn in_gits_own_folder() {
    let repo = with_origin();
    write_first_format(&repo, ".git/hooks", "${0%/*}.pre-accord");
    script(&repo, ".git/hooks.pre-accord/pre-push", "echo own scanner");
    assert_upgrades(&repo, "own scanner");
}

#[test]
fn with_the_users_hooks_path_replaced() {
    let repo = with_origin();
    write_first_format(&repo, ".git/accord-hooks", "githooks");
    let forward =
        include_str!("first-format/forward.sh").replace("@PREVIOUS@", "githooks/pre-commit");
    write_script(&repo, ".git/accord-hooks/pre-commit", &forward);
    script(&repo, "githooks/pre-push", "echo own scanner");
    script(&repo, ".git/accord-hooks/post-commit", "echo another tool");
    repo.sh("git config core.hooksPath \"$PWD/.git/accord-hooks\" \
        && git config accord.forwardHooksTo githooks && git config accord.restoreHooksPath githooks")
        .ok();
    assert_upgrades(&repo, "own scanner");
    repo.commit("More").says("another tool");
    assert_eq!(repo.git("config --local core.hooksPath").ok().stdout, "githooks\n");
    repo.git("config --local --get-regexp ^accord").exits(1);
}

#[test]
fn under_husky_also_on_a_branch_that_has_the_old_call() {
    let repo = with_origin();
    add_husky(&repo);
    write_first_format(&repo, ".git/accord-hooks", "none");
    repo.sh("mv .git/accord-hooks/reference-transaction .husky/_").ok();
    let old = include_str!("first-format/managed.sh").replace("@HOOK@", "pre-push");
    let old = old + "echo own scanner\n";
    repo.write(".husky/pre-push", &old);
    assert_upgrades(&repo, "own scanner");
    assert_ne!(repo.read(".husky/pre-push"), old);
    repo.write(".husky/pre-push", &old);
    assert_gated(&repo);
    assert_judged_once(&repo);
}
