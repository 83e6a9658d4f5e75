//! Which of the head's decisions count under the policy.

use accord_formats::config::{CONFIG_FILE, Config};
use accord_formats::contract::{Contract, CriterionTerms};
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::spec::Spec;
use accord_formats::{CriterionRef, RepoPath, wording};

use super::gate_input::GateInput;
use crate::documents::{Document, ReadError, Snapshot, content_digest, find_criterion};
use crate::findings::{Code, Finding, Place};
use crate::records::{Decisions, is_signed_or_landed, subject_at};

impl GateInput<'_> {
    /// The decisions on `subject` that count. Each of the others gives a finding.
    pub fn decisions(&self, subject: &Subject) -> Result<Decisions, ReadError> {
        let mut all = Decisions::read(self.head, subject)?;
        for (path, decision) in std::mem::take(&mut all.records) {
            let mut is_trusted = self.is_trusted(&path, &decision)?;
            for former in all.former_paths(&path) {
                is_trusted = is_trusted || self.is_trusted(&former, &decision)?;
            }
            if is_trusted {
                all.records.push((path, decision));
            } else {
                all.findings.push(unsigned_decision(&path, &decision));
            }
        }
        Ok(all)
    }

    /// The decisions on `subject` that count and that this change brings. One that has landed was
    /// for an earlier change.
    pub(crate) fn new_decisions(&self, subject: &Subject) -> Result<Decisions, ReadError> {
        let mut all = self.decisions(subject)?;
        if !all.records.is_empty() {
            for before in self.change.iter().flat_map(|change| change.earlier_states()) {
                for name in all.former.iter().chain([subject]) {
                    let used = Decisions::read(before, name)?;
                    all.records.retain(|(_, decision)| {
                        !used.iter().any(|old| old.signed_bytes() == decision.signed_bytes())
                    });
                }
            }
        }
        Ok(all)
    }

    /// Whether the decision in the file `path` counts.
    pub(crate) fn is_trusted(
        &self,
        path: &RepoPath,
        decision: &Decision,
    ) -> Result<bool, ReadError> {
        Ok(is_signed_or_landed(&self.policy.approvers, self.protected_states(), path, decision)?
            || self.is_safe_rebase(path, decision)?)
    }

    /// Whether `decision` is a rebase across commits that touch no file of the approved spec. That
    /// needs no signature.
    fn is_safe_rebase(&self, path: &RepoPath, decision: &Decision) -> Result<bool, ReadError> {
        let DecisionKind::Rebase { from, contract } = &decision.kind else { return Ok(false) };
        let Some(change) = self.change else { return Ok(false) };
        let all = Decisions::read(self.head, &subject_at(self.head, path, decision)?)?;
        // Every record with that digest must agree, or a forged one could list fewer files.
        let mut is_safe = false;
        for old in all.approved_contracts(from) {
            let bases = old.base_sha.as_deref().zip(contract.base_sha.as_deref());
            let changed = bases
                .map(|(old, new)| change.history.changed_between(old, new))
                .transpose()?
                .flatten();
            is_safe = old.files == contract.files
                && changed.is_some_and(|changed| old.listed_among(&changed).is_empty());
            if !is_safe {
                break;
            }
        }
        Ok(is_safe)
    }

    /// The policy with the change's own checks and test command, if a person has allowed its
    /// `accord.toml`. `None` if the policy stays as it is.
    pub fn trusted_policy(&self) -> Result<Option<Config>, ReadError> {
        let policy = self.policy;
        let proposed = self.proposed;
        let path = RepoPath::listed(CONFIG_FILE);
        if (&policy.checks, &policy.proof) == (&proposed.checks, &proposed.proof) {
            return Ok(None);
        }
        let Some(content) = content_digest(self.head, &path)? else { return Ok(None) };
        let is_allowed = |decision: &Decision| {
            matches!(decision.kind, DecisionKind::Allow { .. }) && decision.digest == content
        };
        Ok(self.new_decisions(&Subject::Path(path))?.iter().any(is_allowed).then(|| {
            let mut trusted = policy.clone();
            trusted.checks.extend(proposed.checks.clone());
            trusted.proof = proposed.proof.clone();
            trusted
        }))
    }

    /// The spec's contract, in the form that its decisions refer to.
    ///
    /// A stored contract may lack the Background and tags that the scenarios inherit. It then holds
    /// for as long as those are what they were when the decision was committed.
    pub fn contract(
        &self,
        document: &Document<Spec>,
        decisions: &Decisions,
    ) -> Result<Contract, ReadError> {
        let contract = document.contract(self.layout, self.head)?;
        let contract = self.with_recorded_names(contract, decisions)?;
        let record_of = |contract: &Contract| {
            let digest = contract.digest();
            decisions.records.iter().find(|(_, it)| it.digest == digest).map(|(path, _)| path)
        };
        let shorter = contract.without_inherited().filter(|_| record_of(&contract).is_none());
        let Some(shorter) = shorter else { return Ok(contract) };
        let Some(record) = record_of(&shorter) else { return Ok(contract) };
        let Some(then) = self.spec_when_recorded(&document.path, record)? else {
            return Ok(shorter);
        };
        let inherits_the_same = |terms: &CriterionTerms| {
            let old =
                then.criterion(terms.id).map(|criterion| CriterionTerms::of(&then, criterion));
            old.and_then(|old| old.inherited_digest()) == terms.inherited_digest()
        };
        Ok(if contract.criteria.iter().all(inherits_the_same) { shorter } else { contract })
    }

    /// `contract` with `supersedes` as a decision recorded it, if those specs were only renamed
    /// since.
    fn with_recorded_names(
        &self,
        contract: Contract,
        decisions: &Decisions,
    ) -> Result<Contract, ReadError> {
        let recorded = decisions.iter().rev().find_map(|decision| decision.kind.contract());
        let Some(recorded) = recorded.filter(|it| it.supersedes != contract.supersedes) else {
            return Ok(contract);
        };
        let index = self.head.spec_index(self.layout)?;
        let mut supersedes = Vec::new();
        for name in &contract.supersedes {
            let Some(row) = find_criterion(self.head, &index, name)? else { return Ok(contract) };
            // A decision under the former name shows that it is the same criterion.
            let own = self.decisions(&Subject::Spec(name.spec.clone()))?;
            let former = own.iter().filter(|it| it.kind.takes_person()).filter_map(|it| {
                let terms = it.kind.contract()?.criterion(name.id)?;
                (wording(&terms.requirement) == wording(&row.requirement)).then_some(&it.subject)
            });
            let mut names = former.map(|subject| CriterionRef::new(subject.name(), name.id));
            supersedes.push(
                names.find(|it| recorded.supersedes.contains(it)).unwrap_or_else(|| name.clone()),
            );
        }
        supersedes.sort();
        Ok(if supersedes == recorded.supersedes {
            Contract { supersedes, ..contract }
        } else {
            contract
        })
    }

    /// The spec at `path` in the earliest known state that has the decision file `record`.
    fn spec_when_recorded(
        &self,
        path: &RepoPath,
        record: &RepoPath,
    ) -> Result<Option<Spec>, ReadError> {
        let folder = record.parent();
        let commits =
            self.change.map(|change| change.history.commits_touching(&[&folder])).transpose()?;
        let own = commits.iter().flatten().map(|commit| &*commit.files as &dyn Snapshot);
        for files in self.protected_states().map(|files| files as &dyn Snapshot).chain(own) {
            if files.has(record)?
                && let Some(spec) = Document::<Spec>::read(files, path)?
            {
                return Ok(Some(spec.parsed));
            }
        }
        Ok(None)
    }
}

fn unsigned_decision(path: &RepoPath, decision: &Decision) -> Finding {
    let why = match decision.signature {
        Some(_) => "its signature is not an approver's, or is for other content",
        None => "it is not signed",
    };
    Finding::new(
        Code::UnsignedDecision,
        Place::file(path),
        format!("this `{}` by {} does not count: {why}", decision.kind.name(), decision.who),
        "have one of the `[[approvers]]` decide, with `--key FILE`",
    )
}
