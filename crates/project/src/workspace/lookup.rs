//! Finds the spec or task that a user names.

use accord_formats::spec::Spec;
use accord_formats::{RepoPath, TaskId};
use accord_gate::{Document, Layout, Snapshot, TaskRef};

use crate::{Error, Result};

/// Whether `name` is the slug of the spec at `path`, or the end of that path.
pub(crate) fn is_named(path: &RepoPath, name: &str) -> bool {
    let typed =
        format!("/{}", name.trim_start_matches("./").trim_end_matches(".md").to_lowercase());
    format!("/{}/{}", path.parent(), path.stem()).to_lowercase().ends_with(&typed)
}

/// The path of the spec that `name` means: its slug, its path, or its task's ID.
pub(crate) fn find_spec(layout: &Layout, files: &dyn Snapshot, name: &str) -> Result<RepoPath> {
    let mut all = Vec::new();
    for folder in layout.spec_folders() {
        all.extend(files.list(folder)?.into_iter().filter(|path| layout.is_spec(path)));
    }
    let mut found: Vec<RepoPath> =
        all.iter().filter(|path| is_named(path, name)).cloned().collect();
    if let (true, Ok(id)) = (found.is_empty(), name.parse()) {
        found.extend(
            files
                .spec_index(layout)?
                .into_iter()
                .filter(|spec| spec.task.as_ref() == Some(&id))
                .map(|spec| spec.path),
        );
    }
    let list = |paths: &[RepoPath], show: fn(&RepoPath) -> &str| {
        paths.iter().take(10).map(show).collect::<Vec<_>>().join(", ")
    };
    match &found[..] {
        [one] => Ok(one.clone()),
        [] if all.is_empty() => Err(Error::not_found(
            format!("there is no spec `{name}`, nor any other"),
            "`accord new TITLE` starts one",
        )),
        [] => Err(Error::not_found(
            format!("there is no spec `{name}`"),
            format!("`accord status --all` lists them; some are: {}", list(&all, RepoPath::stem)),
        )),
        several => Err(Error::invalid(
            format!("`{name}` fits several specs"),
            format!("give one of the paths: {}", list(several, RepoPath::as_str)),
        )),
    }
}

/// Finds a spec as [`find_spec`] does, and reads it.
pub(crate) fn open_spec(
    layout: &Layout,
    files: &dyn Snapshot,
    name: &str,
) -> Result<Document<Spec>> {
    let path = find_spec(layout, files, name)?;
    Document::read(files, &path)?
        .ok_or_else(|| Error::not_found(format!("{path} is gone"), "try again"))
}

/// The task `id`, which must exist.
pub(crate) fn find_task(layout: &Layout, files: &dyn Snapshot, id: &TaskId) -> Result<TaskRef> {
    layout.find_task(files, id)?.ok_or_else(|| {
        let help = format!(
            "`accord status --all` lists the tasks; `accord new TITLE --task {id}` starts this one"
        );
        Error::not_found(format!("there is no task {id}"), help)
    })
}
