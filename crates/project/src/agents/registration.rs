//! The entries that register accord with each agent, and the files that they go into.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::Serialize;
use serde_json::{Value, json};

use super::entry::EditError;
use super::{denials, guide, json, toml};

/// How long an agent waits for the Stop hook.
const HOOK_SECONDS: u32 = 60;

/// Shell text that starts accord on any machine: from PATH, or else the copy that the git hooks
/// run.
const PROGRAM: &str = r#"PATH="$PATH:$(git rev-parse --git-common-dir)/accord/bin" accord"#;

/// A coding agent that accord can be registered with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    /// Claude Code.
    Claude,
    /// OpenAI's Codex.
    Codex,
    /// The agent of the Cursor editor.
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

    /// Whether the work tree has files of this agent. AGENTS.md does not count, since many tools
    /// read it.
    pub(super) fn is_used_in(self, top: &Path) -> bool {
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

    /// Its settings' entry for the MCP server.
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

    /// Its settings' entry for the Stop hook.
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

    /// Its name for the event of stopping.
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

/// One entry that accord adds to one file.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Server(Agent),
    /// For Claude Code this has the deny rules too, since they share a file.
    Hook(Agent),
    CodexRules,
    CursorRules,
    Guide,
}

impl Part {
    pub(super) fn of(agents: &[Agent]) -> Vec<Self> {
        let parts = |&agent| {
            let rules = match agent {
                Agent::Claude => None,
                Agent::Codex => Some(Self::CodexRules),
                Agent::Cursor => Some(Self::CursorRules),
            };
            [Self::Server(agent), Self::Hook(agent)].into_iter().chain(rules)
        };
        agents.iter().flat_map(parts).collect()
    }

    pub(super) fn file(self) -> &'static str {
        match self {
            Self::Server(Agent::Claude) => ".mcp.json",
            Self::Server(Agent::Codex) => ".codex/config.toml",
            Self::Server(Agent::Cursor) => ".cursor/mcp.json",
            Self::Hook(Agent::Claude) => ".claude/settings.json",
            Self::Hook(Agent::Codex) => ".codex/hooks.json",
            Self::Hook(Agent::Cursor) => ".cursor/hooks.json",
            Self::CodexRules => ".codex/rules/accord.rules",
            Self::CursorRules => ".cursor/cli.json",
            Self::Guide => guide::FILE,
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Server(_) => "the MCP server",
            Self::Hook(Agent::Claude) => "the Stop hook and the deny rules",
            Self::Hook(_) => "the Stop hook",
            Self::CodexRules | Self::CursorRules => "the deny rules",
            Self::Guide => "the lines for agents",
        }
    }

    /// `text`, which has no BOM, with this entry added.
    pub(super) fn add(self, text: &str) -> Result<String, EditError> {
        match self {
            Self::Server(agent @ Agent::Codex) => toml::add_server(text, &agent.server()),
            Self::Server(agent) => json::add_server(text, &agent.server()),
            Self::Hook(agent @ Agent::Claude) => {
                let hooked = json::add_hook(text, agent.event(), &agent.hook(), false)?;
                json::add_denials(&hooked, &denials::claude(), false)
            }
            Self::Hook(agent) => {
                json::add_hook(text, agent.event(), &agent.hook(), agent == Agent::Cursor)
            }
            Self::CodexRules => denials::CODEX_BLOCK.add(text, &denials::codex()),
            Self::CursorRules => json::add_denials(text, &denials::cursor(), true),
            Self::Guide => guide::BLOCK.add(text, guide::GUIDE),
        }
    }

    /// `text` without this entry. Empty if the file holds nothing else.
    pub(super) fn remove(self, text: &str) -> Result<String, EditError> {
        match self {
            Self::Server(agent @ Agent::Codex) => toml::remove_server(text, &agent.server()),
            Self::Server(_) => json::remove_server(text),
            Self::Hook(agent @ Agent::Claude) => {
                let rest = json::remove_denials(text, &denials::claude(), false)?;
                json::remove_hook(&rest, agent.event())
            }
            Self::Hook(agent) => json::remove_hook(text, agent.event()),
            Self::CodexRules => denials::CODEX_BLOCK.remove(text),
            Self::CursorRules => json::remove_denials(text, &denials::cursor(), true),
            Self::Guide => guide::BLOCK.remove(text),
        }
    }

    pub(super) fn is_in(self, text: &str) -> bool {
        let text = text.trim_start_matches('\u{feff}');
        self.remove(text).is_ok_and(|less| less != text)
    }
}
