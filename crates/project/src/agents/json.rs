//! Edits to an agent's JSON settings that keep their order and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::entry::{EditError, SERVER, runs_accord};
use crate::workspace::lines::ended_like;

const SERVERS: &str = "mcpServers";
const HOOKS: &str = "hooks";
const PERMISSIONS: &str = "permissions";
const ALLOW: &str = "allow";
const DENY: &str = "deny";
const VERSION: &str = "version";

/// Applies `change` to the top object of `text`. The result is empty if nothing is left.
///
/// Only strict JSON is accepted: the agent could read nothing else, and would never run the hook.
fn edit(
    text: &str,
    change: impl FnOnce(&CstObject) -> Result<(), EditError>,
) -> Result<String, EditError> {
    let source = if text.trim().is_empty() { ended_like(text, "{}\n") } else { text.to_owned() };

    serde_json::from_str::<Value>(&source).map_err(|error| EditError::Json(error.into()))?;
    let root = CstRootNode::parse(&source, &ParseOptions::default())
        .map_err(|error| EditError::Json(error.into()))?;
    let top = root.object_value().ok_or(EditError::NotAnObject)?;
    change(&top)?;
    let edited = root.to_string();
    Ok(match top.properties().as_slice() {
        _ if edited == source => text.to_owned(),
        [] => String::new(),
        [only] if only.decoded_name().as_deref() == Some(VERSION) => String::new(),
        _ => edited,
    })
}

/// Fails if `key` is there twice. An agent reads the last, and an edit would go to the first.
fn require_single(parent: &CstObject, key: &str) -> Result<(), EditError> {
    let named =
        parent.properties().into_iter().filter(|it| it.decoded_name().as_deref() == Some(key));
    if named.count() > 1 { Err(EditError::DuplicateKey(key.into())) } else { Ok(()) }
}

fn object(parent: &CstObject, key: &str) -> Result<CstObject, EditError> {
    require_single(parent, key)?;
    parent
        .object_value_or_create(key)
        .ok_or_else(|| EditError::WrongType { key: key.into(), expected: "an object" })
}

/// The list `section.key`, which is added if it is missing.
fn list(top: &CstObject, section: &str, key: &str) -> Result<CstArray, EditError> {
    let parent = object(top, section)?;
    require_single(&parent, key)?;
    parent
        .array_value_or_create(key)
        .ok_or_else(|| EditError::WrongType { key: format!("{section}.{key}"), expected: "a list" })
}

fn to_cst(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(is) => CstInputValue::Bool(*is),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), to_cst(value))).collect(),
        ),
    }
}

fn is_our_server(entry: &CstObject) -> bool {
    let part = |key| entry.get(key).and_then(|it| it.value()).map(|value| value.to_string());
    runs_accord(
        &["command", "args"].into_iter().filter_map(part).collect::<Vec<_>>().join(" "),
        &["mcp"],
    )
}

pub(super) fn add_server(text: &str, server: &Value) -> Result<String, EditError> {
    edit(text, |top| {
        let servers = object(top, SERVERS)?;
        match servers.get(SERVER) {
            None => drop(servers.append(SERVER, to_cst(server))),
            Some(entry) if entry.object_value().is_some_and(|entry| is_our_server(&entry)) => {}
            Some(_) => return Err(EditError::NameTaken),
        }
        Ok(())
    })
}

pub(super) fn remove_server(text: &str) -> Result<String, EditError> {
    edit(text, |top| {
        if let Some(servers) = top.object_value(SERVERS)
            && servers.object_value(SERVER).is_some_and(|entry| is_our_server(&entry))
        {
            remove(&servers, SERVER);
            if servers.properties().is_empty() {
                remove(top, SERVERS);
            }
        }
        Ok(())
    })
}

fn remove(parent: &CstObject, key: &str) {
    if let Some(property) = parent.get(key) {
        property.remove();
    }
}

fn is_our_hook(entry: &CstNode) -> bool {
    let command = entry.as_object().and_then(|entry| entry.get("command")?.value());
    command.is_some_and(|command| runs_accord(&command.to_string(), &["agents", "stop"]))
}

/// The hooks inside `entry`. Claude Code and Codex keep them in groups.
fn group(entry: &CstNode) -> Option<CstArray> {
    entry.as_object()?.array_value(HOOKS)
}

fn has_our_hook(list: &CstArray) -> bool {
    let has =
        |entry: &CstNode| is_our_hook(entry) || group(entry).is_some_and(|it| has_our_hook(&it));
    list.elements().iter().any(has)
}

fn remove_our_hooks(list: &CstArray) {
    for entry in list.elements() {
        let ours = group(&entry).filter(has_our_hook);
        ours.iter().for_each(remove_our_hooks);
        if is_our_hook(&entry) || ours.is_some_and(|group| group.elements().is_empty()) {
            entry.remove();
        }
    }
}

/// Adds `hook` for `event`. With `is_versioned` the file needs a `version`, as Cursor's does.
pub(super) fn add_hook(
    text: &str,
    event: &str,
    hook: &Value,
    is_versioned: bool,
) -> Result<String, EditError> {
    edit(text, |top| {
        if is_versioned && top.get(VERSION).is_none() {
            top.append(VERSION, to_cst(&1.into()));
        }
        let list = list(top, HOOKS, event)?;
        if !has_our_hook(&list) {
            list.append(to_cst(hook));
        }
        Ok(())
    })
}

pub(super) fn remove_hook(text: &str, event: &str) -> Result<String, EditError> {
    edit(text, |top| {
        if let Some(events) = top.object_value(HOOKS)
            && let Some(list) = events.array_value(event).filter(has_our_hook)
        {
            remove_our_hooks(&list);
            if list.elements().is_empty() {
                remove(&events, event);
            }
            if events.properties().is_empty() {
                remove(top, HOOKS);
            }
        }
        Ok(())
    })
}

fn rule_of(entry: &CstNode) -> Option<String> {
    entry.as_string_lit()?.decoded_value().ok()
}

/// Adds those of `rules` that `permissions.deny` lacks. With `needs_allow` the file is invalid
/// without an `allow` list, as Cursor's is.
pub(super) fn add_denials(
    text: &str,
    rules: &[String],
    needs_allow: bool,
) -> Result<String, EditError> {
    edit(text, |top| {
        if needs_allow {
            list(top, PERMISSIONS, ALLOW)?;
        }
        let denied = list(top, PERMISSIONS, DENY)?;
        let present: Vec<String> = denied.elements().iter().filter_map(rule_of).collect();
        if present.is_empty() {
            denied.ensure_multiline();
        }
        for rule in rules.iter().filter(|rule| !present.contains(rule)) {
            denied.append(CstInputValue::String(rule.clone()));
        }
        Ok(())
    })
}

pub(super) fn remove_denials(
    text: &str,
    rules: &[String],
    needs_allow: bool,
) -> Result<String, EditError> {
    edit(text, |top| {
        let Some(permissions) = top.object_value(PERMISSIONS) else { return Ok(()) };
        let Some(denied) = permissions.array_value(DENY) else { return Ok(()) };
        let (ours, theirs): (Vec<_>, Vec<_>) = (denied.elements().into_iter())
            .partition(|entry| rule_of(entry).is_some_and(|rule| rules.contains(&rule)));
        let is_emptied = theirs.is_empty() && !ours.is_empty();
        ours.into_iter().for_each(CstNode::remove);
        if is_emptied {
            remove(&permissions, DENY);
            let allows_nothing =
                permissions.array_value(ALLOW).is_some_and(|list| list.elements().is_empty());
            if permissions.properties().len() == usize::from(needs_allow && allows_nothing) {
                remove(top, PERMISSIONS);
            }
        }
        Ok(())
    })
}
