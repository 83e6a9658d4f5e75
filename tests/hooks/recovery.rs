//! The way back after a refusal loses nothing, and undoes nothing but what was refused.

use crate::sandbox::{SPEC, Sandbox};

pub(crate) const STAGED: &str = "echo staged >> notes/staged && echo new > notes/added \
    && git add notes/staged notes/added";
pub(crate) const UNSTAGED: &str = "echo unstaged >> notes/unstaged";
pub(crate) const UNTRACKED: &str = "echo untracked > notes/untracked";

/// A gated repository on `main`, with the branch `feature` ahead of it.
pub(crate) fn shop_with_feature(is_finished: bool) -> Sandbox {
    let shop = Sandbox::repo();
    for name in ["staged", "unstaged", "edited", "removed"] {
        shop.write(&format!("notes/{name}"), format!("{name}\n"));
    }
    shop.commit("Take notes");
    shop.sh("echo more >> notes/edited && rm notes/removed").ok();
    shop.start_feature("feature");
    if is_finished {
        shop.finish_feature();
    }
    shop.git("switch -q main").ok();
    shop.accord("hooks install").ok();
    shop
}

/// All that a user can see of a work tree: HEAD, index, files, stashes and what is in progress.
pub(crate) fn state(shop: &Sandbox) -> String {
    let look = "git rev-parse HEAD && git status -uall && git diff --cached && git diff \
        && git stash list && git ls-files -oz | xargs -0 cat \
        && { ls \"$(git rev-parse --git-dir)\" | grep -E '(MERGE|SQUASH)_MSG|AUTOSTASH|index.lock'; :; }";
    shop.sh(look).ok().stdout
}

pub(crate) fn diverged() -> Sandbox {
    let shop = shop_with_feature(false);
    shop.write("NEWS", "news\n").commit("News");
    shop
}

#[test]
fn a_refused_fast_forward_keeps_every_kind_of_own_work() {
    for flags in ["", "--autostash"] {
        let shop = shop_with_feature(false);
        let own_work = "echo one >> README.md && git add README.md && echo two >> README.md \
            && git mv notes/staged 'notes/naïve name' && rm notes/unstaged && mkdir wiki \
            && echo mine > wiki/mine";
        shop.sh(own_work).ok();
        let before = state(&shop);
        shop.git(&format!("merge {flags} feature")).fails().says("back as they were");
        assert_eq!(state(&shop), before, "{flags}");
    }
}

#[test]
fn a_refused_fast_forward_gives_back_a_stashed_edit_of_an_incoming_file() {
    let shop = shop_with_feature(false);
    shop.write("notes/edited", "mine\n");
    let before = state(&shop);
    shop.git("merge --autostash feature").fails().says("back as they were");
    assert_eq!(state(&shop), before);
}

#[test]
fn a_refused_fast_forward_puts_back_every_kind_of_incoming_change() {
    let shop = shop_with_feature(false);
    let reshape = "git switch -q feature && rm README.md notes/edited && mkdir README.md \
        && echo inside > README.md/file && ln -s staged notes/edited && chmod +x notes/unstaged";
    shop.sh(reshape).ok();
    shop.commit("Reshape");
    shop.sh(&format!("git switch -q main && {STAGED} && echo soon > soon && git add -N soon")).ok();
    let before = state(&shop);
    shop.git("merge feature").fails().says("back as they were");
    assert_eq!(state(&shop), before);
}

#[test]
fn a_fast_forward_that_cannot_be_judged_is_put_back_too() {
    let shop = shop_with_feature(true);
    shop.git("switch -q feature").ok();
    shop.write("accord.toml", "[gate\n").commit("Break the settings");
    shop.sh(&format!("git switch -q main && {STAGED} && {UNSTAGED}")).ok();
    let before = state(&shop);
    shop.git("merge feature").fails().says("accord.toml:1").says("back as they were");
    assert_eq!(state(&shop), before);
}

#[test]
fn the_printed_git_command_is_a_way_back_too() {
    let routes = [
        "git merge feature",
        "git rebase feature",
        "git cherry-pick feature",
        "git reset --hard feature",
        "git reset feature",
        "git rebase --apply feature",
        "git merge --squash feature && git commit -m Lockout",
    ];
    for route in routes {
        let shop = diverged();
        if route.contains("squash") {
            shop.git("reset -q --hard HEAD^").ok();
            shop.sh(STAGED).ok();
        }
        let before = shop.git("status").ok().stdout;
        let refusal = shop.sh(route).fails().says("(or `");
        let printed = refusal.stderr.split("(or `").nth(1).unwrap().split('`').next().unwrap();
        shop.sh(printed).ok();
        assert_eq!(shop.git("status").ok().stdout, before, "{route}");
    }
}

#[test]
fn a_conflict_resolution_is_kept() {
    let shop = shop_with_feature(false);
    shop.write("notes/edited", "ours\n").commit("Edit the notes");
    shop.git("merge feature").fails().says("CONFLICT");
    shop.write("notes/edited", "an hour's work\n").git("commit -a --no-edit").fails();
    shop.accord("hooks recover").ok().says("refs/accord/refused");
    shop.git("gc -q --prune=now").ok();
    shop.git("show refs/accord/refused:notes/edited").ok().says("an hour's work");
}

#[test]
fn edits_made_after_the_refusal_are_never_lost() {
    let routes = [
        "git merge feature",
        "git merge --no-verify feature",
        "git rebase feature",
        "git cherry-pick feature",
        "git format-patch -1 --stdout feature | git am",
        "git reset --hard feature",
        "git merge --squash feature && git commit -m Lockout",
    ];
    let mut lost = Vec::new();
    for route in routes {
        for (path, stage) in [(SPEC, ":"), (SPEC, "git add -u"), ("README.md", "git add -u")] {
            let shop = diverged();
            shop.sh(route).fails().says("hooks recover");
            shop.sh(&format!("echo precious >> {path} && {stage}")).ok();
            let edited = state(&shop);
            let recovery = shop.accord("hooks recover");
            if !shop.exists(path) || !shop.read(path).contains("precious") {
                lost.push((route, path, stage));
            } else if recovery.code != Some(0) {
                recovery.exits(1).says(path);
                assert_eq!(state(&shop), edited, "{route}");
            } else {
                assert!(!shop.exists(SPEC), "{route}: recovered, but the feature is still here");
            }
        }
    }
    assert_eq!(lost, []);
}

#[test]
fn recovery_goes_on_once_the_later_edit_is_out_of_the_way() {
    let shop = diverged();
    let before = state(&shop);
    shop.git("rebase feature").fails();
    let stop =
        shop.write("README.md", "later\n").accord("hooks recover").exits(1).says("README.md");
    shop.sh(&stop.stderr.split('`').nth(1).unwrap().replace("PATH", "README.md")).ok();
    shop.accord("hooks recover").ok();
    assert_eq!(state(&shop), before);
}

#[test]
fn a_series_of_picks_is_undone_as_a_whole() {
    let shop = diverged();
    shop.sh("git switch -q -c typo && echo fixed > README.md && git commit -qam Typo").ok();
    shop.git("switch -q main").ok();
    let before = state(&shop);
    shop.git("cherry-pick typo feature").fails().says("incomplete-scope");
    shop.accord("hooks recover").ok();
    assert_eq!(state(&shop), before);
}

#[test]
fn with_no_refusal_there_is_nothing_to_undo() {
    let shop = diverged();
    shop.sh(STAGED).ok();
    let before = state(&shop);
    shop.accord("hooks recover").ok().says("othing");
    assert_eq!(state(&shop), before);
}

#[test]
fn a_later_merge_is_not_taken_for_the_refused_one() {
    let shop = shop_with_feature(false);
    shop.sh("git switch -q -c other && echo theirs > README.md && git commit -qam Theirs").ok();
    shop.sh("git switch -q main && echo ours > README.md && git commit -qam Ours").ok();
    shop.git("merge feature").fails().says("hooks recover");
    shop.git("merge --abort").ok();
    shop.git("merge other").fails().says("CONFLICT");
    let merging = state(shop.write("README.md", "half resolved\n"));
    shop.accord("hooks recover").ok().says("othing");
    assert_eq!(state(&shop), merging);
}

#[test]
fn the_rebase_of_another_branch_is_left_alone() {
    let shop = shop_with_feature(false);
    shop.sh("git switch -q -c other && echo other > README.md && git commit -qam Other").ok();
    shop.git("rebase --exec false main").fails();
    let rebasing = state(&shop);
    shop.git("branch -f main feature").fails().says("incomplete-scope").never_says("--abort");
    shop.accord("hooks recover").ok();
    assert_eq!(state(&shop), rebasing);
}

#[test]
fn a_file_that_the_user_staged_is_not_taken_for_an_incoming_one() {
    let shop = shop_with_feature(false);
    shop.sh("git switch -q -c other && git checkout feature -- notes/edited").ok();
    let before = state(&shop);
    shop.git("branch -f main feature").fails().never_says("hooks recover");
    shop.accord("hooks recover").ok();
    assert_eq!(state(&shop), before);
}

#[test]
fn a_damaged_record_changes_nothing() {
    let shop = diverged();
    shop.git("merge feature").fails();
    let merging = state(&shop);
    shop.write(".git/accord-refusal.json", "{").accord("hooks recover").exits(2).says("git status");
    assert_eq!(state(&shop), merging);
}
