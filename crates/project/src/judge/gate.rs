//! `gate` and `status`, and questions about the protected branch.

use accord_formats::config::Config;
use accord_gate::Selection;
use accord_git::Oid;

pub use super::range::Range;
use super::request::GateRequest;
use crate::workspace::policy::{Policy, is_protected, nearest_protected};
use crate::{GateResult, Project, Result};

/// The verdict on the documents that `selection` picks from the change in `range`.
pub fn judge(project: &Project, range: &Range<'_>, selection: Selection) -> Result<GateResult> {
    GateRequest::for_range(project, range)?.selecting(selection).require_base()?.judge()
}

/// The settings that the work tree would be judged by.
pub fn policy(project: &Project) -> Result<Config> {
    Ok(GateRequest::for_work_tree(project)?.policy().config.clone())
}

/// The gate's report on every task and spec of the work tree.
pub fn status(project: &Project) -> Result<GateResult> {
    GateRequest::for_status(project)?.selecting(Selection::All).judge()
}

/// The commit of the protected branch that the work tree was written against.
pub fn base_of_work(project: &Project, settings: &Config) -> Result<Option<Oid>> {
    let Some(head) = project.repo.head_commit()? else { return Ok(None) };
    Ok(nearest_protected(&project.repo, Some(settings), head)?.and_then(|(_, base)| base))
}

/// Whether the local `branch` is protected, and so takes only what the gate lets through.
pub fn protects(project: &Project, branch: &str) -> Result<bool> {
    let repo = &project.repo;
    let at_tip = Policy::at(repo, repo.local_branch(branch)?.map(|branch| branch.tip))?;
    is_protected(repo, branch, &at_tip)
}

/// The name of the protected branch that `revision` would be merged into.
pub fn trunk_of(project: &Project, revision: &str) -> Result<Option<String>> {
    let [Some(head)] = project.repo.resolve([revision])? else { return Ok(None) };
    Ok(nearest_protected(&project.repo, None, head)?.map(|(branch, _)| branch.name.clone()))
}
