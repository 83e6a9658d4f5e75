//! Lines that look like requirements and are in no criterion.
//!
//! This goes by the words alone, so it finds a line whichever reader has passed it over.

use std::cell::Cell;
use std::collections::HashSet;

use super::line::{COLONS, Line, word_count};
use super::requirements::{self, is_normative};
use super::statements::announces_list;
use super::topic::{Topic, mentions, spaced};
use super::{Outline, story};
use crate::frontmatter::Frontmatter;
use crate::keyword::is_among;
use crate::markdown::{Block, Kind, Markdown, inline_text, is_stand_in};
use crate::text::{label_key, trimmed_lines, with_plain_margins};
use crate::{Span, Text, one_line};

/// "Must" as specs in other languages write it.
const BINDING: &str = " shall | 必 须 | な け れ ば な ら な い ";
const BINDING_IN_CAPITALS: &str = "DEBE DEBERÁ DEVE DOIT MUSS ДОЛЖЕН ДОЛЖНА ДОЛЖНО";

#[derive(Debug, PartialEq, Eq)]
pub struct LeftOut {
    /// From 1.
    pub line: usize,
    pub text: String,
}

/// The words of everything that was taken from a plan.
pub struct Taken {
    words: String,
    /// The plan's own IDs, by which other documents speak of a criterion.
    ids: HashSet<String>,
    /// Where the last search ended. Criteria come in their document's order.
    last: Cell<usize>,
}

/// What the headings and labels above a line say of it.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Plain,
    /// Every item is a requirement.
    Asks,
    /// So is every paragraph.
    Accepts,
    /// What stands here is not wanted, or only quoted.
    AsksNothing,
}

impl Context {
    fn asks(self) -> bool {
        matches!(self, Self::Asks | Self::Accepts)
    }
}

impl Taken {
    pub fn of(outline: &Outline) -> Self {
        let criteria = outline.criteria.iter().flat_map(|asked| {
            let stories = asked.stories.iter().flat_map(|it| it.title.iter().chain(&it.steps));
            [&asked.origin, &asked.text].into_iter().chain(stories)
        });
        let texts = criteria.chain(&outline.goals).chain(&outline.non_goals);
        let origins = outline.criteria.iter().flat_map(|asked| asked.origin.split([' ', ';']));
        Self {
            words: texts.map(|text| words(text)).collect(),
            ids: origins.map(str::to_owned).collect(),
            last: Cell::new(0),
        }
    }

    pub fn left_out_of(&self, document: &Text) -> Vec<LeftOut> {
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

    /// A reader may cut a line apart, and drop its ID and short labels.
    fn has(&self, line: &str) -> bool {
        let line = requirements::without_id(line);
        let clauses: Vec<String> = line.split([':', '：', ';', '；', '|']).map(words).collect();
        let is_long = |clause: &&String| clause.split_whitespace().nth(2).is_some();
        let mut long = clauses.iter().filter(is_long).peekable();
        if long.peek().is_some() {
            return long.all(|clause| self.has_words(clause));
        }
        clauses.iter().rfind(|it| it.len() > 1).is_none_or(|clause| self.has_words(clause))
    }
}

/// Without the keywords of steps, which a scenario spells its own way.
fn words(text: &str) -> String {
    const KEYWORDS: &str = "given when then and but if while where br дано когда тогда и но";
    let all = spaced(text);
    let kept = all.split_whitespace().filter(|word| !is_among(KEYWORDS, word));
    std::iter::once(" ").chain(kept.flat_map(|word| [word, " "])).collect()
}

/// Whether a line reads as a requirement wherever it stands.
fn binds(line: &Line) -> bool {
    let text = &line.text;
    let prose: String = text.split('`').step_by(2).collect();
    let mut words = prose.split(|c: char| !c.is_alphanumeric());
    let is_step = ["GIVEN ", "WHEN ", "THEN ", "Given "].iter().any(|it| text.starts_with(it));
    is_normative(&prose)
        || mentions(&prose, BINDING)
        || words.any(|word| is_among(BINDING_IN_CAPITALS, word))
        || line.id.is_some()
        || requirements::opening_id(text).is_some()
        || requirements::is_named(text)
        || (is_step && (prose.starts_with(['W', 'T']) || prose.contains("Then ")))
        || (is_step && story::in_sentence(text).is_some())
}

fn context_of(title: &str) -> Option<Context> {
    match Topic::of_heading(title) {
        _ if requirements::asks_nothing(title) => Some(Context::AsksNothing),
        Some(Topic::NonGoals) => Some(Context::AsksNothing),
        Some(Topic::Acceptance) => Some(Context::Accepts),
        _ if mentions(title, " expected behavio| unchanged behavio") => Some(Context::Accepts),
        _ => requirements::lists_requirements(title).then_some(Context::Asks),
    }
}

struct Scan<'a> {
    taken: &'a Taken,
    document: &'a Text,
    found: Vec<LeftOut>,
}

impl Scan<'_> {
    /// A plan may have a key of its own, such as `acceptance_criteria`.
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
        for run in markdown.blocks.chunk_by(|_, next| !matches!(next.kind, Kind::Heading(_))) {
            if let Some(Block { kind: Kind::Heading(level), text, .. }) = run.first() {
                above.retain(|(own, _)| own < level);
                above.push((*level, context_of(text).filter(|_| *level > 1)));
            }
            // Kiro's designs restate requirements as properties, and say so.
            let restates = (run.iter().flat_map(Block::walk))
                .any(|block| label_key(&block.text).starts_with("validatesrequirement"));
            let is_unwanted = above.iter().any(|(_, it)| *it == Some(Context::AsksNothing));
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
                    if mentions(&block.text, BINDING) && !is_normative(&block.text) => {}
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
                        None => outer == Context::Accepts && !announces_list(&line.text),
                    };
                    if context != Context::AsksNothing {
                        self.check(block.span.start, &typed, asks);
                    }
                }
                _ if context == Context::AsksNothing => {}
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

    /// `typed` are the lines of one statement, as Markdown.
    fn check(&mut self, at: usize, typed: &[&str], asks: bool) {
        let bare = |line: &&str| one_line(line.trim_start_matches(['>', '|', '-', '+', ' ']));
        let typed: Vec<String> = typed.iter().map(bare).collect();
        let whole = Line::read(&typed.join(" "));
        let text = whole.text.trim_end_matches([' ', '|']);
        let said = requirements::without_id(text);
        let is_withdrawn = said.starts_with("~~") && said.ends_with("~~");
        let is_mention = requirements::opening_id(text)
            .is_some_and(|it| self.taken.ids.contains(it))
            && !(asks || is_normative(text));
        let says_nothing = is_stand_in(said.trim_end_matches(COLONS))
            || text.ends_with(['?', '？'])
            || requirements::is_template(said);
        let is_outcome = typed.first().is_some_and(|line| line.starts_with("**Then"));
        if !(asks || is_outcome || binds(&whole)) || is_withdrawn || is_mention || says_nothing {
            return;
        }
        // Some readers keep the target of a link, and some only its words.
        let is_taken = |line: &String| {
            self.taken.has(&Line::read(line).text)
                || self.taken.has(requirements::unboxed(&inline_text(line)))
        };
        if !is_taken(&typed.join(" ")) && !typed.iter().all(is_taken) {
            self.found.push(LeftOut { line: self.document.line_number(at), text: text.into() });
        }
    }
}
