//! Decisions are only ever added.

use std::collections::BTreeSet;

use accord_formats::RepoPath;
use accord_formats::decision::{Decision, FOLDER};

use super::checker::WeakeningChecker;
use crate::documents::ReadError;
use crate::findings::{Code, Finding, Place};
use crate::records::read_record;

impl WeakeningChecker<'_> {
    /// Refuses each edited or deleted decision. It also gathers the change's own decisions for the
    /// other rules, so it runs first.
    pub(super) fn judge_records(&mut self) -> Result<(), ReadError> {
        let folder = RepoPath::listed(FOLDER);
        let is_record = |path: &&RepoPath| path.is_within(&folder) && path.extension() == "json";
        let paths: BTreeSet<RepoPath> = self.touched_paths().filter(is_record).cloned().collect();
        let mut subjects = BTreeSet::new();
        for path in &paths {
            let now = match read_record::<Decision>(self.input.head, path)? {
                Some(Err(unreadable)) => {
                    self.report.findings.extend(self.change.touches(path).then_some(unreadable));
                    None
                }
                read => read.and_then(Result::ok),
            };
            self.keep_record(path, now.as_ref())?;
            subjects.extend(now.map(|decision| decision.subject));
        }
        for subject in &subjects {
            let new = self.input.new_decisions(subject)?;
            self.decisions.extend(new.iter().cloned());
            self.report.findings.extend(new.findings);
        }
        Ok(())
    }

    /// No earlier version of the file `path` holds another decision than `now`.
    fn keep_record(&mut self, path: &RepoPath, now: Option<&Decision>) -> Result<(), ReadError> {
        let base = self.change.touches(path).then_some(self.change.base);
        let mut earlier = Vec::new();
        for files in self.commits_with(path).chain(base) {
            earlier.extend(read_record::<Decision>(files, path)?.and_then(Result::ok));
        }
        let Some(old) = earlier.iter().find(|old| now != Some(old)) else { return Ok(()) };
        let what = if self.input.head.has(path)? { "rewritten" } else { "deleted" };
        let finding = Finding::new(
            Code::DecisionRewritten,
            Place::file(path),
            format!("the record of a `{}` by {} was {what}", old.kind.name(), old.who),
            "restore the file, since a later decision replaces an earlier one",
        );
        self.refuse(finding, &[&now.map(|now| now.path().to_string()).unwrap_or_default()])
    }
}
