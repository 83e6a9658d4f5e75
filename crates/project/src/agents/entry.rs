//! Recognizes accord's own entries in an agent's settings, in JSON and TOML alike.

/// The name of the MCP server in each agent's settings.
pub(super) const SERVER: &str = "accord";

/// Why a settings file cannot be edited. The message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub(super) enum EditError {
    #[error("it is not valid JSON: {0}")]
    Json(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("it is not valid TOML: {} at line {line}", source.message())]
    Toml { source: Box<toml_edit::TomlError>, line: usize },
    #[error("it is not a JSON object")]
    NotAnObject,
    #[error("it has `{0}` twice")]
    DuplicateKey(String),
    #[error("its `{key}` is not {expected}")]
    WrongType { key: String, expected: &'static str },
    #[error("it has a server named `{SERVER}` that does not run `accord mcp`")]
    NameTaken,
    #[error("the markers `{begin}` and `{end}` do not pair up")]
    UnpairedMarkers { begin: &'static str, end: &'static str },
}

/// Whether a command line runs accord with `subcommand`, however a person has rewritten it.
pub(super) fn runs_accord(line: &str, subcommand: &[&str]) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let rest: Vec<&str> = words.skip_while(|word| !matches!(*word, "accord" | "xtask")).collect();
    rest.windows(subcommand.len()).any(|words| words == subcommand)
}
