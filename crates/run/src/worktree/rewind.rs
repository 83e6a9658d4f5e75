//! Taking the worktree back to where a step began.

use accord_engine::{Event, HandEdit};
use accord_git::ChangeKind;
use accord_project::Result;

use super::hand_edits::HAND_EDIT;
use super::handle::Worktree;

impl Worktree<'_> {
    /// Resets the files to the run's commit, then puts back a person's later `edits` and the
    /// decision records of the commit `from`. Doing it twice does no harm.
    pub(crate) fn rewind(self, from: &str, edits: &[HandEdit]) -> Result<Event> {
        let git = self.git;
        let last = self.commit_all("Keep an unfinished step")?;
        let old = format!("refs/accord/undone/{}/{last:.12}", self.start.run);
        git.set_ref(&old, &last)?;
        git.reset_hard(self.commit)?;
        for HandEdit { before, after } in edits {
            if !git.contains(self.commit, after)? {
                git.reapply(before, after)?;
            }
        }
        let mut records = git.changes_of_kind(ChangeKind::NotDeleted, self.commit, from)?;
        records.retain(|path| self.is_record(path));
        git.restore(from, &records)?;
        let mut kept = self.changed_files()?;
        kept.retain(|path| !self.is_record(path));
        let subject = if kept.is_empty() { "Keep the decisions" } else { HAND_EDIT };
        Ok(Event::Rewound { commit: self.commit_all(subject)?, kept, old })
    }
}
