//! Reading records, and the decisions on one subject.

use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::{RepoPath, record};
use serde::de::DeserializeOwned;

use crate::documents::{ReadError, Snapshot, read_text};
use crate::findings::{Code, Finding};

/// A record in `.accord/`, or a finding that says why it cannot be read. `None` if it is absent.
pub fn read_record<T: DeserializeOwned>(
    files: &dyn Snapshot,
    path: &RepoPath,
) -> Result<Option<Result<T, Finding>>, ReadError> {
    let finding =
        |text: &_, problem: &_| Finding::from_problem(path, text, problem, Code::MalformedRecord);
    Ok(read_text(files, path)?.map(|text| match text {
        Ok(text) => record::parse(&text).map_err(|problem| finding(&text, &problem)),
        Err(error) => Err(finding(&error.readable, &error.problem)),
    }))
}

/// The decisions on one spec, task, file or review item.
#[derive(Debug, Default)]
pub struct Decisions {
    /// Each decision with its file, oldest first.
    pub records: Vec<(RepoPath, Decision)>,
    /// A finding for each file that was left out.
    pub findings: Vec<Finding>,
    /// The names that the subject had before `accord rename`.
    pub former: Vec<Subject>,
}

impl Decisions {
    /// Reads every decision on `subject`, whether or not it is signed.
    pub fn read(files: &dyn Snapshot, subject: &Subject) -> Result<Self, ReadError> {
        let mut all = Self::default();
        for path in
            files.list(&subject.folder())?.into_iter().filter(|path| path.extension() == "json")
        {
            match read_record::<Decision>(files, &path)? {
                Some(Ok(decision)) => all.records.push((path, decision)),
                Some(Err(finding)) => all.findings.push(finding),
                None => {}
            }
        }
        all.former = former_names(subject, &all.records);
        for (path, decision) in std::mem::take(&mut all.records) {
            // A decision that was copied here, and not moved, is still about what it names.
            let mut is_own = decision.subject == *subject || all.former.contains(&decision.subject);
            for former in all.former_paths(&path).filter(|_| decision.subject != *subject) {
                is_own &= !files.has(&former)?;
            }
            all.records.extend(is_own.then_some((path, decision)));
        }
        all.records.sort_by_key(|(_, decision)| (decision.sequence, decision.when));
        Ok(all)
    }

    /// Where the record at `path` was under each former name.
    pub(crate) fn former_paths(&self, path: &RepoPath) -> impl Iterator<Item = RepoPath> {
        self.former.iter().map(|name| name.folder().join(path.file_name()))
    }

    /// The decisions, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Decision> {
        self.records.iter().map(|(_, decision)| decision)
    }
}

/// The names that lead to `subject` through the renames among `records`.
fn former_names(subject: &Subject, records: &[(RepoPath, Decision)]) -> Vec<Subject> {
    let mut names: Vec<Subject> = Vec::new();
    let mut pending = vec![subject];
    while let Some(name) = pending.pop() {
        for (_, decision) in records.iter().filter(|(_, it)| it.subject == *name) {
            if let DecisionKind::Rename { from } = &decision.kind
                && from != subject
                && !names.contains(from)
            {
                names.push(from.clone());
                pending.push(from);
            }
        }
    }
    names
}

/// What the `decision` in the file `path` is about today. It names another subject if it was moved
/// there by a rename.
pub(crate) fn subject_at(
    files: &dyn Snapshot,
    path: &RepoPath,
    decision: &Decision,
) -> Result<Subject, ReadError> {
    let folder = path.parent();
    if decision.subject.folder() != folder {
        for other in files.list(&folder)? {
            if let Some(Ok(Decision { subject, kind: DecisionKind::Rename { .. }, .. })) =
                read_record(files, &other)?
                && subject.folder() == folder
                && Decisions::read(files, &subject)?.iter().any(|it| it == decision)
            {
                return Ok(subject);
            }
        }
    }
    Ok(decision.subject.clone())
}
