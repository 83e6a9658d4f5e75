//! Where text goes. Results go to stdout and all else to stderr; a closed pipe is no error.

use std::fmt::Display;
use std::io::Write;

use accord_project::{Error, Fault};
use anstream::{AutoStream, ColorChoice};
use owo_colors::OwoColorize;
use serde::Serialize;
use serde_json::json;

use crate::args::Format;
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
}

impl Output {
    pub(crate) fn new(format: Format, color: clap::ColorChoice) -> Self {
        let color = match color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        Self { format, color }
    }

    pub(crate) fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    /// Prints a command's result in the format that was asked for.
    pub(crate) fn result(&self, data: &impl Serialize, human: impl FnOnce() -> String) {
        #[derive(Serialize)]
        struct Versioned<T> {
            schema: u32,
            #[serde(flatten)]
            data: T,
        }
        match self.format {
            Format::Human => self.print(&human()),
            Format::Json => {
                let text = serde_json::to_string_pretty(&Versioned { schema: 1, data })
                    .unwrap_or_default();
                let _ = writeln!(std::io::stdout(), "{text}");
            }
        }
    }

    fn print(&self, text: &str) {
        if !text.is_empty() {
            let _ = AutoStream::new(std::io::stdout().lock(), self.color)
                .write_all(format!("{}\n", text.trim_end()).as_bytes());
        }
    }

    /// Writes to stderr.
    pub(crate) fn say(&self, text: impl Display) {
        let _ = AutoStream::new(std::io::stderr().lock(), self.color)
            .write_all(format!("{text}\n").as_bytes());
    }

    pub(crate) fn warn(&self, warnings: &[(String, String)]) {
        for (message, help) in warnings {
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
        let (path, line) = error.place.as_ref().map(|place| (&place.path, place.line)).unzip();
        let data = json!({ "error": { "message": error.message, "help": error.help, "path": path, "line": line }, "findings": error.findings });
        self.result(&data, String::new);
        if error.fault == Fault::Refused { Exit::Refused } else { Exit::CannotJudge }
    }
}
