//! Literals that no fixed pair of quotes describes.

use super::region::{Region, RegionKind};
use super::state::{Lexer, Step};
use super::syntax::{Quirk, Quote};
use super::text::{closer, is_word};

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Lexer<'_> {
    pub(super) fn special_literal(&mut self, at: usize) -> Option<Step> {
        let syntax = self.syntax;
        let region = match self.source[at] {
            b'#' | b'"' if syntax.has(Quirk::RustRawStrings) => self.rust_raw_string(at),
            b'"' if syntax.has(Quirk::CppRawStrings) => self.cpp_raw_string(at),
            b'#' if syntax.has(Quirk::SwiftRawStrings) => self.swift_raw_string(at),
            b'\'' if syntax.has(Quirk::Characters) => self.character(at),
            b'/' if syntax.has(Quirk::Regexes) => self.regex(at),
            b'[' => self.long_bracket(at),
            b'$' if syntax.has(Quirk::DollarQuotes) => self.dollar_quote(at),
            b'{' if syntax.has(Quirk::BraceQuotes) => self.brace_quote(at),
            b'%' if syntax.has(Quirk::PercentQuotes) => self.percent_quote(at),
            b'~' if syntax.has(Quirk::Sigils) => self.sigil(at),
            b'(' if syntax.has(Quirk::BareUrls) => self.bare_url(at),
            _ => None,
        };
        region.map(Step::Region)
    }

    /// Whether the word that ends at `at` is one of `prefixes`.
    fn follows(&self, at: usize, prefixes: &[&str]) -> bool {
        let mut rests =
            prefixes.iter().filter_map(|p| self.source[..at].strip_suffix(p.as_bytes()));
        rests.any(|before| !before.last().is_some_and(|byte| is_word(*byte)))
    }

    fn rust_raw_string(&self, at: usize) -> Option<Region> {
        if !self.follows(at, &["r", "br", "cr"]) {
            return None;
        }
        let quote = at + self.count_while(at, |byte| byte == b'#');
        let close = [b"\"", &self.source[at..quote]].concat();
        self.has(quote, "\"").then(|| self.literal_until(at, quote + 1, &close))
    }

    fn cpp_raw_string(&self, at: usize) -> Option<Region> {
        if !self.follows(at, &["R", "LR", "uR", "UR", "u8R", "r"]) {
            return None;
        }
        let length = self.rest(at + 1).iter().take(17).position(|byte| b"( \n".contains(byte))?;
        let open = at + 1 + length;
        let close = [b")", &self.source[at + 1..open], b"\""].concat();
        self.has(open, "(").then(|| self.literal_until(at, open + 1, &close))
    }

    fn swift_raw_string(&self, at: usize) -> Option<Region> {
        if self.byte_before(at) == b'#' {
            return None;
        }
        let quote = at + self.count_while(at, |byte| byte == b'#');
        let mark = ["\"\"\"", "\"", "/"].into_iter().find(|mark| self.has(quote, mark))?;
        let close = [mark.as_bytes(), &self.source[at..quote]].concat();
        Some(self.literal_until(at, quote + mark.len(), &close))
    }

    /// How many bytes the backslash at `at` takes with it: a CRLF is one line end.
    fn escaped_bytes(&self, at: usize) -> usize {
        if self.has(at + 1, "\r\n") { 2 } else { 1 }
    }

    /// `'x'` or `'\n'`, but not the lifetime `'x`.
    fn character(&self, at: usize) -> Option<Region> {
        let rest = self.line_ahead(at + 1, 12);
        let length = match *rest.first()? {
            b'\\' => 2 + rest.get(2..)?.iter().position(|byte| *byte == b'\'')?,
            // In Latin-1 any byte is a whole character.
            _ if rest.get(1) == Some(&b'\'') => 1,
            first => (first.leading_ones() as usize).max(1),
        };
        (rest.get(length) == Some(&b'\''))
            .then(|| self.region(RegionKind::Literal, at, at + 1..at + 1 + length, 1))
    }

    /// A `/` starts a regular expression where a value is expected, and divides elsewhere.
    fn regex(&mut self, at: usize) -> Option<Region> {
        let is_perl_or_ruby = self.syntax.has(Quirk::Pod);
        // `match /x/`, `if (a) /x/.test(b)`: nobody spaces a division so.
        let is_argument = self.byte_before(at).is_ascii_whitespace()
            && !self.rest(at + 1).first().is_some_and(|next| b" =>\t\r\n".contains(next));
        if at < self.no_guess_until || !(self.expects_value() || is_argument) {
            return None;
        }
        if is_perl_or_ruby && self.byte_before(at) == b':' {
            return None;
        }
        if is_perl_or_ruby && (self.has(at, "/\n") || self.has(at, "/\r\n")) {
            return self.delimited(at, at);
        }
        let mut end = at + 1;
        let mut in_class = false;
        while let Some(byte) = self.source.get(end).filter(|byte| **byte != b'\n') {
            match byte {
                b'\\' => end += self.escaped_bytes(end),
                b'[' => in_class = true,
                b']' => in_class = false,
                // A guess must not take the first slash of a comment.
                b'/' if !self.expects_value() && (self.has(end, "//") || self.has(end, "/*")) => {
                    break;
                }
                b'/' if !in_class => {
                    return Some(self.region(RegionKind::Literal, at, at + 1..end, 1));
                }
                _ => {}
            }
            end += 1;
        }
        if is_perl_or_ruby && self.source[..self.code_end].ends_with(b"~") {
            return self.delimited(at, at);
        }
        self.no_guess_until = end;
        None
    }

    pub(super) fn long_bracket(&self, at: usize) -> Option<Region> {
        if !self.syntax.has(Quirk::LongBrackets) || !self.has(at, "[") {
            return None;
        }
        let second = at + 1 + self.count_while(at + 1, |byte| byte == b'=');
        let close = [b"]", &self.source[at + 1..second], b"]"].concat();
        self.has(second, "[").then(|| self.literal_until(at, second + 1, &close))
    }

    /// The body of a function or a `DO` block is code, with comments of its own.
    fn dollar_quote(&mut self, at: usize) -> Option<Region> {
        let second = at + 1 + self.count_while(at + 1, is_name);
        if !self.has(second, "$") || is_word(self.byte_before(at)) || at < self.no_guess_until {
            return None;
        }
        let region = self.literal_until(at, second + 1, &self.source[at..=second]);
        let word = self.source[..self.code_end].last_chunk::<2>().map(|w| w.to_ascii_lowercase());
        if matches!(word.as_deref(), Some(b"as" | b"do")) || region.content.end == region.span.end {
            self.no_guess_until = region.span.end;
            return None;
        }
        Some(region)
    }

    fn brace_quote(&self, at: usize) -> Option<Region> {
        let bar = at + 1 + self.count_while(at + 1, is_name);
        let close = [b"|", &self.source[at + 1..bar], b"}"].concat();
        self.has(bar, "|").then(|| self.literal_until(at, bar + 1, &close))
    }

    fn percent_quote(&mut self, at: usize) -> Option<Region> {
        let has_letter = b"qQwWiIrsx".contains(self.source.get(at + 1)?);
        let open = at + 1 + usize::from(has_letter);
        let is_delimiter = b"([{<|!/~^\"'".contains(self.source.get(open)?);
        let is_value = self.expects_value() || self.byte_before(at).is_ascii_whitespace();
        (is_delimiter && is_value).then(|| self.delimited(at, open))?
    }

    fn sigil(&mut self, at: usize) -> Option<Region> {
        let open = at + 1 + self.count_while(at + 1, |byte| byte.is_ascii_alphabetic());
        let is_delimiter = b"([{<|/".contains(self.source.get(open)?);
        (open > at + 1 && is_delimiter).then(|| self.delimited(at, open))?
    }

    fn bare_url(&mut self, at: usize) -> Option<Region> {
        let is_quoted = b"\"'$ ".contains(self.source.get(at + 1)?);
        (self.follows(at, &["url", "URL"]) && !is_quoted).then(|| self.delimited(at, at))?
    }

    /// Perl's `q(…)`, `m/…/` and `s/…/…/`.
    pub(super) fn quote_operator(&mut self, at: usize) -> Option<Region> {
        if !b"qmsty".contains(&self.source[at]) || !self.syntax.has(Quirk::QuoteOperators) {
            return None;
        }
        if is_word(self.byte_before(at)) || b"@%&*>-:#\\/".contains(&self.byte_before(at)) {
            return None;
        }
        let name_end = at + self.count_while(at, is_name);
        let replaces = match &self.source[at..name_end] {
            b"q" | b"qq" | b"qw" | b"qr" | b"qx" | b"m" => false,
            b"s" | b"tr" | b"y" => true,
            _ => return None,
        };
        let open = name_end + self.count_while(name_end, |byte| byte == b' ');
        let mark = *self.source.get(open)?;
        let delimiters: &[u8] = if open == name_end { b"([{</|!#'\"~,:@%^+" } else { b"([{</" };
        if !delimiters.contains(&mark) || self.has(open, "::") {
            return None;
        }
        let first = self.delimited(at, open)?;
        let end = first.span.end;
        match (replaces, closer(mark) == mark) {
            (false, _) => Some(first),
            (true, true) => self.delimited(at, end - 1),
            (true, false) => {
                self.delimited(at, end + self.count_while(end, |b| b.is_ascii_whitespace()))
            }
        }
    }

    /// From the delimiter at `open` to its partner; brackets nest.
    fn delimited(&mut self, at: usize, open: usize) -> Option<Region> {
        let mark = *self.source.get(open).filter(|_| at >= self.no_guess_until)?;
        let mut end = open + 1;
        let mut depth = 0usize;
        while let Some(&byte) = self.source.get(end) {
            if byte == closer(mark) {
                let Some(outer) = depth.checked_sub(1) else {
                    return Some(self.region(RegionKind::Literal, at, open + 1..end, 1));
                };
                depth = outer;
            } else if byte == mark {
                depth += 1;
            }
            end += if byte == b'\\' { 2 } else { 1 };
        }
        self.no_guess_until = end;
        None
    }

    /// A string that the letter before it makes raw, or lets hold quotes inside its braces.
    pub(super) fn prefixed_string(&mut self, at: usize, quote: &Quote) -> Option<Region> {
        let from = at + quote.open.len();
        if self.syntax.has(Quirk::PrefixedRawStrings) && self.follows(at, &["r"]) {
            return Some(self.literal_until(at, from, quote.close.as_bytes()));
        }
        if !self.syntax.has(Quirk::FormatStrings)
            || !self.follows(at, &["f", "F", "rf", "fr", "t"])
            || quote.multiline
            || at < self.no_guess_until
        {
            return None;
        }
        let mut end = from;
        let mut depth = 0usize;
        let mut inner = None;
        while let Some(&byte) = self.source.get(end).filter(|byte| **byte != b'\n') {
            match byte {
                b'\\' if !self.has(end + 1, "{") => end += self.escaped_bytes(end),
                _ if inner.is_some() => inner = inner.filter(|mark| *mark != byte),
                b'{' if depth == 0 && self.has(end, "{{") => end += 1,
                b'{' => depth += 1,
                b'}' => depth = depth.saturating_sub(1),
                b'"' | b'\'' if depth > 0 => inner = Some(byte),
                _ if self.has(end, quote.close) => {
                    return Some(self.region(RegionKind::Literal, at, from..end, 1));
                }
                _ => {}
            }
            end += 1;
        }
        self.no_guess_until = end;
        None
    }
}
