//! `init`: sets accord up in a repository.

use std::path::PathBuf;

use accord_project::Result;
use accord_project::results::InitOutput;
use accord_project::setup::init::{Initialized, ListedApprover, Options, XtaskSetup, init};

use crate::context::Context;
use crate::output::Exit;
use crate::render::{next_step, sanitize, status_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Add an xtask crate to the workspace, so that teammates need not install accord
    #[arg(long)]
    xtask: bool,
    /// Do not install the git hooks
    #[arg(long)]
    no_hooks: bool,
    /// Refuse changes to the source folders that come with no spec or task
    #[arg(long)]
    strict: bool,
    /// Count only signed decisions, and list you as one who may sign, with this SSH key [default:
    /// git's user.signingkey]
    #[arg(long, value_name = "KEY")]
    approver: Option<Option<PathBuf>>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let options = Options {
        xtask: args.xtask,
        hooks: !args.no_hooks,
        strict: args.strict,
        approver: args.approver.clone(),
    };
    let result = init(&context.project()?, &options)?;
    context.out.warn(&result.warnings);
    context.out.print_result(&InitOutput::from(&result), || describe(&result));
    accord_project::hooks::decline_unless_installed(&context.project()?)?;
    Ok(Exit::Success)
}

fn describe(result: &Initialized) -> String {
    let mut text: String = result.written.iter().map(|path| status_line("Wrote", path)).collect();
    text.extend(
        result
            .hooks
            .iter()
            .filter(|outcome| outcome.changed)
            .map(|outcome| super::hooks::describe_install(outcome, false)),
    );
    if text.is_empty() {
        text += &status_line("Ready", "accord is already set up here; nothing was changed");
    }
    if let Some(settings) = &result.settings {
        let names: Vec<&str> = settings.gate.protected.written().collect();
        text += &status_line("Protected", names.join(", "));
        if settings.gate.require_approval {
            text += &status_line(
                "Approval",
                "a spec merges once a person has run `accord spec approve`",
            );
        }
        let runners: Vec<&str> = result.runners.iter().map(|runner| runner.name()).collect();
        let how = match result.own_command {
            _ if !runners.is_empty() => format!("found {}", runners.join(", ")),
            Some(command) => format!("found `{command}`, which must pass as a whole"),
            None => "found no test runner yet, and will look again".to_owned(),
        };
        if settings.gate.require_proof {
            text +=
                &status_line("Proof", format_args!("{how}; cited tests must pass `accord prove`"));
        }
    }
    text.extend(result.approver.iter().map(describe_approver));
    match &result.xtask {
        XtaskSetup::NoCargo => {}
        XtaskSetup::Alias | XtaskSetup::Crate => {
            text += &status_line("Wired", "`cargo xtask gate` runs the gate, as `accord gate` does")
        }
        XtaskSetup::Foreign(dependency) => {
            text += &status_line(
                "Kept",
                "your own xtask. `cargo accord gate` works as it is; to mount accord in the xtask \
                 too, add",
            );
            text += &format!("              cargo-accord = {}\n", sanitize(dependency));
            text += "          to its dependencies, and hand accord every command that it does \
                     not know:\n";
            text += "              _ => accord::run(std::env::args_os()),\n";
        }
    }
    if result.settings.is_none() && result.approver.as_ref().is_some_and(|it| it.is_new) {
        return text
            + &next_step(
                "merge this from a branch; if the protected branch has an accord.toml, first run: \
             accord allow accord.toml --reason \"…\"",
            );
    }
    if !result.written.is_empty() {
        text += &next_step(
            "commit these files to the protected branch, where the gate reads its policy",
        );
    }
    text + &next_step(
        "accord new \"Your feature\" --spec-only --criterion \"Something that a test can show\"",
    )
}

fn describe_approver(ListedApprover { name, key, .. }: &ListedApprover) -> String {
    let how = match key {
        Some(key) => {
            format!("pass `--key {}`, or set git's `user.signingkey` to it", key.display())
        }
        None => "accord uses git's `user.signingkey`".to_owned(),
    };
    status_line("Approver", format_args!("{name}; a decision counts only if an approver signs it"))
        + &status_line("Signing", how)
}
