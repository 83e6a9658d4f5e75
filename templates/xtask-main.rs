//! `cargo xtask gate` and accord's other commands. Match your own tasks before the last line.

fn main() -> std::process::ExitCode {
    accord::run(std::env::args_os())
}
