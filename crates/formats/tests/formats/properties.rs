//! Properties that hold for any input: parsers do not panic, and what is written reads back.

use accord_formats::config::Config;
use accord_formats::expectations::WishStatus;
use accord_formats::markdown::{escape_block, escape_cell, fenced};
use accord_formats::progress::ProgressKey;
use accord_formats::rename::{Links, replace};
use accord_formats::spec::{Evidence, edit, notes};
use accord_formats::{CriterionId, Text, one_line, parse_yaml, task, yaml_string};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};

use crate::expectations_edits::{excuse, meet};
use crate::random::seeded;
use crate::samples::*;

const MARKDOWN: &str = "a§b c§я§1§1.§ § §\n§\r\n§\t§    §- §*§**§_§___§`§``§```§~~~§\\§|§#§[§]§(§)§](§!§<§>§<b>§<br>§<!--§-->§&§&amp;§:§,§;§\"§'§---§=§·§\u{a0}§\u{feff}§AC-001§Scenario: §@§wish_id: §a@b.c§~§~~§$§:a:§[^§http://§www.";

fn soup(pieces: &'static str) -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        20 => select(pieces.split('§').collect::<Vec<_>>()).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

fn words() -> impl Strategy<Value = String> {
    soup(MARKDOWN).prop_filter("blank", |text| !one_line(text).is_empty())
}

fn mutated() -> impl Strategy<Value = String> {
    let cuts = prop::collection::vec((any::<Index>(), 0..30usize, soup(MARKDOWN)), 1..4);
    (select(vec![WISHES, SPEC, ""]), cuts).prop_map(|(sample, cuts)| {
        cuts.into_iter().fold(sample.to_owned(), |mut text, (at, length, new)| {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &new);
            text
        })
    })
}

fn layouts() -> impl Strategy<Value = Vec<fn(&str) -> String>> {
    subsequence(LAYOUTS.to_vec(), 0..5)
}

fn laid_out(text: &str, layouts: &[fn(&str) -> String]) -> String {
    layouts.iter().fold(text.to_owned(), |text, layout| layout(&text))
}

proptest! {
    #![proptest_config(seeded(1, 256))]

    #[test]
    fn a_rename_keeps_the_wishes_and_can_be_undone(source in mutated(), layouts in layouts()) {
        let source = laid_out(&source, &layouts);
        let renamed = |text: &Text, old: &str, new: &str| {
            text.spliced(replace(text, Links::Labels, &[(old.into(), new.into())]))
        };
        let new = renamed(&Text::from(&*source), "AUTH-0001", "SHOP-0077");
        let words = |text: &str| Vec::from_iter(wishes(text).wishes.into_iter().map(|it| (it.title, it.wish)));
        prop_assert_eq!(words(new.as_str()), words(&source));
        let back = renamed(&new, "SHOP-0077", "AUTH-0001");
        let old = Text::from(&*source);
        prop_assert_eq!(back.as_str(), old.as_str());
    }

    #[test]
    fn marking_work_as_done_changes_one_key(body in mutated(), layouts in layouts()) {
        let source = format!("---\nid: A-1\nstatus: pending\ntype: x\n---\n{body}");
        let old = Text::from(&*laid_out(&source, &layouts));
        let done = old.spliced(Vec::from_iter(ProgressKey::TASK.set(&old, true)));
        prop_assert!(ProgressKey::TASK.set(&done, true).is_none());
        let pairs = old.as_str().lines().zip(done.as_str().lines());
        let changed = Vec::from_iter(pairs.filter(|(old, new)| old != new).map(|(_, new)| new.trim()));
        prop_assert_eq!(changed, ["status: completed"]);
    }

    #[test]
    fn any_text_can_be_searched_for_ids(text in soup("a§A§c§C§ac§-§_§/§001§9§я§ §99999999999")) {
        prop_assert!(CriterionId::all_in_test(&text).count() <= text.len() / 4);
    }

    #[test]
    fn damaged_documents_give_problems_with_real_places(source in mutated()) {
        let text = Text::from(&*source);
        let file = wishes(&source);
        let spec = spec(&source);
        if !file.wishes.is_empty() {
            prop_assert!(meet(&source, "fixed").contains("fixed"));
            prop_assert!(excuse(&source, "agreed").contains("agreed"));
        }
        for row in &spec.criteria {
            text.spliced(edit::set_evidence(&text, row, &[]).into_iter().collect());
        }
        task::listed_tasks(&text);
        let others = [task::prose_problems(&text), task::Description::parse(&text).problems];
        for problem in [file.problems, spec.problems, others.concat()].concat() {
            prop_assert!(source.get(problem.span.clone()).is_some(), "{problem:?}");
        }
        prop_assert!(Config::parse(&text).err().is_none_or(|p| p.span.start <= source.len()));
    }

    #[test]
    fn an_assumption_is_written_once_and_changes_no_criterion(said in words(), damaged in mutated()) {
        let add = |text: &Text, said: &str| {
            let splice = notes::add_assumptions(text, &[format!("Why? {said}")]);
            text.spliced(splice.into_iter().collect())
        };
        notes::open_questions(&add(&damaged.into(), &said));
        let once = add(&add(&SPEC.into(), "first"), &said);
        prop_assert_eq!(once.as_str().matches("Why").count(), 2);
        prop_assert_eq!(add(&once, &said).as_str().len(), once.as_str().len());
        prop_assert_eq!(spec_meaning(once.as_str()), spec_meaning(SPEC));
    }

    #[test]
    fn layout_changes_no_meaning(layouts in layouts()) {
        prop_assert_eq!(wishes_meaning(&laid_out(WISHES, &layouts)), wishes_meaning(WISHES));
        prop_assert_eq!(spec_meaning(&laid_out(SPEC, &layouts)), spec_meaning(SPEC));
    }

    #[test]
    fn a_reason_reads_back_and_moves_no_other_line(layouts in layouts(), reason in words()) {
        let before = laid_out(WISHES, &layouts);
        let after = meet(&excuse(&before, &format!("x {reason}")), &reason);
        let file = wishes(&after);
        prop_assert!(!file.is_malformed(), "{:?}", file.problems);
        let wish = &file.wishes[0];
        prop_assert_eq!(wish.status, WishStatus::Met);
        prop_assert!(wish.history[1].text.ends_with(&one_line(&reason)));
        prop_assert_eq!(&wish.override_.as_ref().unwrap().reason, &one_line(&format!("x {reason}")));
        let is_old = |line: &&str| !line.contains("override") && !line.contains("08:00");
        let kept: String = after.split_inclusive('\n').filter(is_old).collect();
        let (head, tail) = before.rsplit_once("missed").unwrap();
        prop_assert_eq!(kept, format!("{head}met{tail}"));
    }

    #[test]
    fn text_stays_text(text in words()) {
        let line = one_line(&text);
        let read = spec(&with(&with(SPEC, "hard", &escape_cell(&text)), "No unlock e-mail.", &escape_block(&text)));
        prop_assert_eq!((&read.criteria[0].notes, &read.non_goals), (&line, &vec![line.clone()]));
        let quoted = format!("{}\n\n{SPEC}", fenced(&text, "text"));
        prop_assert_eq!(spec_meaning(&quoted), spec_meaning(SPEC));
        prop_assert_eq!(parse_yaml::<String>(&yaml_string(&text)).unwrap(), text);
    }

    #[test]
    fn text_stays_text_with_githubs_extensions(text in words()) {
        use pulldown_cmark::{Event, Options, Parser, Tag};
        let options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH | Options::ENABLE_TASKLISTS
            | Options::ENABLE_FOOTNOTES | Options::ENABLE_GFM | Options::ENABLE_TABLES;
        let item = format!("- {}", escape_block(&text));
        let is_text = |event: &Event<'_>| {
            use Event::*;
            matches!(event, Text(_) | Code(_) | End(_) | Start(Tag::List(_) | Tag::Item))
        };
        prop_assert!(Parser::new_ext(&item, options).all(|event| is_text(&event)), "{item}");
    }

    #[test]
    fn evidence_reads_back(seen in words()) {
        let seen = one_line(&format!("saw {seen}"));
        let list = [Evidence::Manual(seen.clone()), Evidence::Test { path: path("a.js"), name: seen }];
        let text = Text::from(SPEC);
        let splice = edit::set_evidence(&text, &spec(SPEC).criteria[1], &list).unwrap();
        let after = spec(text.spliced(vec![splice]).as_str());
        prop_assert_eq!(&after.problems, &[]);
        prop_assert_eq!(&after.criteria[1].evidence, &list);
    }
}
