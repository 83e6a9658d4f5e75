//! One spec as the gate sees it, in the work tree or on a branch, and what is to be written there.

use accord_formats::contract::Contract;
use accord_formats::decision::DecisionKind;
use accord_formats::spec::Spec;
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, record};
use accord_gate::{
    Content, Decisions, Document, FormerNames, GateInput, ReadError, Snapshot, find_criterion,
};
use accord_git::{Branch, Oid, Repo};
use serde::Serialize;

use super::{Superseded, Target};
use crate::decisions::decide::{self, DecisionOptions};
use crate::judge::range::Range;
use crate::judge::request::GateRequest;
use crate::workspace::lookup;
use crate::{Error, Project, Result};

/// Fewer digits of a digest could fit another contract by design.
const MIN_DIGITS: usize = 12;

pub(super) struct SpecTransaction<'a> {
    pub(super) project: &'a Project,
    pub(super) case: &'a GateInput<'a>,
    /// The commit that is checked out, or the branch's tip.
    pub(super) tip: Option<Oid>,
    pub(super) document: Document<Spec>,
    pub(super) contract: Contract,
    /// The expectations file of its task.
    pub(super) wishes: Option<RepoPath>,
    /// Those that count.
    pub(super) decisions: Decisions,
    /// Its binding rules before anything was decided here, which may be from a former name.
    pub(super) earlier_rules: Vec<String>,
    pub(super) superseded: Vec<Superseded>,
    /// The files to create.
    pub(super) new: Vec<(RepoPath, String)>,
    pub(super) is_edited: bool,
    /// The slug, and the flag that finds it again.
    pub(super) arguments: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Written {
    /// Empty if there was nothing to do.
    pub files: Vec<RepoPath>,
    /// `None` if the files are in the work tree, and yet to be committed.
    pub commit: Option<NewCommit>,
}

#[derive(Debug, Serialize)]
pub struct NewCommit {
    pub id: String,
    pub branch: String,
}

pub(super) fn read<T>(
    project: &Project,
    target: Target<'_>,
    ask: impl FnOnce(&mut SpecTransaction<'_>) -> Result<T>,
) -> Result<T> {
    let branch = target.branch.map(|name| branch_meant(&project.repo, name)).transpose()?;
    let revision = branch.map(Branch::full_name);
    let request =
        GateRequest::for_range(project, &Range { base: None, head: revision.as_deref() })?;
    let tip = request.head().tips().first().copied();
    request.with_input(|case| {
        let document = lookup::open_spec(case.layout, case.head, target.spec)?;
        let flag = branch.map(|branch| format!(" --branch {}", branch.name)).unwrap_or_default();
        let task = document.parsed.task.as_ref().map(|id| case.layout.find_task(case.head, id));
        let decisions = case.decisions(&document.subject())?;
        let mut superseded = Vec::new();
        if !document.parsed.supersedes.is_empty() {
            let index = case.head.spec_index(case.layout)?;
            for criterion in document.parsed.supersedes.iter().cloned() {
                let row = find_criterion(case.head, &index, &criterion)?;
                superseded
                    .push(Superseded { criterion, requirement: row.map(|it| it.requirement) });
            }
        }
        let mut desk = SpecTransaction {
            wishes: task.transpose()?.flatten().map(|task| task.file(TaskFile::Expectations)),
            project,
            case,
            tip,
            contract: case.contract(&document, &decisions)?,
            earlier_rules: FormerNames::default().binding_rules(case, &document, &decisions)?,
            decisions,
            superseded,
            arguments: format!("{}{flag}", document.slug()),
            document,
            new: Vec::new(),
            is_edited: false,
        };
        target.digest.map_or(Ok(()), |expected| desk.require_digest(expected))?;
        ask(&mut desk)
    })
}

/// As [`read`], and then writes what `act` has left on the desk. `verb` starts a commit's subject.
pub(super) fn write<T>(
    project: &Project,
    target: Target<'_>,
    verb: &str,
    act: impl FnOnce(&mut SpecTransaction<'_>) -> Result<T>,
) -> Result<(T, Written)> {
    let repo = &project.repo;
    let editor = target.branch.is_none().then(|| project.editor()).transpose()?;
    read(project, target, |desk| {
        let answer = act(desk)?;
        let path = &desk.document.path;
        let text = desk.document.text.as_str();
        let mut files = desk.new.clone();
        files.extend(desk.is_edited.then(|| (path.clone(), text.to_owned())));
        let mut written =
            Written { files: files.iter().map(|(path, _)| path.clone()).collect(), commit: None };
        if let Some(editor) = &editor {
            editor.require_creatable(&desk.new)?;
            editor.write_together(&files)?;
        } else if let (Some(name), Some(tip), false) = (target.branch, desk.tip, files.is_empty()) {
            let branch = branch_meant(repo, name)?;
            let subject = format!("{verb} {}", desk.document.slug());
            let id = repo.commit_files(tip, &files, &format!("{subject}\n"))?;
            repo.advance(branch, id, &subject)?;
            written.commit = Some(NewCommit { id: id.to_string(), branch: branch.name.clone() });
        }
        Ok((answer, written))
    })
}

/// The branch to read: a local one, or a remote's that the local one is behind or lacks.
fn branch_meant<'r>(repo: &'r Repo, name: &str) -> Result<&'r Branch> {
    let namesakes: Vec<&Branch> =
        repo.branches()?.iter().filter(|branch| branch.name == name).collect();
    let branch = match (repo.branch_named(name)?, &namesakes[..]) {
        (Some(branch), _) | (None, &[branch]) => branch,
        (None, []) => {
            let help = "run `git fetch` if it is on a remote; `git branch --all` lists them";
            return Err(Error::cannot(format!("there is no branch `{name}`"), help));
        }
        (None, several) => {
            let labels: Vec<String> = several.iter().map(|branch| branch.label()).collect();
            let help = format!("name one of: {}", labels.join(", "));
            return Err(Error::cannot(format!("several remotes have `{name}`"), help));
        }
    };
    match repo.local_branch(&branch.name)? {
        Some(local) if repo.contains(local.tip, branch.tip)? => Ok(local),
        Some(local) if !repo.contains(branch.tip, local.tip)? => Err(Error::cannot(
            format!("{} and {} have diverged", local.name, branch.label()),
            format!("merge them, or decide on your own with `--branch {}`", local.name),
        )),
        _ => Ok(branch),
    }
}

impl SpecTransaction<'_> {
    /// Makes a decision on the contract as it is on the desk.
    pub(super) fn record(&mut self, act: DecisionKind, voice: DecisionOptions<'_>) -> Result<()> {
        let subject = self.document.subject();
        let digest = self.contract.digest();
        let decision = decide::make(self.project, &*self, subject, act, digest, voice)?;
        self.new.push((decision.path(), record::write(&decision)));
        self.decisions.records.push((decision.path(), decision));
        Ok(())
    }

    pub(super) fn binding_rules(&self) -> Vec<String> {
        let own = self.decisions.binding_rules();
        if own.is_empty() { self.earlier_rules.clone() } else { own }
    }

    /// The command that takes `step` on this spec.
    pub(super) fn command(&self, step: &str) -> String {
        format!("accord spec {step} {}", self.arguments)
    }

    fn require_digest(&self, expected: &str) -> Result<()> {
        let expected = expected.trim().to_ascii_lowercase();
        let show = self.command("show");
        if expected.len() < MIN_DIGITS {
            let message = format!("a digest has at least {MIN_DIGITS} digits");
            return Err(Error::cannot(message, format!("take it from: {show}")));
        }
        if self.contract.digest().as_str().starts_with(&expected) {
            return Ok(());
        }
        let message = format!("{} has changed since it was read", self.document.slug());
        Err(Error::refused(message, format!("read it again: {show}")))
    }
}

/// The files as they will be, so that a second decision follows the first.
impl Snapshot for SpecTransaction<'_> {
    fn read(&self, path: &RepoPath, limit: u64) -> Result<Option<Content>, ReadError> {
        match self.new.iter().find(|(new, _)| new == path) {
            Some((_, text)) => Ok(Some(Content::Bytes(text.clone().into_bytes()))),
            None => self.case.head.read(path, limit),
        }
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>, ReadError> {
        let mut paths = self.case.head.list(folder)?;
        let new = self.new.iter().map(|(path, _)| path);
        paths.extend(new.filter(|path| path.is_within(folder)).cloned());
        paths.sort();
        Ok(paths)
    }
}
