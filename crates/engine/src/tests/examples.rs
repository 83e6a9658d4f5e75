//! Commands, retries and budgets, one case each.

use accord_formats::Slug;

use crate::*;

fn new_run(goal: Goal) -> State {
    let mut settings = Settings::default();
    settings.budget.run.cost_usd = Some(5.0);
    let run = RunId::new("run-1");
    State::new(Start { run, goal, settings, branch: "b".into(), base: "a".into() })
}

fn start_step(state: &mut State) {
    state.apply(&Event::StepStarted { step: state.progress.step });
}

fn finish_step(state: &mut State, outcome: Outcome, usage: Usage) {
    let output = StepOutput { outcome, usage, commit: "c".into() };
    state.apply(&Event::finished(state.progress.step, output));
}

/// A run from a goal file whose builder has started.
fn building() -> State {
    let mut state = new_run(Goal::File(GoalFile::default()));
    start_step(&mut state);
    finish_step(&mut state, Outcome::Opened { sources: Default::default() }, Usage::default());
    start_step(&mut state);
    state
}

fn dollars(cost: f64) -> Usage {
    Usage { cost_usd: Some(cost), ..Usage::default() }
}

fn error(is_retryable: bool) -> Event {
    Event::AttemptFailed(StepError { reason: "no".into(), is_retryable, usage: dollars(1.0) })
}

fn submit(state: &mut State, command: Command) -> Result<(), Refusal> {
    state.accept(command)?.iter().for_each(|event| state.apply(event));
    Ok(())
}

fn decide(choice: Choice) -> Command {
    Command::Decide(Decision::new(choice, "", Decider::Person("Ann".into())))
}

#[test]
fn a_crashed_attempt_counts_once_and_lowers_the_next_ones_limit() {
    let mut state = building();
    state.apply(&Event::UsageReported { usage: dollars(1.0) });
    state.apply(&Event::UsageReported { usage: dollars(2.0) });
    start_step(&mut state);
    assert_eq!(state.step_input().limits.cost_usd, Some(3.0));
    state.apply(&Event::UsageReported { usage: dollars(0.5) });
    finish_step(&mut state, Outcome::Done { reply: String::new() }, dollars(1.0));
    assert_eq!(state.budget.spent(), Spent { usage: dollars(3.0), lacks_cost: true });
}

#[test]
fn a_crashed_attempt_can_use_up_the_budget() {
    let mut state = building();
    state.apply(&Event::UsageReported { usage: dollars(6.0) });
    assert_eq!(state.next(), Action::Stop);
    assert!(matches!(state.at_rest().progress.wait, Some(Wait::OutOfBudget { .. })));
}

#[test]
fn an_error_is_retried_only_if_that_may_help_and_only_twice() {
    for (is_retryable, attempts) in [(true, 3.0), (false, 1.0)] {
        let mut state = building();
        state.apply(&error(is_retryable));
        while state.next() == Action::Perform(Step::Build) {
            start_step(&mut state);
            state.apply(&error(is_retryable));
        }
        assert_eq!(state.status(), Status::Failed);
        assert_eq!(state.budget.spent().usage, dollars(attempts));
        submit(&mut state, Command::Resume { by: "Ann".into() }).unwrap();
        assert_eq!(state.next(), Action::Perform(Step::Build));
    }
}

#[test]
fn a_cancelled_run_ignores_its_steps_outcome_and_takes_only_a_redo() {
    let mut state = building();
    submit(&mut state, Command::Cancel { by: "Ann".into(), comment: "too dear".into() }).unwrap();
    finish_step(&mut state, Outcome::Done { reply: String::new() }, dollars(1.0));
    assert_eq!(state.next(), Action::Stop);
    assert_eq!(state.reason().unwrap(), "Ann cancelled the run: too dear");
    assert!(matches!(state.accept(Command::Note { text: "a".into() }), Err(Refusal::Ended(_))));
    submit(&mut state, Command::Redo { step: Step::Build, note: String::new() }).unwrap();
    assert_eq!(state.next(), Action::Rewind { from: "c".into() });
}

#[test]
fn a_question_takes_only_an_answer_which_may_be_an_options_number() {
    let mut state = building();
    assert!(matches!(state.accept(decide(Choice::Approve)), Err(Refusal::NotWaiting { .. })));
    let options = vec!["An hour".into()];
    let question = Question { text: "How long?".into(), options, ..Question::default() };
    finish_step(&mut state, Outcome::Asked { question }, dollars(1.0));
    assert!(matches!(state.accept(decide(Choice::Approve)), Err(Refusal::NotOffered { .. })));
    assert!(matches!(state.accept(decide(Choice::Answer)), Err(Refusal::NeedsComment(_))));
    submit(&mut state, Command::Answer { text: "1".into(), by: "Ann".into() }).unwrap();
    assert_eq!(state.step_input().instructions.rules, ["How long? An hour"]);
}

#[test]
fn no_command_approves_a_spec() {
    let mut state = new_run(Goal::Spec { spec: Slug::from_title("lockout").unwrap() });
    submit(&mut state, Command::Edit { edited: Edited::Spec, by: "Ann".into() }).unwrap();
    let refusal = state.accept(decide(Choice::Approve));
    assert!(matches!(refusal, Err(Refusal::SpecDecisionNotStored(_))));
    assert!(matches!(state.accept(Command::SubmitRemarks), Err(Refusal::NoCodeToReview(_))));
    assert_eq!(state.watched()[0], Watched::SpecDecision);
}
