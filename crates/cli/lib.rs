//! accord refuses a merge until the work matches what was asked for.
//!
//! The library is one function, for mounting accord in an xtask of your own. Hand it every
//! command that you do not know, since the git hooks run a copy of your program too:
//!
//! ```no_run
//! use std::process::ExitCode;
//!
//! # fn dist() -> ExitCode { ExitCode::SUCCESS }
//! fn main() -> ExitCode {
//!     match std::env::args().nth(1).as_deref() {
//!         Some("dist") => dist(),
//!         _ => accord::run(std::env::args_os()),
//!     }
//! }
//! ```

mod args;
mod assets;
mod commands;
mod confirm;
mod context;
mod dispatch;
mod help;
mod logging;
mod output;
mod render;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs one accord command and returns its exit code: 0 if fine, 1 if refused, 2 if it could not
/// judge, 3 if a run waits for a person. As in [`std::env::args_os`], the first argument is the
/// program's name.
pub fn run<I>(args: I) -> ExitCode
where
    I: IntoIterator,
    I::Item: Into<OsString>,
{
    let mut args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    // `cargo accord gate` starts `cargo-accord accord gate`.
    if args.get(1).is_some_and(|first| first == "accord") {
        args.remove(1);
    }
    ExitCode::from(dispatch::dispatch(&args) as u8)
}
