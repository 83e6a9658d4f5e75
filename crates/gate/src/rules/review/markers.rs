//! Which markers a change adds, and which it only carries along.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::review::{Class, Marker, can_have_markers, markers};
use accord_formats::{RepoPath, wording};
use accord_parallel as parallel;

use crate::documents::{Content, MAX_SCANNED_BYTES, ReadError, read_markers};
use crate::findings::{Code, Finding, Place};
use crate::input::{Change, GateInput};

/// Counts remarks by their words and tag, wherever they stand.
#[derive(Default)]
pub(super) struct Remarks(BTreeMap<(String, Option<Class>), usize>);

impl Remarks {
    fn of(markers: &[Marker]) -> Self {
        let mut remarks = Self::default();
        markers.iter().for_each(|marker| remarks.add(marker));
        remarks
    }

    fn add(&mut self, marker: &Marker) {
        *self.0.entry((wording(&marker.text), marker.tag)).or_default() += 1;
    }

    /// Takes one copy out, if there is one.
    pub(super) fn take(&mut self, text: &str, tag: Option<Class>) -> bool {
        let copies = self.0.get_mut(&(wording(text), tag)).filter(|copies| **copies > 0);
        copies.map(|copies| *copies -= 1).is_some()
    }
}

/// Whether the policy has `path` searched for markers.
pub(super) fn is_scanned(input: &GateInput<'_>, path: &RepoPath) -> bool {
    can_have_markers(path) && !input.policy.review.exclude.matches_path(path)
}

/// The markers of the head that were not there before. With no base, that is all of them.
/// `findings` gets each file that is too large to search.
pub(super) fn added_markers(
    input: &GateInput<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Vec<(RepoPath, Marker)>, ReadError> {
    let mut paths = match input.change {
        Some(change) => change.paths.clone(),
        None => input.head.list(&RepoPath::default())?,
    };
    paths.retain(|path| is_scanned(input, path));
    let scanned = parallel::each(&paths, |path| {
        Ok::<_, ReadError>(match input.head.read(path, MAX_SCANNED_BYTES)? {
            Some(Content::Bytes(bytes)) => Some(markers(path, &bytes)),
            // With no extension, a file of that size is a program or data, and no script.
            Some(Content::TooLarge(_)) if !path.extension().is_empty() => None,
            _ => Some(Vec::new()),
        })
    })?;
    let mut added = Vec::new();
    for (path, found) in paths.iter().zip(scanned) {
        let Some(mut found) = found else {
            findings.push(too_large(path));
            continue;
        };
        if let Some(change) = input.change.filter(|_| !found.is_empty()) {
            found = new_in_file(change, path, found)?;
        }
        added.extend(found.into_iter().map(|marker| (path.clone(), marker)));
    }
    if let Some(change) = input.change.filter(|_| !added.is_empty()) {
        let mut moved = removed_markers(input, change)?;
        added.retain(|(_, marker)| !moved.take(&marker.text, marker.tag));
    }
    Ok(added)
}

/// Those of `found` that the protected branch does not have in the same file.
pub(super) fn new_in_file(
    change: &Change<'_>,
    path: &RepoPath,
    mut found: Vec<Marker>,
) -> Result<Vec<Marker>, ReadError> {
    let mut old = BTreeSet::new();
    for files in change.earlier_states() {
        let mut before = Remarks::of(&read_markers(files, path)?);
        let kept = found.iter().filter(|marker| before.take(&marker.text, marker.tag));
        old.extend(kept.map(|marker| marker.id.clone()));
    }
    found.retain(|marker| !old.contains(&marker.id));
    Ok(found)
}

/// The base's markers that have left their file, and so may turn up in another.
pub(super) fn removed_markers(
    input: &GateInput<'_>,
    change: &Change<'_>,
) -> Result<Remarks, ReadError> {
    let mut removed = Remarks::default();
    for path in &change.paths {
        let before = read_markers(change.base, path)?;
        if !before.is_empty() {
            let mut kept = Remarks::of(&read_markers(input.head, path)?);
            let gone = before.iter().filter(|marker| !kept.take(&marker.text, marker.tag));
            gone.for_each(|marker| removed.add(marker));
        }
    }
    Ok(removed)
}

fn too_large(path: &RepoPath) -> Finding {
    Finding::new(
        Code::UnscannedFile,
        Place::file(path),
        "this source file is larger than 64 MiB, so it was not searched for review markers",
        "if it is generated, list it under `[review] exclude` in the protected branch's \
         accord.toml",
    )
}
