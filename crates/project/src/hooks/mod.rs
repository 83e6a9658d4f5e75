//! What the hooks decide when git runs them.

mod ignored;
mod local;
mod notice;
mod push;
mod recover;
mod setup;

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use accord_formats::config::Mode;
use accord_formats::one_line;
pub use accord_git::hooks::{Hook, HookState, HookStatus, Outcome};
use accord_git::{Oid, Repo, hooks};
pub use ignored::Ignored;
pub use notice::{decline_unless_installed, notice};
pub use recover::{Recovered, RecoveryAdvice, recover};
pub use setup::{Adoption, PROBE_ANSWER, Status, adopt, follow_move, install, status, uninstall};

use crate::workspace::policy::{Policy, Protection};
use crate::{Error, GateResult, Project, Result};

/// A hook's answer for one protected branch.
pub struct HookVerdict {
    pub branch: String,
    pub outcome: Result<GateResult>,
    pub stance: OnFailure,
    pub way_back: Option<RecoveryAdvice>,
}

/// What follows if the change does not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnFailure {
    Refuse,
    /// A plain commit or a pull: the push will judge it.
    Warn,
    /// `mode = "report"`
    Report,
}

impl OnFailure {
    fn under(policy: &Policy) -> Self {
        if policy.config.gate.mode == Mode::Report { Self::Report } else { Self::Refuse }
    }
}

impl HookVerdict {
    pub fn passes(&self) -> bool {
        self.outcome
            .as_ref()
            .is_ok_and(|judgement| judgement.report.verdict() != accord_gate::Verdict::Blocked)
    }

    pub fn refuses(&self) -> bool {
        self.stance == OnFailure::Refuse && !self.passes()
    }
}

#[derive(Default)]
pub struct HookRun {
    pub rulings: Vec<HookVerdict>,
    /// The branches that `ACCORD_SKIP` let through unjudged.
    pub skipped: Vec<String>,
    pub ignored: Vec<Ignored>,
}

/// One call of a hook, and what it has decided so far.
struct Session<'a> {
    repo: &'a Repo,
    hook: Hook,
    skip: Option<&'a str>,
    run: HookRun,
}

/// `remote` is pre-push's first argument; `skip` is the value of `ACCORD_SKIP`.
pub fn run(
    project: &Project,
    hook: Hook,
    remote: &str,
    input: &str,
    skip: Option<&str>,
) -> Result<HookRun> {
    let skip = skip.filter(|reason| hook != Hook::PreReceive && !reason.trim().is_empty());
    let mut session = Session { repo: &project.repo, hook, skip, run: HookRun::default() };
    match hook {
        Hook::PreMergeCommit => local::before_merge_commit(&mut session)?,
        Hook::ReferenceTransaction => {
            input.lines().try_for_each(|line| local::before_update(&mut session, line))?
        }
        Hook::PrePush => {
            input.lines().try_for_each(|line| push::before_push(&mut session, remote, line))?
        }
        Hook::PreReceive => push::before_receive(&mut session, input)?,
    }
    Ok(session.run)
}

fn skip_log(repo: &Repo) -> PathBuf {
    repo.state_dir().join("skipped.log")
}

impl Session<'_> {
    /// Whether the user has asked to pass unjudged. A bypass that cannot be logged is none.
    fn is_skipped(&mut self, branch: &str, new: Option<Oid>) -> Result<bool> {
        let Some(reason) = self.skip else { return Ok(false) };
        let path = skip_log(self.repo);
        let commit = new.map_or("-".into(), |id| id.to_string());
        let line = format!(
            "{:.0}\t{}\t{branch}\t{commit}\t{}\n",
            jiff::Timestamp::now(),
            self.hook,
            one_line(reason)
        );
        let logged = OpenOptions::new()
            .create(true)
            .append(true)
            .open(&path)
            .and_then(|mut log| log.write_all(line.as_bytes()));
        logged.map_err(|error| accord_git::Error::io("write", &path, error))?;
        self.run.skipped.push(branch.to_owned());
        Ok(true)
    }

    /// A branch is protected if the policy at its own tip says so, or the repository's does.
    fn is_protected(&self, branch: &str, at_tip: &Policy) -> Result<bool> {
        Ok((at_tip.is_written && at_tip.protects(branch))
            || Protection::find(self.repo, None)?.covers(branch))
    }

    fn rule(
        &mut self,
        branch: &str,
        outcome: Result<GateResult>,
        stance: OnFailure,
    ) -> &mut HookVerdict {
        self.run.rulings.push_mut(HookVerdict {
            branch: branch.to_owned(),
            outcome,
            stance,
            way_back: None,
        })
    }

    /// Keeps the shims' filter in step with a policy that is landing. Best effort.
    fn note_patterns(&self, tip: Oid) {
        let Ok(policy) = Policy::at(self.repo, Some(tip)) else { return };
        let mut patterns = hooks::recorded_patterns(self.repo);
        patterns.extend(policy.config.gate.protected.written().map(str::to_owned));
        patterns.sort();
        patterns.dedup();
        let _ = hooks::record_patterns(self.repo, &patterns);
    }
}

/// `None` for the zero ID, which is as long as the repository's hashes.
fn commit_or_none(repo: &Repo, hex: &str) -> Result<Option<Oid>> {
    let id = repo.parse_oid(hex).ok_or_else(|| {
        Error::cannot(
            format!("git gave the hook `{hex}` as an object ID"),
            "run `accord hooks install` again",
        )
    })?;
    Ok(Some(id).filter(|id| !id.is_zero()))
}
