//! Enums that documents spell as words from a fixed list, such as statuses.

/// Declares an enum with its spellings, `Display`, `FromStr`, serde and a JSON Schema.
///
/// A variant is always written with its first spelling, and serde accepts only that one. `FromStr`
/// accepts all of them and ignores letter case and separators, so `Not_Implemented` is read as
/// `not-implemented`.
macro_rules! keywords {
    (
        $(#[doc = $doc:literal])*
        $name:ident {
            $($(#[$variant_doc:meta])* $variant:ident = $word:literal $(| $alias:literal)*),+ $(,)?
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant),+
        }

        // The derived schema is a `oneOf`, which schemars cannot use for the keys of a map.
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let description = concat!($($doc),*).trim();
                schemars::json_schema!({
                    "description": description,
                    "type": "string",
                    "enum": [$($word),+],
                })
            }
        }

        impl $name {
            /// The spelling that accord writes.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }

            /// The main spelling of each variant, as a list for a message.
            pub fn allowed() -> String {
                [$($word),+].join(", ")
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::InvalidValue;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $(if text == $word {
                    return Ok(Self::$variant);
                })+
                $(if [$word $(, $alias)*].iter().any(|word| $crate::text::spells(text, word)) {
                    return Ok(Self::$variant);
                })+
                Err($crate::InvalidValue::new(format!("use one of: {}", Self::allowed())))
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

/// Whether `text` is a way to write `word`. Only letter case, separators and emphasis are ignored:
/// `done?` and `~~done~~` do not spell `done`.
pub(crate) fn spells(text: &str, word: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> + '_ {
        let significant = |c: &char| !c.is_whitespace() && !"-\u{2011}_/`*".contains(*c);
        text.trim_end_matches('.').chars().filter(significant).flat_map(char::to_lowercase)
    }
    letters(text).eq(letters(word))
}

/// Whether `word` is in `words`, a list separated by spaces.
pub(crate) fn is_among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}
