//! Makes `cargo accord` work, by starting the `accord` that is installed beside it.

use std::env;
use std::process::{Command, ExitCode};

use accord_os::RealPath;

fn main() -> ExitCode {
    let name = format!("accord{}", env::consts::EXE_SUFFIX);
    let own = env::current_exe().and_then(|own| own.real_path());
    let accord = own.unwrap_or_default().with_file_name(name);
    let error = accord_os::exec(Command::new(&accord).args(env::args_os().skip(1)));
    eprintln!("error: cannot start {}: {error}", accord.display());
    eprintln!("help: install accord again, with both of its programs");
    ExitCode::from(2)
}
