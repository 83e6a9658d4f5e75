//! `completions`: a script that has the shell ask accord, and the answers that it gets.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use accord_project::Project;
use accord_project::author::evidence;
use accord_project::inspect::names;
use clap::{Arg, Command};
use clap_complete::engine::{self, ArgValueCandidates, CompletionCandidate};
use clap_complete::env::Shells;

use super::manual::{ManualOutput, print};
use crate::assets::ASSETS;
use crate::context::Context;
use crate::output::{Exit, Format, Output};
use crate::render::sanitize;

/// The variable in which a script names its shell.
pub(crate) const VARIABLE: &str = "ACCORD_COMPLETE";

/// clap's own script takes the `::` in a test's name for the end of a word.
const BASH: &str = r#"_accord() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$(printf %q "$word")")
    done < <(ACCORD_COMPLETE=bash accord -- "${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null)
    if [[ ${COMPREPLY[0]-} == */ ]]; then compopt -o nospace 2>/dev/null; fi
    return 0
}
complete -o default -F _accord accord
"#;

pub(crate) fn print_script(shell: clap_complete::Shell, context: &Context) -> Exit {
    let mut script = Vec::new();
    match Shells::builtins().completer(&shell.to_string()) {
        Some(other) if shell != clap_complete::Shell::Bash => {
            // Writing to memory cannot fail.
            let _ = other.write_registration(VARIABLE, "accord", "accord", "accord", &mut script);
        }
        _ => script.extend(BASH.as_bytes()),
    }
    print(ManualOutput::Script, &script, &context.out)
}

/// Prints what could complete the command line that follows `--` in `args`.
pub(crate) fn answer(root: Command, shell: &OsStr, args: &[OsString]) -> Exit {
    let words = Vec::from_iter(args.iter().skip_while(|word| *word != "--").skip(1).cloned());
    let typed = Vec::from_iter(words.iter().map(|word| word.to_string_lossy().into_owned()));
    let mut root = with_names(root, &typed);
    root.build();
    let here = std::env::current_dir().ok();
    let mut answer = Vec::new();
    if shell == "bash" {
        let (words, cut) = joined(&typed);
        let last = words.len().saturating_sub(1);
        let found = engine::complete(&mut root, words, last, here.as_deref()).unwrap_or_default();
        for value in
            found.iter().filter(|it| !it.is_hide_set()).map(|it| it.get_value().to_string_lossy())
        {
            answer.extend(format!("{}\n", value.get(cut..).unwrap_or_default()).bytes());
        }
    } else if let Some(shell) = Shells::builtins().completer(&shell.to_string_lossy()) {
        // With no answer, the shell offers what it would by itself.
        let _ = shell.write_complete(&mut root, words, here.as_deref(), &mut answer);
    }
    Output::new(Format::Human, clap::ColorChoice::Never)
        .print_raw(&String::from_utf8_lossy(&answer));
    Exit::Success
}

/// The words as they were typed, of which bash makes several at each `:` and `=`. Also the length
/// of the part of the last one that bash will not replace.
fn joined(pieces: &[String]) -> (Vec<OsString>, usize) {
    let mut words: Vec<String> = Vec::new();
    let mut cut = 0;
    let mut continues = false;
    for piece in pieces {
        let is_mark = !piece.is_empty() && piece.chars().all(|c| c == ':' || c == '=');
        let plain = shlex::split(piece).map_or_else(|| piece.clone(), |parts| parts.join(" "));
        match words.last_mut().filter(|_| is_mark || continues) {
            Some(word) => {
                cut = word.len() + if is_mark { plain.len() } else { 0 };
                word.push_str(&plain);
            }
            None => {
                cut = 0;
                words.push(plain);
            }
        }
        continues = is_mark;
    }
    (words.into_iter().map(OsString::from).collect(), cut)
}

/// `command`, with the repository's names as the candidates for each argument that takes one.
fn with_names(command: Command, typed: &[String]) -> Command {
    let is_review = command.get_name() == "resolve";
    let with_candidates = |argument: Arg| {
        let kind =
            argument.get_value_names().and_then(|names| names.first()).map(ToString::to_string);
        let Some(kind) = kind.filter(|it| !is_review && KINDS.contains(&it.as_str())) else {
            return argument;
        };
        let typed = typed.to_vec();
        argument.add(ArgValueCandidates::new(move || candidates(&kind, &typed).unwrap_or_default()))
    };
    command.mut_args(with_candidates).mut_subcommands(|inner| with_names(inner, typed))
}

/// The names of the values that [`candidates`] knows.
const KINDS: [&str; 9] =
    ["SLUG", "SLUG|ID", "SLUG|PRD", "OLD", "ID", "AC", "SLUG/AC", "E", "EVIDENCE"];

/// `typed` is the command line, in which a spec may be named already.
fn candidates(kind: &str, typed: &[String]) -> accord_project::Result<Vec<CompletionCandidate>> {
    let folder = typed.windows(2).find(|pair| pair[0] == "-C").map_or(".", |pair| &pair[1]);
    let project = Project::open(Path::new(folder), &ASSETS)?;
    let mut found: Vec<(String, Option<String>)> = Vec::new();
    if matches!(kind, "E" | "EVIDENCE") {
        found.extend(evidence::tests_from_here(&project)?.into_iter().map(|test| (test, None)));
    }
    if matches!(kind, "ID" | "SLUG|ID" | "OLD") {
        found.extend(names::tasks(&project)?.into_iter().map(|id| (id, None)));
    }
    if !matches!(kind, "ID" | "E" | "EVIDENCE") {
        for (slug, rows) in names::specs(&project)? {
            let prefix = match kind {
                "SLUG/AC" => format!("{slug}/"),
                "AC" if typed.iter().any(|word| word == slug.as_str()) => String::new(),
                "AC" => continue,
                _ => {
                    found.push((slug.to_string(), None));
                    continue;
                }
            };
            found.extend(
                rows.into_iter().map(|it| (format!("{prefix}{}", it.id), Some(it.requirement))),
            );
        }
    }
    let candidate = |(value, help): (String, Option<String>)| {
        CompletionCandidate::new(sanitize(value)).help(help.map(|text| sanitize(text).into()))
    };
    Ok(found.into_iter().map(candidate).collect())
}
