//! Finds the scripts that a configured shell command runs. The gate treats an edit to one of them
//! like an edit to the command.

use crate::RepoPath;
use crate::text::is_among;

/// What git tells a hook about the user's checkout. Handed on to a test or to git in another
/// folder, these would point it at the wrong repository.
pub const CHECKOUT_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_IMPLICIT_WORK_TREE",
];

/// Shell keywords and wrappers that may come before the program's name.
const PREFIX_WORDS: &str = "if then else elif do while until ! { env exec time nice timeout command \
                        uv poetry pipenv bundle npx run";
const INTERPRETERS: &str =
    "sh bash zsh dash bats source python node deno bun tsx ts-node ruby perl php pwsh";

/// The files that `command` may run, whether or not they exist. Files that it only reads are left
/// out.
pub fn scripts_of(command: &str) -> Vec<RepoPath> {
    let mut folder = RepoPath::default();
    let mut scripts = Vec::new();
    for simple in command.split([';', '&', '|', '\n', '(', ')', '`']) {
        let words = simple.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let words: Vec<&str> = words.skip_while(|word| is_prefix_word(word)).collect();
        let [program, arguments @ ..] = &words[..] else { continue };
        scripts.extend(folder.resolve(program).filter(|_| program.contains('/')));
        let name = program.rsplit('/').next().unwrap_or(program);
        if name == "cd" {
            folder = arguments.first().and_then(|to| folder.resolve(to)).unwrap_or(folder);
        }
        let within = flag_value("-C --prefix --cwd", arguments).and_then(|to| folder.resolve(to));
        let within = within.as_ref().unwrap_or(&folder);
        scripts.extend(
            files_run_by(name, arguments).into_iter().filter_map(|file| within.resolve(file)),
        );
    }
    scripts
}

fn is_prefix_word(word: &str) -> bool {
    let is_duration = word.trim_end_matches(['s', 'm', 'h']).parse::<f64>().is_ok();
    word.contains('=') || word.starts_with('-') || is_duration || is_among(PREFIX_WORDS, word)
}

/// The argument after the first of `flags`, a list separated by spaces.
fn flag_value<'a>(flags: &str, arguments: &[&'a str]) -> Option<&'a str> {
    arguments.windows(2).find(|pair| is_among(flags, pair[0])).map(|pair| pair[1])
}

/// The files that `program` reads commands from: a script, a makefile or `package.json`.
fn files_run_by<'a>(program: &str, arguments: &[&'a str]) -> Vec<&'a str> {
    let given_or =
        |usual: [&'a str; 3]| flag_value("-f", arguments).into_iter().chain(usual).collect();
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match program {
        "make" => given_or(["Makefile", "makefile", "GNUmakefile"]),
        "just" => given_or(["justfile", "Justfile", ".justfile"]),
        "npm" | "pnpm" | "yarn" => vec!["package.json"],
        _ if program == "." || is_among(INTERPRETERS, unversioned) => {
            // The arguments after these go to a module or a test runner.
            let own = arguments.iter().take_while(|word| !is_among("-m --test test", word));
            let mut words: Vec<&str> = own.filter(|word| !word.starts_with('-')).copied().collect();
            let script = words.iter().position(|word| word.contains(['.', '/']));
            words.truncate(script.map_or(words.len(), |at| at + 1));
            words
        }
        _ => Vec::new(),
    }
}

/// The name and command of each script in a `package.json` that `command` runs, directly or through
/// another script.
pub fn package_scripts(manifest: &serde_json::Value, command: &str) -> Vec<(String, String)> {
    let mut reached = Vec::<(String, String)>::new();
    let mut pending = vec![command];
    while let Some(line) = pending.pop() {
        let words = line.split(|c: char| c.is_whitespace() || ";&|()\"'".contains(c));
        for name in
            words.flat_map(|word| ["", "pre", "post"].map(|prefix| format!("{prefix}{word}")))
        {
            if let Some(body) = manifest["scripts"][&name]
                .as_str()
                .filter(|_| reached.iter().all(|(known, _)| *known != name))
            {
                reached.push((name, body.to_owned()));
                pending.push(body);
            }
        }
    }
    reached
}
