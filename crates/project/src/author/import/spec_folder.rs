//! Finds and reads the folder of an OpenSpec, spec-kit or Kiro spec.

use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_formats::plan::bundle::{self, Folder, Part};
use accord_formats::plan::folder::{self, MAIN_FILES, SUPPORTING_FILES, is_one_of};
use accord_os::RealPath;

use super::source::{LoadedPlan, Source, files_below};
use crate::{Error, Project, Result};

/// The folder of another tool's spec, and its documents.
pub(super) struct SpecFolder {
    folder: PathBuf,
    /// Their paths from the folder, in reading order. Never empty.
    names: Vec<String>,
}

impl SpecFolder {
    /// The spec that `typed` is the folder of, or a file in.
    pub(super) fn around(project: &Project, typed: &Path) -> Result<Option<Self>> {
        let Ok(full) = project.folder.join(typed).real_path() else { return Ok(None) };
        let top = project.top()?.real_path().ok();
        let within = |folder: &&Path| folder.is_dir() && Some(*folder) != top.as_deref();
        let start = if full.is_dir() { &full } else { full.parent().unwrap_or(&full) };
        let folders = || start.ancestors().take_while(within);
        // A change comes first: its deltas look like the specs of capabilities.
        let change = folders().find(|folder| {
            has_proposal(folder)
                && (is_among_changes(folder) || full.starts_with(folder.join("specs")))
        });
        let change =
            change.or_else(|| folders().filter(|it| is_change_without_proposal(it)).last());
        if let Some(folder) = change.or_else(|| folders().find(|folder| is_in_known_place(folder)))
        {
            return Self::of(project, folder);
        }
        // Elsewhere these file names are common, so the content decides.
        let Some(found) = Self::of(project, start)? else { return Ok(None) };
        let is_meant = within(&&*full) || found.paths().any(|path| path == full);
        let has_requirements = |name: &String| {
            let text = Source::find(project, &start.join(name)).and_then(|source| source.text());
            !is_one_of(name, &SUPPORTING_FILES)
                && text.is_ok_and(|text| bundle::has_requirements(&text))
        };
        let is_spec = is_meant && found.names.iter().any(has_requirements);
        Ok(is_spec.then_some(found))
    }

    fn of(project: &Project, folder: &Path) -> Result<Option<Self>> {
        let is_change = is_change_without_proposal(folder) || has_proposal(folder);
        let files = if is_change { names_below(folder)? } else { entries(folder) };
        let read = |name: &str| Source::find(project, &folder.join(name)).ok()?.text().ok();
        let names = folder::documents(&files, is_change, read);
        Ok((!names.is_empty()).then(|| Self { folder: folder.to_owned(), names }))
    }

    /// The documents' paths, the main one first.
    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.names.iter().map(|name| self.folder.join(name))
    }

    pub(super) fn read(&self, project: &Project) -> Result<LoadedPlan> {
        let sources: Vec<Source> =
            self.paths().map(|path| Source::find(project, &path)).collect::<Result<_>>()?;
        let parts: Vec<Part> = (self.names.iter().zip(&sources))
            .map(|(name, source)| Ok(Part { name: name.clone(), text: source.text()? }))
            .collect::<Result<_>>()?;
        let top = project.top()?;
        let folder = Folder {
            name: &self.folder.file_name().unwrap_or_default().to_string_lossy(),
            path: project.path_of(&self.folder),
            exists: &|path| top.join(path.as_str()).exists(),
        };
        let read = |folder: &Folder<'_>| {
            bundle::read(folder, &parts).map_err(|(name, problem)| {
                Error::refused(format!("{}/{name}: {}", folder.name, problem.message), problem.help)
            })
        };
        let as_typed = read(&Folder::without_path(folder.name))?.as_typed();
        Ok(LoadedPlan { plan: read(&folder)?, as_typed, sources, others: self.others(project)? })
    }

    /// The documents of the spec's own folder that are not imported.
    fn others(&self, project: &Project) -> Result<Vec<Source>> {
        if !is_among_changes(&self.folder) && !is_in_known_place(&self.folder) {
            return Ok(Vec::new());
        }
        let is_own = |name: &String| {
            let path = self.folder.join(name);
            let mut above = path.ancestors().skip(1).take_while(|it| *it != self.folder);
            // spec-kit's checklists ask about the requirements, and make none.
            !name.starts_with("checklists/") && !above.any(is_in_known_place)
        };
        let names = names_below(&self.folder)?;
        let others = names.iter().filter(|name| !self.names.contains(name) && is_own(name));
        Ok(others.filter_map(|name| Source::find(project, &self.folder.join(name)).ok()).collect())
    }
}

fn names_below(folder: &Path) -> Result<Vec<String>> {
    let name = |path: &PathBuf| path.to_string_lossy().replace('\\', "/");
    let is_prose =
        |file: &RepoPath| file.is_markdown() || matches!(file.extension(), "txt" | "mdx");
    Ok(files_below(folder, is_prose)?.iter().map(name).collect())
}

fn entries(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|e| e.file_name().into_string().ok()).collect();
    names.sort();
    names
}

fn has_one_of(folder: &Path, names: &[&str]) -> bool {
    entries(folder).iter().any(|name| is_one_of(name, names))
}

fn has_proposal(folder: &Path) -> bool {
    has_one_of(folder, &["proposal.md"])
}

fn is_below(folder: &Path, place: &str) -> bool {
    folder.ancestors().skip(1).any(|above| above.ends_with(place))
}

fn is_among_changes(folder: &Path) -> bool {
    is_below(folder, "openspec/changes") && !folder.ends_with("archive")
}

/// Whether `folder` is an OpenSpec change that lacks its proposal. A folder that has none of a
/// change's files, or has other changes inside, only groups changes.
fn is_change_without_proposal(folder: &Path) -> bool {
    is_among_changes(folder)
        && has_one_of(folder, &[".openspec.yaml", "specs", "spec.md", "design.md", "tasks.md"])
        && !entries(folder).iter().any(|name| has_proposal(&folder.join(name)))
}

/// Whether `folder` is a spec where OpenSpec, Kiro or spec-kit keeps them.
fn is_in_known_place(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_numbered = name.starts_with(|c: char| c.is_ascii_digit())
        && folder.parent().is_some_and(|parent| parent.ends_with("specs"));
    (is_numbered || is_below(folder, "openspec/specs") || is_below(folder, ".kiro/specs"))
        && has_one_of(folder, &MAIN_FILES)
}
