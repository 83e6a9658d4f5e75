//! What each agent's settings need, and where.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::Serialize;
use serde_json::{Value, json};

use super::{guide, json, toml};

/// The name of the MCP server in each agent's settings.
pub(super) const SERVER: &str = "accord";
const HOOK_SECONDS: u32 = 60;

/// The same on every machine: accord from PATH, or else the copy that the git hooks run.
const PROGRAM: &str = r#"PATH="$PATH:$(git rev-parse --git-common-dir)/accord/bin" accord"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Cursor,
}

impl Agent {
    pub(super) const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Cursor];

    fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
        }
    }

    /// Many tools read AGENTS.md, so it is a sign of none.
    pub(super) fn has_left_signs_in(self, top: &Path) -> bool {
        let signs: &[&str] = match self {
            Self::Claude => &[".claude", "CLAUDE.md", ".mcp.json"],
            Self::Codex => &[".codex"],
            Self::Cursor => &[".cursor", ".cursorrules"],
        };
        signs.iter().any(|sign| top.join(sign).exists())
    }

    /// What a person must do before the agent uses what was registered.
    pub fn first_use(self) -> &'static str {
        match self {
            Self::Claude => "in Claude Code, start a new session and approve the server `accord`",
            Self::Codex => {
                "in Codex, trust this project, then trust the hook in /hooks; until then it is \
                 skipped"
            }
            Self::Cursor => "in Cursor, switch on the server `accord` in the MCP settings",
        }
    }

    fn server(self) -> Value {
        let serve = format!("{PROGRAM} mcp");
        match self {
            Self::Claude => json!({ "command": "sh", "args": ["-c", serve] }),
            // Codex hands a server only the variables that are listed.
            Self::Codex => {
                json!({ "command": "sh", "args": ["-c", serve], "env_vars": ["ACCORD_RUN"] })
            }
            Self::Cursor => {
                let args = ["-c", &format!("cd \"$1\" && {serve}"), "sh", "${workspaceFolder}"];
                json!({ "type": "stdio", "command": "sh", "args": args })
            }
        }
    }

    fn hook(self) -> Value {
        // Exit 2 would send the agent back, and an accord that lacks the command exits so.
        let command = format!("sh -c '{PROGRAM} agents stop {self} || exit 1'");
        match self {
            Self::Cursor => json!({ "command": command, "timeout": HOOK_SECONDS }),
            _ => {
                let hook =
                    json!({ "type": "command", "command": command, "timeout": HOOK_SECONDS });
                json!({ "hooks": [hook] })
            }
        }
    }

    fn event(self) -> &'static str {
        if self == Self::Cursor { "stop" } else { "Stop" }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Agent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|agent| agent.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| "use one of: claude, codex, cursor".into())
    }
}

/// Whether a command line, however a person has rewritten it, has accord and then `subcommand`.
pub(super) fn runs(line: &str, subcommand: &[&str]) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let rest: Vec<&str> = words.skip_while(|word| !matches!(*word, "accord" | "xtask")).collect();
    rest.windows(subcommand.len()).any(|words| words == subcommand)
}

pub(super) fn name_taken() -> String {
    format!("it has a server named `{SERVER}` that does not run `accord mcp`")
}

/// One thing that accord adds to one file.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Server(Agent),
    Hook(Agent),
    Guide,
}

impl Part {
    pub(super) fn of(agents: &[Agent]) -> Vec<Self> {
        agents.iter().flat_map(|agent| [Self::Server(*agent), Self::Hook(*agent)]).collect()
    }

    pub(super) fn file(self) -> &'static str {
        match self {
            Self::Server(Agent::Claude) => ".mcp.json",
            Self::Server(Agent::Codex) => ".codex/config.toml",
            Self::Server(Agent::Cursor) => ".cursor/mcp.json",
            Self::Hook(Agent::Claude) => ".claude/settings.json",
            Self::Hook(Agent::Codex) => ".codex/hooks.json",
            Self::Hook(Agent::Cursor) => ".cursor/hooks.json",
            Self::Guide => guide::FILE,
        }
    }

    pub(super) fn what(self) -> &'static str {
        match self {
            Self::Server(_) => "the MCP server",
            Self::Hook(_) => "the Stop hook",
            Self::Guide => "the lines for agents",
        }
    }

    /// `text` has no BOM. An error is the cause, to follow the file's name.
    pub(super) fn add(self, text: &str) -> Result<String, String> {
        match self {
            Self::Server(agent @ Agent::Codex) => toml::add_server(text, &agent.server()),
            Self::Server(agent) => json::add_server(text, &agent.server()),
            Self::Hook(agent) => {
                json::add_hook(text, agent.event(), &agent.hook(), agent == Agent::Cursor)
            }
            Self::Guide => guide::add(text),
        }
    }

    /// Empty if the file holds nothing else.
    pub(super) fn remove(self, text: &str) -> Result<String, String> {
        match self {
            Self::Server(agent @ Agent::Codex) => toml::remove_server(text, &agent.server()),
            Self::Server(_) => json::remove_server(text),
            Self::Hook(agent) => json::remove_hook(text, agent.event()),
            Self::Guide => guide::remove(text),
        }
    }

    pub(super) fn is_in(self, text: &str) -> bool {
        let text = text.trim_start_matches('\u{feff}');
        self.remove(text).is_ok_and(|less| less != text)
    }
}
