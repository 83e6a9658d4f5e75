//! `hook NAME`: what the installed git hooks run. It prints to stderr, among git's own messages.

use std::io::Read;

use accord_formats::RepoPath;
use accord_project::hooks::{
    self, Adoption, Hook, HookVerdict, Ignored, OnFailure, PROBE_ANSWER, RecoveryAdvice,
};
use accord_project::{Error, Result};
use owo_colors::OwoColorize;

use crate::context::Context;
use crate::logging::log_causes;
use crate::output::Exit;
use crate::render::{Length, describe_error, describe_verdict, help_line, sanitize, verdict_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The name of the git hook, or `probe` or `moved`
    name: String,
    /// What git gave the hook
    arguments: Vec<std::ffi::OsString>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    if args.name == "probe" {
        context.out.print_result(&(), || PROBE_ANSWER.into());
        return Ok(Exit::Success);
    }
    if args.name == "moved" {
        return hooks::follow_move(&context.project()?).map(|()| Exit::Success);
    }
    let unknown = || {
        Error::invalid(format!("accord has no hook `{}`", args.name), "run `accord hooks install`")
    };
    let hook = Hook::ALL.into_iter().find(|hook| hook.name() == args.name).ok_or_else(unknown)?;
    let mut input = Vec::new();
    if hook != Hook::PreMergeCommit {
        let read = std::io::stdin().read_to_end(&mut input);
        read.map_err(|error| {
            Error::failed(format!("cannot read what git sent to {hook}"), "try again")
                .because(error)
        })?;
    }
    let first = args.arguments.first().map(|name| name.to_string_lossy()).unwrap_or_default();
    let skip = std::env::var_os("ACCORD_SKIP").map(|reason| reason.to_string_lossy().into_owned());
    // A hook manager calls this for every state of a transaction, and only one can be refused.
    if hook == Hook::ReferenceTransaction && first != "prepared" {
        return Ok(Exit::Success);
    }
    let project = context.project()?;
    if std::env::var_os("ACCORD_INSTALL").is_some() {
        match hooks::install_from_hook(&project, hook)? {
            Adoption::Declined => return Ok(Exit::Success),
            Adoption::NotInstalled(warning) => context.out.warn(warning.as_slice()),
            Adoption::Installed => context.out.eprint(format_args!(
                "{} installed its hooks in this clone, as the project's hook settings ask",
                "accord:".bold()
            )),
        }
    }
    let run =
        hooks::run(&project, hook, &first, &String::from_utf8_lossy(&input), skip.as_deref())?;
    for branch in &run.skipped {
        context.out.eprint(format_args!(
            "{} {} was not judged, because ACCORD_SKIP is set; this is logged",
            "accord:".bold(),
            sanitize(branch)
        ));
    }
    for text in run.verdicts.iter().map(describe).filter(|text| !text.is_empty()) {
        context.out.eprint(text.trim_end());
    }
    for error in run.verdicts.iter().filter_map(|verdict| verdict.outcome.as_ref().err()) {
        log_causes(error);
    }
    for event in &run.ignored {
        context.out.eprint(format_args!(
            "{} {}",
            "accord:".bold(),
            sanitize(describe_ignored(event))
        ));
    }
    Ok(Exit::refused_if(run.verdicts.iter().any(HookVerdict::refuses)))
}

/// What a merge did to the user's git-ignored files.
fn describe_ignored(event: &Ignored) -> String {
    let names = |paths: &[RepoPath]| {
        const MOST: usize = 10;
        let shown: Vec<&str> = paths.iter().take(MOST).map(RepoPath::as_str).collect();
        match paths.len().saturating_sub(MOST) {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    };
    match event {
        Ignored::Restored(paths) => format!("your own ignored {} is back", names(paths)),
        Ignored::Restorable(copies) => format!(
            "the merge has written over your ignored {}; going back restores it from {}",
            names(&copies.paths),
            copies.folder.display()
        ),
        Ignored::Kept(copies) => format!(
            "a merge has written over your ignored {}; your own is kept in {}",
            names(&copies.paths),
            copies.folder.display()
        ),
        Ignored::MaybeLost(paths) => format!(
            "git has written {}, which you ignore, before any hook ran; if you had your own there, \
             it is gone",
            names(paths)
        ),
        Ignored::Failed(error) => format!("your ignored files may be at risk: {}", error.message),
    }
}

/// The gate's answer for one branch, and what became of the branch.
fn describe(verdict: &HookVerdict) -> String {
    let name = "accord:".bold();
    let branch = sanitize(&verdict.branch);
    let mut text = match &verdict.outcome {
        Ok(result) if verdict.passes() => {
            let report = &result.report;
            let checked = &report.checked;
            // Say nothing about work that concerns no spec or task.
            let is_worth_saying = !report.findings.is_empty()
                || checked.specs + checked.tasks + checked.rechecked + checked.rechecked_wishes > 0;
            return if is_worth_saying {
                format!("{}{name} {}", Length::CutInHook.findings(report), verdict_line(result))
            } else {
                String::new()
            };
        }
        Ok(result) => describe_verdict(result, Length::CutInHook),
        Err(error) => describe_error(error) + "\n",
    };
    text += &match verdict.on_failure {
        OnFailure::Refuse => format!("{name} {}; {branch} has not moved\n", "refused".red().bold()),
        OnFailure::Warn { has_remote } => format!(
            "{name} {}: this is now on your {branch}, but {}\n",
            "warning".yellow().bold(),
            if has_remote { "a push of it will be refused" } else { "it does not pass the gate" }
        ),
        OnFailure::Report => {
            format!("{name} this would be refused on {branch}, but mode is \"report\"\n")
        }
    };
    text + &match &verdict.recovery {
        None => String::new(),
        Some(RecoveryAdvice::Restored) => {
            format!("{name} your index and work tree are back as they were")
        }
        Some(RecoveryAdvice::Recover(command)) => help_line(&format!(
            "to get back to where you were, run `accord hooks recover` (or `{command}`)"
        )),
    }
}
