//! Which markers a change adds, and which it only carries along.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::review::{Class, Marker, can_have_markers, markers};
use accord_formats::{RepoPath, wording};

use crate::{Change, Code, Content, Finding, GateInput, Place, ReadError, Snapshot, parallel};

const MAX_SCANNED_BYTES: u64 = 64 << 20;

/// Remarks by their words and tag, wherever they stand, each with its number of copies.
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

/// None for a file that is absent, a link or too large.
pub(super) fn markers_in(files: &dyn Snapshot, path: &RepoPath) -> Result<Vec<Marker>, ReadError> {
    if !can_have_markers(path) {
        return Ok(Vec::new());
    }
    Ok(match files.read(path, MAX_SCANNED_BYTES)? {
        Some(Content::Bytes(bytes)) => markers(path, &bytes),
        _ => Vec::new(),
    })
}

pub(super) fn is_scanned(case: &GateInput<'_>, path: &RepoPath) -> bool {
    can_have_markers(path) && !case.policy.review.exclude.matches_path(path)
}

/// The markers of the head that were not there before. With no base, that is all of them.
pub(super) fn added(
    case: &GateInput<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Vec<(RepoPath, Marker)>, ReadError> {
    let mut paths = match case.change {
        Some(change) => change.paths.clone(),
        None => case.head.list(&RepoPath::default())?,
    };
    paths.retain(|path| is_scanned(case, path));
    let scanned = parallel::each(&paths, |path| {
        Ok::<_, ReadError>(match case.head.read(path, MAX_SCANNED_BYTES)? {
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
        if let Some(change) = case.change.filter(|_| !found.is_empty()) {
            found = new_in_file(change, path, found)?;
        }
        added.extend(found.into_iter().map(|marker| (path.clone(), marker)));
    }
    if let Some(change) = case.change.filter(|_| !added.is_empty()) {
        let mut moved = departed(case, change)?;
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
    for files in change.before() {
        let mut before = Remarks::of(&markers_in(files, path)?);
        let kept = found.iter().filter(|marker| before.take(&marker.text, marker.tag));
        old.extend(kept.map(|marker| marker.id.clone()));
    }
    found.retain(|marker| !old.contains(&marker.id));
    Ok(found)
}

/// The base's markers that have left their file, and so may turn up in another.
pub(super) fn departed(case: &GateInput<'_>, change: &Change<'_>) -> Result<Remarks, ReadError> {
    let mut departed = Remarks::default();
    for path in &change.paths {
        let before = markers_in(change.base, path)?;
        if !before.is_empty() {
            let mut kept = Remarks::of(&markers_in(case.head, path)?);
            let gone = before.iter().filter(|marker| !kept.take(&marker.text, marker.tag));
            gone.for_each(|marker| departed.add(marker));
        }
    }
    Ok(departed)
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
