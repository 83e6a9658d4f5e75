//! Reading expectations files.

use accord_formats::ProblemKind::{Advice, Malformed, Placeholder};
use accord_formats::expectations::{EvidenceType, Labels, WishStatus};
use accord_formats::{CriterionId, Text};

use crate::samples::{WISHES, assert_reports, messages, wishes, wishes_meaning, with};

const TYPE: &str = "  - evidence_type: empirical\n";
const MISSED: &str = "    - missed\n";
const SECOND: &str = "- **2. Reset";

fn with_fields(text: &str, fields: &str) -> String {
    let lines: String = fields.lines().map(|field| format!("  - {field}\n")).collect();
    with(text, TYPE, &format!("{TYPE}{lines}"))
}

#[test]
fn reads_each_part_of_a_wish() {
    let file = wishes(WISHES);
    assert_eq!(file.problems, []);
    let [first, second] = &file.wishes[..] else { panic!("{:?}", file.wishes) };
    assert_eq!((first.id.as_str(), &*first.title), ("lock", "Lock the account."));
    assert_eq!(first.criterion.as_deref(), Some("The sixth try fails."));
    assert_eq!(first.links, [CriterionId(1)]);
    assert_eq!(first.evidence_type, Some(EvidenceType::Empirical));
    assert_eq!((first.status, &WISHES[first.status_span.clone()]), (WishStatus::Missed, "missed"));
    assert_eq!((second.number, second.history[0].to), (2, Some(WishStatus::Met)));
}

#[test]
fn spelling_comments_and_examples_change_nothing() {
    for (old, new) in [
        ("task_id: AUTH-0001", "Task_ID: \"AUTH-0001\" # the task"),
        ("schema_version: 2", "schema_version: '2'  "),
        (SECOND, "* __7\\. Reset"),
        ("· reason: never locks", "·\n      reason: never\n      locks"),
        ("failures lock it", "failures\n    lock it"),
        ("wish_id: lock", "**Wish ID:** `lock`"),
        (MISSED, "    - **Missed** <!-- for now -->\n"),
        (TYPE, "<!-- a -->\n  - evidence_type: empirical\n  <!--\n\n  b\n  -->\n  - owner: me\n"),
        (TYPE, "  - evidence_type: empirical\n  <!--\n  - override: long enough reason\n  -->\n"),
        (SECOND, "```sh\n## not a heading\n```\n\n- **2. Reset"),
        (SECOND, "~~~~\n- **9. X**\n  - wish_id: x\n~~~\n~~~~\n\n- **2. Reset"),
        (SECOND, "## PRD append-merge\n\n- **2. Reset"),
        ("amendments)\n", "amendments)\n\n- wish: a note on `wish_id: lock`\n"),
        ("## Ожидания", "## Operator expectations"),
        ("## Ожидания", "## Wünsche <!-- datarim:expectations -->"),
    ] {
        let text = with(WISHES, old, new);
        let text =
            if new.contains("__7") { with(&text, "the count.**", "the count.__") } else { text };
        assert_eq!(wishes_meaning(&text), wishes_meaning(WISHES), "{new}");
    }
}

#[test]
fn every_label_set_is_read() {
    let russian = "Ожидания|Что хочу проверить|Как проверить (success criterion)|Связанный AC из PRD|История статусов|Текущий статус";
    for set in [
        "Expectations|What I want to verify|How to verify (success criterion)|Related AC from PRD|Status history|Current status",
        "Expectations|wish|success_criterion|linked_ac|status_history|current_status",
    ] {
        let pairs = russian.split('|').zip(set.split('|'));
        let text = pairs.fold(WISHES.to_owned(), |text, (old, new)| text.replace(old, new));
        assert_eq!(wishes_meaning(&text), wishes_meaning(WISHES), "{set}");
        assert_eq!(wishes(&text).labels, Labels::English);
    }
    assert_eq!(wishes(WISHES).labels, Labels::Russian);
}

#[test]
fn ambiguity_is_malformed() {
    for (old, new, words) in [
        ("AUTH-0001", "AUTH-0002", "differs from the file name"),
        ("AUTH-0001", "A-1", "does not match"),
        ("canonical\n---", "canonical", "never closed"),
        ("captured_by: /dr-init\n", "", "captured_by"),
        ("status: canonical", "status: canonical\nstatus: amended", "not valid YAML"),
        ("artifact: expectations", "artifact: plan", "artifact must be"),
        ("schema_version: 2", "schema_version: 5", "schema_version must be"),
        ("## Ожидания", "## Other", "missing required heading"),
        ("- **2. Reset the count.**", "- Reset the count.", "no wish header"),
        ("- **2. Reset the count.**\n", "", "twice"),
        ("wish_id: сброс", "wish_id: LOCK", "duplicate wish_id"),
        ("wish_id: lock", "wish_id: a|b", "not a slug"),
        ("  - wish_id: lock\n", "", "missing wish_id"),
        (TYPE, "", "missing evidence_type"),
        ("empirical", "hearsay", "evidence_type not in enum"),
        (TYPE, "  - evidence_type: empirical\n  - evidence_type: static\n", "twice"),
        (MISSED, "    - missed\n    - met\n", "two statuses"),
        ("    - met\n", "    - met\n      - missed\n", "two statuses"),
        (MISSED, "    - missed\n  - #### Текущий статус\n    - met\n", "two statuses"),
        (MISSED, "    - closed\n", "status not in enum"),
        (MISSED, "", "missing Текущий статус value"),
        ("статус\n    - missed", "статус: missed", "bullet below"),
        (MISSED, "    - met\n", "history ends in missed"),
        (MISSED, "<<<<<<< HEAD\n    - met\n=======\n    - missed\n>>>>>>> b\n", "conflict"),
        (" · reason: never locks", "", "malformed История статусов line"),
        (SECOND, "```\n- **2. Reset", "fence is never closed"),
        (SECOND, "<!--\n- **2. Reset", "comment is not closed"),
    ] {
        assert_reports(&wishes(&with(WISHES, old, new)).problems, Malformed, words, new);
    }
    let empty = WISHES.split("- **1").next().unwrap();
    assert_reports(&wishes(empty).problems, Malformed, "no items", "no wishes");
}

#[test]
fn a_nested_or_quoted_wish_cannot_hide() {
    let (before, second) = WISHES.split_at(WISHES.find(SECOND).unwrap());
    for prefix in ["  ", "    ", "      ", "          ", "> ", "  > ", "      > "] {
        let lines = second.lines().take(8).map(|line| format!("{prefix}{line}\n"));
        let file = wishes(&format!("{before}{}", lines.collect::<String>()));
        assert_reports(&file.problems, Malformed, "no wish header", prefix);
    }
}

#[test]
fn oddities_warn_and_keep_the_statuses() {
    for (old, new, kind, words) in [
        (SECOND, "## Append-log\n\n- **2. Reset", Advice, "outside the expectations section"),
        (SECOND, "<!--\n- **3. X**\n  - wish_id: x\n-->\n- **2. Reset", Advice, "hidden"),
        (MISSED, "    - missed\n    - override: a long enough reason\n", Advice, "too deep"),
        (MISSED, "    - override: a long enough reason\n    - missed\n", Advice, "too deep"),
        (MISSED, "    - missed\n      - override: a long enough reason\n", Advice, "too deep"),
        (TYPE, &TYPE.repeat(2), Advice, "repeats evidence_type"),
        (MISSED, &MISSED.repeat(2), Advice, "repeats its status"),
        ("pending → met", "met → pending", Advice, "history ends in pending"),
        ("2026-09-02 · pending → met · /dr-qa · reason: seen", "···reason:", Advice, "no date"),
        ("captured_at: 2026-09-01", "captured_at: 2026-13-45", Advice, "not a date"),
        ("status: canonical", "status: true", Advice, "neither canonical"),
        ("  - Что хочу проверить: A login resets it.\n", "", Advice, "what is wanted"),
        ("A login resets it.", "<what you want>", Placeholder, "never filled"),
        ("A login resets it.", "TODO(accord): say", Placeholder, "never filled"),
    ] {
        let file = wishes(&with(WISHES, old, new));
        assert_reports(&file.problems, kind, words, new);
        assert!(!file.is_malformed(), "{new}: {:?}", messages(&file.problems));
        let read: Vec<_> = file.wishes.iter().map(|w| (w.status, w.override_.is_some())).collect();
        assert_eq!(read, [(WishStatus::Missed, false), (WishStatus::Met, false)], "{new}");
    }
}

#[test]
fn a_wish_pasted_twice_under_one_header_is_one_wish() {
    let fields = &WISHES[WISHES.find("  - wish_id").unwrap()..WISHES.find(SECOND).unwrap()];
    let text = with(WISHES, fields, &fields.repeat(2));
    assert_reports(&wishes(&text).problems, Advice, "repeats Текущий статус", "a pasted copy");
    let edited = wishes(&crate::expectations_edits::meet(&text, "fixed"));
    assert_eq!((edited.is_malformed(), edited.wishes[0].status), (false, WishStatus::Met));
}

#[test]
fn an_override_is_its_whole_text() {
    for (fields, reason) in [
        ("  - override: waits\n    for the vendor\n", "waits for the vendor"),
        ("  - override: 123456789\r\n", "123456789"),
        ("  - override: short <!-- padded out to look long -->\n", "short"),
    ] {
        let text = with(WISHES, TYPE, &format!("{TYPE}{fields}  - override_by: operator\n"));
        let written = wishes(&text).wishes[0].override_.clone().unwrap();
        assert_eq!((&*written.reason, written.by.as_deref()), (reason, Some("operator")));
    }
}

#[test]
fn each_schema_asks_for_its_own_fields() {
    let customer = "customer_derived: true\nrequirement_id: req-0001\nsurface_class: ENABLING\n\
        visitor_visible: false\ndelivery_receipt: datarim/receipts/AUTH-0001-customer-delivery.yaml";
    let first = WISHES.split(SECOND).next().unwrap();
    let parse = |schema: u8, fields: &str| {
        wishes(&with(&with_fields(first, fields), "version: 2", &format!("version: {schema}")))
    };
    for (schema, fields, fault) in [
        (2, "verification_mode: sometimes", None),
        (3, "verification_mode: one-off", None),
        (3, "verification_mode: sometimes", Some("verification_mode not in enum")),
        (3, "verification_mode: reproducible", Some("verification-not-wired: lock")),
        (4, "", Some("missing customer_derived")),
        (4, "customer_derived: false", None),
        (4, "customer_derived: false\nrequirement_id: req-0001", Some("not customer_derived")),
        (4, "customer_derived: true", Some("missing delivery_receipt")),
        (4, customer, None),
        (4, &customer.replace("req-0001", "req-1"), Some("invalid requirement_id")),
        (4, &customer.replace("false", "true"), Some("invalid visitor_visible")),
    ] {
        match (parse(schema, fields).problems, fault) {
            (problems, Some(words)) => assert_reports(&problems, Malformed, words, fields),
            (problems, None) => assert_eq!(problems, [], "{fields}"),
        }
    }
    for typed in ["__tests__/a_b.js", "`__tests__/a_b.js`", "**tests**/a\\_b.js"] {
        let file =
            parse(3, &format!("verification_mode: reproducible\nevidence_artifact: {typed}"));
        assert_eq!(file.wishes[0].artifact.as_ref().unwrap().0, "__tests__/a_b.js");
    }
    assert_eq!(wishes(&with(&with(first, TYPE, ""), "version: 2", "version: 1")).problems, []);
    let live = with(&with(first, "sixth try", "curl call"), "version: 2", "version: 3");
    assert_reports(&wishes(&live).problems, Advice, "suggested-reproducible: lock", "curl");
}

#[test]
fn a_problem_has_its_line() {
    let text = format!("\u{feff}{}", with(WISHES, MISSED, "    - closed\n").replace('\n', "\r\n"));
    let at = wishes(&text).problems[0].span.start;
    assert_eq!(Text::from(text).line_number(at), 21);
}
