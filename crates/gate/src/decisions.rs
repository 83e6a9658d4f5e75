//! The decisions on record for one subject.

use accord_formats::decision::{Decision, Subject};
use accord_formats::{RepoPath, record};
use serde::de::DeserializeOwned;

use crate::{Code, Finding, ReadError, Snapshot, read_text};

/// A record under `.accord/`, or why it cannot be read. `None` if there is no such file.
pub fn read_record<T: DeserializeOwned>(
    files: &dyn Snapshot,
    path: &RepoPath,
) -> Result<Option<Result<T, Finding>>, ReadError> {
    let finding =
        |text: &_, problem: &_| Finding::from_problem(path, text, problem, Code::MalformedRecord);
    Ok(read_text(files, path)?.map(|text| match text {
        Ok(text) => record::parse(&text).map_err(|problem| finding(&text, &problem)),
        Err(fault) => Err(finding(&fault.readable, &fault.problem)),
    }))
}

#[derive(Debug, Default)]
pub struct Decisions {
    /// Oldest first, each with its file.
    pub records: Vec<(RepoPath, Decision)>,
    /// The files that could not be read.
    pub findings: Vec<Finding>,
}

impl Decisions {
    pub fn read(files: &dyn Snapshot, subject: &Subject) -> Result<Self, ReadError> {
        let mut all = Self::default();
        for path in
            files.list(&subject.folder())?.into_iter().filter(|path| path.extension() == "json")
        {
            match read_record::<Decision>(files, &path)? {
                Some(Ok(decision)) if decision.subject == *subject => {
                    all.records.push((path, decision))
                }
                Some(Err(finding)) => all.findings.push(finding),
                // A decision that was copied here is still about what it names.
                _ => {}
            }
        }
        all.records.sort_by_key(|(_, decision)| (decision.sequence, decision.when));
        Ok(all)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Decision> {
        self.records.iter().map(|(_, decision)| decision)
    }
}
