//! The top-level `--help`, which lists the commands in groups. clap can only print one flat list.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

/// Each heading with its commands, in the order in which they are listed.
pub(crate) const GROUPS: [(&str, &[&str]); 4] = [
    (
        "Every day",
        &["new", "import", "status", "spec", "expect", "prove", "gate", "explain", "rename"],
    ),
    ("Deciding", &["review", "allow", "retire", "ui"]),
    (
        "Agents",
        &[
            "run", "runs", "log", "attach", "answer", "decide", "note", "edit", "redo", "stop",
            "resume", "apply",
        ],
    ),
    ("Set-up", &["init", "doctor", "hooks", "agents", "mcp", "completions", "man"]),
];

/// `root` with a help text in which its commands are grouped.
pub(crate) fn with_groups(root: Command) -> Command {
    let header = root.get_styles().get_header();
    let literal = root.get_styles().get_literal();
    let names = GROUPS.iter().flat_map(|(_, names)| names.iter());
    let width = names.map(|name| name.len()).max().unwrap_or_default();
    let mut template = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n");
    // Writing to memory cannot fail.
    for (heading, names) in GROUPS {
        let _ = writeln!(template, "\n{header}{heading}:{header:#}");
        // A build without the feature `serve` lacks some of them.
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let name = command.get_name();
            let about = command.get_about().cloned().unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:width$}{literal:#}  {about}");
        }
    }
    let _ = write!(template, "\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    root.help_template(template)
}
