//! Edits to Codex's TOML settings that keep their comments and layout.

use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, InlineTable, Item};

use super::entry::{EditError, SERVER, runs_accord};
use crate::workspace::lines::{appended, ended_like, without};

const SERVERS: &str = "mcp_servers";

fn parse(text: &str) -> Result<DocumentMut, EditError> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        EditError::Toml { source: error.into(), line }
    })
}

fn entry(settings: &DocumentMut) -> Option<&Item> {
    settings.get(SERVERS)?.get(SERVER)
}

fn is_ours(entry: &Item) -> bool {
    let parts = ["command", "args"].into_iter().filter_map(|key| entry.get(key));
    runs_accord(&parts.map(Item::to_string).collect::<Vec<_>>().join(" "), &["mcp"])
}

fn inline(server: &Value) -> InlineTable {
    let value = server.serialize(ValueSerializer::new()).ok();
    value.as_ref().and_then(|value| value.as_inline_table()).cloned().unwrap_or_default()
}

fn section(server: &Value) -> String {
    format!("[{SERVERS}.{SERVER}]\n{}", inline(server).into_table())
}

pub(super) fn add_server(text: &str, server: &Value) -> Result<String, EditError> {
    let mut settings = parse(text)?;
    if let Some(entry) = entry(&settings) {
        return if is_ours(entry) { Ok(text.to_owned()) } else { Err(EditError::NameTaken) };
    }
    match settings.get_mut(SERVERS) {
        None | Some(Item::Table(_)) => Ok(appended(text, &section(server))),
        // An inline table cannot be added to from further down.
        Some(Item::Value(toml_edit::Value::InlineTable(servers))) => {
            servers.insert(SERVER, inline(server).into());
            Ok(ended_like(text, &settings.to_string()))
        }
        Some(_) => Err(EditError::WrongType { key: SERVERS.into(), expected: "a table" }),
    }
}

pub(super) fn remove_server(text: &str, server: &Value) -> Result<String, EditError> {
    let mut settings = parse(text)?;
    if !entry(&settings).is_some_and(is_ours) {
        return Ok(text.to_owned());
    }
    let servers = settings.get_mut(SERVERS).and_then(Item::as_table_like_mut);
    let removed = servers.and_then(|servers| servers.remove(SERVER));
    let ours = removed.as_ref().and_then(Item::as_table);
    let written = ended_like(text, &section(server));
    let is_as_written = ours.is_some_and(|table| table.len() == inline(server).len());
    if let Some(at) = text.find(&written).filter(|_| is_as_written) {
        return Ok(without(text, at..at + written.len()));
    }
    // The comments above the section may be the ones that ended the file.
    let above = ours.and_then(|table| table.decor().prefix()?.as_str()).unwrap_or_default();
    let kept =
        if above.trim().is_empty() { String::new() } else { above.trim_end().to_owned() + "\n" };
    Ok(ended_like(text, &format!("{settings}{kept}")))
}
