//! `--verbose` and `ACCORD_LOG`: the log lines of all accord's crates, printed on stderr.

use std::error::Error;
use std::io::Write;

use crate::render::{Syntax, sanitize};

/// Selects log lines, in env_logger's filter syntax. Unlike a flag, it reaches the git hooks.
const FILTER_VARIABLE: &str = "ACCORD_LOG";

/// Starts logging if the flag or the variable asks for it. Where they differ, the variable wins.
pub(crate) fn init(verbose: bool, is_read_by_runner: bool) {
    let filter = std::env::var(FILTER_VARIABLE).unwrap_or_default();
    if !verbose && filter.is_empty() {
        return;
    }
    let mut builder = env_logger::Builder::new();
    if verbose {
        // A prefix, so it matches each of accord's crates and none of their dependencies.
        builder.filter_module("accord", log::LevelFilter::Debug);
    }
    builder.parse_filters(&sanitize(filter)).format(move |stderr, record| {
        let line =
            sanitize(format_args!("[{} {}] {}", record.level(), record.target(), record.args()));
        writeln!(
            stderr,
            "{}",
            if is_read_by_runner { Syntax::Plain.escape_runner_commands(&line) } else { line }
        )
    });
    // A program that calls `accord::run` may have a logger already, which then gets the lines.
    let _ = builder.try_init();
}

/// Logs the chain of causes behind `error`.
pub(crate) fn log_causes(error: &dyn Error) {
    for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
        log::debug!("caused by: {cause}");
    }
}
