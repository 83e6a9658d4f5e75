//! The files that accord edits for a hook manager, with stand-ins for the managers' shims.

use super::{REFUSAL, assert_gated, assert_judged_once, assert_up_to_date, script, with_origin};
use crate::sandbox::Sandbox;

pub(super) fn add_husky(repo: &Sandbox) {
    for hook in ["pre-push", "pre-merge-commit"] {
        let body = format!("[ ! -f .husky/{hook} ] || exec sh -e .husky/{hook} \"$@\"");
        script(repo, &format!(".husky/_/{hook}"), &body);
    }
    repo.write(".husky/_/.gitignore", "*").git("config core.hooksPath .husky/_").ok();
}

/// A teammate's clone of a project whose husky scripts call accord. It has no hooks yet.
pub(super) fn clone_with_committed_call() -> Sandbox {
    let repo = with_origin();
    add_husky(&repo);
    repo.accord("hooks install").ok();
    repo.commit("Call accord");
    repo.git("push -q origin main feature").ok();
    let clone = repo.sibling("clone");
    clone.sh("git clone -q ../origin . && git branch -q feature origin/feature").ok();
    clone
}

fn under_lefthook() -> Sandbox {
    let repo = Sandbox::repo().without_config_hooks();
    script(&repo, ".git/hooks/pre-push", "call_lefthook run pre-push");
    repo
}

#[test]
fn a_husky_script_keeps_its_input_and_comes_back_exactly() {
    let repo = with_origin();
    let own = "#!/bin/sh\necho \"to $1: $(cat)\"";
    add_husky(&repo);
    repo.write(".husky/pre-push", own).accord("hooks install").ok();
    repo.git("push origin feature").ok().says("to origin: refs/heads/feature");
    assert_gated(&repo);
    assert_judged_once(&repo);
    assert_up_to_date(&repo);
    repo.accord("hooks uninstall").ok();
    assert_eq!(repo.read(".husky/pre-push"), own);
    assert!(!repo.exists(".husky/pre-merge-commit"));
}

#[test]
fn the_gate_does_not_depend_on_husky_being_there() {
    let repo = with_origin().without_config_hooks();
    add_husky(&repo);
    repo.accord("hooks install").ok();
    add_husky(&repo);
    repo.git("worktree add -q -b other ../other").ok();
    let other = repo.sibling("other");
    assert_gated(&other);
    assert_gated(&repo);
    repo.git("clean -qfdx").ok();
    assert_gated(&repo);
    repo.accord("hooks status").ok();
    repo.accord("hooks uninstall").ok();
    other.git("update-ref refs/heads/main feature").ok();
}

#[test]
fn a_husky_that_the_project_has_yet_to_set_up_displaces_nothing_and_runs() {
    for (file, text) in
        [(".husky/pre-commit", "true\n"), ("package.json", r#"{"scripts": {"prepare": "husky"}}"#)]
    {
        let repo = with_origin().without_config_hooks();
        script(&repo, ".git/hooks/pre-push", "echo before husky");
        repo.write(file, text).accord("hooks install").ok().says(".husky/pre-push now calls");
        repo.git("push origin feature").ok().says("before husky");
        repo.sh("echo 'echo under husky' >>.husky/pre-push").ok();
        add_husky(&repo);
        repo.git("push origin feature:copy").ok().says("under husky");
        assert_gated(&repo);
        assert_judged_once(&repo);
        assert_up_to_date(&repo);
    }
}

#[test]
fn the_committed_call_gates_another_clone_unless_its_user_declines() {
    let clone = clone_with_committed_call();
    add_husky(&clone);
    clone.git("push -f --dry-run origin feature:main").ok().never_says("accord:");
    clone.git("config --global --unset accord.hooks").ok();
    clone.git("push -f origin feature:main").fails().says(REFUSAL).says("installed its hooks");
    clone.git("update-ref refs/heads/main feature").fails().says(REFUSAL);
    clone.assert_clean();
    assert_up_to_date(&clone);
}

#[test]
fn lefthook_settings_call_accord_before_lefthook_takes_the_hooks() {
    let repo = with_origin();
    script(&repo, ".git/hooks/pre-push", "echo own scanner");
    repo.write("lefthook.yml", "colors: false\n").accord("hooks install").ok().says("commit it");
    assert!(!repo.read("lefthook.yml").contains("reference-transaction"));
    repo.sh("mv .git/hooks/pre-push .git/hooks/pre-push.old").ok();
    script(&repo, ".git/hooks/pre-push", "sh .lefthook/pre-push/accord.sh \"$@\" # call_lefthook");
    repo.git("push origin feature").ok().says("own scanner");
    assert_gated(&repo);
    assert_judged_once(&repo);
    assert_up_to_date(&repo);
}

#[test]
fn a_linked_husky_script_is_not_replaced() {
    let repo = with_origin();
    add_husky(&repo);
    repo.write("check.sh", "true\n").sh("ln -s ../check.sh .husky/pre-push").ok();
    repo.accord("hooks install").ok().says("symbolic link");
    assert_gated(&repo);
    assert!(repo.dir.join(".husky/pre-push").is_symlink());
    assert_eq!(repo.read("check.sh"), "true\n");
}

#[test]
fn lefthook_settings_come_back_exactly_however_they_were_saved() {
    let plain = "pre-push:\n  commands:\n    lint:\n      run: make lint\n";
    for settings in [
        plain.to_owned(),
        format!("\u{feff}{plain}"),
        plain.replace('\n', "\r\n"),
        plain.replace("  ", "    "),
        plain.replace("make lint", "sh check-accord.sh"),
        format!("# Ours\n---\n{}", plain.trim_end()),
        plain.replace("pre-push", "pre-commit"),
        "pre-push:\n  scripts:\n    lint.sh:\n      runner: sh\n".to_owned(),
    ] {
        let repo = under_lefthook();
        repo.write("lefthook.yml", &settings).accord("hooks install").ok();
        assert_eq!(repo.read("lefthook.yml").matches("pre-push:").count(), 1);
        repo.accord("hooks status").ok().says("through lefthook");
        repo.accord("hooks uninstall").ok();
        assert_eq!(repo.read("lefthook.yml"), settings);
        assert!(!repo.exists(".lefthook"));
    }
}

#[test]
fn lefthook_settings_are_read_as_lefthook_reads_them() {
    let job = "pre-push:\n  jobs:\n    - group:\n        jobs:\n          - script: accord.sh\n            runner: sh\n            use_stdin: true\n";
    let toml =
        "source_dir = 'tools'\n[pre-push.scripts.'accord.sh']\nrunner = 'sh'\nuse_stdin = true\n";
    for (file, settings, is_edited) in [
        ("lefthook.yml", "source_dir: tools # ours\n", true),
        ("lefthook.yml", &format!("source_dir: 'tools'\n{job}"), false),
        ("lefthook.toml", toml, false),
    ] {
        let repo = under_lefthook();
        repo.write(file, settings).accord("hooks install").ok();
        assert!(repo.exists("tools/pre-push/accord.sh"), "{settings}");
        let is_added = repo.read(file).contains("pre-push: # accord");
        assert_eq!(is_added, is_edited, "{settings}");
        repo.accord("hooks status").ok().says("through lefthook");
    }
}

#[test]
fn what_the_user_put_below_our_lefthook_keys_keeps_its_place() {
    let repo = under_lefthook();
    repo.write("lefthook.yml", "colors: false\n").accord("hooks install").ok();
    repo.edit("lefthook.yml", "colors", "    lint.sh: { runner: sh }\ncolors");
    repo.accord("hooks uninstall").ok();
    let wanted = "pre-merge-commit:\n  scripts:\n    lint.sh: { runner: sh }\ncolors: false\n";
    assert_eq!(repo.read("lefthook.yml"), wanted);
}

#[test]
fn lefthook_settings_in_other_formats_work_once_the_user_adds_the_entry() {
    for (file, without, with) in [
        (
            "lefthook.toml",
            "[pre-push]\n",
            "[pre-push.scripts.\"accord.sh\"]\nrunner = \"sh\"\nuse_stdin = true\n",
        ),
        (
            "lefthook.json",
            "{}",
            r#"{"pre-push": {"scripts": {"accord.sh": {"runner": "sh", "use_stdin": true}}}}"#,
        ),
    ] {
        let repo = under_lefthook();
        repo.write(file, without).accord("hooks install").exits(2).says("use_stdin");
        assert!(repo.exists(".git/hooks/reference-transaction"));
        repo.write(file, with).accord("hooks install").ok();
        repo.accord("hooks status").ok().says("through lefthook");
    }
}

#[test]
fn lefthook_settings_that_would_let_a_push_through_are_named() {
    let entry = "pre-push:\n  scripts:\n    accord.sh:\n      runner: sh\n";
    for (file, settings, cause) in [
        ("lefthook.yml", "pre-push:\n  skip:\n    - ref: main\n", "`skip` or `only`"),
        (
            "lefthook.yml",
            &format!("{entry}    other.sh:\n      use_stdin: true\n"),
            "which branches",
        ),
        ("lefthook.toml", "[pre-push.scripts.\"accord.sh\"]\nrunner = \"sh\"\n", "which branches"),
        (
            "lefthook.yml",
            &format!(
                "{entry}      # use_stdin: true\n      stage_fixed: false # use_stdin: true\n"
            ),
            "which branches",
        ),
        (
            "lefthook.yml",
            &format!("{entry}      use_stdin: true\n      skip: true\n"),
            "`skip` or `only`",
        ),
    ] {
        let repo = under_lefthook();
        repo.write(file, settings).accord("hooks install").exits(2).says(cause);
        repo.accord("hooks status").exits(1).says(cause);
    }
    let repo = under_lefthook();
    let sound =
        format!("{entry}      use_stdin: true\n    other.sh:\n      skip: true\n  skip: false\n");
    repo.write("lefthook.yml", sound).accord("hooks install").ok();
    assert_up_to_date(&repo);
}
