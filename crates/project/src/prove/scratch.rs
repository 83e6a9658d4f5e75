//! Running evidence in a scratch checkout.

use accord_formats::config::Config;
use accord_gate::Target;
use accord_git::{Oid, Repo, Scratch, Turn};
use accord_prove::process::SignalGuard;
use accord_prove::{Job, Trials};

use crate::Result;

pub(super) struct Bench<'a> {
    pub(super) checkout: Scratch<'a>,
    pub(super) progress: &'a dyn Fn(&str),
    /// Dropped after the checkout, so that Ctrl-C cannot cut its removal short.
    _signals: SignalGuard,
}

impl<'a> Bench<'a> {
    pub(super) fn at(repo: &'a Repo, commit: Oid, progress: &'a dyn Fn(&str)) -> Result<Self> {
        let turn = Turn::take(repo, &|| progress("waiting for another run's scratch checkout"))?;
        let _signals = SignalGuard::new();
        progress(&format!("a scratch checkout of {:.10}", commit.to_string()));
        Ok(Self { checkout: turn.check_out(commit)?, progress, _signals })
    }

    /// `exports` are shell assignments that the policy's commands get besides the checkout's own.
    pub(super) fn run(
        &self,
        policy: &Config,
        junit: Option<&std::path::Path>,
        exports: &[&str],
        targets: &[Target],
    ) -> Result<Trials> {
        let own = self.checkout.environment().into_iter();
        let own = own.map(|(name, value)| format!("{name}='{}'", value.replace('\'', r"'\''")));
        let all = own.chain(exports.iter().map(|export| (*export).to_owned()));
        let prelude: String = all.map(|assignment| format!("export {assignment}; ")).collect();
        let mut policy = policy.clone();
        let checks = policy.checks.values_mut().map(|check| &mut check.command);
        checks.chain(&mut policy.proof.command).for_each(|line| line.insert_str(0, &prelude));
        let cache = self.checkout.build_cache()?;
        let progress = |line: &str| (self.progress)(&line.replace(&prelude, ""));
        let job = Job {
            root: self.checkout.root(),
            policy: &policy,
            junit,
            target_dir: Some(&cache),
            progress: &progress,
        };
        let mut trials = accord_prove::run(&job, targets)?;
        for trial in trials.values_mut() {
            trial.command = trial.command.replace(&prelude, "");
        }
        Ok(trials)
    }
}
