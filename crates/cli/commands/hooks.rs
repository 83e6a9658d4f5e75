//! `hooks`: installs, checks and removes the git hooks.

use accord_project::Result;
use accord_project::hooks::{self, Hook, HookState, HookStatus, Outcome, Status};
use accord_project::results::{
    HookOutput, HooksChangeOutput, HooksRecoverOutput, HooksStatusOutput,
};
use owo_colors::OwoColorize;

use crate::context::Context;
use crate::output::Exit;
use crate::render::{count, help_line, sanitize, status_line, table};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Install the hooks, or update them to this version of accord
    #[command(after_help = "\
Examples:
  accord hooks install
  accord -C /srv/git/shop.git hooks install --server")]
    Install {
        /// Install pre-receive, on a repository that others push to
        #[arg(long)]
        server: bool,
    },
    /// Remove the hooks, and restore the ones that were there before
    #[command(after_help = "Example:\n  accord hooks uninstall")]
    Uninstall,
    /// Show, for each work tree, whether git will run the gate
    #[command(after_help = "Example:\n  accord hooks status")]
    Status,
    /// Undo what a refused merge, rebase, pick or reset left behind
    #[command(after_help = "Example:\n  accord hooks recover")]
    Recover,
}

pub(crate) fn run(command: &Command, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let out = &context.out;
    match command {
        Command::Install { server } => {
            let outcome = hooks::install(&project, *server)?;
            out.print_result(&HooksChangeOutput::from(&outcome), || {
                if outcome.changed {
                    describe_install(&outcome, *server)
                } else {
                    status_line("Ready", "the hooks are up to date")
                }
            });
        }
        Command::Uninstall => {
            let outcome = hooks::uninstall(&project)?;
            out.print_result(&HooksChangeOutput::from(&outcome), || {
                if outcome.changed {
                    status_line("Removed", "accord's hooks") + &describe_notes(&outcome)
                } else {
                    status_line("Nothing", "to remove: accord has no hooks here")
                }
            });
        }
        Command::Recover => {
            let result = HooksRecoverOutput::from(hooks::recover(&project)?);
            out.print_result(&result, || {
                if !result.recovered {
                    return status_line(
                        "Nothing",
                        "to recover: no refused operation is pending here",
                    );
                }
                let kept = result
                    .kept
                    .map(|name| status_line("Kept", format_args!("the refused commit as {name}")));
                status_line("Restored", "the index and the work tree") + &kept.unwrap_or_default()
            });
        }
        Command::Status => {
            let status = hooks::status(&project)?;
            out.print_result(&HooksStatusOutput::from(&status), || describe(&status));
            return Ok(Exit::refused_if(!status.is_healthy()));
        }
    }
    Ok(Exit::Success)
}

fn describe_notes(outcome: &Outcome) -> String {
    outcome.notes.iter().map(|note| status_line("Note", note)).collect()
}

pub(super) fn describe_install(outcome: &Outcome, on_server: bool) -> String {
    let names = if on_server {
        "the hook pre-receive".into()
    } else {
        format!("the hooks {}", Hook::LOCAL.map(Hook::name).join(", "))
    };
    status_line("Installed", names) + &describe_notes(outcome)
}

fn describe(status: &Status) -> String {
    let mut text = String::new();
    for group in status.hooks.chunk_by(|a, b| a.work_tree == b.work_tree) {
        let row = |hook: &HookStatus| {
            let HookOutput { state, detail, .. } = hook.into();
            let state = state.replace('-', " ");
            let state =
                if hook.is_active() { state.green().to_string() } else { state.red().to_string() };
            vec![hook.hook.to_string(), state, sanitize(detail)]
        };
        let place = group
            .first()
            .and_then(|hook| hook.work_tree.as_ref())
            .map_or("When pushed to".into(), |path| sanitize(path.display()));
        text += &format!("{}\n{}", place.bold(), table(&group.iter().map(row).collect::<Vec<_>>()));
    }
    text += &format!("Protected: {}\n", sanitize(status.protected.join(", ")));
    if !status.has_binary && status.hooks.iter().any(|hook| hook.state != HookState::NotInstalled) {
        text += &format!(
            "The hooks' copy of accord is {}, so protected branches refuse everything: {}\n",
            "missing".red(),
            sanitize(status.binary.display())
        );
    }
    if let (log, skips @ 1..) = &status.skipped {
        text += &format!(
            "ACCORD_SKIP was used {}: {}\n",
            count(*skips, "time", "times"),
            sanitize(log.display())
        );
    }
    if !status.is_healthy() {
        let is_server = status.hooks.iter().all(|hook| hook.hook == Hook::PreReceive);
        text += &help_line(if is_server {
            "run `accord hooks install --server`"
        } else {
            "run `accord hooks install` in each work tree that is not gated"
        });
    }
    text
}
