//! Which scripts a configured command starts. Editing one is editing the command.

use crate::RepoPath;

const WRAPPERS: [&str; 9] =
    ["env", "exec", "time", "nice", "timeout", "command", "uv", "npx", "run"];
const INTERPRETERS: [&str; 15] = [
    "sh", "bash", "zsh", "dash", "source", ".", "python", "node", "deno", "bun", "tsx", "ruby",
    "perl", "php", "pwsh",
];

/// The files that `command` may run, whether or not they exist. Its data files are not among them.
pub fn scripts_of(command: &str) -> Vec<RepoPath> {
    let (mut folder, mut scripts) = (RepoPath::default(), Vec::new());
    for simple in command.split([';', '&', '|', '\n', '(', ')', '`']) {
        let is_lead_in = |word: &&str| {
            word.contains('=')
                || WRAPPERS.contains(word)
                || word.starts_with(['-', '!'])
                || word.starts_with(|c: char| c.is_ascii_digit())
        };
        let mut words = simple
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'']))
            .skip_while(is_lead_in);
        let Some(program) = words.next() else { continue };
        let name = program.rsplit('/').next().unwrap_or(program);
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let operand = words.find(|word| !is_lead_in(word));
        let mut named = Vec::from_iter(program.contains('/').then_some(program));
        match name {
            "cd" => folder = operand.and_then(|to| folder.resolve(to)).unwrap_or(folder),
            "make" => {
                named.extend(["Makefile", "makefile", "GNUmakefile"].into_iter().chain(operand))
            }
            "just" => named.extend(["justfile", "Justfile", ".justfile"]),
            "npm" | "pnpm" | "yarn" => named.push("package.json"),
            _ if INTERPRETERS.contains(&name) || INTERPRETERS.contains(&unversioned) => {
                named.extend(operand)
            }
            _ => {}
        }
        scripts.extend(named.into_iter().filter_map(|name| folder.resolve(name)));
    }
    scripts
}
