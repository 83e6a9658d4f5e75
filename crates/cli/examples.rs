//! Every command that the help or the manual shows is one that accord takes.

use std::path::Path;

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
fn the_manuals_commands_parse_and_its_links_lead_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<_> = pages.filter(|page| page.extension().unwrap() == "md").collect();
    let readme = root.join("README.md");
    let mut faults = Vec::new();
    let mut tried = 0;
    let contents = std::fs::read_to_string(&readme).unwrap();
    for page in pages.iter().chain([&readme]) {
        let text = std::fs::read_to_string(page).unwrap();
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        tried += blocks.map(|block| try_examples(block, &mut faults)).sum::<usize>();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            if !link.contains("://") && !page.with_file_name("").join(link).exists() {
                faults.push(format!("{}: nothing is at {link}", page.display()));
            }
        }
        let name = page.file_name().unwrap().display();
        if *page != readme && !contents.contains(&format!("(docs/{name})")) {
            faults.push(format!("the README does not list {name}"));
        }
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
