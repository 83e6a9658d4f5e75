//! Edits to an agent's JSON settings that keep their order and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::registration::{SERVER, name_taken, runs};
use crate::workspace::lines::ended_like;

const SERVERS: &str = "mcpServers";
const HOOKS: &str = "hooks";
const VERSION: &str = "version";

/// Only strict JSON: the agent could not read anything else, and so would never run the hook.
fn edit(
    text: &str,
    change: impl FnOnce(&CstObject) -> Result<(), String>,
) -> Result<String, String> {
    let source = if text.trim().is_empty() { ended_like(text, "{}\n") } else { text.to_owned() };
    let invalid = |error: &dyn std::fmt::Display| format!("it is not valid JSON: {error}");
    serde_json::from_str::<Value>(&source).map_err(|error| invalid(&error))?;
    let root =
        CstRootNode::parse(&source, &ParseOptions::default()).map_err(|error| invalid(&error))?;
    let top = root.object_value().ok_or("it is not a JSON object")?;
    change(&top)?;
    let edited = root.to_string();
    Ok(match top.properties().as_slice() {
        _ if edited == source => text.to_owned(),
        [] => String::new(),
        [only] if only.decoded_name().as_deref() == Some(VERSION) => String::new(),
        _ => edited,
    })
}

/// Of two keys with one name, an agent reads the last, and an edit would go to the first.
fn require_single(parent: &CstObject, key: &str) -> Result<(), String> {
    let named =
        parent.properties().into_iter().filter(|it| it.decoded_name().as_deref() == Some(key));
    if named.count() > 1 { Err(format!("it has `{key}` twice")) } else { Ok(()) }
}

fn object(parent: &CstObject, key: &str) -> Result<CstObject, String> {
    require_single(parent, key)?;
    parent.object_value_or_create(key).ok_or_else(|| format!("its `{key}` is not an object"))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(is) => CstInputValue::Bool(*is),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}

fn is_our_server(entry: &CstObject) -> bool {
    let part = |key| entry.get(key).and_then(|it| it.value()).map(|value| value.to_string());
    runs(&["command", "args"].into_iter().filter_map(part).collect::<Vec<_>>().join(" "), &["mcp"])
}

pub(super) fn add_server(text: &str, server: &Value) -> Result<String, String> {
    edit(text, |top| {
        let servers = object(top, SERVERS)?;
        match servers.get(SERVER) {
            None => drop(servers.append(SERVER, input(server))),
            Some(entry) if entry.object_value().is_some_and(|entry| is_our_server(&entry)) => {}
            Some(_) => return Err(name_taken()),
        }
        Ok(())
    })
}

pub(super) fn remove_server(text: &str) -> Result<String, String> {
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
    command.is_some_and(|command| runs(&command.to_string(), &["agents", "stop"]))
}

/// Claude Code and Codex keep hooks in groups.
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

pub(super) fn add_hook(
    text: &str,
    event: &str,
    hook: &Value,
    is_versioned: bool,
) -> Result<String, String> {
    edit(text, |top| {
        if is_versioned && top.get(VERSION).is_none() {
            top.append(VERSION, input(&1.into()));
        }
        let events = object(top, HOOKS)?;
        require_single(&events, event)?;
        let list = events.array_value_or_create(event);
        let list = list.ok_or_else(|| format!("its `{HOOKS}.{event}` is not a list"))?;
        if !has_our_hook(&list) {
            list.append(input(hook));
        }
        Ok(())
    })
}

pub(super) fn remove_hook(text: &str, event: &str) -> Result<String, String> {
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
