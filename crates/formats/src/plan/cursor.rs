//! Reads Cursor's plans. One may start with YAML frontmatter or a comment of IDs, or be plain
//! Markdown.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{Plan, Todo, body, frontmatter};
use crate::text::{label_key, with_plain_margins};
use crate::{Text, one_line};

/// Reads a plan. This never fails: what cannot be read as frontmatter stays in the body.
pub fn read(text: &Text) -> Plan {
    let plain = text.without_bom().replace("\r\n", "\n");
    let mut plan = Plan::default();
    let mut rest = without_id_comment(&plain);
    // A stub frontmatter can stand ahead of the real one.
    while let Some((yaml, after)) = frontmatter::split(rest) {
        read_keys(&mut plan, frontmatter::read(yaml));
        rest = without_id_comment(after);
        if !plan.todos.is_empty() {
            break;
        }
    }
    plan.body = body::close_open_blocks(&with_plain_margins(rest.trim_start_matches('\n')));
    plan.title = plan.title.or_else(|| body::title(&plan.body));
    drop_repeats(&mut plan.todos);
    if plan.todos.is_empty() {
        plan.todos = body::todos(&plan.body);
    }
    plan
}

fn without_id_comment(text: &str) -> &str {
    let comment = text.trim_start().strip_prefix("<!--").and_then(|rest| rest.split_once("-->"));
    let is_id =
        |word: &str| word.len() >= 8 && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    comment.filter(|(ids, _)| ids.split_whitespace().all(is_id)).map_or(text, |(_, rest)| rest)
}

fn read_keys(plan: &mut Plan, frontmatter: Map<String, Value>) {
    for (key, value) in frontmatter {
        match (label_key(&key).as_str(), value) {
            ("name" | "title", value) if plan.title.is_none() => plan.title = text_of(&value),
            ("overview", value) if plan.overview.is_none() => plan.overview = text_of(&value),
            ("todos", Value::Array(todos)) => read_todos(plan, todos, None),
            ("phases", Value::Array(phases)) => {
                phases.into_iter().zip(1..).for_each(|(phase, at)| read_phase(plan, phase, at));
            }
            ("isproject", _) => {}
            (_, value) => plan.details.extend(text_of(&value).map(|value| (key, value))),
        }
    }
}

fn read_phase(plan: &mut Plan, phase: Value, number: usize) {
    let named = ["name", "title"].iter().find_map(|key| text_of(phase.get(key)?));
    let name = named.unwrap_or_else(|| format!("Phase {number}"));
    let Value::Object(fields) = phase else {
        return plan.details.extend(text_of(&phase).map(|value| (name, value)));
    };
    for (key, value) in fields {
        match (label_key(&key).as_str(), value) {
            ("todos", Value::Array(todos)) => read_todos(plan, todos, Some(&name)),
            ("name" | "title", _) => {}
            (_, value) => {
                plan.details.extend(text_of(&value).map(|v| (format!("{name}: {key}"), v)))
            }
        }
    }
}

fn read_todos(plan: &mut Plan, todos: Vec<Value>, phase: Option<&str>) {
    for value in todos.into_iter().filter(|value| !value.is_null()) {
        let mut todo =
            Todo { status: "pending".into(), phase: phase.map(str::to_owned), ..Todo::default() };
        let mut others = Vec::new();
        match value {
            Value::Object(fields) => {
                for (key, value) in fields {
                    let Some(text) = text_of(&value) else { continue };
                    match label_key(&key).as_str() {
                        "id" => todo.id = Some(text),
                        "content" => todo.content = text,
                        "status" => todo.status = text,
                        "dependencies" => {
                            todo.dependencies = text.split(", ").map(str::to_owned).collect();
                        }
                        _ => others.push((key, text)),
                    }
                }
            }
            other => todo.content = text_of(&other).unwrap_or_default(),
        }
        if todo.content.is_empty() {
            let named = |(key, text): (String, String)| match label_key(&key).as_str() {
                "title" | "text" | "description" | "task" | "name" => text,
                _ => format!("{key}: {text}"),
            };
            todo.content = others.drain(..).map(named).collect::<Vec<_>>().join("; ");
        }
        let name = todo.id.clone().unwrap_or_else(|| format!("to-do {}", plan.todos.len() + 1));
        plan.details.extend(others.into_iter().map(|(key, text)| (format!("{name}: {key}"), text)));
        plan.todos.push(todo);
    }
}

/// A plan may list a to-do both at the top and in its phase.
fn drop_repeats(todos: &mut Vec<Todo>) {
    let identity = |todo: &Todo| (todo.id.clone(), todo.content.clone());
    let phased: HashSet<_> =
        todos.iter().filter(|todo| todo.phase.is_some()).map(identity).collect();
    todos.retain(|todo| todo.phase.is_some() || !phased.contains(&identity(todo)));
}

/// Any value as one line of text. `None` if that is empty.
fn text_of(value: &Value) -> Option<String> {
    let parts: Vec<String> = match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![one_line(text)],
        Value::Array(items) => items.iter().filter_map(text_of).collect(),
        Value::Object(fields) => (fields.iter())
            .filter_map(|(key, value)| Some(format!("{key}: {}", text_of(value)?)))
            .collect(),
        other => vec![other.to_string()],
    };
    Some(parts.join(", ")).filter(|text| !text.is_empty())
}
