//! A file that is touched while a step runs. After a crash, its time says when the process died.

use std::fs;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

const FILE: &str = "pulse";
const INTERVAL: Duration = Duration::from_millis(50);

/// Does `work`. Meanwhile another thread keeps the file's time current, and calls `on_beat`.
pub(super) fn during<T>(
    folder: &Path,
    mut on_beat: impl FnMut() + Send,
    work: impl FnOnce() -> T,
) -> T {
    // If it cannot be written, whatever a crash leaves is taken for a person's edit, and kept.
    let beat = || drop(fs::write(folder.join(FILE), "."));
    beat();
    let done = std::thread::scope(|scope| {
        let (_alive, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                beat();
                on_beat();
            }
        });
        work()
    });
    beat();
    done
}

/// When a step was last running.
pub(super) fn last_beat(folder: &Path) -> Option<SystemTime> {
    folder.join(FILE).metadata().and_then(|file| file.modified()).ok()
}
