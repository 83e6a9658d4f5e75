//! Keeps the questions that an agent asks outside a run. An answer is only advice: the gate does
//! not read it.

use std::path::PathBuf;

use accord_formats::one_line;
use serde::{Deserialize, Serialize};

use super::record_file::{self, LockedRecord};
use crate::{Error, Project, Result};

/// How many questions of one work tree may wait for an answer.
const MAX_OPEN: usize = 20;

/// A question from an agent to a person.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Question {
    /// Its number, which is never used again.
    pub id: u32,
    /// The question.
    pub text: String,
    /// How the agent understands the documents for now.
    pub reading: String,
    /// The answers that the agent suggests.
    pub options: Vec<String>,
    /// The work tree that it was asked in.
    pub checkout: String,
    /// That work tree's git directory, relative to the common one. It stays the same when the
    /// repository is moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    git_dir: Option<String>,
    /// When it was asked.
    #[schemars(with = "String")]
    pub asked: jiff::Timestamp,
    /// The answer, once there is one.
    pub answer: Option<Answer>,
}

/// A person's answer to a question.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Answer {
    /// The person's name.
    pub who: String,
    /// The answer.
    pub text: String,
}

impl Question {
    /// Whether it waits for an answer.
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
struct QuestionFile {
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

fn edit<T>(project: &Project, change: impl FnOnce(&mut QuestionFile) -> Result<T>) -> Result<T> {
    let record = LockedRecord::lock_at(&path(project))?;
    let mut file = record.read()?;
    let changed = change(&mut file)?;
    record.write(&file).map(|()| changed)
}

/// The questions of every work tree, the oldest first.
pub fn all(project: &Project) -> Result<Vec<Question>> {
    Ok(record_file::read::<QuestionFile>(&path(project))?.questions)
}

/// The questions that were asked in this work tree.
pub fn asked_here(project: &Project) -> Result<Vec<Question>> {
    let mut questions = all(project)?;
    questions.retain(|question| question.is_from(project));
    Ok(questions)
}

/// Records a question. One that is open already is not recorded twice.
pub fn ask(project: &Project, text: &str, reading: &str, options: &[String]) -> Result<Question> {
    let text = one_line(text);
    let checkout = project.top()?.to_string_lossy().into_owned();
    edit(project, |file| {
        let open = || file.questions.iter().filter(|old| old.is_open() && old.is_from(project));
        if let Some(same) = open().find(|old| old.text == text) {
            return Ok(same.clone());
        }
        if open().count() >= MAX_OPEN {
            let message = format!("{MAX_OPEN} questions wait for an answer already");
            return Err(Error::refused(message, "withdraw those that are settled"));
        }
        file.last_id = file.last_id.saturating_add(1);
        let question = Question {
            id: file.last_id,
            text,
            reading: one_line(reading),
            options: options.iter().map(|option| one_line(option)).collect(),
            checkout,
            git_dir: Some(relative_git_dir(project)),
            asked: jiff::Timestamp::now(),
            answer: None,
        };
        file.questions.push(question.clone());
        Ok(question)
    })
}

/// Records the user's answer to the question `id`, in place of any earlier one.
pub fn answer(project: &Project, id: u32, text: &str) -> Result<Question> {
    project.require_person(&format!("answer question {id}"))?;
    if text.trim().is_empty() {
        return Err(Error::invalid("the answer is empty", "say what the agent needs to know"));
    }
    let answer = Answer { who: project.user()?, text: text.trim().to_owned() };
    edit(project, |file| {
        let question = file.questions.iter_mut().find(|question| question.id == id);
        let question = question.ok_or_else(|| unknown(id))?;
        question.answer = Some(answer);
        Ok(question.clone())
    })
}

/// Removes an open question. An answered one stays: an agent may not remove a person's answer.
pub fn withdraw(project: &Project, id: u32) -> Result<()> {
    edit(project, |file| {
        let question = file.questions.iter().find(|question| question.id == id);
        if let Some(Answer { who, text }) = &question.ok_or_else(|| unknown(id))?.answer {
            let message = format!("{who} has answered question {id}: {text}");
            return Err(Error::refused(message, "follow the answer"));
        }
        file.questions.retain(|question| question.id != id);
        Ok(())
    })
}

fn unknown(id: u32) -> Error {
    Error::not_found(format!("there is no question {id}"), "`accord status` lists the open ones")
}
