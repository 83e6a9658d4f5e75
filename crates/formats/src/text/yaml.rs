//! Reads YAML with limits on its size. The YAML library is used here and nowhere else.

use serde::de::DeserializeOwned;

use super::MAX_DEPTH;

const MAX_ALIASES: usize = 100;
const MAX_VALUES: usize = 250_000;

/// Why some YAML cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct YamlError {
    /// The line of the error, counted from 1.
    pub line: usize,
    /// What is wrong, in words for a user.
    pub cause: String,
    pub(crate) help: &'static str,
    source: Box<serde_saphyr::Error>,
}

impl YamlError {
    fn new(error: serde_saphyr::Error) -> Self {
        let line = error.location().map_or(1, |at| at.line().max(1) as usize);
        if exceeds_limit(&error) {
            let cause = format!(
                "it is too large; the limits are {MAX_DEPTH} levels, {MAX_ALIASES} anchors, \
                 {MAX_ALIASES} aliases, and {MAX_VALUES} values with the aliases written out"
            );
            let help = "move the data to a file of its own";
            return Self { line, cause, help, source: Box::new(error) };
        }
        let cause =
            error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let cause = cause.split(" at line ").next().unwrap_or_default().to_owned();
        let help = "write each line as `key: value`, indent with spaces, and put a value in \
                    double quotes if it has `: ` or starts with a symbol";
        Self { line, cause, help, source: Box::new(error) }
    }
}

fn exceeds_limit(error: &serde_saphyr::Error) -> bool {
    use serde_saphyr::granit_parser::ErrorKind::RecursionLimitExceeded;
    use serde_saphyr::{Error, ExternalMessageSource::Parser};
    match error.original_error() {
        Error::Budget { .. } => true,
        // The scanner has its own limit for nested brackets, and reaches it before ours.
        Error::ExternalMessage { source, .. } => {
            matches!(&**source, Parser(scan) if matches!(scan.kind(), RecursionLimitExceeded))
        }
        _ => false,
    }
}

/// Parses `yaml`. Limits on nesting and aliases keep a small file from filling the memory.
pub fn parse_yaml<T: DeserializeOwned>(yaml: &str) -> Result<T, YamlError> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_aliases: MAX_ALIASES,
            max_anchors: MAX_ALIASES,
            max_nodes: MAX_VALUES,
        },
    };
    serde_saphyr::from_str_with_options(yaml, options).map_err(YamlError::new)
}

/// `value` as a YAML scalar that reads back as the same string.
pub fn yaml_string(value: &str) -> String {
    // JSON strings are YAML strings, once the characters that YAML does not print are escaped.
    let quoted = serde_json::Value::from(value).to_string();
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    quoted.chars().map(escape).collect()
}
