//! The words that were taken out of a text and put into it. Nothing is left out.

use std::fmt;

use accord_formats::difference::Difference;
use schemars::JsonSchema;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Comparing takes time by the square of the length, so longer texts are shown one after the other.
const MAX_COMPARED_WORDS: usize = 2000;

/// How one part of a spec has changed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct WordDiff {
    /// The part, such as "AC-001" or "a non-goal".
    pub what: String,
    /// Its old and its new text, interleaved.
    pub words: Vec<Words>,
}

/// Neighbouring words that have all been kept, removed or added.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "kind", content = "text", rename_all = "lowercase")]
pub enum Words {
    /// Both versions have them.
    Kept(String),
    /// Only the old version has them.
    Removed(String),
    /// Only the new version has them.
    Added(String),
}

impl From<Difference> for WordDiff {
    fn from(Difference { what, old, new }: Difference) -> Self {
        let [old, new] = [&old, &new].map(|text| Vec::from_iter(text.split_whitespace()));
        let steps = if old.len().max(new.len()) > MAX_COMPARED_WORDS {
            vec![(DiffTag::Replace, 0..old.len(), 0..new.len())]
        } else {
            let steps = capture_diff_slices(Algorithm::Myers, &old, &new);
            steps.iter().map(similar::DiffOp::as_tag_tuple).collect()
        };
        let joined =
            |words: Option<&[&str]>| words.filter(|it| !it.is_empty()).map(|it| it.join(" "));
        let mut words = Vec::new();
        for (tag, in_old, in_new) in steps {
            if tag == DiffTag::Equal {
                words.extend(joined(new.get(in_new)).map(Words::Kept));
            } else {
                words.extend(joined(old.get(in_old)).map(Words::Removed));
                words.extend(joined(new.get(in_new)).map(Words::Added));
            }
        }
        Self { what, words }
    }
}

/// With the marks of `git diff --word-diff`.
impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kept(text) => f.write_str(text),
            Self::Removed(text) => write!(f, "[-{text}-]"),
            Self::Added(text) => write!(f, "{{+{text}+}}"),
        }
    }
}

impl fmt::Display for WordDiff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.what)?;
        self.words.iter().try_for_each(|words| write!(f, " {words}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn both_texts_can_be_read_back_whole(
            old in "[ab é]{0,40}",
            new in "[ab é]{0,40}",
            repeats in prop_oneof![9 => Just(1), 1 => Just(MAX_COMPARED_WORDS + 1)],
        ) {
            let old = format!("{old} ").repeat(repeats);
            let diff = WordDiff::from(Difference { what: String::new(), old: old.clone(), new: new.clone() });
            let (mut before, mut after) = (String::new(), String::new());
            for words in &diff.words {
                if let Words::Kept(text) | Words::Removed(text) = words {
                    before += &format!(" {text}");
                }
                if let Words::Kept(text) | Words::Added(text) = words {
                    after += &format!(" {text}");
                }
            }
            prop_assert!(before.split_whitespace().eq(old.split_whitespace()));
            prop_assert!(after.split_whitespace().eq(new.split_whitespace()));
        }
    }
}
