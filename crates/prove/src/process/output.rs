//! What a process left when it ended.

use std::fmt;
use std::time::Duration;

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessEnd {
    /// It ended by itself with this code, or with none if a signal ended it.
    Exited(Option<i32>),
    /// It was stopped, at its deadline or by its supervisor.
    TimedOut,
    /// It could not be started. `stderr` says why.
    NotStarted,
}

impl fmt::Display for ProcessEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(Some(code)) => write!(f, "exited with {code}"),
            Self::Exited(None) => f.write_str("was ended by a signal"),
            Self::TimedOut => f.write_str("was stopped"),
            Self::NotStarted => f.write_str("did not start"),
        }
    }
}

/// A process that has ended, with what it printed.
pub struct ProcessOutput {
    /// How it ended.
    pub ending: ProcessEnd,
    /// The end of its standard output.
    pub stdout: String,
    /// The end of its standard error.
    pub stderr: String,
    /// How long it ran.
    pub took: Duration,
}

impl ProcessOutput {
    /// How long it ran, in milliseconds.
    pub fn millis(&self) -> u64 {
        u64::try_from(self.took.as_millis()).unwrap_or(u64::MAX)
    }

    /// Its exit code, if it ended by itself and not by a signal.
    pub fn exit_code(&self) -> Option<i32> {
        match self.ending {
            ProcessEnd::Exited(code) => code,
            _ => None,
        }
    }

    /// Its standard output, and then its standard error.
    pub fn output(&self) -> String {
        [self.stdout.trim_end(), self.stderr.trim_end()].join("\n").trim().to_owned()
    }
}
