//! [`Caller`]: who asks for an action, and whether that is a person.
//!
//! This stops an agent that cuts corners. One that hides its variable is stopped only by
//! signatures.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use accord_formats::decision::Via;

use crate::{Error, Result};

/// The variable that a run sets for its agents. No person has it, so nobody is asked to confirm.
const RUN_VARIABLE: &str = "ACCORD_ROLE";

/// The variables that coding agents set for the commands that they start. Those that name only an
/// editor or a setting are left out, since a person's own terminal has them too.
pub const AGENT_VARIABLES: [&str; 9] = [
    RUN_VARIABLE,
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "AUGMENT_AGENT",
    "AI_AGENT",
];

/// Asks at the terminal whether a person is there and means to do `what`, although `variable` is
/// set. It is false if nobody can be asked.
pub type Confirm = fn(what: &str, variable: &str) -> bool;

/// Who asks for an action. Its copies share one confirmation, so a person is asked only once.
#[derive(Clone)]
pub struct Caller {
    front_end: FrontEnd,
    /// The variable that shows that an agent has started this process.
    variable: Option<&'static str>,
    is_confirmed: Arc<AtomicBool>,
}

#[derive(Clone, Copy)]
enum FrontEnd {
    Command(Confirm),
    Page,
    Tool,
    Elicitation,
}

/// A command that cannot ask for a confirmation.
impl Default for Caller {
    fn default() -> Self {
        Self::command(|_, _| false)
    }
}

impl Caller {
    fn new(front_end: FrontEnd) -> Self {
        let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let variable = AGENT_VARIABLES.into_iter().find(is_set);
        Self { front_end, variable, is_confirmed: Arc::default() }
    }

    /// Whoever has started this process.
    pub fn command(confirm: Confirm) -> Self {
        Self::new(FrontEnd::Command(confirm))
    }

    /// An agent that calls an MCP tool, whatever variables it has set.
    pub fn tool() -> Self {
        Self::new(FrontEnd::Tool)
    }

    /// The person who has answered a form in their MCP client.
    pub fn elicitation() -> Self {
        Self::new(FrontEnd::Elicitation)
    }

    /// Whoever has the link of a page that this caller starts. They may decide only if this caller
    /// may, so any confirmation is asked for now.
    pub fn page(&self) -> Self {
        self.confirm("start a page that records decisions");
        Self { front_end: FrontEnd::Page, ..self.clone() }
    }

    /// The variable that shows an agent, unless a person has confirmed that they are none.
    pub fn agent_variable(&self) -> Option<&'static str> {
        self.variable.filter(|_| !self.is_confirmed.load(Ordering::Relaxed))
    }

    /// Whether nothing shows that this is an agent. Nobody is asked to confirm.
    pub(crate) fn is_person(&self) -> bool {
        self.via() != Via::Agent
    }

    /// How a record that this caller asks for comes about.
    pub(crate) fn via(&self) -> Via {
        match self.front_end {
            FrontEnd::Elicitation => Via::Mcp,
            FrontEnd::Tool => Via::Agent,
            _ if self.agent_variable().is_some() => Via::Agent,
            FrontEnd::Page => Via::Page,
            FrontEnd::Command(_) if self.variable.is_some() => Via::Confirmed,
            FrontEnd::Command(_) if std::io::stdin().is_terminal() => Via::Terminal,
            FrontEnd::Command(_) => Via::Script,
        }
    }

    /// Refuses unless this is a person. `what` is what they want, such as "approve the spec x".
    pub(crate) fn require_person(&self, what: &str) -> Result<Via> {
        self.confirm(what);
        match self.via() {
            Via::Agent => Err(self.refusal(what)),
            via => Ok(via),
        }
    }

    fn confirm(&self, what: &str) {
        if let (FrontEnd::Command(confirm), Some(variable)) =
            (self.front_end, self.agent_variable())
            && variable != RUN_VARIABLE
        {
            self.is_confirmed.store(confirm(what, variable), Ordering::Relaxed);
        }
    }

    fn refusal(&self, what: &str) -> Error {
        let (started, help) = match self.front_end {
            FrontEnd::Page => (
                "page",
                "an agent must ask the person it works for. That person runs `accord ui` in a \
                 terminal of their own, and decides there",
            ),
            _ if self.variable == Some(RUN_VARIABLE) => (
                "command",
                "do the work that you were given. If it takes a decision, ask the person who \
                 started the run: end your turn with a question",
            ),
            _ => (
                "command",
                "an agent must ask the person it works for; a spec goes to them with the MCP tool \
                 `request_approval`. That person runs this command in a terminal of their own, \
                 and confirms it there if asked",
            ),
        };
        let sign = self.variable.map(|name| format!(" ({name} is set)")).unwrap_or_default();
        let message =
            format!("only a person may {what}, and a coding agent started this {started}{sign}");
        Error::refused(message, help)
    }
}
