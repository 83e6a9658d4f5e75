//! Arguments in, one action called, its result rendered.

pub(crate) mod agents;
pub(crate) mod allow;
pub(crate) mod apply;
mod approval;
pub(crate) mod attach;
mod decision;
mod doctor;
pub(crate) mod expect;
mod expect_link;
mod explain;
pub(crate) mod gate;
mod generate;
pub(crate) mod hook;
pub(crate) mod hooks;
pub(crate) mod import;
pub(crate) mod init;
mod manual;
#[cfg(feature = "serve")]
pub(crate) mod mcp;
pub(crate) mod new;
pub(crate) mod prove;
mod relink;
pub(crate) mod retire;
pub(crate) mod review;
pub(crate) mod run;
pub(crate) mod runs;
pub(crate) mod spec;
pub(crate) mod status;
pub(crate) mod steer;
mod stubs;
#[cfg(feature = "serve")]
pub(crate) mod ui;
mod validator;
mod waive;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use accord_project::{Error, Project, Result};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ArgMatches, ColorChoice, CommandFactory, FromArgMatches};

use crate::args::{Cli, Command, Format};
use crate::assets::ASSETS;
use crate::output::{Exit, Output};

pub(crate) struct Context {
    folder: PathBuf,
    out: Output,
    /// Whether the user is yet to be told if the gate is off.
    owes_notice: AtomicBool,
}

impl Context {
    fn project(&self) -> Result<Project> {
        let project = Project::open(&self.folder, &ASSETS)?;
        if self.owes_notice.swap(false, Ordering::Relaxed) {
            self.out.warn(accord_project::hooks::notice(&project).as_slice());
        }
        Ok(project)
    }

    /// A path that still leads to the same file from a run's worktree.
    fn typed_path(&self, typed: &std::path::Path) -> PathBuf {
        let path = self.folder.join(typed);
        std::path::absolute(&path).unwrap_or(path)
    }
}

pub(crate) fn dispatch(args: &[OsString]) -> Exit {
    let parsed = crate::help::with_groups(Cli::command())
        .try_get_matches_from(args)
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
    // These speak of the hooks themselves, or to a program.
    let is_quiet = matches!(
        cli.command,
        Command::Init(_)
            | Command::Hooks(_)
            | Command::Hook(_)
            | Command::Doctor
            | Command::Agents(agents::Command::Stop { .. })
    );
    let out = Output::new(cli.format, cli.color);
    crate::logging::init(cli.verbose, out.is_read_by_runner());
    log::debug!("accord {}, in {}", env!("CARGO_PKG_VERSION"), cli.folder.display());
    let context = Context { folder: cli.folder, out, owes_notice: AtomicBool::new(!is_quiet) };
    let exit = run(cli.command, &matches, &context);
    context.out.finish(exit.unwrap_or_else(|error| context.out.fail(&error)))
}

fn run(command: Command, matches: &ArgMatches, context: &Context) -> Result<Exit> {
    match command {
        Command::Init(args) => {
            let exit = init::run(&args, context)?;
            accord_project::hooks::decline_unless_installed(&context.project()?)?;
            Ok(exit)
        }
        Command::New(args) => new::run(args, context),
        Command::Import(args) => import::run(args, context),
        Command::Expect(command) => expect::run(command, matches, context),
        Command::Spec(command) => spec::run(command, context),
        Command::Review(command) => review::run(command, context),
        Command::Prove(args) => prove::run(&args, context),
        Command::Retire(args) => retire::run(&args, context),
        Command::Allow(args) => allow::run(&args, context),
        Command::Gate(args) => gate::run(&args, context),
        Command::Run(args) => run::run(args, context),
        Command::Resume { run } => run::resume(&run, context),
        Command::Runs => runs::list(context),
        Command::Log(args) => runs::log(&args, context),
        Command::Answer(args) => steer::answer(&args, context),
        Command::Attach(args) => attach::attach(&args, context),
        Command::Note(args) => steer::note(&args, context),
        Command::Edit(args) => steer::edit(&args, context),
        Command::Redo(args) => steer::redo(&args, context),
        Command::Decide(args) => run::decide(&args, context),
        Command::Apply(args) => apply::run(&args, context),
        Command::Status(args) => status::run(&args, context),
        #[cfg(feature = "serve")]
        Command::Ui(args) => ui::run(args, context),
        Command::Hooks(command) => hooks::run(&command, context),
        Command::Agents(command) => agents::run(command, context),
        #[cfg(feature = "serve")]
        Command::Mcp(_) => Ok(mcp::run(context)),
        Command::Explain { code } => explain::run(code.as_deref(), context),
        Command::Hook(args) => hook::run(&args, context),
        Command::Doctor => doctor::run(context),
        Command::Completions { shell } => Ok(manual::completions(shell, context)),
        Command::Man { pages } => manual::man(pages.as_deref(), context),
    }
}

/// Also how clap answers `--help` and `--version`.
fn usage_error(error: &clap::Error, args: &[OsString]) -> Exit {
    let follows = |first: &str, second: &str| {
        args.windows(2).any(|pair| pair[0] == first && pair[1] == second)
    };
    // Clap stops at an error, before it has a value for any flag.
    let is_asked = |choice: &ColorChoice| {
        follows("--color", &choice.to_string())
            || args.contains(&format!("--color={choice}").into())
    };
    let color = [ColorChoice::Never, ColorChoice::Always].into_iter().find(is_asked);
    let out = Output::new(Format::Human, color.unwrap_or_default());
    let text = error.render().ansi().to_string();
    if !error.use_stderr() {
        out.print(&text);
        return out.finish(Exit::Fine);
    }
    if follows("expect", "check") {
        return validator::usage_error(error, &out);
    }
    if let Some(ContextValue::String(name)) = error.get(ContextKind::InvalidSubcommand)
        && !cfg!(feature = "serve")
        && ["ui", "mcp"].contains(&name.as_str())
    {
        let message = format!("this accord was built without `{name}`");
        return out.fail(&Error::cannot(message, "install it without `--no-default-features`"));
    }
    out.say(text.trim_end());
    if follows("agents", "stop") { agents::let_stop() } else { Exit::CannotJudge }
}
