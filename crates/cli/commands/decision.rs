//! What the commands for a person's decisions share.

use std::path::{Path, PathBuf};

use accord_formats::decision::Decision;
use accord_project::decisions::decide::DecisionOptions;
use serde_json::{Value, json};

use crate::render::done;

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

    pub(super) fn voice<'a>(&'a self, why: &'a str) -> DecisionOptions<'a> {
        DecisionOptions { why, key: self.file() }
    }
}

#[derive(clap::Args)]
pub(super) struct Reason {
    /// Why you decided so; at least 10 characters
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
    #[command(flatten)]
    signing: Key,
}

impl Reason {
    pub(super) fn voice(&self) -> DecisionOptions<'_> {
        self.signing.voice(&self.reason)
    }
}

pub(super) fn data(decision: &Decision) -> Value {
    json!({
        "path": decision.path(),
        "kind": decision.act.name(),
        "who": decision.who,
        "signed": decision.signature.is_some(),
    })
}

pub(super) fn recorded(decision: &Decision) -> String {
    let signed = if decision.signature.is_some() { "signed " } else { "" };
    done("Recorded", format_args!("{}'s {signed}decision in {}", decision.who, decision.path()))
}
