//! A sentence in Given/When/Then or EARS form, as Gherkin steps.

use crate::Span;
use crate::prd::Story;

/// The Gherkin keyword for a word. EARS has states (WHILE, WHERE) and events (WHEN, IF).
fn keyword(word: &str) -> Option<&'static str> {
    Some(match word.to_ascii_lowercase().as_str() {
        "given" | "while" | "where" => "Given",
        "when" | "if" => "When",
        "then" => "Then",
        "and" => "And",
        "but" => "But",
        _ => return None,
    })
}

/// The ASCII words outside code spans and double quotes.
fn words(text: &str) -> Vec<Span> {
    let mut words = Vec::<Span>::new();
    let mut closer = None;
    for (at, c) in text.char_indices() {
        match (closer, c) {
            (Some(end), _) => closer = (end != c).then_some(end),
            (None, '`' | '"') if text[at + 1..].contains(c) => closer = Some(c),
            (None, _) if c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '/') => {
                match words.last_mut().filter(|word| word.end == at) {
                    Some(word) => word.end += 1,
                    None => words.push(at..at + 1),
                }
            }
            _ => {}
        }
    }
    words
}

fn after_comma(text: &str, word: &Span) -> bool {
    text[..word.start].trim_end_matches([' ', '*']).ends_with([',', ';', '，', '、', '；'])
}

fn opens(text: &str, word: &Span) -> bool {
    text[..word.start].trim_start_matches('*').is_empty()
}

/// Where each step's keyword stands. Empty unless the text opens with one.
fn cuts(text: &str, words: &[Span]) -> Vec<(Span, &'static str)> {
    let has_capital_then = words.iter().any(|word| matches!(&text[word.clone()], "Then" | "THEN"));
    let mut cuts: Vec<(Span, &'static str)> = Vec::new();
    let mut concluded = false;
    for word in words {
        let typed = &text[word.clone()];
        let is_cut = match typed {
            _ if cuts.is_empty() => opens(text, word),
            "THEN" | "Then" => true,
            // After the outcome has begun, these qualify it.
            "GIVEN" | "WHEN" | "WHILE" | "IF" | "Given" | "When" => {
                !concluded || after_comma(text, word) && !matches!(typed, "WHILE" | "IF")
            }
            "AND" | "And" | "BUT" | "But" => after_comma(text, word),
            "when" | "then" => !has_capital_then && !concluded && after_comma(text, word),
            _ => false,
        };
        match keyword(typed).filter(|_| is_cut) {
            Some(keyword) => {
                concluded |= keyword == "Then" || cuts.is_empty() && keyword == "And";
                cuts.push((word.clone(), keyword));
            }
            None if cuts.is_empty() => break,
            None => {}
        }
    }
    cuts
}

fn cut_up(text: &str, cuts: &[(Span, &'static str)]) -> Vec<String> {
    let ends = cuts.iter().skip(1).map(|(word, _)| word.start).chain([text.len()]);
    let mut steps = Vec::new();
    let mut before = "";
    for ((word, keyword), end) in cuts.iter().zip(ends) {
        let said = text[word.end..end].trim_start_matches([' ', ':', '：', ',']);
        let said = said.strip_prefix("**").unwrap_or(said).trim_start();
        let said = said.strip_suffix("**").unwrap_or(said);
        let said = said.trim_end_matches([' ', ',', ';', '，', '、', '；']);
        let said = said.strip_suffix(" AND").unwrap_or(said);
        if !said.is_empty() {
            steps.push(format!("{} {said}", if before == *keyword { "And" } else { keyword }));
            before = keyword;
        }
    }
    steps
}

/// The steps in a line that opens with a keyword; none in any other.
pub(super) fn steps(text: &str) -> Vec<String> {
    cut_up(text, &cuts(text, &words(text)))
}

/// The sentence as a scenario, if it has both a condition and an outcome.
pub(super) fn story(text: &str) -> Vec<Story> {
    let words = words(text);
    let mut cuts = cuts(text, &words);
    if !cuts.is_empty() && !cuts.iter().any(|(_, keyword)| *keyword == "Then") {
        let Some(start) = subject(text, &words) else { return Vec::new() };
        cuts.retain(|(word, _)| word.end <= start);
        cuts.push((start..start, "Then"));
    }
    let steps = cut_up(text, &cuts);
    if steps.len() < 2 { Vec::new() } else { vec![Story { title: None, steps }] }
}

/// Where the outcome begins in "WHEN this, THE system SHALL that" or "When this, that".
fn subject(text: &str, words: &[Span]) -> Option<usize> {
    let typed = |word: &Span| &text[word.clone()];
    let is_verb =
        |word: &&Span| matches!(typed(word), "SHALL" | "shall" | "MUST" | "SHOULD" | "MAY");
    let verb = words.iter().find(is_verb).map(|word| word.start);
    let clauses = clauses(&text[..verb.unwrap_or(text.len())]);
    let has_article =
        |at: &&usize| text[**at..].get(..4).is_some_and(|w| w.eq_ignore_ascii_case("the "));
    let Some(verb) = verb else {
        let is_event = words.first().and_then(|word| keyword(typed(word))) == Some("When");
        let only = clauses.first().filter(|_| clauses.len() == 1);
        return clauses.iter().find(has_article).or(only).copied().filter(|_| is_event);
    };
    let capital = words.iter().skip(1).rfind(|word| word.start < verb && typed(word) == "THE");
    let clause = clauses.iter().rfind(has_article).or(clauses.last());
    capital.map(|word| word.start).or(clause.copied())
}

/// Where the text goes on after each comma that is outside code, quotes and brackets.
fn clauses(text: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut closer = None;
    for (at, c) in text.char_indices() {
        match (closer, c) {
            (Some(end), _) => closer = (end != c).then_some(end),
            (None, '`' | '"') => closer = Some(c),
            (None, '(') => closer = Some(')'),
            (None, ',') if text[at..].starts_with(", ") => starts.push(at + 2),
            _ => {}
        }
    }
    starts
}
