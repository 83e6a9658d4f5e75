//! The rules that deny an agent a person's commands and accord's records, in each agent's syntax.

use accord_formats::decision::FOLDER;

use super::block::Block;

/// The commands that take a person. accord refuses them under an agent in any case.
const COMMANDS: [&str; 16] = [
    "spec approve",
    "spec return",
    "spec reject",
    "spec waive",
    "spec accept",
    "expect override",
    "review resolve",
    "allow",
    "retire",
    "agents answer",
    "decide",
    "answer",
    "note",
    "redo",
    "stop",
    "edit",
];

/// The folders that only accord writes to.
const FOLDERS: [&str; 2] = [FOLDER, ".git/accord"];

/// The markers around the rules in Codex's file.
pub(super) const CODEX_BLOCK: Block = Block { begin: "# accord:begin 1", end: "# accord:end" };

/// Claude Code's `permissions.deny`. `Edit` covers every tool that writes, and a path that starts
/// with one slash is relative to the project.
pub(super) fn claude() -> Vec<String> {
    let commands = COMMANDS.iter().map(|command| format!("Bash(accord {command} *)"));
    commands.chain(FOLDERS.iter().map(|folder| format!("Edit(/{folder}/**/*)"))).collect()
}

/// The Cursor CLI's `permissions.deny`.
pub(super) fn cursor() -> Vec<String> {
    let commands = COMMANDS.iter().map(|command| format!("Shell(accord:{command} *)"));
    commands.chain(FOLDERS.iter().map(|folder| format!("Write({folder}/**)"))).collect()
}

/// Codex's rules, which are Starlark and know only commands.
pub(super) fn codex() -> String {
    let commands: String = (COMMANDS.iter())
        .map(|command| format!("    [\"{}\"],\n", command.replace(' ', "\", \"")))
        .collect();
    format!(
        r#"DECISIONS = [
{commands}]
[
    prefix_rule(
        pattern = program + command,
        decision = "forbidden",
        justification = "Only a person may decide this. Ask the person you work for.",
    )
    for program in [["accord"], ["cargo", "accord"]]
    for command in DECISIONS
]
"#
    )
}
