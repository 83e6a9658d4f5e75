//! The state of a review item: its record, and what has been decided since.

use accord_formats::RepoPath;
use accord_formats::decision::{DecisionKind, Subject};
use accord_formats::review::{Class, ClassifiedBy, Item, ItemId, Marker};
use schemars::JsonSchema;
use serde::Serialize;

use super::decisions::{Decisions, read_record};
use super::signatures::Trust;
use crate::documents::{ReadError, Snapshot, read_markers};
use crate::findings::{Code, Finding, Place};

/// A review remark, with its class and whether it is resolved.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReviewItemStatus {
    /// The ID that commands take.
    pub id: ItemId,
    /// The file that the remark is about.
    pub path: RepoPath,
    /// The line of its comment, or else the line on record.
    pub line: usize,
    /// What the reviewer wrote.
    pub text: String,
    /// What kind of remark it is.
    pub class: Class,
    /// Where the class comes from.
    pub classified_by: ClassifiedBy,
    /// Whether it has a record, and is not only a comment.
    pub recorded: bool,
    /// Whether a person has resolved it.
    pub resolved: bool,
    /// How it was resolved.
    pub answer: Option<ReviewAnswer>,
    /// What its record holds, or would hold.
    #[serde(skip)]
    pub item: Item,
    /// A finding for each of its records that cannot be read.
    #[serde(skip)]
    pub unreadable_records: Vec<Finding>,
}

/// How a review remark was resolved.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReviewAnswer {
    /// Who resolved it.
    pub who: String,
    /// What was done, or the answer.
    pub text: String,
    /// The commit that has the decision. Null if none has, or the history was not read.
    pub commit: Option<String>,
    /// The decision's file.
    #[serde(skip)]
    pub path: RepoPath,
    /// Whether the comment was removed with it.
    #[serde(skip)]
    has_removed_comment: bool,
}

impl ReviewItemStatus {
    fn unrecorded(item: Item) -> Self {
        Self {
            id: item.id.clone(),
            path: item.path.clone(),
            line: item.line,
            text: item.text.clone(),
            class: item.class,
            // Only a decision shows that a person confirmed a class. Anyone can write an item.
            classified_by: match item.classified_by {
                ClassifiedBy::Person => ClassifiedBy::Guess,
                other => other,
            },
            recorded: false,
            resolved: false,
            answer: None,
            item,
            unreadable_records: Vec::new(),
        }
    }

    /// Reads an item and the decisions on it that `trust` accepts. `None` if it has no record.
    pub fn read(
        files: &dyn Snapshot,
        trust: Trust<'_>,
        id: &ItemId,
    ) -> Result<Option<Result<Self, Finding>>, ReadError> {
        let item = match read_item(files, id)? {
            Some(Ok(item)) => item,
            Some(Err(unreadable)) => return Ok(Some(Err(unreadable))),
            None => return Ok(None),
        };
        let digest = item.digest();
        let mut status = Self { recorded: true, ..Self::unrecorded(item) };
        let decisions = Decisions::read(files, &Subject::Review(id.clone()))?;
        for (path, decision) in &decisions.records {
            if decision.digest != digest || !trust(path, decision)? {
                continue;
            }
            if let DecisionKind::Reclassify { class } = decision.kind {
                status.class = class;
                status.classified_by = ClassifiedBy::Person;
            }
            if let DecisionKind::Resolve { removed } = decision.kind {
                status.resolved = true;
                status.answer = Some(ReviewAnswer {
                    who: decision.who.clone(),
                    text: decision.why.clone(),
                    commit: None,
                    path: path.clone(),
                    has_removed_comment: removed,
                });
            }
        }
        status.unreadable_records = decisions.findings;
        Ok(Some(Ok(status)))
    }

    /// The item that a marker stands for.
    ///
    /// A record outranks the comment's tag, but a remark that is raised again is a new item.
    /// `was_removed` says whether the comment of a resolved item was gone at some earlier time.
    pub fn for_marker(
        files: &dyn Snapshot,
        trust: Trust<'_>,
        path: &RepoPath,
        marker: &Marker,
        was_removed: &dyn Fn(&ItemId) -> Result<bool, ReadError>,
    ) -> Result<Self, ReadError> {
        let mut id = marker.id.clone();
        // IDs are short, so a chain of them could close on itself.
        let mut visited = Vec::new();
        while !visited.contains(&id) {
            let status = match Self::read(files, trust, &id)? {
                Some(Ok(status)) => status,
                Some(Err(unreadable)) => {
                    let fresh = Self::unrecorded(Item::new(id, path, marker));
                    return Ok(Self { unreadable_records: vec![unreadable], ..fresh });
                }
                None => break,
            };
            let is_escalated = !status.is_open()
                && marker.tag.is_some_and(Class::needs_action)
                && marker.tag != status.item.tag();
            let is_raised_again = is_escalated
                || files.has(&id.next_occurrence().file())?
                || status.answer.as_ref().is_some_and(|answer| answer.has_removed_comment)
                || (status.resolved && (files.has(&id.stripped_file())? || was_removed(&id)?));
            if !is_raised_again {
                return Ok(Self { line: marker.line, ..status });
            }
            let next = id.next_occurrence();
            visited.push(std::mem::replace(&mut id, next));
        }
        Ok(Self::unrecorded(Item::new(id, path, marker)))
    }

    /// Whether, in `files`, the item `id` is resolved and the comment `marker` is gone.
    pub fn is_resolved_and_removed(
        files: &dyn Snapshot,
        trust: Trust<'_>,
        id: &ItemId,
        marker: &Marker,
    ) -> Result<bool, ReadError> {
        let Some(Ok(then)) = Self::read(files, trust, id)? else { return Ok(false) };
        Ok(then.resolved && read_markers(files, &then.path)?.iter().all(|old| old.id != marker.id))
    }

    /// Whether its class asks for no action. A guess counts only once a person has submitted it.
    pub fn is_harmless(&self) -> bool {
        !self.class.needs_action() && (self.classified_by != ClassifiedBy::Guess || self.item.noted)
    }

    /// Whether somebody still has to deal with it.
    pub fn is_open(&self) -> bool {
        !self.resolved && !self.is_harmless()
    }

    /// Its class as it is shown, which says so if it is only a guess.
    pub fn label(&self) -> String {
        match self.classified_by {
            ClassifiedBy::Guess => format!("{} (a guess)", self.class),
            _ => self.class.to_string(),
        }
    }
}

/// The IDs of all items that have a record.
pub fn recorded_items(files: &dyn Snapshot) -> Result<Vec<ItemId>, ReadError> {
    Ok(files.list(&Item::folder())?.iter().filter_map(ItemId::of_file).collect())
}

/// An item's record, or a finding that says why it cannot be read. `None` if it is absent.
pub(crate) fn read_item(
    files: &dyn Snapshot,
    id: &ItemId,
) -> Result<Option<Result<Item, Finding>>, ReadError> {
    let path = id.file();
    Ok(read_record::<Item>(files, &path)?.map(|item| match item? {
        item if item.id == *id => Ok(item),
        item => Err(Finding::new(
            Code::MalformedRecord,
            Place::file(&path),
            format!("this file holds the item {}, and is named after another", item.id),
            "restore the file from git; accord's commands write records, and nobody edits one",
        )),
    }))
}
