//! [`State::apply`]: how each event changes the state.

mod decision;
mod edits;
mod outcome;
mod redo;

use super::state::State;
use crate::types::{Event, Status, Step, Switch, Wait};

impl State {
    /// Adds `event` to the state. Any event is safe in any state: none lets unchecked work through.
    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Started(_) | Event::Activity { .. } => {}
            Event::StepStarted { step } => self.start_step(*step),
            Event::UsageReported { usage } => self.budget.report(*usage),
            Event::StepFinished { step, outcome, usage, commit } => {
                self.commit.clone_from(commit);
                self.finish_step(*step, outcome, *usage);
            }
            Event::AttemptFailed(error) => self.fail_attempt(error),
            Event::StopRequested { .. } => self.progress.is_stopping = !self.has_ended(),
            Event::StepStopped { usage } => {
                // The step stays started, as after a crash, so what it has written is kept.
                self.budget.finish_attempt(usage.cut_off(), self.progress.step.role().is_some());
                self.instructions.stops_after_step = false;
            }
            Event::SpecDecided { decision, who, comment } => {
                self.apply_spec_decision(*decision, who, comment);
            }
            Event::SourcesChanged { what } => {
                self.progress.wait = Some(Wait::SourcesChanged { what: what.clone() });
            }
            Event::HandEdit { commit, files } => {
                let edited = files.iter().map(|file| (file.clone(), commit.clone()));
                self.hand_edits.since_red.extend(edited);
                self.apply_hand_edit(commit, files);
            }
            Event::EditConflict(conflict) => self.hand_edits.conflict = Some(conflict.clone()),
            Event::ConflictResolved { commit, conflicts } => {
                self.apply_resolution(commit, conflicts);
            }
            Event::Decided(decision) => self.apply_decision(decision),
            Event::TalkStarted { .. } => self.budget.begin_attempt(true),
            Event::Talked { said, reply, usage } => {
                self.instructions.conversation.push((said.clone(), reply.clone()));
                self.budget.finish_attempt(*usage, true);
            }
            Event::Note { text } => {
                if self.instructions.add_rule(text) {
                    self.instructions.unread_notes.push(text.clone());
                }
            }
            Event::Switched { switch, on } => match switch {
                Switch::AskOnFailure => self.instructions.asks_on_failure = *on,
                Switch::StopAfterStep => self.instructions.stops_after_step = *on,
            },
            Event::RemarksSubmitted => self.go_to(Step::Triage),
            Event::Redo { step, note, skipped } => self.apply_redo(*step, note, skipped),
            Event::Rewound { commit, kept, .. } => {
                self.checkpoints.rewinds_from = None;
                if !kept.is_empty() {
                    self.apply_hand_edit(commit, kept);
                }
                self.commit.clone_from(commit);
            }
            Event::Edited { .. } | Event::Cancelled { .. } if self.has_ended() => {}
            Event::Edited { edited, .. } => self.apply_edited(edited),
            Event::Cancelled { by, comment } => {
                self.end_by_person(format!("{by} cancelled the run"), comment);
            }
            Event::PrRequested => {
                self.delivery.opens_pr = true;
                let ended_while_publishing =
                    self.has_ended() && self.progress.step == Step::Publish;
                if self.status() == Status::Success || ended_while_publishing {
                    self.go_to(Step::Publish);
                    self.progress.end_pause();
                    self.delivery.is_final = true;
                }
            }
            Event::PrDropped { .. } if self.progress.step == Step::Publish => self.drop_pr(),
            Event::PrDropped { .. } => {}
            Event::LateDecisions { commit } => self.commit.clone_from(commit),
            Event::Applied { branch, .. } => {
                self.delivery.is_applied = true;
                self.delivery.applied_to = Some(branch.clone());
            }
        }
    }

    fn drop_pr(&mut self) {
        self.delivery.opens_pr = false;
        self.succeed();
    }
}
