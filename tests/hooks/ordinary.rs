//! Work that the hooks must never hold up.

use std::fs;

use super::recovery::{STAGED, UNSTAGED, state, with_feature_branch};
use crate::sandbox::{SPEC, Sandbox};

const BINARY: &str = ".git/accord/bin/accord";
const SKIP_LOG: &str = ".git/accord/skipped.log";
/// Stages the unfinished feature as if it had been typed here.
const TYPE_FEATURE: &str = "git checkout feature -- .";

/// None of these brings anything new to `main`.
const CHORES: &[&str] = &[
    "git switch -q feature && echo a >> README.md && git commit -qam More",
    "git commit -q --amend -m Better",
    "git switch -q -c side main && echo b > side && git add side && git commit -qm Side",
    "git merge -q --no-edit feature",
    "git reset -q --hard HEAD^ && git rebase -q feature",
    "git switch -q -c maintenance main && git cherry-pick main..feature",
    "git branch feature-main feature && git branch team/main feature && git tag main-1 feature",
    "git switch -q main",
    "echo c >> README.md && git stash -q && git stash pop -q && git reset -q --hard",
    "git pack-refs --all",
    "git gc -q",
    "git switch -q --detach feature && git switch -q main",
    "git worktree add -q ../linked feature && git worktree remove ../linked",
    "git branch -m side aside && git branch -q -D aside",
    "git fetch -q . 'refs/heads/*:refs/remotes/mirror/*'",
    "git merge -q main && git rebase -q main",
];

fn assert_chores_are_silent(repo: &Sandbox) {
    let main = repo.rev("main");
    for chore in CHORES {
        repo.sh(chore).ok().never_says("accord");
    }
    assert_eq!(repo.rev("main"), main);
}

/// Commits `[gate]` settings on `main`, and puts the feature on top of them.
fn with_policy(settings: &str) -> Sandbox {
    let repo = with_feature_branch(false);
    repo.write("accord.toml", format!("[gate]\n{settings}\n")).commit("Set the policy");
    repo.sh("git rebase -q main feature && git switch -q main").ok();
    repo
}

/// A gated clone whose origin has since taken unfinished work into `main`.
fn behind_a_failing_origin() -> Sandbox {
    let origin = with_feature_branch(false);
    origin.git("clone -q . ../clone").ok();
    origin.with_env("ACCORD_SKIP", "an emergency").git("merge --no-ff feature").ok();
    let clone = origin.sibling("clone");
    clone.accord("hooks install").ok();
    clone
}

#[test]
fn chores_go_by_in_silence() {
    assert_chores_are_silent(&with_feature_branch(false));
}

#[test]
fn chores_go_by_in_silence_under_the_strictest_policy() {
    assert_chores_are_silent(&with_policy("direct_commits = \"block\"\npending = \"block\""));
}

#[test]
fn unfinished_work_on_main_holds_up_nothing_else() {
    let repo = with_feature_branch(false);
    repo.sh(TYPE_FEATURE).ok();
    repo.commit("Describe the feature");
    let unrelated = [
        "git gc -q && echo a >> README.md && git stash -q && git stash pop -q",
        "git commit -qam Typo && git commit -q --amend -m 'Fix a typo'",
        "git revert --no-edit HEAD",
        "git switch -q -c side && echo b > side && git add side && git commit -qm Side",
        "git switch -q main && git merge --no-ff side",
        "git reset -q --hard HEAD^",
    ];
    for step in unrelated {
        repo.sh(step).ok().never_says("accord");
    }
}

#[test]
fn the_first_commit_of_a_repository_passes() {
    let repo = Sandbox::empty();
    repo.git("init -q").ok();
    repo.accord("hooks install").ok();
    repo.write("README.md", "# Shop\n").commit("Start").never_says("accord");
    repo.git("commit --amend -m Begin").ok().never_says("accord");
}

#[test]
fn a_protected_branch_can_be_renamed_or_cut_from_another() {
    let repo = with_feature_branch(false);
    repo.sh(TYPE_FEATURE).ok();
    repo.commit("Describe the feature");
    for step in ["branch master", "branch -D master", "branch -m master", "branch -m main"] {
        repo.git(step).ok().never_says("accord");
    }
}

const PLAIN_COMMITS: [&str; 6] = [
    "commit -m Describe",
    "commit -am Describe",
    "commit -m Describe -- wiki datarim",
    "commit --no-verify --date '2020-02-02 02:02 +0530' -m Describe",
    "commit -C feature",
    "commit --amend --no-edit",
];

#[test]
fn a_plain_commit_on_main_only_warns() {
    for commit in PLAIN_COMMITS {
        let repo = with_feature_branch(false);
        repo.write("NEWS", "news\n").commit("News");
        repo.sh(TYPE_FEATURE).ok();
        repo.git(commit).ok().says("incomplete-scope").says("it does not pass the gate");
        repo.git(&format!("cat-file -e main:{SPEC}")).ok();
    }
}

#[test]
fn the_warning_speaks_of_a_push_only_where_there_is_a_remote() {
    let repo = with_feature_branch(false);
    repo.sh(TYPE_FEATURE).ok();
    repo.commit("Describe").says("now on your main, but it does not pass").never_says("push");

    let repo = with_feature_branch(false);
    repo.sh("git init -q --bare ../origin && git remote add origin ../origin").ok();
    repo.sh(TYPE_FEATURE).ok();
    repo.commit("Describe").says("a push of it will be refused");
    repo.git("push origin main").fails().says("incomplete-scope");
}

#[test]
fn a_plain_commit_is_refused_where_the_policy_says_so() {
    let repo = with_policy("direct_commits = \"block\"");
    repo.write("NEWS", "news\n").commit("News").never_says("accord");
    repo.sh(TYPE_FEATURE).ok();
    let before = state(&repo);
    for commit in PLAIN_COMMITS {
        repo.git(commit).fails().says("incomplete-scope").never_says("hooks recover");
        assert_eq!(state(&repo), before, "{commit}");
    }
    repo.finish_feature();
}

#[test]
fn a_plain_commit_after_an_abandoned_squash_is_still_plain() {
    let repo = with_feature_branch(false);
    repo.sh("git merge --squash feature && git commit -m Lockout").fails().says("incomplete-scope");
    repo.accord("hooks recover").ok();
    repo.sh(TYPE_FEATURE).ok();
    repo.commit("Describe").says("it does not pass the gate");
}

#[test]
fn what_the_remote_already_has_can_be_pulled() {
    let own_commit = "echo news > NEWS && git add NEWS && git commit -qm News";
    let pulls = [
        "git pull --ff-only",
        "git pull --no-rebase --no-ff",
        "git fetch && git merge origin/main",
        "git fetch && git reset --hard origin/main",
        "git pull --ff-only \"$(git remote get-url origin)\" main",
        "git switch -c side && git fetch origin main:main",
        "git switch -c side && git branch -D main && git fetch && git switch main",
        &format!("{own_commit} && git pull --no-rebase"),
        &format!("{own_commit} && git pull --rebase"),
    ];
    for pull in pulls {
        let clone = behind_a_failing_origin();
        clone.sh(pull).ok().never_says("incomplete-scope");
        clone.git(&format!("cat-file -e main:{SPEC}")).ok();
    }
}

#[test]
fn a_feature_is_not_excused_by_being_on_the_remote() {
    let origin = with_feature_branch(false);
    origin.git("clone -q . ../clone").ok();
    let clone = origin.sibling("clone");
    clone.accord("hooks install").ok();
    clone.git("pull --ff-only origin feature").fails().says("incomplete-scope");

    // Nor once it has landed: the remote's main was never at the unfinished commit.
    origin.git("switch -q feature").ok();
    origin.finish_feature().sh("git switch -q main && git merge --no-ff feature").ok();
    clone.git("fetch -q").ok().never_says("accord");
    clone.git("merge origin/feature^").fails().says("incomplete-scope");
    clone.git("pull --ff-only").ok();
}

#[test]
fn report_mode_says_everything_and_refuses_nothing() {
    let repo = with_policy("mode = \"report\"\ndirect_commits = \"block\"");
    let main = repo.rev("main");
    let routes = [
        "git merge feature",
        "git merge --no-ff feature",
        "git merge --squash feature && git commit -m Lockout",
        "git cherry-pick feature",
        &format!("{TYPE_FEATURE} && git commit -m Describe"),
    ];
    for route in routes {
        let run = repo.sh(route).ok().says("incomplete-scope").says("mode is \"report\"");
        assert_eq!(run.stderr.matches("would be refused").count(), 1, "{route}");
        assert!(repo.exists(SPEC));
        repo.git(&format!("reset -q --hard {main}")).ok();
    }
}

#[test]
fn a_change_cannot_bring_its_own_report_mode() {
    let repo = with_feature_branch(false);
    repo.git("switch -q feature").ok();
    repo.write("accord.toml", "[gate]\nmode = \"report\"\n").commit("Only report");
    repo.sh("git switch -q main && git merge feature").fails().says("incomplete-scope");
}

#[test]
fn hooks_need_neither_cargo_nor_path() {
    for (is_finished, flags) in [(false, "--ff"), (false, "--no-ff"), (true, "--no-ff")] {
        let repo = with_feature_branch(is_finished);
        let run = repo.sh(&format!(
            "git=$(command -v git) && PATH=/nowhere exec \"$git\" merge --no-edit {flags} feature"
        ));
        if is_finished {
            run.ok().says("PASS")
        } else {
            run.fails().says("incomplete-scope")
        };
    }
}

#[test]
fn with_no_binary_only_protected_branches_refuse() {
    let repo = with_feature_branch(true);
    fs::remove_file(repo.dir.join(BINARY)).unwrap();
    assert_chores_are_silent(&repo);
    repo.sh(&format!("{STAGED} && {UNSTAGED}")).ok();
    let before = state(&repo);
    let refusal = repo.git("merge feature").fails().says("is missing").says("accord hooks install");
    let way_back = refusal.stderr.split('`').find(|part| part.starts_with("git read-tree"));
    repo.sh(way_back.unwrap()).ok();
    assert_eq!(state(&repo), before);

    repo.git("commit -m Notes").fails().says("is missing");
    repo.git("reset -q --hard").ok();
    repo.git("merge --no-ff feature").fails().says("is missing").says("git merge --abort");
    repo.git("merge --abort").ok();
    repo.accord("hooks install").ok();
    repo.git("merge feature").ok();
}

#[test]
fn a_skip_is_logged_with_its_reason() {
    for flags in ["--ff", "--no-ff"] {
        let repo = with_feature_branch(false);
        let skipping = repo.with_env("ACCORD_SKIP", "the site\nis down");
        skipping.git(&format!("merge {flags} feature")).ok().says("ACCORD_SKIP");
        skipping.sh("git gc -q && git switch -q feature && git commit --allow-empty -m More").ok();
        let log = repo.read(SKIP_LOG);
        assert_eq!(log.lines().count(), 1, "{log}");
        assert!(log.contains("the site is down") && log.contains(&repo.rev("main")), "{log}");
    }
}

#[test]
fn a_skip_needs_a_reason_and_a_log_with_or_without_the_binary() {
    for has_binary in [true, false] {
        let repo = with_feature_branch(false);
        if !has_binary {
            fs::remove_file(repo.dir.join(BINARY)).unwrap();
        }
        let skip = |reason: &str| {
            repo.with_env("ACCORD_SKIP", reason).git("update-ref refs/heads/main feature")
        };
        skip("").fails();
        skip("  ").fails();
        fs::create_dir(repo.dir.join(SKIP_LOG)).unwrap();
        skip("the site is down").fails().says("skipped.log");
        fs::remove_dir(repo.dir.join(SKIP_LOG)).unwrap();
        skip("the site\nis down").ok();
        let log = repo.read(SKIP_LOG);
        assert!(log.lines().count() == 1 && log.contains("the site is down"), "{log}");
    }
}

#[test]
fn the_gate_command_ignores_a_skip() {
    let repo = with_feature_branch(false).with_env("ACCORD_SKIP", "the site is down");
    repo.gate("--base main --head feature").refuses("incomplete-scope");
}

// https://github.com/arxanas/git-branchless/issues/1543
#[test]
fn a_fetch_of_many_refs_never_starts_the_binary() {
    let repo = Sandbox::gated();
    repo.sh("for n in $(seq 20); do git branch topic-$n; done").ok();
    repo.write(BINARY, "#!/bin/sh\necho started >&2\n");
    repo.git("fetch . 'refs/heads/*:refs/remotes/mirror/*'")
        .ok()
        .says("topic-20")
        .never_says("started");
    repo.commit("On main").says("started");
}
