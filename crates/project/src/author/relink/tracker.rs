//! Finds where a cited test was last seen, and where it has moved since.

use std::collections::HashMap;
use std::rc::Rc;

use accord_formats::RepoPath;
use accord_formats::spec::Evidence;
use accord_gate::{Content, Snapshot, content_digest};
use accord_git::Files;
use accord_source::{MAX_SOURCE_BYTES, has_test_finder, tests_with_bodies};

use super::matching::{Match, Similarity, Test, successor};
use crate::Result;

/// Where a piece of evidence is now.
#[derive(Clone)]
pub(super) enum Location {
    /// It is where it is cited, or it is nothing that can move.
    InPlace,
    /// It is now at this place.
    Moved(Evidence, Similarity),
    /// It is gone. These are the tests that it may have become.
    Lost(Vec<Evidence>),
    /// No earlier commit has it either.
    NeverSeen,
}

/// The tests that went and came between an earlier state and the work tree.
#[derive(Default)]
struct TestChanges {
    gone: Vec<Test>,
    new: Vec<Test>,
}

/// Follows tests from earlier commits to the work tree, and caches what it reads.
pub(super) struct TestTracker<'r> {
    head: Files<'r>,
    /// The earlier states, the newest first.
    earlier: Vec<Files<'r>>,
    /// The changes since each of them, by its index.
    changes: HashMap<usize, Rc<TestChanges>>,
    tests: HashMap<RepoPath, Rc<[Test]>>,
    paths: Option<Rc<[RepoPath]>>,
}

fn tests_in(files: &Files<'_>, path: &RepoPath) -> Result<Vec<Test>> {
    if !has_test_finder(path) {
        return Ok(Vec::new());
    }
    let Some(Content::Bytes(bytes)) = files.read(path, MAX_SOURCE_BYTES)? else {
        return Ok(Vec::new());
    };
    let found = tests_with_bodies(path, &bytes).into_iter();
    Ok(found.map(|(definition, body)| Test { path: path.clone(), definition, body }).collect())
}

fn is_cited(test: &Test, evidence: &Evidence) -> bool {
    let test_is = |name: &str| test.definition.is_cited_as(name);
    match evidence {
        Evidence::Test { path, name } => {
            *path == test.path && (test_is(name) || test.definition.is_reported_as(name))
        }
        Evidence::Name(name) => test_is(name),
        _ => false,
    }
}

impl<'r> TestTracker<'r> {
    pub(super) fn new(head: Files<'r>, earlier: Vec<Files<'r>>) -> Self {
        Self { head, earlier, changes: HashMap::new(), tests: HashMap::new(), paths: None }
    }

    /// Where `evidence` is now.
    pub(super) fn follow(&mut self, evidence: &Evidence) -> Result<Location> {
        match evidence {
            Evidence::File(path) if !self.head.has(path)? => self.follow_file(path),
            Evidence::Test { .. } | Evidence::Name(_) if !self.is_in_place(evidence)? => {
                self.follow_test(evidence)
            }
            _ => Ok(Location::InPlace),
        }
    }

    fn tests_now(&mut self, path: &RepoPath) -> Result<Rc<[Test]>> {
        if let Some(known) = self.tests.get(path) {
            return Ok(Rc::clone(known));
        }
        let tests: Rc<[Test]> = tests_in(&self.head, path)?.into();
        self.tests.insert(path.clone(), Rc::clone(&tests));
        Ok(tests)
    }

    fn is_in_place(&mut self, evidence: &Evidence) -> Result<bool> {
        let paths: Rc<[RepoPath]> = match (evidence.path(), &self.paths) {
            (Some(path), _) => Rc::new([path.clone()]),
            (None, Some(all)) => Rc::clone(all),
            (None, None) => {
                Rc::clone(self.paths.insert(self.head.list(&RepoPath::default())?.into()))
            }
        };
        for path in paths.iter() {
            if matches!(evidence, Evidence::Name(name) if name == path.as_str())
                || self.tests_now(path)?.iter().any(|test| is_cited(test, evidence))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn changes_since(&mut self, state: usize) -> Result<Rc<TestChanges>> {
        if let Some(known) = self.changes.get(&state) {
            return Ok(Rc::clone(known));
        }
        let mut changes = TestChanges::default();
        for path in self.head.changed_from(&self.earlier[state])? {
            let before = tests_in(&self.earlier[state], &path)?;
            let now = self.tests_now(&path)?;
            let only_in = |these: &[Test], others: &[Test]| -> Vec<Test> {
                these
                    .iter()
                    .filter(|one| !others.iter().any(|other| other.is(one)))
                    .cloned()
                    .collect()
            };
            changes.gone.extend(only_in(&before, &now));
            changes.new.extend(only_in(&now, &before));
        }
        Ok(Rc::clone(self.changes.entry(state).or_insert(Rc::new(changes))))
    }

    /// A test may have been copied in one commit and removed in a later one, so each state that
    /// has it is tried until one shows something new.
    fn follow_test(&mut self, evidence: &Evidence) -> Result<Location> {
        let mut location = Location::NeverSeen;
        for state in 0..self.earlier.len() {
            if let Some(path) = evidence.path()
                && !self.earlier[state].has(path)?
            {
                continue;
            }
            let changes = self.changes_since(state)?;
            let Some(old) = changes.gone.iter().find(|test| is_cited(test, evidence)) else {
                continue;
            };
            match successor(old, &changes.gone, &changes.new) {
                Match::One(test, similarity) => {
                    return Ok(Location::Moved(self.cite(test)?, similarity));
                }
                Match::Unsure(tests) if tests.is_empty() => location = Location::Lost(Vec::new()),
                Match::Unsure(tests) => {
                    let cited = tests.into_iter().map(|test| self.cite(test));
                    return cited.collect::<Result<_>>().map(Location::Lost);
                }
            }
        }
        let is_unseen = |path, name| accord_gate::is_left_to_report(&self.head, path, name);
        Ok(match (location, evidence) {
            (Location::NeverSeen, Evidence::Test { path, name }) if is_unseen(path, name) => {
                Location::InPlace
            }
            (location, _) => location,
        })
    }

    /// The evidence that names `test`. It includes modules or suites only if the file has the name
    /// twice.
    fn cite(&mut self, test: &Test) -> Result<Evidence> {
        let own = &test.definition;
        let all = self.tests_now(&test.path)?;
        let is_shared =
            all.iter().any(|other| other.definition.name == own.name && !other.is(test));
        let name = if is_shared { own.full_name() } else { own.name.clone() };
        Ok(Evidence::Test { path: test.path.clone(), name })
    }

    /// A file that is cited whole is followed only if it is unchanged.
    fn follow_file(&self, path: &RepoPath) -> Result<Location> {
        for files in &self.earlier {
            let Some(digest) = content_digest(files, path)? else { continue };
            let mut copies = Vec::new();
            for other in self.head.changed_from(files)? {
                if !files.has(&other)?
                    && content_digest(&self.head, &other)?.as_ref() == Some(&digest)
                {
                    copies.push(Evidence::File(other));
                }
            }
            return Ok(match &copies[..] {
                [one] => Location::Moved(one.clone(), Similarity::SameBody),
                _ => Location::Lost(copies),
            });
        }
        Ok(Location::NeverSeen)
    }
}
