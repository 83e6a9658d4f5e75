//! What has changed in a spec since a person last decided on it.

use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::difference::Difference;
use accord_gate::{Layout, read_text};
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::transaction::SpecTransaction;
use super::word_diff::WordDiff;
use crate::Result;

/// How a spec differs from the last other version that a person decided on.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Changes {
    /// What was decided on that version.
    pub since: ReviewOutcome,
    /// A line for each difference, with `[-old-]` and `{+new+}` words.
    pub list: Vec<String>,
    /// The same as data.
    pub diff: Vec<WordDiff>,
}

/// What a person decided on a version of a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReviewOutcome {
    /// It may be built.
    Approved,
    /// It went back for rework, or was escalated.
    Returned,
    /// The work was ended.
    Rejected,
}

impl ReviewOutcome {
    fn of(decision: &Decision) -> Option<Self> {
        match decision.kind {
            DecisionKind::Approve { .. } | DecisionKind::Rebase { .. } => Some(Self::Approved),
            DecisionKind::Return | DecisionKind::Escalate => Some(Self::Returned),
            DecisionKind::Reject => Some(Self::Rejected),
            _ => None,
        }
    }
}

impl std::fmt::Display for ReviewOutcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl SpecTransaction<'_> {
    /// `None` if nobody has decided on another version.
    pub(super) fn changes(&self) -> Result<Option<Changes>> {
        let digest = self.contract.digest();
        let mut decided = Vec::from_iter(self.decisions.by_version());
        while let Some((number, decision)) = decided.pop() {
            let Some(since) = ReviewOutcome::of(decision) else { continue };
            // One contract can be submitted twice, with other files.
            let earlier = decided.iter().rev().map(|(_, earlier)| *earlier);
            let mut contracts =
                [decision].into_iter().chain(earlier).filter_map(|it| it.kind.contract());
            let old = contracts.find(|contract| contract.digest() == decision.digest);
            let is_approved = since == ReviewOutcome::Approved && decision.digest == digest;
            let Some(old) = old.filter(|_| !is_approved) else { continue };
            let mut all =
                [self.contract.changes_since(old), self.contract.file_changes_since(old)].concat();
            if all.is_empty() && since == ReviewOutcome::Returned {
                all.extend(self.text_changed_since(number)?);
            }
            if !all.is_empty() {
                let diff = Vec::from_iter(all.into_iter().map(WordDiff::from));
                let list = diff.iter().map(ToString::to_string).collect();
                return Ok(Some(Changes { since, list, diff }));
            }
        }
        Ok(None)
    }

    /// Whether the spec's words have changed since it was last returned. A return can be about
    /// what is no part of the contract, such as the list of files.
    pub(super) fn is_reworked(&self) -> Result<bool> {
        let returns = self.decisions.by_version().filter(|(_, it)| it.kind == DecisionKind::Return);
        let Some((number, _)) = returns.last() else { return Ok(false) };
        Ok(self.text_changed_since(number)?.is_some())
    }

    /// The lines that differ from the kept copy of a returned version.
    fn text_changed_since(&self, number: usize) -> Result<Option<Difference>> {
        let copy = Layout::returned_copy(&self.document.path, number);
        let Some(Ok(kept)) = read_text(self.input.head, &copy)? else { return Ok(None) };
        let [kept, text] = [&kept, &self.document.text].map(|text| {
            let lines = text.as_str().trim_start_matches('\u{feff}').lines().map(str::trim);
            lines.flat_map(|line| [line, "\n"]).collect::<String>()
        });
        let lines = TextDiff::from_lines(&kept, &text);
        let [old, new] = [ChangeTag::Delete, ChangeTag::Insert].map(|tag| {
            let own = lines.iter_all_changes().filter(|line| line.tag() == tag);
            own.map(|line| line.value()).collect::<String>()
        });
        let differs = !old.split_whitespace().eq(new.split_whitespace());
        Ok(differs.then(|| Difference { what: "the text beside the contract".into(), old, new }))
    }
}
