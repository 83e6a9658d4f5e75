//! Reading a goal file, and filling in the commands of its checks.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::num::NonZeroU32;
use std::path::Path;

use accord_engine::{GoalCheck, GoalFile, Settings};
use accord_formats::{MAX_DOCUMENT_BYTES, Text, parse_yaml};
use accord_os::RealPath;
use accord_project::{Error, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::placeholders::{Passed, fill_command, fill_text, in_command, passed, quoted};

const PYTHON: &str = "python";
const TARGET_FILE: &str = "target_file";

/// The file as it is written. An unknown key is refused: a misspelt `checks` would let anything
/// through.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    goal: String,
    max_iterations: Option<NonZeroU32>,
    checks: Option<Vec<GoalCheck>>,
    implement_instructions: Option<String>,
    review_instructions: Option<String>,
    allowed_tools: Option<Tools>,
    version: Option<u32>,
    #[serde(rename = "name")]
    _name: Option<IgnoredAny>,
    #[serde(rename = "description")]
    _description: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`allowed_tools` must be a list of names")]
enum Tools {
    List(Vec<String>),
    Line(String),
}

/// Reads the file, and puts what it says of the agent into `settings`. `top` is the top of the
/// user's checkout.
pub(crate) fn read(
    path: &Path,
    top: &Path,
    variables: &BTreeMap<String, String>,
    settings: &mut Settings,
) -> Result<GoalFile> {
    let unusable = |cause: &str, help: &str| {
        Error::invalid(format!("{} cannot be used: {cause}", path.display()), help)
    };
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_DOCUMENT_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            unusable(&error.to_string(), "give the path of a JSON or YAML file").caused_by(error)
        })?;
    if bytes.len() as u64 > MAX_DOCUMENT_BYTES {
        return Err(unusable("it is larger than 4 MiB", "refer to long texts by their path"));
    }
    let text = Text::decode(bytes)
        .map_err(|fault| unusable(&fault.problem.message, &fault.problem.help))?;
    let file = parse(text.as_str()).map_err(|cause| {
        unusable(&cause, "it needs a `goal`, and `checks` that each have a `name` and a `command`")
    })?;
    if let Some((cause, help)) = find_mistake(&file, variables) {
        return Err(unusable(&cause, &help));
    }
    settings.agent.max_iterations = file.max_iterations.unwrap_or(settings.agent.max_iterations);
    match file.allowed_tools {
        Some(Tools::List(tools)) => settings.agent.allowed_tools = tools,
        Some(Tools::Line(line)) => {
            settings.agent.allowed_tools = line.split(',').map(|tool| tool.trim().into()).collect();
        }
        None => {}
    }
    let plain = |text: &str| fill_text(text, &|name| variables.get(name).cloned());
    let path = path.real_path().unwrap_or_else(|_| path.to_owned());
    Ok(GoalFile {
        path: relative(&path, top),
        text: text.as_str().to_owned(),
        goal: plain(&file.goal),
        implement_instructions: plain(&file.implement_instructions.unwrap_or_default()),
        review_instructions: plain(&file.review_instructions.unwrap_or_default()),
        checks: file.checks.unwrap_or_default(),
        variables: variables.clone(),
    })
}

/// Reads a new version of `old` from `path`. The run keeps the rounds and tools that it began with.
pub(crate) fn reread(old: &GoalFile, path: &Path, top: &Path) -> Result<GoalFile> {
    let new = read(path, top, &old.variables, &mut Settings::default())?;
    Ok(GoalFile { path: relative(Path::new(&old.path), top), ..new })
}

/// The command of each check in the text of a goal file. There is none if it cannot be read.
pub(crate) fn commands_in(text: &str) -> Vec<String> {
    let checks = parse(text).ok().and_then(|file| file.checks);
    checks.into_iter().flatten().map(|check| check.command).collect()
}

/// `path` from `top`, if it is inside it.
pub(crate) fn relative(path: &Path, top: &Path) -> String {
    path.strip_prefix(top).unwrap_or(path).display().to_string()
}

/// YAML reads most JSON, but not all of its escapes.
fn parse(text: &str) -> Result<Written, String> {
    let text = text.trim_start_matches('\u{feff}');
    if serde_json::from_str::<IgnoredAny>(text).is_ok() {
        serde_json::from_str(text).map_err(|error| error.to_string())
    } else {
        parse_yaml(text).map_err(|fault| format!("line {}: {}", fault.line, fault.cause))
    }
}

/// The first mistake in the file, and how to fix it.
fn find_mistake(file: &Written, variables: &BTreeMap<String, String>) -> Option<(String, String)> {
    if let Some(version) = file.version.filter(|version| *version != 1) {
        return Some((
            format!("it has version {version}, and this accord reads 1"),
            "update accord".into(),
        ));
    }
    if file.goal.trim().is_empty() {
        return Some(("its goal is empty".into(), "say what the agent is to do".into()));
    }
    let mut names = BTreeSet::new();
    for GoalCheck { name, command, .. } in file.checks.iter().flatten() {
        if name.trim().is_empty() || command.trim().is_empty() {
            return Some(("a check has an empty name or command".into(), "fill in both".into()));
        }
        if !names.insert(name) {
            return Some((format!("two checks are named `{name}`"), "rename one".into()));
        }
        let is_known = |name| [PYTHON, TARGET_FILE].contains(&name) || variables.contains_key(name);
        let mut used = in_command(command).into_iter();
        if let Some(open) = used.find(|used| !used.may_be_literal && !is_known(used.name)) {
            return Some((
                format!("nothing gives `{{{}}}` in the check `{name}` a value", open.name),
                format!("pass --var {}=VALUE, or quote the braces if they are meant", open.name),
            ));
        }
    }
    None
}

/// How the check passes on the files that the run has changed. `None` if it takes none.
pub(crate) fn passes_files(check: &GoalCheck, goal: &GoalFile) -> Option<Passed> {
    passed(&check.command, TARGET_FILE).filter(|_| !goal.variables.contains_key(TARGET_FILE))
}

/// A check's command for sh. `changed` has the files that the run has changed.
pub(crate) fn command(check: &GoalCheck, goal: &GoalFile, changed: &[String]) -> String {
    // The agent names the files, and none may pass for an option.
    let operand = |path: &String| {
        quoted(&format!("{}{path}", if path.starts_with(['-', '+', '@']) { "./" } else { "" }))
    };
    fill_command(&check.command, &|name| match (goal.variables.get(name), name) {
        (Some(given), _) => Some(quoted(given)),
        (None, PYTHON) => {
            Some("\"$(command -v python3 || command -v python || echo python3)\"".into())
        }
        (None, TARGET_FILE) => Some(changed.iter().map(operand).collect::<Vec<_>>().join(" ")),
        _ => None,
    })
}
