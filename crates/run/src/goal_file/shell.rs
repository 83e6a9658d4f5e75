//! Enough of sh's syntax to tell whether a placeholder is an argument, or may be read as code.

use std::ops::Range;

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "ash"];
/// These join their arguments into a line for a shell.
const EVALUATORS: [&str; 7] = ["eval", "ssh", "su", "watch", "parallel", "trap", "adb"];
/// These come before the name of a command.
const PREFIXES: [&str; 15] = [
    "!", "{", "if", "then", "else", "elif", "while", "until", "do", "command", "env", "exec",
    "sudo", "time", "xargs",
];

/// A construct of sh that is open at some point of a command.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Construct {
    Single,
    Double,
    /// `$(…)` or `(…)`, in which quoting starts afresh.
    Parentheses,
    Comment,
}

/// A `{` that is neither escaped nor in a comment.
pub(super) struct Brace {
    pub(super) at: usize,
    /// The quote that is open there, if one is.
    pub(super) quote: &'static str,
    /// The simple command, and the word in it.
    word: (usize, usize),
}

/// A line for sh, split into commands and words.
pub(super) struct Line<'a> {
    text: &'a str,
    /// The words of each simple command, with their quotes.
    commands: Vec<Vec<Range<usize>>>,
    pub(super) braces: Vec<Brace>,
    /// Where backticks or a here-document first begin. Other rules of quoting hold in those.
    unsure_from: Option<usize>,
}

impl<'a> Line<'a> {
    pub(super) fn scan(text: &'a str) -> Self {
        use Construct::{Comment, Double, Parentheses, Single};
        let mut line =
            Self { text, commands: vec![Vec::new()], braces: Vec::new(), unsure_from: None };
        let mut open = Vec::new();
        // The command that each open parenthesis has interrupted.
        let mut outer = Vec::new();
        let mut command = 0;
        let mut in_word = false;
        let mut characters = text.char_indices();
        while let Some((at, character)) = characters.next() {
            let within = open.last().copied();
            let is_substitution = text[..at].ends_with('$');
            let mut end = at + character.len_utf8();
            match (within, character) {
                (Some(Single), '\'') | (Some(Double), '"') => drop(open.pop()),
                (Some(Single), _) => {}
                (Some(Comment), '\n') => {
                    open.pop();
                    command = line.new_command();
                    in_word = false;
                    continue;
                }
                (Some(Comment), _) => continue,
                (_, '\\') => match characters.next() {
                    Some((_, '\n')) => continue,
                    escaped => end += escaped.map_or(0, |(_, it)| it.len_utf8()),
                },
                (_, '`') => line.unsure_from = line.unsure_from.or(Some(at)),
                (_, '(') if within != Some(Double) || is_substitution => {
                    open.push(Parentheses);
                    outer.push((command, in_word));
                    command = line.new_command();
                    in_word = false;
                    continue;
                }
                (Some(Double), _) => {}
                (Some(Parentheses), ')') => {
                    open.pop();
                    (command, in_word) = outer.pop().unwrap_or_default();
                }
                (_, '\'') => open.push(Single),
                (_, '"') => open.push(Double),
                (_, '#') if !in_word => {
                    open.push(Comment);
                    continue;
                }
                (_, ';' | '&' | '|' | '\n') => {
                    command = line.new_command();
                    in_word = false;
                    continue;
                }
                (_, ' ' | '\t' | '\r' | '<' | '>') => {
                    if text[at..].starts_with("<<") {
                        line.unsure_from = line.unsure_from.or(Some(at));
                    }
                    in_word = false;
                    continue;
                }
                _ => {}
            }
            let words = &mut line.commands[command];
            match words.last_mut() {
                Some(word) if in_word => word.end = end,
                _ => words.push(at..end),
            }
            in_word = true;
            if character == '{' {
                let quote = match within {
                    Some(Single) => "'",
                    Some(Double) => "\"",
                    _ => "",
                };
                line.braces.push(Brace { at, quote, word: (command, words.len() - 1) });
            }
        }
        line
    }

    fn new_command(&mut self) -> usize {
        self.commands.push(Vec::new());
        self.commands.len() - 1
    }

    fn words(&self, command: usize) -> Vec<&'a str> {
        self.commands[command].iter().map(|word| &self.text[word.clone()]).collect()
    }

    pub(super) fn brace(&self, at: usize) -> Option<&Brace> {
        self.braces.iter().find(|brace| brace.at == at)
    }

    pub(super) fn word_of(&self, brace: &Brace) -> &'a str {
        self.words(brace.word.0)[brace.word.1]
    }

    /// If `brace` is in the script of `sh -c`: that script as the inner shell gets it, and the
    /// place in it.
    pub(super) fn script_around(&self, brace: &Brace) -> Option<(String, usize)> {
        let (command, index) = brace.word;
        let word = &self.commands[command][index];
        if script_index(&self.words(command)) != Some(index) {
            return None;
        }
        let unquoted = |text: &str| Some(shlex::split(text)?.concat());
        let before = unquoted(&[&self.text[word.start..brace.at], brace.quote].concat())?;
        Some((unquoted(&self.text[word.clone()])?, before.len()))
    }

    /// Whether anything in the line may take the text at `brace` for code.
    pub(super) fn may_run_text(&self, brace: &Brace) -> bool {
        let runs_text = |command: usize| {
            let words = self.words(command);
            let is_prefix = |word: &&str| {
                PREFIXES.contains(word) || word.starts_with('-') || word.contains('=')
            };
            let mut named = words.iter().copied().skip_while(is_prefix);
            let name = named.next().map(program).unwrap_or_default();
            let reads_input = SHELLS.contains(&name) && named.all(|word| word.starts_with('-'));
            // The outer shell, `xargs` or `find` writes part of such a script.
            let is_composed = |index: usize| {
                let script = words[index];
                script.contains("{}")
                    || (script.contains('$') && !script.starts_with('\''))
                    || words[..index].iter().any(|word| word.starts_with("-I"))
            };
            let other_script = script_index(&words).filter(|index| brace.word != (command, *index));
            EVALUATORS.contains(&name) || reads_input || other_script.is_some_and(is_composed)
        };
        self.unsure_from.is_some_and(|from| from < brace.at)
            || (0..self.commands.len()).any(runs_text)
    }
}

fn program(word: &str) -> &str {
    word.trim_matches(['"', '\'']).rsplit('/').next().unwrap_or_default()
}

/// Which word is the script, if the command has a shell with `-c` in it.
fn script_index(words: &[&str]) -> Option<usize> {
    let shell = words.iter().position(|word| SHELLS.contains(&program(word)))?;
    let mut rest = words.iter().enumerate().skip(shell + 1);
    let mut has_script = false;
    while let Some((index, word)) = rest.next() {
        if !word.starts_with(['-', '+']) {
            return has_script.then_some(index);
        }
        if !word.starts_with("--") {
            has_script |= word.contains('c');
            if word.ends_with(['o', 'O']) {
                rest.next();
            }
        }
    }
    None
}
