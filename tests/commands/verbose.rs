//! `--verbose` and `ACCORD_LOG`.

use crate::sandbox::Sandbox;

const LOG_LINE: &str = "[DEBUG accord";

#[test]
fn the_flag_logs_to_stderr_and_leaves_the_result_alone() {
    let repo = Sandbox::repo();
    let quiet = repo.gate("").ok().never_says(LOG_LINE);
    for line in ["-v gate --format json", "gate --verbose --format json"] {
        let verbose = repo.accord(line).ok();
        assert!(verbose.stderr.contains(LOG_LINE), "{verbose:#?}");
        assert_eq!(verbose.stdout, quiet.stdout);
    }
}

#[test]
fn the_variable_selects_lines_and_wins_over_the_flag() {
    let repo = Sandbox::repo();
    repo.with_env("ACCORD_LOG", "debug").accord("gate").ok().says(LOG_LINE);
    repo.with_env("ACCORD_LOG", "").accord("gate").ok().says("PASS").never_says(LOG_LINE);
    let off = repo.with_env("ACCORD_LOG", "accord=off");
    off.accord("-v gate").ok().says("PASS").never_says(LOG_LINE);
    repo.with_env("ACCORD_LOG", "accord=loud").accord("gate").ok().says("invalid logging spec");
}

#[test]
fn the_variable_reaches_the_hooks() {
    let repo = Sandbox::gated();
    repo.write("notes.txt", "one").with_env("ACCORD_LOG", "debug").commit("Note").says(LOG_LINE);
}

#[test]
fn a_log_line_cannot_drive_the_terminal_or_the_ci_runner() {
    let runner = Sandbox::empty().with_env("GITHUB_ACTIONS", "true");
    let run = runner.accord("-v -C 'a\u{1b}[2J##[error]b' explain").ok();
    run.says("in a\u{fffd}[2J##\\[error]b").never_says("\u{1b}");
}

#[test]
fn an_error_shows_its_causes() {
    let folder = Sandbox::empty();
    folder.write("file", "");
    folder.accord("man file/pages").exits(2).never_says("caused by");
    folder.accord("-v man file/pages").exits(2).says("caused by: Not a directory");
}
