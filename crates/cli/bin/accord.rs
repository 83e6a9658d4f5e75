fn main() -> std::process::ExitCode {
    accord::run(std::env::args_os())
}
