//! [`GateRequest`]: the one way to get a verdict. It gathers the gate's input from git.

use accord_formats::RepoPath;
use accord_gate::{
    Change, Code, FileKind, Finding, GateInput, Layout, Place, Proof, Report, Selection, Snapshot,
    TestInputs,
};
use accord_git::{Commits, Files, Oid, Repo};
use accord_parallel as parallel;

use super::change::{Base, Head};
use super::ignored::{ignored_documents, ignored_warning};
use super::index_cache::{self, CachedFiles};
use super::receipts::{Ancestry, Receipts};
use super::revert::RevertSearch;
use crate::workspace::policy::{Policy, config_path, read_config};
use crate::{Error, Result};

/// Who asks for the verdict. It decides what the gate may look at besides git's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caller {
    /// A command. It sees receipts and ignored documents.
    Command,
    /// A hook in a user's clone. It sees the same, but searches less to stay fast.
    LocalHook,
    /// The `pre-receive` hook. It sees only git's objects.
    Server,
}

/// A change, and the policy to judge it by.
pub(crate) struct GateRequest<'r> {
    repo: &'r Repo,
    caller: Caller,
    policy: Policy,
    head: Head<'r>,
    base: Base,
    selection: Selection,
    /// The work tree as a tree object, if the caller has had git write it already.
    written: Option<Oid>,
}

/// The gate's report, and what was compared to make it.
pub struct GateResult {
    /// The verdict and its findings.
    pub report: Report,
    /// The commit where the change starts. With `None`, every document was judged.
    pub base: Option<Oid>,
    /// The commit that was judged. `None` for the work tree or the index.
    pub head: Option<Oid>,
    /// The commit that tells what has landed: the base, or else the protected branch's tip.
    pub(crate) landed_at: Option<Oid>,
    /// Other states of the protected branch, such as a local one that is ahead.
    pub(crate) landed: Vec<Oid>,
    /// The name of what the head was compared with. With no `base`, their histories do not meet.
    pub against: Option<String>,
    /// The names of the branches that the change comes from.
    pub branches: Vec<String>,
    /// Whether there is no `base` and the clone is shallow, which may be why.
    pub is_shallow: bool,
}

impl<'r> GateRequest<'r> {
    /// A request to judge the documents that the change from `base` to `head` brings into scope.
    pub(crate) fn new(
        repo: &'r Repo,
        caller: Caller,
        policy: Policy,
        head: Head<'r>,
        base: Base,
    ) -> Self {
        Self { repo, caller, policy, head, base, selection: Selection::InScope, written: None }
    }

    /// Judges `selection` in place of what is in scope.
    pub(crate) fn selecting(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Compares receipts with `tree`, which [`Repo::write_work_tree`] has just given.
    pub(crate) fn with_written_work_tree(self, tree: Oid) -> Self {
        Self { written: Some(tree), ..self }
    }

    /// Fails if there is no merge base and `require_spec` needs one. The other rules can do without,
    /// by judging every document.
    pub(crate) fn require_base(self) -> Result<Self> {
        if let (Some(name), None) = (&self.base.name, self.base.commit)
            && !matches!(self.selection, Selection::Only { .. })
            && !self.policy.config.gate.require_spec.is_empty()
        {
            let help = if self.repo.is_shallow() {
                "this clone is shallow; run `git fetch --unshallow`"
            } else {
                "rebase onto it, or name a commit of this history with --base"
            };
            let message = format!("there is no merge base with {name}, and require_spec needs one");
            return Err(Error::invalid(message, help));
        }
        Ok(self)
    }

    /// The policy that the change is judged by.
    pub(crate) fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The content that is judged.
    pub(crate) fn head(&self) -> &Head<'r> {
        &self.head
    }

    /// What the head is compared with.
    pub(crate) fn base(&self) -> &Base {
        &self.base
    }

    /// The verdict, with test results taken from receipts.
    pub(crate) fn judge(self) -> Result<GateResult> {
        self.judge_by(None)
    }

    /// The verdict on test results that were just produced. Receipts are not read.
    pub(crate) fn judge_with(self, results: &dyn accord_gate::TestRuns) -> Result<GateResult> {
        self.judge_by(Some(Proof::Fresh(results)))
    }

    /// As [`GateRequest::judge`], for a caller that also reads the input that was judged.
    pub(crate) fn judge_and<T>(
        self,
        read: impl FnOnce(&GateInput<'_>, Report) -> Result<T>,
    ) -> Result<T> {
        self.with_input(|input| read(input, accord_gate::judge(input)?))
    }

    fn judge_by(self, proof: Option<Proof<'_>>) -> Result<GateResult> {
        let repo = self.repo;
        let base = self.base.commit;
        let head = self.head.commit;
        let against = self.base.name.clone();
        let branches = self.head.branches.clone();
        let landed = self.base.landed.clone();
        let landed_at = base.or(self.policy.tip);
        let report = self.with_input(|input| {
            Ok(accord_gate::judge(&GateInput { proof: proof.unwrap_or(input.proof), ..*input })?)
        })?;
        log::debug!("verdict: {:?}, with {} findings", report.verdict(), report.findings.len());
        let is_shallow = base.is_none() && repo.is_shallow();
        Ok(GateResult { report, base, head, landed_at, landed, against, branches, is_shallow })
    }

    fn log(&self) {
        log::debug!("head: {} (asked by {:?})", self.head, self.caller);
        log::debug!("base: {}", self.base);
        match (self.policy.tip, self.policy.is_written) {
            (Some(tip), true) => {
                log::debug!("policy: accord.toml of the protected branch at {tip}")
            }
            (Some(tip), false) => {
                log::debug!("policy: the defaults, since {tip} has no accord.toml")
            }
            (None, _) => {
                log::debug!("policy: the defaults, since no protected branch has a commit")
            }
        }
    }

    /// The landed states that the base does not contain. An older one would hide a change that goes
    /// back to it.
    fn landed_after_base(&self) -> Result<Vec<Oid>> {
        let mut landed = Vec::new();
        for &state in &self.base.landed {
            if !self.base.commit.map_or(Ok(false), |base| self.repo.contains(base, state))? {
                log::debug!("files that are the same at {state} have landed already");
                landed.push(state);
            }
        }
        landed.dedup();
        Ok(landed)
    }

    /// Gathers the gate's input, and calls `ask` with it.
    pub(crate) fn with_input<T>(self, ask: impl FnOnce(&GateInput<'_>) -> Result<T>) -> Result<T> {
        self.log();
        let landed_commits = self.landed_after_base()?;
        let Self { repo, caller, head: Head { mut files, commit, tips, branches }, .. } = self;
        let policy = &self.policy.config;
        let proposed = read_config(&files)?.unwrap_or_default();
        let layout = Layout::new([policy.paths.clone(), proposed.paths.clone()]);
        let files_at = |commit| Files::of_commit(repo, commit);
        let mut base = self.base.commit.map(files_at).transpose()?;
        let landed = landed_commits.iter().copied().map(files_at).collect::<Result<Vec<_>, _>>()?;
        let is_scoped = base.is_some() && matches!(self.selection, Selection::InScope);
        let index = || is_scoped.then(|| index_cache::spec_index(repo, &files, &layout));
        let diff = || base.as_ref().map(|base| changed_paths(&files, base, &landed)).transpose();
        let ignored = || ignored_documents(repo, &files, &layout, caller == Caller::Command);
        let (paths, (ignored, index)) = parallel::both(diff, || match caller {
            Caller::Server => (Ok(Vec::new()), index()),
            Caller::LocalHook => (ignored(), index()),
            Caller::Command => parallel::both(ignored, index),
        });
        let paths = paths?.unwrap_or_default();
        let ignored = ignored?;

        let mut setup_findings = Vec::from_iter(self.policy.fallback.clone());
        setup_findings.extend(ignored.first().map(ignored_warning));
        let edits_config = base.is_none() || paths.contains(&config_path());
        if caller == Caller::Command && edits_config && proposed.gate != policy.gate {
            setup_findings.push(pending_policy_note());
        }
        // An ignored index of tasks goes into both ends, so that it does not look newly written.
        let indexes = layout.task_indexes();
        if let Some(base) = &mut base {
            base.add_ignored(ignored.iter().filter(|path| indexes.contains(path)).cloned());
        }
        files.add_ignored(ignored);

        let known: Vec<Oid> = self.base.commit.into_iter().chain(landed_commits).collect();
        let history = Commits::between(repo, &known, if base.is_some() { &tips } else { &[] })?;
        let history = history.with_branches(caller == Caller::Command);
        let trunk = self.policy.tip.map(files_at).transpose()?;
        // With no merge base, what has landed is read from the protected branch's tip.
        let (before, paths) = match (&base, &trunk) {
            (None, Some(trunk)) => (Some(trunk), changed_paths(&files, trunk, &[])?),
            _ => (base.as_ref(), paths),
        };
        let deleted = deleted_documents(&files, &layout, &paths)?;
        let change = before.map(|base| Change {
            base,
            landed: landed.iter().map(|files| files as &dyn Snapshot).collect(),
            paths,
            deleted,
            branches,
            commits: history.summaries(),
            is_committed: commit.is_some(),
            history: &history,
        });
        let head = CachedFiles::new(repo, files, index);
        let revert = RevertSearch {
            repo,
            trunk: self.policy.tip,
            base: self.base.commit,
            head: &head.files,
        };
        let input = GateInput {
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
            setup_findings: &setup_findings,
            find_revert: &|| Ok(revert.find()?),
        };
        let trusted = input.trusted_policy()?;
        let is_commit = commit.is_some();
        let receipts = Receipts::new(
            repo,
            TestInputs::new(trusted.as_ref().unwrap_or(policy), &layout, &head),
            Ancestry { is_commit, tips, known },
            match self.written {
                Some(tree) => Files::of_loose_tree(repo, tree),
                None => (is_commit || caller != Caller::Command).then(|| head.files.split().0),
            },
        );
        let proof =
            if caller == Caller::Server { Proof::Unchecked } else { Proof::Receipts(&receipts) };
        ask(&GateInput { proof, ..input })
    }
}

/// The files of `head` that differ from `base` and from each state in `landed`.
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

/// The specs and task files among `changed` that `head` no longer has.
fn deleted_documents(
    head: &Files<'_>,
    layout: &Layout,
    changed: &[RepoPath],
) -> Result<Vec<RepoPath>> {
    let mut deleted = Vec::new();
    for path in changed {
        if matches!(layout.kind_of(path), FileKind::Spec | FileKind::Task(..)) && !head.has(path)? {
            deleted.push(path.clone());
        }
    }
    Ok(deleted)
}

fn pending_policy_note() -> Finding {
    Finding::new(
        Code::PolicyPending,
        Place::file(&config_path()),
        "this accord.toml is not the protected branch's, so its [gate] settings do not apply yet",
        "they apply once the file is committed there",
    )
}
