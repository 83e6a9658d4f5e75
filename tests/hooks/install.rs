//! Installing beside other hooks. `.ci/hook-managers` does the same with the real managers.

mod existing;
mod hooks_path;
mod managers;
mod moved;
mod notice;
mod packages;
mod upgrade;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use crate::sandbox::Sandbox;

const REFUSAL: &str = "incomplete-scope";

fn script(sandbox: &Sandbox, path: &str, body: &str) {
    sandbox.write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(sandbox.dir.join(path), fs::Permissions::from_mode(0o750)).unwrap();
}

/// Each file and link below `folder`, with its mode and its bytes or target.
fn files(sandbox: &Sandbox, folder: &str) -> BTreeMap<PathBuf, (u32, String)> {
    let mut found = BTreeMap::new();
    let mut pending = vec![sandbox.dir.join(folder)];
    while let Some(path) = pending.pop() {
        let about = path.symlink_metadata().unwrap();
        let content = if about.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            Vec::new()
        } else if about.is_symlink() {
            fs::read_link(&path).unwrap().into_os_string().into_encoded_bytes()
        } else if about.len() > 1 << 20 {
            about.ino().to_le_bytes().to_vec()
        } else {
            fs::read(&path).unwrap()
        };
        found.insert(path, (about.mode(), content.escape_ascii().to_string()));
    }
    found
}

/// A repository on `main`, with a remote `origin` and the unfinished branch `feature`.
fn with_origin() -> Sandbox {
    let repo = Sandbox::repo();
    repo.sibling("origin").git("init -q --bare").ok();
    repo.git("remote add origin ../origin").ok();
    repo.git("push -q origin main").ok();
    repo.start_feature("feature").git("switch -q main").ok();
    repo
}

/// Whether the git under test runs hooks from its config. `.ci/run` tests with both kinds.
fn has_config_hooks(repo: &Sandbox) -> bool {
    repo.git("-c hook.probe.event=pre-push -c hook.probe.command=true hook list pre-push").code
        == Some(0)
}

#[track_caller]
fn assert_judged_once(repo: &Sandbox) {
    let log = ".git/accord/skipped.log";
    let skipping = repo.with_env("ACCORD_SKIP", "counting");
    for line in ["push --dry-run origin feature:main", "branch master feature"] {
        repo.write(log, "");
        skipping.git(line).ok();
        assert_eq!(repo.read(log).lines().count(), 1, "{line}");
    }
    repo.git("branch -D master").ok();
}

#[track_caller]
fn assert_gated(repo: &Sandbox) {
    let before = repo.rev("main");
    repo.git("push origin feature:main").fails().says(REFUSAL);
    repo.git("update-ref refs/heads/main feature").fails().says(REFUSAL);
    assert_eq!(repo.rev("main"), before);
}

#[track_caller]
fn assert_up_to_date(repo: &Sandbox) {
    assert_eq!(repo.accord("hooks install --format json").ok().json()["changed"], false);
    repo.accord("hooks status").ok();
}

#[test]
fn a_second_install_changes_nothing_and_uninstall_leaves_nothing() {
    let repo = with_origin();
    let before = files(&repo, ".");
    repo.accord("hooks status").exits(1).says("not installed");
    repo.accord("hooks install").ok().says("Installed");
    let installed = files(&repo, ".");
    repo.accord("hooks install").ok().says("up to date");
    assert_eq!(files(&repo, "."), installed);
    repo.accord("hooks uninstall").ok().says("Removed");
    assert_eq!(files(&repo, "."), before);
    repo.accord("hooks uninstall").ok().says("Nothing");
    repo.git("merge feature").ok();
}

#[test]
fn status_names_each_way_of_being_displaced_and_install_fixes_it() {
    let repo = with_origin().without_config_hooks();
    repo.accord("hooks install").ok();
    for (damage, cause) in [
        ("rm .git/hooks/pre-push", "its file is gone"),
        ("chmod -x .git/hooks/reference-transaction", "not executable"),
        ("echo true >.git/hooks/pre-push", "another hook has taken its place"),
        ("rm .git/accord/bin/accord", "missing"),
        ("chmod -x .git/accord/bin/accord", "missing"),
        ("git config core.hooksPath elsewhere", "core.hooksPath sends git to"),
    ] {
        repo.sh(damage).ok();
        repo.accord("hooks status").exits(1).says(cause).says("accord hooks install");
        repo.accord("hooks install").ok();
        assert_eq!(repo.accord("hooks status --format json").ok().json()["healthy"], true);
        assert_gated(&repo);
    }
}

#[test]
fn a_git_with_config_hooks_stays_gated_whatever_becomes_of_the_hooks_folder() {
    for damage in
        ["true", "rm -r .git/hooks", "chmod -x .git/hooks/*", "git config core.hooksPath x"]
    {
        let repo = with_origin();
        repo.accord("hooks install").ok();
        repo.sh(&format!("{damage} && git worktree add -q -b other ../other")).ok();
        if damage == "true" || has_config_hooks(&repo) {
            assert_gated(&repo);
            assert_gated(&repo.sibling("other"));
            assert_judged_once(&repo);
            repo.accord("hooks status").ok();
        } else {
            repo.accord("hooks status").exits(1).says("displaced");
        }
    }
}

#[test]
fn hooks_outlive_the_work_tree_that_installed_them() {
    let repo = with_origin();
    repo.git("worktree add -q -b one ../one").ok();
    repo.sibling("one").with_env("CARGO_TARGET_DIR", "/nowhere").accord("hooks install").ok();
    repo.git("worktree remove ../one").ok();
    repo.git("worktree add -q -b two ../two").ok();
    assert_gated(&repo);
    assert_gated(&repo.sibling("two"));
    let status = repo.accord("hooks status --format json").ok().json();
    assert_eq!(status["hooks"].as_array().unwrap().len(), 6);
}

#[test]
fn hooks_work_in_a_moved_repository_with_only_git_on_path() {
    let repo = with_origin();
    fs::remove_dir_all(repo.dir.join(".git/hooks")).unwrap();
    repo.accord("hooks install").ok();
    let moved = repo.sibling("moved \"$here\" `now`");
    fs::rename(&repo.dir, &moved.dir).unwrap();
    let bin = moved.sibling("bin");
    bin.sh("ln -s \"$(command -v git)\" git").ok();
    let moved = moved.with_env("PATH", &bin.dir);
    assert_gated(&moved);
    moved.git("push origin feature").ok();
}

#[test]
fn without_the_binary_only_protected_branches_refuse() {
    let repo = with_origin();
    repo.accord("hooks install").ok();
    repo.sh("rm .git/accord/bin/accord").ok();
    repo.git("push origin feature:main").fails().says("is missing");
    repo.git("update-ref refs/heads/main feature").fails().says("is missing");
    repo.git("push origin feature").ok();
    repo.git("branch other feature").ok();
}

#[test]
fn pushes_with_no_base_are_judged_and_deleting_a_feature_branch_passes() {
    let repo = with_origin();
    repo.accord("hooks install").ok();
    repo.git("push origin feature").ok();
    repo.git("push origin :feature").ok();
    // The remote moves to unrelated history that this clone has never fetched.
    let origin = repo.sibling("origin");
    origin.sh("git update-ref refs/heads/main $(git commit-tree -m Other 'main^{tree}')").ok();
    repo.git("push -f origin feature:main").fails().says("fetch first");
    repo.git("fetch -q origin").ok();
    repo.git("push -f origin feature:main").fails().says(REFUSAL);
    repo.git("push -f origin main").ok();
}

#[test]
fn creating_and_deleting_remote_branches_works_with_sha256() {
    let repo = Sandbox::repo_with("--object-format=sha256");
    repo.sibling("origin").git("init -q --bare --object-format=sha256").ok();
    repo.accord("hooks install").ok();
    repo.git("push ../origin main main:topic").ok();
    repo.git("push ../origin :topic").ok();
    repo.git("push ../origin :main").fails().says("may not delete");
}

#[test]
fn the_server_hook_chains_and_is_restored_in_a_bare_repository() {
    let repo = with_origin();
    let origin = repo.sibling("origin");
    script(&origin, "hooks/pre-receive", "echo \"theirs saw $(cat)\"");
    let before = files(&origin, "hooks");
    origin.accord("hooks install --server").ok();
    origin.accord("hooks status").ok().says("pre-receive");
    repo.git("push origin feature:main").fails().says(REFUSAL).says(" refs/heads/main");
    repo.git("push origin feature").ok().says("theirs saw 0000");
    origin.accord("hooks uninstall").ok();
    assert_eq!(files(&origin, "hooks"), before);
}

#[test]
fn outside_a_repository_nothing_is_written() {
    let folder = Sandbox::empty();
    folder.accord("hooks install").exits(2).says("no git repository");
    assert_eq!(files(&folder, ".").len(), 1);
}

// https://github.com/evilmartians/lefthook/issues/901
#[test]
fn when_git_fails_its_own_words_are_shown() {
    let repo = Sandbox::repo();
    repo.git("config core.hooksPath ../shared").ok();
    repo.write(".git/config.lock", "");
    repo.accord("hooks install").exits(2).says("git config").says("could not lock config file");
}
