//! Reads a plan's frontmatter, which looks like YAML but often is not valid.

use serde_json::{Map, Value, json};

use crate::{one_line, parse_yaml, yaml_string};

const PLAN_KEYS: [&str; 5] = ["name", "overview", "todos", "phases", "isproject"];
const TODO_KEYS: [&str; 4] = ["id", "content", "status", "dependencies"];

/// Splits `text` into its frontmatter and the rest. Prose between two horizontal rules does not
/// count as frontmatter.
pub(super) fn split(text: &str) -> Option<(&str, &str)> {
    let (opening, rest) = text.trim_start().split_once('\n')?;
    if opening.trim_end() != "---" {
        return None;
    }
    let lines = || rest.split_inclusive('\n');
    let closing = lines().position(|line| matches!(line.trim_end(), "---" | "..."));
    let length = |count| lines().take(count).map(str::len).sum::<usize>();
    let is_frontmatter = |yaml: &str| {
        let entries = entries(yaml);
        let opens_with_key = entries.first().is_none_or(|entry| entry.key.is_some());
        opens_with_key && entries.iter().any(|entry| entry.is(&PLAN_KEYS))
    };
    // If the closing line is missing, the frontmatter ends at the title.
    let title = (lines().zip(lines().skip(1)))
        .position(|(line, next)| line.trim().is_empty() && next.starts_with("# "));
    let is_yaml = |yaml: &str| matches!(parse_yaml(yaml), Ok(Value::Object(_)));
    match (closing, title) {
        (Some(end), _)
            if title.is_none_or(|title| end < title) || is_yaml(&rest[..length(end)]) =>
        {
            let yaml = &rest[..length(end)];
            let is_blank = yaml.trim().is_empty();
            (is_blank || is_frontmatter(yaml) || is_yaml(yaml))
                .then(|| (yaml, &rest[length(end + 1)..]))
        }
        (_, Some(end)) => Some(rest.split_at(length(end))).filter(|(yaml, _)| is_frontmatter(yaml)),
        _ => is_frontmatter(rest).then_some((rest, "")).filter(|_| is_yaml(rest)),
    }
}

/// Quotes the values and parses the result as YAML. If the indentation is wrong too, it goes by the
/// keys' names alone.
pub(super) fn read(yaml: &str) -> Map<String, Value> {
    let entries = entries(yaml);
    let quoted: String = entries.iter().map(Entry::yaml).collect();
    match parse_yaml(&quoted) {
        Ok(Value::Object(top_level)) if !top_level.contains_key("content") => top_level,
        _ => read_without_indentation(&entries),
    }
}

/// A key or list item, with the lines that continue its value.
struct Entry<'a> {
    /// The indentation, and the dash of a list item.
    margin: &'a str,
    key: Option<&'a str>,
    lines: Vec<&'a str>,
}

impl<'a> Entry<'a> {
    fn new(line: &'a str) -> Self {
        let text = line.trim_start();
        let text =
            if text == "-" { "" } else { text.strip_prefix("- ").unwrap_or(text).trim_start() };
        let is_key = |key: &str| {
            key.starts_with(char::is_alphabetic)
                && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
        };
        let pair = (text.split_once(':')).filter(|(key, value)| {
            is_key(key) && (value.is_empty() || value.starts_with(char::is_whitespace))
        });
        let (key, value) = pair.map_or((None, text), |(key, value)| (Some(key), value.trim()));
        Self { margin: &line[..line.len() - text.len()], key, lines: vec![value] }
    }

    fn is(&self, keys: &[&str]) -> bool {
        self.key.is_some_and(|own| keys.iter().any(|key| own.eq_ignore_ascii_case(key)))
    }

    fn is_item(&self) -> bool {
        self.margin.contains('-')
    }

    fn first(&self) -> &str {
        self.lines.first().copied().unwrap_or_default()
    }

    fn is_block(&self) -> bool {
        let rest = self.first().strip_prefix(['|', '>']);
        rest.is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | '+')))
    }

    fn continues_with(&self, line: &str) -> bool {
        let next = Entry::new(line);
        let is_deeper = line.len() - line.trim_start().len() > self.margin.len();
        let is_known = next.is(&PLAN_KEYS) || next.is(&TODO_KEYS);
        match (self.is_block(), self.first().is_empty()) {
            (true, _) => is_deeper,
            _ if next.key.is_none() && !next.is_item() => true,
            (_, true) => false,
            _ => is_deeper && !is_known && self.is(&["name", "overview", "content"]),
        }
    }

    fn value(&self) -> Value {
        let text = one_line(&self.lines[usize::from(self.is_block())..].join(" "));
        // Only in prose is ` #` part of the value.
        let is_word = self.is(&["id", "status", "dependencies", "todos", "phases"]);
        let is_prose = self.is(&["name", "overview", "content"]);
        let is_marked =
            text.starts_with(['"', '\'']) || (!is_prose && text.starts_with(['[', '{']));
        match parse_yaml::<Value>(&text) {
            _ if self.is_block() => text.into(),
            Ok(value) if is_marked => value,
            _ if ["", "null", "~"].contains(&&*text) || (is_word && text.starts_with('#')) => {
                Value::Null
            }
            _ if is_word => text.split(" #").next().into(),
            _ => text.into(),
        }
    }

    fn yaml(&self) -> String {
        let value = match self.value() {
            Value::Null => String::new(),
            Value::String(text) => yaml_string(&text),
            other => other.to_string(),
        };
        let key = self.key.map(|key| format!("{key}: ")).unwrap_or_default();
        format!("{}{key}{value}\n", self.margin)
    }
}

fn entries(yaml: &str) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry<'_>> = Vec::new();
    for line in yaml.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        let text = line.trim_start();
        let depth = line.len() - text.len();
        let is_comment = |last: Option<&Entry<'_>>| {
            text.starts_with('#')
                && last.is_none_or(|last| last.first().is_empty() || depth <= last.margin.len())
        };
        if is_comment(entries.last()) {
            continue;
        }
        match entries.last_mut() {
            Some(last) if last.continues_with(line) => last.lines.push(text),
            _ => entries.push(Entry::new(line)),
        }
    }
    entries
}

/// Builds the structure from the keys' names, which say what each entry belongs to.
fn read_without_indentation(entries: &[Entry<'_>]) -> Map<String, Value> {
    type Fields = Map<String, Value>;
    let mut top_level = Fields::new();
    // The to-dos of the plan itself, then those of each phase.
    let mut groups: Vec<(Value, Vec<Fields>)> = vec![(Value::Null, Vec::new())];
    let mut in_todo = false;
    let mut last_key = String::new();
    for entry in entries {
        let value = entry.value();
        let Some((_, todos)) = groups.last_mut() else { break };
        let key = entry.key.map(str::to_owned);
        let is_taken = |todo: &Fields| key.as_ref().is_some_and(|key| todo.contains_key(key));
        let is_repeat = !in_todo || todos.last().is_some_and(is_taken);
        let is_bare_item = entry.is_item() && key.is_none();
        if entry.is_item() && entry.is(&["name"]) {
            groups.push((value, Vec::new()));
            in_todo = false;
            continue;
        }
        if is_bare_item && last_key.eq_ignore_ascii_case("todos") {
            todos.push(Fields::from_iter([("content".to_owned(), value)]));
            continue;
        }
        if (entry.is_item() && entry.is(&TODO_KEYS)) || (entry.is(&["id", "content"]) && is_repeat)
        {
            todos.push(Fields::new());
            in_todo = true;
        } else if entry.is(&PLAN_KEYS)
            || (key.is_some() && entry.margin.is_empty() && (is_repeat || !entry.is(&TODO_KEYS)))
        {
            in_todo = false;
        }
        last_key = key.unwrap_or(last_key);
        let fields = todos.last_mut().filter(|_| in_todo).unwrap_or(&mut top_level);
        // A second value joins the first, as the items of a list do.
        match fields.entry(last_key.clone()).or_insert(Value::Null) {
            Value::Array(items) => items.push(value),
            slot @ Value::Null => *slot = value,
            slot => *slot = json!([slot.take(), value]),
        }
    }
    let mut groups = groups.into_iter();
    let own = json!(groups.next().map(|(_, todos)| todos));
    let phases = groups.map(|(name, todos)| json!({ "name": name, "todos": todos })).collect();
    for (key, mut found) in [("todos", own), ("phases", phases)] {
        if let (Some(Value::Array(inline)), Some(found)) =
            (top_level.remove(key), found.as_array_mut())
        {
            found.extend(inline);
        }
        top_level.insert(key.into(), found);
    }
    top_level
}
