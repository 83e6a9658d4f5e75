//! The same program under the name that makes `cargo accord` work.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    accord::run(std::env::args_os())
}
