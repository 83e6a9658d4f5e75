//! What a waiting run needs from a person, and the commands that give it.

use accord_run::Journal;
use accord_run::engine::{Choice, Question, State, Status, Wait};
use owo_colors::OwoColorize;

use super::escape::{sanitize, sanitize_line};
use super::text::{next_step, table};

/// Indents an agent's or a program's text behind a bar, to set it off from accord's own.
pub(crate) fn quote(text: &str) -> String {
    let plain = anstream::adapter::strip_str(text).to_string().replace('\t', "    ");
    plain.lines().map(|line| format!("  | {}\n", sanitize(line))).collect()
}

/// How the agent reads the sources, and the answers that it offers.
pub(crate) fn describe_question(question: &Question) -> String {
    let mut text = String::new();
    if !question.reading.is_empty() {
        text += &format!("  Its reading: {}\n", sanitize_line(&question.reading));
    }
    let option =
        |(number, option): (u32, &String)| format!("  {number}. {}\n", sanitize_line(option));
    text.extend((1..).zip(&question.options).map(option));
    text
}

/// What a person needs to see in order to choose.
pub(super) fn describe_context(journal: &Journal, state: &State) -> String {
    let section = |title: String, body: &str| match body.trim() {
        "" => String::new(),
        body => format!("\n{}\n{}", sanitize_line(&title).bold(), quote(body)),
    };
    let start = &state.start;
    let review = || {
        let describe = |review: &accord_run::engine::Review| {
            section(format!("The review: {}", review.verdict()), &review.reason)
        };
        state.work.review.as_ref().map(describe).unwrap_or_default()
    };
    let checks = state.work.checks.clone().unwrap_or_default();
    let unproven = section("Criteria to check yourself".into(), &checks.unproven.join("\n"));
    match &state.progress.wait {
        Some(Wait::Question { question: asked }) => describe_question(asked),
        Some(wait @ (Wait::FailingChecks | Wait::OutOfRounds)) => {
            let mut text = section("The builder's reply".into(), &state.work.reply);
            for check in checks.failing() {
                let how = if check.started { "fails" } else { "does not start" };
                let output = if check.output.is_empty() { "(no output)" } else { &check.output };
                text += &section(format!("{} {how}: {}", check.name, check.command), output);
            }
            text += &section("The gate refuses".into(), &checks.refusals.join("\n"));
            if !checks.refusals.is_empty() {
                let example = sanitize(journal.command_in_worktree("..."));
                text += &format!("Run these commands in the worktree, not here: {example}\n");
            }
            if *wait == Wait::OutOfRounds { text + &review() } else { text }
        }
        Some(Wait::CodeApproval) => {
            let skipped = section(
                "Checks that were skipped".into(),
                &state.instructions.skipped_checks.join("\n"),
            );
            let diff = sanitize(format_args!("git diff {:.12} {}", start.base, start.branch));
            let title = "Approving closes these review items in your name";
            let closed = section(title.into(), &checks.open_items.join("\n"));
            let title = "Notes that no agent reads unless you return the code";
            let unread = section(title.into(), &state.instructions.unread_notes.join("\n"));
            format!("{skipped}{unproven}{closed}{unread}{}\nRead it: {diff}\n", review())
        }
        None if state.status() == Status::Success => unproven,
        _ => String::new(),
    }
}

/// The commands that answer the wait, each with what it does.
pub(super) fn describe_choices(journal: &Journal, state: &State) -> String {
    let run = &state.start.run;
    let row =
        |command: String, effect: &str| vec![sanitize(command).cyan().to_string(), effect.into()];
    let mut rows: Vec<_> = state
        .choices()
        .iter()
        .map(|choice| row(state.command_for(choice), state.effect_of(choice)))
        .collect();
    let mut waiver = String::new();
    match state.progress.wait {
        _ if rows.is_empty() => return String::new(),
        Some(Wait::Question { .. }) => {
            rows.insert(1, row(format!("accord attach {run}"), "talk it over with the agent"));
        }
        Some(Wait::CodeApproval) => rows.push(row(
            format!("accord review submit {run} --resume"),
            "send the REVIEW: comments that you left in the worktree",
        )),
        _ => {}
    }
    if state.status() == Status::IncompleteScope
        && let (Some(spec), Some(checks)) = (state.start.goal.spec(), &state.work.checks)
        && let Some(id) = checks.uncovered().first()
    {
        let command =
            sanitize(journal.command_in_worktree(&format!("spec waive {spec} {id} --reason TEXT")));
        waiver = format!("To go on without a criterion: {command}\nThen: accord resume {run}\n");
    }
    let is_by_hand = matches!(
        state.progress.wait,
        Some(Wait::CodeApproval | Wait::Paused | Wait::EditConflict { .. })
    ) || state.choices().contains(&Choice::FixByHand);
    let worktree = format!("The worktree: {}\n", sanitize(journal.worktree().display()));
    format!(
        "{}{waiver}\n{}\n{}\n",
        if is_by_hand { &worktree } else { "" },
        "Choose".bold(),
        table(&rows)
    )
}

/// For a spec that waits: its open questions, and how to read and answer it.
pub(super) fn describe_waiting_spec(state: &State) -> String {
    let run = &state.start.run;
    let Some(spec) = state.start.goal.spec() else { return String::new() };
    let questions = match &state.progress.wait {
        Some(Wait::SpecApproval { open_questions }) => &open_questions[..],
        Some(Wait::SpecEscalated) => &[],
        _ => return String::new(),
    };
    let mut text = String::new();
    for (number, question) in (1..).zip(questions) {
        text += &format!(
            "{} {}\n",
            format!("Open question {number}:").bold(),
            sanitize_line(&question.text)
        );
        if !question.reading.is_empty() {
            text += &format!("  found: {}\n", sanitize_line(&question.reading));
        }
        for (letter, option) in ('a'..='z').zip(&question.options) {
            text += &format!("  {letter}) {}\n", sanitize_line(option));
        }
    }
    text += &next_step(format_args!("read it: accord spec show {spec}"));
    if !questions.is_empty() {
        text += &next_step(format_args!(
            "accord decide {run} return --answer 1=LETTER|TEXT|analyst|not-in-this-task"
        ));
    }
    text
}
