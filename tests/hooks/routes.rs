//! Every way into a protected branch, once with unfinished work and once with finished work.

use super::recovery::{STAGED, UNSTAGED, UNTRACKED, state, with_feature_branch};
use crate::sandbox::{SPEC, Sandbox};

/// What a refusal leaves behind.
#[derive(Clone, Copy)]
enum AfterRefusal {
    Nothing,
    /// Git had changed the files, and the hook put them back.
    Restored,
    /// Work for `hooks recover`; the git command that does the same is printed too.
    Pending(&'static str),
}
use AfterRefusal::{Nothing, Pending, Restored};

const MERGING: AfterRefusal = Pending("git merge --abort");
const REBASING: AfterRefusal = Pending("git rebase --abort");
const DETACHED: AfterRefusal = Pending("git rebase --quit && git switch main");
const PICKING: AfterRefusal = Pending("git cherry-pick --abort");
const INCOMING: AfterRefusal = Pending("git read-tree -mu");

// The user's own work: as much of it as git allows on the route and does not itself discard.
const ALL: &[&str] = &[STAGED, UNSTAGED, UNTRACKED];
const NOT_STAGED: &[&str] = &[UNSTAGED, UNTRACKED];
const NEW_FILES: &[&str] = &[UNTRACKED];

const DIVERGE: &str = "echo news > NEWS && git add NEWS && git commit -qm News";
const CONFLICT: &str = "git switch -q feature && echo theirs > README.md && git commit -qam Theirs \
    && git switch -q main && echo ours > README.md && git commit -qam Ours";
/// Picks and patches are judged one at a time, so each must be whole.
const ONE_COMMIT: &str = "git switch -q feature && git reset -q --soft main \
    && git commit -qm Lockout && git switch -q main";
const TAKEN_OUT: &str = "git switch -q feature && git read-tree -mu HEAD main \
    && git commit -qm 'Take it out' && git switch -q main";
const ELSEWHERE: &str = "git switch -q -c elsewhere";
const LINKED: &str = "git switch -q -c elsewhere && git worktree add -q ../linked main";
const AGENT: &str = "git clone -q . ../agent -b feature && git remote add agent ../agent";

struct Route {
    prepare: &'static [&'static str],
    own_work: &'static [&'static str],
    command: &'static str,
    leaves: AfterRefusal,
}

impl Route {
    /// The work tree in which to take the route.
    fn approach(&self, is_finished: bool) -> Sandbox {
        let repo = with_feature_branch(is_finished);
        for step in self.prepare {
            repo.sh(step).ok();
        }
        let repo = if self.prepare.contains(&LINKED) { repo.sibling("linked") } else { repo };
        for step in self.own_work {
            repo.sh(step).ok();
        }
        repo
    }

    fn refuses_unfinished_work(&self) {
        let repo = self.approach(false);
        let main = repo.rev("main");
        let before = state(&repo);
        let refusal = repo.sh(self.command).fails().says("main has not moved");
        let refusal = refusal.says("incomplete-scope").says("AC-001");
        assert_eq!(repo.rev("main"), main);
        match self.leaves {
            Nothing => refusal.never_says("hooks recover").never_says("back as they were"),
            Restored => refusal.never_says("hooks recover").says("back as they were"),
            Pending(command) => {
                refusal.says("accord hooks recover").says(command);
                repo.accord("hooks recover").ok()
            }
        };
        assert_eq!(state(&repo), before);
    }

    fn accepts_finished_work(&self) {
        let repo = self.approach(true);
        repo.sh(self.command).ok().says("PASS").never_says("refused");
        repo.git(&format!("show main:{SPEC}")).ok().says("locks_on_fifth");
    }
}

macro_rules! routes {
    ($($name:ident: $prepare:expr, $own_work:expr, $command:expr, $leaves:expr;)*) => {$(
        mod $name {
            use super::*;

            const ROUTE: Route =
                Route { prepare: &$prepare, own_work: $own_work, command: $command, leaves: $leaves };

            #[test]
            fn refuses_unfinished_work() {
                ROUTE.refuses_unfinished_work();
            }

            #[test]
            fn accepts_finished_work() {
                ROUTE.accepts_finished_work();
            }
        }
    )*};
}

routes! {
    merge_commit: [], NOT_STAGED, "git merge --no-ff feature", MERGING;
    merge_no_verify: [DIVERGE], NOT_STAGED, "git merge --no-verify feature", MERGING;
    merge_autostash: [DIVERGE], NOT_STAGED, "git merge --autostash feature", MERGING;
    merge_no_commit: [DIVERGE], NOT_STAGED,
        "git merge --no-commit feature && git commit --no-edit", MERGING;
    merge_then_commit: [DIVERGE], NOT_STAGED,
        "git merge feature || git commit --no-verify --no-edit", MERGING;
    merge_conflicted: [CONFLICT], NOT_STAGED,
        "git merge feature; echo both > README.md; git add README.md; git merge --continue", MERGING;
    merge_conflicted_commit_all: [CONFLICT], NEW_FILES,
        "git merge feature; echo both > README.md; git commit -a --no-edit", MERGING;
    merge_octopus: [ELSEWHERE, DIVERGE, "git switch -q main"], NEW_FILES,
        "git merge --no-ff elsewhere feature", MERGING;
    merging_pull: [AGENT, DIVERGE], NOT_STAGED, "git pull --no-rebase agent feature", MERGING;

    squash: [], ALL, "git merge --squash feature && git commit -m Lockout", INCOMING;
    squash_diverged: [DIVERGE], NOT_STAGED,
        "git merge --squash feature && git commit --no-verify --no-edit", INCOMING;
    squash_conflicted: [CONFLICT], NOT_STAGED,
        "git merge --squash feature; echo both > README.md; git add README.md; git commit -m Lockout",
        INCOMING;
    squash_conflicted_commit_all: [CONFLICT], NEW_FILES,
        "git merge --squash feature; echo both > README.md; git commit -am Lockout", INCOMING;

    fast_forward: [], ALL, "git merge feature", Restored;
    fast_forward_no_verify: [], ALL, "git merge --ff-only --no-verify feature", Restored;
    fast_forward_autostash: [], ALL, "git merge --autostash feature", Restored;
    fast_forward_to_tag: ["git tag -am Ready ready feature"], ALL,
        "git merge --ff-only ready", Restored;
    fast_forward_from_subfolder: [], ALL, "cd notes && git merge feature", Restored;
    fast_forward_pull: [AGENT], ALL, "git pull --ff-only agent feature", Restored;
    fast_forward_rebasing_pull: [AGENT], ALL, "git pull --rebase --autostash agent feature", Restored;

    rebase: [DIVERGE], NEW_FILES, "git rebase feature", REBASING;
    rebase_autostash: [DIVERGE], NOT_STAGED, "git rebase --autostash --no-verify feature", REBASING;
    rebase_forward: [], NEW_FILES, "git rebase feature", REBASING;
    rebase_apply: [DIVERGE], NEW_FILES, "git rebase --apply feature", DETACHED;
    rebase_apply_autostash: [DIVERGE], NOT_STAGED, "git rebase --apply --autostash feature", DETACHED;
    rebasing_pull: [AGENT, DIVERGE], NEW_FILES, "git pull --rebase agent feature", REBASING;

    cherry_pick: [ONE_COMMIT, DIVERGE], NOT_STAGED, "git cherry-pick feature", PICKING;
    cherry_pick_forward: [ONE_COMMIT], NOT_STAGED, "git cherry-pick --ff feature", INCOMING;
    cherry_pick_no_commit: [ONE_COMMIT, DIVERGE], NOT_STAGED,
        "git cherry-pick -n feature && git commit --no-edit", INCOMING;
    revert: [TAKEN_OUT], NOT_STAGED, "git revert --no-edit feature", INCOMING;
    revert_no_commit: [TAKEN_OUT], NOT_STAGED,
        "git revert -n feature && git commit --no-edit", INCOMING;
    patch: [ONE_COMMIT, DIVERGE], NOT_STAGED,
        "git format-patch -1 --stdout feature | git am", Pending("git am --abort");

    reset_hard: [], NEW_FILES, "git reset --hard feature", INCOMING;
    reset_keep: [], NOT_STAGED, "git reset --keep feature", INCOMING;
    reset_mixed: [], NOT_STAGED, "git reset feature", Pending("git read-tree -mi");
    reset_soft: [], ALL, "git reset --soft feature", Nothing;
    checkout_over: [], ALL, "git checkout -B main feature", INCOMING;
    checkout_over_from_elsewhere: [ELSEWHERE], ALL, "git checkout -B main feature", INCOMING;
    switch_over_from_feature: ["git switch -q feature"], ALL, "git switch -C main", Nothing;

    branch_force: [ELSEWHERE], ALL, "git branch -f main feature", Nothing;
    update_ref: [], ALL, "git update-ref refs/heads/main feature", Nothing;
    update_ref_through_head: [], ALL, "git update-ref HEAD feature", Nothing;
    fetch_into: [AGENT, ELSEWHERE], ALL, "git fetch agent feature:main", Nothing;
    fast_import: [ELSEWHERE], ALL,
        "printf 'reset refs/heads/main\\nfrom refs/heads/feature^0\\n' | git fast-import --quiet",
        Nothing;

    linked_merge_commit: [LINKED], NOT_STAGED, "git merge --no-ff feature", MERGING;
    linked_fast_forward: [LINKED], ALL, "git merge feature", Restored;
    linked_fast_forward_from_subfolder: [LINKED], ALL, "cd notes && git merge feature", Restored;
    linked_squash: [LINKED], NOT_STAGED, "git merge --squash feature && git commit -m Lockout", INCOMING;
}

#[test]
fn a_deleted_branch_cannot_come_back_with_unfinished_work() {
    let repo = with_feature_branch(false);
    let main = repo.rev("main");
    repo.sh("git switch -q feature && git branch -D main").ok();
    repo.git("branch main feature").fails().says("incomplete-scope");
    repo.git(&format!("branch main {main}")).ok();
    repo.finish_feature().git("branch -D main").ok();
    repo.git("branch main feature").ok();
}

#[test]
fn a_rebase_cannot_carry_the_branch_along() {
    let repo = with_feature_branch(false);
    repo.sh(&format!("{DIVERGE} && git switch -q -c stack && git commit --allow-empty -qm Top"))
        .ok();
    let main = repo.rev("main");
    repo.git("rebase --update-refs feature").fails().says("incomplete-scope").says("hooks recover");
    repo.accord("hooks recover").ok();
    assert_eq!(repo.rev("main"), main);
    assert_eq!(repo.rev("stack^"), main);

    repo.git("switch -q feature").ok();
    repo.finish_feature().git("rebase --update-refs feature stack").ok();
    assert_eq!(repo.rev("main^"), repo.rev("feature"));
}

#[test]
fn a_refused_merge_goes_through_once_the_work_is_finished() {
    let repo = with_feature_branch(false);
    repo.git("merge --no-ff feature").fails().says("incomplete-scope");
    repo.finish_feature();
    assert_eq!(repo.rev("main^2"), repo.rev("feature"));
}
