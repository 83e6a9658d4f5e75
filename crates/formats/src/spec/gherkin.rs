//! Scenarios, as loosely as people write them: fenced or not, in bullets, bold, or rewrapped.
//!
//! They count in a `gherkin` fence and in the text itself. A fence with no language counts only
//! under an acceptance heading of a spec that has scenarios nowhere else. Any other fence is an
//! example.

use std::borrow::Cow;

use super::sections::Section;
use crate::markdown::{Block, Kind, Markdown, PLACEHOLDER, is_stand_in, unescape};
use crate::text::{as_one_line, one_line, one_line_replacing};
use crate::{CriterionId, Problem, ProblemKind, Span};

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
    /// Tagged `@guard`: it holds before the change too.
    pub is_guard: bool,
    /// From its tags to its last step.
    pub(super) extent: Span,
    pub(super) is_fenced: bool,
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
const GUARD: &str = "@guard";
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

/// Each scenario gets a copy of its background, so a small file could ask for any amount.
const MAX_COPIED_BYTES: usize = 32 * 1024 * 1024;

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
    tags_start: Option<usize>,
    is_guard: bool,
    background: Vec<String>,
    in_doc_string: bool,
    copied_bytes: usize,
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

pub(super) fn read(
    markdown: &Markdown,
    blocks: &[(Section, &Block)],
) -> Result<Vec<Scenario>, Problem> {
    let scenarios = scan(markdown, blocks, false)?;
    if scenarios.is_empty() { scan(markdown, blocks, true) } else { Ok(scenarios) }
}

fn scan(
    markdown: &Markdown,
    blocks: &[(Section, &Block)],
    bare_fences: bool,
) -> Result<Vec<Scenario>, Problem> {
    let mut reader = Reader {
        scenarios: Vec::new(),
        open: Open::Nothing,
        tags: Vec::new(),
        tags_start: None,
        is_guard: false,
        background: Vec::new(),
        in_doc_string: false,
        copied_bytes: 0,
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
        let mut lines = Vec::new();
        for (span, line) in markdown.lines(&block.span).skip(usize::from(fenced)) {
            if line.is_empty() || is_fence_line(line) {
                continue;
            }
            lines.push((span, if fenced { without_bold(line) } else { prose_line(line) }));
        }
        if block.kind == Kind::Paragraph {
            lines = unwrapped(&lines);
        }
        for (span, line) in lines {
            reader.line(&line, &span, place);
            place.opens_block = false;
            if reader.copied_bytes > MAX_COPIED_BYTES {
                let message = "the Background is too large to repeat for so many scenarios";
                return Err(Problem::new(ProblemKind::Unreadable, span, message, "split the spec"));
            }
        }
        if fenced {
            reader.open = Open::Nothing;
        }
    }
    Ok(reader.scenarios.into_iter().map(Scenario::finished).collect())
}

fn without_bold(line: &str) -> Cow<'_, str> {
    one_line_replacing(line, "**", "")
}

fn prose_line(line: &str) -> Cow<'_, str> {
    let line = line.trim_start_matches(['#', '>', ' ']).trim_end_matches('\\');
    if line.contains('\\') {
        without_bold(&unescape(line)).into_owned().into()
    } else {
        without_bold(line)
    }
}

/// A paragraph's lines, with the breaks that carry meaning put back where a formatter moved them.
fn unwrapped(lines: &[(Span, Cow<'_, str>)]) -> Vec<(Span, Cow<'static, str>)> {
    let words: Vec<(&Span, &str)> = lines
        .iter()
        .flat_map(|(span, line)| line.split(' ').map(move |word| (span, word)))
        .collect();
    let word = |at: usize| words.get(at).map_or("", |(_, word)| *word);
    let is = |at: usize, keyword: &str| word(at).eq_ignore_ascii_case(keyword);
    let mut opens: Vec<bool> =
        (0..words.len()).map(|at| at == 0 || words[at - 1].0 != words[at].0).collect();
    for at in 0..words.len() {
        if word(at) == "Background:" && step_text(word(at + 1)).is_some() {
            opens[at..=at + 1].fill(true);
        }
        let title = if is(at, "scenario:") || word(at) == "Сценарий:" {
            at + 1
        } else if is(at, "scenario") && (is(at + 1, "outline:") || is(at + 1, "template:")) {
            at + 2
        } else {
            continue;
        };
        let tags = (0..at).rev().take_while(|&before| word(before).starts_with('@')).count();
        let named = is_id(word(title));
        // In the middle of a sentence, "scenario:" is just a word.
        if opens[at] || named || tags > 0 || word(at).starts_with(char::is_uppercase) {
            opens[at - tags..=at].fill(true);
            opens[at + 1..title + usize::from(named)].fill(false);
        }
    }
    let mut lines: Vec<(Span, Cow<'_, str>)> = Vec::new();
    for ((span, word), opens) in words.into_iter().zip(opens) {
        match lines.last_mut().filter(|_| !opens) {
            Some((_, line)) => line.to_mut().extend([" ", word]),
            None => lines.push((span.clone(), word.to_owned().into())),
        }
    }
    lines
}

fn is_id(word: &str) -> bool {
    CriterionId::read(word.trim_matches(|c: char| !c.is_alphanumeric())).is_some()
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
            self.is_guard |= line.split(' ').any(|tag| tag.eq_ignore_ascii_case(GUARD));
            self.tags_start.get_or_insert(span.start);
        } else if SCENARIO.contains(&label.as_str()) && self.opens_scenario(&label, rest, place) {
            self.open = Open::Scenario;
            self.copied_bytes +=
                self.background.iter().map(|step| size_of::<String>() + step.len()).sum::<usize>();
            self.scenarios.push(Scenario {
                span: span.clone(),
                criteria: std::mem::take(&mut self.tags),
                title: rest.trim().to_owned(),
                steps: Vec::new(),
                background: self.background.clone(),
                extent: self.tags_start.take().unwrap_or(span.start)..span.end,
                is_guard: std::mem::take(&mut self.is_guard),
                is_fenced: !place.prose,
                has_steps: false,
                stand_ins: Vec::new(),
            });
        } else if place.expected
            && (BACKGROUND.contains(&label.as_str()) || FEATURE.contains(&label.as_str()))
        {
            self.open =
                if BACKGROUND.contains(&label.as_str()) { Open::Background } else { Open::Nothing };
            self.tags.clear();
            (self.tags_start, self.is_guard) = (None, false);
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
            self.continue_line(line, span);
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
                scenario.extent.end = span.end;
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

    fn continue_line(&mut self, line: &str, span: &Span) {
        let last = match (self.open, self.scenarios.last_mut()) {
            (Open::Scenario, Some(scenario)) => {
                scenario.extent.end = span.end;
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
    let keyword = keyword.trim_matches([':', ',', '_']);
    let is_step = STEPS.iter().any(|step| step.eq_ignore_ascii_case(keyword))
        || (!keyword.is_ascii() && STEPS.contains(&keyword.to_lowercase().as_str()));
    is_step.then_some(text)
}

impl Scenario {
    /// Takes the IDs from the title, which is only whole once its last line was read.
    fn finished(mut self) -> Self {
        let title = as_one_line(&self.title);
        let ids = title.split(' ').take_while(|word| is_id(word));
        let length = ids.map(|word| word.len() + 1).sum::<usize>().min(title.len());
        let (leading, rest) = title.split_at(length);
        let named = if leading.is_empty() && self.criteria.is_empty() { rest } else { leading };
        self.criteria.extend(CriterionId::all_in(named));
        self.criteria.sort_unstable();
        self.criteria.dedup();
        // A formatter may have joined the steps onto the title's line.
        self.has_steps = self.has_steps
            || rest.split(' ').skip(1).any(|word| matches!(word, "Then" | "THEN" | "Тогда"));
        self.title = rest.trim_start_matches(['-', '—', '–', ':', ' ']).to_owned();
        self
    }

    /// All that the scenario says, whatever its layout.
    pub fn wording(&self) -> String {
        let parts = self.background.iter().chain([&self.title]).chain(&self.steps);
        let tag = self.is_guard.then_some(GUARD);
        one_line(&tag.into_iter().chain(parts.map(String::as_str)).collect::<Vec<_>>().join(" "))
    }
}
