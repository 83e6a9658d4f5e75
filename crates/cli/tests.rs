//! Tests that need the definition of the command line, or call `accord::run` in this process.

use std::process::ExitCode;
use std::sync::Mutex;

use clap::CommandFactory;
use clap::error::ErrorKind;

use crate::args::Cli;

/// The arguments of an example, without what is for the shell or for the reader.
fn arguments(line: &str) -> Option<Vec<String>> {
    let command = line.trim().trim_start_matches("$ ").split("  ").next()?;
    let words =
        shlex::split(command).filter(|words| words.first().is_some_and(|w| w == "accord"))?;
    let is_own = |word: &String| !["|", "&&", "||"].contains(&&**word) && !word.starts_with('>');
    Some(words.into_iter().take_while(is_own).collect())
}

/// How many examples `text` has, and what is wrong with them.
fn try_examples(text: &str, faults: &mut Vec<String>) -> usize {
    let joined = text.replace(" \\\n    ", " ");
    let examples: Vec<Vec<String>> = joined.lines().filter_map(arguments).collect();
    for words in &examples {
        match Cli::command().try_get_matches_from(words) {
            Err(error) if error.kind() != ErrorKind::DisplayHelp => {
                faults.push(format!("{}: {error}", words.join(" ")));
            }
            _ => {}
        }
    }
    examples.len()
}

#[test]
fn each_command_has_examples_that_parse() {
    let mut pending = vec![Cli::command()];
    let mut faults = Vec::new();
    while let Some(command) = pending.pop() {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        if try_examples(&help, &mut faults) == 0 && !command.has_subcommands() {
            faults.push(format!("`{}` has no example", command.get_name()));
        }
        pending.extend(command.get_subcommands().filter(|one| !one.is_hide_set()).cloned());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[cfg(feature = "serve")]
fn the_manuals_commands_parse() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|ending| ending == "md"));
    let mut faults = Vec::new();
    let mut tried = 0;
    for page in pages.chain([root.join("README.md")]) {
        let text = std::fs::read_to_string(page).unwrap();
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        tried += blocks.map(|block| try_examples(block, &mut faults)).sum::<usize>();
    }
    assert!(faults.is_empty() && tried > 0, "{}", faults.join("\n"));
}

#[test]
fn each_argument_is_described() {
    let mut pending = vec![Cli::command()];
    while let Some(command) = pending.pop() {
        for argument in command.get_arguments() {
            assert!(argument.get_help().is_some(), "{}: {}", command.get_name(), argument.get_id());
        }
        pending.extend(command.get_subcommands().filter(|one| !one.is_hide_set()).cloned());
    }
}

#[test]
#[cfg(feature = "serve")]
fn each_command_is_in_exactly_one_group() {
    let root = Cli::command();
    let visible = root.get_subcommands().filter(|command| !command.is_hide_set());
    let mut commands: Vec<&str> = visible.map(clap::Command::get_name).collect();
    let mut grouped = crate::help::GROUPS.map(|(_, names)| names).concat();
    commands.sort_unstable();
    grouped.sort_unstable();
    assert_eq!(grouped, commands);
}

#[test]
#[cfg(feature = "serve")]
fn each_command_has_a_schema() {
    // These speak another program's protocol, or become that program.
    const EXEMPT: [&str; 5] = ["agents-stop", "confine", "hook", "job", "mcp"];
    for command in Cli::command().get_subcommands() {
        let name = command.get_name();
        let children = command.get_subcommands().map(|it| format!("{name}-{}", it.get_name()));
        for name in children.chain((!command.has_subcommands()).then(|| name.to_owned())) {
            let has_schema = crate::commands::schemas::find(&name).is_some();
            assert!(has_schema || EXEMPT.contains(&&*name), "{name} has no row in schemas.rs");
        }
    }
}

#[test]
fn a_callers_own_logger_gets_the_lines() {
    struct Recorder(Mutex<Vec<String>>);
    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }
        fn log(&self, record: &log::Record<'_>) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
        fn flush(&self) {}
    }
    static RECORDER: Recorder = Recorder(Mutex::new(Vec::new()));
    log::set_logger(&RECORDER).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    assert_eq!(crate::run(["xtask", "-v", "hook", "probe"]), ExitCode::SUCCESS);
    assert!(RECORDER.0.lock().unwrap()[0].contains(env!("CARGO_PKG_VERSION")));
}
