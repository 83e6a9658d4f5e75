//! The files that a PRD was imported from, as one snapshot has them.

use accord_formats::plan::bundle::{Folder, Part};
use accord_formats::plan::folder::Location;
use accord_formats::plan::{Plan, Term, bundle, cursor, folder};
use accord_formats::prd::Prd;
use accord_formats::{Problem, ProblemKind, RepoPath, Text};

use crate::documents::{Content, ReadError, Snapshot, read_text};

/// The files of a plan.
pub struct Source {
    /// The plan's file or folder.
    pub location: Location,
    /// Its files, the main document first. Never empty.
    pub paths: Vec<RepoPath>,
    /// The files that can be read.
    parts: Vec<Part>,
    /// The first file that cannot.
    unreadable: Option<Unreadable>,
}

/// A file of a plan that cannot be read, and why.
#[derive(Clone)]
pub struct Unreadable {
    pub(crate) path: RepoPath,
    pub(crate) problem: Problem,
}

impl Source {
    /// The plan at `location`. `None` if nothing is there.
    pub(super) fn read(
        files: &dyn Snapshot,
        location: &Location,
    ) -> Result<Option<Self>, ReadError> {
        let (folder, names) = match location {
            _ if is_link(files, location.path())? => return Ok(None),
            Location::File(path) => (path.parent(), vec![path.file_name().to_owned()]),
            Location::Folder(path) => (path.clone(), document_names(files, location)?),
        };
        let mut source = Self {
            location: location.clone(),
            paths: Vec::new(),
            parts: Vec::new(),
            unreadable: None,
        };
        for name in names {
            let path = folder.join(&name);
            match read_text(files, &path)? {
                Some(Ok(text)) => source.parts.push(Part { name, text }),
                Some(Err(error)) if !is_link(files, &path)? => {
                    let path = path.clone();
                    source.unreadable.get_or_insert(Unreadable { path, problem: error.problem });
                }
                _ => continue,
            }
            source.paths.push(path);
        }
        Ok((!source.paths.is_empty()).then_some(source))
    }

    /// Whether it has a readable file of this name.
    pub(super) fn has(&self, name: &str) -> bool {
        self.parts.iter().any(|part| part.name == name)
    }

    /// The plan, as `accord import` reads it.
    pub fn plan(&self, files: &dyn Snapshot) -> Result<Plan, Unreadable> {
        let path = self.location.path();
        let exists = &|path: &RepoPath| matches!(files.has(path), Ok(true));
        self.plan_in(&Folder { name: path.file_name(), path: Some(path.clone()), exists })
    }

    fn plan_in(&self, folder: &Folder<'_>) -> Result<Plan, Unreadable> {
        match (&self.unreadable, &self.location, &self.parts[..]) {
            (Some(error), ..) => Err(error.clone()),
            (_, Location::File(_), [only]) => Ok(cursor::read(&only.text)),
            (_, location, parts) => bundle::read(folder, parts).map_err(|(name, problem)| {
                Unreadable { path: location.path().join(name), problem }
            }),
        }
    }

    /// The PRD that it would give, with its links and paths as they were typed.
    pub(super) fn as_prd(&self) -> Result<(Text, Prd), Unreadable> {
        let path = self.location.path();
        let text = self.plan_in(&Folder::without_path(path.file_name()))?.as_typed();
        let prd = Prd::parse(&text, path);
        match prd.problems.iter().find(|problem| problem.kind != ProblemKind::Placeholder) {
            Some(problem) => Err(Unreadable { path: path.clone(), problem: problem.clone() }),
            None => Ok((text, prd)),
        }
    }

    /// The criteria and non-goals that it asks for.
    pub(super) fn terms(&self) -> Result<Vec<Term>, Unreadable> {
        self.as_prd().map(|(_, prd)| Term::all(&prd.outline))
    }
}

/// The archived plans that have the same name as `location`, newest first.
pub(super) fn archived_with_same_name(
    files: &dyn Snapshot,
    location: &Location,
) -> Result<Vec<Location>, ReadError> {
    let Some(archive) = location.archive() else { return Ok(Vec::new()) };
    if is_link(files, &archive)? {
        return Ok(Vec::new());
    }
    let listed = files.shared_list(&archive)?;
    let mut found: Vec<Location> =
        listed.iter().rev().filter_map(|it| location.same_named(it)).collect();
    found.dedup();
    found.retain(|other| other != location && other.path().is_within(&archive));
    Ok(found)
}

/// Whether `path` is a link or in a submodule. What lies there is not the repository's own.
fn is_link(files: &dyn Snapshot, path: &RepoPath) -> Result<bool, ReadError> {
    Ok(matches!(files.read(path, 0)?, Some(Content::Link)))
}

/// The names of the files in a plan's folder that `accord import` reads.
fn document_names(files: &dyn Snapshot, location: &Location) -> Result<Vec<String>, ReadError> {
    let path = location.path();
    let listed = files.list(path)?;
    let names: Vec<String> =
        listed.iter().filter_map(|file| file.name_within(path)).map(str::to_owned).collect();
    let mut failure = None;
    let found = folder::documents(&names, location.is_openspec_change(), |name| {
        read_text(files, &path.join(name)).map_err(|error| failure = Some(error)).ok()??.ok()
    });
    failure.map_or(Ok(found), Err)
}
