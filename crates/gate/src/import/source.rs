//! The files that a spec was imported from, as one snapshot has them.

use accord_formats::plan::bundle::{self, Folder, Part};
use accord_formats::plan::folder::{self, Location};
use accord_formats::plan::{Plan, Term, cursor};
use accord_formats::prd::Prd;
use accord_formats::{Problem, ProblemKind, RepoPath, Text};

use crate::{Content, ReadError, Snapshot, read_text};

pub struct Source {
    pub location: Location,
    /// The main document first. Never empty.
    pub paths: Vec<RepoPath>,
    /// Those that can be read.
    parts: Vec<Part>,
    fault: Option<Unreadable>,
}

#[derive(Clone)]
pub struct Unreadable {
    pub(super) path: RepoPath,
    pub(super) problem: Problem,
}

/// What lies behind a link or in a submodule is not the repository's.
fn is_link(files: &dyn Snapshot, path: &RepoPath) -> Result<bool, ReadError> {
    Ok(matches!(files.read(path, 0)?, Some(Content::Link)))
}

/// The places in its archive that have the name of `location`, the newest first.
pub(super) fn namesakes(
    files: &dyn Snapshot,
    location: &Location,
) -> Result<Vec<Location>, ReadError> {
    let Some(archive) = location.archive() else { return Ok(Vec::new()) };
    if is_link(files, &archive)? {
        return Ok(Vec::new());
    }
    let listed = files.shared_list(&archive)?;
    let mut found: Vec<Location> =
        listed.iter().rev().filter_map(|it| location.namesake(it)).collect();
    found.dedup();
    found.retain(|other| other != location && other.path().is_within(&archive));
    Ok(found)
}

impl Source {
    /// `None` if nothing is there.
    pub(super) fn read(
        files: &dyn Snapshot,
        location: &Location,
    ) -> Result<Option<Self>, ReadError> {
        let (folder, names) = match location {
            _ if is_link(files, location.path())? => return Ok(None),
            Location::File(path) => (path.parent(), vec![path.file_name().to_owned()]),
            Location::Folder(path) => (path.clone(), documents(files, location)?),
        };
        let mut source =
            Self { location: location.clone(), paths: Vec::new(), parts: Vec::new(), fault: None };
        for name in names {
            let path = folder.join(&name);
            match read_text(files, &path)? {
                Some(Ok(text)) => source.parts.push(Part { name, text }),
                Some(Err(fault)) if !is_link(files, &path)? => {
                    let path = path.clone();
                    source.fault.get_or_insert(Unreadable { path, problem: fault.problem });
                }
                _ => continue,
            }
            source.paths.push(path);
        }
        Ok((!source.paths.is_empty()).then_some(source))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.parts.iter().any(|part| part.name == name)
    }

    /// The plan as `import` reads it.
    pub fn plan(&self, files: &dyn Snapshot) -> Result<Plan, Unreadable> {
        let path = self.location.path();
        let exists = &|path: &RepoPath| matches!(files.has(path), Ok(true));
        self.plan_in(&Folder { name: path.file_name(), path: Some(path.clone()), exists })
    }

    fn plan_in(&self, folder: &Folder<'_>) -> Result<Plan, Unreadable> {
        match (&self.fault, &self.location, &self.parts[..]) {
            (Some(fault), ..) => Err(fault.clone()),
            (_, Location::File(_), [only]) => Ok(cursor::read(&only.text)),
            (_, location, parts) => bundle::read(folder, parts).map_err(|(name, problem)| {
                Unreadable { path: location.path().join(name), problem }
            }),
        }
    }

    /// The PRD that it would give, with its links and paths as they were typed.
    pub(super) fn as_prd(&self) -> Result<(Text, Prd), Unreadable> {
        let path = self.location.path();
        let text = self.plan_in(&Folder::anywhere(path.file_name()))?.as_typed();
        let prd = Prd::parse(&text, path);
        match prd.problems.iter().find(|problem| problem.kind != ProblemKind::Placeholder) {
            Some(problem) => Err(Unreadable { path: path.clone(), problem: problem.clone() }),
            None => Ok((text, prd)),
        }
    }

    pub(super) fn terms(&self) -> Result<Vec<Term>, Unreadable> {
        self.as_prd().map(|(_, prd)| Term::all(&prd.outline))
    }
}

fn documents(files: &dyn Snapshot, location: &Location) -> Result<Vec<String>, ReadError> {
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
