//! Following the output of an agent CLI, which is one JSON object a line. No I/O.

use accord_engine::Usage;
use accord_formats::delivery::Backend;
use serde_json::Value;

use super::stream_event::StreamEvent;
use super::{claude, codex, opencode};

/// A longer line is skipped.
const MAX_LINE_BYTES: usize = 16 * 1024 * 1024;

/// How far the call is.
#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Working,
    MayBeDone,
    Done,
    Failed(String),
    OverBudget,
}

/// One call's output, read as it comes.
pub struct Stream {
    read: fn(&Value) -> Vec<StreamEvent>,
    line: Vec<u8>,
    phase: Phase,
    said: Vec<String>,
    warning: Option<String>,
    usage: Usage,
    last_counted: Option<String>,
}

impl Stream {
    /// A reader for the output of `backend`. It ignores every line of the `command` back end.
    pub fn of(backend: Backend) -> Self {
        Self {
            read: match backend {
                Backend::Claude => claude::read,
                Backend::Codex => codex::read,
                Backend::Opencode => opencode::read,
                Backend::Command => |_| Vec::new(),
            },
            line: Vec::new(),
            phase: Phase::default(),
            said: Vec::new(),
            warning: None,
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

    fn take(&mut self, event: StreamEvent) -> Option<String> {
        match event {
            StreamEvent::Did(action) => {
                self.usage.read_web |= action.reads_web();
                return Some(action.to_string());
            }
            StreamEvent::Note(text) => return Some(text),
            StreamEvent::Warning(text) => {
                return Some(format!("error: {}", self.warning.insert(text)));
            }
            StreamEvent::Working => {
                self.phase = Phase::Working;
                self.said.clear();
            }
            StreamEvent::Said(text) => self.said.push(text),
            StreamEvent::Used { id, usage } => {
                if id.is_none() || id != self.last_counted {
                    self.usage = self.usage + usage;
                }
                self.last_counted = id;
            }
            StreamEvent::UsedInAll(all) => {
                self.usage.tokens = all.tokens.or(self.usage.tokens);
                self.usage.cost_usd = all.cost_usd.or(self.usage.cost_usd);
                self.usage.read_web |= all.read_web;
            }
            StreamEvent::MayBeDone if self.phase != Phase::Working => {}
            StreamEvent::MayBeDone => self.phase = Phase::MayBeDone,
            StreamEvent::Done => self.phase = Phase::Done,
            StreamEvent::Failed(why) => self.phase = Phase::Failed(why),
            StreamEvent::OverBudget => self.phase = Phase::OverBudget,
        }
        None
    }

    /// What the call has used so far. Before the final event, more may be under way.
    pub fn usage(&self) -> Usage {
        if self.is_over() { self.usage } else { self.usage.cut_off() }
    }

    /// Whether the final event has come.
    pub(super) fn is_over(&self) -> bool {
        !matches!(self.phase, Phase::Working | Phase::MayBeDone)
    }

    pub(super) fn is_over_budget(&self) -> bool {
        self.phase == Phase::OverBudget
    }

    /// The agent's last message, or why there is none. The exit code alone does not tell which.
    pub fn answer(&self, exited_cleanly: bool) -> Result<String, String> {
        match (&self.phase, &self.warning) {
            (Phase::Done, _) => Ok(self.said.join("\n")),
            (Phase::MayBeDone, _) if exited_cleanly => Ok(self.said.join("\n")),
            (Phase::Failed(why), _) => Err(why.clone()),
            (Phase::OverBudget, _) => Err("it ran out of budget".into()),
            (_, Some(warning)) => Err(format!("it ended without an answer, after: {warning}")),
            (_, None) => Err("it ended without an answer".into()),
        }
    }
}

fn parse(line: &[u8]) -> Option<Value> {
    let text = String::from_utf8_lossy(Some(line).filter(|line| line.len() <= MAX_LINE_BYTES)?);
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}
