//! When OpenSpec archives a change, it merges the deltas into the specs of their capabilities.
//! That asks for nothing that the change did not.

use accord_formats::plan::Term;
use accord_formats::plan::folder::Location;
use accord_formats::prd::Prd;
use accord_formats::{unformatted, wording};

use crate::{Document, ReadError, Snapshot};

/// Takes out of `added` and `gone` what a delta accounts for, if `location` is a capability.
pub(super) fn excuse_merged(
    files: &dyn Snapshot,
    location: &Location,
    added: &mut Vec<&Term>,
    gone: &mut Vec<&Term>,
) -> Result<(), ReadError> {
    let specs = location.below("openspec/specs").filter(|_| added.len() + gone.len() > 0);
    let Some(specs) = specs else { return Ok(()) };
    let capability = location.path().name_within(&specs).unwrap_or_default();
    let ending = format!("/specs/{capability}/spec.md");
    let listed = files.shared_list(&specs.parent().join("changes"))?;
    let plain = |text: &str| unformatted(&wording(text)).collect::<String>();
    for path in listed.iter().filter(|path| path.as_str().ends_with(&ending)) {
        let Some(delta) = Document::<Prd>::read(files, path)? else { continue };
        let terms = Term::all(&delta.parsed.outline);
        let before = added.len();
        added.retain(|new| terms.iter().all(|term| term.key != new.key));
        // A merged delta names what it replaces, by the old name too if it gives a new one.
        let merged = if added.len() < before { plain(delta.text.as_str()) } else { String::new() };
        gone.retain(|old| {
            let removal = plain(&format!("{} (removed)", old.origin));
            !merged.contains(&plain(&format!("Requirement {}", old.origin)))
                && terms.iter().all(|term| plain(&term.origin) != removal)
        });
    }
    Ok(())
}
