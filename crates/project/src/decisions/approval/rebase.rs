//! `spec rebase`: moves a spec's `base_sha`. An approval is kept unless a file that the spec lists
//! has changed between the two bases.

use accord_formats::RepoPath;
use accord_formats::contract::Contract;
use accord_formats::decision::DecisionKind;
use accord_formats::spec::{Spec, edit};
use accord_gate::{Document, SpecState};
use accord_git::{Files, Oid};
use serde::Serialize;

use super::overview::Overview;
use super::transaction::{self, SpecTransaction, Target, Written};
use crate::decisions::decide::DecisionOptions;
use crate::workspace::editor::malformed;
use crate::workspace::policy::nearest_protected;
use crate::{Error, Project, Result};

/// The result of `spec rebase`.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Rebased {
    /// Where the spec stands afterwards.
    #[serde(flatten)]
    pub overview: Overview,
    /// What was written.
    #[serde(flatten)]
    pub written: Written,
    /// What became of its approval.
    #[serde(flatten)]
    pub approval: RebasedApproval,
}

/// What became of the approval.
#[derive(Debug, Serialize, schemars::JsonSchema)]
#[serde(tag = "approval", rename_all = "lowercase")]
pub enum RebasedApproval {
    /// There was none.
    None,
    /// It holds for the new base too.
    Kept,
    /// The spec needs a new approval.
    Lost {
        /// The files that the spec lists and that differ between the two bases.
        changed: Vec<RepoPath>,
    },
}

/// Moves the spec's base to `onto`, by default the merge base with the protected branch.
pub fn rebase(project: &Project, target: Target<'_>, onto: Option<&str>) -> Result<Rebased> {
    let ((approval, overview), written) = transaction::write(project, target, "Rebase", |spec| {
        let new = spec.new_base(onto)?;
        Ok((spec.rebase(new)?, spec.overview()?))
    })?;
    Ok(Rebased { overview, written, approval })
}

impl SpecTransaction<'_> {
    fn new_base(&self, onto: Option<&str>) -> Result<Oid> {
        let repo = &self.project.repo;
        let help = "name a branch, tag or commit with --onto";
        if let Some(name) = onto {
            let [found] = repo.resolve([name])?;
            return found
                .ok_or_else(|| Error::not_found(format!("`{name}` is not a commit here"), help));
        }
        let no_base =
            || Error::invalid("no protected branch has a commit in common with this one", help);
        let Some(tip) = self.tip else { return Err(no_base()) };
        let found = nearest_protected(repo, Some(self.input.proposed), tip)?;
        found.and_then(|(_, base)| base).ok_or_else(no_base)
    }

    fn rebase(&mut self, new: Oid) -> Result<RebasedApproval> {
        if self.document.is_malformed() {
            return Err(malformed(&self.document));
        }
        let repo = &self.project.repo;
        let from = self.contract.digest();
        let old = repo.commit_with_id(self.contract.base_sha.as_deref().unwrap_or_default())?;
        let is_approved = self.decisions.state(&from) == SpecState::Approved;
        if old == Some(new) {
            return Ok(if is_approved { RebasedApproval::Kept } else { RebasedApproval::None });
        }
        let approved =
            self.decisions.approved_contracts(&from).next_back().filter(|_| is_approved).cloned();
        self.set_base(new)?;
        let Some(approved) = approved else { return Ok(RebasedApproval::None) };
        let old = old.ok_or_else(|| {
            Error::invalid(
                "the approved base_sha is not a commit here, so nothing shows what changed since",
                "fetch it; if it is gone, edit base_sha and get a new approval",
            )
        })?;
        let between = Files::of_commit(repo, new)?.changed_from(&Files::of_commit(repo, old)?)?;
        let changed: Vec<RepoPath> = approved.listed_among(&between).into_iter().cloned().collect();
        if !changed.is_empty() {
            return Ok(RebasedApproval::Lost { changed });
        }
        // With no signature, the gate takes a rebase only if every approval listed the same files.
        let lists_differ =
            self.decisions.approved_contracts(&from).any(|other| other.files != approved.files);
        if lists_differ && !self.input.policy.approvers.is_empty() {
            return Ok(RebasedApproval::Lost { changed });
        }
        let contract = Contract { base_sha: Some(new.to_string()), ..approved };
        self.record(DecisionKind::Rebase { from, contract }, DecisionOptions::default())?;
        Ok(RebasedApproval::Kept)
    }

    fn set_base(&mut self, commit: Oid) -> Result<()> {
        let old = &self.document;
        let sha = commit.to_string();
        let splice = edit::set_base_sha(&old.text, &old.parsed, &sha);
        let new = Document::<Spec>::new(&old.path, old.text.spliced(splice.into_iter().collect()));
        let read = |spec: &Document<Spec>| spec.contract(self.input.layout, self.input.head);
        if new.is_malformed()
            || read(&new)? != (Contract { base_sha: Some(sha.clone()), ..read(old)? })
        {
            let message =
                format!("{} would not read back as intended, so it was left as it is", old.path);
            return Err(Error::refused(message, "write base_sha and its value on one line"));
        }
        self.document = new;
        self.contract.base_sha = Some(sha);
        self.is_edited = true;
        Ok(())
    }
}
