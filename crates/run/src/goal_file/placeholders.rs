//! `{name}` in a goal file's commands and texts.

use super::shell::{Brace, Line};

/// One `{name}` in a command.
pub(crate) struct Placeholder<'a> {
    at: usize,
    pub(crate) name: &'a str,
    /// Whether it is where such braces often belong to another language: `'{print}'`,
    /// `HEAD^{tree}`, `@{u}`.
    pub(crate) may_be_literal: bool,
}

/// How the value of a placeholder gets to the program that is to take it. Later ones are riskier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Passed {
    /// As arguments of a command of the line.
    AsArguments,
    /// As arguments of a command in the script of `sh -c`.
    InScript,
    /// In a text that something may read as code: `eval`, `ssh`, `python -c`, a here-document.
    AsText,
}

/// The name of the placeholder that starts at `at`, if one does.
fn name_at(text: &str, at: usize) -> Option<&str> {
    let rest = text.get(at..)?.strip_prefix('{')?;
    let end = rest.find(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '-')))?;
    let is_name = rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && rest[end..].starts_with('}')
        && !text[..at].ends_with('$');
    is_name.then_some(&rest[..end])
}

/// Each placeholder of a line for sh. The shell's own `${name}` is none.
pub(crate) fn in_command(command: &str) -> Vec<Placeholder<'_>> {
    let placeholder = |&Brace { at, quote, .. }: &Brace| {
        let may_be_literal = !quote.is_empty() || command[..at].ends_with(['@', '^', '%']);
        Some(Placeholder { at, name: name_at(command, at)?, may_be_literal })
    };
    Line::scan(command).braces.iter().filter_map(placeholder).collect()
}

/// `word` in single quotes, for sh.
pub(crate) fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', "'\\''"))
}

/// Replaces each placeholder with the quoted words that `words` gives for its name.
pub(crate) fn fill_command(command: &str, words: &dyn Fn(&str) -> Option<String>) -> String {
    let found = in_command(command).into_iter().map(|it| (it.at, it.name));
    fill(command, found, |at, name| Some(quoted_at(command, at, words(name)?)))
}

/// `words` as they must be written at `at`: outside any quotes that are open there, and quoted once
/// more for each `sh -c` around it.
fn quoted_at(command: &str, at: usize, words: String) -> String {
    let line = Line::scan(command);
    let Some(brace) = line.brace(at) else { return words };
    let words = match line.script_around(brace) {
        // In `sh -c {name}`, the value is meant to be the script.
        Some((script, at)) if !is_placeholder(&script) => quoted(&quoted_at(&script, at, words)),
        _ => words,
    };
    [brace.quote, &words, brace.quote].concat()
}

/// The riskiest way in which `command` passes `{name}`. `None` if it does not use it.
pub(crate) fn passed(command: &str, name: &str) -> Option<Passed> {
    let uses = in_command(command).into_iter().filter(|it| it.name == name);
    uses.map(|it| passed_at(command, it.at)).max()
}

fn passed_at(command: &str, at: usize) -> Passed {
    let line = Line::scan(command);
    let Some(brace) = line.brace(at).filter(|brace| !line.may_run_text(brace)) else {
        return Passed::AsText;
    };
    match line.script_around(brace) {
        Some((script, _)) if is_placeholder(&script) => Passed::AsText,
        Some((script, at)) => passed_at(&script, at).max(Passed::InScript),
        None if is_placeholder(line.word_of(brace).trim_matches(['"', '\''])) => {
            Passed::AsArguments
        }
        None => Passed::AsText,
    }
}

fn is_placeholder(text: &str) -> bool {
    name_at(text, 0).is_some_and(|name| name.len() + 2 == text.len())
}

/// Replaces each placeholder that has a value, in text that no shell reads.
pub(crate) fn fill_text(text: &str, value: &dyn Fn(&str) -> Option<String>) -> String {
    let found = text.match_indices('{').filter_map(|(at, _)| Some((at, name_at(text, at)?)));
    fill(text, found, |_, name| value(name))
}

fn fill<'a>(
    text: &str,
    found: impl Iterator<Item = (usize, &'a str)>,
    value: impl Fn(usize, &str) -> Option<String>,
) -> String {
    let mut filled = String::new();
    let mut done = 0;
    for (at, name) in found {
        if let Some(value) = value(at, name) {
            filled.extend([&text[done..at], &value]);
            done = at + name.len() + 2;
        }
    }
    filled + &text[done..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn filled(command: &str, value: &str) -> String {
        fill_command(command, &|_| Some(quoted(value)))
    }

    #[test]
    fn what_may_be_read_again_is_told_from_an_argument() {
        let arguments = [
            "ruff check {f} && echo \"$(wc -l '{f}')\"",
            "sh lint.sh {f}",
            "bash -ec 'cat \"$@\"' _ {f}",
            "for f in {f}; do sh -n \"$f\"; done",
            "shellcheck -s bash {f}",
            "grep -c eval {f}",
        ];
        let scripts = ["sh -c \"cat {f}\"", "docker run x /bin/bash -o pipefail -lc 'cat \"{f}\"'"];
        let texts = [
            "eval cat {f}",
            "sh -c {f}",
            "A=1 ssh host cat {f}",
            "echo `cat {f}`",
            "sh <<END\ncat {f}\nEND",
            "python -c \"open('{f}')\"",
            "make lint FILES={f}",
            "echo cat {f} | sh",
            "ls {f} | xargs -I{} sh -c 'cat {}'",
            "for f in {f}; do sh -c \"cat $f\"; done",
            "sh -c 'eval cat {f}'",
        ];
        for (commands, expected) in [
            (&arguments[..], Passed::AsArguments),
            (&scripts, Passed::InScript),
            (&texts, Passed::AsText),
        ] {
            commands.iter().for_each(|it| assert_eq!(passed(it, "f"), Some(expected), "{it}"));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_value_is_one_word_however_many_shells_read_it(
            value in "[ -~é\n]{1,12}",
            inner in "cat (\\{f\\}|'\\{f\\}'|\"\\{f\\}\")",
            layers in prop::collection::vec(any::<bool>(), 0..3),
        ) {
            let wrap = |script: String, is_single: &bool| match is_single {
                true => format!("sh -c {}", quoted(&script)),
                false => format!("sh -c \"{}\"", script.replace('\\', "\\\\").replace('"', "\\\"")),
            };
            let mut line = filled(&layers.iter().fold(inner, wrap), &value);
            for _ in &layers {
                let mut words = shlex::split(&line).unwrap_or_default();
                prop_assert_eq!(words.len(), 3);
                line = words.remove(2);
            }
            prop_assert_eq!(shlex::split(&line), Some(vec!["cat".to_owned(), value]));
        }

        #[test]
        fn any_line_can_be_filled(command in "(sh -c |\\{f\\}|<<|[\"'`$()\\\\#|; é\n]){0,16}") {
            let is_used = passed(&command, "f").is_some();
            prop_assert_eq!(filled(&command, "x").contains('x'), is_used);
        }
    }
}
