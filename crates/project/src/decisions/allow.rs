//! `allow`: a person allows the edits in one file that weaken a spec, wish or setting.

use std::collections::BTreeSet;
use std::path::Path;

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_gate::{Remedy, Selection, Snapshot, content_digest};

use crate::decisions::decide::{self, DecisionOptions};
use crate::judge::gate;
use crate::workspace::policy::config_path;
use crate::{Error, Project, Result};

/// What `allow` did.
pub struct Allowed {
    /// The file that was meant.
    pub path: RepoPath,
    /// A sentence for each edit that was allowed.
    pub things: Vec<String>,
    /// The new decision. `None` if there was nothing to allow.
    pub decision: Option<Decision>,
    /// The other files in which there is something to allow.
    pub elsewhere: BTreeSet<RepoPath>,
}

/// Allows what the gate now refuses in the file `typed`, as that file is now.
pub fn allow(project: &Project, typed: &Path, options: DecisionOptions<'_>) -> Result<Allowed> {
    options.require_reason()?;
    let editor = project.editor()?;
    let report = gate::judge(project, &gate::Range::default(), Selection::InScope)?.report;
    let refused: BTreeSet<RepoPath> =
        report.allowable.iter().map(|(finding, _)| finding.place.path.clone()).collect();
    let candidates = candidate_paths(project, typed)?;
    let mut path = candidates.iter().find(|path| refused.contains(path));
    for other in &candidates {
        path = path.or(editor.disk.has(other)?.then_some(other));
    }
    let Some(path) = path.cloned() else {
        let is_document = report.findings.iter().any(|finding| {
            finding.code.remedy() == Remedy::Retire && candidates.contains(&finding.place.path)
        });
        let help = if is_document {
            "a deleted spec or task takes `accord retire SLUG|ID --reason \"…\"`"
        } else {
            "give a path that `accord gate` names"
        };
        let message =
            format!("there is nothing to allow: {} is no file of this work tree", typed.display());
        return Err(Error::not_found(message, help));
    };
    let own = report.allowable.iter().filter(|(finding, _)| finding.place.path == path);
    let (mut things, breaches): (Vec<_>, Vec<_>) =
        own.map(|(finding, digest)| (finding.message.clone(), digest.clone())).unzip();
    if path == config_path() && editor.disk.has(&path)? {
        things.extend(new_commands(&report.policy, &editor.settings));
    }
    let digest = content_digest(&editor.disk, &path)?.unwrap_or_default();
    let subject = Subject::Path(path.clone());
    let kind = DecisionKind::Allow { breaches };
    let decision = (!things.is_empty())
        .then(|| decide::create(project, &editor.disk, subject, kind, digest, options))
        .transpose()?;
    decision.iter().try_for_each(|decision| decide::write(&editor, decision))?;
    let elsewhere = refused.into_iter().filter(|other| *other != path).collect();
    Ok(Allowed { path, things, decision, elsewhere })
}

/// The files that `typed` may mean: from the current folder, then from the top, as the gate prints
/// paths. They need not exist.
fn candidate_paths(project: &Project, typed: &Path) -> Result<Vec<RepoPath>> {
    let top = project.top()?;
    let text = typed.strip_prefix(project.top()?).unwrap_or(typed).to_str();
    let here = if typed.starts_with(top) { None } else { project.path_of(".") };
    let relative =
        here.into_iter().chain([RepoPath::default()]).filter_map(|folder| folder.resolve(text?));
    Ok(relative.chain(project.path_of(typed)).filter(|path| !path.is_root()).collect())
}

/// A sentence for each command or proof setting that `proposed` has and `trusted` does not.
fn new_commands(trusted: &Config, proposed: &Config) -> Vec<String> {
    let checks =
        proposed.checks.iter().filter(|(name, check)| trusted.checks.get(*name) != Some(check));
    let mut things: Vec<String> =
        checks.map(|(name, check)| format!("the check `{name}` runs: {}", check.command)).collect();
    if trusted.proof != proposed.proof {
        things.push(match &proposed.proof.command {
            Some(command) => format!("the change's `[proof]` settings apply, and run: {command}"),
            None => "the change's `[proof]` settings apply".into(),
        });
    }
    things
}
