//! Decisions are only ever added.

use std::collections::BTreeSet;

use accord_formats::RepoPath;
use accord_formats::decision::{Decision, FOLDER};

use super::checker::WeakeningChecker;
use crate::documents::ReadError;
use crate::findings::{Code, Finding, Place};
use crate::input::Rename;
use crate::records::{Decisions, read_record, subject_at};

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
            subjects.extend(now.map(|it| subject_at(self.input.head, path, &it)).transpose()?);
        }
        for subject in &subjects {
            let new = self.input.new_decisions(subject)?;
            self.decisions
                .extend(new.iter().map(|it| Decision { subject: subject.clone(), ..it.clone() }));
            self.report.findings.extend(new.findings);
        }
        Ok(())
    }

    /// Whether a rename has moved the record at `path`, whose `earlier` versions these are. All of
    /// the subject's records must go with it, or a later decision could be left behind.
    fn is_moved(&self, path: &RepoPath, earlier: &[Decision]) -> Result<bool, ReadError> {
        let head = self.input.head;
        let is_from_here = |it: &&Rename| it.from.folder() == path.parent();
        for Rename { from, to, had_landed } in self.renames.iter().filter(is_from_here) {
            let moved = Decisions::read(head, to)?;
            let mut is_whole = earlier.iter().all(|old| moved.iter().any(|it| it == old))
                && (*had_landed || !self.change.base.has(path)?);
            // Somebody else's spec or task may have the old name, and records of its own.
            for (left, _) in Decisions::read(head, from)?.records {
                is_whole &= !had_landed && !self.change.touches(&left);
            }
            if is_whole {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// No earlier version of the file `path` holds another decision than `now`.
    fn keep_record(&mut self, path: &RepoPath, now: Option<&Decision>) -> Result<(), ReadError> {
        let base = self.change.touches(path).then_some(self.change.base);
        let mut earlier = Vec::new();
        for files in self.commits_with(path).chain(base) {
            earlier.extend(read_record::<Decision>(files, path)?.and_then(Result::ok));
        }
        let Some(old) = earlier.iter().find(|old| now != Some(old)) else { return Ok(()) };
        if now.is_none() && self.is_moved(path, &earlier)? {
            return Ok(());
        }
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
