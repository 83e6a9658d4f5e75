//! One cited test or check, and what the wrong versions have shown about it so far.

use accord_gate::{Obstacle, Target, TestRun, Tried, WrongVersion};
use accord_source::VersionKind;

use super::observe::Observed;

/// A test or check that is being tried.
pub(super) struct CitedTest<'a> {
    pub(super) target: &'a Target,
    /// Its result on the real code.
    pub(super) real: &'a TestRun,
    /// Whether it may assert something. If not, that it fails on wrong code only shows a crash.
    pub(super) asserts: bool,
    /// Whether it uses a name that the old code lacks, and so fails there whatever it checks.
    pub(super) uses_new_name: bool,
    /// Whether the old code has this very test. It guards what was there, and so notices an emptied
    /// function that the change only adds a line to.
    pub(super) is_old: bool,
    /// Its result, once no further version can change that.
    pub(super) settled: Option<Tried>,
    /// Its result if no further version is noticed.
    pub(super) so_far: Tried,
    /// Whether it is known to pass in the scratch checkout.
    pub(super) passes_in_scratch: bool,
}

impl CitedTest<'_> {
    /// Takes in how it did on one version. `version` is `None` for the old code.
    pub(super) fn observe(
        &mut self,
        kind: VersionKind,
        version: Option<&WrongVersion>,
        observed: Observed,
    ) {
        let is_old_code = kind == VersionKind::OldCode;
        match observed {
            Observed::Passed => {
                self.passes_in_scratch = true;
                let missed = version.cloned().map_or(Tried::PassesOnOldCode, Tried::Missed);
                if is_old_code && self.is_old {
                    self.settled = Some(missed);
                } else if self.so_far.missed().is_none() {
                    self.so_far = missed;
                }
            }
            Observed::NoResult | Observed::TimedOut => {}
            Observed::Failed { misses_a_name, .. }
                if is_old_code && (misses_a_name || self.uses_new_name) => {}
            // On the old code a crash is the very fault that the change fixes.
            Observed::Failed { on_assertion: false, .. } if !self.asserts && !is_old_code => {
                if matches!(self.so_far, Tried::Unknown(_)) {
                    self.so_far = Tried::AssertsNothing;
                }
            }
            // It has passed with all functions emptied, so this is real code that misses its input.
            Observed::Failed { lacks_a_value: true, .. }
                if kind == VersionKind::Emptied && self.so_far.missed().is_some() => {}
            // It reaches a function of which no wrong version could be made.
            Observed::Failed { .. } if kind == VersionKind::Panics => {
                self.so_far = Tried::Unknown(Obstacle::NoVersionRan);
            }
            Observed::Failed { .. } => self.settled = Some(Tried::Noticed(version.cloned())),
        }
    }

    pub(super) fn has_noticed(&self) -> bool {
        matches!(self.settled, Some(Tried::Noticed(_)))
    }
}
