//! Where text goes. Results go to stdout and all else to stderr; a closed pipe is no error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use accord_project::{Error, ErrorKind, Warning};
use anstream::{AutoStream, ColorChoice};
use owo_colors::OwoColorize;
use serde::Serialize;
use serde_json::{Value, json};

use crate::args::Format;
use crate::render::ci::text::Syntax;
use crate::render::{self, safe};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Fine = 0,
    Refused = 1,
    CannotJudge = 2,
    /// A run waits for a person.
    Waiting = 3,
}

impl Exit {
    pub(crate) fn refused_if(refused: bool) -> Self {
        if refused { Self::Refused } else { Self::Fine }
    }
}

pub(crate) struct Output {
    format: Format,
    color: ColorChoice,
    /// GitHub Actions takes commands from both streams.
    is_read_by_runner: bool,
    /// Why a result did not reach stdout.
    lost: OnceLock<io::Error>,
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
        Self { format, color, is_read_by_runner, lost: OnceLock::new() }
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

    /// Prints a command's result in the format that was asked for.
    pub(crate) fn result(&self, data: &impl Serialize, human: impl FnOnce() -> String) {
        if self.is_json() {
            self.document(&self.for_log(Syntax::Json, versioned(data)));
        } else {
            self.print(&human());
        }
    }

    /// Writes to stdout as it is.
    pub(crate) fn document(&self, text: &str) {
        self.send(io::stdout(), text);
    }

    pub(crate) fn print(&self, text: &str) {
        if !text.is_empty() {
            let text = self.for_log(Syntax::Plain, format!("{}\n", text.trim_end()));
            self.send(AutoStream::new(io::stdout().lock(), self.color), &text);
        }
    }

    fn send(&self, mut stdout: impl Write, text: &str) {
        if let Err(error) = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
            && error.kind() != std::io::ErrorKind::BrokenPipe
        {
            self.lost.get_or_init(|| error);
        }
    }

    /// `exit`, unless a result was lost: a script must not take a cut-off file for a whole one.
    pub(crate) fn finish(&self, exit: Exit) -> Exit {
        let Some(cause) = self.lost.get() else { return exit };
        let message = format!("cannot print the result: {cause}");
        self.say(render::error(&Error::cannot(message, "check the file that stdout leads to")));
        Exit::CannotJudge
    }

    /// Writes to stderr.
    pub(crate) fn say(&self, text: impl Display) {
        let text = self.for_log(Syntax::Plain, format!("{text}\n"));
        let _ = AutoStream::new(io::stderr().lock(), self.color).write_all(text.as_bytes());
    }

    fn for_log(&self, syntax: Syntax, text: String) -> String {
        if self.is_read_by_runner { syntax.defuse(&text) } else { text }
    }

    pub(crate) fn warn(&self, warnings: &[Warning]) {
        for Warning { message, help } in warnings {
            self.say(format_args!(
                "{}: {}\n{}",
                "warning".yellow().bold(),
                safe(message),
                render::help(help)
            ));
        }
    }

    pub(crate) fn fail(&self, error: &Error) -> Exit {
        self.say(render::error(error));
        self.result(&failure(error), String::new);
        if error.kind == ErrorKind::Refused { Exit::Refused } else { Exit::CannotJudge }
    }
}

/// The text of `--format json`.
pub(crate) fn versioned(data: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u32,
        #[serde(flatten)]
        data: T,
    }
    let json = serde_json::to_string_pretty(&Versioned { schema: 1, data });
    render::safe_json(&json.unwrap_or_default()) + "\n"
}

pub(crate) fn failure(error: &Error) -> Value {
    let (path, line) = error.place.as_ref().map(|place| (&place.path, place.line)).unzip();
    json!({
        "error": { "message": error.message, "help": error.help, "path": path, "line": line },
        "findings": error.findings,
    })
}
