//! The names that a change replaces with `accord rename`.

use std::collections::BTreeSet;

use accord_formats::RepoPath;
use accord_formats::decision::{Decision, DecisionKind, FOLDER, Subject};

use super::change::Change;
use super::gate_input::GateInput;
use crate::documents::{ReadError, Snapshot, SpecSummary, list_documents};
use crate::records::{read_record, subject_at};

/// What a change's own records say was renamed. Anyone can write such a record, so a rule that
/// follows one still compares what was there with what is.
pub(crate) struct Rename {
    pub(crate) from: Subject,
    pub(crate) to: Subject,
    /// Whether the base has the old name and not the new one, and the head no longer has the old.
    /// Otherwise only the change's own work was renamed, and the old name may be somebody else's.
    pub(crate) had_landed: bool,
}

impl GateInput<'_> {
    /// The renames that `change` brings.
    pub(crate) fn renames(&self, change: &Change<'_>) -> Result<Vec<Rename>, ReadError> {
        let folder = RepoPath::listed(FOLDER);
        let is_rename =
            |it: &&RepoPath| it.is_within(&folder) && it.file_name().contains("-rename-");
        let mut subjects = BTreeSet::new();
        for path in change.paths.iter().filter(is_rename) {
            if let Some(Ok(decision)) = read_record::<Decision>(self.head, path)? {
                subjects.insert(subject_at(self.head, path, &decision)?);
            }
        }
        let mut renames = Vec::new();
        for to in subjects {
            for decision in self.new_decisions(&to)?.iter() {
                let DecisionKind::Rename { from } = &decision.kind else { continue };
                let had_landed = self.has(change.base, from)?
                    && !self.has(change.base, &to)?
                    && !self.has(self.head, from)?;
                renames.push(Rename { from: from.clone(), to: to.clone(), had_landed });
            }
        }
        Ok(renames)
    }

    fn has(&self, files: &dyn Snapshot, subject: &Subject) -> Result<bool, ReadError> {
        match subject {
            Subject::Spec(slug) => {
                let specs = list_documents::<SpecSummary>(files, self.layout)?;
                Ok(specs.iter().any(|path| path.stem() == slug.as_str()))
            }
            Subject::Task(id) => Ok(self.layout.find_task(files, id)?.is_some()),
            Subject::Path(path) => files.has(path),
            Subject::Review(id) => files.has(&id.file()),
        }
    }
}
