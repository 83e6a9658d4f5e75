//! Puts a change before the gate. The command and the hooks differ only in how they find it.

use accord_formats::RepoPath;
use accord_gate::{
    Change, Code, Content, FileKind, Finding, GateInput, Layout, Place, Proof, ReadError, Report,
    Selection, Snapshot, TestInputs,
};
use accord_git::{Commits, Files, Oid, Repo};
use accord_parallel as parallel;

use crate::Result;
use crate::judge::revert::RevertSearch;
use crate::prove::Receipts;
use crate::prove::landings::Head;
use crate::workspace::cache::{self, Cached};
use crate::workspace::policy::{Policy, config_path, read_config};

/// Where the gate runs, which decides what it may look at besides git's objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caller {
    Command,
    LocalHook,
    Server,
}

pub(crate) struct GateRequest<'r> {
    pub(crate) venue: Caller,
    pub(crate) policy: Policy,
    pub(crate) head: Files<'r>,
    /// `None` for the work tree or the index.
    pub(crate) head_commit: Option<Oid>,
    /// The commits that the head is made from.
    pub(crate) tips: Vec<Oid>,
    pub(crate) base: Option<Oid>,
    /// Other states of the protected branch, whose content is no part of the change.
    pub(crate) landed: Vec<Oid>,
    /// The branches that the change comes from.
    pub(crate) branches: Vec<String>,
    /// What the base is called, or would be if the histories met.
    pub(crate) against: Option<String>,
    pub(crate) selection: Selection,
}

pub struct GateResult {
    pub report: Report,
    pub base: Option<Oid>,
    pub head: Option<Oid>,
    /// The commit that tells what has landed: the base, or else the protected branch's tip.
    pub(crate) landed_at: Option<Oid>,
    /// What the head was compared with. With no `base`, their histories do not meet.
    pub against: Option<String>,
    pub is_shallow: bool,
}

impl<'r> GateRequest<'r> {
    pub(crate) fn judge(self, repo: &'r Repo) -> Result<GateResult> {
        self.judge_by(repo, None)
    }

    /// With `fresh` results, receipts are not looked at.
    pub(crate) fn judge_by(self, repo: &'r Repo, fresh: Option<Proof<'_>>) -> Result<GateResult> {
        let base = self.base;
        let head = self.head_commit;
        let against = self.against.clone();
        let landed_at = base.or(self.policy.tip);
        let report = self.with_case(repo, |case| {
            Ok(accord_gate::judge(&GateInput { proof: fresh.unwrap_or(case.proof), ..*case })?)
        })?;
        let is_shallow = base.is_none() && repo.is_shallow();
        Ok(GateResult { report, base, head, landed_at, against, is_shallow })
    }

    /// Gathers the gate's input, and calls `ask` with it.
    pub(crate) fn with_case<T>(
        mut self,
        repo: &'r Repo,
        ask: impl FnOnce(&GateInput<'_>) -> Result<T>,
    ) -> Result<T> {
        let policy = &self.policy.config;
        let proposed = read_config(&self.head)?.unwrap_or_default();
        let layout = Layout::new([policy.paths.clone(), proposed.paths.clone()]);
        // A state from before the base would hide a change that goes back to it.
        for commit in std::mem::take(&mut self.landed) {
            let is_past = self.base.map_or(Ok(false), |base| repo.contains(base, commit))?;
            self.landed.extend((!is_past).then_some(commit));
        }
        self.landed.dedup();
        let mut base = self.base.map(|commit| Files::of_commit(repo, commit)).transpose()?;
        let landed = self
            .landed
            .iter()
            .map(|commit| Files::of_commit(repo, *commit))
            .collect::<Result<Vec<_>, _>>()?;
        let is_scoped = base.is_some() && matches!(self.selection, Selection::InScope);
        let (paths, (ignored, index)) = parallel::both(
            || base.as_ref().map(|base| changed_paths(&self.head, base, &landed)).transpose(),
            || {
                let ignored = self.ignored_documents(repo, &layout);
                (ignored, is_scoped.then(|| cache::index_of(repo, &self.head, &layout)))
            },
        );
        let paths = paths?.unwrap_or_default();
        let ignored = ignored?;

        let mut notes: Vec<Finding> = self.policy.fallback.iter().cloned().collect();
        notes.extend(ignored.first().map(ignored_warning));
        let indexes = layout.task_indexes();
        base.iter_mut().for_each(|base| {
            base.overlay(ignored.iter().filter(|path| indexes.contains(path)).cloned())
        });
        self.head.overlay(ignored);
        if self.venue == Caller::Command
            && proposed.gate != policy.gate
            && (base.is_none() || paths.contains(&config_path()))
        {
            notes.push(Finding::new(
                Code::PolicyPending,
                Place::file(&config_path()),
                "this accord.toml is not the protected branch's, so its [gate] settings do not \
                 apply yet",
                "they apply once the file is committed there",
            ));
        }

        let known: Vec<Oid> = self.base.iter().chain(&self.landed).copied().collect();
        let history =
            Commits::between(repo, &known, if base.is_some() { &self.tips } else { &[] })?;
        let trunk = self.policy.tip.map(|tip| Files::of_commit(repo, tip)).transpose()?;
        let (before, paths) = match (&base, &trunk) {
            (None, Some(trunk)) => (Some(trunk), changed_paths(&self.head, trunk, &[])?),
            _ => (base.as_ref(), paths),
        };
        let mut deleted = Vec::new();
        for path in
            paths.iter().filter(|it| matches!(layout.role(it), FileKind::Spec | FileKind::Task(..)))
        {
            deleted.extend((!self.head.has(path)?).then(|| path.clone()));
        }
        let change = before.map(|base| Change {
            base,
            landed: landed.iter().map(|files| files as &dyn Snapshot).collect(),
            paths,
            deleted,
            branches: self.branches,
            commits: history.summaries(),
            is_committed: self.head_commit.is_some(),
            history: &history,
        });
        let head = Cached::new(repo, self.head, index);
        let revert =
            RevertSearch { repo, trunk: self.policy.tip, base: self.base, head: &head.files };
        let case = GateInput {
            policy,
            written_policy: policy,
            proposed: &proposed,
            trunk: trunk.as_ref().map(|files| files as &dyn Snapshot),
            proof: Proof::Unchecked,
            layout: &layout,
            head: &head,
            change: change.as_ref().filter(|_| base.is_some()),
            since_trunk: change.as_ref().filter(|_| base.is_none()),
            selection: &self.selection,
            setup_findings: &notes,
            find_revert: &|| revert.find().map_err(|error| ReadError::new(error.message)),
        };
        let trusted = case.trusted_policy()?;
        let is_commit = self.head_commit.is_some();
        let receipts = Receipts::new(
            repo,
            TestInputs::new(trusted.as_ref().unwrap_or(policy), &layout, &head),
            Head { is_commit, tips: self.tips, known },
            (is_commit || self.venue != Caller::Command).then(|| head.files.split().0),
        );
        let proof = match case.proof {
            Proof::Unchecked if self.venue != Caller::Server => Proof::Receipts(&receipts),
            given => given,
        };
        ask(&GateInput { proof, ..case })
    }

    /// Documents that git ignores, which local runs read from disk.
    fn ignored_documents(&self, repo: &Repo, layout: &Layout) -> Result<Vec<RepoPath>> {
        let Some(top) = repo.work_tree().filter(|_| self.venue != Caller::Server) else {
            return Ok(Vec::new());
        };
        let mut rules = match self.head.read(&RepoPath::listed(".gitignore"), 1 << 20)? {
            Some(Content::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
            _ => String::new(),
        };
        rules.push_str(&repo.private_ignore_rules());
        let indexes = layout.task_indexes();
        let mut asked = Vec::new();
        for folder in [layout.task_folders(), layout.spec_folders(), layout.plan_folders()].concat()
        {
            // Looking walks the folder, so a hook looks only where there is a reason to.
            let has_reason = self.venue == Caller::Command
                || self.head.folder_id(folder)?.is_none()
                || folder.parts().any(|part| rules.contains(part));
            asked.extend((has_reason && top.join(folder.as_str()).is_dir()).then_some(folder));
        }
        let mut may_have_some = false;
        for index in indexes.iter().filter(|_| !asked.is_empty()) {
            may_have_some |=
                top.join(index.as_str()).symlink_metadata().is_ok() && !self.head.has(index)?;
        }
        for folder in &asked {
            may_have_some = may_have_some || self.head.may_lack_some_on_disk(folder)?;
        }
        if !may_have_some {
            return Ok(Vec::new());
        }
        let mut ignored = Vec::new();
        for path in repo.ignored_files(&[asked, indexes.iter().collect()].concat())? {
            ignored.extend((layout.is_document(&path) && !self.head.has(&path)?).then_some(path));
        }
        Ok(ignored)
    }
}

fn changed_paths(
    head: &Files<'_>,
    base: &Files<'_>,
    landed: &[Files<'_>],
) -> Result<Vec<RepoPath>> {
    let mut paths = Vec::new();
    'paths: for path in head.changed_from(base)? {
        for other in landed {
            if head.same_at(other, &path)? {
                continue 'paths;
            }
        }
        paths.push(path);
    }
    Ok(paths)
}

fn ignored_warning(example: &RepoPath) -> Finding {
    Finding::new(
        Code::IgnoredDocuments,
        Place::file(example),
        format!(
            "git ignores {}/, so its documents were read from disk; CI cannot see them",
            example.parent()
        ),
        "take the folder out of .gitignore and commit it; until then a task is judged only if the \
         branch name, a trailer or a spec names it",
    )
}
