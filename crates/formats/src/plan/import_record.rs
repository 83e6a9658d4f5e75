//! What an imported PRD records about its source, so that a later change to either can be noticed.

use serde::Deserialize;

use super::Term;
use super::folder::{Location, MAIN_FILES, SUPPORTING_FILES, is_one_of};
use crate::markdown::Frontmatter;
use crate::prd::PrdDigest;
use crate::{Digest, RepoPath, Splice, Text, unformatted, yaml_string};

/// The keys that `accord import` writes in a PRD's frontmatter.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ImportRecord {
    /// The files that were imported, the main one first.
    pub sources: Vec<String>,
    /// For a plan outside the repository: a digest that tells it from other plans of the same name.
    pub source_id: Option<Digest>,
    /// The digest of the plan as it was imported.
    pub source_digest: Option<Digest>,
    /// The key of each [`Term`] of the plan, separated by spaces. A PRD may lack this.
    source_terms: Option<String>,
    /// The digest of the PRD's body as it was written.
    body_digest: Option<Digest>,
    /// The digest of the body's words, ignoring layout. A PRD may lack this.
    body_words: Option<Digest>,
}

fn body_digest(body: &str) -> Digest {
    Digest::of(body.trim().lines()).cut(16)
}

/// The text below the frontmatter, with LF line endings.
pub fn body_of(prd: &Text) -> Option<String> {
    Some(prd.as_str()[Frontmatter::find(prd).ok()?.body_start..].replace("\r\n", "\n"))
}

impl ImportRecord {
    /// The record for the PRD `written`, which was made from a plan with this digest and these
    /// terms.
    pub fn new(written: &Text, source_digest: Digest, terms: &[Term]) -> Self {
        let keys: Vec<&str> = terms.iter().map(|term| term.key.as_str()).collect();
        Self {
            source_digest: Some(source_digest),
            source_terms: Some(keys.join(" ")),
            body_digest: body_of(written).map(|body| body_digest(&body)),
            body_words: Some(PrdDigest::parse(written).digest),
            ..Self::default()
        }
    }

    /// Reads the record of a PRD. `None` if its frontmatter cannot be read.
    pub fn read(prd: &Text) -> Option<Self> {
        Frontmatter::find(prd).ok()?.read().ok()
    }

    /// The key of each [`Term`] that the plan had. `None` if they were not recorded.
    pub fn terms(&self) -> Option<Vec<Digest>> {
        Some(self.source_terms.as_ref()?.split_whitespace().map(Digest::written).collect())
    }

    /// Whether the body of `prd` is as the import left it.
    pub fn is_unedited(&self, prd: &Text) -> bool {
        body_of(prd).is_some_and(|body| self.body_digest == Some(body_digest(&body)))
    }

    /// Whether `prd` says what the import wrote, though perhaps in another layout.
    pub fn has_same_words(&self, prd: &Text) -> bool {
        self.is_unedited(prd)
            || self.body_words.as_ref().is_some_and(|words| *words == PrdDigest::parse(prd).digest)
    }

    /// Where `prd` was imported from. `None` if it was not imported, or came from outside the
    /// repository.
    pub fn location(&self, prd: &Text) -> Option<Location> {
        let is_inside = self.source_digest.is_some() && self.source_id.is_none();
        let main = RepoPath::parse(self.sources.first().filter(|_| is_inside)?)?;
        // In a PRD made from a folder, each document's heading ends with its path within that
        // folder.
        let plain = |text: &str| unformatted(text).collect::<String>();
        let headings = || prd.as_str().lines().filter(|line| line.starts_with("## "));
        let by_heading = main.ancestors().find(|folder| {
            let name = plain(&format!("({})", main.name_within(folder).unwrap_or_default()));
            headings().any(|heading| plain(heading).ends_with(&name))
        });
        let folder = Location::Folder(main.parent());
        let has_siblings = (self.sources.iter().skip(1).filter_map(|name| RepoPath::parse(name)))
            .any(|other| other.is_within(folder.path()));
        let is_part = (has_siblings && is_one_of(main.file_name(), &MAIN_FILES))
            || (folder.is_openspec_change() && is_one_of(main.file_name(), &SUPPORTING_FILES));
        Some(match by_heading {
            Some(folder) => Location::Folder(folder),
            None if is_part => folder,
            None => Location::File(main),
        })
    }

    /// `prd` with this record in its frontmatter and `body` below it. `None` if the frontmatter is
    /// never closed.
    pub fn write(&self, prd: &Text, body: &str) -> Option<Text> {
        let start = Frontmatter::find(prd).ok()?.body_start;
        let mut text = prd.spliced(vec![Splice::replace(start..prd.as_str().len(), body)]);
        let digest = |digest: &Option<Digest>| digest.as_ref().map(|it| yaml_string(it.as_str()));
        let names: Vec<String> = self.sources.iter().map(|name| yaml_string(name)).collect();
        let has_other_sources = Self::read(prd).is_some_and(|old| old.sources != self.sources);
        for (key, yaml) in [
            ("sources", has_other_sources.then(|| format!("[{}]", names.join(", ")))),
            ("source_id", digest(&self.source_id)),
            ("source_digest", digest(&self.source_digest)),
            ("source_terms", self.source_terms.as_deref().map(yaml_string)),
            ("body_digest", digest(&self.body_digest)),
            ("body_words", digest(&self.body_words)),
        ] {
            let Some(yaml) = yaml else { continue };
            text = text.spliced(vec![Frontmatter::find(&text).ok()?.set(key, &yaml)]);
        }
        Some(text)
    }
}
