//! A run's journal: its events, one JSON line each, only ever appended.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use accord_engine::{Action, Event, Question, RunId, State};
use accord_git::{create_folders, sync_folder};
use accord_project::{Error, Project, Result};
use serde::{Deserialize, Serialize};

use super::location::Location;
use super::mirror::Mirror;
use super::refresh::refresh;
use crate::agent::question;
use crate::worktree::Worktree;

const VERSION: u32 = 1;
const FILE: &str = "journal.jsonl";
const LOCK_FILE: &str = "driver.lock";

/// One line of a journal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    version: u32,
    /// When it was written.
    pub at: jiff::Timestamp,
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
    /// Only the first line has it. It is beside the event, which names no folder of this machine.
    #[serde(flatten)]
    location: Option<Location>,
}

/// A run on this machine.
#[derive(Clone, Debug)]
pub struct Journal {
    /// The run's name.
    pub id: RunId,
    /// The folder of the journal's file. It also has the run's prompts and logs.
    pub(crate) folder: PathBuf,
    /// Empty if the first line is damaged, and then [`Journal::replay`] fails.
    location: Location,
    /// Set if the run is shared, and this is a copy of the journal on the remote.
    pub(crate) mirror: Option<Mirror>,
}

/// While this lives, no other process drives the run. The system frees it if its process dies.
pub(super) struct DriverLock {
    _file: File,
}

fn runs_folder(project: &Project) -> PathBuf {
    project.state_dir().join("runs")
}

/// Removes a last line that a crash has cut off.
fn drop_partial_line(file: &mut File) -> io::Result<()> {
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

/// Windows neither locks nor shortens a file that is opened for appending.
fn open_to_lock(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// The bytes from `offset` on. It waits for a writer, whose lock on Windows keeps readers out.
fn read_from(journal: &Path, offset: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(journal)?;
    file.lock_shared()?;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}

fn whole_lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"))
}

/// `None` if a crash came before the run's start was written.
fn first_line(journal: &Path) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    BufReader::new(File::open(journal).ok()?).read_until(b'\n', &mut line).ok()?;
    line.ends_with(b"\n").then_some(line)
}

impl Journal {
    /// A journal with no events, under the first free ID `NAME-n`. The run's worktree is to be in
    /// the folder `worktrees`.
    pub(crate) fn create(
        project: &Project,
        name: &str,
        worktrees: &Path,
        is_taken: &dyn Fn(&RunId) -> bool,
    ) -> Result<Self> {
        let runs = runs_folder(project);
        let failed = |error| Error::io("create a run in", &runs, error);
        create_folders(&runs).map_err(failed)?;
        for number in 1..=u32::MAX {
            let id = RunId::new(format!("{name}-{number}"));
            let folder = runs.join(id.as_str());
            let worktree = worktrees.join(id.as_str());
            if worktree.exists() || is_taken(&id) {
                continue;
            }
            match fs::create_dir(&folder) {
                Ok(()) => {
                    let location = Location::new(project.top()?.to_owned(), worktree);
                    return Ok(Self { id, folder, location, mirror: None });
                }
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(failed(error)),
            }
        }
        Err(failed(io::ErrorKind::AlreadyExists.into()))
    }

    /// Makes a new, empty journal a shared one, whose ref is to start from the commit `first`.
    pub(crate) fn share(&mut self, remote: &str, first: &str) -> Result<Mirror> {
        let mirror = Mirror::create(&self.id, self.path(), &self.location, remote, first)?;
        Ok(self.mirror.insert(mirror).clone())
    }

    /// Makes or updates the copy of a shared run, whose ref was fetched and is at `tip`.
    pub(crate) fn copy(
        project: &Project,
        id: RunId,
        worktrees: &Path,
        remote: &str,
        tip: &str,
    ) -> Result<Self> {
        let journal = match Self::open(project, id.clone()) {
            Some((_, journal)) => journal,
            None => {
                let folder = runs_folder(project).join(id.as_str());
                create_folders(&folder).map_err(|error| Error::io("create", &folder, error))?;
                let location =
                    Location::new(project.top()?.to_owned(), worktrees.join(id.as_str()));
                let mut journal = Self { id, folder, location, mirror: None };
                journal.share(remote, "")?;
                journal
            }
        };
        journal.require_shared()?.take_fetched(tip)?;
        Ok(journal)
    }

    /// Lets this process do the steps of a shared run.
    pub(crate) fn take_for_job(&mut self) -> Result<Mirror> {
        self.mirror.iter_mut().for_each(|mirror| mirror.is_job = true);
        self.require_shared().cloned()
    }

    fn require_shared(&self) -> Result<&Mirror> {
        self.mirror.as_ref().ok_or_else(|| {
            Error::refused(
                format!("the remote's run {} is hidden by a local one of that name", self.id),
                format!("once that is delivered, move {} away", self.folder.display()),
            )
        })
    }

    /// Whether the run is on the remote, where workers do its steps.
    pub fn is_shared(&self) -> bool {
        self.mirror.is_some()
    }

    /// The run `id`, and when it was started. `None` if its start was never written.
    fn open(project: &Project, id: RunId) -> Option<(Option<jiff::Timestamp>, Self)> {
        let folder = runs_folder(project).join(id.as_str());
        let first: Option<Entry> = serde_json::from_slice(&first_line(&folder.join(FILE))?).ok();
        let started = first.as_ref().map(|entry| entry.at);
        let recorded = first.and_then(|entry| entry.location);
        let location = recorded.map(|it| it.follow_move(project, &id)).unwrap_or_default();
        let mirror = Mirror::open(&id, folder.join(FILE), &location);
        Some((started, Self { id, folder, location, mirror }))
    }

    /// Every run, the oldest first.
    pub fn all(project: &Project) -> Vec<Self> {
        let folders = fs::read_dir(runs_folder(project)).into_iter().flatten().flatten();
        let open = |folder: fs::DirEntry| {
            Self::open(project, RunId::new(folder.file_name().to_string_lossy()))
        };
        let mut all: Vec<_> = folders.filter_map(open).collect();
        all.sort_by_key(|(started, _)| *started);
        all.into_iter().map(|(_, journal)| journal).collect()
    }

    /// The run with the ID `name`, or the latest run on the task, spec or goal file `name`.
    pub fn find(project: &Project, name: &str) -> Result<Self> {
        let all = Self::all(project);
        let has_id = |journal: &&Self| journal.id.as_str() == name;
        let has_goal = |journal: &&Self| {
            let parts = journal.id.as_str().rsplit_once('-');
            parts.is_some_and(|(goal, _)| goal.eq_ignore_ascii_case(name))
        };
        let found = all.iter().find(has_id).or(all.iter().rfind(has_goal)).ok_or_else(|| {
            Error::not_found(format!("there is no run `{name}`"), "`accord runs` lists them")
        })?;
        if found.is_shared() && !found.is_driven() {
            found.refresh_worktree(project);
        }
        Ok(found.clone())
    }

    /// Brings a shared run's worktree up to date for a person to look at, unless the run is
    /// delivered. If that fails, the next command on the run says why.
    pub(crate) fn refresh_worktree(&self, project: &Project) {
        let Some(mirror) = &self.mirror else { return };
        let refreshed = self.replay().and_then(|state| {
            let is_current = mirror.checked_out()?.as_ref() == Some(&state.commit);
            if state.delivery.is_applied {
                return Ok(());
            }
            if is_current && self.worktree().exists() {
                return mirror.import_receipts(project);
            }
            let _lock = self.lock()?;
            refresh(
                project,
                mirror,
                Worktree::new(self.worktree(), &state.start, &state.commit),
                &state,
            )
        });
        if let Err(error) = refreshed {
            log::debug!("the worktree of {} is not up to date: {error}", self.id);
        }
    }

    /// The folder in which the run's agents work.
    pub fn worktree(&self) -> &Path {
        &self.location.worktree
    }

    /// The user's checkout, in which the run was started.
    pub(super) fn checkout(&self) -> &Path {
        &self.location.checkout
    }

    /// The command line that runs accord with `arguments` in the run's worktree.
    pub fn command_in_worktree(&self, arguments: &str) -> String {
        let folder = self.worktree().to_string_lossy();
        format!("accord -C {} {arguments}", shlex::try_quote(&folder).unwrap_or_default())
    }

    fn path(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    fn unusable(&self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        let message = format!("the journal {} cannot be used", self.path().display());
        Error::failed(message, "fix the cause, then `accord resume`").because(cause)
    }

    /// Every entry, the oldest first. A last line with no end was cut off, and is left out.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let bytes = read_from(&self.path(), 0).map_err(|error| self.unusable(error))?;
        let entry = |(line, number): (&[u8], usize)| {
            let damaged = |error| self.unusable(format!("line {number}: {error}")).caused_by(error);
            let value: serde_json::Value = serde_json::from_slice(line).map_err(damaged)?;
            let version = &value["version"];
            if *version != VERSION {
                let id = &self.id;
                let message =
                    format!("the run {id} has version {version}, and this accord reads {VERSION}");
                return Err(Error::failed(message, "update accord"));
            }
            serde_json::from_value(value).map_err(damaged)
        };
        whole_lines(&bytes).zip(1..).map(entry).collect()
    }

    /// How many bytes the journal has.
    pub(super) fn length(&self) -> u64 {
        self.path().metadata().map_or(0, |file| file.len())
    }

    /// The events in the whole lines after byte `offset`, which is moved past them. It leaves out
    /// what cannot be read, which [`Journal::entries`] reports.
    pub(super) fn events_after(&self, offset: &mut u64) -> Vec<Event> {
        let bytes = read_from(&self.path(), *offset).unwrap_or_default();
        let lines = whole_lines(&bytes).inspect(|line| *offset += line.len() as u64);
        lines.filter_map(|line| Some(serde_json::from_slice::<Entry>(line).ok()?.event)).collect()
    }

    /// The state before any of `entries` but the first.
    pub(super) fn first_state(&self, entries: &[Entry]) -> Result<State> {
        let Some(Entry { event: Event::Started(start), location: Some(_), .. }) = entries.first()
        else {
            return Err(self.unusable("it does not begin with the run's start"));
        };
        Ok(State::new(self.location.resolve_paths((**start).clone())))
    }

    /// What the events add up to.
    pub(crate) fn replay(&self) -> Result<State> {
        let entries = self.entries()?;
        let mut state = self.first_state(&entries)?;
        entries.iter().for_each(|entry| state.apply(&entry.event));
        Ok(state)
    }

    /// The run's state. If no process is driving it, that includes what it waits for.
    pub fn state(&self) -> Result<State> {
        let is_driven = self.is_driven();
        let state = self.replay()?;
        Ok(if is_driven { state } else { state.at_rest() })
    }

    /// Adds a line, and returns once it is safely on disk.
    pub(super) fn append(&self, event: &Event) -> Result<()> {
        let is_first = matches!(event, Event::Started(_));
        let entry = Entry {
            version: VERSION,
            at: jiff::Timestamp::now(),
            event: event.clone(),
            location: (is_first && !self.is_shared()).then(|| self.location.clone()),
        };
        let line = serde_json::to_string(&entry).map_err(|error| self.unusable(error))? + "\n";
        if let Some(mirror) = &self.mirror {
            return mirror.append(&line, event);
        }
        let write = || {
            let mut file = open_to_lock(&self.path())?;
            file.lock()?;
            drop_partial_line(&mut file)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(line.as_bytes())?;
            file.sync_data()?;
            if is_first {
                // The file and its folder are new.
                self.folder.ancestors().take(2).try_for_each(sync_folder)?;
            }
            Ok(())
        };
        write().map_err(|error: io::Error| self.unusable(error))
    }

    pub(super) fn lock(&self) -> Result<DriverLock> {
        let file =
            open_to_lock(&self.folder.join(LOCK_FILE)).map_err(|error| self.unusable(error))?;
        // `is_driven` holds the lock for a moment too.
        for _ in 0..10 {
            match file.try_lock() {
                Ok(()) => return Ok(DriverLock { _file: file }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(error)) => return Err(self.unusable(error)),
            }
        }
        let id = &self.id;
        Err(Error::refused(
            format!("another process is driving the run {id}"),
            format!("follow it with `accord log {id}`, or stop it with `accord stop {id}`"),
        ))
    }

    /// Whether a step has begun, and nothing says yet how that attempt has ended.
    pub(crate) fn has_open_attempt(&self) -> Result<bool> {
        let entries = self.entries()?;
        let mut state = self.first_state(&entries)?;
        let mut is_open = false;
        for Entry { event, .. } in &entries {
            match event {
                Event::StepStarted { .. } => is_open = !state.is_stopping(),
                Event::StepFinished { .. }
                | Event::StepStopped { .. }
                | Event::AttemptFailed(_) => {
                    is_open = false;
                }
                _ => {}
            }
            state.apply(event);
        }
        Ok(is_open)
    }

    /// Whether a process is working on the run right now, or a shared run is left to the workers.
    pub fn is_driven(&self) -> bool {
        if self.is_shared() {
            return self.has_open_attempt().unwrap_or(false)
                || self.replay().is_ok_and(|state| state.next() != Action::Stop);
        }
        // It is only read, as that is all that an agent in the sandbox may do.
        File::open(self.folder.join(LOCK_FILE))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Hands an agent's question to the step that is running, which asks it when the agent ends.
    pub fn leave_question(&self, question: &Question) -> Result<()> {
        let id = &self.id;
        let help = "put the question in your reply";
        if !self.is_driven() {
            let message = format!("the run {id} is not at work, so it would not hear this");
            return Err(Error::refused(message, help));
        }
        question::leave(&self.folder, question).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Error::refused(
                "you have asked a question already, and a run waits with one at a time",
                "end your turn; you are called again with the answer",
            ),
            _ => Error::failed(format!("cannot hand the question to the run {id}"), help)
                .because(error),
        })
    }
}
