//! The file of `run --spec`: a goal and its checks, in JSON or YAML.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

use accord_formats::{Text, parse_yaml};
use accord_project::{Error, Result};
use serde::Deserialize;

use crate::engine::{Brief, BriefCheck, Settings};

const PYTHON: &str = "python";
const TARGET_FILE: &str = "target_file";

#[derive(Deserialize)]
struct File {
    goal: String,
    max_iterations: Option<NonZeroU32>,
    #[serde(default)]
    checks: Vec<BriefCheck>,
    implement_instructions: Option<String>,
    review_instructions: Option<String>,
    allowed_tools: Option<Vec<String>>,
}

/// Reads the file, and puts what it says of the agent into `settings`.
pub(crate) fn read(
    path: &Path,
    variables: &BTreeMap<String, String>,
    settings: &mut Settings,
) -> Result<Brief> {
    let unusable = |cause: String, help: &str| {
        Error::cannot(format!("{} cannot be used: {cause}", path.display()), help)
    };
    let bytes = std::fs::read(path)
        .map_err(|error| unusable(error.to_string(), "give the path of a JSON or YAML file"))?;
    let text = Text::decode(bytes)
        .map_err(|fault| unusable(fault.problem.message, &fault.problem.help))?;
    let file: File = parse_yaml(text.as_str()).map_err(|(line, cause)| {
        unusable(
            format!("line {line}: {cause}"),
            "it needs a `goal`, and `checks` that each have a `name` and a `command`",
        )
    })?;
    if file.goal.trim().is_empty() {
        return Err(unusable("its goal is empty".into(), "say what the agent is to do"));
    }
    let is_known =
        |name: &&str| [PYTHON, TARGET_FILE].contains(name) || variables.contains_key(*name);
    if let Some(name) = file
        .checks
        .iter()
        .flat_map(|check| placeholders(&check.command))
        .map(|(_, name)| name)
        .find(|name| !is_known(name))
    {
        return Err(unusable(
            format!("nothing gives `{{{name}}}` a value"),
            &format!("pass --var {name}=VALUE"),
        ));
    }
    settings.agent.max_iterations = file.max_iterations.unwrap_or(settings.agent.max_iterations);
    if let Some(tools) = file.allowed_tools {
        settings.agent.allowed_tools = tools;
    }
    let plain = |text: &str| fill(text, &|name| variables.get(name).cloned());
    Ok(Brief {
        file: path.to_owned(),
        text: text.as_str().to_owned(),
        goal: plain(&file.goal),
        implement_instructions: plain(&file.implement_instructions.unwrap_or_default()),
        review_instructions: plain(&file.review_instructions.unwrap_or_default()),
        checks: file.checks,
        variables: variables.clone(),
    })
}

/// Each `{name}` with its offset. The shell's own `${name}` is none.
fn placeholders(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('{').filter(|(at, _)| !text[..*at].ends_with('$')).filter_map(|(at, _)| {
        let (name, _) = text[at + 1..].split_once('}')?;
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        is_name.then_some((at, name))
    })
}

fn fill(text: &str, value: &dyn Fn(&str) -> Option<String>) -> String {
    let (mut filled, mut done) = (String::new(), 0);
    for (at, name) in placeholders(text) {
        if let Some(value) = value(name) {
            filled.extend([&text[done..at], &value]);
            done = at + name.len() + 2;
        }
    }
    filled + &text[done..]
}

/// A check's command for sh. `changed` has the files that the run has changed.
pub(crate) fn command(check: &BriefCheck, brief: &Brief, changed: &[String]) -> String {
    let quoted = |word: &str| format!("'{}'", word.replace('\'', "'\\''"));
    fill(&check.command, &|name| match (brief.variables.get(name), name) {
        (Some(given), _) => Some(quoted(given)),
        (None, PYTHON) => {
            Some("\"$(command -v python3 || command -v python || echo python3)\"".into())
        }
        (None, TARGET_FILE) => {
            Some(changed.iter().map(|path| quoted(path)).collect::<Vec<_>>().join(" "))
        }
        _ => None,
    })
}
