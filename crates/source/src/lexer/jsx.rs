//! JSX elements, whose text is no code: `<a>see // here</a>`.

use super::region::RegionKind;
use super::state::{Frame, Lexer, Step, Within};
use super::syntax::Quirk;
use super::text::{find, is_word};

fn name_at(source: &[u8], at: usize) -> &[u8] {
    let rest = source.get(at..).unwrap_or_default();
    rest.split(|byte| !is_word(*byte) && !b".-:".contains(byte)).next().unwrap_or_default()
}

impl Lexer<'_> {
    pub(super) fn jsx_start(&mut self, at: usize) -> Option<Step> {
        let is_tag = self.has(at, "<")
            && self.syntax.has(Quirk::Jsx)
            && self
                .source
                .get(at + 1)
                .is_some_and(|next| next.is_ascii_alphabetic() || *next == b'>')
            && (self.expects_value() || self.code_end <= self.line_start);
        is_tag.then(|| self.open_tag(at))
    }

    /// `<T>(x: T) => x` has no closing tag, so it opens no text.
    fn has_closing_tag(&mut self, name: &[u8]) -> bool {
        let code = &self.source[self.code_start..];
        let names =
            || memchr::memmem::find_iter(code, "</").map(|at| name_at(code, at + 2)).collect();
        self.closing_tags.get_or_insert_with(names).contains(name)
    }

    fn open_tag(&mut self, at: usize) -> Step {
        let name = name_at(self.source, at + 1);
        let has_children = self.has_closing_tag(name);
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
                let end = at + self.count_while(at, |byte| byte != b'{' && byte != b'<');
                Step::Region(self.region(RegionKind::Literal, at, at..end, 0))
            }
        }
    }
}
