//! An agent's request for an approval: what the person is shown, and what their answer records.

use accord_formats::{Digest, one_line, revealed};
use accord_gate::SpecState;

use super::overview::Overview;
use super::state_change::StateChange;
use super::states::{StateChanged, decide};
use super::transaction::{self, Target};
use crate::decisions::decide::{self, DecisionOptions};
use crate::{Error, Project, Result};

/// The spec that `target` names. It fails unless a person could approve it now, or has done so.
pub fn open_request(project: &Project, target: Target<'_>) -> Result<Overview> {
    let overview = transaction::read(project, target, |spec| {
        spec.require_approvable()?;
        spec.overview()
    })?;
    let signers = decide::signers(project)?;
    if overview.state != SpecState::Approved && !signers.approvers.is_empty() && !signers.has_key {
        return Err(Error::refused(
            "an approver must sign this, and git's `user.signingkey` names no key",
            format!(
                "ask {} to run this in a terminal: accord spec approve {} --key FILE",
                signers.approvers.join(" or "),
                overview.spec
            ),
        ));
    }
    Ok(overview)
}

/// Records the person's answer to a request, if the contract is still the one that they were shown.
pub fn answer_request(
    project: &Project,
    spec: &str,
    shown: &Digest,
    step: StateChange,
    comment: &str,
) -> Result<StateChanged> {
    let target = Target { spec, branch: None, digest: Some(shown.as_str()) };
    decide(project, target, step, DecisionOptions { reason: comment, key: None })
}

impl Overview {
    /// All that an approval covers, as plain text. The spec's own words never start a line, so they
    /// cannot pass for accord's.
    pub fn contract_text(&self) -> String {
        let contract = &self.contract;
        let item = |text: &str| format!("- {}\n", revealed(&one_line(text)));
        let section = |title: &str, lines: String| {
            if lines.is_empty() { lines } else { format!("\n{title}:\n{lines}") }
        };
        let list = |title: &str, texts: &[String]| {
            section(title, texts.iter().map(|it| item(it)).collect())
        };
        let criteria = contract.criteria.iter().map(|terms| {
            let phase = terms.phase.map(|phase| format!(" ({phase})")).unwrap_or_default();
            let scenarios = terms.inherited.iter().chain(&terms.scenarios);
            item(&format!("{} {}{phase}", terms.id, terms.requirement))
                + &scenarios.map(|text| format!("  {}", item(text))).collect::<String>()
        });
        let changes = self.changes.as_ref().map(|changes| {
            list(&format!("Changed since the {} version", changes.since), &changes.list)
        });
        [
            section("Criteria", criteria.collect()),
            section("Supersedes", self.superseded.iter().map(|it| item(&it.to_string())).collect()),
            list("Non-goals", &contract.non_goals),
            section("Wishes", contract.wishes.iter().map(|it| item(&it.to_string())).collect()),
            list("Binding rules", &self.rules),
            list("base_sha", contract.base_sha.as_slice()),
            changes.unwrap_or_default(),
        ]
        .concat()
    }
}
