//! Finding plans and reading them.

use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::plan::{Plan, cursor};
use accord_formats::{DecodeError, Digest, MAX_DOCUMENT_BYTES, RepoPath, Text};
use accord_gate::Snapshot;
use accord_git::Disk;

use super::foreign::Documents;
use crate::{Error, Project, Result};

/// One plan, from all its files.
pub(super) struct Reading {
    /// The main one first.
    pub(super) sources: Vec<Source>,
    pub(super) plan: Plan,
    /// The PRD's body with links and paths as they were typed, which is how the gate reads it.
    pub(super) as_typed: Text,
    /// The documents beside them that are not imported.
    pub(super) others: Vec<Source>,
}

/// The plan that `typed` is, or is a part of.
pub(super) fn read(project: &Project, typed: &Path) -> Result<Reading> {
    let source = Source::find(project, typed)?;
    let name = source.name.clone();
    let reading = match Documents::around(project, typed)? {
        Some(documents) => documents.read(project)?,
        None => {
            let plan = cursor::read(&source.text()?);
            Reading { sources: vec![source], as_typed: plan.as_typed(), plan, others: Vec::new() }
        }
    };
    if reading.plan.is_empty() {
        return Err(Error::refused(
            format!("{name} has no overview, body or to-dos"),
            "write the plan first, or leave this file out",
        ));
    }
    Ok(reading)
}

/// The plans that `typed` names: itself, or those below it if it is a folder.
pub(super) fn expand(project: &Project, typed: &Path) -> Result<Vec<PathBuf>> {
    let full = project.reach(typed)?;
    if let Some(main) = main_document(project, typed)? {
        // A capability may have others in the folders below it.
        let is_nested = |file: &PathBuf| file.iter().count() > 1 && file.ends_with("spec.md");
        let mut mains = vec![main];
        for file in plans_below(&full)?.iter().filter(|file| is_nested(file)) {
            mains.extend(main_document(project, &typed.join(file))?);
        }
        return Ok(mains);
    }
    if !full.is_dir() {
        return Ok(vec![typed.to_owned()]);
    }
    let mut plans = Vec::new();
    let mut loose = Vec::new();
    for plan in plans_below(&full)?.iter().map(|plan| typed.join(plan)) {
        match main_document(project, &plan)? {
            Some(main) => plans.push(main),
            None if plan.iter().any(|part| part == "openspec" || part == ".kiro") => {
                loose.push(plan)
            }
            None => plans.push(plan),
        }
    }
    // Beside their specs, these tools' folders hold instructions and notes.
    if plans.is_empty() {
        plans = loose;
    }
    if plans.is_empty() {
        let message = format!("there is no plan or spec in {}", typed.display());
        return Err(Error::cannot(message, "give the path of a plan"));
    }
    Ok(plans)
}

/// The one path that stands for all the files of another tool's spec.
fn main_document(project: &Project, typed: &Path) -> Result<Option<PathBuf>> {
    Ok(Documents::around(project, typed)?.and_then(|documents| documents.paths().next()))
}

pub(super) fn plans_below(folder: &Path) -> Result<Vec<PathBuf>> {
    files_below(folder, |file| file.is_markdown() && !file.stem().eq_ignore_ascii_case("readme"))
}

/// Relative to `folder`. Git's ignore rules do not apply: plans are often ignored.
pub(super) fn files_below(folder: &Path, is_wanted: fn(&RepoPath) -> bool) -> Result<Vec<PathBuf>> {
    let Ok(folder) = folder.canonicalize() else { return Ok(Vec::new()) };
    let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else {
        return Ok(Vec::new());
    };
    let files = Disk(parent.to_owned()).list(&RepoPath::listed(name.to_string_lossy()))?;
    let documents = files.iter().filter(|file| is_wanted(file));
    Ok(documents.map(|file| file.parts().skip(1).collect()).collect())
}

pub(super) struct Source {
    /// As `sources:` lists it: from the repository's root, from `~`, or the file's name alone.
    pub(super) name: String,
    /// `None` outside the repository.
    pub(super) path: Option<RepoPath>,
    pub(super) full: PathBuf,
}

impl Source {
    pub(super) fn find(project: &Project, typed: &Path) -> Result<Self> {
        let full = project.reach(typed)?.canonicalize().map_err(|error| {
            Error::cannot(
                format!("cannot read {}: {error}", typed.display()),
                "check the path; `accord import` alone lists the plans",
            )
        })?;
        let path = project.path_of(typed);
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let name = match (&path, home.as_ref().and_then(|home| full.strip_prefix(home).ok())) {
            (Some(path), _) => path.to_string(),
            (None, Some(rest)) => format!("~/{}", rest.to_string_lossy().replace('\\', "/")),
            (None, None) => full.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };
        Ok(Self { name, path, full })
    }

    /// For a file that its name does not identify.
    pub(super) fn id(&self) -> Option<Digest> {
        let is_bare = self.path.is_none() && !self.name.starts_with("~/");
        is_bare.then(|| Digest::of([self.full.as_os_str().as_encoded_bytes()]).cut(4))
    }

    pub(super) fn text(&self) -> Result<Text> {
        let unreadable = |error| accord_git::Error::io("read", &self.full, error);
        let found = fs::metadata(&self.full).map_err(unreadable)?;
        if !found.is_file() {
            return Err(Error::cannot(
                format!("{} is not a file", self.name),
                "give the path of a plan",
            ));
        }
        let text = match found.len() {
            size if size > MAX_DOCUMENT_BYTES => Err(DecodeError::too_large(size)),
            _ => Text::decode(fs::read(&self.full).map_err(unreadable)?),
        };
        text.map_err(|fault| {
            Error::refused(format!("{}: {}", self.name, fault.problem.message), fault.problem.help)
        })
    }

    /// The file's name as words, without what Cursor adds to it.
    pub(super) fn title(&self) -> String {
        let name = self.name.rsplit('/').next().unwrap_or_default();
        let mut words: Vec<&str> =
            name.trim_end_matches(".md").trim_end_matches(".plan").split(['_', '-']).collect();
        words.pop_if(|last| last.len() == 8 && last.bytes().all(|b| b.is_ascii_hexdigit()));
        Some(words.join(" ").trim().to_owned())
            .filter(|title| !title.is_empty())
            .unwrap_or("plan".into())
    }
}
