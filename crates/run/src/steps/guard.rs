//! Undoing what an agent may not change. No agent records a decision or weakens a document, and
//! some may only read.

use accord_formats::RepoPath;
use accord_formats::config::CONFIG_FILE;
use accord_formats::contract::{Contract, CriterionTerms, WishTerms};
use accord_formats::decision::FOLDER;
use accord_formats::delivery::Role;
use accord_formats::expectations::{Expectations, WishStatus};
use accord_formats::progress::ProgressKey;
use accord_formats::spec::{Spec, edit};
use accord_formats::task::TaskFile;
use accord_gate::{Document, FileKind, Format};
use accord_project::Result;
use accord_project::inspect::bundle;

use super::context::Context;
use crate::documents::has_wishes;
use crate::worktree::ignored::caches_among;

impl Context<'_> {
    /// Has git ignore new build caches, so that they stay out of the run's commits.
    pub(super) fn ignore_caches(&self) -> Result<()> {
        let new = self.tree.git.untracked_files()?;
        let caches = caches_among(&new);
        caches.iter().try_for_each(|folder| self.project.write(&folder.join(".gitignore"), "*\n"))
    }

    /// Undoes the changes that `role` may not make. Returns whether there were any.
    pub(super) fn undo_forbidden_changes(&self, role: Role) -> Result<bool> {
        let own = self.spec_path()?;
        let layout = self.layout()?;
        let is_forbidden = |path: &String| {
            let path = RepoPath::listed(path.as_str());
            let is_own = Some(&path) == own.as_ref();
            match role {
                Role::Reviewer | Role::Planner | Role::Triage => true,
                Role::Architect => !is_own,
                _ if path.is_within(&RepoPath::listed(FOLDER)) => true,
                _ if own.is_none() => false,
                _ if is_own => self.differs(&path, terms_of_spec),
                _ => match layout.kind_of(&path) {
                    FileKind::Task(_, TaskFile::Expectations) => {
                        self.differs(&path, terms_of_wishes)
                    }
                    FileKind::Task(_, TaskFile::Description) => {
                        self.is_edited(&path, ProgressKey::TASK)
                    }
                    FileKind::Plan => self.is_edited(&path, ProgressKey::PRD),
                    FileKind::Task(_, TaskFile::Request) => true,
                    FileKind::Spec | FileKind::Other => path.as_str() == CONFIG_FILE,
                },
            }
        };
        let edited = own.as_ref().and_then(|path| self.document::<Spec>(path));
        let what = format!("what the {role} may not change");
        let forbidden =
            self.tree.undo_step_changes(&what, self.environment.report, is_forbidden)?;
        let edited = edited.filter(|spec| forbidden.iter().any(|it| it == spec.path.as_str()));
        if let (Role::Builder | Role::TestWriter, Some(edited)) = (role, edited) {
            self.keep_progress(&edited)?;
        }
        Ok(!forbidden.is_empty())
    }

    /// The task's files that git ignores, with their text. No commit could bring them back.
    pub(super) fn ignored_task_files(&self) -> Result<Vec<(RepoPath, String)>> {
        let name = self.input.start.goal.document();
        let found = name.and_then(|name| bundle::find(&self.project, name).ok());
        let paths = found.map(|found| found.task_files).unwrap_or_default();
        let paths: Vec<&str> = paths.iter().map(RepoPath::as_str).collect();
        let ignored = self.tree.git.ignored_files_among(&paths)?.into_iter().map(RepoPath::listed);
        Ok(ignored.filter_map(|path| self.read(&path).map(|text| (path, text))).collect())
    }

    /// As [`Context::undo_forbidden_changes`], for ignored files, which `before` has.
    pub(super) fn restore_task_files(
        &self,
        role: Role,
        mut before: Vec<(RepoPath, String)>,
    ) -> Result<bool> {
        before.retain(|(path, old)| {
            let may_claim = matches!(role, Role::Builder | Role::TestWriter) && has_wishes(path);
            if may_claim {
                self.differs_from(&Document::new(path, old.as_str().into()), terms_of_wishes)
            } else {
                self.read(path).is_none_or(|new| {
                    !ProgressKey::TASK.is_only_edit(&old.as_str().into(), &new.into())
                })
            }
        });
        if !before.is_empty() {
            let paths: Vec<String> = before.iter().map(|(path, _)| path.to_string()).collect();
            let what = format!("what the {role} may not change");
            self.report(&self.tree.back_up(&paths, &what)?);
        }
        before.iter().try_for_each(|(path, old)| self.project.write(path, old))?;
        Ok(!before.is_empty())
    }

    /// Whether the step has done more to a document than to say under `key` how far the work is.
    fn is_edited(&self, path: &RepoPath, key: ProgressKey) -> bool {
        let both = self.text_at(&self.input.commit, path).zip(self.read(path));
        both.is_none_or(|(old, new)| !key.is_only_edit(&old.into(), &new.into()))
    }

    /// Whether the step has changed the `terms` of a document that was there before it.
    fn differs<T: Format, U: PartialEq>(&self, path: &RepoPath, terms: fn(&T) -> U) -> bool {
        let old = self.document_at::<T>(&self.input.commit, path);
        old.is_some_and(|old| self.differs_from(&old, terms))
    }

    fn differs_from<T: Format, U: PartialEq>(&self, old: &Document<T>, terms: fn(&T) -> U) -> bool {
        self.document::<T>(&old.path).is_none_or(|new| {
            terms(&new.parsed) != terms(&old.parsed) || (new.is_malformed() && !old.is_malformed())
        })
    }

    /// Carries status and evidence over from `edited`, for each criterion that it left as it was.
    fn keep_progress(&self, edited: &Document<Spec>) -> Result<()> {
        let Some(Document { path, text, parsed }) = self.document::<Spec>(&edited.path) else {
            return Ok(());
        };
        let mut splices = Vec::new();
        for row in &parsed.criteria {
            let same = (edited.parsed.criterion(row.id)).filter(|new| {
                CriterionTerms::of(&edited.parsed, new) == CriterionTerms::of(&parsed, row)
            });
            let Some(new) = same else { continue };
            splices.extend(new.status.and_then(|status| edit::set_status(&text, row, status)));
            splices.extend(edit::set_evidence(&text, row, &new.evidence));
        }
        self.project.write(&path, text.spliced(splices).as_str())
    }
}

/// The contract, and all else in a spec that says how the work is judged.
fn terms_of_spec(spec: &Spec) -> impl PartialEq + use<> {
    let guards: Vec<bool> = spec.scenarios.iter().map(|scenario| scenario.is_guard).collect();
    let sources = (spec.task.clone(), spec.prd.clone(), spec.prd_digest.clone());
    (Contract::of(spec, &[], None).digest(), guards, spec.routing.clone(), sources)
}

/// What is wished for, and what excuses it.
fn terms_of_wishes(file: &Expectations) -> impl PartialEq + use<> {
    let terms = file.wishes.iter().map(|wish| {
        let is_retired = matches!(wish.status, WishStatus::NotApplicable | WishStatus::Deleted);
        (WishTerms::of(wish).digest(), wish.override_.as_ref().map(ToString::to_string), is_retired)
    });
    terms.collect::<Vec<_>>()
}
