//! The spec in the run's worktree: where it is, what of it is due, and what accord writes into it.

use accord_formats::spec::{Criterion, CriterionStatus, Spec, notes};
use accord_formats::{CriterionId, RepoPath};
use accord_gate::{Document, Format, Layout};
use accord_project::Result;

use super::Turn;

impl Turn<'_> {
    pub(super) fn layout(&self) -> Result<Layout> {
        Ok(Layout::new([self.work.settings()?.paths]))
    }

    pub(super) fn document<T: Format>(&self, path: &RepoPath) -> Option<Document<T>> {
        Some(Document::new(path, self.read(path)?.into()))
    }

    pub(super) fn text_at(&self, commit: &str, path: &RepoPath) -> Option<String> {
        Some(self.tree.git(&["cat-file", "blob", &format!("{commit}:{path}")]).ok()? + "\n")
    }

    pub(super) fn document_at<T: Format>(
        &self,
        commit: &str,
        path: &RepoPath,
    ) -> Option<Document<T>> {
        Some(Document::new(path, self.text_at(commit, path)?.into()))
    }

    /// It is looked for in the last commit, so that an agent cannot move it.
    pub(super) fn spec_path(&self) -> Result<Option<RepoPath>> {
        let Some(slug) = self.state.start.goal.spec() else { return Ok(None) };
        let folder = self.work.settings()?.paths.specs;
        let usual = folder.join(&format!("{slug}.md"));
        let list = ["ls-tree", "-rz", "--name-only", &self.state.commit, "--", folder.as_str()];
        let mut known: Vec<RepoPath> =
            self.tree.paths(&list)?.into_iter().map(RepoPath::listed).collect();
        known.retain(|path| path.is_markdown() && path.stem().eq_ignore_ascii_case(slug.as_str()));
        Ok(Some(known.first().filter(|_| !known.contains(&usual)).cloned().unwrap_or(usual)))
    }

    pub(super) fn spec(&self) -> Result<Option<Document<Spec>>> {
        Ok(self.spec_path()?.and_then(|path| self.document(&path)))
    }

    /// The criteria of the phases after the lowest that was open at the base.
    pub(super) fn later(&self) -> Result<Vec<CriterionId>> {
        let Some(spec) = self.spec()? else { return Ok(Vec::new()) };
        let before = self.document_at::<Spec>(&self.state.start.base, &spec.path);
        let was_claimed =
            |id| before.as_ref().and_then(|old| old.parsed.criterion(id)).is_some_and(is_claimed);
        let open = spec.parsed.criteria.iter().filter(|row| !was_claimed(row.id));
        let due = open.clone().filter_map(|row| row.phase).min();
        Ok(open.filter(|row| row.phase > due).map(|row| row.id).collect())
    }

    /// Writes into the spec what the run has assumed in a person's place, and `more`.
    pub(super) fn write_assumptions(&self, more: &[String]) -> Result<()> {
        let Some(Document { path, text, .. }) = self.spec()? else { return Ok(()) };
        notes::add_assumptions(&text, &[&self.state.assumptions(), more].concat())
            .map_or(Ok(()), |splice| self.work.write(&path, text.spliced(vec![splice]).as_str()))
    }
}

pub(crate) fn is_claimed(row: &Criterion) -> bool {
    row.status == Some(CriterionStatus::Implemented) || is_set_aside(row)
}

pub(super) fn is_set_aside(row: &Criterion) -> bool {
    matches!(row.status, Some(CriterionStatus::Waived | CriterionStatus::Deferred))
}
