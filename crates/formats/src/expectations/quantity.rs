//! Finds the numbers in a text, each with its unit.

use std::cmp::Ordering;

use crate::Span;
use crate::text::is_among;

/// For each unit: what it measures, its size in the smallest unit of that kind, and its spellings
/// in lower case.
const UNITS: [(&str, f64, &str); 17] = [
    ("time", 1.0, "ns nsec nanosecond nanoseconds нс"),
    ("time", 1e3, "us µs μs usec microsecond microseconds мкс"),
    ("time", 1e6, "ms msec millisecond milliseconds мс"),
    ("time", 1e9, "s sec secs second seconds с сек секунд секунды"),
    ("time", 6e10, "min mins minute minutes мин минут минуты"),
    ("time", 3.6e12, "h hr hrs hour hours ч"),
    ("time", 8.64e13, "d day days"),
    ("size", 1.0, "b byte bytes байт"),
    ("size", 1e3, "kb кб"),
    ("size", 1e6, "mb мб"),
    ("size", 1e9, "gb гб"),
    ("size", 1e12, "tb тб"),
    ("size", 1024.0, "kib"),
    ("size", 1_048_576.0, "mib"),
    ("size", 1_073_741_824.0, "gib"),
    ("size", 1_099_511_627_776.0, "tib"),
    ("share", 1.0, "% percent"),
];

/// Units that are ambiguous: `m` may be minutes, metres, millions or mebibytes.
const VAGUE_UNITS: [&str; 10] =
    ["k", "m", "g", "K", "M", "G", "thousand", "million", "billion", "тыс"];

/// A number in a text, with the unit after it.
#[derive(Clone, Debug)]
pub(super) struct Quantity<'a> {
    pub(super) span: Span,
    /// The number and the unit.
    pub(super) written: &'a str,
    number: &'a str,
    /// The word after the number, which need not be a unit that we know.
    pub(super) unit: &'a str,
}

impl<'a> Quantity<'a> {
    /// The numbers in `text`, in order.
    pub(super) fn all_in(text: &'a str) -> Vec<Self> {
        let mut found = Vec::new();
        let mut at = 0;
        while let Some(next) = text[at..].find(|c: char| c.is_ascii_digit()) {
            let digit = at + next;
            let end = digit + number_length(&text[digit..]);
            at = end;
            // The digits of `p95` are part of a name.
            if text[..digit].ends_with(char::is_alphabetic) {
                continue;
            }
            let mut start = digit;
            for marks in [&['.', ','][..], &['-', '−']] {
                let before = text[..start].strip_suffix(marks);
                let is_free = |rest: &&str| !rest.ends_with(char::is_alphanumeric);
                start = before.filter(is_free).map_or(start, str::len);
            }
            let rest = text[end..].trim_start_matches(is_blank);
            let is_unit = |c: char| c.is_alphabetic() || matches!(c, '%' | '/');
            let word = rest.split(|c| !is_unit(c)).next().unwrap_or_default();
            let unit = if word.starts_with('/') { "" } else { word.trim_end_matches('/') };
            let last = if unit.is_empty() { end } else { text.len() - rest.len() + unit.len() };
            let written = &text[start..last];
            let number = &text[start..end];
            found.push(Self { span: start..last, written, number, unit });
        }
        found
    }

    /// The kind and size of a known unit, and what follows its slash.
    fn known_unit(&self) -> Option<(&'static str, f64, &'a str)> {
        let (unit, per) = self.unit.split_once('/').unwrap_or((self.unit, ""));
        let lower = unit.to_lowercase();
        let known = UNITS.iter().find(|(_, _, names)| is_among(names, &lower));
        known.map(|(kind, size, _)| (*kind, *size, per))
    }

    /// What the unit measures. Only quantities of one kind can be compared, and an unknown unit is
    /// a kind of its own.
    pub(super) fn kind(&self) -> String {
        match self.known_unit() {
            Some((kind, _, per)) => format!("{kind}/{}", per.to_lowercase()),
            None => self.unit.to_lowercase(),
        }
    }

    pub(super) fn has_vague_unit(&self) -> bool {
        VAGUE_UNITS.contains(&self.unit)
    }

    /// Whether it counts something, as `3` and `3 warnings` do, and `3 ms` and `3x` do not.
    pub(super) fn is_count(&self) -> bool {
        let is_apart = self.written.len() > self.number.len() + self.unit.len();
        self.unit.is_empty() || (is_apart && self.known_unit().is_none())
    }

    /// The value in the smallest unit of its kind. The error says why it is unclear.
    pub(super) fn amount(&self) -> Result<f64, String> {
        let written = self.written;
        if self.number.contains(',') {
            return Err(format!("the comma in `{written}` may mark thousands or a fraction"));
        }
        let known = self.known_unit();
        let may_be_bits = ["Kb", "Mb", "Gb", "Tb"].iter().any(|bits| self.unit.starts_with(bits));
        if self.has_vague_unit() || may_be_bits {
            return Err(format!("the unit of `{written}` can be read in more than one way"));
        }
        let number = self.number.replace('−', "-").parse::<f64>().ok();
        let amount = number.map(|number| number * known.map_or(1.0, |(_, size, _)| size));
        match amount.filter(|amount| amount.is_finite()) {
            Some(amount) if amount < 0.0 && matches!(known, Some(("time" | "size", ..))) => {
                Err(format!("`{written}` is below zero"))
            }
            Some(amount) => Ok(amount),
            None => Err(format!("`{written}` is not one plain number")),
        }
    }
}

/// Compares with a small tolerance, so that `0.3 s` equals `300 ms` despite rounding.
pub(super) fn compare(a: f64, b: f64) -> Ordering {
    let is_same = (a - b).abs() <= 4.0 * f64::EPSILON * a.abs().max(b.abs());
    if is_same { Ordering::Equal } else { a.total_cmp(&b) }
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{a0}' | '\u{2009}' | '\u{202f}')
}

/// The length of the number that `text` starts with. It covers all of `1,200`, `1 200`, `1:30` or
/// `80-120`, so that a part is never taken for the whole.
fn number_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(text);
    loop {
        let rest = &text[end..];
        let exponent = ["e-", "e+", "E-", "E+"].iter().find_map(|mark| rest.strip_prefix(mark));
        let joined = rest.strip_prefix(['.', ',', ':', '_', '\'', '-', '–', '/', 'e', 'E']);
        let group = rest.strip_prefix(is_blank).filter(|group| digits(group) == 3);
        match exponent.or(joined).or(group).filter(|more| digits(more) > 0) {
            Some(more) => end = text.len() - more.len() + digits(more),
            None => return end,
        }
    }
}
