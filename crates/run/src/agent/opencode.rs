//! opencode 1 and 2: `opencode run --format json`.

use std::process::Command;

use accord_engine::Usage;
use serde_json::{Map, Value, json};

use super::action::Action;
use super::call::Call;
use super::json::{dollars, sum, text};
use super::stream_event::StreamEvent;
use super::tools::{EDITING, SHELL, Tools};

/// Settings for one call, laid over the user's.
const OVERLAY: &str = "OPENCODE_CONFIG_CONTENT";

/// Adds the arguments for one call with these tools.
pub(super) fn configure(command: &mut Command, call: &Call<'_>, tools: &Tools, version: &str) {
    command.args(["run", "--format", "json"]);
    // With a title it makes no request for one.
    command.arg(format!("--title=accord {} {}", call.run, call.role));
    // From 2 on, the work would go to a shared service, without our environment and out of reach.
    let major =
        version.split(|c: char| !c.is_ascii_digit()).find_map(|word| word.parse::<u32>().ok());
    if major >= Some(2) {
        command.arg("--standalone");
    }
    command.env(OVERLAY, overlay(&std::env::var(OVERLAY).unwrap_or_default(), tools).to_string());
}

/// It only takes away, so what the user has forbidden stays so.
fn overlay(inherited: &str, tools: &Tools) -> Value {
    let mut settings: Map<String, Value> = serde_json::from_str(inherited).unwrap_or_default();
    let mut permission = match settings.shift_remove("permission") {
        Some(Value::Object(rules)) => rules,
        Some(for_all) => Map::from_iter([("*".to_owned(), for_all)]),
        None => Map::new(),
    };
    // The last rule that matches wins.
    let mut set = |name: &str, rule: Value| {
        permission.shift_remove(name);
        permission.insert(name.to_owned(), rule);
    };
    // Nobody is there to answer, and a rejected question ends the call.
    set("question", json!("deny"));
    set("external_directory", json!("deny"));
    if tools.is_limited && !tools.has_any(&["Task", "Agent"]) {
        set("task", json!("deny"));
    }
    for (name, tool) in [("webfetch", "WebFetch"), ("websearch", "WebSearch")] {
        if !tools.has_in_full(&[tool]) {
            set(name, json!("deny"));
        }
    }
    for (name, kinds) in [("edit", &EDITING[..]), ("bash", &[SHELL])] {
        if !tools.has_any(kinds) {
            set(name, json!("deny"));
        } else if !tools.has_in_full(kinds) {
            let patterns = tools.rules_for(kinds).filter_map(|rule| rule.only.as_deref());
            let allowed = patterns.map(|only| (pattern(only), "allow"));
            set(name, [("*".to_owned(), "deny")].into_iter().chain(allowed).collect());
        }
    }
    settings.insert("permission".into(), permission.into());
    settings.into()
}

/// Claude Code's `npm test:*` is `npm test *`, and its `./src/**` is `src/**`.
fn pattern(only: &str) -> String {
    match only.strip_suffix(":*") {
        Some(command) => format!("{command} *"),
        None if only.ends_with("**") => only.trim_start_matches("./").to_owned(),
        None => only.to_owned(),
    }
}

/// What one line of its output means.
pub(super) fn read(line: &Value) -> Vec<StreamEvent> {
    let part = &line["part"];
    match text(&line["type"]) {
        "step_start" => vec![StreamEvent::Working],
        // The last `step_finish` can be missing.
        "text" => vec![StreamEvent::Said(text(&part["text"]).to_owned()), StreamEvent::MayBeDone],
        "tool_use" => {
            let action = Action::of_tool(text(&part["tool"]), &part["state"]["input"]);
            let event = match part["state"]["error"].as_str() {
                Some(error) => StreamEvent::Warning(format!("{action}: {error}")),
                None => StreamEvent::Did(action),
            };
            vec![StreamEvent::Working, event]
        }
        "step_finish" => finish(part),
        // Version 2 can get over it, and then ends with a `stop`.
        "error" => {
            let error = &line["error"];
            let places = [&error["data"]["message"], &error["message"], &error["name"], error];
            let cause = places.into_iter().find_map(Value::as_str).unwrap_or("no cause given");
            vec![StreamEvent::Working, StreamEvent::Warning(cause.to_owned())]
        }
        _ => Vec::new(),
    }
}

fn finish(part: &Value) -> Vec<StreamEvent> {
    let counts = ["/input", "/output", "/reasoning", "/cache/read", "/cache/write"];
    let usage = Usage {
        tokens: sum(&part["tokens"], &counts),
        // It says 0 for a model whose price it does not know.
        cost_usd: dollars(&part["cost"]).filter(|cost| *cost > 0.0),
        ..Usage::default()
    };
    let then = match text(&part["reason"]) {
        "stop" => StreamEvent::Done,
        "tool-calls" => StreamEvent::Working,
        reason @ ("length" | "content-filter" | "error") => {
            StreamEvent::Failed(format!("its reply was cut off ({reason})"))
        }
        _ => return vec![StreamEvent::Used { id: None, usage }],
    };
    vec![StreamEvent::Used { id: None, usage }, then]
}
