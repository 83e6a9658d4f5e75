//! Finds the plans that a typed path means, and reads them.

use std::path::{Path, PathBuf};

use accord_formats::plan::cursor;

use super::source::{LoadedPlan, Source, files_below};
use super::spec_folder::SpecFolder;
use crate::{Error, Project, Result};

/// The plan that `typed` is, or is a part of.
pub(super) fn read(project: &Project, typed: &Path) -> Result<LoadedPlan> {
    let source = Source::find(project, typed)?;
    let name = source.name.clone();
    let loaded = match SpecFolder::around(project, typed)? {
        Some(folder) => folder.read(project)?,
        None => {
            let plan = cursor::read(&source.text()?);
            LoadedPlan {
                sources: vec![source],
                as_typed: plan.as_typed(),
                plan,
                others: Vec::new(),
            }
        }
    };
    if loaded.plan.is_empty() {
        return Err(Error::refused(
            format!("{name} has no overview, body or to-dos"),
            "write the plan first, or leave this file out",
        ));
    }
    Ok(loaded)
}

/// The plans that `typed` names: itself, or those below it if it is a folder.
pub(super) fn expand(project: &Project, typed: &Path) -> Result<Vec<PathBuf>> {
    let full = project.absolute_path(typed)?;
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
        return Err(Error::not_found(message, "give the path of a plan"));
    }
    Ok(plans)
}

/// The one path that stands for all the files of another tool's spec.
fn main_document(project: &Project, typed: &Path) -> Result<Option<PathBuf>> {
    Ok(SpecFolder::around(project, typed)?.and_then(|folder| folder.paths().next()))
}

/// The Markdown files below `folder` that could be plans, relative to it.
pub(super) fn plans_below(folder: &Path) -> Result<Vec<PathBuf>> {
    files_below(folder, |file| file.is_markdown() && !file.stem().eq_ignore_ascii_case("readme"))
}
