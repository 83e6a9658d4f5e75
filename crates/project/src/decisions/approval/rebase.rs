//! Moving `base_sha`, and the approval with it where nothing that it rests on has changed.

use accord_formats::RepoPath;
use accord_formats::contract::Contract;
use accord_formats::decision::DecisionKind;
use accord_formats::spec::{Spec, edit};
use accord_gate::{Document, SpecState};
use accord_git::{Files, Oid};
use serde::Serialize;

use super::desk::{self, SpecTransaction};
use super::{Overview, Target, Written};
use crate::decisions::decide::DecisionOptions;
use crate::workspace::editor::malformed;
use crate::workspace::policy::{Protection, nearest};
use crate::{Error, Project, Result};

#[derive(Debug, Serialize)]
pub struct Rebased {
    #[serde(flatten)]
    pub overview: Overview,
    #[serde(flatten)]
    pub written: Written,
    #[serde(flatten)]
    pub approval: RebasedApproval,
}

/// What became of the approval.
#[derive(Debug, Serialize)]
#[serde(tag = "approval", rename_all = "lowercase")]
pub enum RebasedApproval {
    /// There was none.
    None,
    Kept,
    /// These listed files differ between the two bases.
    Lost {
        changed: Vec<RepoPath>,
    },
}

/// With no `onto`, the new base is the merge base with the protected branch.
pub fn rebase(project: &Project, target: Target<'_>, onto: Option<&str>) -> Result<Rebased> {
    let ((approval, overview), written) = desk::write(project, target, "Rebase", |desk| {
        let new = desk.new_base(onto)?;
        Ok((desk.rebase(new)?, desk.overview()))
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
                .ok_or_else(|| Error::cannot(format!("`{name}` is not a commit here"), help));
        }
        let branches = Protection::find(repo, Some(self.case.proposed))?.branches(repo)?;
        let found = self.tip.map(|tip| nearest(repo, &branches, tip)).transpose()?.flatten();
        found.and_then(|(_, base)| base).ok_or_else(|| {
            Error::cannot("no protected branch has a commit in common with this one", help)
        })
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
        let approved = self.decisions.approved(&from).next_back().filter(|_| is_approved).cloned();
        self.set_base(new)?;
        let Some(approved) = approved else { return Ok(RebasedApproval::None) };
        let old = old.ok_or_else(|| {
            Error::cannot(
                "the approved base_sha is not a commit here, so nothing shows what changed since",
                "fetch it; if it is gone, edit base_sha and get a new approval",
            )
        })?;
        let between = Files::of_commit(repo, new)?.changed_from(&Files::of_commit(repo, old)?)?;
        let changed: Vec<RepoPath> = approved.touched_by(&between).into_iter().cloned().collect();
        if !changed.is_empty() {
            return Ok(RebasedApproval::Lost { changed });
        }
        // With no signature, the gate takes a rebase only if every approval listed the same files.
        let is_disputed = self.decisions.approved(&from).any(|other| other.files != approved.files);
        if is_disputed && !self.case.policy.approvers.is_empty() {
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
        let read = |spec: &Document<Spec>| spec.contract(self.case.layout, self.case.head);
        if new.is_malformed()
            || read(&new)? != (Contract { base_sha: Some(sha.clone()), ..read(old)? })
        {
            let message =
                format!("{} would not read back as intended, so it was left as it is", old.path);
            return Err(Error::refused(message, "write base_sha and its value on one line"));
        }
        (self.document, self.contract.base_sha, self.is_edited) = (new, Some(sha), true);
        Ok(())
    }
}
