use accord_project::Result;
use accord_project::hooks::{self, Hook, HookState, HookStatus, Outcome, Status};
use owo_colors::OwoColorize;
use serde_json::json;

use super::Context;
use crate::output::Exit;
use crate::render::{columns, count, done, help, safe};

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

pub(super) fn run(command: &Command, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let out = &context.out;
    let data = |outcome: &Outcome| json!({ "changed": outcome.changed, "notes": outcome.notes });
    match command {
        Command::Install { server } => {
            let outcome = hooks::install(&project, *server)?;
            out.result(&data(&outcome), || {
                if outcome.changed {
                    installed(&outcome, *server)
                } else {
                    done("Ready", "the hooks are up to date")
                }
            });
        }
        Command::Uninstall => {
            let outcome = hooks::uninstall(&project)?;
            out.result(&data(&outcome), || {
                if outcome.changed {
                    done("Removed", "accord's hooks") + &notes(&outcome)
                } else {
                    done("Nothing", "to remove: accord has no hooks here")
                }
            });
        }
        Command::Recover => {
            let recovered = hooks::recover(&project)?;
            let kept = recovered.as_ref().and_then(|recovered| recovered.kept);
            out.result(&json!({ "recovered": recovered.is_some(), "kept": kept }), || {
                if recovered.is_none() {
                    return done("Nothing", "to recover: no refused operation is pending here");
                }
                let kept =
                    kept.map(|name| done("Kept", format_args!("the refused commit as {name}")));
                done("Restored", "the index and the work tree") + &kept.unwrap_or_default()
            });
        }
        Command::Status => {
            let status = hooks::status(&project)?;
            out.result(&status_data(&status), || describe(&status));
            return Ok(Exit::refused_if(!status.is_healthy()));
        }
    }
    Ok(Exit::Fine)
}

fn notes(outcome: &Outcome) -> String {
    outcome.notes.iter().map(|note| done("Note", note)).collect()
}

pub(super) fn installed(outcome: &Outcome, on_server: bool) -> String {
    let names = if on_server {
        "the hook pre-receive".into()
    } else {
        format!("the hooks {}", Hook::LOCAL.map(Hook::name).join(", "))
    };
    done("Installed", names) + &notes(outcome)
}

fn state_words(state: &HookState) -> (&'static str, String) {
    match state {
        HookState::Active(manager) => {
            ("active", manager.map(|name| format!("through {name}")).unwrap_or_default())
        }
        HookState::NotInstalled => ("not installed", String::new()),
        HookState::Displaced(why) => ("displaced", why.clone()),
    }
}

fn status_data(status: &Status) -> serde_json::Value {
    let hook = |one: &HookStatus| {
        let (state, detail) = state_words(&one.state);
        let work_tree = one.work_tree.as_ref().map(|path| path.to_string_lossy());
        json!({
            "hook": one.hook.name(),
            "worktree": work_tree,
            "path": one.path.to_string_lossy(),
            "state": state.replace(' ', "-"),
            "detail": detail,
        })
    };
    json!({
        "healthy": status.is_healthy(),
        "hooks": status.hooks.iter().map(hook).collect::<Vec<_>>(),
        "binary": status.has_binary.then(|| status.binary.to_string_lossy()),
        "protected": status.protected,
        "skipped": status.skipped.1,
    })
}

fn describe(status: &Status) -> String {
    let mut text = String::new();
    for group in status.hooks.chunk_by(|a, b| a.work_tree == b.work_tree) {
        let row = |one: &HookStatus| {
            let (state, detail) = state_words(&one.state);
            let state =
                if one.is_active() { state.green().to_string() } else { state.red().to_string() };
            vec![one.hook.to_string(), state, safe(detail)]
        };
        let place = group
            .first()
            .and_then(|one| one.work_tree.as_ref())
            .map_or("When pushed to".into(), |path| safe(path.display()));
        text +=
            &format!("{}\n{}", place.bold(), columns(&group.iter().map(row).collect::<Vec<_>>()));
    }
    text += &format!("Protected: {}\n", safe(status.protected.join(", ")));
    if !status.has_binary && status.hooks.iter().any(|one| one.state != HookState::NotInstalled) {
        text += &format!(
            "The hooks' copy of accord is {}, so protected branches refuse everything: {}\n",
            "missing".red(),
            safe(status.binary.display())
        );
    }
    if let (log, skips @ 1..) = &status.skipped {
        text += &format!(
            "ACCORD_SKIP was used {}: {}\n",
            count(*skips, "time", "times"),
            safe(log.display())
        );
    }
    if !status.is_healthy() {
        let is_server = status.hooks.iter().all(|one| one.hook == Hook::PreReceive);
        text += &help(if is_server {
            "run `accord hooks install --server`"
        } else {
            "run `accord hooks install` in each work tree that is not gated"
        });
    }
    text
}
