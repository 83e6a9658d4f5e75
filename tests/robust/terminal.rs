//! A remark is only ever text, whichever command shows it.

use crate::commands::review::first_id;
use crate::sandbox::Sandbox;

const NOISE: &str =
    "\u{1b}]0;x\u{7}\u{1b}[2J\u{9b}2J\u{8}\u{202e}\r::error::forged ##[error]forged";

#[test]
fn no_command_lets_a_remark_drive_the_terminal_or_the_runner() {
    let repo = Sandbox::repo().with_env("GITHUB_ACTIONS", "true");
    repo.git("switch -q -c work").ok();
    let file = format!("a{NOISE}\n::error::forged.py");
    repo.write(&file, format!("a = 1  # REVIEW(fix): too loud {}\n", NOISE.replace('\r', "")));
    let check = |line: &str| {
        for format in ["", "--format json"] {
            let run = repo.accord(&format!("{line} --color always {format}"));
            let text = format!("{}{}", run.stdout, run.stderr);
            for mark in
                ["\u{1b}]", "\u{1b}[2J", "\u{7}", "\u{8}", "\u{9b}", "\u{202e}", "\r", "##["]
            {
                assert!(!text.contains(mark), "{line} {format} prints {mark:?}: {text:?}");
            }
            assert!(
                !text.lines().any(|line| line.trim().starts_with("::error::")),
                "{line}: {text}"
            );
        }
    };
    repo.accord("review scan").ok().says("too loud");
    let id = first_id(&repo);
    ["review scan", "gate", "status", "review submit", "status"].into_iter().for_each(check);
    // A record comes with the change, so it need not be one that accord wrote.
    let record = repo.sh("grep -rl 'too loud' .accord").ok().stdout;
    repo.edit(record.trim(), "too loud", r"too loud\u001b[2J\n::error::forged");
    repo.accord("status").says("too loud");
    let resolve = format!("review resolve {id} --reason 'It is quiet enough'");
    ["gate", "status", "review strip", "gate", &resolve].into_iter().for_each(check);
}
