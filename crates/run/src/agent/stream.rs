//! What an agent CLI prints, a JSON object a line, and what it amounts to. No I/O.

use accord_formats::delivery::Backend;
use serde_json::Value;

use super::action::Action;
use super::{claude, codex, opencode};
use crate::engine::Usage;

/// A longer line is skipped.
const MAX_LINE_BYTES: usize = 16 * 1024 * 1024;

/// What a line means, whichever CLI printed it.
pub(super) enum Event {
    Did(Action),
    /// For the person who watches.
    Note(String),
    /// It goes on, so what it said before is not its answer.
    Working,
    Said(String),
    /// Adds to what was used, unless the last one had the same ID.
    Used {
        id: Option<String>,
        usage: Usage,
    },
    /// All that was used.
    UsedInAll(Usage),
    /// An error that it may get over.
    Trouble(String),
    /// What it has said is its answer if it exits cleanly with no further word.
    MayBeDone,
    Done,
    Failed(String),
    OverBudget,
}

#[derive(Default, PartialEq)]
enum Standing {
    #[default]
    Working,
    MayBeDone,
    Done,
    Failed(String),
    OverBudget,
}

/// One call's output, read as it comes.
pub struct Stream {
    read: fn(&Value) -> Vec<Event>,
    line: Vec<u8>,
    standing: Standing,
    said: Vec<String>,
    trouble: Option<String>,
    usage: Usage,
    last_counted: Option<String>,
}

impl Stream {
    /// The `command` back end has no stream, and its lines mean nothing here.
    pub fn of(backend: Backend) -> Self {
        Self {
            read: match backend {
                Backend::Claude => claude::read,
                Backend::Codex => codex::read,
                Backend::Opencode => opencode::read,
                Backend::Command => |_| Vec::new(),
            },
            line: Vec::new(),
            standing: Standing::default(),
            said: Vec::new(),
            trouble: None,
            usage: Usage::default(),
            last_counted: None,
        }
    }

    /// Takes the next bytes, cut anywhere, and returns lines of progress.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut progress = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.line.len() <= MAX_LINE_BYTES {
                self.line.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                let events = parse(&line).map(|value| (self.read)(&value)).unwrap_or_default();
                progress.extend(events.into_iter().filter_map(|event| self.take(event)));
            }
        }
        progress
    }

    fn take(&mut self, event: Event) -> Option<String> {
        match event {
            Event::Did(action) => {
                self.usage.read_web |= action.reads_web();
                return Some(action.to_string());
            }
            Event::Note(text) => return Some(text),
            Event::Trouble(text) => {
                return Some(format!("error: {}", self.trouble.insert(text)));
            }
            Event::Working => {
                self.standing = Standing::Working;
                self.said.clear();
            }
            Event::Said(text) => self.said.push(text),
            Event::Used { id, usage } => {
                if id.is_none() || id != self.last_counted {
                    self.usage = self.usage.plus(usage);
                }
                self.last_counted = id;
            }
            Event::UsedInAll(all) => {
                self.usage.tokens = all.tokens.or(self.usage.tokens);
                self.usage.cost_usd = all.cost_usd.or(self.usage.cost_usd);
                self.usage.read_web |= all.read_web;
            }
            Event::MayBeDone if self.standing != Standing::Working => {}
            Event::MayBeDone => self.standing = Standing::MayBeDone,
            Event::Done => self.standing = Standing::Done,
            Event::Failed(why) => self.standing = Standing::Failed(why),
            Event::OverBudget => self.standing = Standing::OverBudget,
        }
        None
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Whether the final event has come.
    pub(super) fn is_over(&self) -> bool {
        !matches!(self.standing, Standing::Working | Standing::MayBeDone)
    }

    pub(super) fn is_over_budget(&self) -> bool {
        self.standing == Standing::OverBudget
    }

    /// The agent's last message, or why there is none. An exit code proves neither.
    pub fn answer(&self, exited_cleanly: bool) -> Result<String, String> {
        match (&self.standing, &self.trouble) {
            (Standing::Done, _) => Ok(self.said.join("\n")),
            (Standing::MayBeDone, _) if exited_cleanly => Ok(self.said.join("\n")),
            (Standing::Failed(why), _) => Err(why.clone()),
            (Standing::OverBudget, _) => Err("it ran out of budget".into()),
            (_, Some(trouble)) => Err(format!("it ended without an answer, after: {trouble}")),
            (_, None) => Err("it ended without an answer".into()),
        }
    }
}

fn parse(line: &[u8]) -> Option<Value> {
    let text = String::from_utf8_lossy(Some(line).filter(|line| line.len() <= MAX_LINE_BYTES)?);
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}

/// Empty for anything but a string.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for anything but an array.
pub(super) fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The sum of the counts at these JSON pointers; unknown if there is none.
pub(super) fn sum(value: &Value, pointers: &[&str]) -> Option<u64> {
    pointers.iter().filter_map(|at| value.pointer(at)?.as_u64()).reduce(u64::saturating_add)
}

/// A cost that is negative, or so large that sums overflow, is none.
pub(super) fn dollars(value: &Value) -> Option<f64> {
    value.as_f64().filter(|cost| (0.0..1e12).contains(cost))
}
