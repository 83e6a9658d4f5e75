//! A run's events, one JSON line each, only ever appended.

use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use accord_git::{create_folders, sync_folder};
use accord_project::{Error, Project, Result};
use serde::{Deserialize, Serialize};

use crate::engine::{Event, RunId, State};
use crate::moved::Moved;

const VERSION: u32 = 1;
const FILE: &str = "journal.jsonl";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    version: u32,
    pub at: jiff::Timestamp,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug)]
pub struct Journal {
    pub id: RunId,
    /// It also holds the run's prompts and replies.
    pub(crate) folder: PathBuf,
    moved: Option<Moved>,
}

/// While this lives, no other process drives the run. The system frees it if its process dies.
pub(crate) struct DriverLock {
    _lock: File,
}

fn runs_folder(project: &Project) -> PathBuf {
    project.state_dir().join("runs")
}

fn drop_torn_line(file: &mut File) -> std::io::Result<()> {
    let mut tail = Vec::new();
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(1)))?;
    file.read_to_end(&mut tail)?;
    if tail.iter().all(|byte| *byte == b'\n') {
        return Ok(());
    }
    let mut all = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut all))?;
    file.set_len(all.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end as u64 + 1))
}

impl Journal {
    /// A journal with no events, under the first free `NAME-n`.
    pub(crate) fn create(
        project: &Project,
        name: &str,
        is_taken: &dyn Fn(&RunId) -> bool,
    ) -> Result<Self> {
        let runs = runs_folder(project);
        let failed = |error| {
            Error::cannot(
                format!("cannot create a run in {}: {error}", runs.display()),
                "check that it can be written",
            )
        };
        create_folders(&runs).map_err(failed)?;
        for id in (1..=u32::MAX)
            .map(|number| RunId(format!("{name}-{number}")))
            .filter(|id| !is_taken(id))
        {
            let folder = runs.join(&id.0);
            match fs::create_dir(&folder) {
                Ok(()) => return Ok(Self { id, folder, moved: None }),
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(failed(error)),
            }
        }
        Err(failed(std::io::ErrorKind::AlreadyExists.into()))
    }

    /// Every run, the oldest first.
    pub fn all(project: &Project) -> Vec<Self> {
        let folders = fs::read_dir(runs_folder(project)).into_iter().flatten().flatten();
        let open = |folder: fs::DirEntry| {
            let id = RunId(folder.file_name().to_string_lossy().into_owned());
            let mut journal = Self { id, folder: folder.path(), moved: None };
            let first: Option<Entry> = serde_json::from_slice(&journal.first_line()?).ok();
            if let Some(Entry { event: Event::Started(start), .. }) = &first {
                journal.moved = Moved::find(project, start);
            }
            Some((first.map(|entry| entry.at), journal))
        };
        let mut all: Vec<_> = folders.filter_map(open).collect();
        all.sort_by_key(|(started, _)| *started);
        all.into_iter().map(|(_, journal)| journal).collect()
    }

    /// `None` if a crash came before the run's start was written.
    fn first_line(&self) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        BufReader::new(File::open(self.path()).ok()?).read_until(b'\n', &mut line).ok()?;
        line.ends_with(b"\n").then_some(line)
    }

    /// `name` is a run's ID, or what it was started on, which means the latest such run.
    pub fn find(project: &Project, name: &str) -> Result<Self> {
        let all = Self::all(project);
        let is_of = |journal: &&Self| {
            journal.id.0.rsplit_once('-').is_some_and(|(goal, _)| goal.eq_ignore_ascii_case(name))
        };
        let found = all.iter().find(|journal| journal.id.0 == name).or(all.iter().rfind(is_of));
        found.cloned().ok_or_else(|| {
            Error::cannot(format!("there is no run `{name}`"), "`accord runs` lists them")
        })
    }

    fn path(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::cannot(
            format!("the journal {} cannot be used: {cause}", self.path().display()),
            "mend the cause, then `accord resume`",
        )
    }

    /// A last line with no end was cut off by a crash, and never happened.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let bytes = fs::read(self.path()).map_err(|error| self.failed(error))?;
        let lines =
            bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
        let entry = |(index, line): (usize, &[u8])| {
            let value: serde_json::Value = serde_json::from_slice(line)
                .map_err(|error| self.failed(format!("line {}: {error}", index + 1)))?;
            if value["version"] != VERSION {
                return Err(Error::cannot(
                    format!(
                        "the run {} has version {}, and this accord reads {VERSION}",
                        self.id, value["version"]
                    ),
                    "update accord",
                ));
            }
            serde_json::from_value(value)
                .map_err(|error| self.failed(format!("line {}: {error}", index + 1)))
        };
        lines.enumerate().map(entry).collect()
    }

    pub(crate) fn replay(&self) -> Result<State> {
        let mut events = self.entries()?.into_iter().map(|entry| entry.event);
        let Some(Event::Started(start)) = events.next() else {
            return Err(self.failed("it does not begin with the run's start"));
        };
        let mut state = State::new(*start);
        events.for_each(|event| state.apply(&event));
        self.moved.iter().for_each(|moved| moved.apply_to(&mut state.start));
        Ok(state)
    }

    pub fn state(&self) -> Result<State> {
        let is_driven = self.is_driven();
        let state = self.replay()?;
        Ok(if is_driven { state } else { state.at_rest() })
    }

    pub(crate) fn append(&self, event: &Event) -> Result<()> {
        let entry = Entry { version: VERSION, at: jiff::Timestamp::now(), event: event.clone() };
        let line = serde_json::to_string(&entry).map_err(|error| self.failed(error))? + "\n";
        let write = || {
            let mut file =
                File::options().read(true).append(true).create(true).open(self.path())?;
            file.lock()?;
            drop_torn_line(&mut file)?;
            file.write_all(line.as_bytes())?;
            file.sync_data()?;
            if matches!(event, Event::Started(_)) {
                // The file and its folder are new.
                self.folder.ancestors().take(2).try_for_each(sync_folder)?;
            }
            Ok(())
        };
        write().map_err(|error: std::io::Error| self.failed(error))
    }

    fn seat_file(&self) -> std::io::Result<File> {
        File::options().append(true).create(true).open(self.folder.join("driver.lock"))
    }

    pub(crate) fn take_seat(&self) -> Result<DriverLock> {
        let file = self.seat_file().map_err(|error| self.failed(error))?;
        // `is_driven` holds the lock for a moment too.
        for _ in 0..10 {
            match file.try_lock() {
                Ok(()) => return Ok(DriverLock { _lock: file }),
                Err(TryLockError::WouldBlock) => {
                    std::thread::sleep(std::time::Duration::from_millis(10))
                }
                Err(TryLockError::Error(error)) => return Err(self.failed(error)),
            }
        }
        Err(Error::refused(
            format!("another process is driving the run {}", self.id),
            format!(
                "follow it with `accord log {0}`, or steer it with `accord note {0} TEXT`",
                self.id
            ),
        ))
    }

    pub fn is_driven(&self) -> bool {
        self.seat_file()
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}
