//! JSX elements, whose text is no code: `<a>see // here</a>`.

use std::collections::HashSet;

use super::language::Quirk;
use super::lexer::{Frame, Lexer, RegionKind, Step, Within, find, is_word};

/// The names that have a closing tag. `<T>(x: T) => x` has none, so it opens no text.
pub(super) struct Elements<'a> {
    code_start: usize,
    closed: Option<HashSet<&'a [u8]>>,
}

impl<'a> Elements<'a> {
    pub(super) fn new(code_start: usize) -> Self {
        Self { code_start, closed: None }
    }

    fn is_closed(&mut self, source: &'a [u8], name: &[u8]) -> bool {
        let code = &source[self.code_start..];
        let names =
            || memchr::memmem::find_iter(code, "</").map(|at| name_at(code, at + 2)).collect();
        self.closed.get_or_insert_with(names).contains(name)
    }
}

fn name_at(source: &[u8], at: usize) -> &[u8] {
    let rest = source.get(at..).unwrap_or_default();
    rest.split(|byte| !is_word(*byte) && !b".-:".contains(byte)).next().unwrap_or_default()
}

impl Lexer<'_> {
    pub(super) fn jsx_start(&mut self, at: usize) -> Option<Step> {
        let is_tag = self.has(at, "<")
            && self.language.has(Quirk::Jsx)
            && self
                .source
                .get(at + 1)
                .is_some_and(|next| next.is_ascii_alphabetic() || *next == b'>')
            && (self.expects_value() || self.code_end <= self.line_start);
        is_tag.then(|| self.open_tag(at))
    }

    fn open_tag(&mut self, at: usize) -> Step {
        let name = name_at(self.source, at + 1);
        let has_children = self.elements.is_closed(self.source, name);
        self.frames.push(Frame::Tag { has_children, depth: 0 });
        Step::Skip(at + 1 + name.len())
    }

    fn open_braces(&mut self, at: usize, within: Within) -> Step {
        self.frames.push(Frame::Code { close: b'}', depth: 0, within });
        Step::Skip(at + 1)
    }

    pub(super) fn jsx_tag(&mut self, at: usize) -> Option<Step> {
        let Some(Frame::Tag { has_children, depth }) = self.frames.last_mut() else { return None };
        match self.source[at] {
            b'{' => return Some(self.open_braces(at, Within::Tag)),
            quote @ (b'"' | b'\'') => {
                return Some(Step::Region(self.literal_until(at, at + 1, &[quote])));
            }
            b'<' => *depth += 1,
            b'>' if *depth > 0 => *depth -= 1,
            b'>' if *has_children => {
                self.frames.pop();
                self.frames.push(Frame::Text);
            }
            b'=' | b'-' | b':' | b'.' | b'_' | b'$' => {}
            mark if *depth > 0 && mark != b';' => {}
            // The end of `/>`, or something that was no tag.
            _ => {
                self.frames.pop();
                return Some(Step::Skip(at + 1 + usize::from(self.has(at, "/>"))));
            }
        }
        None
    }

    pub(super) fn jsx_text(&mut self, at: usize) -> Step {
        match self.source[at] {
            b'{' => self.open_braces(at, Within::Text),
            b'<' if self.has(at, "</") => {
                self.frames.pop();
                Step::Skip(find(self.source, at, b">") + 1)
            }
            b'<' => self.open_tag(at),
            _ => {
                let end = at + self.run(at, |byte| byte != b'{' && byte != b'<');
                Step::Region(self.region(RegionKind::Literal, at, at..end, 0))
            }
        }
    }
}
