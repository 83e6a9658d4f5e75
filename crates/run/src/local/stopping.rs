//! Noticing, while a step runs, that another process has asked for it to be stopped.

use accord_engine::Event;
use accord_prove::process::Interruption;

use super::journal::Journal;

/// Ends the commands of this process from when the journal has a request to stop, until dropped.
pub(super) struct StopWatcher<'a> {
    journal: &'a Journal,
    /// How many bytes of the journal have been looked at.
    seen: u64,
    interruption: Option<Interruption>,
}

impl<'a> StopWatcher<'a> {
    /// Watches the events that are added from now on.
    pub(super) fn new(journal: &'a Journal) -> Self {
        Self { journal, seen: journal.length(), interruption: None }
    }

    pub(super) fn look(&mut self) {
        let added = self.journal.events_after(&mut self.seen);
        if added.iter().any(|event| matches!(event, Event::StopRequested { .. })) {
            self.interruption.get_or_insert_with(Interruption::begin);
        }
    }

    pub(super) fn has_interrupted(&self) -> bool {
        self.interruption.is_some()
    }
}
