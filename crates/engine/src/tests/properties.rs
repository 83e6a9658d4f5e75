//! What holds for any events in any order, also those that no driver would write.

use accord_formats::delivery::{Ask, Limits};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::*;

/// Most moves do what the run asks for, or it would never get far.
#[derive(Clone, Debug)]
enum Move {
    Obey { flaw: u8, pick: usize },
    Any(Box<Event>),
}

fn checks(flaw: u8) -> Checks {
    let name = "test".into();
    let command = "false".into();
    let output = format!("{flaw}");
    let passed = flaw > 2;
    let started = flaw != 0;
    let result = CheckResult { name, command, passed, started, must_pass: true, millis: 0, output };
    let refusals = Vec::from_iter((flaw == 4).then(|| "weakened".into()));
    Checks { results: vec![result], is_incomplete: flaw == 3, refusals, ..Checks::default() }
}

fn outcome(step: Step, flaw: u8) -> Outcome {
    match (step, flaw) {
        (Step::Checks, _) => Outcome::Checked(checks(flaw)),
        (_, 0) => {
            Outcome::Asked { question: Question { text: "Why?".into(), ..Question::default() } }
        }
        (_, 1) => Outcome::Unusable { problems: "no".into() },
        (_, 2) => Outcome::Failed { reason: "no".into() },
        (Step::Open, _) => Outcome::Opened { sources: Default::default() },
        (Step::Spec, _) => Outcome::Submitted { open_questions: Vec::new() },
        (Step::Red, _) => Outcome::Red { tests: Default::default() },
        (Step::Review, 13) => Outcome::PartlyReviewed(PartialReview {
            finished: 1,
            review: Review { approved: true, reason: String::new() },
        }),
        (Step::Review, _) => {
            Outcome::Reviewed(Review { approved: flaw > 3, reason: String::new() })
        }
        (Step::Triage, _) => Outcome::Triaged { remarks: Vec::new() },
        (Step::Publish, _) => Outcome::Published { url: "url".into() },
        _ => Outcome::Done { reply: String::new() },
    }
}

fn finished(step: Step, outcome: Outcome) -> Event {
    let usage = Usage {
        tokens: Some(u64::MAX / 3),
        cost_usd: Some(1.0),
        millis: u64::MAX / 3,
        ..Usage::default()
    };
    Event::StepFinished { step, outcome, usage, commit: "c".into() }
}

fn decided(choice: Choice) -> Event {
    Event::Decided(Decision::new(choice, "so", Decider::Person("Ann".into())))
}

fn any_event() -> impl Strategy<Value = Event> {
    let step = || {
        select(
            [&Step::REDOABLE[..], &[Step::Open, Step::Red, Step::Finish, Step::Publish]].concat(),
        )
    };
    let review = |approved| Edited::Review(Review { approved, reason: String::new() });
    let edits = vec![Edited::Spec, Edited::Goal(GoalFile::default()), review(true), review(false)];
    let skip = Choice::Skip(vec!["test".into()]);
    let choices = vec![
        Choice::Approve,
        Choice::Continue,
        Choice::Mine,
        skip,
        Choice::AddBudget(Limits::default()),
    ];
    let spec_decisions =
        vec![SpecDecision::Approved, SpecDecision::Returned, SpecDecision::Escalated];
    prop_oneof![
        step().prop_map(|step| Event::StepStarted { step }),
        (step(), step(), 0..9u8).prop_map(|(step, of, flaw)| finished(step, outcome(of, flaw))),
        step().prop_map(|step| Event::Redo { step, note: "again".into(), skipped: Vec::new() }),
        select(edits).prop_map(|edited| Event::Edited { edited, by: "Ann".into() }),
        select(choices).prop_map(decided),
        select(spec_decisions).prop_map(|decision| Event::SpecDecided {
            decision,
            who: "Ann".into(),
            comment: String::new()
        }),
        select(vec![
            Event::PrRequested,
            Event::PrDropped { by: "Ann".into(), comment: String::new() },
            Event::StopRequested { by: "Ann".into() },
            Event::StepStopped { usage: Usage::default() },
            Event::TalkStarted { said: "why".into() },
            Event::Cancelled { by: "Ann".into(), comment: String::new() },
            Event::UsageReported { usage: Usage { cost_usd: Some(0.5), ..Usage::default() } },
            Event::AttemptFailed(StepError {
                reason: "no".into(),
                is_retryable: true,
                usage: Usage::default()
            }),
            Event::RemarksSubmitted,
            Event::Note { text: "mind".into() },
            Event::SourcesChanged { what: "spec".into() },
            Event::HandEdit { commit: "h".into(), files: vec!["a".into()] },
            Event::Switched { switch: Switch::StopAfterStep, on: true },
            Event::Switched { switch: Switch::AskOnFailure, on: true },
        ]),
    ]
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let obey = (0..14u8, 0..12usize).prop_map(|(flaw, pick)| Move::Obey { flaw, pick });
    prop::collection::vec(
        prop_oneof![5 => obey, 1 => any_event().prop_map(Box::new).prop_map(Move::Any)],
        0..120,
    )
}

fn starts() -> impl Strategy<Value = Start> {
    let goals = vec![
        Goal::File(GoalFile::default()),
        Goal::Spec { spec: accord_formats::Slug::from_title("lockout").unwrap() },
    ];
    let asks = vec![Ask::Repeat, Ask::Always, Ask::Exhausted];
    (select(goals), select(asks), any::<[bool; 3]>()).prop_map(
        |(goal, ask, [autonomous, code, is_limited])| {
            let mut settings = Settings { autonomous, ..Settings::default() };
            settings.human.code = code;
            settings.human.checks.ask = ask;
            settings.budget.run.cost_usd = is_limited.then_some(20.0);
            let run = RunId::new("run-1");
            Start { run, goal, settings, branch: "b".into(), base: "a".into() }
        },
    )
}

/// The next event of a driver; where the run waits, that of a person, if `pick` is given.
fn obey(state: &State, flaw: u8, pick: Option<usize>) -> Option<Event> {
    match state.next() {
        Action::Perform(step) if state.progress.is_started => {
            Some(finished(step, outcome(step, flaw)))
        }
        Action::Perform(step) => Some(Event::StepStarted { step }),
        Action::Record(event) => Some(*event),
        Action::Rewind { from } => {
            Some(Event::Rewound { commit: "r".into(), kept: Vec::new(), old: from })
        }
        Action::ResolveConflict { conflict, .. } => {
            Some(Event::ConflictResolved { commit: "m".into(), conflicts: conflict.files })
        }
        Action::Stop => {
            let choices = state.clone().at_rest().choices();
            choices.get(pick?).or(choices.first()).cloned().map(decided)
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn unfinished_work_is_never_approved_and_a_journal_replays(start in starts(), moves in moves()) {
        let mut state = State::new(start.clone());
        let mut replayed = State::new(start);
        for next in moves {
            let event = match next {
                Move::Any(event) => Some(*event),
                Move::Obey { flaw, pick } => obey(&state, flaw, Some(pick)),
            };
            let Some(event) = event else { continue };
            state.apply(&event);
            replayed.apply(&serde_json::from_str(&serde_json::to_string(&event).unwrap()).unwrap());
            if matches!(state.status(), Status::AwaitingApproval | Status::Success) {
                prop_assert!(state.work.is_green(), "{:?} after {event:?}", state.work.checks);
                prop_assert!(state.work.review.as_ref().is_some_and(|review| review.approved), "after {event:?}");
            }
            let rest = state.clone().at_rest();
            prop_assert!(state.next() != Action::Stop || rest.has_ended() || !rest.choices().is_empty());
        }
        prop_assert_eq!(&state, &replayed);
        let stored = serde_json::to_string(&state).unwrap();
        prop_assert_eq!(state, serde_json::from_str::<State>(&stored).unwrap());
    }

    #[test]
    fn a_run_that_is_left_alone_stops(start in starts(), flaws in prop::collection::vec(0..8u8, 1..9)) {
        let mut state = State::new(start);
        for flaw in flaws.into_iter().cycle().take(1000) {
            let Some(event) = obey(&state, flaw, None) else { break };
            state.apply(&event);
        }
        prop_assert_eq!(state.next(), Action::Stop);
        prop_assert!(state.progress.iteration <= state.start.settings.agent.max_iterations.get());
    }
}
