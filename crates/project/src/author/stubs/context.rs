//! What is known about the project and the spec when a place for stubs is chosen.

use std::path::{Component, Path};

use accord_formats::spec::{Evidence, Spec};
use accord_formats::{RepoPath, Text};
use accord_gate::{Document, Place, Snapshot, read_text};

use super::words;
use crate::workspace::editor::Editor;
use crate::{Error, Project, Result};

/// The files, folders and options that say where stubs belong.
pub(super) struct Context<'a> {
    pub(super) editor: &'a Editor,
    /// Every file that git does not ignore.
    pub(super) files: Vec<RepoPath>,
    /// The files that the spec expects to be touched, and then those that it cites.
    pub(super) named: Vec<RepoPath>,
    /// Where the command was run.
    pub(super) folder: RepoPath,
    /// The value of `--out`.
    pub(super) out: Option<RepoPath>,
    /// The value of `--package`.
    pub(super) package: Option<&'a str>,
    /// The spec's slug, with underscores between its words.
    pub(super) stem: String,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        project: &Project,
        editor: &'a Editor,
        spec: &Document<Spec>,
        out: Option<&Path>,
        package: Option<&'a str>,
    ) -> Result<Self> {
        let cited = spec.parsed.criteria.iter().flat_map(|row| &row.evidence);
        let named = spec.parsed.files.iter().chain(cited.filter_map(Evidence::path));
        let mut files = editor.disk.list(&RepoPath::default())?;
        files.retain(|path| !path.parts().any(|part| matches!(part, "node_modules" | ".venv")));
        Ok(Self {
            editor,
            files,
            named: named.cloned().collect(),
            folder: project.path_of(".").unwrap_or_default(),
            out: out.map(|typed| new_file(project, typed)).transpose()?,
            package,
            stem: words::snake(spec.path.stem()).unwrap_or_else(|| "spec".into()),
        })
    }

    pub(super) fn read(&self, path: &RepoPath) -> Result<Option<Text>> {
        read_text(&self.editor.disk, path)?.transpose().map_err(|fault| {
            Error::invalid(fault.problem.message, fault.problem.help).at(Place::file(path))
        })
    }

    pub(super) fn has(&self, path: &RepoPath) -> bool {
        self.files.binary_search(path).is_ok()
    }
}

/// The path that the user typed, for a file that need not exist yet.
fn new_file(project: &Project, typed: &Path) -> Result<RepoPath> {
    let resolved = typed.ancestors().skip(1).find_map(|folder| {
        let rest = typed.strip_prefix(folder).ok()?;
        let stays = rest.components().all(|part| matches!(part, Component::Normal(_)));
        project.path_of(folder).filter(|_| stays)?.resolve(rest.to_str()?)
    });
    resolved.ok_or_else(|| {
        let message = format!("{} is not a file inside the repository", typed.display());
        Error::invalid(message, "give `--out` a path in the work tree")
    })
}
