//! The comment at the end of a generated spec that records what it took from its PRD.
//!
//! With it, regenerating can tell a person's edit of the spec from a change to the PRD.

use std::collections::BTreeMap;

use crate::markdown::Markdown;
use crate::prd::Requirement;
use crate::{CriterionId, Digest, Problem, Span, Text, wording};

const OPENING: &str = "accord:generated";
const VERSION: &str = "1";

/// The content of the `accord:generated` comment. Texts are recorded by their [`key`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Provenance {
    /// The highest ID that the spec has ever had.
    pub(super) last: u32,
    pub(super) criteria: BTreeMap<CriterionId, Mark>,
    pub(super) files: Vec<Digest>,
    pub(super) non_goals: Vec<Digest>,
}

/// The keys of a criterion's text and scenarios, as the PRD had them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) text: Digest,
    pub(super) scenarios: Vec<Digest>,
}

/// A short digest of `text` that ignores layout, letter case and a `@guard` tag.
pub(super) fn key(text: &str) -> Digest {
    Digest::of([wording(super::criteria::without_tag(text))]).cut(8)
}

impl Mark {
    pub(super) fn of(from_prd: &Requirement) -> Self {
        let scenarios = from_prd.scenarios.iter().map(|scenario| key(&scenario.steps.join(" ")));
        Self { text: key(&from_prd.text), scenarios: scenarios.collect() }
    }
}

impl Provenance {
    /// Reads the comment, and returns it with its span. `None` if the spec has none.
    pub(super) fn find(text: &Text, markdown: &Markdown) -> Result<Option<(Self, Span)>, Problem> {
        let found = markdown.comments.iter().find_map(|span| {
            let inner = text.slice(span).trim_start_matches("<!--").trim_end_matches("-->");
            Some((span, inner.trim_start().strip_prefix(OPENING)?))
        });
        let Some((span, content)) = found else { return Ok(None) };
        let mut words = content.split_whitespace();
        if words.next() != Some(VERSION) {
            let message = format!("this accord reads version {VERSION} of the `{OPENING}` comment");
            return Err(Problem::malformed(text.line_span(span.start), message, "update accord"));
        }
        let mut provenance = Self::default();
        for (name, value) in words.filter_map(|word| word.split_once('=')) {
            let mut digests = value.split(',').map(Digest::written);
            match (name, name.parse()) {
                ("last", _) => provenance.last = value.parse().map_or(0, |CriterionId(last)| last),
                ("files", _) => provenance.files.extend(digests),
                ("non-goals", _) => provenance.non_goals.extend(digests),
                (_, Ok(id)) => {
                    let text = digests.next().unwrap_or_default();
                    provenance.criteria.insert(id, Mark { text, scenarios: digests.collect() });
                }
                _ => {}
            }
        }
        Ok(Some((provenance, span.clone())))
    }

    /// The comment as it is written in the spec.
    pub(super) fn comment(&self) -> String {
        let entry = |name: &dyn std::fmt::Display, digests: &[Digest]| {
            format!("{name}={}", digests.iter().map(Digest::as_str).collect::<Vec<_>>().join(","))
        };
        let criteria = (self.criteria.iter()).map(|(id, mark)| {
            entry(id, &[std::slice::from_ref(&mark.text), &mark.scenarios].concat())
        });
        let lists = [("files", &self.files), ("non-goals", &self.non_goals)];
        let lists = lists.iter().filter(|(_, list)| !list.is_empty());
        let entries: Vec<String> =
            criteria.chain(lists.map(|(name, list)| entry(name, list))).collect();
        let lines: String = entries.chunks(6).map(|line| format!("\n{}", line.join(" "))).collect();
        format!("<!-- {OPENING} {VERSION} last={}{lines} -->", CriterionId(self.last))
    }
}
