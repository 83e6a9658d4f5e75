//! When OpenSpec archives a change, it merges the change's deltas into the specs of their
//! capabilities. Such a merge asks for nothing new, so it does not make an import stale.

use accord_formats::plan::Term;
use accord_formats::plan::folder::Location;
use accord_formats::prd::Prd;
use accord_formats::{unformatted, wording};

use crate::documents::{Document, ReadError, Snapshot};

/// If `location` is an OpenSpec capability, takes out of `added` and `gone` what a delta explains.
pub(super) fn drop_merged_deltas(
    files: &dyn Snapshot,
    location: &Location,
    added: &mut Vec<&Term>,
    gone: &mut Vec<&Term>,
) -> Result<(), ReadError> {
    let specs = location.ancestor_named("openspec/specs").filter(|_| added.len() + gone.len() > 0);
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
