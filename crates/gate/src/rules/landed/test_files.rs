//! The bodies of tests, as one snapshot has them.

use std::collections::HashMap;

use accord_formats::{Digest, RepoPath};
use accord_source::{MAX_SOURCE_BYTES, TestBody, TestFile};

use crate::documents::{Content, ReadError, Snapshot};
use crate::evidence::Target;

/// Parsed test files. Each is read once.
pub(super) struct TestFiles<'a> {
    snapshot: &'a dyn Snapshot,
    files: HashMap<RepoPath, TestFile>,
    /// The digests of whole files, which stand for the tests in them that no finder sees.
    whole: HashMap<RepoPath, Digest>,
}

impl<'a> TestFiles<'a> {
    pub(super) fn new(snapshot: &'a dyn Snapshot) -> Self {
        Self { snapshot, files: HashMap::new(), whole: HashMap::new() }
    }

    /// Reads the files that define `targets`. The other methods know only what this has read.
    pub(super) fn load(&mut self, targets: &[Target]) -> Result<(), ReadError> {
        for path in targets.iter().filter_map(Target::file) {
            if !self.files.contains_key(path)
                && let Some(Content::Bytes(source)) = self.snapshot.read(path, MAX_SOURCE_BYTES)?
            {
                self.files.insert(path.clone(), TestFile::read(path, &source));
            }
        }
        for path in targets.iter().filter(|target| target.is_case()).filter_map(Target::file) {
            if let Some(Content::Bytes(source)) = self.snapshot.read(path, MAX_SOURCE_BYTES)? {
                let words = source.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
                self.whole.insert(path.clone(), Digest::of(words));
            }
        }
        Ok(())
    }

    pub(super) fn file(&self, target: &Target) -> Option<&TestFile> {
        self.files.get(target.file()?)
    }

    /// `None` for a check, or a test that is not there.
    pub(super) fn body(&self, target: &Target) -> Option<&TestBody> {
        let Target::Test { scope, name, .. } = target else { return None };
        self.file(target)?.test(scope, name)
    }

    pub(super) fn bodies(&self, targets: &[Target]) -> Vec<&TestBody> {
        targets.iter().filter_map(|target| self.body(target)).collect()
    }

    pub(super) fn digest(&self, target: &Target) -> Option<&Digest> {
        match target {
            Target::Case { path, .. } => self.whole.get(path.as_ref()?),
            _ => self.body(target).map(|body| &body.digest),
        }
    }

    /// One digest for the bodies of all `targets`.
    pub(super) fn joint_digest(&self, targets: &[Target]) -> Digest {
        Digest::of(targets.iter().filter_map(|target| self.digest(target)).map(Digest::as_str))
    }
}
