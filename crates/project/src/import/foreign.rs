//! Which files make up one OpenSpec, spec-kit or Kiro spec.

use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::plan::Plan;
use accord_formats::plan::bundle::{self, Folder, Part};

use super::source::{Source, plans_below};
use crate::{Error, Project, Result};

/// A folder with one of these is a spec. The first that it has is its main document.
const LEADING: [&str; 4] = ["proposal.md", "spec.md", "requirements.md", "bugfix.md"];
const FOLLOWING: [&str; 3] = ["design.md", "plan.md", "tasks.md"];

pub(super) struct Documents {
    folder: PathBuf,
    /// From the folder, in reading order. Never empty.
    names: Vec<String>,
}

impl Documents {
    /// The spec that `typed` is the folder of, or a file in.
    pub(super) fn around(project: &Project, typed: &Path) -> Result<Option<Self>> {
        let Ok(full) = project.folder.join(typed).canonicalize() else { return Ok(None) };
        let top = project.top()?.canonicalize().ok();
        let within = |folder: &&Path| folder.is_dir() && Some(*folder) != top.as_deref();
        let start = if full.is_dir() { &full } else { full.parent().unwrap_or(&full) };
        let folders = || start.ancestors().take_while(within);
        // A change comes first: its deltas look like the specs of capabilities.
        let change = folders().find(|folder| {
            is_change(folder) || has_proposal(folder) && full.starts_with(folder.join("specs"))
        });
        if let Some(folder) = change.or_else(|| folders().find(|folder| is_in_its_place(folder))) {
            return Self::of(folder);
        }
        // Elsewhere these file names are common, so the content decides.
        let Some(found) = Self::of(start)? else { return Ok(None) };
        let is_meant = within(&&*full) || found.paths().any(|path| path == full);
        let has_requirements = |path: PathBuf| {
            let text = Source::find(project, &path).and_then(|source| source.text());
            !is_one_of(&path, &FOLLOWING) && text.is_ok_and(|text| bundle::has_requirements(&text))
        };
        let is_spec = is_meant && found.paths().any(has_requirements);
        Ok(is_spec.then_some(found))
    }

    fn of(folder: &Path) -> Result<Option<Self>> {
        let mut names = present(folder, &LEADING);
        if is_change(folder) || has_proposal(folder) {
            let mut deltas = plans_below(&folder.join("specs"))?;
            deltas.retain(|path| is_one_of(path, &["spec.md"]));
            deltas.sort();
            let name =
                |path: &PathBuf| format!("specs/{}", path.to_string_lossy().replace('\\', "/"));
            names.extend(deltas.iter().map(name));
        } else if names.is_empty() {
            return Ok(None);
        }
        names.extend(present(folder, &FOLLOWING));
        Ok((!names.is_empty()).then(|| Self { folder: folder.to_owned(), names }))
    }

    /// The main document first.
    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.names.iter().map(|name| self.folder.join(name))
    }

    pub(super) fn read(&self, project: &Project) -> Result<(Vec<Source>, Plan)> {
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
        let plan = bundle::read(&folder, &parts).map_err(|(name, problem)| {
            Error::refused(format!("{}/{name}: {}", folder.name, problem.message), problem.help)
        })?;
        Ok((sources, plan))
    }
}

/// Those of `wanted` that `folder` has, as it spells them.
fn present(folder: &Path, wanted: &[&str]) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|e| e.file_name().into_string().ok()).collect();
    names.sort();
    let spelled = |name: &&str| names.iter().find(|own| own.eq_ignore_ascii_case(name)).cloned();
    wanted.iter().filter_map(spelled).collect()
}

fn is_one_of(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
}

fn has_proposal(folder: &Path) -> bool {
    !present(folder, &["proposal.md"]).is_empty()
}

fn is_change(folder: &Path) -> bool {
    let parent = folder.parent().unwrap_or(folder);
    parent.ends_with("openspec/changes") && !folder.ends_with("archive")
        || parent.ends_with("openspec/changes/archive")
}

/// Whether `folder` is a spec where OpenSpec, Kiro or spec-kit keeps them.
fn is_in_its_place(folder: &Path) -> bool {
    let is_below = |place: &str| folder.ancestors().skip(1).any(|above| above.ends_with(place));
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_numbered = name.starts_with(|c: char| c.is_ascii_digit())
        && folder.parent().is_some_and(|parent| parent.ends_with("specs"));
    (is_numbered || is_below("openspec/specs") || is_below(".kiro/specs"))
        && !present(folder, &LEADING).is_empty()
}
