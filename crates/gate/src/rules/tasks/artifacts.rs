//! Datarim's schema 3: the `evidence_artifact` that makes a wish `reproducible` must exist.

use accord_formats::expectations::Expectations;
use accord_formats::{Problem, RepoPath};
use accord_source::rust::RUST;
use accord_source::{Language, MAX_SOURCE_BYTES};

use crate::documents::{Content, ReadError, Snapshot};

/// Adds a problem to `file` for each artifact that is missing or a stub. `root` is Datarim's root.
pub(crate) fn check_artifacts(
    file: &mut Expectations,
    tree: &dyn Snapshot,
    root: &RepoPath,
) -> Result<(), ReadError> {
    const STUBS: [&str; 6] =
        ["it.skip", "xit(", ".todo", "expect(true).toBe(true)", "test.skip", "@pytest.mark.skip"];
    for wish in &file.wishes {
        let Some((artifact, span)) = &wish.artifact else { continue };
        let mut content = None;
        for path in [RepoPath::parse(artifact), root.resolve(artifact)].into_iter().flatten() {
            content = content.or(tree.read(&path, MAX_SOURCE_BYTES)?);
        }
        let item = format!("item {}", wish.number);
        match content {
            Some(Content::Bytes(bytes)) => {
                let text = String::from_utf8_lossy(&bytes);
                if text.lines().all(|line| {
                    line.trim().is_empty() || STUBS.iter().any(|stub| line.contains(stub))
                }) {
                    let message = format!(
                        "{item} evidence-artifact-is-stub: {} (all non-blank lines are stub \
                         literals)",
                        wish.id
                    );
                    file.problems.push(Problem::advice(span.clone(), message, "write the test"));
                }
            }
            Some(Content::TooLarge(_)) => {}
            _ if is_mentioned(artifact, tree)? => {}
            _ => file.problems.push(Problem::malformed(
                span.clone(),
                format!(
                    "{item} verification-not-wired: {} (evidence_artifact not found: {artifact})",
                    wish.id
                ),
                "name a file of the repository, or text that a *.rs, *.sh, *.bats or YAML file has",
            )),
        }
    }
    Ok(())
}

/// Whether a script, a YAML file or Rust code contains `text`.
fn is_mentioned(text: &str, tree: &dyn Snapshot) -> Result<bool, ReadError> {
    let finder = memchr::memmem::Finder::new(text);
    let is_searched = |path: &RepoPath| {
        (matches!(path.extension(), "bats" | "sh" | "yml" | "yaml")
            || Language::of(path) == Some(&RUST))
            && !path.parts().any(|part| part == "target")
    };
    for path in tree.list(&RepoPath::default())?.into_iter().filter(is_searched) {
        if let Some(Content::Bytes(bytes)) = tree.read(&path, MAX_SOURCE_BYTES)?
            && finder.find(&bytes).is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}
