//! The YAML between two `---` lines at the top of a document: reading it, and editing single keys.

use serde::de::DeserializeOwned;

use crate::text::{YamlError, parse_yaml, trimmed_lines};
use crate::{Problem, Span, Splice, Text};

/// The position of a document's frontmatter. A document that has none is treated as having no keys.
pub(crate) struct Frontmatter<'a> {
    text: &'a Text,
    /// The YAML, without its `---` lines. `None` if the document has no frontmatter.
    yaml: Option<Span>,
    /// Where the Markdown begins.
    pub(crate) body_start: usize,
}

impl<'a> Frontmatter<'a> {
    /// Locates the frontmatter. It is an error if it is never closed.
    pub(crate) fn find(text: &'a Text) -> Result<Self, Problem> {
        let whole = text.start()..text.as_str().len();
        let mut lines = trimmed_lines(text.as_str(), &whole).skip_while(|(_, l)| l.is_empty());
        let Some((opening, "---")) = lines.next() else {
            return Ok(Self { text, yaml: None, body_start: whole.start });
        };
        let closes = |(span, line): &(Span, &str)| {
            matches!(*line, "---" | "...") && text.as_str()[..span.start].ends_with('\n')
        };
        let (closing, _) = lines.find(closes).ok_or_else(|| {
            let help = "end the frontmatter with a line of `---`";
            Problem::malformed(opening.clone(), "the frontmatter is never closed", help)
        })?;
        let yaml = Some(opening.end..closing.start);
        Ok(Self { text, yaml, body_start: text.line_span(closing.start).end })
    }

    pub(crate) fn is_present(&self) -> bool {
        self.yaml.is_some()
    }

    /// Deserializes the keys, ignoring their letter case. A `String` field keeps its text, so `001`
    /// stays `001`.
    pub(crate) fn read<T: DeserializeOwned + Default>(&self) -> Result<T, Problem> {
        let Some(span) = &self.yaml else { return Ok(T::default()) };
        let yaml = lowercase_keys(self.text.slice(span));
        parse_yaml::<Option<T>>(&yaml).map(Option::unwrap_or_default).map_err(|error| {
            let YamlError { line, cause, help, .. } = error;
            let line = self.text.numbered_line(self.text.line_number(span.start) + line - 1);
            Problem::malformed(line, format!("the frontmatter is not valid YAML: {cause}"), help)
        })
    }

    /// The line of a top-level key, or the document's first line.
    pub(crate) fn line_of(&self, key: &str) -> Span {
        self.find_key(key).unwrap_or_else(|| self.text.numbered_line(1))
    }

    /// The spaces before each top-level key. YAML allows all of them to be indented by the same
    /// amount.
    fn indent(&self) -> &str {
        let yaml = self.yaml.as_ref().map_or("", |span| self.text.slice(span));
        let first = yaml.lines().find(|line| has_content(line)).unwrap_or_default();
        &first[..first.len() - first.trim_start_matches(' ').len()]
    }

    fn find_key(&self, key: &str) -> Option<Span> {
        let opening = format!("\n{}", self.indent());
        let is_key = |name: &str| name.trim().trim_matches(['"', '\'']).eq_ignore_ascii_case(key);
        trimmed_lines(self.text.as_str(), self.yaml.as_ref()?)
            .filter(|(span, _)| self.text.as_str()[..span.start].ends_with(&opening))
            .find(|(_, line)| line.split_once(':').is_some_and(|(name, _)| is_key(name)))
            .map(|(span, _)| span)
    }

    /// The edit that sets a top-level key to the value `yaml`. It adds the key, or the frontmatter,
    /// if that is missing.
    pub(crate) fn set(&self, key: &str, yaml: &str) -> Splice {
        match (self.find_key(key), &self.yaml) {
            (Some(line), _) => {
                Splice::replace(self.with_continuation(line), format!("{key}: {yaml}"))
            }
            (None, Some(span)) => {
                Splice::insert(span.end, format!("{}{key}: {yaml}\n", self.indent()))
            }
            (None, None) => {
                Splice::insert(self.text.start(), format!("---\n{key}: {yaml}\n---\n\n"))
            }
        }
    }

    /// Extends a key's line over the further lines of its value.
    fn with_continuation(&self, line: Span) -> Span {
        let rest = line.end..self.yaml.as_ref().map_or(line.end, |yaml| yaml.end);
        let mut at = line.end;
        let mut end = line.end;
        let indent = self.indent();
        for part in self.text.slice(&rest).split_inclusive('\n') {
            if has_content(part) {
                let own = part.strip_prefix(indent).unwrap_or(part);
                let is_new_key = !own.starts_with([' ', '\t']) && !own.starts_with("- ");
                if at > line.end && is_new_key {
                    break;
                }
                end = at + part.trim_ascii_end().len();
            }
            at += part.len();
        }
        line.start..end
    }

    /// Replaces a word in the value of `key`, and leaves quotes and comments alone.
    pub(crate) fn replace_word(&self, key: &str, old: &str, new: &str) -> Option<Splice> {
        let line = self.find_key(key)?;
        let start = line.start + self.text.slice(&line).find(old)?;
        Some(Splice::replace(start..start + old.len(), new))
    }
}

/// Whether a line is neither blank nor a comment. YAML does not count a no-break space as blank.
fn has_content(line: &str) -> bool {
    line.trim_ascii().chars().next().is_some_and(|first| first != '#')
}

fn lowercase_keys(yaml: &str) -> String {
    let mut lowered = String::with_capacity(yaml.len());
    for line in yaml.split_inclusive('\n') {
        let start = lowered.len();
        lowered.push_str(line);
        if let Some((key, _)) = line.split_once(':')
            && key.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        {
            lowered[start..start + key.len()].make_ascii_lowercase();
        }
    }
    lowered
}
