//! Families of words and phrases that hint at a class. What the model learns from one member of a
//! family holds for all of them, in both languages.

use super::data::entries;
use crate::review::Class;

/// The parsed `cues.txt`.
pub(super) struct Cues {
    /// For each family, the class that it points to before training.
    pub(super) initial_classes: Vec<Option<Class>>,
    /// Sorted by first word.
    phrases: Vec<Phrase>,
}

/// One member of a family.
struct Phrase {
    /// Whether it counts only at the start of a clause.
    leading: bool,
    first: &'static str,
    /// Whether `first` is only the start of a word.
    is_prefix: bool,
    rest: &'static str,
    family: usize,
}

impl Cues {
    pub(super) fn read(file: &'static str) -> Self {
        let mut initial_classes = Vec::new();
        let mut phrases = Vec::new();
        for (family, (class, line)) in entries(file).enumerate() {
            initial_classes.push(class);
            let members = line.split_once(": ").map_or(line, |(_name, members)| members);
            phrases.extend(members.split(", ").map(|phrase| {
                let leading = phrase.starts_with('^');
                let phrase = phrase.trim_start_matches(['^', ' ']);
                let (first, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
                let is_prefix = first.ends_with('*');
                Phrase { leading, first: first.trim_end_matches('*'), is_prefix, rest, family }
            }));
        }
        phrases.sort_by_key(|phrase| phrase.first);
        Self { initial_classes, phrases }
    }

    /// The families of the phrases that `words` starts with, and each one's length in words.
    pub(super) fn at(&self, words: &[&str], starts_clause: bool) -> Vec<(usize, usize)> {
        let Some((word, following)) = words.split_first() else { return Vec::new() };
        // Every start of the word sorts between its first two letters and the word itself.
        let start = word.char_indices().nth(2).map_or(*word, |(end, _)| &word[..end]);
        let from = self.phrases.partition_point(|phrase| phrase.first < start);
        self.phrases[from..]
            .iter()
            .take_while(|phrase| phrase.first <= *word)
            .filter(|phrase| starts_clause || !phrase.leading)
            .filter(|phrase| {
                phrase.first == *word || phrase.is_prefix && word.starts_with(phrase.first)
            })
            .filter_map(|phrase| Some((phrase.family, 1 + match_length(phrase.rest, following)?)))
            .collect()
    }
}

/// The number of `patterns`, if `words` starts with a match for each. A trailing `*` matches any
/// ending.
fn match_length(patterns: &str, words: &[&str]) -> Option<usize> {
    let mut count = 0;
    for pattern in patterns.split_ascii_whitespace() {
        let word = words.get(count)?;
        let fits = pattern.strip_suffix('*').map_or(pattern == *word, |it| word.starts_with(it));
        fits.then(|| count += 1)?;
    }
    Some(count)
}
