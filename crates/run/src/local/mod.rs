//! The effects of a run on this machine: a git worktree, agents and checks.

mod architect;
mod ask;
mod causes;
mod checks;
mod citations;
mod clash;
mod contract;
mod documents;
mod finish;
mod goal_checks;
mod guard;
mod hands;
mod prompt;
mod recovery;
mod remarks;
mod review;
mod rewind;
mod ruling;
pub(crate) mod talk;
mod tests;
mod undelivered;
mod versions;
mod watch;

use accord_project::{Project, Result};
pub use remarks::submit_remarks;

use crate::driver::{Driver, Effects};
use crate::engine::{Event, Outcome, State, Step, Usage};
use crate::journal::Journal;
use crate::worktree::{Checkout, commit_work};

pub(crate) use architect::stamped;
pub(crate) use contract::is_claimed;
pub(crate) use documents::documents_of;
pub(crate) use hands::keep_edits;

pub(crate) struct Local<'a> {
    /// The user's checkout.
    home: Project,
    journal: &'a Journal,
}

/// One step being done.
struct Turn<'a> {
    local: &'a Local<'a>,
    state: &'a State,
    /// The run's worktree, as a project and as a checkout.
    work: Project,
    tree: Checkout<'a>,
    report: &'a dyn Fn(&str),
}

type Performed = Result<(Outcome, Usage)>;

impl<'a> Local<'a> {
    pub(crate) fn new(project: &Project, journal: &'a Journal) -> Result<Self> {
        Ok(Self { home: project.at(&journal.replay()?.start.checkout)?, journal })
    }

    pub(crate) fn work(&self, state: &State) -> Result<Project> {
        self.home.worktree_at(&state.start.worktree)
    }

    /// For a person's action, which reports by itself.
    pub(crate) fn driver(&self) -> Driver<'_> {
        Driver { journal: self.journal, effects: self, observer: &|_, _| {} }
    }

    fn turn(&'a self, state: &'a State, report: &'a dyn Fn(&str)) -> Result<Turn<'a>> {
        let work = self.work(state)?;
        let tree = Checkout(&state.start.worktree);
        Ok(Turn { local: self, state, work, tree, report })
    }
}

impl Turn<'_> {
    fn read(&self, path: &accord_formats::RepoPath) -> Option<String> {
        self.work.read(path).ok().flatten()
    }
}

impl Effects for Local<'_> {
    fn mend(&self, state: &State) -> Result<()> {
        recovery::mend(self, state)
    }

    fn overlaps(&self, state: &State, commit: &str) -> Result<Vec<Event>> {
        if matches!(state.step, Step::Open | Step::Publish) {
            return Ok(Vec::new());
        }
        Ok(hands::committed(state)?.into_iter().chain(clash::found(state, commit)?).collect())
    }

    fn inspect(&self, state: &State) -> Result<Option<Event>> {
        watch::inspect(self, state)
    }

    fn rewind(&self, state: &State) -> Result<Event> {
        rewind::rewind(state)
    }

    fn perform(&self, state: &State, report: &dyn Fn(&str)) -> Performed {
        let _pulse = recovery::start_pulse(self.journal);
        let unaided = |outcome| (outcome, Usage::default());
        let turn = || self.turn(state, report);
        match state.step {
            Step::Open => documents::open(self, state).map(unaided),
            Step::Spec => architect::draft(&turn()?),
            Step::Plan | Step::Tests | Step::Build => turn()?
                .ask(serde_json::json!({}), |answer| Ok(Outcome::Done { reply: answer.words() })),
            Step::Red => tests::see_them_fail(&turn()?).map(unaided),
            Step::Checks => checks::run(&turn()?).map(Outcome::Checked).map(unaided),
            Step::Review => review::review(&turn()?),
            Step::Triage => remarks::triage(&turn()?),
            Step::Finish => finish::strip(&turn()?).map(unaided),
            Step::Publish => crate::deliver::publish(&self.home, state, report).map(unaided),
        }
    }

    fn checkpoint(&self, state: &State) -> Result<String> {
        let subject = match state.step {
            Step::Publish => return Ok(state.commit.clone()),
            Step::Spec => "Draft the spec".into(),
            Step::Tests => "Write the tests".into(),
            Step::Build => format!("Build, round {}", state.iteration),
            Step::Triage => "Record the review's remarks".into(),
            Step::Finish => "Strip the review markers".into(),
            _ => "Record the results".to_owned(),
        };
        recovery::clear_locks(state)?;
        commit_work(&subject, state)
    }
}
