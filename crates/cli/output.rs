//! Printing and exit codes. Results go to stdout, and everything else to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use accord_project::results::{ErrorOutput, Versioned};
use accord_project::{Error, ErrorKind, Warning};
use anstream::{AutoStream, ColorChoice};
use owo_colors::OwoColorize;
use serde::Serialize;

use crate::logging::log_causes;
use crate::render::{Syntax, describe_error, help_line, sanitize, sanitize_json};

/// The values of `--format`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Human,
    Json,
    Github,
    Sarif,
    Junit,
    Markdown,
    Html,
}

/// The exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Success = 0,
    /// The request was understood, and the answer is no.
    Refused = 1,
    /// There is no answer, because of the usage, the settings or git.
    Error = 2,
    /// A run waits for a person.
    Waiting = 3,
}

impl Exit {
    pub(crate) fn refused_if(refused: bool) -> Self {
        if refused { Self::Refused } else { Self::Success }
    }
}

/// Stdout and stderr, with the chosen format and colours. A closed pipe is not an error.
pub(crate) struct Output {
    format: Format,
    color: ColorChoice,
    /// Whether a GitHub Actions runner reads the output. It obeys commands on both streams.
    is_read_by_runner: bool,
    /// The first error that kept a result from reaching stdout.
    write_error: OnceLock<io::Error>,
}

impl Output {
    pub(crate) fn new(format: Format, color: clap::ColorChoice) -> Self {
        let color = match color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        let is_read_by_runner =
            format == Format::Github || std::env::var_os("GITHUB_ACTIONS").is_some();
        Self { format, color, is_read_by_runner, write_error: OnceLock::new() }
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    pub(crate) fn is_read_by_runner(&self) -> bool {
        self.is_read_by_runner
    }

    pub(crate) fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    /// Prints a command's result: `data` with `--format json`, and otherwise the text of `human`.
    pub(crate) fn print_result(&self, data: &impl Serialize, human: impl FnOnce() -> String) {
        if !self.is_json() {
            return self.print(&human());
        }
        match to_json(data) {
            Ok(json) => self.print_raw(&self.escape(Syntax::Json, json)),
            Err(error) => _ = self.write_error.set(error.into()),
        }
    }

    /// Writes `text` to stdout unchanged.
    pub(crate) fn print_raw(&self, text: &str) {
        self.write(io::stdout(), text);
    }

    /// Writes `text` to stdout with one final newline, and with its colours if they are on.
    pub(crate) fn print(&self, text: &str) {
        if !text.is_empty() {
            let text = self.escape(Syntax::Plain, format!("{}\n", text.trim_end()));
            self.write(AutoStream::new(io::stdout().lock(), self.color), &text);
        }
    }

    /// Writes a line to stderr.
    pub(crate) fn eprint(&self, text: impl Display) {
        let text = self.escape(Syntax::Plain, format!("{text}\n"));
        let _ = AutoStream::new(io::stderr().lock(), self.color).write_all(text.as_bytes());
    }

    pub(crate) fn warn(&self, warnings: &[Warning]) {
        for Warning { message, help } in warnings {
            let label = "warning".yellow().bold().to_string();
            self.eprint(format_args!("{label}: {}\n{}", sanitize(message), help_line(help)));
        }
    }

    /// Writes `error` to stderr, and logs its chain of causes for `--verbose`.
    pub(crate) fn print_error(&self, error: &Error) {
        self.eprint(describe_error(error));
        log_causes(error);
    }

    /// Reports the error that ended a command, and returns its exit code.
    pub(crate) fn fail(&self, error: &Error) -> Exit {
        self.print_error(error);
        self.print_result(&ErrorOutput::from(error), String::new);
        if error.kind == ErrorKind::Refused { Exit::Refused } else { Exit::Error }
    }

    /// Returns `exit`, unless the result could not be written: a script must not take a cut-off
    /// file for a whole one.
    pub(crate) fn finish(&self, exit: Exit) -> Exit {
        let Some(cause) = self.write_error.get() else { return exit };
        let message = format!("cannot print the result: {cause}");
        self.print_error(&Error::failed(message, "check the file that stdout leads to"));
        Exit::Error
    }

    fn write(&self, mut stdout: impl Write, text: &str) {
        if let Err(error) = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            let _ = self.write_error.set(error);
        }
    }

    fn escape(&self, syntax: Syntax, text: String) -> String {
        if self.is_read_by_runner { syntax.escape_runner_commands(&text) } else { text }
    }
}

/// The text that `--format json` prints for `data`.
pub(crate) fn to_json(data: &impl Serialize) -> serde_json::Result<String> {
    Ok(sanitize_json(&serde_json::to_string_pretty(&Versioned::new(data))?) + "\n")
}
