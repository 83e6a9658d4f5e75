//! The way back after a refusal loses nothing, and undoes nothing but what was refused.

use crate::sandbox::{SPEC, Sandbox};

pub(crate) const STAGED: &str = "echo staged >> notes/staged && echo new > notes/added \
    && git add notes/staged notes/added";
pub(crate) const UNSTAGED: &str = "echo unstaged >> notes/unstaged";
pub(crate) const UNTRACKED: &str = "echo untracked > notes/untracked";

/// A gated repository on `main`, with the branch `feature` ahead of it.
pub(crate) fn with_feature_branch(is_finished: bool) -> Sandbox {
    let repo = Sandbox::repo();
    for name in ["staged", "unstaged", "edited", "removed"] {
        repo.write(&format!("notes/{name}"), format!("{name}\n"));
    }
    repo.commit("Take notes");
    repo.sh("echo more >> notes/edited && rm notes/removed").ok();
    repo.start_feature("feature");
    if is_finished {
        repo.finish_feature();
    }
    repo.git("switch -q main").ok();
    repo.accord("hooks install").ok();
    repo
}

/// All that a user can see of a work tree: HEAD, index, files, stashes and what is in progress.
pub(crate) fn state(repo: &Sandbox) -> String {
    let look = "git rev-parse HEAD && git status -uall && git diff --cached && git diff \
        && git stash list && git ls-files -oz | xargs -0 cat \
        && { ls \"$(git rev-parse --git-dir)\" | grep -E '(MERGE|SQUASH)_MSG|AUTOSTASH|index.lock'; :; }";
    repo.sh(look).ok().stdout
}

pub(crate) fn diverged() -> Sandbox {
    let repo = with_feature_branch(false);
    repo.write("NEWS", "news\n").commit("News");
    repo
}

#[test]
fn a_refused_fast_forward_keeps_every_kind_of_own_work() {
    for flags in ["", "--autostash"] {
        let repo = with_feature_branch(false);
        let own_work = "echo one >> README.md && git add README.md && echo two >> README.md \
            && git mv notes/staged 'notes/naïve name' && rm notes/unstaged && mkdir wiki \
            && echo mine > wiki/mine";
        repo.sh(own_work).ok();
        let before = state(&repo);
        repo.git(&format!("merge {flags} feature")).fails().says("back as they were");
        assert_eq!(state(&repo), before, "{flags}");
    }
}

#[test]
fn a_refused_fast_forward_gives_back_a_stashed_edit_of_an_incoming_file() {
    let repo = with_feature_branch(false);
    repo.write("notes/edited", "mine\n");
    let before = state(&repo);
    repo.git("merge --autostash feature").fails().says("back as they were");
    assert_eq!(state(&repo), before);
}

#[test]
fn a_refused_fast_forward_puts_back_every_kind_of_incoming_change() {
    let repo = with_feature_branch(false);
    let reshape = "git switch -q feature && rm README.md notes/edited && mkdir README.md \
        && echo inside > README.md/file && ln -s staged notes/edited && chmod +x notes/unstaged";
    repo.sh(reshape).ok();
    repo.commit("Reshape");
    repo.sh(&format!("git switch -q main && {STAGED} && echo soon > soon && git add -N soon")).ok();
    let before = state(&repo);
    repo.git("merge feature").fails().says("back as they were");
    assert_eq!(state(&repo), before);
}

#[test]
fn a_fast_forward_that_cannot_be_judged_is_put_back_too() {
    let repo = with_feature_branch(true);
    repo.git("switch -q feature").ok();
    repo.write("accord.toml", "[gate\n").commit("Break the settings");
    repo.sh(&format!("git switch -q main && {STAGED} && {UNSTAGED}")).ok();
    let before = state(&repo);
    repo.git("merge feature").fails().says("accord.toml:1").says("back as they were");
    assert_eq!(state(&repo), before);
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
        let repo = diverged();
        if route.contains("squash") {
            repo.git("reset -q --hard HEAD^").ok();
            repo.sh(STAGED).ok();
        }
        let before = repo.git("status").ok().stdout;
        let refusal = repo.sh(route).fails().says("(or `");
        let printed = refusal.stderr.split("(or `").nth(1).unwrap().split('`').next().unwrap();
        repo.sh(printed).ok();
        assert_eq!(repo.git("status").ok().stdout, before, "{route}");
    }
}

#[test]
fn a_conflict_resolution_is_kept() {
    let repo = with_feature_branch(false);
    repo.write("notes/edited", "ours\n").commit("Edit the notes");
    repo.git("merge feature").fails().says("CONFLICT");
    repo.write("notes/edited", "an hour's work\n")
        .git("commit -a --no-edit")
        .fails()
        .says("incomplete-scope");
    repo.accord("hooks recover").ok().says("refs/accord/refused");
    repo.git("gc -q --prune=now").ok();
    repo.git("show refs/accord/refused:notes/edited").ok().says("an hour's work");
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
            let repo = diverged();
            repo.sh(route).fails().says("hooks recover");
            repo.sh(&format!("echo precious >> {path} && {stage}")).ok();
            let edited = state(&repo);
            let recovery = repo.accord("hooks recover");
            if !repo.exists(path) || !repo.read(path).contains("precious") {
                lost.push((route, path, stage));
            } else if recovery.code != Some(0) {
                recovery.exits(1).says(path);
                assert_eq!(state(&repo), edited, "{route}");
            } else {
                assert!(!repo.exists(SPEC), "{route}: recovered, but the feature is still here");
            }
        }
    }
    assert_eq!(lost, []);
}

#[test]
fn recovery_goes_on_once_the_later_edit_is_out_of_the_way() {
    let repo = diverged();
    let before = state(&repo);
    repo.git("rebase feature").fails().says("incomplete-scope");
    let stop =
        repo.write("README.md", "later\n").accord("hooks recover").exits(1).says("README.md");
    repo.sh(&stop.stderr.split('`').nth(1).unwrap().replace("PATH", "README.md")).ok();
    repo.accord("hooks recover").ok();
    assert_eq!(state(&repo), before);
}

#[test]
fn a_series_of_picks_is_undone_as_a_whole() {
    let repo = diverged();
    repo.sh("git switch -q -c typo && echo fixed > README.md && git commit -qam Typo").ok();
    repo.git("switch -q main").ok();
    let before = state(&repo);
    repo.git("cherry-pick typo feature").fails().says("incomplete-scope");
    repo.accord("hooks recover").ok();
    assert_eq!(state(&repo), before);
}

#[test]
fn with_no_refusal_there_is_nothing_to_undo() {
    let repo = diverged();
    repo.sh(STAGED).ok();
    let before = state(&repo);
    repo.accord("hooks recover").ok().says("othing");
    assert_eq!(state(&repo), before);
}

#[test]
fn a_later_merge_is_not_taken_for_the_refused_one() {
    let repo = with_feature_branch(false);
    repo.sh("git switch -q -c other && echo theirs > README.md && git commit -qam Theirs").ok();
    repo.sh("git switch -q main && echo ours > README.md && git commit -qam Ours").ok();
    repo.git("merge feature").fails().says("hooks recover");
    repo.git("merge --abort").ok();
    repo.git("merge other").fails().says("CONFLICT");
    let merging = state(repo.write("README.md", "half resolved\n"));
    repo.accord("hooks recover").ok().says("othing");
    assert_eq!(state(&repo), merging);
}

#[test]
fn the_rebase_of_another_branch_is_left_alone() {
    let repo = with_feature_branch(false);
    repo.sh("git switch -q -c other && echo other > README.md && git commit -qam Other").ok();
    repo.git("rebase --exec false main").fails();
    let rebasing = state(&repo);
    repo.git("branch -f main feature").fails().says("incomplete-scope").never_says("--abort");
    repo.accord("hooks recover").ok();
    assert_eq!(state(&repo), rebasing);
}

#[test]
fn a_file_that_the_user_staged_is_not_taken_for_an_incoming_one() {
    let repo = with_feature_branch(false);
    repo.sh("git switch -q -c other && git checkout feature -- notes/edited").ok();
    let before = state(&repo);
    repo.git("branch -f main feature").fails().says("incomplete-scope").never_says("hooks recover");
    repo.accord("hooks recover").ok();
    assert_eq!(state(&repo), before);
}

#[test]
fn a_damaged_record_changes_nothing() {
    let repo = diverged();
    repo.git("merge feature").fails().says("incomplete-scope");
    let merging = state(&repo);
    repo.write(".git/accord-refusal.json", "{").accord("hooks recover").exits(2).says("git status");
    assert_eq!(state(&repo), merging);
}
