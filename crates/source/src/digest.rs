//! A hash of content, by which a record says exactly what it is about.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// SHA-256 in hex, or the start of it.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct Digest(String);

impl Digest {
    /// The hash of a list of parts. Each goes in with its length, so that no two lists give the
    /// same bytes.
    pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.as_ref().len() as u64).to_le_bytes());
            hasher.update(part);
        }
        let digits = hasher.finalize().into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
        let mut hex = String::with_capacity(64);
        hex.extend(digits.filter_map(|digit| char::from_digit(digit.into(), 16)));
        Self(hex)
    }

    /// Reads a digest from a document, in either letter case.
    pub fn written(text: &str) -> Self {
        Self(text.trim().to_ascii_lowercase())
    }

    /// The first `digits` of it: enough to tell things apart, too few to sign.
    pub fn cut(&self, digits: usize) -> Self {
        Self(self.0.chars().take(digits).collect())
    }

    /// The hex digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
