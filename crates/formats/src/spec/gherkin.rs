//! Scenarios, as loosely as people write them: fenced or not, in bullets, bold, or rewrapped.
//!
//! They count in a `gherkin` fence and in the text itself. A fence with no language counts only
//! under an acceptance heading of a spec that has scenarios nowhere else. Any other fence is an
//! example.

use std::borrow::Cow;
use std::collections::HashSet;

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
    /// The steps of its Feature's `Background:`, then those of its Rule's.
    pub background: Vec<String>,
    /// It, its Rule or its Feature is tagged `@guard`: it holds before the change too.
    pub is_guard: bool,
    has_guard_tag: bool,
    /// How many steps of `background` stand above its Rule.
    steps_above_rule: usize,
    /// The criteria that its Rule, or else its Feature, is tagged with.
    outer_criteria: Vec<CriterionId>,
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
const FEATURE: [&str; 4] = ["feature", "функция", "функционал", "функциональность"];
const RULE: [&str; 2] = ["rule", "правило"];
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

#[derive(Clone, Copy, Default, PartialEq)]
enum Open {
    #[default]
    Nothing,
    Background,
    Scenario,
}

#[derive(Default)]
struct Tags {
    criteria: Vec<CriterionId>,
    is_guard: bool,
    start: Option<usize>,
}

/// A Feature or a Rule, whose tags and Background hold for each scenario in it.
#[derive(Default)]
struct Group {
    tags: Tags,
    background: Vec<String>,
}

#[derive(Default)]
struct Reader {
    scenarios: Vec<Scenario>,
    open: Open,
    /// Those that wait for the line that they are for.
    tags: Tags,
    feature: Group,
    rule: Option<Group>,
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
    let mut reader = Reader::default();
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
    let mut scenarios: Vec<Scenario> =
        reader.scenarios.into_iter().map(Scenario::finished).collect();
    inherit_criteria(&mut scenarios);
    Ok(scenarios)
}

/// A Feature may be tagged with all its criteria. So a scenario that names its own inherits only
/// those that no scenario names.
fn inherit_criteria(scenarios: &mut [Scenario]) {
    if scenarios.iter().all(|scenario| scenario.outer_criteria.is_empty()) {
        return;
    }
    let named: HashSet<CriterionId> =
        scenarios.iter().flat_map(Scenario::own_or_outer_criteria).copied().collect();
    for scenario in scenarios {
        let mut inherited = std::mem::take(&mut scenario.outer_criteria);
        inherited.retain(|id| scenario.criteria.is_empty() || !named.contains(id));
        scenario.criteria.extend(inherited);
        scenario.criteria.sort_unstable();
        scenario.criteria.dedup();
    }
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
            self.tags.criteria.extend(CriterionId::all_in(line));
            self.tags.is_guard |= line.split(' ').any(|tag| tag.eq_ignore_ascii_case(GUARD));
            self.tags.start.get_or_insert(span.start);
        } else if SCENARIO.contains(&label.as_str()) && self.opens_scenario(&label, rest, place) {
            self.open_scenario(rest, span, place);
        } else if place.expected && BACKGROUND.contains(&label.as_str()) {
            (self.open, self.tags) = (Open::Background, Tags::default());
            self.background().clear();
        } else if place.expected && FEATURE.contains(&label.as_str()) {
            (self.feature, self.rule) = (self.open_group(), None);
        } else if place.expected && RULE.contains(&label.as_str()) {
            self.rule = Some(self.open_group());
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

    fn open_group(&mut self) -> Group {
        self.open = Open::Nothing;
        Group { tags: std::mem::take(&mut self.tags), background: Vec::new() }
    }

    /// That of the innermost group.
    fn background(&mut self) -> &mut Vec<String> {
        &mut self.rule.as_mut().unwrap_or(&mut self.feature).background
    }

    fn open_scenario(&mut self, title: &str, span: &Span, place: Place) {
        let tags = std::mem::take(&mut self.tags);
        let groups = || [&self.feature].into_iter().chain(&self.rule);
        let background: Vec<String> =
            groups().flat_map(|group| &group.background).cloned().collect();
        let outer = groups().map(|group| &group.tags.criteria).rfind(|ids| !ids.is_empty());
        self.open = Open::Scenario;
        self.copied_bytes += outer.map_or(0, |ids| size_of_val(&ids[..]))
            + background.iter().map(|step| size_of::<String>() + step.len()).sum::<usize>();
        self.scenarios.push(Scenario {
            span: span.clone(),
            criteria: tags.criteria,
            title: title.trim().to_owned(),
            steps: Vec::new(),
            background,
            is_guard: tags.is_guard || groups().any(|group| group.tags.is_guard),
            has_guard_tag: tags.is_guard,
            steps_above_rule: if self.rule.is_some() { self.feature.background.len() } else { 0 },
            outer_criteria: outer.cloned().unwrap_or_default(),
            extent: tags.start.unwrap_or(span.start)..span.end,
            is_fenced: !place.prose,
            has_steps: false,
            stand_ins: Vec::new(),
        });
    }

    fn opens_scenario(&self, label: &str, title: &str, place: Place) -> bool {
        let named = !self.tags.criteria.is_empty() || CriterionId::all_in(title).next().is_some();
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
            (Open::Background, _) => self.background().push(line.to_owned()),
            _ => {}
        }
    }

    fn continue_line(&mut self, line: &str, span: &Span) {
        let last = match (self.open, self.scenarios.last_mut()) {
            (Open::Scenario, Some(scenario)) => {
                scenario.extent.end = span.end;
                Some(scenario.steps.last_mut().unwrap_or(&mut scenario.title))
            }
            (Open::Background, _) => self.background().last_mut(),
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

    fn own_or_outer_criteria(&self) -> &[CriterionId] {
        if self.criteria.is_empty() { &self.outer_criteria } else { &self.criteria }
    }

    /// All that the scenario says, whatever its layout, but for what is [`Self::inherited`].
    pub fn wording(&self) -> String {
        let background = self.background.iter().skip(self.steps_above_rule);
        joined(self.has_guard_tag, background.chain([&self.title]).chain(&self.steps))
    }

    /// A `@guard` of its Rule or Feature, and the Background above its Rule.
    pub(crate) fn inherited(&self) -> String {
        let steps = self.background.iter().take(self.steps_above_rule);
        joined(self.is_guard && !self.has_guard_tag, steps)
    }
}

fn joined<'a>(is_guard: bool, parts: impl Iterator<Item = &'a String>) -> String {
    let tag = is_guard.then_some(GUARD);
    one_line(&tag.into_iter().chain(parts.map(String::as_str)).collect::<Vec<_>>().join(" "))
}
