//! A gated push beside hook managers that run a step which does nothing.

use anyhow::{Result, ensure};

use super::peers::absent;
use super::timing::{medians, print_row};
use crate::scratch::Scratch;

#[derive(clap::Args)]
pub(super) struct Managers {
    /// prek
    #[arg(long, value_name = "FILE", default_value = "prek")]
    prek: String,
    /// lefthook's own program; its npm and PyPI launchers add to its time
    #[arg(long, value_name = "FILE", default_value = "lefthook")]
    lefthook: String,
}

const PREK: &str = "\
default_install_hook_types: [pre-push]
repos:
- repo: local
  hooks:
  - {id: nothing, name: nothing, entry: 'true', language: system, always_run: true, pass_filenames: false}
";
const LEFTHOOK: &str = "pre-push:\n  commands:\n    nothing:\n      run: 'true'\n";

impl Managers {
    /// Each manager gets a clone of `scratch`, and pushes the same feature.
    pub(super) fn rows(&self, scratch: &Scratch, runs: u16) -> Result<()> {
        const WORK: &str = "the push of that feature";
        for (name, program, file, settings) in [
            ("prek", &self.prek, ".pre-commit-config.yaml", PREK),
            ("lefthook", &self.lefthook, "lefthook.yml", LEFTHOOK),
        ] {
            if scratch.output(&[program, "--version"]).is_err() {
                absent(WORK, name)?;
                continue;
            }
            let clone = format!("../{name}");
            scratch.run(&["git", "clone", "-q", "--origin", "source", ".", &clone])?;
            scratch.run(&[
                "git",
                "-C",
                &clone,
                "remote",
                "add",
                "-f",
                "origin",
                "../remote.git",
            ])?;
            scratch.write(&format!("{clone}/{file}"), settings)?;
            let theirs = |words: &[&str]| {
                let mut command = scratch.command(words);
                command.current_dir(scratch.beside(name)).env("LEFTHOOK_BIN", program);
                command.env("PREK_HOME", scratch.beside("prek-home"));
                command
            };
            // Git reads files again that are as new as its index, until it has written that anew.
            std::thread::sleep(std::time::Duration::from_secs(1));
            theirs(&["git", "status"]).output()?;
            theirs(&[program, "install"]).output()?;
            let push = ["git", "push", "--dry-run", "origin", "feature:main"];
            let pushed = theirs(&push).output()?;
            let printed = String::from_utf8([pushed.stdout, pushed.stderr].concat())?;
            ensure!(printed.contains("nothing"), "{name} did not run its step:\n{printed}");
            let times = medians([scratch.command(&push), theirs(&push)], runs.min(30), || Ok(()))?;
            print_row(WORK, times, &format!("{name} with an empty step"), "1");
        }
        Ok(())
    }
}
