//! Finds lines of an imported plan that look like requirements but ended up in no criterion.
//!
//! This compares words only, so it works whichever reader skipped the line.

use std::cell::Cell;
use std::collections::HashSet;

use super::line::{COLONS, Line, word_count};
use super::statements::announces_list;
use super::tools::{self, is_normative};
use super::topic::{Topic, mentions, spaced};
use super::{Outline, scenario};
use crate::markdown::{
    Block, Frontmatter, Kind, Markdown, inline_text, is_placeholder, without_code_spans,
};
use crate::text::{is_among, label_key, trimmed_lines, with_plain_margins};
use crate::{Span, Text, one_line};

/// "Must" as specs in other languages write it.
const MUST_PHRASES: &str = " shall | 必 须 | な け れ ば な ら な い ";
const MUST_IN_CAPITALS: &str = "DEBE DEBERÁ DEVE DOIT MUSS ДОЛЖЕН ДОЛЖНА ДОЛЖНО";

/// A line that looks like a requirement but is in no criterion.
#[derive(Debug, PartialEq, Eq)]
pub struct MissedRequirement {
    /// Its number, counted from 1.
    pub line: usize,
    /// Its text.
    pub text: String,
}

/// The words of all criteria, goals and non-goals that were taken from a plan.
pub struct ImportedWords {
    words: String,
    /// The plan's own IDs, by which its other documents refer to a criterion.
    ids: HashSet<String>,
    /// Where the last search found its words. The next one starts there, since criteria are in
    /// their document's order.
    last: Cell<usize>,
}

/// What the headings and labels above a line say about it.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Plain,
    /// Every list item is a requirement.
    Requirements,
    /// Every list item and every paragraph is a requirement.
    AcceptanceCriteria,
    /// What is here is not wanted, or is only quoted.
    Excluded,
}

impl Context {
    fn asks(self) -> bool {
        matches!(self, Self::Requirements | Self::AcceptanceCriteria)
    }
}

impl ImportedWords {
    /// Collects the words of `outline`.
    pub fn of(outline: &Outline) -> Self {
        let criteria = outline.criteria.iter().chain(&outline.steps).flat_map(|criterion| {
            let scenarios =
                criterion.scenarios.iter().flat_map(|it| it.title.iter().chain(&it.steps));
            [&criterion.origin, &criterion.text].into_iter().chain(scenarios)
        });
        let texts = criteria.chain(&outline.goals).chain(&outline.non_goals);
        let origins =
            outline.criteria.iter().flat_map(|criterion| criterion.origin.split([' ', ';']));
        Self {
            words: texts.map(|text| words(text)).collect(),
            ids: origins.map(str::to_owned).collect(),
            last: Cell::new(0),
        }
    }

    /// The lines of `document` that look like requirements and whose words were not taken.
    pub fn missed_in(&self, document: &Text) -> Vec<MissedRequirement> {
        let document = &Text::from(with_plain_margins(&document.as_str()[document.start()..]));
        let start = Frontmatter::find(document).map_or(0, |head| head.body_start);
        let mut scan = Scan { taken: self, document, found: Vec::new() };
        scan.frontmatter(&(0..start));
        if let Ok(markdown) = Markdown::parse(document, start) {
            scan.sections(&markdown);
        }
        scan.found
    }

    fn has_words(&self, words: &str) -> bool {
        let all = self.words.as_bytes();
        let last = self.last.get();
        let ahead = memchr::memmem::find(&all[last..], words.as_bytes()).map(|at| last + at);
        let found = ahead.or_else(|| memchr::memmem::rfind(all, words.as_bytes()));
        found.inspect(|at| self.last.set(*at)).is_some()
    }

    /// Whether `line` was taken. Its clauses are looked up one by one, since a reader may split it
    /// and drop its ID and short labels.
    fn has(&self, line: &str) -> bool {
        let line = tools::without_id(line);
        let clauses: Vec<String> = line.split([':', '：', ';', '；', '|']).map(words).collect();
        let is_long = |clause: &&String| clause.split_whitespace().nth(2).is_some();
        let mut long = clauses.iter().filter(is_long).peekable();
        if long.peek().is_some() {
            return long.all(|clause| self.has_words(clause));
        }
        clauses.iter().rfind(|it| it.len() > 1).is_none_or(|clause| self.has_words(clause))
    }
}

/// The words of `text` without step keywords, which a generated scenario spells in its own way.
fn words(text: &str) -> String {
    const KEYWORDS: &str = "given when then and but if while where br дано когда тогда и но";
    let all = spaced(text);
    let kept = all.split_whitespace().filter(|word| !is_among(KEYWORDS, word));
    std::iter::once(" ").chain(kept.flat_map(|word| [word, " "])).collect()
}

/// Whether a line reads as a requirement wherever it stands.
fn looks_like_requirement(line: &Line) -> bool {
    let text = &line.text;
    let prose = without_code_spans(text);
    let mut words = prose.split(|c: char| !c.is_alphanumeric());
    let is_step = ["GIVEN ", "WHEN ", "THEN ", "Given "].iter().any(|it| text.starts_with(it));
    is_normative(&prose)
        || mentions(&prose, MUST_PHRASES)
        || words.any(|word| is_among(MUST_IN_CAPITALS, word))
        || line.id.is_some()
        || tools::opening_id(text).is_some()
        || tools::is_named(text)
        || (is_step && (prose.starts_with(['W', 'T']) || prose.contains("Then ")))
        || (is_step && scenario::in_sentence(text).is_some())
}

fn context_of(title: &str) -> Option<Context> {
    match Topic::of_heading(title) {
        _ if tools::asks_nothing(title) => Some(Context::Excluded),
        Some(Topic::NonGoals) => Some(Context::Excluded),
        Some(Topic::Acceptance) => Some(Context::AcceptanceCriteria),
        _ if mentions(title, " expected behavio| unchanged behavio") => {
            Some(Context::AcceptanceCriteria)
        }
        _ => tools::lists_requirements(title).then_some(Context::Requirements),
    }
}

/// Looks through one document for lines that were left out.
struct Scan<'a> {
    taken: &'a ImportedWords,
    document: &'a Text,
    found: Vec<MissedRequirement>,
}

impl Scan<'_> {
    /// Checks the frontmatter, which may have a key such as `acceptance_criteria`.
    fn frontmatter(&mut self, yaml: &Span) {
        let mut asks = false;
        for (span, line) in trimmed_lines(self.document.as_str(), yaml) {
            let pair = line.split_once(':').filter(|(key, _)| !key.contains(' '));
            if self.document.line_span(span.start).start == span.start && !line.starts_with("- ") {
                asks = pair.is_some_and(|(key, _)| context_of(key).is_some_and(Context::asks));
            }
            let value = pair.map_or(line.trim_start_matches("- "), |(_, value)| value);
            self.check(span.start, &[value], asks && !line.starts_with("- id:"));
        }
    }

    fn sections(&mut self, markdown: &Markdown) {
        let mut above: Vec<(u8, Option<Context>)> = Vec::new();
        for run in markdown.blocks.chunk_by(|_, next| !next.is_heading()) {
            if let Some(Block { kind: Kind::Heading(level), text, .. }) = run.first() {
                above.retain(|(own, _)| own < level);
                above.push((*level, context_of(text).filter(|_| *level > 1)));
            }
            // Kiro's designs restate requirements as properties, and say so.
            let restates = (run.iter().flat_map(Block::walk))
                .any(|block| label_key(&block.text).starts_with("validatesrequirement"));
            let is_unwanted = above.iter().any(|(_, it)| *it == Some(Context::Excluded));
            if !restates && !is_unwanted {
                let own = above.last().and_then(|(_, context)| *context);
                self.blocks(markdown, run, own.unwrap_or(Context::Plain), false);
            }
        }
    }

    fn blocks(&mut self, markdown: &Markdown, blocks: &[Block], outer: Context, is_item: bool) {
        let mut context = outer;
        for (index, block) in blocks.iter().enumerate() {
            let lines = || markdown.lines(&block.span);
            match &block.kind {
                Kind::Heading(_)
                    if mentions(&block.text, MUST_PHRASES) && !is_normative(&block.text) => {}
                Kind::Heading(_) => self.check(block.span.start, &[&block.text], false),
                Kind::Paragraph => {
                    let typed: Vec<&str> = lines().map(|(_, line)| line).collect();
                    let line = Line::read(&typed.join(" "));
                    let label = line.label().and_then(|(label, _)| context_of(label));
                    let has_value = line.label().is_some_and(|(_, rest)| {
                        word_count(rest) > 1 && rest.starts_with(|c: char| !c.is_ascii_digit())
                    });
                    context = label.unwrap_or(outer);
                    let asks = match label {
                        Some(_) => has_value,
                        None if line.leads_in() => false,
                        None if is_item => index == 0 && outer.asks(),
                        None => outer == Context::AcceptanceCriteria && !announces_list(&line.text),
                    };
                    if context != Context::Excluded {
                        self.check(block.span.start, &typed, asks);
                    }
                }
                _ if context == Context::Excluded => {}
                Kind::Item | Kind::Quote => {
                    self.blocks(markdown, &block.children, context, block.kind == Kind::Item);
                }
                Kind::Table => {
                    let header = lines().next().map_or("", |(_, line)| line);
                    let asks = context.asks() || mentions(header, " then ");
                    lines().skip(2).for_each(|(span, row)| self.check(span.start, &[row], asks));
                }
                Kind::Fence { language, .. }
                    if !block.is_gherkin_fence() && !matches!(&**language, "" | "text") => {}
                // A list that is indented too far is code to Markdown.
                _ => lines().for_each(|(span, line)| self.check(span.start, &[line], false)),
            }
        }
    }

    /// Records the statement at the offset `at` if it was left out. `typed` are its lines of
    /// Markdown, and `asks` says that its position alone makes it a requirement.
    fn check(&mut self, at: usize, typed: &[&str], asks: bool) {
        let bare = |line: &&str| one_line(line.trim_start_matches(['>', '|', '-', '+', ' ']));
        let typed: Vec<String> = typed.iter().map(bare).collect();
        let whole = Line::read(&typed.join(" "));
        let text = whole.text.trim_end_matches([' ', '|']);
        let said = tools::without_id(text);
        let is_withdrawn = said.starts_with("~~") && said.ends_with("~~");
        let is_mention = tools::opening_id(text).is_some_and(|it| self.taken.ids.contains(it))
            && !(asks || is_normative(text));
        let says_nothing = is_placeholder(said.trim_end_matches(COLONS))
            || text.ends_with(['?', '？'])
            || tools::is_template(said);
        let is_outcome = typed.first().is_some_and(|line| line.starts_with("**Then"));
        if !(asks || is_outcome || looks_like_requirement(&whole))
            || is_withdrawn
            || is_mention
            || says_nothing
        {
            return;
        }
        // Some readers keep the target of a link, and some only its words.
        let is_taken = |line: &String| {
            self.taken.has(&Line::read(line).text)
                || self.taken.has(tools::without_checkbox(&inline_text(line)))
        };
        if !is_taken(&typed.join(" ")) && !typed.iter().all(is_taken) {
            self.found
                .push(MissedRequirement { line: self.document.line_number(at), text: text.into() });
        }
    }
}
