//! Gherkin's keywords. English and Russian are always known, and `# language:` adds any other.
//!
//! The `gherkin` crate has the table of all languages, but shows it only through its parser, which
//! is too strict for a spec. So each line is put to it alone, in a document of a few lines.

use gherkin::{Feature, GherkinEnv};

const LABELS: [(Keyword, &[&str]); 5] = [
    (
        Keyword::Scenario,
        &[
            "scenario",
            "scenario outline",
            "scenario template",
            "example",
            "сценарий",
            "структура сценария",
            "пример",
        ],
    ),
    (Keyword::Background, &["background", "предыстория", "контекст"]),
    (Keyword::Feature, &["feature", "функция", "функционал", "функциональность"]),
    (Keyword::Rule, &["rule", "правило"]),
    (Keyword::Examples, &["examples", "примеры"]),
];
const STEPS: [&str; 14] = [
    "given",
    "when",
    "then",
    "and",
    "but",
    "дано",
    "допустим",
    "пусть",
    "когда",
    "если",
    "тогда",
    "то",
    "и",
    "но",
];
/// No keyword has more characters.
const MAX_KEYWORD: usize = 60;

/// What the word before a colon opens.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keyword {
    Feature,
    Rule,
    Background,
    Scenario,
    Examples,
}

/// The keywords of one text, as far as it has been read.
#[derive(Default)]
pub(super) struct Dialect {
    /// The code of the declared language.
    language: Option<String>,
    /// Its word for a Feature, without which the parser reads nothing.
    feature: Option<String>,
    /// Its word for the last Scenario or Background.
    opener: Option<String>,
}

impl Dialect {
    /// The dialect that a line such as `# language: de` declares.
    pub(super) fn declared_by(line: &str) -> Option<Self> {
        let (label, code) = line.strip_prefix('#')?.split_once(':')?;
        let language = Some(code.trim().to_owned());
        label.trim().eq_ignore_ascii_case("language").then(|| Self { language, ..Self::default() })
    }

    /// Goes on in `other`, and keeps what it has learnt if that is the same language.
    pub(super) fn switch_to(&mut self, other: Self) {
        if self.language != other.language {
            *self = other;
        }
    }

    /// Why the declared language could not be read, and what to do about it.
    pub(super) fn problem(&self) -> Option<(String, &'static str)> {
        let code = crate::shortened(self.language.as_ref()?, 40);
        if !gherkin::is_language_supported(&code) {
            let help = "use one of Gherkin's codes for a language, such as `de` or `zh-CN`";
            return Some((format!("Gherkin has no language `{code}`"), help));
        }
        self.feature.is_none().then(|| {
            let message = format!("the scenarios in the language `{code}` have no Feature line");
            (message, "put one before them, with that language's word for Feature")
        })
    }

    /// What `label` opens, if it stands before a colon.
    pub(super) fn keyword(&mut self, label: &str) -> Option<Keyword> {
        let label = label.trim();
        self.declared_keyword(label).or_else(|| {
            let label = label.to_lowercase();
            LABELS.iter().find(|(_, all)| all.contains(&label.as_str())).map(|(it, _)| *it)
        })
    }

    fn declared_keyword(&mut self, label: &str) -> Option<Keyword> {
        self.language.as_ref()?;
        let label = start_of(label).filter(|start| *start == label)?;
        if self.parse(&format!("{label}: x\n")).is_some() {
            self.feature = Some(label.to_owned());
            return Some(Keyword::Feature);
        }
        let feature = self.feature.as_ref()?;
        let keyword = match self.parse(&format!("{feature}: x\n{label}: x\n")) {
            Some(read) if !read.rules.is_empty() => return Some(Keyword::Rule),
            Some(read) if read.background.is_some() => Keyword::Background,
            Some(read) if !read.scenarios.is_empty() => Keyword::Scenario,
            _ => {
                let opener = self.opener.as_ref()?;
                let read =
                    self.parse(&format!("{feature}: x\n{opener}: x\n* x\n{label}:\n| x |\n"))?;
                return read.scenarios.first()?.examples.first().map(|_| Keyword::Examples);
            }
        };
        self.opener = Some(label.to_owned());
        Some(keyword)
    }

    /// What follows a step's keyword, if the line opens with one.
    pub(super) fn step_text<'a>(&self, line: &'a str) -> Option<&'a str> {
        step_text(line).or_else(|| {
            let (feature, opener) = self.feature.as_ref().zip(self.opener.as_ref())?;
            let start = start_of(line)?;
            // A word such as "and" needs a step before it, and not every language has `*`.
            ["* x\n", ""].into_iter().find_map(|before| {
                let read =
                    self.parse(&format!("{feature}: x\n{opener}: x\n{before}{start} x\n"))?;
                let of_scenario = read.scenarios.first().map(|it| &it.steps);
                let steps = of_scenario.or(read.background.as_ref().map(|it| &it.steps))?;
                line.strip_prefix(steps.last()?.keyword.trim()).map(str::trim_start)
            })
        })
    }

    fn parse(&self, text: &str) -> Option<Feature> {
        Feature::parse(text, GherkinEnv::new(self.language.as_ref()?).ok()?).ok()
    }
}

/// As much of `text` as may be a keyword. `None` if it opens with Gherkin's own marks.
fn start_of(text: &str) -> Option<&str> {
    let mut ends = text.char_indices().enumerate();
    let end = ends.find(|(count, (_, c))| *count == MAX_KEYWORD || c.is_control() || *c == '#');
    let start = &text[..end.map_or(text.len(), |(_, (at, _))| at)];
    (!start.trim().is_empty() && !start.starts_with(['@', '|', '"', '`', '*'])).then_some(start)
}

/// What follows a step's keyword, if the line opens with an English or a Russian one.
pub(super) fn step_text(line: &str) -> Option<&str> {
    let (keyword, text) = line.split_once(' ').unwrap_or((line, ""));
    let keyword = keyword.trim_matches([':', ',', '_']);
    let is_step = STEPS.iter().any(|step| step.eq_ignore_ascii_case(keyword))
        || (!keyword.is_ascii() && STEPS.contains(&keyword.to_lowercase().as_str()));
    is_step.then_some(text)
}
