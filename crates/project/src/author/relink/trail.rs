//! Where a cited test was last seen, and where it has gone since.

use std::collections::HashMap;
use std::rc::Rc;

use accord_formats::RepoPath;
use accord_formats::source::{MAX_SOURCE_BYTES, has_test_finder, tests_with_bodies};
use accord_formats::spec::Evidence;
use accord_gate::{Content, Snapshot, content_digest};
use accord_git::Files;

use super::matching::{Match, Similarity, Test, successor};
use crate::Result;

#[derive(Clone)]
pub(super) enum Fate {
    /// It is where it is cited, or it is nothing that can move.
    InPlace,
    Moved(Evidence, Similarity),
    /// With what it may have become.
    Lost(Vec<Evidence>),
    NeverSeen,
}

/// The tests that went and came between an earlier state and the work tree.
#[derive(Default)]
struct Shift {
    gone: Vec<Test>,
    new: Vec<Test>,
}

pub(super) struct Trail<'r> {
    head: Files<'r>,
    /// Newest first.
    earlier: Vec<Files<'r>>,
    shifts: HashMap<usize, Rc<Shift>>,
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
    let test_is = |name: &str| test.definition.answers_to(name);
    match evidence {
        Evidence::Test { path, name } => {
            *path == test.path && (test_is(name) || test.definition.is_spelled(name))
        }
        Evidence::Name(name) => test_is(name),
        _ => false,
    }
}

impl<'r> Trail<'r> {
    pub(super) fn new(head: Files<'r>, earlier: Vec<Files<'r>>) -> Self {
        Self { head, earlier, shifts: HashMap::new(), tests: HashMap::new(), paths: None }
    }

    pub(super) fn follow(&mut self, evidence: &Evidence) -> Result<Fate> {
        match evidence {
            Evidence::File(path) if !self.head.has(path)? => self.follow_file(path),
            Evidence::Test { .. } | Evidence::Name(_) if !self.is_in_place(evidence)? => {
                self.follow_test(evidence)
            }
            _ => Ok(Fate::InPlace),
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

    fn shift(&mut self, state: usize) -> Result<Rc<Shift>> {
        if let Some(known) = self.shifts.get(&state) {
            return Ok(Rc::clone(known));
        }
        let mut shift = Shift::default();
        for path in self.head.changed_from(&self.earlier[state])? {
            let before = tests_in(&self.earlier[state], &path)?;
            let now = self.tests_now(&path)?;
            let only_in = |these: &[Test], others: &[Test]| -> Vec<Test> {
                these.iter().filter(|one| !others.iter().any(|o| o.is(one))).cloned().collect()
            };
            shift.gone.extend(only_in(&before, &now));
            shift.new.extend(only_in(&now, &before));
        }
        Ok(Rc::clone(self.shifts.entry(state).or_insert(Rc::new(shift))))
    }

    /// A test may have been copied in one commit and removed in a later one, so each state that
    /// has it is tried until one shows something new.
    fn follow_test(&mut self, evidence: &Evidence) -> Result<Fate> {
        let mut fate = Fate::NeverSeen;
        for state in 0..self.earlier.len() {
            if let Some(path) = evidence.path()
                && !self.earlier[state].has(path)?
            {
                continue;
            }
            let shift = self.shift(state)?;
            let Some(old) = shift.gone.iter().find(|test| is_cited(test, evidence)) else {
                continue;
            };
            match successor(old, &shift.gone, &shift.new) {
                Match::One(test, likeness) => return Ok(Fate::Moved(self.cite(test)?, likeness)),
                Match::Unsure(tests) if tests.is_empty() => fate = Fate::Lost(Vec::new()),
                Match::Unsure(tests) => {
                    let cited = tests.into_iter().map(|test| self.cite(test));
                    return cited.collect::<Result<_>>().map(Fate::Lost);
                }
            }
        }
        Ok(fate)
    }

    /// With its modules or suites only where the file has the name twice.
    fn cite(&mut self, test: &Test) -> Result<Evidence> {
        let own = &test.definition;
        let all = self.tests_now(&test.path)?;
        let is_shared =
            all.iter().any(|other| other.definition.name == own.name && !other.is(test));
        let name = if is_shared { own.full_name() } else { own.name.clone() };
        Ok(Evidence::Test { path: test.path.clone(), name })
    }

    /// A file that is cited whole is followed only if it is unchanged.
    fn follow_file(&self, path: &RepoPath) -> Result<Fate> {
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
                [one] => Fate::Moved(one.clone(), Similarity::SameBody),
                _ => Fate::Lost(copies),
            });
        }
        Ok(Fate::NeverSeen)
    }
}
