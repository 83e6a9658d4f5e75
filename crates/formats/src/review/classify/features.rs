//! Turns a remark into the features that the model weighs.

use super::cues::Cues;

const PLURAL_OPENING: usize = 0;
const OTHER_OPENING: usize = 1;
const ENDS_IN_QUESTION_MARK: usize = 2;
const FIRST_HASHED: usize = 3;
/// Words are hashed into the slots below this one; the families' slots start here.
pub(super) const WORD_SLOTS: usize = 1 << 15;
/// The word that stands for the start of a clause.
const CLAUSE: &str = "^";
const STEM_LETTERS: usize = 5;
/// How much a word counts, where a family of cues counts 1.
const WORD_STRENGTH: f32 = 0.6;
const PAIR_STRENGTH: f32 = 0.45;
const OPENING_STRENGTH: f32 = 0.7;

/// A slot of the model, and how strongly the remark has it.
pub(super) type Feature = (usize, f32);

/// The features of `text`, sorted by slot.
pub(super) fn of(text: &str, cues: &Cues) -> Vec<Feature> {
    let text = spaced(text);
    let words: Vec<&str> = text.split_ascii_whitespace().collect();
    let mut features = Vec::with_capacity(words.len() * 3);
    let mut previous = 0;
    let mut covered = 0;
    for (at, word) in words.iter().enumerate() {
        // The longest phrase wins, so that "why not" is not also a "why".
        let found = cues.at(&words[at..], words[..at].last() == Some(&CLAUSE));
        let end = found.iter().map(|(_, length)| at + length).max().unwrap_or(0);
        if end > covered {
            covered = end;
            let longest = found.iter().filter(|(_, length)| at + length == end);
            features.extend(longest.map(|(family, _)| (WORD_SLOTS + family, 1.0)));
        }
        let stem = word.chars().take(STEM_LETTERS).fold(0, |hash, letter| mix(hash, letter.into()));
        if *word != CLAUSE {
            features.push((slot(stem), WORD_STRENGTH));
        }
        if at > 0 {
            features.push((slot(mix(previous, stem)), PAIR_STRENGTH));
        }
        previous = stem;
    }
    if let Some(first) = words.get(1) {
        features.push((
            if looks_plural(first) { PLURAL_OPENING } else { OTHER_OPENING },
            OPENING_STRENGTH,
        ));
    }
    if words.last() == Some(&"?") {
        features.push((ENDS_IN_QUESTION_MARK, 1.0));
    }
    features.sort_unstable_by_key(|(slot, _)| *slot);
    features.dedup_by_key(|(slot, _)| *slot);
    features
}

/// Rules tend to open with a bare plural: "events carry a version".
fn looks_plural(word: &str) -> bool {
    word.chars().count() > 3
        && word.ends_with(['s', 'ы', 'и'])
        && !["this", "does", "whats", "thats", "theres"].contains(&word)
}

fn slot(hash: u32) -> usize {
    FIRST_HASHED + hash as usize % (WORD_SLOTS - FIRST_HASHED)
}

/// Adds `value` to a hash. The standard hasher is not used, since its results may differ between
/// versions of Rust.
fn mix(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(5) ^ value).wrapping_mul(0x9e37_79b1).rotate_left(15)
}

/// `text` as lower-case words separated by spaces, with `?` and the start of each clause as words
/// too.
fn spaced(text: &str) -> String {
    let mut spaced = format!("{CLAUSE} ");
    let mut letters = text.chars().peekable();
    let mut after_space = false;
    while let Some(letter) = letters.next() {
        let before_space = letters.peek().is_some_and(|next| next.is_whitespace());
        match letter {
            '\'' | '’' => {}
            'ё' | 'Ё' => spaced.push('е'),
            _ if letter.is_alphanumeric() => spaced.extend(letter.to_lowercase()),
            '?' if before_space => spaced.push_str(" ? ^ "),
            '?' if letters.peek().is_none() => spaced.push_str(" ? "),
            ',' | ';' | ':' | '.' | '!' if before_space => spaced.push_str(" ^ "),
            '-' if before_space && after_space => spaced.push_str(" ^ "),
            '—' | '–' => spaced.push_str(" ^ "),
            _ => spaced.push(' '),
        }
        after_space = letter.is_whitespace();
    }
    spaced
}
