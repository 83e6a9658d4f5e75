//! A file that is touched while a step runs. After a crash, its time says when the process died.

use std::fs;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

const FILE: &str = "pulse";
const INTERVAL: Duration = Duration::from_millis(50);

/// Keeps the file's time current until it is dropped.
pub(super) struct Heartbeat {
    _alive: mpsc::Sender<()>,
}

impl Heartbeat {
    pub(super) fn start(folder: &Path) -> Self {
        let file = folder.join(FILE);
        let (alive, stopped) = mpsc::channel();
        // If it cannot be written, whatever a crash leaves is taken for a person's edit, and kept.
        let beat = move || drop(fs::write(&file, "."));
        beat();
        std::thread::spawn(move || {
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                beat();
            }
            beat();
        });
        Self { _alive: alive }
    }
}

/// When a step was last running.
pub(super) fn last_beat(folder: &Path) -> Option<SystemTime> {
    folder.join(FILE).metadata().and_then(|file| file.modified()).ok()
}
