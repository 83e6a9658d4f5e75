//! Turns results into text for a terminal, and into reports for CI. Nothing here prints.

pub(crate) mod ci;
mod escape;
mod finding;
mod long_report;
pub(crate) mod prove;
pub(crate) mod run;
pub(crate) mod spec;
pub(crate) mod status;
mod text;
mod verdict;
pub(crate) mod waiting;

pub(crate) use escape::{Syntax, sanitize, sanitize_json, sanitize_line};
pub(crate) use finding::{describe_error, describe_findings};
pub(crate) use text::{
    count, failure_line, first_sentence, help_line, next_step, status_line, table, warning_line,
    wrap,
};
pub(crate) use verdict::{Length, describe_verdict, verdict_line};
