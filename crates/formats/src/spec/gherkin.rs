//! Scenarios, as loosely as people write them: fenced or not, in bullets, bold, or rewrapped.
//!
//! They count in a `gherkin` fence and in the text itself. A fence with no language counts only
//! under an acceptance heading of a spec that has scenarios nowhere else. Any other fence is an
//! example.

use super::sections::Section;
use crate::markdown::{Block, Kind, Markdown, PLACEHOLDER, is_stand_in, unescape};
use crate::text::one_line;
use crate::{CriterionId, Span};

#[derive(Clone, Debug)]
pub struct Scenario {
    /// The `Scenario:` line.
    pub span: Span,
    pub criteria: Vec<CriterionId>,
    /// Without the leading IDs.
    pub title: String,
    /// One entry per step or table row, keyword included.
    pub steps: Vec<String>,
    /// The steps of the `Background:` that precedes it.
    pub background: Vec<String>,
    pub(super) has_steps: bool,
    pub(super) stand_ins: Vec<Span>,
}

const SCENARIO: [&str; 7] = [
    "scenario",
    "scenario outline",
    "scenario template",
    "example",
    "сценарий",
    "структура сценария",
    "пример",
];
const BACKGROUND: [&str; 3] = ["background", "предыстория", "контекст"];
const FEATURE: [&str; 6] =
    ["feature", "rule", "функция", "функционал", "функциональность", "правило"];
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

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Nothing,
    Background,
    Scenario,
}

struct Reader {
    scenarios: Vec<Scenario>,
    open: Open,
    tags: Vec<CriterionId>,
    background: Vec<String>,
    in_doc_string: bool,
}

/// Where a line stands, which decides how readily it is taken for Gherkin.
#[derive(Clone, Copy)]
struct Place {
    /// In Markdown's running text, which formatters rewrap.
    prose: bool,
    /// Where only scenarios are expected, so one with no ID is a fault and not a remark.
    expected: bool,
    /// The line opens a block, so it cannot continue the line before it.
    opens_block: bool,
}

pub(super) fn read(markdown: &Markdown, blocks: &[(Section, &Block)]) -> Vec<Scenario> {
    let scenarios = scan(markdown, blocks, false);
    if scenarios.is_empty() { scan(markdown, blocks, true) } else { scenarios }
}

fn scan(markdown: &Markdown, blocks: &[(Section, &Block)], bare_fences: bool) -> Vec<Scenario> {
    let mut reader = Reader {
        scenarios: Vec::new(),
        open: Open::Nothing,
        tags: Vec::new(),
        background: Vec::new(),
        in_doc_string: false,
    };
    for (section, block) in
        blocks.iter().flat_map(|(section, top)| top.walk().map(move |b| (section, b)))
    {
        let fenced = match &block.kind {
            Kind::Fence { language, .. } => {
                if !(block.is_gherkin_fence()
                    || (bare_fences && language.is_empty() && section.holds_criteria()))
                {
                    continue;
                }
                true
            }
            Kind::Heading(_) => {
                reader.open = Open::Nothing;
                false
            }
            Kind::Paragraph | Kind::IndentedCode | Kind::Table => false,
            _ => continue,
        };
        let mut place = Place {
            prose: !fenced,
            expected: fenced || section.holds_criteria(),
            opens_block: true,
        };
        reader.in_doc_string = false;
        let is_fence_line = |line: &str| fenced && line.chars().all(|c| matches!(c, '`' | '~'));
        for (span, line) in markdown.lines(&block.span).skip(usize::from(fenced)) {
            if line.is_empty() || is_fence_line(line) {
                continue;
            }
            let line = if fenced { line } else { line.trim_start_matches(['#', '>', ' ']) };
            let line = if fenced { line.to_owned() } else { unescape(line.trim_end_matches('\\')) };
            for part in unwrapped(&one_line(&line.replace("**", "")), place.prose) {
                reader.line(part, &span, place);
            }
            place.opens_block = false;
        }
        if fenced {
            reader.open = Open::Nothing;
        }
    }
    reader.scenarios.into_iter().map(Scenario::finished).collect()
}

/// Splits a line that a formatter has joined from several, before each tag and `Scenario:`.
fn unwrapped(line: &str, prose: bool) -> Vec<&str> {
    let starts = ["@AC-", "Scenario:", "Scenario Outline:"]
        .iter()
        .filter(|_| prose)
        .flat_map(|mark| line.match_indices(mark));
    let mut cuts: Vec<usize> =
        starts.map(|(at, _)| at).filter(|&at| line[..at].ends_with(' ')).collect();
    cuts.extend([0, line.len()]);
    cuts.sort_unstable();
    cuts.windows(2).map(|pair| line[pair[0]..pair[1]].trim()).collect()
}

impl Reader {
    fn line(&mut self, line: &str, span: &Span, place: Place) {
        if line.starts_with("\"\"\"") || self.in_doc_string {
            self.in_doc_string ^= line.starts_with("\"\"\"");
            return self.step(line, span);
        }
        let line = ["- ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line);
        let starred = line.strip_prefix("* ");
        let line = starred.unwrap_or(line);
        let (label, rest) = line.split_once(':').unwrap_or_default();
        let label = label.trim().to_lowercase();
        if line.starts_with('#') && !place.prose {
        } else if line.starts_with('@') && line.split(' ').all(|word| word.starts_with('@')) {
            self.tags.extend(CriterionId::all_in(line));
        } else if SCENARIO.contains(&label.as_str()) && self.opens_scenario(&label, rest, place) {
            self.open = Open::Scenario;
            self.scenarios.push(Scenario {
                span: span.clone(),
                criteria: std::mem::take(&mut self.tags),
                title: rest.trim().to_owned(),
                steps: Vec::new(),
                background: self.background.clone(),
                has_steps: false,
                stand_ins: Vec::new(),
            });
        } else if place.expected
            && (BACKGROUND.contains(&label.as_str()) || FEATURE.contains(&label.as_str()))
        {
            self.open =
                if BACKGROUND.contains(&label.as_str()) { Open::Background } else { Open::Nothing };
            self.tags.clear();
            self.background.clear();
        } else if step_text(line).is_some()
            || starred.is_some()
            || line.starts_with('|')
            || matches!(label.as_str(), "examples" | "примеры")
        {
            self.step(line, span);
        } else if place.opens_block && place.prose {
            self.open = Open::Nothing;
        } else {
            self.continue_line(line);
        }
    }

    fn opens_scenario(&self, label: &str, title: &str, place: Place) -> bool {
        let named = !self.tags.is_empty() || CriterionId::all_in(title).next().is_some();
        // In prose, "Example:" is far more often a remark than Gherkin's synonym.
        let remark = place.prose && matches!(label, "example" | "пример");
        named || (place.expected && !remark)
    }

    fn step(&mut self, line: &str, span: &Span) {
        match (self.open, self.scenarios.last_mut()) {
            (Open::Scenario, Some(scenario)) => {
                scenario.has_steps = true;
                // `<name>` is a parameter of an outline; a bare keyword may have been wrapped.
                let stands_in = |text: &str| {
                    !text.is_empty() && !text.starts_with(['<', '{', '[']) && is_stand_in(text)
                };
                if step_text(line)
                    .is_some_and(|text| stands_in(text) && !text.contains(PLACEHOLDER))
                {
                    scenario.stand_ins.push(span.clone());
                }
                scenario.steps.push(line.to_owned());
            }
            (Open::Background, _) => self.background.push(line.to_owned()),
            _ => {}
        }
    }

    fn continue_line(&mut self, line: &str) {
        let last = match (self.open, self.scenarios.last_mut()) {
            (Open::Scenario, Some(scenario)) => {
                Some(scenario.steps.last_mut().unwrap_or(&mut scenario.title))
            }
            (Open::Background, _) => self.background.last_mut(),
            _ => None,
        };
        if let Some(text) = last {
            text.extend([" ", line]);
        }
    }
}

/// What follows a step's keyword, if the line opens with one.
fn step_text(line: &str) -> Option<&str> {
    let (keyword, text) = line.split_once(' ').unwrap_or((line, ""));
    STEPS.contains(&keyword.trim_matches([':', ',', '_']).to_lowercase().as_str()).then_some(text)
}

impl Scenario {
    /// Takes the IDs from the title, which is only whole once its last line was read.
    fn finished(mut self) -> Self {
        let title = one_line(&self.title);
        let is_id = |word: &&str| {
            word.trim_matches(|c: char| !c.is_alphanumeric()).parse::<CriterionId>().is_ok()
        };
        let leading: Vec<&str> = title.split(' ').take_while(is_id).collect();
        let named = if leading.is_empty() && self.criteria.is_empty() {
            title.clone()
        } else {
            leading.join(" ")
        };
        self.criteria.extend(CriterionId::all_in(&named));
        self.criteria.sort_unstable();
        self.criteria.dedup();
        let rest: Vec<&str> = title.split(' ').skip(leading.len()).collect();
        self.title = rest.join(" ").trim_start_matches(['-', '—', '–', ':', ' ']).to_owned();
        // A formatter may have joined the steps onto the title's line.
        self.has_steps |=
            rest.iter().skip(1).any(|word| matches!(*word, "Then" | "THEN" | "Тогда"));
        self
    }

    /// All that the scenario says, whatever its layout.
    pub fn wording(&self) -> String {
        let parts = self.background.iter().chain([&self.title]).chain(&self.steps);
        one_line(&parts.map(String::as_str).collect::<Vec<_>>().join(" "))
    }
}
