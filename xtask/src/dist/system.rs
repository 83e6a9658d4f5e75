//! The systems that accord is packaged for.

use anyhow::{Context, Result};

/// A Rust target, and how npm calls it.
pub(super) struct System {
    pub(super) target: &'static str,
    pub(super) os: &'static str,
    pub(super) cpu: &'static str,
    pub(super) libc: Option<&'static str>,
}

/// `.github/workflows/release.yml` builds each of these.
pub(super) const SYSTEMS: &[System] = &[
    System { target: "x86_64-unknown-linux-gnu", os: "linux", cpu: "x64", libc: Some("glibc") },
    System { target: "x86_64-unknown-linux-musl", os: "linux", cpu: "x64", libc: Some("musl") },
    System { target: "aarch64-unknown-linux-gnu", os: "linux", cpu: "arm64", libc: Some("glibc") },
    System { target: "aarch64-unknown-linux-musl", os: "linux", cpu: "arm64", libc: Some("musl") },
    System { target: "x86_64-apple-darwin", os: "darwin", cpu: "x64", libc: None },
    System { target: "aarch64-apple-darwin", os: "darwin", cpu: "arm64", libc: None },
    System { target: "x86_64-pc-windows-msvc", os: "win32", cpu: "x64", libc: None },
];

impl System {
    pub(super) fn of(target: &str) -> Result<&'static Self> {
        SYSTEMS.iter().find(|system| system.target == target).with_context(|| {
            format!("accord has no packages for {target}; add it to xtask/src/dist/system.rs")
        })
    }

    pub(super) fn is_windows(&self) -> bool {
        self.os == "win32"
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_release_builds_every_system_that_the_launcher_depends_on() {
        let workflow = include_str!("../../../.github/workflows/release.yml");
        let rows = workflow.lines().filter_map(|line| line.trim().strip_prefix("- { target: "));
        let built = Vec::from_iter(rows.filter_map(|row| row.split(',').next()));
        assert_eq!(built, Vec::from_iter(super::SYSTEMS.iter().map(|system| system.target)));
    }
}
