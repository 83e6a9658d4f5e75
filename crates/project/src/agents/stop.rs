//! The Stop hook: an agent that stops on unfinished work is sent back with the gate's findings.

use std::path::{Path, PathBuf};

use accord_formats::{Digest, RepoPath, one_line, shortened};
use accord_gate::Finding;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::record_file::LockedRecord;
use super::registration::{Agent, Part};
use super::{questions, unfinished};
use crate::{Error, Project, Result};

/// Claude Code cuts a hook's text at 10,000 characters. This leaves room for the words around it.
const MAX_LIST_BYTES: usize = 8_500;
const SESSIONS_KEPT: usize = 50;

/// The input of one call of the Stop hook.
struct Stop {
    /// Whose settings the hook was found in.
    registered_for: Agent,
    payload: Value,
}

/// The Stop hook's answer.
enum Reply {
    /// The agent stops, and nothing is said.
    Quiet,
    /// The agent stops, and the person is told this.
    Notice(String),
    /// The agent goes on working, with this prompt.
    SendBack(String),
}

/// Answers one call of the Stop hook, whose stdin was `input`. Returns the JSON to print, and the
/// error if there was one: even then the agent gets a reply, which lets it stop.
///
/// `open` opens the project, in the agent's working directory if that is known.
pub fn answer(
    registered_for: Agent,
    input: &str,
    limit: u32,
    open: impl Fn(Option<&Path>) -> Result<Project>,
) -> (Value, Option<Error>) {
    // A run checks its agent's work itself.
    if enclosing_run().is_some() {
        return (Reply::Quiet.for_agent(registered_for), None);
    }
    let stop = Stop::parse(registered_for, input);
    let agent = stop.as_ref().map_or(registered_for, Stop::agent);
    let reply = stop.and_then(|stop| match stop.is_excused() {
        true => Ok(Reply::Quiet),
        false => judge(&open(stop.folder())?, &stop, limit),
    });
    match reply {
        Ok(reply) => (reply.for_agent(agent), None),
        Err(error) => (Reply::of_failure(&error).for_agent(agent), Some(error)),
    }
}

/// The ID of the run whose agent started this process, if one did.
pub fn enclosing_run() -> Option<String> {
    std::env::var("ACCORD_RUN").ok().filter(|run| !run.is_empty())
}

impl Stop {
    /// Reads the JSON that the agent wrote to the hook's stdin. `registered_for` is the agent whose
    /// settings have the hook.
    fn parse(registered_for: Agent, input: &str) -> Result<Self> {
        let input = input.trim_start_matches('\u{feff}').trim();
        let payload = serde_json::from_str(if input.is_empty() { "{}" } else { input });
        let payload = payload.map_err(|error| {
            let message = "the hook's input is not a JSON object";
            Error::invalid(message, "let the agent start the hook").caused_by(error)
        })?;
        Ok(Self { registered_for, payload: Value::Object(payload) })
    }

    /// The agent that is stopping. It can differ from `registered_for`, since Cursor also runs the
    /// hooks in Claude Code's settings.
    fn agent(&self) -> Agent {
        let is_cursor =
            ["conversation_id", "cursor_version"].iter().any(|key| self.text(key).is_some());
        if is_cursor { Agent::Cursor } else { self.registered_for }
    }

    /// Where the agent works, which may be another work tree than the one it was started in.
    fn folder(&self) -> Option<&Path> {
        self.text("cwd").map(Path::new)
    }

    /// Whether the stop is no claim to be done: the agent was interrupted, failed, or is only
    /// planning.
    fn is_excused(&self) -> bool {
        self.text("status").is_some_and(|status| status != "completed")
            || self.text("permission_mode") == Some("plan")
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.payload[key].as_str().filter(|text| !text.is_empty())
    }

    /// Whether a person spoke last, and not a hook.
    fn is_first_of_turn(&self) -> bool {
        self.payload["stop_hook_active"] != true
            && self.payload["loop_count"].as_u64().unwrap_or(0) == 0
    }

    /// Identifies one stop of Cursor's, which may fire several hooks.
    fn stop_id(&self) -> Option<String> {
        Some(format!("{} {}", self.text("generation_id")?, self.payload["loop_count"]))
    }
}

impl Reply {
    /// The reply in the agent's own protocol, to be printed to stdout with exit code 0.
    fn for_agent(&self, agent: Agent) -> Value {
        match (self, agent) {
            (Self::SendBack(text), Agent::Cursor) => json!({ "followup_message": text }),
            (Self::SendBack(text), _) => json!({ "decision": "block", "reason": text }),
            (Self::Quiet, _) | (Self::Notice(_), Agent::Cursor) => json!({}),
            (Self::Notice(text), _) => json!({ "systemMessage": text }),
        }
    }

    /// The reply when there is no verdict. Nothing is known to be unfinished, so the agent may
    /// stop.
    fn of_failure(error: &Error) -> Self {
        let place = error.place.as_ref().map(|at| format!("{}:{}: ", at.path, at.line));
        let cause = format!("{}{}; {}", place.unwrap_or_default(), error.message, error.help);
        Self::Notice(format!(
            "accord could not judge the work: {}",
            shortened(&one_line(&cause), 1000)
        ))
    }
}

/// The recent stops in one work tree. The field names are part of the stored format.
#[derive(Default, Serialize, Deserialize)]
struct StopHistory {
    /// The ID of the newest question that has let an agent stop.
    question: u32,
    /// The sessions, the most recent last.
    sessions: Vec<Session>,
}

/// The stops of one conversation with an agent.
#[derive(Default, Serialize, Deserialize)]
struct Session {
    id: Digest,
    /// The [`Stop::stop_id`] of its last stop.
    occasion: Option<String>,
    /// How many times in a row it has been sent back.
    sent_back: u32,
    /// The digest of the findings at its last stop.
    findings: Digest,
}

fn history_path(project: &Project) -> PathBuf {
    project.repo.git_dir().join("accord/stops.json")
}

/// Answers a stop. An agent is sent back at most `limit` times in a row, and then not again for the
/// same findings.
fn judge(project: &Project, stop: &Stop, limit: u32) -> Result<Reply> {
    if stop.agent() != stop.registered_for && has_own_hook(project, stop.agent())? {
        return Ok(Reply::Quiet);
    }
    // Without this record nothing would limit the reminders, so failing to write it is an error.
    let record = LockedRecord::lock_at(&history_path(project))?;
    let mut history: StopHistory = record.read().unwrap_or_default();
    let id = Digest::of(stop.text("conversation_id").or(stop.text("session_id"))).cut(16);
    let known = history.sessions.iter().position(|session| session.id == id);
    let mut session =
        known.map_or(Session { id, ..Session::default() }, |at| history.sessions.remove(at));
    if stop.stop_id().is_some() && stop.stop_id() == session.occasion {
        return Ok(Reply::Quiet);
    }
    session.occasion = stop.stop_id();
    let asked = questions::asked_here(project)?.into_iter().rfind(|it| it.is_open());
    let reply = match asked.filter(|question| question.id > history.question) {
        Some(question) => {
            history.question = question.id;
            let text = shortened(&question.text, 1000);
            Reply::Notice(format!("accord: the agent asks: {text}"))
        }
        None => reply_to(project, stop, &mut session, limit)?,
    };
    history.sessions.push(session);
    history.sessions.drain(..history.sessions.len().saturating_sub(SESSIONS_KEPT));
    record.write(&history).map(|()| reply)
}

fn has_own_hook(project: &Project, agent: Agent) -> Result<bool> {
    let part = Part::Hook(agent);
    Ok(project.read(&RepoPath::listed(part.file()))?.is_some_and(|text| part.is_in(&text)))
}

fn reply_to(project: &Project, stop: &Stop, session: &mut Session, limit: u32) -> Result<Reply> {
    let work = unfinished::find(project)?;
    let all = work.for_agent.iter().chain(&work.for_person);
    let findings = Digest::of(all.flat_map(|it| [it.place.path.as_str(), it.message.as_str()]));
    let has_changed = std::mem::replace(&mut session.findings, findings.clone()) != findings;
    if has_changed && stop.is_first_of_turn() {
        session.sent_back = 0;
    }
    if work.for_agent.is_empty() {
        return Ok(if has_changed && !work.for_person.is_empty() {
            Reply::Notice(format!(
                "accord: this waits for a person.\n{}",
                format_findings(&work.for_person)
            ))
        } else {
            Reply::Quiet
        });
    }
    if session.sent_back >= limit {
        let text = "accord: the agent has stopped, and the gate still refuses the work. `accord \
                    gate` gives each cause.";
        return Ok(Reply::Notice(text.into()));
    }
    session.sent_back += 1;
    let draft = if work.has_draft {
        " If you were asked only to draft the spec, submit it with `accord spec submit SLUG` and \
         stop."
    } else {
        ""
    };
    Ok(Reply::SendBack(format!(
        "accord's gate refuses this work (reminder {} of {limit}):\n\n{}\nFinish it, and check \
         with `accord gate`. Do not drop or reword what was asked for, and do not approve, waive \
         or override: a person decides those. If you cannot finish, or this is not your work, say \
         so plainly.{draft}",
        session.sent_back,
        format_findings(&work.for_agent)
    )))
}

/// The findings as a list for the agent, cut off at [`MAX_LIST_BYTES`].
fn format_findings(findings: &[Finding]) -> String {
    let mut list = String::new();
    for (shown, Finding { code, place, message, help, diff, .. }) in findings.iter().enumerate() {
        let line = |text: &str| shortened(&one_line(text), 500);
        let path = line(place.path.as_str());
        let message = line(message);
        let help = line(help);
        let mut entry = format!("- {path}:{} [{code}] {message}\n  help: {help}\n", place.line);
        entry.extend(diff.iter().flat_map(|it| it.lines()).map(|it| format!("    {it}\n")));
        if list.len() + entry.len() > MAX_LIST_BYTES {
            return list
                + &format!("- and {} more; `accord gate` lists all\n", findings.len() - shown);
        }
        list += &entry;
    }
    list
}
