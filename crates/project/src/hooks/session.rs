//! [`Session`]: the state that the checks of one hook call share.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use accord_formats::one_line;
use accord_git::hooks::{self, Hook};
use accord_git::{Oid, Repo};

use super::verdict::{HookRun, HookVerdict, OnFailure};
use crate::workspace::policy::{Policy, is_protected};
use crate::{Error, GateResult, Result};

/// One call of a hook, and what it has decided so far.
pub(super) struct Session<'a> {
    pub(super) repo: &'a Repo,
    pub(super) hook: Hook,
    /// The reason that `ACCORD_SKIP` gives.
    pub(super) skip: Option<&'a str>,
    pub(super) run: HookRun,
}

/// The file that lists each use of `ACCORD_SKIP`.
pub(super) fn skip_log(repo: &Repo) -> PathBuf {
    repo.state_dir().join("skipped.log")
}

impl Session<'_> {
    /// Whether the user has asked to skip the gate. It fails if that cannot be logged.
    pub(super) fn is_skipped(&mut self, branch: &str, new: Option<Oid>) -> Result<bool> {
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
        logged.map_err(|error| Error::io("write", &path, error))?;
        log::debug!("{branch} is not judged, since ACCORD_SKIP is set");
        self.run.skipped.push(branch.to_owned());
        Ok(true)
    }

    /// Adds the answer for `branch`.
    pub(super) fn add_verdict(
        &mut self,
        branch: &str,
        outcome: Result<GateResult>,
        on_failure: OnFailure,
    ) -> &mut HookVerdict {
        self.run.verdicts.push_mut(HookVerdict {
            branch: branch.to_owned(),
            outcome,
            on_failure,
            recovery: None,
        })
    }

    /// Refuses to move the unprotected `name` to `new` if that would move a protected branch. On a
    /// disk that ignores letter case, git keeps `Main` in the file of `main`.
    pub(super) fn refuse_other_case(
        &mut self,
        name: &str,
        new: Oid,
    ) -> Result<Option<&mut HookVerdict>> {
        let repo = self.repo;
        let mut local = repo.branches()?.iter().filter(|branch| branch.remote.is_none());
        let known = local.find(|it| it.name != name && it.name.eq_ignore_ascii_case(name));
        let same = known.map_or_else(|| name.to_ascii_lowercase(), |branch| branch.name.clone());
        let policy = Policy::at(repo, known.map(|branch| branch.tip))?;
        if same == name
            || policy.tip == Some(new)
            || !is_protected(repo, &same, &policy)?
            || repo.bool_setting("core.ignoreCase")? != Some(true)
            || self.is_skipped(&same, Some(new))?
        {
            return Ok(None);
        }
        let refusal = Error::refused(
            format!("this disk ignores letter case, so {name} is the protected {same}"),
            format!("spell it {same}, as in `git switch {same}`"),
        );
        Ok(Some(self.add_verdict(&same, Err(refusal), OnFailure::under(&policy))))
    }

    /// Adds the branches that `tip` protects to the list that the hook scripts filter by. Errors
    /// are ignored.
    pub(super) fn record_patterns(&self, tip: Oid) {
        let Ok(policy) = Policy::at(self.repo, Some(tip)) else { return };
        let mut patterns = hooks::recorded_patterns(self.repo);
        patterns.extend(policy.config.gate.protected.written().map(str::to_owned));
        patterns.sort();
        patterns.dedup();
        let _ = hooks::record_patterns(self.repo, &patterns);
    }
}

/// Parses an object ID from git. `None` for the zero ID, which stands for no commit.
pub(super) fn commit_or_none(repo: &Repo, hex: &str) -> Result<Option<Oid>> {
    let id = repo.parse_oid(hex).ok_or_else(|| {
        Error::invalid(
            format!("git gave the hook `{hex}` as an object ID"),
            "run `accord hooks install` again",
        )
    })?;
    Ok(Some(id).filter(|id| !id.is_zero()))
}
