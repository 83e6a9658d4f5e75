//! The spec in a step's worktree: where it is, which criteria are due, and what accord writes in
//! it.

use accord_formats::spec::{Spec, notes};
use accord_formats::{CriterionId, RepoPath};
use accord_gate::{Document, Format, Layout};
use accord_project::Result;

use super::context::Context;
use crate::documents::is_claimed;

impl Context<'_> {
    pub(super) fn layout(&self) -> Result<Layout> {
        Ok(Layout::new([self.project.settings()?.paths]))
    }

    pub(super) fn document<T: Format>(&self, path: &RepoPath) -> Option<Document<T>> {
        Some(Document::new(path, self.read(path)?.into()))
    }

    pub(super) fn document_at<T: Format>(
        &self,
        commit: &str,
        path: &RepoPath,
    ) -> Option<Document<T>> {
        Some(Document::new(path, self.text_at(commit, path)?.into()))
    }

    /// Where the spec is or is to be written. The step's commit decides, so an agent cannot move
    /// it.
    pub(super) fn spec_path(&self) -> Result<Option<RepoPath>> {
        let Some(slug) = self.input.start.goal.spec() else { return Ok(None) };
        let folder = self.project.settings()?.paths.specs;
        let usual = folder.join(&format!("{slug}.md"));
        let files = self.tree.git.files_at(&self.input.commit, folder.as_str())?;
        let mut known: Vec<RepoPath> = files.into_iter().map(RepoPath::listed).collect();
        known.retain(|path| path.is_markdown() && path.stem().eq_ignore_ascii_case(slug.as_str()));
        Ok(Some(known.first().filter(|_| !known.contains(&usual)).cloned().unwrap_or(usual)))
    }

    pub(super) fn spec(&self) -> Result<Option<Document<Spec>>> {
        Ok(self.spec_path()?.and_then(|path| self.document(&path)))
    }

    /// The criteria that are not due: those after the first phase that was open at the base.
    pub(super) fn later_criteria(&self) -> Result<Vec<CriterionId>> {
        let Some(spec) = self.spec()? else { return Ok(Vec::new()) };
        let before = self.document_at::<Spec>(&self.input.start.base, &spec.path);
        let was_claimed =
            |id| before.as_ref().and_then(|old| old.parsed.criterion(id)).is_some_and(is_claimed);
        let open = spec.parsed.criteria.iter().filter(|row| !was_claimed(row.id));
        let due = open.clone().filter_map(|row| row.phase).min();
        Ok(open.filter(|row| row.phase > due).map(|row| row.id).collect())
    }

    /// Takes the one new file in the specs folder for the spec, whatever the architect called it.
    pub(super) fn rename_new_spec(&self) -> Result<()> {
        let Some(own) = self.spec_path()? else { return Ok(()) };
        let layout = self.layout()?;
        let mut changed: Vec<RepoPath> =
            self.tree.changed_files()?.into_iter().map(RepoPath::listed).collect();
        changed.retain(|path| {
            *path == own
                || (layout.is_spec(path) && self.text_at(&self.input.commit, path).is_none())
        });
        match &changed[..] {
            [new] if *new != own => Ok(self.tree.git.rename(new.as_str(), own.as_str())?),
            _ => Ok(()),
        }
    }

    /// Writes into the spec what the run has assumed in a person's place, and `more`.
    pub(super) fn write_assumptions(&self, more: &[String]) -> Result<()> {
        let Some(Document { path, text, .. }) = self.spec()? else { return Ok(()) };
        notes::add_assumptions(&text, &[&self.input.instructions.assumptions[..], more].concat())
            .map_or(Ok(()), |splice| self.project.write(&path, text.spliced(vec![splice]).as_str()))
    }
}
