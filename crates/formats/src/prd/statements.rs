//! Turns the lists, tables, paragraphs and code fences of a section into statements that each make
//! sense alone.

use super::line::{COLONS, Line, split_id, split_outside, word_count};
use super::node::{Form, Node};
use super::topic::{Topic, mentions, spaced};
use super::{PrdScenario, code, scenario};
use crate::markdown::is_placeholder;
use crate::text::{is_among, label_key, one_line};

/// A criterion, goal or non-goal, before duplicates are merged.
#[derive(Debug, Default)]
pub(super) struct Statement {
    pub(super) text: String,
    /// The plan's own number for it.
    pub(super) id: Option<String>,
    pub(super) scenarios: Vec<PrdScenario>,
}

impl Statement {
    /// A statement with no ID and no scenario. Its spaces are normalized, as a table cell would do.
    pub(super) fn plain(text: impl AsRef<str>) -> Self {
        Self { text: one_line(text.as_ref()), ..Self::default() }
    }

    /// A statement with the scenario that its sentence spells out, if it does.
    fn sentence(text: &str) -> Self {
        Self { scenarios: scenario::in_sentence(text).into_iter().collect(), ..Self::plain(text) }
    }

    fn from_scenario(mut scenario: PrdScenario) -> Self {
        let title = scenario.title.take().unwrap_or_default();
        let (id, title) = split_id(&title).map_or((None, &*title), |(id, rest)| (Some(id), rest));
        scenario.title = (!title.is_empty()).then(|| title.to_owned());
        let text = scenario.title.clone().unwrap_or_else(|| as_sentence(&scenario.steps));
        Self { text, id, scenarios: vec![scenario] }
    }

    /// Whether it is a scenario that has no text besides its steps.
    fn is_untitled_scenario(&self) -> bool {
        !self.scenarios.is_empty() && scenario::opening_keyword(&self.text).is_some()
    }
}

fn as_sentence(steps: &[String]) -> String {
    let clause = |(index, step): (usize, &String)| match step.split_once(' ') {
        Some((keyword, rest)) if index > 0 => format!("{} {rest}", keyword.to_lowercase()),
        _ => step.clone(),
    };
    steps.iter().enumerate().map(clause).collect::<Vec<_>>().join(", ")
}

/// A lead-in longer than this, in characters, is not repeated in front of each of its children.
const LONGEST_PREFIX: usize = 100;

/// The statements under the heading or label `node`, which is about `topic`.
pub(super) fn of_section(node: &Node, topic: Topic) -> Vec<Statement> {
    let rest = node.after_label();
    let below = of_siblings(&node.children, topic);
    let mut found = if rest.is_empty() || (node.is_heading() && !below.is_empty()) {
        below
    } else if below.is_empty() {
        in_prose(rest, topic)
    } else {
        join_lead_in(rest, below)
    };
    found.retain(|one| has_content(&one.text));
    if found.is_empty() && matches!(topic, Topic::Acceptance | Topic::NonGoals) {
        for child in &node.children {
            if let Form::Code { language, lines } = &child.form
                && language == "mermaid"
            {
                found.extend(code::boxes(lines).into_iter().map(Statement::plain));
            }
        }
    }
    found
}

fn of_siblings(nodes: &[Node], topic: Topic) -> Vec<Statement> {
    let is_block = |node: &Node| matches!(node.form, Form::Table(_) | Form::Code { .. });
    let is_list = |node: &Node| match &node.form {
        Form::Code { language, lines } => !code::commands(language, lines).is_empty(),
        form => matches!(form, Form::Item | Form::Table(_)),
    };
    let has_list = nodes
        .iter()
        .any(|node| is_list(node) || (node.is_paragraph() && node.children.iter().any(is_list)));
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(node) = nodes.get(at) {
        if let Some(steps) = steps_at(&nodes[at..]) {
            at += steps.len();
            found.push(Statement::from_scenario(PrdScenario { title: None, steps }));
            continue;
        }
        at += 1;
        // The goal comes first. Diagrams and further paragraphs only explain it.
        if topic == Topic::Goals && (is_block(node) || (!node.is_item() && !found.is_empty())) {
            break;
        }
        let is_prose = node.is_paragraph() && node.children.is_empty() && node.line.id.is_none();
        let is_aside = has_list && is_prose && is_remark(node, topic);
        if !is_aside && !belongs_elsewhere(node, topic) {
            found.extend(of_node(node, topic));
        }
    }
    found
}

/// Whether a paragraph next to a list only comments on it.
fn is_remark(paragraph: &Node, topic: Topic) -> bool {
    const CHECKS: &str = " check | confirm | verify | should | must | expect| ensure | then | \
                          shall | 确 认 | 预 期 | 必 须 | 应 | проверить | убедит| долж";
    let text = &paragraph.line.text;
    let is_labelled = paragraph.line.label().is_some_and(|(label, _)| word_count(label) <= 3);
    announces_list(text)
        || match topic {
            Topic::Acceptance | Topic::Goals => false,
            Topic::Verification => !is_labelled && !mentions(text, CHECKS),
            _ => true,
        }
}

/// The steps that `nodes` open with, one to a node, if they make a scenario.
fn steps_at(nodes: &[Node]) -> Option<Vec<String>> {
    const MOST_STEPS: usize = 40;
    let mut steps = Vec::new();
    let mut has_then = false;
    for node in nodes.iter().take(MOST_STEPS).take_while(|node| node.children.is_empty()) {
        match scenario::opening_keyword(&node.line.text) {
            Some("Given" | "When")
                if !has_then && scenario::in_sentence(&node.line.text).is_none() => {}
            Some("Then") if !steps.is_empty() => has_then = true,
            Some("And" | "But") if !steps.is_empty() => {}
            _ => break,
        }
        steps.push(scenario::as_step(&node.line.text)?);
    }
    has_then.then_some(steps)
}

/// Whether `node` is a note or has another topic, and so gives no statements for `topic`.
fn belongs_elsewhere(node: &Node, topic: Topic) -> bool {
    const ASIDES: [&str; 9] =
        ["note", "notes", "testdata", "prerequisites", "setup", "注", "注意", "说明", "примечание"];
    let is_aside = (node.is_heading() || node.line.label().is_some())
        && ASIDES.contains(&label_key(node.name()).as_str());
    match node.topic {
        _ if topic == Topic::Todos && !node.is_paragraph() => false,
        Some(other) if other == topic => false,
        Some(Topic::NonGoals) => true,
        Some(Topic::Files) => !node.is_item() || topic != Topic::Acceptance,
        Some(Topic::Goals | Topic::Scope | Topic::Todos) => !node.is_item(),
        Some(_) => !node.is_item() && matches!(topic, Topic::Goals | Topic::NonGoals),
        None => is_aside && !node.is_item(),
    }
}

/// Whether `text` only introduces a list, as "Check the following" does.
pub(super) fn announces_list(text: &str) -> bool {
    let words = spaced(text);
    (word_count(text) <= 16
        && mentions(text, " following | below | these | 以 下 | 如 下 | следующ"))
        || [" when ", " if ", " that ", " когда ", " если "].iter().any(|end| words.ends_with(end))
}

/// Whether `text` only refers to another place, as "See the design" does.
fn points_elsewhere(text: &str) -> bool {
    let words = spaced(text);
    [" see ", " they are kept in ", " 详 见 ", " 见 ", " см "].iter().any(|w| words.starts_with(w))
        || words.ends_with(" を 参 照 ")
}

/// The statements of `node` and of everything below it.
pub(super) fn of_node(node: &Node, topic: Topic) -> Vec<Statement> {
    let text = node.line.text.as_str();
    if node.line.is_struck {
        return Vec::new();
    }
    if node.topic == Some(topic) && !node.is_item() {
        return of_section(node, topic);
    }
    let below = of_siblings(&node.children, topic);
    let is_scenario = label_key(text).starts_with("scenario") && text.contains(COLONS);
    let lead =
        text.split_once(COLONS).filter(|_| is_scenario).map_or(text, |(_, rest)| rest.trim());
    let only_scenarios = !below.is_empty() && below.iter().all(Statement::is_untitled_scenario);
    let is_titled = node.line.id.is_some() || is_scenario || (only_scenarios && below.len() == 1);
    let mut found = match &node.form {
        Form::Table(rows) => of_table(rows, topic),
        Form::Code { .. } if matches!(topic, Topic::Goals | Topic::NonGoals | Topic::Todos) => {
            below
        }
        Form::Code { language, lines } => of_code(language, lines),
        Form::Heading(_) if !is_titled => below,
        Form::Paragraph if below.is_empty() && node.line.id.is_none() => {
            let is_fragment = text.ends_with(COLONS) || (node.line.is_bold && word_count(text) < 4);
            if points_elsewhere(text) || is_fragment { Vec::new() } else { in_prose(text, topic) }
        }
        Form::Paragraph if !is_titled && topic != Topic::Goals && !qualifies_children(node) => {
            below
        }
        _ if below.is_empty() => vec![Statement::sentence(lead.trim_end_matches(COLONS))],
        _ if node.topic == Some(topic) && node.after_label().is_empty() => below,
        _ if only_scenarios && !lead.is_empty() => {
            let scenarios = below.into_iter().flat_map(|one| one.scenarios).collect();
            vec![Statement { scenarios, ..Statement::plain(lead.trim_end_matches(COLONS)) }]
        }
        _ => join_lead_in(lead, below),
    };
    if let ([only], Some(id)) = (&mut found[..], &node.line.id) {
        only.id = Some(id.clone());
    }
    found.retain(|one| has_content(&one.text));
    found
}

/// Whether a paragraph's children need its words: "For admins:" does, "Manual checks:" does not.
fn qualifies_children(node: &Node) -> bool {
    let text = &node.line.text;
    let is_list = node.children.iter().any(Node::is_item);
    let holds_table = node.children.iter().any(|child| matches!(child.form, Form::Table(_)));
    let names_checks = mentions(text, " test| check| verif| run | 测 试 | 验 证 | провер");
    let is_checklist = names_checks && !text.contains('/');
    node.topic.is_none()
        && !holds_table
        && !announces_list(text)
        && !is_checklist
        && (!is_list || text.chars().count() <= LONGEST_PREFIX)
}

fn has_content(text: &str) -> bool {
    !is_placeholder(text) && !["none", "na", "无", "нет"].contains(&label_key(text).as_str())
}

/// Combines a lead-in with the statements below it. Short fragments become one statement; otherwise
/// each gets the lead-in as a prefix, unless that is a statement of its own.
fn join_lead_in(lead: &str, mut below: Vec<Statement>) -> Vec<Statement> {
    let is_lead_in = lead.ends_with(COLONS);
    let prefix = lead.trim_end_matches([':', '：', '.', '。', ' ']);
    if prefix.is_empty() {
        return below;
    }
    let is_long = prefix.chars().count() > LONGEST_PREFIX;
    let is_sentence =
        !is_lead_in && (is_long || word_count(prefix) > 7 || lead.ends_with(['.', '。']));
    let are_fragments = below.iter().all(|one| word_count(&one.text) <= 4);
    let has_scenarios = below.iter().any(|one| !one.scenarios.is_empty());
    if !has_scenarios && (are_fragments || (is_long && is_lead_in)) {
        let parts: Vec<&str> = below
            .iter()
            .map(|one| one.text.trim_end_matches(['.', '。', ';', '；', ',']))
            .collect();
        return vec![Statement::plain(format!("{prefix}: {}", parts.join("; ")))];
    }
    if is_sentence || is_long {
        below.insert(0, Statement::sentence(lead.trim_end_matches(COLONS)));
    } else {
        below.iter_mut().for_each(|one| one.text = format!("{prefix}: {}", one.text));
    }
    below
}

/// The statements in running text: one, or several if it is a list in a sentence.
fn in_prose(text: &str, topic: Topic) -> Vec<Statement> {
    let whole = Statement::sentence(text);
    let mut parts = split_outside(text.trim_end_matches(['.', '。']), &[';', '；']);
    if let (Topic::NonGoals, [only]) = (topic, &parts[..]) {
        let items = split_outside(only, &[',', '，', '、']);
        let is_sentence = only.contains(". ") || only.contains(['。', '—']) || is_refusal(only);
        if !is_sentence && items.iter().all(|item| word_count(item) <= 6) {
            let bare = |item| ["and ", "or "].iter().find_map(|w| str::strip_prefix(item, w));
            parts = items.into_iter().map(|item| bare(item).unwrap_or(item)).collect();
        }
    }
    // After a colon, a dash or a full stop, a semicolon divides only that part of the text.
    let is_one_clause = split_outside(text, &['—', '。']).len() == 1
        && !text.contains(". ")
        && parts.first().is_some_and(|first| split_outside(first, &COLONS).len() == 1);
    let is_list =
        parts.len() > 1 && is_one_clause && topic != Topic::Goals && whole.scenarios.is_empty();
    let mut found =
        if is_list { parts.into_iter().map(Statement::plain).collect() } else { vec![whole] };
    found.retain(|one| has_content(&one.text));
    found
}

/// Whether `text` opens by saying that something is not done.
pub(super) fn is_refusal(text: &str) -> bool {
    let words = spaced(text);
    [" no ", " not ", " do not ", " don t ", " does not ", " we will not ", " 不 ", " не ", " без "]
        .iter()
        .any(|opening| words.starts_with(opening))
}

fn of_code(language: &str, lines: &[String]) -> Vec<Statement> {
    if matches!(language, "gherkin" | "" | "text") {
        let scenarios = scenario::in_gherkin(lines);
        if !scenarios.is_empty() {
            return scenarios.into_iter().map(Statement::from_scenario).collect();
        }
    }
    let statement = |command: code::Command| match command.remark {
        Some(remark) => format!("`{}` ({remark})", command.line),
        None => format!("`{}` succeeds", command.line),
    };
    code::commands(language, lines).into_iter().map(statement).map(Statement::plain).collect()
}

fn of_table(rows: &[Vec<Line>], topic: Topic) -> Vec<Statement> {
    const IGNORED_COLUMNS: &str = "id no ac status done priority owner 编号 序号 状态 статус";
    let Some((header, rows)) = rows.split_first() else { return Vec::new() };
    let is_out = |cell: &Line| Topic::of_label(&cell.text) == Some(Topic::NonGoals);
    let only_column = header.iter().position(|cell| match topic {
        Topic::NonGoals => is_out(cell),
        Topic::Todos => ["task", "todo", "任务", "задача"].contains(&&*label_key(&cell.text)),
        _ => false,
    });
    let keys: Vec<String> = header.iter().map(|cell| label_key(&cell.text)).collect();
    let statement = |row: &Vec<Line>| {
        let is_content = |(key, cell): &(&String, &Line)| {
            !is_among(IGNORED_COLUMNS, key) && cell.text.contains(char::is_alphabetic)
        };
        let cells = keys.iter().zip(row).skip(only_column.unwrap_or(0));
        let cells = cells.take(if only_column.is_some() { 1 } else { usize::MAX });
        let cells: Vec<(&String, &Line)> = cells.filter(is_content).collect();
        let ((_, first), rest) = cells.split_first().filter(|((_, first), _)| !first.is_struck)?;
        let step =
            |(key, cell): &(&String, &Line)| scenario::as_step(&format!("{key} {}", cell.text));
        let steps: Vec<String> = cells.iter().filter_map(step).collect();
        let rest: Vec<&str> = rest.iter().map(|(_, cell)| cell.text.as_str()).collect();
        let statement = if steps.iter().any(|step| step.starts_with("Then")) {
            let title = (steps.len() < cells.len()).then(|| first.text.clone());
            Statement::from_scenario(PrdScenario { title, steps })
        } else if rest.is_empty() || topic == Topic::NonGoals {
            Statement::sentence(&first.text)
        } else {
            Statement::sentence(&format!("{}: {}", first.text, rest.join(" — ")))
        };
        Some(Statement { id: row.first().and_then(|cell| cell.id.clone()), ..statement })
    };
    rows.iter().filter_map(statement).collect()
}
