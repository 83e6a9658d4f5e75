//! Which tools a role gets. They are named as Claude Code names them: `Edit`, `Bash(cargo test *)`.

use std::fmt;

use accord_formats::delivery::Role;

const READING: [&str; 3] = ["Read", "Glob", "Grep"];
const WEB: [&str; 2] = ["WebFetch", "WebSearch"];
pub(super) const EDITING: [&str; 3] = ["Edit", "Write", "NotebookEdit"];
pub(super) const SHELL: &str = "Bash";

/// Permission to use one tool.
#[derive(Clone)]
pub(super) struct Rule {
    pub(super) tool: String,
    /// The pattern in the brackets, which limits what the tool may be used on.
    pub(super) only: Option<String>,
}

/// The tools of one call.
pub(super) struct Tools {
    pub(super) rules: Vec<Rule>,
    /// Whether the role or `allowed_tools` has taken anything away.
    pub(super) is_limited: bool,
}

impl Tools {
    /// The tools of `role`, within `allowed_tools` if that has any.
    pub(super) fn of(role: Role, allowed: &[String]) -> Self {
        let only_reads = matches!(role, Role::Reviewer | Role::Planner | Role::Triage);
        let mut rules: Vec<Rule> = if allowed.is_empty() {
            usual().map(Rule::parse).collect()
        } else {
            allowed.iter().map(|rule| Rule::parse(rule)).collect()
        };
        if only_reads {
            rules.retain(|rule| WEB.contains(&rule.tool.as_str()));
            rules.splice(..0, READING.map(Rule::parse));
        }
        Self { rules, is_limited: only_reads || !allowed.is_empty() }
    }

    pub(super) fn rules_for(&self, tools: &[&str]) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(move |rule| tools.contains(&rule.tool.as_str()))
    }

    pub(super) fn has_any(&self, tools: &[&str]) -> bool {
        self.rules_for(tools).next().is_some()
    }

    /// Whether one of `tools` may be used with no pattern to limit it.
    pub(super) fn has_in_full(&self, tools: &[&str]) -> bool {
        self.rules_for(tools).any(|rule| rule.only.is_none())
    }
}

fn usual<'a>() -> impl Iterator<Item = &'a str> {
    READING.into_iter().chain(EDITING).chain([SHELL]).chain(WEB)
}

impl Rule {
    fn parse(text: &str) -> Self {
        let text = text.trim();
        let limited = text.strip_suffix(')').and_then(|text| text.split_once('('));
        let (name, only) = limited.map_or((text, None), |(name, only)| (name.trim(), Some(only)));
        let tool = usual().find(|tool| tool.eq_ignore_ascii_case(name)).unwrap_or(name);
        Self { tool: tool.to_owned(), only: only.map(str::to_owned) }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.only {
            Some(only) => write!(f, "{}({only})", self.tool),
            None => f.write_str(&self.tool),
        }
    }
}
