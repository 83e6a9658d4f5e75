//! Splits a sentence in Given/When/Then or EARS form ("WHEN this, THE system SHALL that") into
//! Gherkin steps.

use crate::Span;
use crate::prd::PrdScenario;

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

fn is_first_word(text: &str, word: &Span) -> bool {
    text[..word.start].trim_start_matches('*').is_empty()
}

/// The keyword that starts each step, with its span. Empty unless the text starts with one.
fn find_keywords(text: &str, words: &[Span]) -> Vec<(Span, &'static str)> {
    let has_capital_then = words.iter().any(|word| matches!(&text[word.clone()], "Then" | "THEN"));
    let mut keywords: Vec<(Span, &'static str)> = Vec::new();
    let mut concluded = false;
    for word in words {
        let typed = &text[word.clone()];
        let starts_step = match typed {
            _ if keywords.is_empty() => is_first_word(text, word),
            "THEN" | "Then" => true,
            // After `Then`, these words usually qualify the outcome and start no new step.
            "GIVEN" | "WHEN" | "WHILE" | "IF" | "Given" | "When" => {
                !concluded || after_comma(text, word) && !matches!(typed, "WHILE" | "IF")
            }
            "AND" | "And" | "BUT" | "But" => after_comma(text, word),
            "when" | "then" => !has_capital_then && !concluded && after_comma(text, word),
            _ => false,
        };
        match keyword(typed).filter(|_| starts_step) {
            Some(keyword) => {
                concluded |= keyword == "Then" || keywords.is_empty() && keyword == "And";
                keywords.push((word.clone(), keyword));
            }
            None if keywords.is_empty() => break,
            None => {}
        }
    }
    keywords
}

fn split_at_keywords(text: &str, keywords: &[(Span, &'static str)]) -> Vec<String> {
    let ends = keywords.iter().skip(1).map(|(word, _)| word.start).chain([text.len()]);
    let mut steps = Vec::new();
    let mut before = "";
    for ((word, keyword), end) in keywords.iter().zip(ends) {
        let step = text[word.end..end].trim_start_matches([' ', ':', '：', ',']);
        let step = step.strip_prefix("**").unwrap_or(step).trim_start();
        let step = step.strip_suffix("**").unwrap_or(step);
        let step = step.trim_end_matches([' ', ',', ';', '，', '、', '；']);
        let step = step.strip_suffix(" AND").unwrap_or(step);
        if !step.is_empty() {
            steps.push(format!("{} {step}", if before == *keyword { "And" } else { keyword }));
            before = keyword;
        }
    }
    steps
}

/// The steps of a line that starts with a keyword. Any other line has none.
pub(super) fn steps(text: &str) -> Vec<String> {
    split_at_keywords(text, &find_keywords(text, &words(text)))
}

/// The sentence as a scenario, if it has both a condition and an outcome.
pub(super) fn scenarios_in(text: &str) -> Vec<PrdScenario> {
    let words = words(text);
    let mut keywords = find_keywords(text, &words);
    if !keywords.is_empty() && !keywords.iter().any(|(_, keyword)| *keyword == "Then") {
        let Some(start) = subject(text, &words) else { return Vec::new() };
        keywords.retain(|(word, _)| word.end <= start);
        keywords.push((start..start, "Then"));
    }
    let steps = split_at_keywords(text, &keywords);
    if steps.len() < 2 { Vec::new() } else { vec![PrdScenario { title: None, steps }] }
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
