//! Completions, man pages, colour, and a stdout that takes nothing.

use std::process::Stdio;

use crate::sandbox::{ACCORD, Sandbox};

const ESCAPE: &str = "\u{1b}[";

#[test]
fn each_shell_gets_a_script_that_asks_accord() {
    let folder = Sandbox::empty();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let run = folder.accord(&format!("completions {shell}")).ok();
        let run = run.says("ACCORD_COMPLETE");
        let json = folder.accord(&format!("completions {shell} --format json")).ok().json();
        assert_eq!(json["script"], run.stdout);
    }
    let asked = folder.with_env("ACCORD_COMPLETE", "fish").accord("-- accord hoo").ok();
    assert_eq!(
        Vec::from_iter(asked.stdout.lines().flat_map(|it| it.split('\t').next())),
        ["hooks"]
    );
    folder.accord("completions csh").exits(2).says("zsh");
}

#[test]
fn man_pages_cover_every_command() {
    let folder = Sandbox::empty();
    folder.accord("man").ok().says(".TH accord 1").says("doctor");
    assert_eq!(folder.accord("man --format json").json()["page"], folder.accord("man").stdout);
    folder.accord("man pages").ok();
    assert!(folder.read("pages/accord-spec-approve.1").contains("comment"));
    assert!(!folder.exists("pages/accord-hook.1"));
    folder.accord("man pages/accord.1/x").exits(2).says("cannot write");
}

/// A command for each way that text is printed, and a word that it prints.
const LINES: [(&str, &str); 6] = [
    ("gate", "BLOCKED"),
    ("status", "account-lockout"),
    ("doctor", "git"),
    ("spec show nothing", "nothing"),
    ("--help", "Usage"),
    ("nonsense", "nonsense"),
];

#[test]
fn colour_is_for_terminals_unless_it_is_turned_off() {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    // This stands for a terminal.
    let terminal = repo.with_env("CLICOLOR_FORCE", "1");
    for (line, word) in LINES {
        repo.accord(line).says(word).never_says(ESCAPE);
        repo.accord(&format!("--color always {line}")).says(ESCAPE);
        terminal.accord(line).says(ESCAPE);
        terminal.accord(&format!("--color=never {line}")).says(word).never_says(ESCAPE);
        terminal.with_env("NO_COLOR", "1").accord(line).says(word).never_says(ESCAPE);
        terminal.with_env("NO_COLOR", "").accord(line).says(ESCAPE);
    }
    terminal
        .accord("gate --format json --report human=../report")
        .refuses("incomplete-scope")
        .never_says(ESCAPE);
    let report = repo.read("../report");
    assert!(report.contains("BLOCKED") && !report.contains(ESCAPE), "{report}");
}

const PRINTING: [&str; 7] = [
    "gate",
    "gate --format json",
    "gate --format html",
    "explain",
    "--help",
    "man",
    "completions zsh",
];

#[test]
fn a_closed_pipe_changes_nothing() {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for line in PRINTING.into_iter().chain(LINES.map(|(line, _)| line)) {
        let usual = repo.accord(line);
        let mut command = repo.command(ACCORD);
        let output = command.args(line.split(' ')).stdout(closed()).output().unwrap();
        assert_eq!(output.status.code(), usual.code, "{line}");
        assert_eq!(String::from_utf8_lossy(&output.stderr), usual.stderr, "{line}");
        assert_eq!(command.stderr(closed()).status().unwrap().code(), usual.code, "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_is_lost_to_a_full_disk_is_an_error() {
    let repo = Sandbox::repo();
    for line in PRINTING {
        repo.accord(line).ok();
        repo.accord(&format!("{line} >/dev/full")).exits(2).says("No space left");
    }
}
