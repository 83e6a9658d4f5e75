//! Where a review item stands: its record, and what has been decided since.

use accord_formats::RepoPath;
use accord_formats::decision::{DecisionKind, Subject};
use accord_formats::review::{Class, ClassifiedBy, Item, ItemId, Marker};
use serde::Serialize;

use super::markers::markers_in;
use crate::{Code, Decisions, Finding, Place, ReadError, Snapshot, Trust, read_record};

#[derive(Clone, Debug, Serialize)]
pub struct ReviewItemStatus {
    pub id: ItemId,
    pub path: RepoPath,
    /// That of its comment, or else the one on record.
    pub line: usize,
    pub text: String,
    pub class: Class,
    pub classified_by: ClassifiedBy,
    pub recorded: bool,
    pub resolved: bool,
    /// What its file holds, or would.
    #[serde(skip)]
    pub item: Item,
    /// Its records that cannot be read.
    #[serde(skip)]
    pub faults: Vec<Finding>,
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
            item,
            faults: Vec::new(),
        }
    }

    /// `None` if there is no such item.
    pub fn read(
        files: &dyn Snapshot,
        trust: Trust<'_>,
        id: &ItemId,
    ) -> Result<Option<Result<Self, Finding>>, ReadError> {
        let item = match read_item(files, id)? {
            Some(Ok(item)) => item,
            Some(Err(fault)) => return Ok(Some(Err(fault))),
            None => return Ok(None),
        };
        let digest = item.digest();
        let mut standing = Self { recorded: true, ..Self::unrecorded(item) };
        let decisions = Decisions::read(files, &Subject::Review(id.clone()))?;
        for (path, decision) in &decisions.records {
            if decision.digest != digest || !trust(path, decision)? {
                continue;
            }
            if let DecisionKind::Reclassify { class } = decision.act {
                (standing.class, standing.classified_by) = (class, ClassifiedBy::Person);
            }
            standing.resolved |= decision.act == DecisionKind::Resolve;
        }
        standing.faults = decisions.findings;
        Ok(Some(Ok(standing)))
    }

    /// The item that a marker stands for. A record outranks the comment's tag, but a remark that
    /// is raised anew is a new item. `had_left` says whether a resolved item's comment was gone at
    /// some earlier time.
    pub fn of_marker(
        files: &dyn Snapshot,
        trust: Trust<'_>,
        path: &RepoPath,
        marker: &Marker,
        had_left: &dyn Fn(&ItemId) -> Result<bool, ReadError>,
    ) -> Result<Self, ReadError> {
        let mut id = marker.id.clone();
        // IDs are short, so a chain of them could close on itself.
        let mut passed = Vec::new();
        while !passed.contains(&id) {
            let standing = match Self::read(files, trust, &id)? {
                Some(Ok(standing)) => standing,
                Some(Err(fault)) => {
                    let fresh = Self::unrecorded(Item::new(id, path, marker));
                    return Ok(Self { faults: vec![fault], ..fresh });
                }
                None => break,
            };
            let is_escalated = !standing.is_open()
                && marker.tag.is_some_and(Class::needs_action)
                && marker.tag != standing.item.tag();
            let is_anew = is_escalated
                || files.has(&id.again().file())?
                || (standing.resolved && (files.has(&id.stripped_file())? || had_left(&id)?));
            if !is_anew {
                return Ok(Self { line: marker.line, ..standing });
            }
            let next = id.again();
            passed.push(std::mem::replace(&mut id, next));
        }
        Ok(Self::unrecorded(Item::new(id, path, marker)))
    }

    /// Whether `files` has the item `id` resolved, and lacks the comment `marker`.
    pub fn is_gone_in(
        files: &dyn Snapshot,
        trust: Trust<'_>,
        id: &ItemId,
        marker: &Marker,
    ) -> Result<bool, ReadError> {
        let Some(Ok(then)) = Self::read(files, trust, id)? else { return Ok(false) };
        Ok(then.resolved && markers_in(files, &then.path)?.iter().all(|old| old.id != marker.id))
    }

    /// Whether it is known to ask for no action. A guess is not knowledge.
    pub fn is_harmless(&self) -> bool {
        !self.class.needs_action() && self.classified_by != ClassifiedBy::Guess
    }

    pub fn is_open(&self) -> bool {
        !self.resolved && !self.is_harmless()
    }

    /// Its class, and whether that is only a guess.
    pub fn label(&self) -> String {
        match self.classified_by {
            ClassifiedBy::Guess => format!("{} (a guess)", self.class),
            _ => self.class.to_string(),
        }
    }
}

/// The IDs of all items on record.
pub fn recorded_items(files: &dyn Snapshot) -> Result<Vec<ItemId>, ReadError> {
    Ok(files.list(&Item::folder())?.iter().filter_map(ItemId::of_file).collect())
}

pub(super) fn read_item(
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
