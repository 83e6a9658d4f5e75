//! Running evidence in a scratch checkout.

use std::fs;
use std::path::Path;

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_formats::source::MAX_SOURCE_BYTES;
use accord_gate::Target;
use accord_git::{Oid, Repo, Scratch, Turn};
use accord_prove::Job;
use accord_prove::process::SignalGuard;

use super::commands::{self, Ran};
use crate::Result;

pub(super) struct Bench<'a> {
    pub(super) checkout: Scratch<'a>,
    pub(super) progress: &'a dyn Fn(&str),
    /// Dropped after the checkout, so that Ctrl-C cannot cut its removal short.
    _signals: SignalGuard,
}

impl<'a> Bench<'a> {
    pub(super) fn at(repo: &'a Repo, commit: Oid, progress: &'a dyn Fn(&str)) -> Result<Self> {
        Self::of(repo, commit, &format!("{:.10}", commit.to_string()), progress)
    }

    /// `what` says in the progress line what is checked out, and why.
    pub(super) fn of(
        repo: &'a Repo,
        commit: Oid,
        what: &str,
        progress: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let turn = Turn::take(repo, &|| progress("waiting for another run's scratch checkout"))?;
        let _signals = SignalGuard::new();
        progress(&format!("a scratch checkout of {what}"));
        let bench = Self { checkout: turn.check_out(commit)?, progress, _signals };
        // Installing a Python package for development writes into it: `_version.py`, extensions.
        let root = bench.checkout.root();
        let is_in_package =
            |path: &RepoPath| root.join(path.parent().as_str()).join("__init__.py").exists();
        bench.copy_ignored_files(repo, &is_in_package)?;
        Ok(bench)
    }

    /// Copies those files from the work tree that git ignores one by one, and that are wanted. One
    /// that cannot be copied is only missing.
    pub(super) fn copy_ignored_files(
        &self,
        repo: &Repo,
        is_wanted: &dyn Fn(&RepoPath) -> bool,
    ) -> Result<()> {
        let (Some(top), root) = (repo.work_tree(), self.checkout.root()) else { return Ok(()) };
        // They may hold secrets, and the temporary folder is open to all users.
        #[cfg(unix)]
        fs::set_permissions(root, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .map_err(|error| accord_git::Error::io("protect", root, error))?;
        for path in repo.ignored_loose_files()?.into_iter().filter(is_wanted) {
            let (theirs, ours) = (top.join(path.as_str()), root.join(path.as_str()));
            let is_small =
                theirs.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_SOURCE_BYTES);
            let has_place = ours
                .parent()
                .is_some_and(|folder| folder.canonicalize().is_ok_and(|real| real == folder));
            if is_small && has_place && ours.symlink_metadata().is_err() {
                let _ = fs::copy(theirs, ours);
            }
        }
        Ok(())
    }

    /// `exports` are shell assignments that the policy's commands get besides the checkout's own.
    pub(super) fn run(
        &self,
        policy: &Config,
        junit: Option<&Path>,
        exports: &[&str],
        targets: &[Target],
    ) -> Result<Ran> {
        let own = self.checkout.environment().into_iter();
        let own = own.map(|(name, value)| format!("{name}='{}'", value.replace('\'', r"'\''")));
        let all = own.chain(exports.iter().map(|export| (*export).to_owned()));
        let prelude: String = all.map(|assignment| format!("export {assignment}; ")).collect();
        let (root, cache) = (self.checkout.root(), self.checkout.build_cache()?);
        let job = Job { root, policy, junit, target_dir: Some(&cache), progress: self.progress };
        commands::run(&job, &prelude, targets)
    }
}
