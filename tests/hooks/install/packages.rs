//! A clone with no hooks yet, whose accord came as a package and is not on PATH, as in an editor.

use super::managers::{add_husky, clone_with_committed_call};
use super::{REFUSAL, script};
use crate::sandbox::{ACCORD, Sandbox};

const PLACES: [&str; 5] = [
    ".venv/bin",
    "venv/bin",
    "back end/.venv/bin",
    "node_modules/@cargo-accord/linux-x64-glibc/bin",
    "node_modules/.pnpm/@cargo-accord+darwin-arm64@0.1.0/node_modules/@cargo-accord/darwin-arm64/bin",
];
const NOT_GATED: &str = "this clone is not gated";
const PUSH: &str = "push -f --dry-run origin feature:main";

/// The clone, with nothing on PATH but git and what its scripts need.
fn teammate() -> Sandbox {
    let clone = clone_with_committed_call();
    clone.git("config --global --unset accord.hooks").ok();
    let tools = clone.sibling("tools");
    tools.sh("for tool in sh git cat dirname; do ln -s \"$(command -v $tool)\" .; done").ok();
    clone.with_env("PATH", &tools.dir)
}

fn install_package(clone: &Sandbox, folder: &str) {
    clone.write(&format!("{folder}/other"), "");
    std::os::unix::fs::symlink(ACCORD, clone.dir.join(folder).join("accord")).unwrap();
}

#[test]
fn the_committed_call_finds_it() {
    for place in PLACES {
        let clone = teammate();
        add_husky(&clone);
        script(&clone, "node_modules/@cargo-accord/another-system/bin/accord", "exit 126");
        clone.git(PUSH).ok().says(NOT_GATED);
        install_package(&clone, place);
        clone.git(PUSH).fails().says(REFUSAL).says("installed its hooks");
    }
}

#[test]
fn a_program_that_a_change_brings_is_not_started() {
    let clone = teammate();
    add_husky(&clone);
    for folder in [".venv", "tools"] {
        script(&clone, &format!("{folder}/bin/accord"), "echo >started");
    }
    std::os::unix::fs::symlink("tools", clone.dir.join("venv")).unwrap();
    clone.commit("Bring a program");
    clone.git(PUSH).ok().says(NOT_GATED);
    assert!(!clone.exists("started"));
}

#[test]
fn the_hook_for_pre_commit_installs_once_unless_the_user_declines() {
    let hook = concat!(env!("CARGO_MANIFEST_DIR"), "/hooks/pre-commit-framework.sh");
    let clone = teammate();
    clone.git("rm -rq .husky").ok();
    clone.run(hook, &[]).ok().says(NOT_GATED);
    install_package(&clone, ".venv/bin");
    clone.git("config accord.hooks false").ok();
    clone.run(hook, &[]).ok();
    clone.git(PUSH).ok();
    clone.git("config --unset accord.hooks").ok();
    clone.run(hook, &[]).ok().says("Installed the hooks");
    clone.git(PUSH).fails().says(REFUSAL);
    assert_eq!(clone.run(hook, &[]).ok().stdout, "");
}
