//! What an agent asks outside a run. An answer is advice: it decides nothing at the gate.

use std::path::PathBuf;

use accord_formats::one_line;
use serde::{Deserialize, Serialize};

use super::local::{self, Held};
use crate::{Error, Project, Result};

const MAX_OPEN: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub id: u32,
    pub text: String,
    /// How the agent reads the sources.
    pub reading: String,
    pub options: Vec<String>,
    /// The work tree that it was asked in.
    pub checkout: String,
    /// That work tree's git directory, from the common one. It stays the same when they are moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    git_dir: Option<String>,
    pub asked: jiff::Timestamp,
    pub answer: Option<Answer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub who: String,
    pub text: String,
}

impl Question {
    pub fn is_open(&self) -> bool {
        self.answer.is_none()
    }

    fn is_from(&self, project: &Project) -> bool {
        match &self.git_dir {
            Some(git_dir) => *git_dir == relative_git_dir(project),
            None => project.top().is_ok_and(|top| top.to_string_lossy() == self.checkout),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Book {
    /// An ID is never used again, or a late answer could go to another question.
    last_id: u32,
    questions: Vec<Question>,
}

fn path(project: &Project) -> PathBuf {
    project.state_dir().join("questions.json")
}

fn relative_git_dir(project: &Project) -> String {
    let own = project.repo.git_dir();
    let state = project.state_dir();
    let relative = state.parent().and_then(|common| own.strip_prefix(common).ok());
    relative.unwrap_or(own).to_string_lossy().into_owned()
}

fn edit<T>(project: &Project, change: impl FnOnce(&mut Book) -> Result<T>) -> Result<T> {
    let held = Held::take(&path(project))?;
    let mut book = held.read()?;
    let changed = change(&mut book)?;
    held.write(&book).map(|()| changed)
}

/// Those of every work tree, the oldest first.
pub fn all(project: &Project) -> Result<Vec<Question>> {
    Ok(local::read::<Book>(&path(project))?.questions)
}

/// Those that were asked in this work tree.
pub fn asked_here(project: &Project) -> Result<Vec<Question>> {
    let mut questions = all(project)?;
    questions.retain(|question| question.is_from(project));
    Ok(questions)
}

/// A question that is open already is not recorded twice.
pub fn ask(project: &Project, text: &str, reading: &str, options: &[String]) -> Result<Question> {
    let text = one_line(text);
    let checkout = project.top()?.to_string_lossy().into_owned();
    edit(project, |book| {
        let open = || book.questions.iter().filter(|old| old.is_open() && old.is_from(project));
        if let Some(same) = open().find(|old| old.text == text) {
            return Ok(same.clone());
        }
        if open().count() >= MAX_OPEN {
            let message = format!("{MAX_OPEN} questions wait for an answer already");
            return Err(Error::refused(message, "withdraw those that are settled"));
        }
        book.last_id = book.last_id.saturating_add(1);
        let question = Question {
            id: book.last_id,
            text,
            reading: one_line(reading),
            options: options.iter().map(|option| one_line(option)).collect(),
            checkout,
            git_dir: Some(relative_git_dir(project)),
            asked: jiff::Timestamp::now(),
            answer: None,
        };
        book.questions.push(question.clone());
        Ok(question)
    })
}

/// A second answer takes the place of the first.
pub fn answer(project: &Project, id: u32, text: &str) -> Result<Question> {
    let answer = Answer { who: project.user()?, text: text.trim().to_owned() };
    edit(project, |book| {
        let question = book.questions.iter_mut().find(|question| question.id == id);
        let question = question.ok_or_else(|| unknown(id))?;
        question.answer = Some(answer);
        Ok(question.clone())
    })
}

/// Takes back an open question. A person's answer is not the agent's to remove.
pub fn withdraw(project: &Project, id: u32) -> Result<()> {
    edit(project, |book| {
        let question = book.questions.iter().find(|question| question.id == id);
        if let Some(Answer { who, text }) = &question.ok_or_else(|| unknown(id))?.answer {
            let message = format!("{who} has answered question {id}: {text}");
            return Err(Error::refused(message, "follow the answer"));
        }
        book.questions.retain(|question| question.id != id);
        Ok(())
    })
}

fn unknown(id: u32) -> Error {
    Error::cannot(format!("there is no question {id}"), "`accord status` lists the open ones")
}
