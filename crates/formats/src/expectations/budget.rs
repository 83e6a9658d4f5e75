//! A limit such as `< 100 ms`, and finding the number in a check's output that it applies to.
//!
//! Anything that could be read in two ways is an error. An error is a phrase that says why, for use
//! in a finding.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt;

use super::quantity::{Quantity, compare};
use crate::{one_line, shortened};

/// How a number must relate to the limit.
#[derive(Clone, Copy, Debug)]
struct Comparison {
    sign: &'static str,
    /// The results of comparing a number with the limit that meet it.
    allowed: &'static [Ordering],
    /// The ways to write it, separated by `|`.
    spellings: &'static str,
}

const COMPARISONS: [Comparison; 5] = [
    Comparison {
        sign: "<",
        allowed: &[Less],
        spellings: "<|under|below|less than|fewer than|менее|меньше",
    },
    Comparison {
        sign: "<=",
        allowed: &[Less, Equal],
        spellings: "<=|=<|≤|⩽|at most|within|up to|no more than|not more than|не более|не больше",
    },
    Comparison {
        sign: ">",
        allowed: &[Greater],
        spellings: ">|over|above|more than|greater than|более|больше",
    },
    Comparison {
        sign: ">=",
        allowed: &[Greater, Equal],
        spellings: ">=|≥|⩾|at least|no less than|not less than|не менее|не меньше",
    },
    Comparison { sign: "=", allowed: &[Equal], spellings: "=|==|exactly|ровно" },
];

/// Words that may reverse a comparison. `t` is what remains of "isn't" or "can't".
const NEGATIONS: [&str; 11] =
    ["no", "not", "never", "none", "nothing", "nobody", "cannot", "without", "t", "не", "нет"];

/// A limit on a measured number, such as `p95 < 100 ms`.
#[derive(Clone, Debug)]
pub struct Budget {
    /// The word in the output that the number follows, as in `p95 < 100 ms`.
    label: String,
    comparison: Comparison,
    /// The limit, in the smallest unit of its kind.
    limit: f64,
    /// The limit and its unit as typed.
    written: String,
    /// What the unit measures. It is empty for a plain number.
    kind: String,
}

/// The number that was found in a check's output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measurement {
    /// The number and its unit, as the output has them.
    pub value: String,
    /// Whether it meets the budget.
    pub is_within: bool,
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            format!("{} {} {}", self.label, self.comparison.sign, self.written).trim_start(),
        )
    }
}

impl Budget {
    /// Reads the value of a `budget:` field.
    pub fn parse(field: &str) -> Result<Self, String> {
        let text = one_line(&field.replace('`', ""));
        let text = text.trim_end_matches('.');
        let shape = || format!("`{}` is not one comparison with one number", shortened(text, 60));
        match &Quantity::all_in(text)[..] {
            [limit] if limit.span.end == text.len() => {
                let (label, comparison) = comparison_before(text, limit).ok_or_else(shape)?;
                Ok(Self { label: label.clone(), ..Self::new(&label, comparison, limit)? })
            }
            _ => Err(shape()),
        }
    }

    /// Finds the one budget in a sentence. `None` if it names no limit.
    pub fn find_in(sentence: &str) -> Option<Result<Self, String>> {
        let text = one_line(&sentence.replace('`', ""));
        let all = Quantity::all_in(&text);
        let mut limits =
            all.iter().filter_map(|limit| Some((limit, comparison_before(&text, limit)?)));
        let (limit, (before, comparison)) = limits.next()?;
        Some(match limits.next() {
            Some(_) => Err("the success criterion names more than one limit".into()),
            None => Self::new(&before, comparison, limit),
        })
    }

    fn new(before: &str, comparison: Comparison, limit: &Quantity<'_>) -> Result<Self, String> {
        let is_negation = |word: &str| NEGATIONS.contains(&word);
        if before.split(|c: char| !c.is_alphanumeric()).any(is_negation)
            || before.ends_with(['!', '<', '>', '=', '-', '~'])
        {
            return Err(format!("it is unclear on which side of `{}` to stay", limit.written));
        }
        let written = limit.written.to_owned();
        let kind = limit.kind();
        Ok(Self { label: String::new(), comparison, limit: limit.amount()?, written, kind })
    }

    /// Finds the one number in `output` that the budget is about.
    pub fn measure(&self, output: &str) -> Result<Measurement, String> {
        let output = plain_output(output);
        let mut found: Vec<(f64, &str)> = Vec::new();
        for line in output.split(['\n', '\r']) {
            for quantity in self.candidates(line) {
                let before = line[..quantity.span.start].trim_end();
                let is_arrow = before.ends_with("->") || before.ends_with("=>");
                let bound = before.strip_suffix('=').unwrap_or(before);
                if bound.ends_with(['<', '>', '≤', '≥']) && !is_arrow {
                    return Err(format!("`{}` is a bound, not a value", quantity.written));
                }
                let amount = quantity.amount()?;
                if self.kind.is_empty() && !quantity.is_count() {
                    return Err(format!("`{}` has a unit and the budget none", quantity.written));
                }
                found.push((amount, quantity.written));
            }
        }
        let Some(&(amount, written)) = found.first() else {
            let unit =
                if self.kind.is_empty() { "" } else { " with a unit that fits the budget's" };
            let place =
                if self.label.is_empty() { "".into() } else { format!(" after `{}`", self.label) };
            return Err(format!("the output has no number{unit}{place}"));
        };
        match found.iter().find(|(other, _)| compare(amount, *other) != Equal) {
            Some((_, other)) => Err(format!("the output has both `{written}` and `{other}`")),
            None => Ok(Measurement {
                value: one_line(written),
                is_within: self.comparison.allowed.contains(&compare(amount, self.limit)),
            }),
        }
    }

    /// The numbers in `line` that follow the budget's label and have a unit that fits.
    fn candidates<'a>(&self, line: &'a str) -> Vec<Quantity<'a>> {
        let mut all = Quantity::all_in(line);
        if !self.label.is_empty() {
            let mut follows = false;
            let mut last_end = 0;
            all.retain(|quantity| {
                let gap = line.get(last_end..quantity.span.start).unwrap_or_default();
                // The `30 s` of `1 min 30 s` belongs to the label too.
                follows = (follows && gap.trim().is_empty()) || self.is_named_in(gap);
                // The word after a count may be the next label.
                let unit = if quantity.is_count() { quantity.unit.len() } else { 0 };
                last_end = quantity.span.end - unit;
                follows
            });
        }
        all.retain(|one| self.kind.is_empty() || one.kind() == self.kind || one.has_vague_unit());
        all
    }

    /// Whether `text`, which comes before a number, ends with the budget's label.
    fn is_named_in(&self, text: &str) -> bool {
        let words = |text: &str| one_line(&text.replace(|c: char| !c.is_alphanumeric(), " "));
        // In `p95: none, p99: 5 ms` the number is another label's.
        let clause = text.rsplit([',', ';']).next().unwrap_or_default().to_lowercase();
        let clause = format!(" {} ", words(&clause));
        let label = format!(" {} ", words(&self.label));
        clause.rsplit_once(&label).is_some_and(|(_, rest)| !rest.contains(char::is_numeric))
    }
}

/// The comparison that stands just before `limit`, and the text before that in lower case.
fn comparison_before(text: &str, limit: &Quantity<'_>) -> Option<(String, Comparison)> {
    let before = text[..limit.span.start].trim_end().to_lowercase();
    let spellings = COMPARISONS.iter().flat_map(|comparison| {
        comparison.spellings.split('|').map(move |word| (word, *comparison))
    });
    let fitting = spellings.filter_map(|(word, comparison)| {
        let rest = before.strip_suffix(word)?;
        let is_cut = word.starts_with(char::is_alphabetic) && rest.ends_with(char::is_alphabetic);
        (!is_cut).then_some((rest, comparison))
    });
    let (rest, comparison) = fitting.min_by_key(|(rest, _)| rest.len())?;
    Some((rest.trim().to_owned(), comparison))
}

/// A command's output without colour codes.
pub fn plain_output(output: &str) -> String {
    anstream::adapter::strip_str(output).to_string()
}
