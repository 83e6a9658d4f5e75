//! What differs between Unix and Windows. `unix.rs` and `windows.rs` have the same items, so that
//! other crates need to ask for the system only where a sandbox is concerned.
//!
//! Internal to `cargo-accord`: this API changes without notice.

use std::io;
use std::path::{Path, PathBuf};

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Whether git or a shell would run the file at `path`.
pub fn is_executable(path: &Path) -> bool {
    executable_bit(path).unwrap_or_else(|| path.is_file())
}

/// Stands in for [`Path::canonicalize`], whose `\\?\C:\` form git, sh and cargo do not take.
pub trait RealPath {
    /// The absolute path with every link followed, spelled as the disk has it.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}
