//! Which decisions count.

use accord_formats::config::{CONFIG_FILE, Config};
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::signature::{Approver, signer};
use accord_formats::{Digest, RepoPath, shortened};

use crate::decisions::{Decisions, read_record};
use crate::{Code, Finding, GateInput, Place, ReadError, ReportData, Snapshot};

/// Says whether the decision in this file counts.
pub type Trust<'a> = &'a dyn Fn(&RepoPath, &Decision) -> Result<bool, ReadError>;

/// Whether the decision needs no signature, has an approver's, or has landed in one of `protected`.
pub fn is_vouched_for<'a>(
    approvers: &[Approver],
    protected: impl IntoIterator<Item = &'a dyn Snapshot>,
    path: &RepoPath,
    decision: &Decision,
) -> Result<bool, ReadError> {
    if approvers.is_empty() || matches!(decision.act, DecisionKind::Submit { .. }) {
        return Ok(true);
    }
    for files in protected {
        if matches!(read_record::<Decision>(files, path)?, Some(Ok(landed)) if landed == *decision)
        {
            return Ok(true);
        }
    }
    let signature = decision.signature.as_deref().unwrap_or_default();
    Ok(signer(approvers, &decision.signed_bytes(), signature).is_some())
}

impl GateInput<'_> {
    /// The subject's decisions without those that do not count, for which there are findings.
    pub fn decisions(&self, subject: &Subject) -> Result<Decisions, ReadError> {
        let mut all = Decisions::read(self.head, subject)?;
        for (path, decision) in std::mem::take(&mut all.records) {
            if self.is_trusted(&path, &decision)? {
                all.records.push((path, decision));
            } else {
                all.findings.push(unsigned(&path, &decision));
            }
        }
        Ok(all)
    }

    /// The same, without those that an earlier change has used up.
    pub(crate) fn new_decisions(&self, subject: &Subject) -> Result<Decisions, ReadError> {
        let mut all = self.decisions(subject)?;
        if !all.records.is_empty() {
            for before in self.change.iter().flat_map(|change| change.before()) {
                let used = Decisions::read(before, subject)?;
                all.records.retain(|(_, decision)| {
                    !used.iter().any(|old| old.signed_bytes() == decision.signed_bytes())
                });
            }
        }
        Ok(all)
    }

    pub(crate) fn is_trusted(
        &self,
        path: &RepoPath,
        decision: &Decision,
    ) -> Result<bool, ReadError> {
        Ok(is_vouched_for(&self.policy.approvers, self.protected(), path, decision)?
            || self.is_sound_rebase(decision)?)
    }

    /// A rebase needs nobody's word where history shows that no approved file changed.
    fn is_sound_rebase(&self, decision: &Decision) -> Result<bool, ReadError> {
        let (DecisionKind::Rebase { from, contract }, Some(change)) = (&decision.act, self.change)
        else {
            return Ok(false);
        };
        let all = Decisions::read(self.head, &decision.subject)?;
        let earlier = all.iter().filter_map(|earlier| match &earlier.act {
            DecisionKind::Approve { contract } | DecisionKind::Rebase { contract, .. }
                if earlier.digest == *from =>
            {
                Some(contract)
            }
            _ => None,
        });
        // Every record with that digest must agree, or a forged one could shorten the list.
        let mut is_sound = false;
        for old in earlier {
            let bases = old.base_sha.as_deref().zip(contract.base_sha.as_deref());
            let changed = bases
                .map(|(old, new)| change.history.changed_between(old, new))
                .transpose()?
                .flatten();
            is_sound = old.files == contract.files
                && changed.is_some_and(|changed| old.touched_by(&changed).is_empty());
            if !is_sound {
                break;
            }
        }
        Ok(is_sound)
    }

    /// Whether `allow` has let the ratchet's finding with this digest through.
    pub(crate) fn allowance(
        &self,
        path: &RepoPath,
        breach: &Digest,
    ) -> Result<Option<Decision>, ReadError> {
        let covers = |decision: &&Decision| match &decision.act {
            DecisionKind::Allow { breaches } => breaches.contains(breach),
            _ => false,
        };
        Ok(self.new_decisions(&Subject::Path(path.clone()))?.iter().rfind(covers).cloned())
    }

    pub(crate) fn is_allowed(
        &self,
        finding: &Finding,
        exactly: &[&str],
    ) -> Result<bool, ReadError> {
        Ok(self.allowance(&finding.place.path, &breach_digest(finding, exactly))?.is_some())
    }

    /// `exactly` is what an `allow` of `finding` is bound to.
    pub(crate) fn refuse_unless_allowed(
        &self,
        finding: Finding,
        exactly: &[&str],
        report: &mut ReportData,
    ) -> Result<(), ReadError> {
        let path = finding.place.path.clone();
        let digest = breach_digest(&finding, exactly);
        match self.allowance(&path, &digest)? {
            Some(decision) => {
                report.findings.push(allowed(finding.place, &finding.message, &decision));
            }
            None => {
                let help = format!(
                    "{}, or have a person run: accord allow {path} --reason \"…\"",
                    finding.help
                );
                report.findings.push(Finding { help, ..finding.clone() });
                report.breaches.push((finding, digest));
            }
        }
        Ok(())
    }

    /// The policy, with the change's own commands if a person has allowed its `accord.toml`.
    pub fn trusted_policy(&self) -> Result<Option<Config>, ReadError> {
        let policy = self.policy;
        let proposed = self.proposed;
        let path = RepoPath::listed(CONFIG_FILE);
        if (&policy.checks, &policy.proof) == (&proposed.checks, &proposed.proof) {
            return Ok(None);
        }
        let Some(content) = crate::content_digest(self.head, &path)? else { return Ok(None) };
        let is_allowed = |decision: &Decision| {
            matches!(decision.act, DecisionKind::Allow { .. }) && decision.digest == content
        };
        Ok(self.new_decisions(&Subject::Path(path))?.iter().any(is_allowed).then(|| {
            let mut trusted = policy.clone();
            trusted.checks.extend(proposed.checks.clone());
            trusted.proof = proposed.proof.clone();
            trusted
        }))
    }
}

/// What an `allow` of `finding` records.
pub(crate) fn breach_digest(finding: &Finding, exactly: &[&str]) -> Digest {
    Digest::of([finding.code.as_str()].iter().chain(exactly))
}

/// Says that `what` would be refused but for `decision`.
pub(crate) fn allowed(place: Place, what: &str, decision: &Decision) -> Finding {
    let message =
        format!("{what}; {} has allowed it: {}", decision.who, shortened(&decision.why, 120));
    Finding::new(Code::Allowed, place, message, format!("the decision is in {}", decision.path()))
}

fn unsigned(path: &RepoPath, decision: &Decision) -> Finding {
    let why = match decision.signature {
        Some(_) => "its signature is not an approver's, or is for other content",
        None => "it is not signed",
    };
    Finding::new(
        Code::UnsignedDecision,
        Place::file(path),
        format!("this `{}` by {} does not count: {why}", decision.act.name(), decision.who),
        "have one of the `[[approvers]]` decide, with `--key FILE`",
    )
}
