//! `gate --prove`.

use crate::sandbox::{SPEC, Sandbox};

pub(super) const MANIFEST: &str =
    "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

/// A finished feature whose criterion cites a check that runs `command`. TMPDIR is `../tmp`.
fn checked_by(command: &str) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(
        "accord.toml",
        format!("[proof]\nstrength = 'off'\n[checks.lock]\ncommand = '''{command}'''\n"),
    );
    repo.write(".gitignore", "node_modules\n.venv\n").commit("Add a check");
    repo.start_feature("lockout").finish_feature();
    repo.edit(SPEC, "tests/lockout.rs::locks_on_fifth", "check:lock");
    repo.write("lock/state", "locked\n").commit("Cite the check");
    repo.with_env("TMPDIR", repo.sibling("tmp").dir)
}

#[track_caller]
fn assert_nothing_is_left(repo: &Sandbox) {
    assert_eq!(repo.sh("ls ../tmp | grep accord-scratch").stdout, "");
    assert_eq!(repo.git("worktree list").ok().stdout.lines().count(), 1);
}

#[test]
fn the_judged_commit_is_run_whatever_is_checked_out() {
    let repo = checked_by("cat lock/state; grep -qx locked lock/state");
    repo.accord("prove").ok();
    repo.write("lock/state", "wide open\n");
    let before = repo.git("diff").stdout;
    repo.gate("--prove").refuses("test-failed");
    repo.accord("gate --prove").exits(1).says("| wide open");
    repo.accord("gate --prove --head HEAD").ok().says("1 check ran");
    assert_eq!(repo.git("diff").stdout, before);

    repo.commit("Break it");
    repo.write("lock/state", "locked\n");
    repo.gate("--prove --head HEAD").refuses("test-failed");
    assert_eq!(repo.gate("--prove").passes("PASS").json()["results"][0]["outcome"], "passed");
    repo.accord("gate --prove --junit none.xml").exits(2).says("is not a file");
    assert_nothing_is_left(&repo);
}

#[test]
fn a_receipt_does_not_stand_in_for_a_run() {
    let repo = checked_by("test -z \"$BROKEN\"");
    repo.accord("prove").ok();
    repo.with_env("BROKEN", "1").gate("--prove").refuses("test-failed");
}

#[test]
fn the_checkout_is_full_fires_no_hook_and_leaves_the_index_alone() {
    let repo = checked_by("test -f lock/state && test -f vendor/README.md");
    let vendor = repo.sibling("vendor");
    vendor.git("init -q").ok();
    vendor.write("README.md", "# Vendor\n").commit("Start");
    repo.git("-c protocol.file.allow=always submodule -q add ../vendor vendor").ok();
    repo.commit("Add a submodule");
    repo.git("sparse-checkout set wiki datarim").ok();
    assert!(!repo.exists("lock/state"));
    for hook in ["post-checkout", "reference-transaction", "post-index-change"] {
        repo.write(&format!(".git/hooks/{hook}"), "#!/bin/sh\ntouch \"$HOME/fired\"\n");
    }
    repo.sh("chmod +x .git/hooks/* && cp .git/index ../index").ok();
    let in_hook = repo
        .with_env("GIT_DIR", repo.dir.join(".git"))
        .with_env("GIT_INDEX_FILE", repo.dir.join(".git/index"));
    in_hook.gate("--prove --head HEAD").passes("PASS");
    repo.sh("cmp .git/index ../index && test ! -e \"$HOME/fired\"").ok();
    assert_nothing_is_left(&repo);
}

#[test]
fn an_interrupted_run_cleans_up_and_a_killed_one_is_cleared_by_the_next() {
    let repo = checked_by("test -z \"$SIGNAL\" || { kill -$SIGNAL $PPID; sleep 1; }");
    repo.with_env("SIGNAL", "TERM").gate("--prove --head HEAD").exits(2).says("interrupted");
    assert_nothing_is_left(&repo);
    repo.with_env("SIGNAL", "KILL").gate("--prove --head HEAD").was_killed();
    repo.sh("ls ../tmp").says("accord-scratch");
    repo.gate("--prove --head HEAD").passes("PASS");
    assert_nothing_is_left(&repo);
}

#[test]
fn lent_dependencies_lead_to_the_commits_code() {
    let repo = checked_by(
        "test -f node_modules/dep/index.js && grep -qx locked node_modules/@shop/lock/state && from-venv",
    );
    let tool = "#!/bin/sh\ngrep -qx locked \"$(cat \"$VIRTUAL_ENV\"/lib/python3/site-packages/shop.pth)/state\" && test \"$0\" -ef .venv/bin/from-venv\n";
    repo.write("node_modules/dep/index.js", "").write(".venv/pyvenv.cfg", "");
    repo.write(".venv/bin/from-venv", tool);
    repo.write(
        ".venv/lib/python3/site-packages/shop.pth",
        format!("{}/lock\n", repo.dir.display()),
    );
    repo.sh("chmod +x .venv/bin/* && mkdir node_modules/@shop && ln -s ../../lock node_modules/@shop/lock").ok();
    repo.write("lock/state", "wide open\n");
    let activated = "export VIRTUAL_ENV=\"$PWD/.venv\" PATH=\"$PWD/.venv/bin:$PATH\"";
    repo.sh(&format!("{activated}; accord gate --prove --head HEAD")).ok();
    repo.sh(&format!("{activated}; accord gate --prove")).exits(1);
    assert!(repo.exists("node_modules/dep/index.js"));
}

#[test]
fn the_build_cache_never_gives_another_commits_binary() {
    let repo = Sandbox::repo();
    repo.write("Cargo.toml", MANIFEST).commit("Add a package");
    repo.start_feature("lockout").finish_feature();
    repo.edit("src/lib.rs", ">= 5", ">= 6").commit("Break it");
    repo.write("Cargo.toml", "[workspace]\n").write("tmp/keep", "");
    let repo = repo.with_env("TMPDIR", repo.dir.join("tmp"));
    repo.accord("gate --prove --head HEAD~").ok().says("1 test ran");
    repo.gate("--prove --head HEAD").refuses("test-failed");
    // As after the clock was set back.
    repo.sh("find .git/accord/scratch/target -exec touch -t 209901010000 {} +").ok();
    repo.gate("--prove --head HEAD~").passes("PASS");
    assert!(!repo.exists("target") && !repo.exists("Cargo.lock"));
}
