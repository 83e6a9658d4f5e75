//! What an agent does with its tools.

use std::fmt;

use serde_json::Value;

/// One use of a tool, with its path, pattern, command or address.
pub(super) enum Action {
    Read(String),
    Search(String),
    Edit(String),
    Run(String),
    Web(String),
    /// A tool, by name.
    Other(String),
}

impl Action {
    /// Reads a tool call of Claude Code or opencode, which name their tools and inputs much alike.
    pub(super) fn of_tool(name: &str, input: &Value) -> Self {
        let first = |keys: &[&str]| {
            keys.iter().find_map(|key| input[key].as_str()).unwrap_or_default().to_owned()
        };
        let path = || first(&["file_path", "filePath", "notebook_path", "path"]);
        match name.to_ascii_lowercase().as_str() {
            "read" | "list" => Self::Read(path()),
            "glob" | "grep" => Self::Search(first(&["pattern"])),
            "edit" | "multiedit" | "notebookedit" | "write" => Self::Edit(path()),
            "apply_patch" | "patch" => Self::Edit(patched(&first(&["patchText"]))),
            "bash" | "shell" | "powershell" => Self::Run(first(&["command"])),
            "webfetch" | "websearch" | "codesearch" => Self::Web(first(&["url", "query"])),
            _ => Self::Other(name.to_owned()),
        }
    }

    pub(super) fn reads_web(&self) -> bool {
        match self {
            Self::Web(_) => true,
            Self::Run(line) => downloads(line),
            _ => false,
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(path) => write!(f, "read {path}"),
            Self::Search(pattern) => write!(f, "search {pattern}"),
            Self::Edit(path) => write!(f, "edit {path}"),
            Self::Run(line) => write!(f, "run {line}"),
            Self::Web(what) => write!(f, "web {what}"),
            Self::Other(tool) => write!(f, "use {tool}"),
        }
    }
}

/// The files in a patch with lines such as `*** Update File: a.rs`.
fn patched(patch: &str) -> String {
    let files = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
    files.map(|(_, path)| path).collect::<Vec<_>>().join(", ")
}

/// Whether a shell command runs `curl` or `wget`, whatever the address.
fn downloads(line: &str) -> bool {
    let words = line.split(|c: char| c.is_whitespace() || "'\"`;|&()".contains(c));
    words.filter_map(|word| word.rsplit('/').next()).any(|name| ["curl", "wget"].contains(&name))
}
