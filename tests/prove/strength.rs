//! Wrong versions of a change, with cargo and with checks. `.ci/strength` has the other languages.

use super::fixture::{prove, requiring_proof, start, statuses, write_spec};
use crate::sandbox::{Run, Sandbox};

const MANIFEST: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";

/// A branch of a cargo package with these files, and a criterion for each `fn good_…` or `fn weak_…`.
/// Proves it, and sees that just the weak ones are refused.
#[track_caller]
fn tells_weak_from_good(files: &[(&str, &str)]) -> Run {
    let work = requiring_proof("");
    work.write("Cargo.toml", MANIFEST).write(".gitignore", "/target\nCargo.lock\n");
    work.write("src/lib.rs", "").commit("Start");
    work.git("switch -q -c shop").ok();
    let mut cited = Vec::new();
    for (path, text) in files {
        work.write(path, text);
        let names = text.split("fn ").filter_map(|rest| rest.split('(').next());
        let tests = names.filter(|name| name.starts_with("good_") || name.starts_with("weak_"));
        cited.extend(tests.map(|name| format!("{path}::{name}")));
    }
    write_spec(&work, "shop", &Vec::from_iter(cited.iter().map(|it| ("implemented", it.as_str()))));
    let proved = work.accord("prove");
    let expected =
        cited.iter().map(|it| if it.contains("::good_") { "noticed" } else { "unnoticed" });
    assert_eq!(strengths(&work), Vec::from_iter(expected), "{}", proved.stdout);
    assert_eq!(work.read(files[0].0), files[0].1);
    proved
}

fn strengths(work: &Sandbox) -> Vec<String> {
    let report = work.gate("").json();
    let rows = report["acceptanceCoverage"].as_array().unwrap().iter();
    rows.map(|row| row["strength"].as_str().unwrap_or("null").to_owned()).collect()
}

#[test]
fn rust_tests_beside_the_code_must_notice_that_it_is_emptied() {
    let code = "#![deny(warnings)]
        pub struct Account { failures: u32 }
        #[derive(Debug, PartialEq)]
        pub enum Refusal { Locked }
        impl Account {
            pub fn new(failures: u32) -> Self { Self { failures } }
            pub fn log_in(&self) -> Result<(), Refusal> {
                if self.failures >= 5 { Err(Refusal::Locked) } else { Ok(()) }
            }
        }
        #[test] fn good_error() { assert_eq!(Account::new(5).log_in(), Err(Refusal::Locked)); }
        #[test] fn good_no_error() { assert!(Account::new(4).log_in().is_ok()); }
        #[test] fn weak_asserts_nothing() { let account = Account::new(5); drop(account.log_in().ok().map(Box::new)); }";
    tells_weak_from_good(&[("src/lib.rs", code)])
        .exits(1)
        .says("still passes when `new` only returns `Self { failures: 0 }`");
}

#[test]
fn a_value_that_does_not_compile_keeps_no_other_function_from_being_emptied() {
    let code = "pub fn place(port: u16) -> std::net::SocketAddr { ([127, 0, 0, 1], port).into() }
        pub fn digits() -> impl Iterator<Item = u8> { b\"a\".iter().copied() }
        pub static TWICE: fn(u8) -> u8 = |n| n + n;";
    let tests = "#[test] fn good_iterator() { assert_eq!(shop::digits().count(), 1); }
        #[test] fn good_closure() { assert_eq!((shop::TWICE)(2), 4); }
        #[test] fn good_place() { assert!(shop::place(1).ip().is_loopback() && shop::place(1).to_string() == \"127.0.0.1:1\"); }
        #[test] fn weak_exists() { let place = shop::place; assert_eq!(size_of_val(&place), 0); }";
    tells_weak_from_good(&[("src/lib.rs", code), ("tests/shop.rs", tests)]).exits(1);
}

#[test]
fn a_test_that_starts_the_program_gets_the_wrong_one() {
    let tests = "fn output() -> std::process::Output {
            std::process::Command::new(env!(\"CARGO_BIN_EXE_shop\")).output().unwrap()
        }
        #[test] fn good_output() { assert_eq!(output().stdout, b\"open\\n\"); }";
    let files = [("src/main.rs", "fn main() { println!(\"open\"); }"), ("tests/shop.rs", tests)];
    tells_weak_from_good(&files).ok().says("fails when `main` does nothing");
}

/// A branch that adds `lock.txt`, and cites a check with this command.
fn checked_by(command: &str, settings: &str) -> Sandbox {
    let work = requiring_proof(&format!("[checks.own]\ncommand = '{command}'\n{settings}"));
    start(&work, "lock", "own");
    work
}

#[test]
fn a_check_that_only_sees_that_a_file_exists_is_refused_by_the_hooks_too() {
    let work = checked_by("test -f lock.txt", "");
    work.accord("hooks install").ok();
    work.edit("wiki/specs/lock.md", "implemented", "in-progress");
    work.accord("prove").exits(1).says("Weak lock/AC-001").says("-ok");
    assert_eq!(statuses(&work, "lock"), ["in-progress"]);
    work.gate("").refuses("weak-test");
    work.edit("wiki/specs/lock.md", "in-progress", "implemented").commit("Finish");
    work.gate("--prove --head lock").refuses("weak-test");
    work.git("switch -q main").ok();
    work.git("merge lock").fails().says("weak-test").says("-ok");

    work.git("switch -q lock").ok();
    work.accord("spec accept lock AC-001 --reason 'The file only has to be there'").ok();
    work.accord("prove").ok();
    work.commit("Accept");
    work.git("switch -q main").ok();
    work.git("merge lock").ok();
}

#[test]
fn the_setting_and_the_guard_tag_let_a_weak_check_through() {
    let warned = checked_by("true", "[proof]\nstrength = 'warn'\n");
    warned.accord("prove").ok().says("Warning lock/AC-001");
    assert_eq!(warned.gate("").passes("PASS").codes("warning"), ["weak-test"]);
    let off = checked_by("true", "[proof]\nstrength = 'off'\n");
    off.accord("prove").ok().never_says("wrong version");
    assert_eq!(strengths(&off), ["null"]);
    let guarded = checked_by("true", "");
    guarded.edit("wiki/specs/lock.md", "  Scenario", "  @guard\n  Scenario");
    guarded.accord("prove").ok().never_says("wrong version");
    assert_eq!(strengths(&guarded), ["exempt"]);
}

#[test]
fn wrong_versions_are_tried_again_only_when_the_code_changes() {
    let work = checked_by("grep ok lock.txt", "");
    work.accord("prove").ok().says("wrong version 1").says("Noticed lock/AC-001");
    work.commit("Finish");
    work.accord("prove").ok().never_says("wrong version").says("Noticed lock/AC-001");
    work.gate("").passes("PASS");
    work.write("lock.txt", "ok again\n");
    work.accord("prove").ok().says("wrong version 1");
    // A receipt can be forged, so this trusts none.
    work.accord("gate --prove").ok().says("wrong version 1");
}

#[test]
fn a_check_that_was_strong_for_one_criterion_proves_no_later_one_without_code() {
    let work = checked_by("grep ok lock.txt", "");
    work.accord("prove").ok();
    work.commit("Finish");
    work.sh("git switch -q main && git merge -q lock && git switch -q -c cart").ok();
    write_spec(&work, "cart", &[("implemented", "check:own")]);
    work.edit("wiki/specs/cart.md", "Part 1 works", "The cart works");
    work.gate("").refuses("proof-missing");
    assert_eq!(prove(&work, "").exits(1).json()["strength"][0]["strength"], "unnoticed");
    work.gate("").refuses("weak-test").says("has no code");
}

#[test]
fn a_check_that_fails_in_any_scratch_checkout_has_noticed_nothing() {
    let work = checked_by("test -f dist/built", "");
    work.write(".gitignore", "/dist\n").write("dist/built", "");
    work.accord("prove").ok().says("does not pass in a scratch checkout");
    assert_eq!(work.gate("").passes("PASS").codes("warning"), ["strength-unknown"]);
    assert_eq!(strengths(&work), ["unknown"]);
}

#[test]
fn a_wrong_version_that_never_ends_is_cut_off() {
    let work = checked_by("until grep ok lock.txt; do sleep 1; done", "timeout = 2\n");
    work.accord("prove").ok().says("no wrong version");
    assert_eq!(work.git("worktree list").ok().stdout.lines().count(), 1);
}

#[test]
fn an_interrupt_during_a_wrong_version_leaves_no_checkout() {
    let work = checked_by("grep ok lock.txt || sleep 600", "");
    let script = "accord prove 2>../said & until grep -q 'wrong version 1' ../said; do sleep 0.1; done; \
                  kill -TERM $!; wait $!";
    work.sh(script).exits(2);
    assert_eq!(work.git("worktree list").ok().stdout.lines().count(), 1);
    assert_eq!(work.read("lock.txt"), "ok\n");
    work.gate("").refuses("proof-missing");
}

#[test]
fn a_change_that_cannot_be_undone_is_not_called_weak() {
    let work = requiring_proof("[checks.own]\ncommand = 'grep 1 current'\n");
    start(&work, "lock", "own");
    work.sh("rm lock.txt && ln -s shared.txt current").ok();
    work.accord("prove").ok().says("could not be tried");
}
