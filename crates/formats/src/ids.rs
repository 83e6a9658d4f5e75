//! The IDs of tasks, wishes, criteria and specs.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::InvalidValue;

/// Declares a wrapper around a `String` that is displayed and serialized as that string.
macro_rules! text_id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            /// The value as it is written.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

pub(crate) use text_id;

/// Adds the conversions that `#[serde(into = "String", try_from = "String")]` needs.
macro_rules! serde_as_string {
    ($name:ident) => {
        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidValue;

            fn try_from(text: String) -> Result<Self, InvalidValue> {
                text.parse()
            }
        }
    };
}

text_id! {
    /// A task's ID, like `AUTH-0001`. It may have a suffix such as `-FU-export`.
    TaskId
}
text_id! {
    /// A wish's permanent ID: Latin or Cyrillic letters, digits and hyphens.
    WishId
}
text_id! {
    /// A spec's file name without its extension.
    Slug
}

impl FromStr for TaskId {
    type Err = InvalidValue;

    /// The prefix may be in any case; it is kept in capitals.
    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let mut parts = text.split('-');
        let prefix = parts.next().unwrap_or_default();
        let number = parts.next().unwrap_or_default();
        let valid = Self::is_prefix(prefix)
            && number.len() == 4
            && number.bytes().all(|b| b.is_ascii_digit())
            && parts
                .all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_alphanumeric()));
        if !valid {
            return Err(InvalidValue::new(
                "a task ID is 2 to 10 letters, a hyphen and 4 digits, like AUTH-0001",
            ));
        }
        Ok(Self(prefix.to_ascii_uppercase() + &text[prefix.len()..]))
    }
}

impl TaskId {
    pub(crate) fn is_prefix(text: &str) -> bool {
        (2..=10).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_alphabetic())
    }

    /// The letters before the number: `AUTH` in `AUTH-0001`.
    pub fn prefix(&self) -> &str {
        self.0.split('-').next().unwrap_or_default()
    }

    /// The number: 1 in `AUTH-0001`.
    pub fn number(&self) -> u32 {
        self.0.split('-').nth(1).and_then(|digits| digits.parse().ok()).unwrap_or_default()
    }

    /// The IDs that occur in `text` as whole words, suffixes included.
    pub fn all_in(text: &str) -> impl Iterator<Item = TaskId> + '_ {
        text.split(|c: char| !c.is_alphanumeric() && c != '-').filter_map(|word| word.parse().ok())
    }
}

impl FromStr for WishId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let cyrillic = |c: char| c.is_alphabetic() && ('\u{400}'..='\u{52f}').contains(&c);
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || cyrillic(c);
        if text.chars().any(char::is_alphanumeric) && text.chars().all(allowed) {
            Ok(Self(text.to_owned()))
        } else {
            Err(InvalidValue::new(
                "a wish ID has only Latin or Cyrillic letters, digits and hyphens",
            ))
        }
    }
}

impl WishId {
    /// A new ID made of the title's first words, and different from all in `taken`.
    pub fn from_title(title: &str, taken: &[WishId]) -> Self {
        let stem = ascii_words(title, 40).unwrap_or_else(|| "wish".into());
        let mut id = Self(stem.clone());
        let mut copy = 1;
        while taken.iter().any(|other| other.same_as(&id)) {
            copy += 1;
            id = Self(format!("{stem}-{copy}"));
        }
        id
    }

    /// Whether the IDs are equal apart from letter case.
    pub fn same_as(&self, other: &WishId) -> bool {
        self.0.to_lowercase() == other.0.to_lowercase()
    }
}

impl Slug {
    /// The title's first words in ASCII. `None` if it has no letter or digit in any script.
    pub fn from_title(title: &str) -> Option<Self> {
        ascii_words(title, 60).map(Self)
    }

    /// The slug of an existing file, given its name without the extension.
    pub fn from_file_stem(stem: &str) -> Self {
        Self(stem.to_owned())
    }
}

/// The title's words in ASCII, joined by hyphens and cut between words.
fn ascii_words(title: &str, limit: usize) -> Option<String> {
    let ascii = deunicode::deunicode_with_tofu(title, " ").to_lowercase().replace('\'', "");
    let mut words = ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
    let mut slug: String = words.next()?.chars().take(limit).collect();
    for word in words {
        if slug.len() + 1 + word.len() > limit {
            break;
        }
        slug.push('-');
        slug.push_str(word);
    }
    Some(slug)
}

/// A criterion's ID, like `AC-003`. `AC-3`, `ac-003` and `V-AC-3` mean the same.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
pub struct CriterionId(
    /// The number after `AC-`.
    pub u32,
);

impl FromStr for CriterionId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Self::read(text).ok_or_else(|| InvalidValue::new("a criterion ID looks like AC-001"))
    }
}

fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2013}')
}

impl CriterionId {
    /// Like `str::parse`, but with no error value, since most words that are tried are not IDs.
    pub(crate) fn read(text: &str) -> Option<Self> {
        fn after<'a>(word: &str, text: &'a str) -> Option<&'a str> {
            let (start, rest) = text.split_at_checked(word.len())?;
            rest.strip_prefix(is_hyphen).filter(|_| start.eq_ignore_ascii_case(word))
        }
        let digits = after("AC", after("V", text).unwrap_or(text))?;
        digits.bytes().all(|b| b.is_ascii_digit()).then(|| digits.parse().ok().map(Self))?
    }

    /// The IDs that occur in `text` as whole words. `V-AC-1.2` counts as `AC-001`.
    pub fn all_in(text: &str) -> impl Iterator<Item = CriterionId> + '_ {
        text.split(|c: char| !c.is_alphanumeric() && !is_hyphen(c)).filter_map(Self::read)
    }

    /// The IDs in a test's name, title or comment: `AC-1`, `test_ac_001_locks` or `TestAC001`. Each
    /// comes with the word before it if it is written as `account-lockout/AC-001`.
    pub fn all_in_test(text: &str) -> impl Iterator<Item = (Option<&str>, CriterionId)> {
        text.match_indices(['a', 'A']).filter_map(|(at, first)| {
            let (before, rest) = text.split_at_checked(at)?;
            let rest = rest.get(1..)?.strip_prefix(['c', 'C'])?;
            let starts_word = !before.ends_with(char::is_alphanumeric)
                || (first == "A" && before.ends_with(char::is_lowercase));
            let joined = rest.strip_prefix(|c| is_hyphen(c) || c == '_');
            let number = joined.or(rest.strip_prefix(' ')).unwrap_or(rest);
            let after = number.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = number.strip_suffix(after)?;
            // `ac3` and `ac_3d` are other words.
            let is_id = starts_word
                && (joined.is_some() || digits.len() >= 3)
                && !after.starts_with(char::is_lowercase);
            let is_gap = |c: char| !c.is_alphanumeric() && !"-_".contains(c);
            let spec = before.strip_suffix('/').and_then(|it| it.rsplit(is_gap).next());
            Some((spec, Self(digits.parse().ok().filter(|_| is_id)?)))
        })
    }

    /// The ID as an expectations file writes it: `V-AC-3`.
    pub fn as_link(self) -> String {
        format!("V-AC-{}", self.0)
    }
}

impl fmt::Display for CriterionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("AC-{:03}", self.0))
    }
}

serde_as_string!(CriterionId);

/// A criterion of a certain spec, written `account-lockout/AC-001`.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
pub struct CriterionRef {
    /// The spec's slug, in lower case because slugs are compared without regard to case.
    pub spec: Slug,
    /// The criterion within that spec.
    pub id: CriterionId,
}

impl CriterionRef {
    /// Refers to criterion `id` of the spec called `slug`.
    pub fn new(slug: &str, id: CriterionId) -> Self {
        Self { spec: Slug(slug.to_lowercase()), id }
    }
}

impl FromStr for CriterionRef {
    type Err = InvalidValue;

    /// The spec may be given by its path.
    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let mut parts = text.trim_matches([' ', '`']).rsplit('/').map(str::trim);
        let id = parts.next().and_then(CriterionId::read);
        let slug = parts.next().map(|name| name.trim_end_matches(".md"));
        let found = slug.filter(|slug| !slug.is_empty()).zip(id);
        found.map(|(slug, id)| Self::new(slug, id)).ok_or_else(|| {
            InvalidValue::new("name a spec and one of its criteria, like account-lockout/AC-001")
        })
    }
}

impl fmt::Display for CriterionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.spec, self.id)
    }
}

serde_as_string!(CriterionRef);
