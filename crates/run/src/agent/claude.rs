//! Claude Code: `claude -p --output-format stream-json`.

use std::collections::BTreeSet;
use std::process::Command;

use accord_engine::Usage;
use serde_json::Value;

use super::action::Action;
use super::call::Call;
use super::json::{dollars, list, sum, text};
use super::stream_event::StreamEvent;
use super::tools::{EDITING, Rule, Tools};

/// Adds the arguments for one call with these tools.
pub(super) fn configure(command: &mut Command, call: &Call<'_>, tools: &Tools) {
    command.args(["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]);
    let (served, built_in): (BTreeSet<_>, BTreeSet<_>) = tools
        .rules
        .iter()
        .map(|rule| rule.tool.as_str())
        .partition(|tool| tool.starts_with("mcp__"));
    let mut approved: BTreeSet<_> = tools.rules.iter().map(approval).collect();
    // accord's own MCP server, where the project has it.
    approved.extend((!tools.is_limited).then(|| "mcp__accord".to_owned()));
    // `--allowedTools` only approves, and `--tools` only offers.
    command.args(["--permission-mode", "dontAsk"]);
    command.arg(format!("--tools={}", Vec::from_iter(built_in).join(",")));
    command.arg(format!("--allowedTools={}", Vec::from_iter(approved).join(",")));
    // `--tools` leaves MCP tools alone.
    if tools.is_limited && served.is_empty() {
        command.args(["--strict-mcp-config", "--disallowedTools=mcp__*"]);
    }
    command
        .args(call.budget.cost_usd.map(|cost| format!("--max-budget-usd={:.4}", cost.max(0.0001))));
}

/// The rule as `--allowedTools` takes it. A rule for `Edit` holds for every tool that edits, and
/// needs a path, or it would reach past the worktree.
fn approval(rule: &Rule) -> String {
    if EDITING.contains(&rule.tool.as_str()) {
        format!("Edit({})", rule.only.as_deref().unwrap_or("./**"))
    } else {
        rule.to_string()
    }
}

/// What one line of its output means.
pub(super) fn read(line: &Value) -> Vec<StreamEvent> {
    let is_subagent = line["parent_tool_use_id"].is_string();
    match (text(&line["type"]), text(&line["subtype"])) {
        ("system", "init") => list(&line["mcp_servers"])
            .filter(|server| server["status"] == "failed")
            .map(|server| format!("the MCP server {} did not start", text(&server["name"])))
            .chain(
                list(&line["mcp_server_errors"])
                    .map(|error| format!("an MCP server was skipped: {error}")),
            )
            .map(StreamEvent::Note)
            .collect(),
        ("system", "api_retry") => {
            vec![StreamEvent::Warning(format!("the API failed: {}", text(&line["error"])))]
        }
        ("assistant", _) => {
            let goes_on = (!is_subagent).then_some(StreamEvent::Working);
            goes_on.into_iter().chain(message(&line["message"])).collect()
        }
        // The call of a tool that is not offered shows like any other.
        ("user", _) => list(&line["message"]["content"])
            .filter(|block| block["is_error"] == true)
            .filter_map(|block| text(&block["content"]).strip_prefix("<tool_use_error>"))
            .map(|error| {
                StreamEvent::Note(format!(
                    "refused: {}",
                    error.trim_end_matches("</tool_use_error>")
                ))
            })
            .collect(),
        ("result", _) if !is_subagent => result(line),
        _ => Vec::new(),
    }
}

/// Each block of a message comes as a line of its own, with the whole message's usage.
fn message(message: &Value) -> impl Iterator<Item = StreamEvent> {
    let counts = [
        "/input_tokens",
        "/output_tokens",
        "/cache_read_input_tokens",
        "/cache_creation_input_tokens",
    ];
    let used = StreamEvent::Used {
        id: message["id"].as_str().map(str::to_owned),
        usage: Usage { tokens: sum(&message["usage"], &counts), ..Usage::default() },
    };
    list(&message["content"])
        .filter(|block| text(&block["type"]).ends_with("tool_use"))
        .map(|block| StreamEvent::Did(Action::of_tool(text(&block["name"]), &block["input"])))
        .chain([used])
}

fn result(line: &Value) -> Vec<StreamEvent> {
    // `usage` leaves out subagents.
    let models = || line["modelUsage"].as_object().into_iter().flat_map(|models| models.values());
    let counts =
        ["/inputTokens", "/outputTokens", "/cacheReadInputTokens", "/cacheCreationInputTokens"];
    let usage = Usage {
        tokens: models().filter_map(|model| sum(model, &counts)).reduce(u64::saturating_add),
        cost_usd: dollars(&line["total_cost_usd"]),
        read_web: models().any(|model| model["webSearchRequests"].as_u64() > Some(0)),
        ..Usage::default()
    };
    let mut events = vec![StreamEvent::Working, StreamEvent::UsedInAll(usage)];
    events.extend(list(&line["permission_denials"]).map(|denial| {
        let action = Action::of_tool(text(&denial["tool_name"]), &denial["tool_input"]);
        StreamEvent::Note(format!("not allowed: {action}"))
    }));
    let subtype = text(&line["subtype"]);
    let said = text(&line["result"]);
    let stop = text(&line["stop_reason"]);
    if subtype == "error_max_budget_usd" {
        events.push(StreamEvent::OverBudget);
    } else if subtype != "success" || line["is_error"] != false {
        // An API error comes as `success`, with `is_error`.
        let causes = [subtype, said].into_iter().chain(list(&line["errors"]).map(text));
        let causes: Vec<_> = causes.filter(|cause| !["", "success"].contains(cause)).collect();
        events.push(StreamEvent::Failed(format!("it reported an error: {}", causes.join(": "))));
    } else if ["max_tokens", "refusal"].contains(&stop)
        || (stop == "tool_use" && said.trim().is_empty())
    {
        events.push(StreamEvent::Failed(format!("its reply was cut off ({stop})")));
    } else {
        events.extend([StreamEvent::Said(said.to_owned()), StreamEvent::Done]);
    }
    events
}
