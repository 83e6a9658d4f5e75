//! Reading records, and the decisions on one subject.

use accord_formats::decision::{Decision, Subject};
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
}

impl Decisions {
    /// Reads every decision on `subject`, whether or not it is signed.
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

    /// The decisions, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Decision> {
        self.records.iter().map(|(_, decision)| decision)
    }
}
