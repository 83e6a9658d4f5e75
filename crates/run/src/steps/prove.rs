//! Running the tests and checks that the spec cites.

use accord_engine::Step;
use accord_formats::config::{Config, Strictness};
use accord_formats::delivery::Role;
use accord_gate::Target;
use accord_project::Result;
use accord_project::judge::gate;
use accord_project::prove::{self, Proved};
use accord_source::is_run_by_cargo;

use super::context::Context;

impl Context<'_> {
    /// Runs them. A test that no runner covers is left out, unless the gate requires proof.
    pub(super) fn prove(&self) -> Result<Proved> {
        let path = self.spec_path()?;
        let red = self.input.step == Step::Checks
            && gate::policy(&self.project)?.proof.red == Strictness::Block;
        let name = path.as_ref().map(|path| path.as_str());
        let request = prove::Request {
            name,
            all: false,
            red,
            tries_wrong_versions: self.input.step == Step::Checks,
            junit: None,
            progress: self.environment.report,
        };
        let proved = prove::prove_matching(&self.project, &request, &|target, policy| {
            let is_run = policy.gate.require_proof || self.can_run(target, policy);
            if !is_run {
                self.report(&format!(
                    "{target} is not run: no Cargo.toml or `proof.command` covers it"
                ));
            }
            is_run
        });
        self.ignore_caches()?;
        // The tests are an agent's code, so they may change no more than that agent.
        self.undo_forbidden_changes(if self.input.step == Step::Red {
            Role::TestWriter
        } else {
            Role::Builder
        })?;
        proved
    }

    /// Whether the project has a way to run `target`.
    pub(super) fn can_run(&self, target: &Target, policy: &Config) -> bool {
        match target {
            Target::Check(_) => true,
            Target::Test { path, .. } | Target::Case { path: Some(path), .. }
                if is_run_by_cargo(path) =>
            {
                let mut folders = std::path::Path::new(path.as_str()).ancestors().skip(1);
                folders.any(|folder| self.tree.git.path(folder).join("Cargo.toml").exists())
            }
            Target::Test { .. } | Target::Case { .. } => {
                prove::has_command(&self.project, policy, target).unwrap_or(false)
            }
        }
    }
}
