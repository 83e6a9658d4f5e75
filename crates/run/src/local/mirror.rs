//! A clone's copy of a shared run's journal, and how it is kept in step with the remote.
//!
//! A push is refused unless the run's ref is where this clone last saw it. That puts the events of
//! all machines in one order, and nobody can decide on a state that is gone.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use accord_engine::{Event, RunId};
use accord_formats::Digest;
use accord_git::{Checkout, write_atomically};
use accord_parallel::lock;
use accord_project::judge::receipts::{self, Exported};
use accord_project::{Error, Project, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::location::Location;
use super::lock::lock_file;
use super::run_ref::{
    JOURNAL_IN_COMMIT, RECEIPTS_IN_COMMIT, commits_of, event_in, is_aside, is_sound, ref_of,
    unreachable,
};

const RECORD_FILE: &str = "remote.json";
const VERSION: u32 = 1;

/// How long a job tries to deliver a result, which may have been paid for.
const PATIENCE: Duration = Duration::from_secs(3600);
const MAX_PAUSE: Duration = Duration::from_secs(15);

/// What a clone knows of its copy.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    remote: String,
    /// The commit that the copy was made from. For a new run, the one to build on.
    tip: String,
    /// How many lines the copy has.
    lines: usize,
    /// The commit that the worktree had before a person edited it.
    checked_out: Option<String>,
    /// The digest of the receipts that this clone has taken in.
    receipts: Option<Digest>,
}

/// What one process knows, which may be less than another in the same clone has fetched since.
#[derive(Debug, Default)]
struct View {
    /// How many lines it has acted on.
    seen: usize,
    /// Its lines that the remote has yet to get.
    unsent: Vec<String>,
    /// The receipts that are to go with them.
    receipts: Option<Exported>,
    /// Whether another machine has taken the run elsewhere, so that nothing more may be added.
    is_outdated: bool,
}

/// This clone's copy of a shared run's journal.
#[derive(Clone, Debug)]
pub(crate) struct Mirror {
    run: RunId,
    file: PathBuf,
    location: Location,
    /// Whether this process is a worker's job, and so may do the run's steps.
    pub(crate) is_job: bool,
    view: Arc<Mutex<View>>,
}

impl Mirror {
    /// The copy in `file`. `None` if that is a local run's journal.
    pub(super) fn open(run: &RunId, file: PathBuf, location: &Location) -> Option<Self> {
        if !file.with_file_name(RECORD_FILE).exists() {
            return None;
        }
        let mirror = Self::new(run, file, location);
        lock(&mirror.view).seen = mirror.record().map_or(0, |record| record.lines);
        Some(mirror)
    }

    /// An empty copy. The first line that is added to it builds on the commit `first`.
    pub(super) fn create(
        run: &RunId,
        file: PathBuf,
        location: &Location,
        remote: &str,
        first: &str,
    ) -> Result<Self> {
        let mirror = Self::new(run, file, location);
        let (remote, tip) = (remote.to_owned(), first.to_owned());
        mirror.save(&Record {
            version: VERSION,
            remote,
            tip,
            lines: 0,
            checked_out: None,
            receipts: None,
        })?;
        Ok(mirror)
    }

    fn new(run: &RunId, file: PathBuf, location: &Location) -> Self {
        let (run, location) = (run.clone(), location.clone());
        Self { run, file, location, is_job: false, view: Arc::default() }
    }

    /// The commit that the copy was made from.
    pub(crate) fn tip(&self) -> Result<String> {
        Ok(self.record()?.tip)
    }

    /// Whether an event was refused because another machine had added to the run.
    pub(crate) fn is_outdated(&self) -> bool {
        lock(&self.view).is_outdated
    }

    /// The commit that the worktree was last brought to.
    pub(super) fn checked_out(&self) -> Result<Option<String>> {
        Ok(self.record()?.checked_out)
    }

    pub(super) fn set_checked_out(&self, commit: &str) -> Result<()> {
        let _lock = self.lock_copy()?;
        self.save(&Record { checked_out: Some(commit.to_owned()), ..self.record()? })
    }

    /// Gives this clone the results of the run's tests, so that its gate says what the worker's did.
    pub(crate) fn import_receipts(&self, project: &Project) -> Result<()> {
        let _lock = self.lock_copy()?;
        let record = self.record()?;
        let text = self.git().file_at(&record.tip, RECEIPTS_IN_COMMIT).unwrap_or("[]".into());
        let digest = Some(Digest::of([text.trim_end()]));
        // Only once, or they would hide what the person's own runs have found since.
        if digest != record.receipts {
            receipts::import(project, &text)?;
            self.save(&Record { receipts: digest, ..record })?;
        }
        Ok(())
    }

    /// Has the receipts of a job's clone go with the next line, if they have changed.
    pub(super) fn attach_receipts(&self, project: &Project) -> Result<()> {
        let exported = receipts::export(project);
        let is_new = Some(Digest::of([&exported.text])) != self.record()?.receipts;
        lock(&self.view).receipts = is_new.then_some(exported);
        Ok(())
    }

    /// Brings the copy up to date with the remote. The caller then reads the state anew.
    pub(crate) fn pull(&self) -> Result<()> {
        let mut view = lock(&self.view);
        let _lock = self.lock_copy()?;
        self.fetch()?;
        *view = View { seen: self.record()?.lines, ..View::default() };
        Ok(())
    }

    /// As [`Mirror::pull`], for a caller that has fetched the run's ref and found it at `tip`.
    pub(crate) fn take_fetched(&self, tip: &str) -> Result<()> {
        if self.tip()? != tip {
            let mut view = lock(&self.view);
            let _lock = self.lock_copy()?;
            // The ref is read again, since another process may have got further meanwhile.
            self.copy_from_ref()?;
            view.seen = self.record()?.lines;
        }
        Ok(())
    }

    /// Adds `line`, which has `event`. A job sends its progress later, with [`Mirror::exchange`].
    pub(super) fn append(&self, line: &str, event: &Event) -> Result<()> {
        let mut view = lock(&self.view);
        view.unsent.push(line.trim_end().to_owned());
        if self.is_job && matches!(event, Event::Activity { .. } | Event::UsageReported { .. }) {
            return Ok(());
        }
        let began = Instant::now();
        while let Err(error) = self.send(&mut view) {
            if !self.is_job || view.is_outdated || began.elapsed() > PATIENCE {
                view.unsent.clear();
                return Err(error);
            }
            log::warn!("{}: will try again: {error}", self.run);
            std::thread::sleep((began.elapsed() / 2).clamp(Duration::from_millis(500), MAX_PAUSE));
        }
        match commits_of(event).last() {
            Some(commit) if !matches!(event, Event::Started(_)) => self.set_checked_out(commit),
            _ => Ok(()),
        }
    }

    /// During a step: sends its progress, and takes in notes and requests to stop.
    pub(crate) fn exchange(&self) -> Result<()> {
        let mut view = lock(&self.view);
        if view.unsent.is_empty() {
            let _lock = self.lock_copy()?;
            self.fetch()?;
        }
        self.send(&mut view)
    }

    /// Pushes the unsent lines. Lines from elsewhere go before them, if either are only asides.
    fn send(&self, view: &mut View) -> Result<()> {
        let _lock = self.lock_copy()?;
        loop {
            let record = self.record()?;
            let mut lines = self.lines()?;
            for added in lines.iter().skip(view.seen) {
                // A push can arrive although git reports that it has failed.
                if let Some(own) = view.unsent.iter().position(|line| line == added) {
                    view.unsent.remove(own);
                } else {
                    view.is_outdated |= !is_aside(added);
                }
            }
            view.seen = lines.len();
            let are_asides = !self.is_job && view.unsent.iter().all(|line| is_aside(line));
            if view.is_outdated && !are_asides {
                let run = &self.run;
                let message = format!("{run} has moved on elsewhere, so this was not recorded");
                return Err(Error::refused(message, format!("see where it is: accord log {run}")));
            }
            if view.unsent.is_empty() {
                return Ok(());
            }

            lines.extend_from_slice(&view.unsent);
            let commit = self.commit(&record.tip, &lines, view)?;
            let old = (record.lines > 0).then_some(record.tip.as_str());
            match self.git().push_ref(&record.remote, &ref_of(&self.run), old, &commit) {
                Ok(()) => {
                    self.git().set_ref(&ref_of(&self.run), &commit)?;
                    self.store(&commit, &lines)?;
                    view.receipts = None;
                }
                Err(error) if self.fetch().is_err() || self.tip()? == record.tip => {
                    return Err(unreachable(error));
                }
                Err(_) => {}
            }
        }
    }

    /// The commit after `tip`, with `lines` as its journal. They end with the unsent ones.
    fn commit(&self, tip: &str, lines: &[String], view: &View) -> Result<String> {
        let git = self.git();
        let text = lines.join("\n") + "\n";
        let mut files = vec![(JOURNAL_IN_COMMIT, text.as_bytes())];
        let mut tested = Vec::new();
        if let Some(Exported { text, trees }) = &view.receipts {
            files.push((RECEIPTS_IN_COMMIT, text.as_bytes()));
            for tree in trees {
                tested.push(git.commit_tree(tree, &[], "Keep the files that were tested")?);
            }
        }
        let events: Vec<Event> = view.unsent.iter().filter_map(|line| event_in(line)).collect();
        let mut parents = vec![tip];
        parents.extend(events.iter().flat_map(commits_of).chain(tested.iter().map(String::as_str)));
        let message = format!("Add to the journal of {}", self.run);
        Ok(git.commit_tree(&git.tree_with_contents(tip, &files)?, &parents, &message)?)
    }

    fn fetch(&self) -> Result<()> {
        self.git().fetch_refs(&self.record()?.remote, &ref_of(&self.run)).map_err(unreachable)?;
        self.copy_from_ref()
    }

    fn copy_from_ref(&self) -> Result<()> {
        let known = self.tip()?;
        let tip = self.git().read_ref(&ref_of(&self.run))?;
        let Some(tip) = tip.filter(|tip| *tip != known) else { return Ok(()) };
        let text = self.git().file_at(&tip, JOURNAL_IN_COMMIT).unwrap_or_default();
        let lines: Vec<String> = text.lines().map(str::to_owned).collect();
        if !is_sound(&self.run, &lines) {
            let name = ref_of(&self.run);
            let help = format!("if it is no run, remove it: git push REMOTE --delete {name}");
            return Err(Error::failed(format!("the remote's {name} has no usable journal"), help));
        }
        self.store(&tip, &lines)
    }

    /// The lines as the remote has them: the first without this machine's folders.
    fn lines(&self) -> Result<Vec<String>> {
        let count = self.record()?.lines;
        if count == 0 {
            return Ok(Vec::new());
        }
        let text =
            fs::read_to_string(&self.file).map_err(|it| Error::io("read", &self.file, it))?;
        let mut lines: Vec<String> = text.lines().take(count).map(str::to_owned).collect();
        if let Some(first) = lines.first_mut() {
            let mut fields = fields_of(first);
            let own = self.location_fields();
            fields.retain(|key, _| !own.contains_key(key));
            *first = Value::Object(fields).to_string();
        }
        Ok(lines)
    }

    /// Makes `lines` the copy. Its first line gets this machine's folders, as a local run's has.
    fn store(&self, tip: &str, lines: &[String]) -> Result<()> {
        let Some((first, rest)) = lines.split_first() else { return Ok(()) };
        let mut fields = fields_of(first);
        fields.extend(self.location_fields());
        let rest: String = rest.iter().flat_map(|line| [line, "\n"]).collect();
        write_atomically(&self.file, format!("{}\n{rest}", Value::Object(fields)).as_bytes())?;
        self.save(&Record { tip: tip.to_owned(), lines: lines.len(), ..self.record()? })
    }

    fn location_fields(&self) -> Map<String, Value> {
        fields_of(&serde_json::to_string(&self.location).unwrap_or_default())
    }

    fn git(&self) -> Checkout<'_> {
        Checkout::new(&self.location.checkout)
    }

    fn record(&self) -> Result<Record> {
        let path = self.file.with_file_name(RECORD_FILE);
        let read = fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        read.map_err(|error| Error::io("read", &path, error))
    }

    fn save(&self, record: &Record) -> Result<()> {
        let text = serde_json::json!(record).to_string();
        Ok(write_atomically(&self.file.with_file_name(RECORD_FILE), text.as_bytes())?)
    }

    /// Waits until no other process of this clone is changing the copy.
    fn lock_copy(&self) -> Result<File> {
        lock_file(&self.file.with_file_name("remote.lock"))
    }
}

fn fields_of(line: &str) -> Map<String, Value> {
    serde_json::from_str(line).unwrap_or_default()
}
