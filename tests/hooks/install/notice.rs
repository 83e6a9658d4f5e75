//! Any command says when the gate is off, and only then.

use super::managers::add_husky;
use super::{has_config_hooks, script};
use crate::sandbox::Sandbox;

const OFF: &str = "the gate is off";

/// A repository with an `accord.toml` and no hooks, whose user has not declined them.
fn clone() -> Sandbox {
    let repo = Sandbox::repo();
    repo.git("config --global --unset accord.hooks").ok();
    repo.write("accord.toml", "").commit("Adopt accord");
    repo
}

#[test]
fn it_is_two_lines_on_stderr_and_changes_no_result() {
    let repo = clone();
    for line in ["gate", "status", "runs", "new Lockout --criterion Locks."] {
        let run = repo.accord(&format!("{line} --format json")).ok().says("accord hooks install");
        assert_eq!(run.json()["schema"], 1);
        assert!(run.stderr.contains(OFF) && run.stderr.lines().count() == 2, "{run:#?}");
    }
    repo.accord("hooks install").ok();
    repo.accord("status").ok().never_says(OFF);
    repo.sibling("work/wiki").accord("status").ok().never_says(OFF);
}

#[test]
fn a_hook_manager_that_comes_later_is_named_unless_gits_config_holds_the_gate() {
    let lefthook = |repo: &Sandbox| script(repo, ".git/hooks/pre-push", "call_lefthook run");
    for (arrive, cause) in [(add_husky as fn(&Sandbox), ".husky/_"), (lefthook, "lefthook")] {
        let repo = clone();
        repo.accord("hooks install").ok();
        arrive(&repo);
        let is_told = repo.accord("gate").stderr.contains(OFF);
        assert_eq!(is_told, !has_config_hooks(&repo));
        let repo = repo.without_config_hooks();
        repo.accord("gate").ok().says(OFF).says(cause);
        repo.write("lefthook.yml", "").accord("hooks install").ok();
        repo.accord("gate").ok().says("PASS").never_says(OFF);
    }
}

#[test]
fn where_no_hooks_are_meant_to_be_nothing_is_said() {
    for (setup, variable) in [
        ("true", "CI"),
        ("true", "JENKINS_URL"),
        ("true", "ACCORD_RUN"),
        ("git switch -q -c accord/lockout-1", "OTHER"),
        ("rm accord.toml", "OTHER"),
        ("accord init --no-hooks", "OTHER"),
        ("accord init && accord hooks uninstall", "OTHER"),
        ("git config accord.hooks no", "OTHER"),
        ("accord hooks install --server", "OTHER"),
    ] {
        let repo = clone();
        repo.sh(setup).ok().never_says(OFF);
        repo.with_env(variable, "true").accord("status").ok().never_says(OFF);
    }
}

#[test]
fn installing_takes_back_the_choice_to_do_without() {
    let repo = clone().without_config_hooks();
    repo.sh("accord init --no-hooks && accord hooks install").ok();
    repo.git("config accord.hooks").exits(1);
    repo.sh("rm .git/hooks/pre-push").ok();
    repo.commit("More").never_says(OFF);
    repo.accord("status").says("the gate is off for pushes");
}
