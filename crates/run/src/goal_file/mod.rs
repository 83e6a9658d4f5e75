//! The file of `run --spec`: a goal and its checks, in JSON or YAML.

mod file;
mod placeholders;
mod shell;

pub(crate) use file::{command, commands_in, passes_files, read, relative, reread};
pub(crate) use placeholders::{Passed, quoted};
