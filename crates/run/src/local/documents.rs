//! Opening a run: its worktree, and a first commit with the documents that it is held to.

use std::collections::BTreeMap;
use std::fs;

use accord_formats::contract::WishTerms;
use accord_formats::expectations::Expectations;
use accord_formats::prd::Prd;
use accord_formats::task::TaskFile;
use accord_formats::{Digest, RepoPath};
use accord_gate::{Document, SpecState};
use accord_project::decisions::approval::{self, StateChange, Target};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::inspect::bundle::{self, FeatureDocuments};
use accord_project::{Error, ErrorKind, Project, Result};

use super::causes::with_causes;
use super::{Local, recovery};
use crate::engine::{Goal, Outcome, State};
use crate::worktree::{Checkout, commit_work};

pub(super) fn open(local: &Local<'_>, state: &State) -> Result<Outcome> {
    let _lock = recovery::lock_worktrees(local)?;
    let start = &state.start;
    let checkout = Checkout(&start.checkout);
    if !state.has_worked() {
        // Nothing has happened in it yet, so whatever a crash left of it can go.
        let _ = fs::remove_dir_all(&start.worktree);
        let folder = start.worktree.to_string_lossy();
        let _ = checkout.git(&["worktree", "remove", "--force", "--force", &folder]);
        checkout.git(&["worktree", "add", "-q", "-B", &start.branch, &folder, &start.base])?;
    }
    match start.goal.document().map_or(Ok(()), |name| bring_in(local, state, name)) {
        Ok(()) => Ok(Outcome::Opened { sources: sources(&local.home, &start.goal)? }),
        Err(error) if error.kind == ErrorKind::Refused => {
            Ok(Outcome::Failed { reason: format!("{}; {}", with_causes(&error), error.help) })
        }
        Err(error) => Err(error),
    }
}

fn bring_in(local: &Local<'_>, state: &State, name: &str) -> Result<()> {
    let start = &state.start;
    let home = &local.home;
    let work = local.work(state)?;
    let found = bundle::find(home, name)?;
    let is_given = matches!(start.goal, Goal::Spec { .. });
    if is_given && crate::start::base_of(home, &found, &start.settings)? != start.base {
        return Err(Error::refused(
            "the spec's base_sha has moved since the run began",
            format!("start a new run: accord run {name}"),
        ));
    }

    for path in documents_of(&found) {
        let Some(text) = home.read(path)? else { continue };
        // Wishes that ask the same keep the history that the run has given them.
        let is_kept = state.has_worked()
            && has_wishes(path)
            && work
                .read(path)?
                .is_some_and(|own| version_of(path, &own) == version_of(path, &text));
        if !is_kept {
            work.write(path, &text)?;
        }
    }
    let target = Target { spec: name, ..Target::default() };
    if is_given && approval::show(&work, target)?.overview.state == SpecState::Draft {
        // What is submitted is what the ratchet holds the work to.
        let why = format!("taken up by the run {}", start.run);
        approval::decide(
            &work,
            target,
            StateChange::Submit,
            DecisionOptions { why: &why, key: None },
        )?;
    }
    commit_work(&format!("Bring in the documents of {name}"), state).map(drop)
}

/// The PRD comes along so that the branch is whole. Only the architect is shown it.
pub(crate) fn documents_of(bundle: &FeatureDocuments) -> impl Iterator<Item = &RepoPath> {
    let spec = bundle.spec.iter().map(|spec| &spec.path);
    spec.chain(&bundle.task_files).chain(&bundle.prd).chain(&bundle.records)
}

pub(super) fn has_wishes(path: &RepoPath) -> bool {
    matches!(TaskFile::classify(path.file_name()), Some((_, TaskFile::Expectations)))
}

/// A digest of what a source asks for. Layout, frontmatter and statuses leave it as it is.
pub(super) fn version_of(path: &RepoPath, text: &str) -> Digest {
    if !has_wishes(path) {
        return Prd::parse(&text.into(), path).digest;
    }
    let wishes = Document::<Expectations>::new(path, text.into()).parsed.wishes;
    Digest::of(wishes.iter().map(|wish| WishTerms::of(wish).digest().to_string())).cut(16)
}

/// The version of each document in the user's checkout that the run rests on. One that is not
/// there is left out: its owner may only have switched branches.
pub(super) fn sources(home: &Project, goal: &Goal) -> Result<BTreeMap<String, Digest>> {
    let mut sources = BTreeMap::new();
    let Some(found) = goal.document().and_then(|name| bundle::find(home, name).ok()) else {
        return Ok(sources);
    };
    // Once there is a spec, its contract has all that counts of the task.
    let task_files = found.task_files.iter().filter(|_| found.spec.is_none());
    for path in found.prd.iter().chain(task_files) {
        sources.extend(home.read(path)?.map(|text| (path.to_string(), version_of(path, &text))));
    }
    if found.spec.is_some() {
        let target = Target { spec: found.spec_path.as_str(), ..Target::default() };
        sources.insert(found.spec_path.to_string(), approval::show(home, target)?.overview.digest);
    }
    Ok(sources)
}
