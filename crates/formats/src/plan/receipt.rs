//! What an imported PRD remembers of its plan, so that a second import knows what has changed.

use serde::Deserialize;

use crate::frontmatter::Frontmatter;
use crate::{Digest, Splice, Text, yaml_string};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub sources: Vec<String>,
    /// Tells apart plans of one name outside the repository.
    pub source_id: Option<Digest>,
    /// Of the plan as it was imported.
    pub source_digest: Option<Digest>,
    /// Of the PRD's body as it was written.
    body_digest: Option<Digest>,
}

fn body_digest(body: &str) -> Digest {
    Digest::of(body.trim().lines()).cut(16)
}

impl Receipt {
    /// `None` if the frontmatter cannot be read.
    pub fn read(prd: &Text) -> Option<Self> {
        Frontmatter::find(prd).ok()?.read().ok()
    }

    /// Whether the body of `prd` is as the import left it.
    pub fn is_unedited(&self, prd: &Text) -> bool {
        let body = Frontmatter::find(prd).map(|head| &prd.as_str()[head.body_start..]);
        body.is_ok_and(|body| self.body_digest == Some(body_digest(body)))
    }

    /// The frontmatter of `prd` and the body of `from`, as the import of the plan `source`.
    pub fn write(prd: &Text, from: &Text, source: &Digest, id: Option<&Digest>) -> Option<Text> {
        let head = Frontmatter::find(prd).ok()?;
        let body = from.as_str()[Frontmatter::find(from).ok()?.body_start..].replace("\r\n", "\n");
        let written = body_digest(&body);
        let mut text =
            prd.spliced(vec![Splice::replace(head.body_start..prd.as_str().len(), body)]);
        for (key, digest) in
            [("source_id", id), ("source_digest", Some(source)), ("body_digest", Some(&written))]
        {
            let Some(digest) = digest else { continue };
            let splice = Frontmatter::find(&text).ok()?.set(key, &yaml_string(digest.as_str()));
            text = text.spliced(vec![splice]);
        }
        Some(text)
    }
}
