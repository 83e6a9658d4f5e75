//! Which scripts a configured command starts. Editing one is editing the command.

use crate::RepoPath;

/// Words that come before the program.
const LEAD_INS: &str = "if then else elif do while until ! { env exec time nice timeout command uv poetry pipenv bundle npx run";
const INTERPRETERS: &str =
    "sh bash zsh dash bats source python node deno bun tsx ts-node ruby perl php pwsh";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The files that `command` may run, whether or not they exist. Its data files are not among them.
pub fn scripts_of(command: &str) -> Vec<RepoPath> {
    let (mut folder, mut scripts) = (RepoPath::default(), Vec::new());
    for simple in command.split([';', '&', '|', '\n', '(', ')', '`']) {
        let is_lead_in = |word: &&str| {
            let is_duration = word.trim_end_matches(['s', 'm', 'h']).parse::<f64>().is_ok();
            word.contains('=') || word.starts_with('-') || is_duration || is_among(LEAD_INS, word)
        };
        let words = simple.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let words: Vec<&str> = words.skip_while(is_lead_in).collect();
        let [program, arguments @ ..] = &words[..] else { continue };
        let name = program.rsplit('/').next().unwrap_or(program);
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let value_of = |flags: &str| {
            arguments.windows(2).find(|pair| is_among(flags, pair[0])).map(|pair| pair[1])
        };
        let mut named = Vec::from_iter(program.contains('/').then_some(*program));
        scripts.extend(named.drain(..).filter_map(|name| folder.resolve(name)));
        match name {
            "cd" => folder = arguments.first().and_then(|to| folder.resolve(to)).unwrap_or(folder),
            "make" => named.extend(value_of("-f").into_iter().chain([
                "Makefile",
                "makefile",
                "GNUmakefile",
            ])),
            "just" => named.extend(value_of("-f").into_iter().chain([
                "justfile",
                "Justfile",
                ".justfile",
            ])),
            "npm" | "pnpm" | "yarn" => named.push("package.json"),
            _ if name == "." || is_among(INTERPRETERS, unversioned) => {
                // What follows these is for a module or a test runner to read.
                let own = arguments.iter().take_while(|word| !is_among("-m --test test", word));
                for word in own.filter(|word| !word.starts_with('-')) {
                    named.push(word);
                    if word.contains(['.', '/']) {
                        break;
                    }
                }
            }
            _ => {}
        }
        let within = value_of("-C --prefix --cwd")
            .and_then(|to| folder.resolve(to))
            .unwrap_or_else(|| folder.clone());
        scripts.extend(named.into_iter().filter_map(|name| within.resolve(name)));
    }
    scripts
}

/// Of the `scripts` of a `package.json`, those that `command` reaches, with their own commands.
pub fn package_scripts(manifest: &serde_json::Value, command: &str) -> Vec<(String, String)> {
    let (mut reached, mut pending) = (Vec::<(String, String)>::new(), vec![command]);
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
