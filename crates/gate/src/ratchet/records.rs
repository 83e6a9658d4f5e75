//! Decisions are only ever added.

use std::collections::BTreeSet;

use accord_formats::RepoPath;
use accord_formats::decision::{Decision, FOLDER};

use super::Ratchet;
use crate::{Code, Finding, Place, ReadError, read_record};

impl Ratchet<'_> {
    /// Also gathers the change's own decisions, for the other rules.
    pub(super) fn judge_records(&mut self) -> Result<(), ReadError> {
        let folder = RepoPath::listed(FOLDER);
        let mut subjects = BTreeSet::new();
        for path in self
            .touched(|path| {
                (path.is_within(&folder) && path.extension() == "json").then(|| path.clone())
            })
            .into_keys()
        {
            let now = match read_record::<Decision>(self.case.head, &path)? {
                Some(Err(unreadable)) => {
                    self.report.findings.extend(self.is_changed(&path).then_some(unreadable));
                    None
                }
                read => read.and_then(Result::ok),
            };
            subjects.extend(now.iter().map(|decision| decision.subject.clone()));
            let mut earlier = Vec::new();
            for files in
                self.commits_with(&path).chain(self.is_changed(&path).then_some(self.change.base))
            {
                earlier.extend(read_record::<Decision>(files, &path)?.and_then(Result::ok));
            }
            if let Some(was) = earlier.iter().find(|was| now.as_ref() != Some(was)) {
                let what = if self.case.head.has(&path)? { "rewritten" } else { "deleted" };
                let message =
                    format!("the record of a `{}` by {} was {what}", was.act.name(), was.who);
                let finding = Finding::new(
                    Code::DecisionRewritten,
                    Place::file(&path),
                    message,
                    "restore the file, since a later decision replaces an earlier one",
                );
                self.breach(
                    finding,
                    &[&now.map(|now| now.path().to_string()).unwrap_or_default()],
                )?;
            }
        }
        for subject in &subjects {
            let new = self.case.new_decisions(subject)?;
            self.decisions.extend(new.iter().cloned());
            self.report.findings.extend(new.findings);
        }
        Ok(())
    }
}
