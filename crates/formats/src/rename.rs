//! Edits that put a new name in a document's links. They leave alone all that a person approves.

use crate::markdown::Frontmatter;
use crate::text::trimmed_lines;
use crate::{Span, Splice, Text};

/// The part of a document in which names are links.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    /// Its frontmatter.
    Frontmatter,
    /// That, its title, and the follow-up tasks of its overrides.
    Labels,
    /// All of it.
    Everywhere,
}

/// The edits that replace each old name of `names` by its new one, where it is a whole word.
pub fn replace(text: &Text, links: Links, names: &[(String, String)]) -> Vec<Splice> {
    let whole = text.as_str();
    let body = Frontmatter::find(text).map_or(0, |head| head.body_start)..whole.len();
    let mut parts: Vec<Span> = Vec::new();
    parts.push(0..if links == Links::Everywhere { body.end } else { body.start });
    if links == Links::Labels {
        let lines = || trimmed_lines(whole, &body);
        let title = lines().find(|(_, line)| !line.is_empty()).filter(|it| it.1.starts_with("# "));
        let is_follow_up = |line: &str| {
            line.trim_start_matches(['-', '*', '+', ' ']).starts_with("override_artifact")
        };
        let follow_ups = lines().filter(|(_, line)| is_follow_up(line));
        parts.extend(title.into_iter().chain(follow_ups).map(|(span, _)| span));
    }
    let is_in_name = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let mut splices = Vec::new();
    for (part, (old, new)) in parts.iter().flat_map(|part| names.iter().map(move |it| (part, it))) {
        for (at, _) in text.slice(part).match_indices(old.as_str()) {
            let span = part.start + at..part.start + at + old.len();
            if !whole[..span.start].ends_with(is_in_name)
                && !whole[span.end..].starts_with(is_in_name)
            {
                splices.push(Splice::replace(span, new));
            }
        }
    }
    splices
}
