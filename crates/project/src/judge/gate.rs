//! `gate` and `status`.

use accord_formats::config::Config;
use accord_gate::Selection;
use accord_git::{Branch, Files, Oid, Repo};
use accord_parallel as parallel;

use crate::judge::request::{Caller, GateRequest};
use crate::workspace::policy::{Policy, Protection, nearest, read_config, tips_seen};
use crate::{Error, GateResult, Project, Result};

/// What to judge. With no head it is the work tree; with no base, the protected branch.
#[derive(Default)]
pub struct Range<'a> {
    pub base: Option<&'a str>,
    pub head: Option<&'a str>,
}

pub fn judge(project: &Project, range: &Range<'_>, selection: Selection) -> Result<GateResult> {
    hearing_of_change(project, range, selection)?.judge(&project.repo)
}

pub(crate) fn hearing_of_change<'r>(
    project: &'r Project,
    range: &Range<'_>,
    selection: Selection,
) -> Result<GateRequest<'r>> {
    demand_base(&project.repo, hearing(project, range, selection)?)
}

/// Judging everything stands in for every rule but `require_spec`, which is about the change.
pub(crate) fn demand_base<'r>(repo: &Repo, hearing: GateRequest<'r>) -> Result<GateRequest<'r>> {
    if let (Some(against), None) = (&hearing.against, hearing.base)
        && !matches!(hearing.selection, Selection::Only { .. })
        && !hearing.policy.config.gate.require_spec.is_empty()
    {
        let help = if repo.is_shallow() {
            "this clone is shallow; run `git fetch --unshallow`"
        } else {
            "rebase onto it, or name a commit of this history with --base"
        };
        let message = format!("there is no merge base with {against}, and require_spec needs one");
        return Err(Error::cannot(message, help));
    }
    Ok(hearing)
}

/// The settings that the work tree would be judged by.
pub fn policy(project: &Project) -> Result<Config> {
    Ok(hearing(project, &Range::default(), Selection::InScope)?.policy.config)
}

/// Every task and spec of the work tree.
pub fn status(project: &Project) -> Result<GateResult> {
    view(project, Selection::All)?.judge(&project.repo)
}

/// The work tree, to show how things stand. What a protected branch of this clone has counts as
/// landed, whether or not it has been pushed.
pub(crate) fn view<'r>(project: &'r Project, selection: Selection) -> Result<GateRequest<'r>> {
    let base = checked_out_protected(project)?.map(|own| format!("refs/heads/{}", own.name));
    hearing(project, &Range { base: base.as_deref(), head: None }, selection)
}

/// The branch that is checked out, if it is a protected one.
pub(crate) fn checked_out_protected(project: &Project) -> Result<Option<&Branch>> {
    let Some(own) = project.repo.branch_named("HEAD")? else { return Ok(None) };
    Ok(Protection::find(&project.repo, None)?.covers(&own.name).then_some(own))
}

/// The commit of the protected branch that the work tree was written against.
pub fn base_of_work(project: &Project, settings: &Config) -> Result<Option<Oid>> {
    let repo = &project.repo;
    let [Some(head)] = repo.resolve(["HEAD"])? else { return Ok(None) };
    let branches = Protection::find(repo, Some(settings))?.branches(repo)?;
    Ok(nearest(repo, &branches, head)?.and_then(|(_, base)| base))
}

/// Whether the local `branch` takes only what the gate lets through.
pub fn protects(project: &Project, branch: &str) -> Result<bool> {
    let repo = &project.repo;
    let at_tip = Policy::at(repo, repo.local_branch(branch)?.map(|branch| branch.tip))?;
    Ok((at_tip.is_written && at_tip.protects(branch))
        || Protection::find(repo, None)?.covers(branch))
}

/// The name of the protected branch that `revision` is bound for.
pub fn trunk_of(project: &Project, revision: &str) -> Result<Option<String>> {
    let repo = &project.repo;
    let [Some(head)] = repo.resolve([revision])? else { return Ok(None) };
    let branches = Protection::find(repo, None)?.branches(repo)?;
    Ok(nearest(repo, &branches, head)?.map(|(branch, _)| branch.name.clone()))
}

pub(crate) fn hearing<'r>(
    project: &'r Project,
    range: &Range<'_>,
    selection: Selection,
) -> Result<GateRequest<'r>> {
    let repo = &project.repo;
    let revision = range.head.unwrap_or("HEAD");
    let is_work_tree = range.head.is_none() && repo.work_tree().is_some();
    let find_ends = || -> Result<_> {
        let [tip, given_base] = repo.resolve([revision, range.base.unwrap_or("HEAD")])?;
        let given_base = range
            .base
            .map(|name| given_base.ok_or_else(|| unknown(repo, "--base", name)))
            .transpose()?;
        let head = if is_work_tree {
            Files::of_work_tree(repo, tip)?
        } else {
            Files::of_commit(repo, tip.ok_or_else(|| unknown(repo, "--head", revision))?)?
        };
        Ok((tip, given_base, head))
    };
    let (ends, own) = parallel::both(find_ends, || repo.branch_named(revision));
    let ((tip, given_base, head), own) = (ends?, own?);
    let head_commit = tip.filter(|_| !is_work_tree);

    let protection = Protection::find(repo, read_config(&head)?.as_ref())?;
    let trunk = Trunk::find(repo, &protection, own, range.base, tip)?;

    // A pending `git merge --squash` is a change even on a branch with no upstream.
    let mut squashed = repo.squashed().filter(|_| is_work_tree).unwrap_or_default();
    squashed.retain(|commit| repo.has_commit(*commit));
    let other = trunk.as_ref().filter(|trunk| !trunk.is_own || !squashed.is_empty());
    let compared = given_base.or(other.map(|trunk| trunk.tip));
    let base = compared
        .zip(tip)
        .map(|(compared, tip)| repo.merge_base(compared, tip))
        .transpose()?
        .flatten();
    let (mut policy_at, mut landed) = trunk
        .as_ref()
        .map_or((given_base, Vec::new()), |trunk| (Some(trunk.tip), trunk.states.clone()));
    // A range that has landed already is judged as it was before, or it would hide behind itself.
    if let Some((given, tip)) = given_base.zip(tip).filter(|(_, tip)| base != Some(*tip)) {
        let mut before = Vec::new();
        for state in landed {
            before.extend((!repo.contains(state, tip)?).then_some(state));
        }
        landed = before;
        if let Some(state) = policy_at.filter(|state| !landed.contains(state)) {
            policy_at = repo.merge_base(state, given)?.or(Some(given));
        }
    }
    let mut branches = match (own, tip) {
        (Some(own), _) => vec![own.name.clone()],
        (None, Some(tip)) if base != Some(tip) => branches_behind(repo, tip)?,
        (None, _) => Vec::new(),
    };
    if let Some(newest) = squashed.first() {
        let sources = repo.branches()?.iter().filter(|branch| branch.tip == *newest);
        branches.extend(sources.map(|branch| branch.name.clone()));
    }
    Ok(GateRequest {
        venue: Caller::Command,
        policy: Policy::at(repo, policy_at)?.filled_from(project.starter.as_ref()),
        head,
        head_commit,
        tips: tip.into_iter().chain(squashed).collect(),
        base,
        landed,
        branches,
        against: range
            .base
            .map(str::to_owned)
            .or(trunk.filter(|trunk| !trunk.is_own).map(|trunk| trunk.label)),
        selection,
    })
}

/// The branches that a detached commit stands for. For a pull request, CI checks out a trial merge
/// whose subject has no name, so the branches that it merges count too.
fn branches_behind(repo: &Repo, tip: Oid) -> Result<Vec<String>> {
    let merged = repo.commit(tip)?.parents.into_iter().skip(1);
    let tips: Vec<Oid> = merged.chain([tip]).collect();
    let found = repo.branches()?.iter().filter(|branch| tips.contains(&branch.tip));
    Ok(found.map(|branch| branch.name.clone()).collect())
}

/// The protected branch that a head is bound for.
struct Trunk {
    label: String,
    tip: Oid,
    /// Its tips here and on the remote.
    states: Vec<Oid>,
    /// The head is on this very branch, which has no upstream to compare with.
    is_own: bool,
}

impl Trunk {
    fn of(branch: &Branch, states: Vec<Oid>, is_own: bool) -> Self {
        Self { label: branch.label(), tip: branch.tip, states, is_own }
    }

    fn find(
        repo: &Repo,
        protection: &Protection,
        own: Option<&Branch>,
        base: Option<&str>,
        head: Option<Oid>,
    ) -> Result<Option<Self>> {
        let mut branches = protection.branches(repo)?;
        if let Some(named) = base.map(|name| repo.branch_named(name)).transpose()?.flatten()
            && (protection.covers(&named.name) || is_only_policy(repo, named, &branches)?)
        {
            return Ok(Some(Self::of(named, vec![named.tip], false)));
        }
        let own = own.filter(|own| branches.contains(own));
        if let Some(own) = own {
            branches.retain(|branch| branch.remote.is_some() && *branch != own);
            let has_namesake = branches.iter().any(|branch| branch.name == own.name);
            let upstream = if has_namesake { None } else { upstream_of(repo, own) };
            branches.retain(|branch| branch.name == own.name || Some(branch.tip) == upstream);
        }
        let found = match head {
            Some(head) => nearest(repo, &branches, head)?.map(|(branch, _)| branch),
            None => branches.first().copied(),
        };
        let last_seen = || tips_seen(repo).into_iter().find(|(name, _)| protection.covers(name));
        Ok(match (found, own) {
            (Some(found), _) => {
                let states = branches
                    .iter()
                    .filter(|branch| branch.name == found.name)
                    .map(|branch| branch.tip);
                Some(Self::of(found, states.collect(), false))
            }
            (None, Some(own)) => Some(Self::of(own, Vec::new(), true)),
            (None, None) => last_seen().map(|(name, tip)| Self {
                label: format!("{name} as last seen"),
                tip,
                states: vec![tip],
                is_own: false,
            }),
        })
    }
}

/// Git fails where there is no upstream. Then everything is judged, which lets nothing slip.
fn upstream_of(repo: &Repo, branch: &Branch) -> Option<Oid> {
    let [tip] = repo.resolve([&format!("{}@{{upstream}}", branch.label())]).ok()?;
    tip
}

/// A team may work on `develop` and keep a `main` that has never had a policy.
fn is_only_policy(repo: &Repo, base: &Branch, protected: &[&Branch]) -> Result<bool> {
    for branch in protected {
        if Policy::at(repo, Some(branch.tip))?.is_written {
            return Ok(false);
        }
    }
    let policy = Policy::at(repo, Some(base.tip))?;
    Ok(policy.is_written && policy.protects(&base.name))
}

fn unknown(repo: &Repo, flag: &str, revision: &str) -> Error {
    let help = if repo.is_shallow() {
        "this clone is shallow; fetch the commit, or run `git fetch --unshallow`"
    } else {
        "name a branch, tag or commit of this repository; fetch it first if it is on a remote"
    };
    Error::cannot(format!("{flag} `{revision}` is not a commit here"), help)
}
