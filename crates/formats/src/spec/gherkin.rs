//! Reads a spec's Gherkin scenarios, however loosely they are written: in a code fence or in the
//! text, in bullets, in bold, or rewrapped by a formatter.
//!
//! Scenarios count in a `gherkin` fence and in running text. A fence with no language counts only
//! under an acceptance heading, and only if the spec has no other scenarios. Any other fence is an
//! example.

use std::borrow::Cow;
use std::collections::HashSet;

use super::keywords::{Dialect, Keyword, step_text};
use super::sections::Section;
use crate::markdown::{Block, Kind, Markdown, PLACEHOLDER, is_placeholder, unescape};
use crate::text::{as_one_line, one_line, one_line_replacing};
use crate::{CriterionId, Problem, ProblemKind, Span};

/// One Gherkin scenario of a spec.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The `Scenario:` line.
    pub span: Span,
    /// The criteria that it belongs to, from its title and tags.
    pub criteria: Vec<CriterionId>,
    /// Its title, without the leading IDs.
    pub title: String,
    /// One entry per step or table row, keyword included.
    pub steps: Vec<String>,
    /// The steps of its Feature's `Background:`, then those of its Rule's.
    pub background: Vec<String>,
    /// Whether it, its Rule or its Feature is tagged `@guard`, which means that it holds before the
    /// change too.
    pub is_guard: bool,
    /// Whether the scenario itself has that tag.
    has_guard_tag: bool,
    /// How many steps of `background` stand above its Rule.
    steps_above_rule: usize,
    /// The criteria that its Rule, or else its Feature, is tagged with.
    outer_criteria: Vec<CriterionId>,
    /// Its text, from its tags to its last step.
    pub(super) extent: Span,
    pub(super) is_fenced: bool,
    pub(super) has_steps: bool,
    /// The steps that are only placeholders.
    pub(super) placeholders: Vec<Span>,
}

const GUARD: &str = "@guard";

/// The limit for copies of backgrounds. Each scenario gets one, so a small file could otherwise
/// fill the memory.
const MAX_COPIED_BYTES: usize = 32 * 1024 * 1024;

/// What the next step belongs to.
#[derive(Clone, Copy, Default, PartialEq)]
enum OpenBlock {
    #[default]
    Nothing,
    Background,
    Scenario,
}

/// The tags above one Scenario, Rule or Feature.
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

/// A state machine that is given one line at a time.
#[derive(Default)]
struct Reader {
    scenarios: Vec<Scenario>,
    open: OpenBlock,
    /// The tags that were read and wait for their Scenario, Rule or Feature line.
    tags: Tags,
    feature: Group,
    rule: Option<Group>,
    in_doc_string: bool,
    copied_bytes: usize,
    dialect: Dialect,
    /// Whether `# language:` is followed.
    uses_dialects: bool,
    /// The last such line.
    declaration: Option<Span>,
}

/// Where a line is, which decides how readily it is read as Gherkin.
#[derive(Clone, Copy)]
struct LineContext {
    /// The line is in Markdown's running text, which formatters rewrap, and not in a fence.
    prose: bool,
    /// Only scenarios are expected here, so one with no ID is an error and not just prose.
    expected: bool,
    /// The line opens a block, so it cannot continue the line before it.
    opens_block: bool,
}

/// The scenarios of a spec, in order. `criteria` are the rows of its table.
pub(super) fn read(
    markdown: &Markdown,
    blocks: &[(Section, &Block)],
    criteria: impl Iterator<Item = CriterionId>,
) -> Result<Vec<Scenario>, Problem> {
    let read = |uses_dialects| {
        let reader = scan(markdown, blocks, false, uses_dialects)?;
        if reader.scenarios.is_empty() {
            scan(markdown, blocks, true, uses_dialects)
        } else {
            Ok(reader)
        }
    };
    let mut reader = read(false)?;
    // A spec that is whole in the built-in keywords is read in those, so that its approval holds.
    if let Some(span) = reader.declaration.clone() {
        let with_steps = reader.scenarios.iter().filter(|scenario| scenario.has_steps);
        let covered: HashSet<_> = with_steps.flat_map(|scenario| &scenario.criteria).collect();
        if criteria.into_iter().any(|id| !covered.contains(&id)) {
            let had_scenarios = !reader.scenarios.is_empty();
            reader = read(true)?;
            if let Some((message, help)) = reader.dialect.problem().filter(|_| !had_scenarios) {
                return Err(Problem::malformed(span, message, help));
            }
        }
    }
    Ok(reader.scenarios)
}

/// Reads all scenarios. With `bare_fences`, those in fences with no language count too.
fn scan(
    markdown: &Markdown,
    blocks: &[(Section, &Block)],
    bare_fences: bool,
    uses_dialects: bool,
) -> Result<Reader, Problem> {
    let mut reader = Reader { uses_dialects, ..Reader::default() };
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
                reader.open = OpenBlock::Nothing;
                false
            }
            Kind::Paragraph | Kind::IndentedCode | Kind::Table => false,
            _ => continue,
        };
        let mut context = LineContext {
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
            lines = restore_line_breaks(&lines);
        }
        for (span, line) in lines {
            reader.line(&line, &span, context);
            context.opens_block = false;
            if reader.copied_bytes > MAX_COPIED_BYTES {
                let message = "the Background is too large to repeat for so many scenarios";
                return Err(Problem::new(ProblemKind::Unreadable, span, message, "split the spec"));
            }
        }
        if fenced {
            reader.open = OpenBlock::Nothing;
        }
    }
    reader.scenarios = reader.scenarios.into_iter().map(Scenario::finish).collect();
    inherit_criteria(&mut reader.scenarios);
    Ok(reader)
}

/// Passes the criteria in a Feature's or Rule's tags on to its scenarios. A Feature may be tagged
/// with all its criteria, so a scenario that names its own inherits only those that no scenario
/// names.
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

/// Splits a paragraph at each `Scenario:`, `Background:` and tag, in case a formatter has rewrapped
/// it.
fn restore_line_breaks(lines: &[(Span, Cow<'_, str>)]) -> Vec<(Span, Cow<'static, str>)> {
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
    fn line(&mut self, line: &str, span: &Span, context: LineContext) {
        if line.starts_with("\"\"\"") || self.in_doc_string {
            self.in_doc_string ^= line.starts_with("\"\"\"");
            return self.step(line, span);
        }
        let line = ["- ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line);
        let starred = line.strip_prefix("* ");
        let line = starred.unwrap_or(line);
        let (label, rest) = line.split_once(':').unwrap_or_default();
        let keyword = self.dialect.keyword(label);
        if line.starts_with('#') && !context.prose {
            if let Some(dialect) = Dialect::declared_by(line) {
                self.declaration = Some(span.clone());
                if self.uses_dialects {
                    self.dialect.switch_to(dialect);
                }
            }
        } else if line.starts_with('@') && line.split(' ').all(|word| word.starts_with('@')) {
            self.tags.criteria.extend(CriterionId::all_in(line));
            self.tags.is_guard |= line.split(' ').any(|tag| tag.eq_ignore_ascii_case(GUARD));
            self.tags.start.get_or_insert(span.start);
        } else if keyword == Some(Keyword::Scenario) && self.opens_scenario(label, rest, context) {
            self.open_scenario(rest, span, context);
        } else if context.expected && keyword == Some(Keyword::Background) {
            self.open = OpenBlock::Background;
            self.tags = Tags::default();
            self.background().clear();
        } else if context.expected && keyword == Some(Keyword::Feature) {
            self.feature = self.open_group();
            self.rule = None;
        } else if context.expected && keyword == Some(Keyword::Rule) {
            self.rule = Some(self.open_group());
        } else if self.dialect.step_text(line).is_some()
            || starred.is_some()
            || line.starts_with('|')
            || keyword == Some(Keyword::Examples)
        {
            self.step(line, span);
        } else if context.opens_block && context.prose {
            self.open = OpenBlock::Nothing;
        } else {
            self.continue_line(line, span);
        }
    }

    fn open_group(&mut self) -> Group {
        self.open = OpenBlock::Nothing;
        Group { tags: std::mem::take(&mut self.tags), background: Vec::new() }
    }

    /// The background steps of the innermost group.
    fn background(&mut self) -> &mut Vec<String> {
        &mut self.rule.as_mut().unwrap_or(&mut self.feature).background
    }

    fn open_scenario(&mut self, title: &str, span: &Span, context: LineContext) {
        let tags = std::mem::take(&mut self.tags);
        let groups = || [&self.feature].into_iter().chain(&self.rule);
        let background: Vec<String> =
            groups().flat_map(|group| &group.background).cloned().collect();
        let outer = groups().map(|group| &group.tags.criteria).rfind(|ids| !ids.is_empty());
        self.open = OpenBlock::Scenario;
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
            is_fenced: !context.prose,
            has_steps: false,
            placeholders: Vec::new(),
        });
    }

    fn opens_scenario(&self, label: &str, title: &str, context: LineContext) -> bool {
        let named = !self.tags.criteria.is_empty() || CriterionId::all_in(title).next().is_some();
        // In prose, "Example:" is far more often a remark than Gherkin's synonym.
        let remark = context.prose && matches!(&*label.trim().to_lowercase(), "example" | "пример");
        named || (context.expected && !remark)
    }

    fn step(&mut self, line: &str, span: &Span) {
        match (self.open, self.scenarios.last_mut()) {
            (OpenBlock::Scenario, Some(scenario)) => {
                scenario.has_steps = true;
                scenario.extent.end = span.end;
                // `<name>` is an outline's parameter, and a keyword alone may have its text on the
                // next line.
                let is_unfilled = |text: &str| {
                    !text.is_empty() && !text.starts_with(['<', '{', '[']) && is_placeholder(text)
                };
                if self
                    .dialect
                    .step_text(line)
                    .is_some_and(|text| is_unfilled(text) && !text.contains(PLACEHOLDER))
                {
                    scenario.placeholders.push(span.clone());
                }
                scenario.steps.push(line.to_owned());
            }
            (OpenBlock::Background, _) => self.background().push(line.to_owned()),
            _ => {}
        }
    }

    fn continue_line(&mut self, line: &str, span: &Span) {
        let last = match (self.open, self.scenarios.last_mut()) {
            (OpenBlock::Scenario, Some(scenario)) => {
                scenario.extent.end = span.end;
                Some(scenario.steps.last_mut().unwrap_or(&mut scenario.title))
            }
            (OpenBlock::Background, _) => self.background().last_mut(),
            _ => None,
        };
        if let Some(text) = last {
            text.extend([" ", line]);
        }
    }
}

impl Scenario {
    /// Moves the IDs from the title to `criteria`. This comes last, since a title may span several
    /// lines.
    fn finish(mut self) -> Self {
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

    /// The scenario's background, title and steps on one line. What it inherits from above its Rule
    /// is left out.
    pub fn wording(&self) -> String {
        let background = self.background.iter().skip(self.steps_above_rule);
        join_parts(self.has_guard_tag, background.chain([&self.title]).chain(&self.steps))
    }

    /// What it inherits, on one line: a `@guard` tag of its Rule or Feature, and the background
    /// above its Rule.
    pub(crate) fn inherited(&self) -> String {
        let steps = self.background.iter().take(self.steps_above_rule);
        join_parts(self.is_guard && !self.has_guard_tag, steps)
    }
}

fn join_parts<'a>(is_guard: bool, parts: impl Iterator<Item = &'a String>) -> String {
    let tag = is_guard.then_some(GUARD);
    one_line(&tag.into_iter().chain(parts.map(String::as_str)).collect::<Vec<_>>().join(" "))
}
