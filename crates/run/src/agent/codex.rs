//! Codex: `codex exec --json`.

use std::process::Command;

use accord_engine::Usage;
use serde_json::Value;

use super::action::Action;
use super::call::Call;
use super::confinement::can_nest;
use super::json::{list, sum, text};
use super::stream_event::StreamEvent;
use super::tools::{EDITING, SHELL, Tools};

/// Adds the arguments for one call with these tools.
pub(super) fn configure(command: &mut Command, call: &Call<'_>, tools: &Tools) {
    let writes = tools.has_any(&EDITING) || tools.has_in_full(&[SHELL]);
    if writes && !tools.has_in_full(&[SHELL]) {
        (call.report)("codex has no list of allowed tools: only its sandbox limits what it runs");
    }
    command.args(["exec", "--json", "--ephemeral", "--sandbox"]);
    command.arg(if writes { "workspace-write" } else { "read-only" });
    if writes {
        let folders = call.sandbox.writable_folders();
        for folder in folders.iter().filter(|folder| *folder != call.worktree) {
            command.arg("--add-dir").arg(folder);
        }
    }
    if writes && !can_nest(call.sandbox) {
        // No other sandbox is around it, and the repository may be there.
        command.args(["-c", "sandbox_workspace_write.exclude_slash_tmp=true"]);
    }
    // A login shell would reset PATH, and lose the tools that the checks are run with.
    command.args(["-c", "allow_login_shell=false"]);
    // Otherwise the user's settings could let it out of the sandbox on request.
    command.args(["-c", "approval_policy=\"never\""]);
    if !tools.has_in_full(&["WebSearch"]) {
        command.args(["-c", "web_search=\"disabled\""]);
    }
    command.arg("-C").arg(call.worktree).arg("-");
}

/// What one line of its output means.
pub(super) fn read(line: &Value) -> Vec<StreamEvent> {
    match text(&line["type"]) {
        "turn.started" => vec![StreamEvent::Working],
        "item.started" => started(&line["item"]),
        "item.completed" => completed(&line["item"]),
        "turn.completed" => {
            // Cached tokens are part of the input, and reasoning is part of the output.
            let tokens = sum(&line["usage"], &["/input_tokens", "/output_tokens"]);
            vec![StreamEvent::UsedInAll(Usage { tokens, ..Usage::default() }), StreamEvent::Done]
        }
        "turn.failed" => {
            vec![StreamEvent::Failed(format!(
                "it reported an error: {}",
                cause(&line["error"]["message"])
            ))]
        }
        // It may be no more than a notice that it reconnects.
        "error" => vec![StreamEvent::Warning(cause(&line["message"]))],
        _ => Vec::new(),
    }
}

fn started(item: &Value) -> Vec<StreamEvent> {
    match text(&item["type"]) {
        "command_execution" => {
            vec![StreamEvent::Did(Action::Run(unwrapped(text(&item["command"]))))]
        }
        "mcp_tool_call" => {
            vec![StreamEvent::Did(Action::Other(format!(
                "{}.{}",
                text(&item["server"]),
                text(&item["tool"])
            )))]
        }
        // The query comes with its end, which a stopped call never reaches.
        "web_search" => vec![StreamEvent::UsedInAll(Usage { read_web: true, ..Usage::default() })],
        _ => Vec::new(),
    }
}

fn completed(item: &Value) -> Vec<StreamEvent> {
    match text(&item["type"]) {
        // Earlier messages can look like an answer too.
        "agent_message" => {
            vec![StreamEvent::Working, StreamEvent::Said(text(&item["text"]).to_owned())]
        }
        "file_change" => list(&item["changes"])
            .map(|change| StreamEvent::Did(Action::Edit(text(&change["path"]).to_owned())))
            .collect(),
        "web_search" => vec![StreamEvent::Did(Action::Web(text(&item["query"]).to_owned()))],
        "error" => vec![StreamEvent::Note(format!("warning: {}", text(&item["message"])))],
        _ => Vec::new(),
    }
}

/// `cargo test` for `/bin/bash -lc 'cargo test'`.
fn unwrapped(line: &str) -> String {
    match shlex::split(line).as_deref() {
        Some([_, flag, script]) if flag == "-c" || flag == "-lc" => script.clone(),
        _ => line.to_owned(),
    }
}

/// A message may be the API's whole JSON reply.
fn cause(message: &Value) -> String {
    let reply: Value = serde_json::from_str(text(message)).unwrap_or_default();
    reply["error"]["message"].as_str().unwrap_or(text(message)).to_owned()
}
