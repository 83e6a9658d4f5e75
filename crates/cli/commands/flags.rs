//! Flags and value parsers that several commands share.

use std::path::{Path, PathBuf};

use accord_formats::one_line;
use accord_project::decisions::decide::DecisionOptions;

#[derive(clap::Args)]
pub(crate) struct Key {
    /// The SSH key to sign with [default: git's user.signingkey, where there are approvers]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

impl Key {
    pub(super) fn file(&self) -> Option<&Path> {
        self.key.as_deref()
    }

    pub(super) fn options<'a>(&'a self, why: &'a str) -> DecisionOptions<'a> {
        DecisionOptions { reason: why, key: self.file() }
    }
}

#[derive(clap::Args)]
pub(super) struct Reason {
    /// Why you decided so
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
    #[command(flatten)]
    signing: Key,
}

impl Reason {
    pub(super) fn options(&self) -> DecisionOptions<'_> {
        self.signing.options(&self.reason)
    }
}

/// Parses a value that must have more than white space.
pub(super) fn non_empty(value: &str) -> Result<String, &'static str> {
    if one_line(value).is_empty() { Err("it cannot be empty") } else { Ok(value.to_owned()) }
}
