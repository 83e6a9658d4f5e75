//! Words from a fixed list, and the enums that documents spell with them.

/// Declares an enum with its spellings. The first is the one written; reading ignores letter
/// case and punctuation, so `Not_Implemented` is `not-implemented`.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $word:literal $(| $alias:literal)*),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }

            /// The spellings that are written, for messages.
            pub fn allowed() -> String {
                [$($word),+].join(", ")
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $(if text == $word {
                    return Ok(Self::$variant);
                })+
                $(if [$word $(, $alias)*].iter().any(|word| $crate::keyword::spells(text, word)) {
                    return Ok(Self::$variant);
                })+
                Err(format!("use one of: {}", Self::allowed()))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

pub(crate) use keywords;

/// Only separators and wrapping marks are ignored: `done?` and `~~done~~` do not spell `done`.
pub(crate) fn spells(text: &str, word: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> + '_ {
        let significant = |c: &char| !c.is_whitespace() && !"-\u{2011}_/`*".contains(*c);
        text.trim_end_matches('.').chars().filter(significant).flat_map(char::to_lowercase)
    }
    letters(text).eq(letters(word))
}

/// Whether `word` is one of `words`, a list that has blanks between them.
pub(crate) fn is_among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}
