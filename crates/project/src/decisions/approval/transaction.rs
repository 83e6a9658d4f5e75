//! [`SpecTransaction`]: reads one spec as the gate sees it, collects new decisions on it, and
//! writes them to the work tree or commits them to a branch.

use accord_formats::contract::Contract;
use accord_formats::decision::DecisionKind;
use accord_formats::spec::Spec;
use accord_formats::task::TaskFile;
use accord_formats::{CriterionRef, RepoPath, record};
use accord_gate::{
    Content, Decisions, Document, FormerNames, GateInput, ReadError, Snapshot, find_criterion,
};
use accord_git::{Branch, Oid, Repo};
use serde::Serialize;

use crate::decisions::decide::{self, DecisionOptions};
use crate::judge::range::Range;
use crate::judge::request::GateRequest;
use crate::workspace::lookup;
use crate::{Error, Project, Result};

/// The shortest digest that is accepted. With fewer digits, someone could craft another contract
/// that fits.
const MIN_DIGITS: usize = 12;

/// Which spec is meant, and where.
#[derive(Clone, Copy, Default)]
pub struct Target<'a> {
    /// Its slug, its path, or its task's ID.
    pub spec: &'a str,
    /// The branch to read from and commit to. By default the work tree is edited, and nothing is
    /// committed.
    pub branch: Option<&'a str>,
    /// The digest of the contract that the person read, or its first digits. Any other contract is
    /// refused.
    pub digest: Option<&'a str>,
}

/// A criterion of another spec that this one replaces.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Superseded {
    /// Its spec and ID.
    pub criterion: CriterionRef,
    /// Its text. `None` if no spec has it.
    pub requirement: Option<String>,
}

impl std::fmt::Display for Superseded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.criterion, self.requirement.as_deref().unwrap_or("no spec has it"))
    }
}

/// A spec with its decisions, and the files that are yet to be written for it.
pub(super) struct SpecTransaction<'a> {
    pub(super) project: &'a Project,
    pub(super) input: &'a GateInput<'a>,
    /// The commit that is checked out, or the branch's tip.
    pub(super) tip: Option<Oid>,
    pub(super) document: Document<Spec>,
    pub(super) contract: Contract,
    /// The expectations file of its task.
    pub(super) wishes: Option<RepoPath>,
    /// The decisions on it that the gate counts.
    pub(super) decisions: Decisions,
    /// Its binding rules from before this transaction. They may be recorded under a former name.
    pub(super) earlier_rules: Vec<String>,
    pub(super) superseded: Vec<Superseded>,
    /// The files to create.
    pub(super) new_files: Vec<(RepoPath, String)>,
    /// Whether `document` has changed and must be written.
    pub(super) is_edited: bool,
    /// The arguments that name this spec on a command line.
    pub(super) arguments: String,
}

/// What a decision on a spec wrote.
#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
pub struct Written {
    /// The files. Empty if there was nothing to do.
    pub files: Vec<RepoPath>,
    /// The commit that has them. `None` if they are in the work tree, and yet to be committed.
    pub commit: Option<NewCommit>,
}

/// A commit that accord made.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct NewCommit {
    /// Its ID.
    pub id: String,
    /// The branch that now points to it.
    pub branch: String,
}

/// Opens the spec that `target` names, and calls `ask` with it. Nothing is written.
pub(super) fn read<T>(
    project: &Project,
    target: Target<'_>,
    ask: impl FnOnce(&mut SpecTransaction<'_>) -> Result<T>,
) -> Result<T> {
    let branch = target.branch.map(|name| find_branch(&project.repo, name)).transpose()?;
    let revision = branch.map(Branch::full_name);
    let request =
        GateRequest::for_range(project, &Range { base: None, head: revision.as_deref() })?;
    let tip = request.head().tips().first().copied();
    request.with_input(|input| {
        let document = lookup::open_spec(input.layout, input.head, target.spec)?;
        let flag = branch.map(|branch| format!(" --branch {}", branch.name)).unwrap_or_default();
        let task = document.parsed.task.as_ref().map(|id| input.layout.find_task(input.head, id));
        let decisions = input.decisions(&document.subject())?;
        let mut superseded = Vec::new();
        if !document.parsed.supersedes.is_empty() {
            let index = input.head.spec_index(input.layout)?;
            for criterion in document.parsed.supersedes.iter().cloned() {
                let row = find_criterion(input.head, &index, &criterion)?;
                superseded
                    .push(Superseded { criterion, requirement: row.map(|it| it.requirement) });
            }
        }
        let mut spec = SpecTransaction {
            wishes: task.transpose()?.flatten().map(|task| task.file(TaskFile::Expectations)),
            project,
            input,
            tip,
            contract: input.contract(&document, &decisions)?,
            earlier_rules: FormerNames::default().binding_rules(input, &document, &decisions)?,
            decisions,
            superseded,
            arguments: format!("{}{flag}", document.slug()),
            document,
            new_files: Vec::new(),
            is_edited: false,
        };
        target.digest.map_or(Ok(()), |expected| spec.require_digest(expected))?;
        ask(&mut spec)
    })
}

/// As [`read`], and then writes what `action` has recorded. `verb` starts the commit's subject.
pub(super) fn write<T>(
    project: &Project,
    target: Target<'_>,
    verb: &str,
    action: impl FnOnce(&mut SpecTransaction<'_>) -> Result<T>,
) -> Result<(T, Written)> {
    let repo = &project.repo;
    let editor = target.branch.is_none().then(|| project.editor()).transpose()?;
    read(project, target, |spec| {
        let answer = action(spec)?;
        let path = &spec.document.path;
        let text = spec.document.text.as_str();
        let mut files = spec.new_files.clone();
        files.extend(spec.is_edited.then(|| (path.clone(), text.to_owned())));
        let mut written =
            Written { files: files.iter().map(|(path, _)| path.clone()).collect(), commit: None };
        if let Some(editor) = &editor {
            editor.require_creatable(&spec.new_files)?;
            editor.write_together(&files)?;
        } else if let (Some(name), Some(tip), false) = (target.branch, spec.tip, files.is_empty()) {
            let branch = find_branch(repo, name)?;
            let subject = format!("{verb} {}", spec.document.slug());
            let id = repo.commit_files(tip, &files, &format!("{subject}\n"))?;
            repo.advance(branch, id, &subject)?;
            log::debug!("committed {} files to {} as {id}", files.len(), branch.name);
            written.commit = Some(NewCommit { id: id.to_string(), branch: branch.name.clone() });
        }
        Ok((answer, written))
    })
}

/// The branch to read: the local one, unless it is missing or behind the remote's.
fn find_branch<'r>(repo: &'r Repo, name: &str) -> Result<&'r Branch> {
    let namesakes: Vec<&Branch> =
        repo.branches()?.iter().filter(|branch| branch.name == name).collect();
    let branch = match (repo.branch_named(name)?, &namesakes[..]) {
        (Some(branch), _) | (None, &[branch]) => branch,
        (None, []) => {
            let help = "run `git fetch` if it is on a remote; `git branch --all` lists them";
            return Err(Error::not_found(format!("there is no branch `{name}`"), help));
        }
        (None, several) => {
            let labels: Vec<String> = several.iter().map(|branch| branch.label()).collect();
            let help = format!("name one of: {}", labels.join(", "));
            return Err(Error::invalid(format!("several remotes have `{name}`"), help));
        }
    };
    match repo.local_branch(&branch.name)? {
        Some(local) if repo.contains(local.tip, branch.tip)? => Ok(local),
        Some(local) if !repo.contains(branch.tip, local.tip)? => Err(Error::invalid(
            format!("{} and {} have diverged", local.name, branch.label()),
            format!("merge them, or decide on your own with `--branch {}`", local.name),
        )),
        _ => Ok(branch),
    }
}

impl SpecTransaction<'_> {
    /// Adds a decision on the current contract.
    pub(super) fn record(
        &mut self,
        kind: DecisionKind,
        options: DecisionOptions<'_>,
    ) -> Result<()> {
        let subject = self.document.subject();
        let digest = self.contract.digest();
        let decision = decide::create(self.project, &*self, subject, kind, digest, options)?;
        self.new_files.push((decision.path(), record::write(&decision)));
        self.decisions.records.push((decision.path(), decision));
        Ok(())
    }

    /// The comments of its approvals, under this name or else a former one.
    pub(super) fn binding_rules(&self) -> Vec<String> {
        let own = self.decisions.binding_rules();
        if own.is_empty() { self.earlier_rules.clone() } else { own }
    }

    /// The command that takes `step` on this spec.
    pub(super) fn command(&self, step: &str) -> String {
        format!("accord spec {step} {}", self.arguments)
    }

    /// Fails unless the contract is the one that the person read.
    fn require_digest(&self, expected: &str) -> Result<()> {
        let expected = expected.trim().to_ascii_lowercase();
        let show = self.command("show");
        if expected.len() < MIN_DIGITS {
            let message = format!("a digest has at least {MIN_DIGITS} digits");
            return Err(Error::invalid(message, format!("take it from: {show}")));
        }
        if self.contract.digest().as_str().starts_with(&expected) {
            return Ok(());
        }
        let message = format!("{} has changed since it was read", self.document.slug());
        Err(Error::refused(message, format!("read it again: {show}")))
    }
}

/// Includes the files that are yet to be written, so that a second decision is numbered after the
/// first.
impl Snapshot for SpecTransaction<'_> {
    fn read(&self, path: &RepoPath, limit: u64) -> Result<Option<Content>, ReadError> {
        match self.new_files.iter().find(|(new, _)| new == path) {
            Some((_, text)) => Ok(Some(Content::Bytes(text.clone().into_bytes()))),
            None => self.input.head.read(path, limit),
        }
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>, ReadError> {
        let mut paths = self.input.head.list(folder)?;
        let new = self.new_files.iter().map(|(path, _)| path);
        paths.extend(new.filter(|path| path.is_within(folder)).cloned());
        paths.sort();
        Ok(paths)
    }
}
