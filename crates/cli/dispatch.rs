//! Parses the command line, and hands it to the command that it names.

use std::ffi::OsString;

use accord_project::{Error, Result};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ArgMatches, ColorChoice, CommandFactory, FromArgMatches};

use crate::args::{Cli, Command};
use crate::commands::{
    agents, allow, completions, confine, doctor, expect, explain, gate, hook, hooks, import, init,
    job, manual, new, prove, rename, retire, review, runs, spec, status,
};
#[cfg(feature = "serve")]
use crate::commands::{mcp, ui};
use crate::context::Context;
use crate::output::{Exit, Format, Output};
use crate::{help, logging};

/// Runs the command in `args`, and prints its result or its error.
pub(crate) fn dispatch(args: &[OsString]) -> Exit {
    if let Some(shell) = std::env::var_os(completions::VARIABLE) {
        return completions::answer(Cli::command(), &shell, args);
    }
    let parsed = Cli::command()
        .try_get_matches_from(args)
        // The grouped help takes time to build, so hooks and other valid commands go without it.
        .or_else(|_| help::with_groups(Cli::command()).try_get_matches_from(args))
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (cli, matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return usage_error(&error, args),
    };
    if !matches!(cli.format, Format::Human | Format::Json)
        && !matches!(cli.command, Command::Gate(_))
    {
        let message =
            "only `accord gate` has this --format; use `--format human` or `--format json`";
        return usage_error(&Cli::command().error(ErrorKind::InvalidValue, message), args);
    }
    // These commands are about the hooks themselves, or their output is read by a program.
    let is_quiet = matches!(
        cli.command,
        Command::Init(_)
            | Command::Hooks(_)
            | Command::Hook(_)
            | Command::Doctor
            | Command::Agents(agents::Command::Stop { .. })
    );
    let out = Output::new(cli.format, cli.color);
    // What `confine` prints would be taken for the output of the command that it starts.
    if !matches!(cli.command, Command::Confine(_)) {
        logging::init(cli.verbose, out.is_read_by_runner());
    }
    log::debug!("accord {}, in {}", env!("CARGO_PKG_VERSION"), cli.folder.display());
    let context = Context::new(cli.folder, out, !is_quiet);
    if cli.command.needs_runs() {
        context.fetch_runs();
    }
    let exit = run(cli.command, &matches, &context);
    context.out.finish(exit.unwrap_or_else(|error| context.out.fail(&error)))
}

fn run(command: Command, matches: &ArgMatches, context: &Context) -> Result<Exit> {
    match command {
        Command::Init(args) => init::run(&args, context),
        Command::New(args) => new::run(args, context),
        Command::Import(args) => import::run(args, context),
        Command::Expect(command) => expect::run(command, matches, context),
        Command::Spec(command) => spec::run(command, context),
        Command::Review(command) => review::run(command, context),
        Command::Prove(args) => prove::run(&args, context),
        Command::Rename(args) => rename::run(&args, context),
        Command::Retire(args) => retire::run(&args, context),
        Command::Allow(args) => allow::run(&args, context),
        Command::Gate(args) => gate::run(&args, context),
        Command::Run(args) => runs::start::run(args, context),
        Command::Resume { run } => runs::drive::resume(&run, context),
        Command::Stop { run } => runs::instruct::stop(&run, context),
        Command::Runs => runs::list::run(context),
        Command::Log(args) => runs::log::run(&args, context),
        Command::Answer(args) => runs::instruct::answer(&args, context),
        Command::Attach(args) => runs::attach::run(&args, context),
        Command::Note(args) => runs::instruct::note(&args, context),
        Command::Edit(args) => runs::edit::run(&args, context),
        Command::Redo(args) => runs::instruct::redo(&args, context),
        Command::Decide(args) => runs::decide::run(&args, context),
        Command::Apply(args) => runs::apply::run(&args, context),
        Command::Status(args) => status::run(&args, context),
        #[cfg(feature = "serve")]
        Command::Ui(args) => ui::run(args, context),
        Command::Hooks(command) => hooks::run(&command, context),
        Command::Agents(command) => agents::run(command, context),
        #[cfg(feature = "serve")]
        Command::Mcp(_) => Ok(mcp::run(context)),
        Command::Explain(args) => explain::run(&args, context),
        Command::Hook(args) => hook::run(&args, context),
        Command::Confine(args) => Ok(confine::run(args, context)),
        Command::Job(args) => job::run(&args, context),
        Command::Doctor => doctor::run(context),
        Command::Completions { shell } => Ok(completions::print_script(shell, context)),
        Command::Man { pages } => manual::man(Cli::command(), pages.as_deref(), context),
    }
}

/// Reports a wrong command line. clap also returns `--help` and `--version` as errors.
fn usage_error(error: &clap::Error, args: &[OsString]) -> Exit {
    let follows = |first: &str, second: &str| {
        args.windows(2).any(|pair| pair[0] == first && pair[1] == second)
    };
    // After an error clap gives no values, so `--color` is looked for by hand.
    let is_asked = |choice: &ColorChoice| {
        follows("--color", &choice.to_string())
            || args.contains(&format!("--color={choice}").into())
    };
    let color = [ColorChoice::Never, ColorChoice::Always].into_iter().find(is_asked);
    let out = Output::new(Format::Human, color.unwrap_or_default());
    let text = error.render().ansi().to_string();
    if !error.use_stderr() {
        out.print(&text);
        return out.finish(Exit::Success);
    }
    if follows("expect", "check") {
        return expect::check::usage_error(error, &out);
    }
    if let Some(ContextValue::String(name)) = error.get(ContextKind::InvalidSubcommand)
        && !cfg!(feature = "serve")
        && ["ui", "mcp"].contains(&name.as_str())
    {
        let message = format!("this accord was built without `{name}`");
        return out.fail(&Error::invalid(message, "install it without `--no-default-features`"));
    }
    out.eprint(text.trim_end());
    if follows("agents", "stop") { agents::allow_stop() } else { Exit::Error }
}
