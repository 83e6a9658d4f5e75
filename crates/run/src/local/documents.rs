//! Opening a run: its worktree, and a first commit with the documents that it is held to.

use std::collections::BTreeMap;
use std::fs;

use accord_formats::prd::Prd;
use accord_formats::{Digest, RepoPath};
use accord_project::approval::{self, Move, Target};
use accord_project::decide::Voice;
use accord_project::{Error, Project, Result, bundle};

use super::Local;
use crate::engine::{Goal, Outcome, State};
use crate::worktree::Checkout;

pub(super) fn open(local: &Local<'_>, state: &State) -> Result<Outcome> {
    let (start, home) = (&state.start, &local.home);
    let (checkout, tree) = (Checkout(&start.checkout), Checkout(&start.worktree));
    if state.started_at.len() <= 1 {
        // Nothing has happened in it yet, so whatever a crash left of it can go.
        let _ = fs::remove_dir_all(&start.worktree);
        let folder = start.worktree.to_string_lossy();
        let _ = checkout.git(&["worktree", "remove", "--force", "--force", &folder]);
        checkout.git(&["worktree", "add", "-q", "-B", &start.branch, &folder, &start.base])?;
    }
    let Some(name) = start.goal.document() else {
        return Ok(Outcome::Opened { sources: BTreeMap::new() });
    };
    let found = bundle::find(home, name)?;
    let is_given = matches!(start.goal, Goal::Spec { .. });
    if is_given && crate::start::base_of(home, &found, &start.settings)? != start.base {
        return Err(Error::refused(
            "the spec's base_sha has moved since the run began",
            format!("start a new run: accord run {name}"),
        ));
    }
    // The PRD comes along so that the branch is whole. Only the architect is shown it.
    let documents = found
        .spec
        .iter()
        .map(|spec| &spec.path)
        .chain(&found.task_files)
        .chain(&found.prd)
        .chain(&found.records);
    for path in documents {
        let (Some(text), target) = (home.read(path)?, start.worktree.join(path.as_str())) else {
            continue;
        };
        let copied = target
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&target, text));
        copied.map_err(|error| {
            Error::cannot(
                format!("cannot write {}: {error}", target.display()),
                "mend the cause, then `accord resume`",
            )
        })?;
    }
    let (work, target) = (local.work(state)?, Target { spec: name, ..Target::default() });
    if is_given && approval::show(&work, target)?.overview.state == accord_gate::SpecState::Draft {
        // What is submitted is what the ratchet holds the work to.
        approval::decide(&work, target, Move::Submit, Voice::default())?;
    }
    tree.commit_all(&format!("Bring in the documents of {name}\n\nRun: {}", start.run))?;
    Ok(Outcome::Opened { sources: sources(home, &start.goal)? })
}

/// The digest of each document in the user's checkout that the run rests on. One that is not
/// there is left out: its owner may only have switched branches.
pub(super) fn sources(home: &Project, goal: &Goal) -> Result<BTreeMap<String, Digest>> {
    let mut sources = BTreeMap::new();
    let Some(found) = goal.document().and_then(|name| bundle::find(home, name).ok()) else {
        return Ok(sources);
    };
    let prd_digest = |path: &RepoPath, text: String| Prd::parse(&text.into(), path).digest;
    if let Some(path) = &found.prd {
        sources.extend(home.read(path)?.map(|text| (path.to_string(), prd_digest(path, text))));
    }
    if found.spec.is_some() {
        let shown =
            approval::show(home, Target { spec: found.spec_path.as_str(), ..Target::default() })?;
        sources.insert(found.spec_path.to_string(), shown.overview.digest);
    }
    Ok(sources)
}
