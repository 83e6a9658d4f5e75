//! Runs a command in a process group of its own. The whole group ends with the command: at its
//! exit, at its deadline, on Ctrl-C, or when accord itself dies.

mod output;
mod prepared;
mod signals;
mod supervise;
mod watchdog;

pub use output::{ProcessEnd, ProcessOutput};
pub use prepared::Prepared;
pub(crate) use prepared::{KeptFile, Wrapped};
pub use signals::{Interrupted, Interruption, SignalGuard};
pub(crate) use supervise::{capture, run_with_undo};
pub use supervise::{run, shell, supervise, watch};
pub(crate) use watchdog::Undo;
