//! Literals that one line opens and the following lines hold: heredocs, YAML block scalars and POD.

use super::region::{Region, RegionKind};
use super::state::{Lexer, Step};
use super::syntax::Quirk;
use super::text::{find, is_word};

/// Each line from `from` on, with its start and without its `\n`.
fn lines(source: &[u8], from: usize) -> impl Iterator<Item = (usize, &[u8])> {
    let rest = source.get(from..).unwrap_or_default();
    rest.split(|byte| *byte == b'\n').scan(from, |next, line| {
        let start = *next;
        *next += line.len() + 1;
        Some((start, line))
    })
}

impl<'a> Lexer<'a> {
    /// The word with which `line` would close a heredoc. In PHP the statement goes on after it.
    fn terminator(&self, line: &'a [u8]) -> &'a [u8] {
        let line = line.trim_ascii();
        if self.syntax.has(Quirk::Php) {
            return line.split(|byte| !is_word(*byte)).next().unwrap_or_default();
        }
        line
    }

    pub(super) fn multiline_opening(&mut self, at: usize) -> Option<Step> {
        match self.source[at] {
            b'|' | b'>' if self.syntax.has(Quirk::Yaml) => self.block_scalar(at),
            b'<' => self.heredoc(at),
            b'=' | b'_' if self.syntax.has(Quirk::Pod) && self.byte_before(at) == b'\n' => {
                self.pod(at)
            }
            _ => None,
        }
    }

    fn heredoc(&mut self, at: usize) -> Option<Step> {
        let source = self.source;
        let spaced = self.syntax.has(Quirk::SpacedHeredocs);
        let open = if self.syntax.has(Quirk::Php) { "<<<" } else { "<<" };
        if !(spaced || self.syntax.has(Quirk::Heredocs))
            || !self.has(at, open)
            || self.byte_before(at) == b'<'
        {
            return None;
        }
        let mut start = at + open.len();
        start += usize::from(self.has(start, "-") || self.has(start, "~"));
        start += self.count_while(start, |byte| spaced && byte == b' ');
        start += usize::from(self.has(start, "\\"));
        let quote = source.get(start).filter(|byte| b"\"'`".contains(byte));
        start += usize::from(quote.is_some());
        let length = match quote {
            Some(quote) => self.line_ahead(start, 80).iter().position(|byte| byte == quote)?,
            None => self.count_while(start, |byte| is_word(byte) || (spaced && byte == b'-')),
        };
        let name = source.get(start..start + length).filter(|name| !name.is_empty())?;
        if self.heredocs.last_lines.is_none() {
            let all = lines(source, at).map(|(start, line)| (self.terminator(line), start));
            // Each PHP block has a lexer of its own, and must not read the whole file again.
            if !self.syntax.has(Quirk::Php) {
                self.heredocs.last_lines = Some(all.collect());
            }
        }
        if let Some(last_lines) = &self.heredocs.last_lines {
            last_lines.get(name).filter(|last| **last > at)?;
        }
        self.heredocs.pending.push(name);
        Some(Step::Skip(start + length + usize::from(quote.is_some())))
    }

    fn block_scalar(&mut self, at: usize) -> Option<Step> {
        let end = at + 1 + self.count_while(at + 1, |byte| b"+-123456789".contains(&byte));
        let after = end + self.count_while(end, |byte| b" \t\r".contains(&byte));
        if !self.source.get(after).is_none_or(|byte| b"#\n".contains(byte))
            || !self.starts_yaml_value(at)
        {
            return None;
        }
        // The text belongs to the key, or with no key to the last dash.
        let head = &self.source[self.line_start..at];
        let key = head.iter().position(|byte| !b" -".contains(byte));
        self.heredocs.scalar = key.or_else(|| head.iter().rposition(|byte| *byte == b'-')).or(
            // A mark alone on its line: the text may be level with it.
            Some(head.len().saturating_sub(1)),
        );
        Some(Step::Skip(end))
    }

    /// Whether a YAML value starts at `at`. Elsewhere a quote is plain text: `name: it's`.
    pub(super) fn starts_yaml_value(&self, at: usize) -> bool {
        if self.code_end <= self.line_start {
            return true;
        }
        let before = &self.source[self.line_start..self.code_end];
        let is_spaced = self.code_end < at;
        let word = before.iter().rev().take(64).take_while(|byte| **byte != b' ').last();
        match before {
            [.., b'"', b':'] | [.., b'[' | b'{'] => true,
            [.., b':'] => is_spaced,
            [.., b'-' | b'?'] => is_spaced && before.iter().rev().all(|b| b" -?".contains(b)),
            // In a flow collection, or in prose, whose apostrophes need not pair up.
            [.., b','] => {
                let rest = self.rest(at + 1).iter();
                rest.take_while(|byte| **byte != b'\n').any(|byte| *byte == self.source[at])
                    && b"\"'".contains(&self.source[at])
            }
            _ => is_spaced && matches!(word, Some(b'!' | b'&')),
        }
    }

    fn pod(&self, at: usize) -> Option<Step> {
        let end = if self.has(at, "__END__") || self.has(at, "__DATA__") {
            self.source.len()
        } else if self.has(at, "=") && self.source.get(at + 1)?.is_ascii_alphabetic() {
            find(self.source, at, b"\n=cut") + "\n=cut".len()
        } else {
            return None;
        };
        Some(Step::Region(self.region(RegionKind::Literal, at, at..end, 0)))
    }

    /// The text of the literals that were opened on the line that ends at `at`.
    pub(super) fn body_after(&mut self, at: usize) -> Option<Region> {
        let source = self.source;
        let mut end = at;
        for name in std::mem::take(&mut self.heredocs.pending) {
            let last = lines(source, end + 1).find(|(_, line)| self.terminator(line) == name);
            end = last.map_or(source.len(), |(start, line)| {
                start + line.len() - line.trim_ascii_start().len() + name.len()
            });
        }
        if let Some(parent) = self.heredocs.scalar.take() {
            let mut first = None;
            for (start, line) in lines(source, at + 1).filter(|(_, l)| !l.trim_ascii().is_empty()) {
                let indent = line.iter().take_while(|byte| **byte == b' ').count();
                if indent <= parent || indent < *first.get_or_insert(indent) {
                    break;
                }
                end = start + line.len();
            }
        }
        (end > at).then(|| self.region(RegionKind::Literal, at, at + 1..end, 0))
    }
}
