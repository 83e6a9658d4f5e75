//! Recognizes scenarios in a PRD: Given/When/Then sentences, "WHEN … SHALL" sentences, and Gherkin.

use super::PrdScenario;
use crate::text::{is_among, one_line};

const KEYWORDS: [(&str, &str); 5] = [
    ("Given", "given дано"),
    ("When", "when когда"),
    ("Then", "then тогда"),
    ("And", "and и"),
    ("But", "but но"),
];

fn keyword(word: &str) -> Option<&'static str> {
    let word = word.trim_end_matches([':', ',']).to_lowercase();
    let found = KEYWORDS.iter().find(|(_, spellings)| is_among(spellings, &word));
    found.map(|(keyword, _)| *keyword)
}

/// The keyword that `line` opens with.
pub(super) fn opening_keyword(line: &str) -> Option<&'static str> {
    keyword(line.split_once(' ')?.0)
}

fn step(keyword: &str, words: &[&str]) -> Option<String> {
    let text = words.join(" ");
    let text = text.trim_end_matches([',', ';', '，']);
    text.contains(char::is_alphanumeric).then(|| format!("{keyword} {text}"))
}

/// A line that opens with a keyword, with that keyword as Gherkin spells it.
pub(super) fn as_step(line: &str) -> Option<String> {
    step(opening_keyword(line)?, &[line.split_once(' ')?.1])
}

/// The scenario that one sentence spells out, possibly after a title and a colon.
pub(super) fn in_sentence(text: &str) -> Option<PrdScenario> {
    let steps = |text: &str| {
        let words: Vec<&str> = text.split(' ').collect();
        given_when_then(&words).or_else(|| when_shall(&words))
    };
    steps(text).map(|steps| PrdScenario { title: None, steps }).or_else(|| {
        let (title, rest) = text.split_once(": ")?;
        Some(PrdScenario { title: Some(title.to_owned()), steps: steps(rest)? })
    })
}

fn given_when_then(words: &[&str]) -> Option<Vec<String>> {
    let first = keyword(words.first()?).filter(|first| matches!(*first, "Given" | "When"))?;
    let mut starts = vec![(0, first)];
    let mut stage = first;
    let mut in_code = false;
    for (at, word) in words.iter().enumerate().skip(1) {
        let is_marked = word.starts_with(char::is_uppercase);
        match (stage, keyword(word).filter(|_| !in_code)) {
            ("Given", Some(next @ "When")) | ("Given" | "When", Some(next @ "Then")) => {
                starts.push((at, next));
                stage = next;
            }
            (_, Some(next)) if is_marked => starts.push((at, next)),
            _ => {}
        }
        in_code ^= word.matches('`').count() % 2 == 1;
    }
    let ends = starts.iter().skip(1).map(|(at, _)| *at).chain([words.len()]);
    let steps =
        starts.iter().zip(ends).map(|((at, keyword), end)| step(keyword, &words[at + 1..end]));
    steps.collect::<Option<_>>().filter(|_| stage == "Then")
}

fn when_shall(words: &[&str]) -> Option<Vec<String>> {
    let condition = match words.first()?.to_lowercase().as_str() {
        "when" | "if" => "When",
        "while" | "where" => "Given",
        _ => return None,
    };
    let shall = words.iter().position(|word| word.eq_ignore_ascii_case("shall"))?;
    let last = |name: &str| words[..shall].iter().rposition(|word| word.eq_ignore_ascii_case(name));
    let comma = words[..shall].iter().rposition(|word| word.ends_with(',')).map(|at| at + 1);
    let (end, start) = match last("then") {
        Some(then) => (then, then + 1),
        None => comma.or(last("the")).map(|subject| (subject, subject))?,
    };
    Some(vec![step(condition, words.get(1..end)?)?, step("Then", &words[start..])?])
}

/// The scenarios of a Gherkin text. Tags go in front of the title where they name a criterion.
pub(super) fn in_gherkin(lines: &[String]) -> Vec<PrdScenario> {
    // Each scenario gets a copy of the background, so a small text could otherwise fill the memory.
    const LONGEST_BACKGROUND: usize = 4096;
    let mut scenarios: Vec<PrdScenario> = Vec::new();
    let mut background = Vec::<String>::new();
    let mut in_background = false;
    let mut tag = String::new();
    let mut background_bytes = 0;
    for line in lines.iter().map(|line| one_line(line)) {
        let (label, title) = line.split_once(':').unwrap_or_default();
        let label = label.to_lowercase();
        let is_data = line.starts_with('|') || label == "examples";
        if line.starts_with('@') {
            let id = line.split(['@', ' ']).find(|tag| super::line::split_id(tag).is_some());
            tag = id.unwrap_or_default().to_owned();
        } else if matches!(&*label, "scenario" | "scenario outline" | "example" | "сценарий")
        {
            let title = one_line(&format!("{} {title}", std::mem::take(&mut tag)));
            let title = Some(title).filter(|title| !title.is_empty());
            scenarios.push(PrdScenario { title, steps: background.clone() });
            in_background = false;
        } else if label == "background" {
            background.clear();
            in_background = true;
            background_bytes = 0;
        } else if let Some(step) = as_step(&line).or(is_data.then(|| line.clone())) {
            match scenarios.last_mut() {
                _ if in_background => {
                    background_bytes += step.len() + size_of::<String>();
                    background.extend((background_bytes <= LONGEST_BACKGROUND).then_some(step));
                }
                Some(scenario) => scenario.steps.push(step),
                None => scenarios.push(PrdScenario { title: None, steps: vec![step] }),
            }
        }
    }
    scenarios
        .retain(|scenario| scenario.steps.iter().any(|step| opening_keyword(step) == Some("Then")));
    scenarios
}
