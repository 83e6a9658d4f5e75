//! What a run leaves open, and what it has assumed.

use accord_formats::one_line;
use accord_run::engine::{State, Wait};
use owo_colors::OwoColorize;

use super::{next, safe};

/// For a spec that waits: its open questions, and how to read and answer it.
pub(crate) fn of_spec(state: &State) -> String {
    let run = &state.start.run;
    let plain = |text: &str| safe(one_line(text));
    let (questions, Some(spec)) = (
        match &state.wait {
            Some(Wait::SpecApproval { open_questions }) => &open_questions[..],
            Some(Wait::SpecEscalated) => &[],
            _ => return String::new(),
        },
        state.start.goal.spec(),
    ) else {
        return String::new();
    };
    let mut text = String::new();
    for (number, question) in (1..).zip(questions) {
        text +=
            &format!("{} {}\n", format!("Open question {number}:").bold(), plain(&question.text));
        if !question.reading.is_empty() {
            text += &format!("  found: {}\n", plain(&question.reading));
        }
        for (letter, option) in ('a'..='z').zip(&question.options) {
            text += &format!("  {letter}) {}\n", plain(option));
        }
    }
    text += &next(format_args!("read it: accord spec show {spec}"));
    if !questions.is_empty() {
        text += &next(format_args!(
            "accord decide {run} return --answer 1=LETTER|TEXT|analyst|not-in-this-task"
        ));
    }
    text
}

pub(crate) fn assumed(state: &State) -> String {
    state.assumptions().iter().map(|rule| format!("{}\n", safe(one_line(rule)))).collect()
}
