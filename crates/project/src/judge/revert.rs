//! Taking back what has landed needs nobody's decision, unless it loosens the policy.

use accord_formats::decision::{Decision, DecisionKind, FOLDER};
use accord_formats::{RepoPath, shortened};
use accord_gate::{
    Code, Finding, Place, Report, Selection, Severity, Snapshot, Verdict, read_record,
};
use accord_git::{Files, Oid, Repo};

use crate::Result;

pub(crate) struct Revert<'r> {
    pub(crate) repo: &'r Repo,
    /// The protected branch's tip.
    pub(crate) trunk: Option<Oid>,
    pub(crate) base: Option<Oid>,
    pub(crate) head: Files<'r>,
}

impl Revert<'_> {
    /// Lifts the refusals of a change that only reverts commits of the protected branch.
    pub(crate) fn excuse(&self, selection: &Selection, report: &mut Report) -> Result<()> {
        let is_policy =
            |finding: &Finding| matches!(finding.code, Code::PolicyLoosened | Code::CheckChanged);
        // What the revert takes away is its very point, and not worth a warning.
        let is_removal = |finding: &Finding| {
            matches!(finding.code, Code::SpecDeleted | Code::TaskDeleted | Code::DecisionRewritten)
        };
        // Later work may rest on what is taken back.
        let base = self.base.map(|base| Files::of_commit(self.repo, base)).transpose()?;
        let breaks_other_work = |finding: &Finding| {
            let is_as_before = |base| self.head.same_at(base, &finding.place.path).unwrap_or(true);
            matches!(finding.code, Code::TestFailed | Code::TestTimedOut | Code::OverBudget)
                && base.as_ref().is_some_and(is_as_before)
        };
        let is_excused = |finding: &Finding| match selection {
            Selection::InScope => {
                finding.is_error() && !is_policy(finding) && !breaks_other_work(finding)
            }
            Selection::All => is_removal(finding),
            Selection::Only { .. } => false,
        };
        if report.verdict() != Verdict::Blocked || !report.findings.iter().any(is_excused) {
            return Ok(());
        }
        let Some(note) = self.find()? else { return Ok(()) };
        report.findings.retain(|finding| !is_removal(finding));
        for finding in report.findings.iter_mut().filter(|finding| is_excused(finding)) {
            finding.severity = Severity::Warning;
        }
        let Report { findings, breaches, .. } = report;
        breaches.retain(|(breach, _)| {
            findings.iter().any(|kept| kept.is_error() && kept.place.path == breach.place.path)
        });
        findings.push(note);
        findings.sort_by_key(|finding| finding.severity);
        Ok(())
    }

    fn find(&self) -> Result<Option<Finding>> {
        let repo = self.repo;
        let Some((trunk, base)) = self.trunk.zip(self.base) else { return Ok(None) };
        // `--base` may name a commit that never was on the protected branch.
        let Some(branch) = repo.fork_point(trunk, base)? else { return Ok(None) };
        let base = Files::of_commit(repo, base)?;
        let mut changed = Vec::new();
        for path in self.head.changed_from(&base)? {
            changed.extend((!self.is_new_allowance(&base, &path)?).then_some(path));
        }
        let Some(first) = changed.first() else { return Ok(None) };
        let Some(commits) = repo.reverted(branch, &base, &self.head, &changed)? else {
            return Ok(None);
        };
        let mut named = Vec::new();
        for id in commits.iter().take(5) {
            let message = repo.commit(*id)?.message;
            let subject = shortened(message.lines().next().unwrap_or_default(), 60);
            named.push(format!("{:.10} ({subject})", id.to_string()));
        }
        named.extend((commits.len() > 5).then(|| format!("{} more", commits.len() - 5)));
        Ok(Some(Finding::new(
            Code::Reverted,
            Place::file(first),
            format!("the change is the exact revert of {}", named.join(", ")),
            "put anything else in a change of its own",
        )))
    }

    /// A revert that loosens the policy takes an `allow`, whose record must not spoil it.
    fn is_new_allowance(&self, base: &Files<'_>, path: &RepoPath) -> Result<bool> {
        Ok(path.is_within(&RepoPath::listed(FOLDER))
            && !base.has(path)?
            && matches!(
                read_record::<Decision>(&self.head, path)?,
                Some(Ok(Decision { act: DecisionKind::Allow { .. }, .. }))
            ))
    }
}
