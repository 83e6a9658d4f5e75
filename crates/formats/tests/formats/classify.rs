//! Guessing the class of a review remark.

use accord_formats::review::{Class, guess};
use proptest::prelude::*;

use crate::random::seeded;

/// Model-written and model-labelled; a class and a remark on each line.
const UNSEEN: &str = include_str!("remarks.tsv");

fn unseen() -> impl Iterator<Item = (Class, &'static str)> {
    let rows = UNSEEN.lines().map(|line| line.split_once('\t').unwrap());
    rows.map(|(class, text)| (class.parse().unwrap(), text))
}

fn assert_floor(group: &str, percent: usize, belongs: impl Fn(Class, &str) -> bool) {
    let (right, wrong): (Vec<_>, Vec<_>) = unseen()
        .filter(|(class, text)| belongs(*class, text))
        .partition(|(class, text)| guess(text) == *class);
    let all = right.len() + wrong.len();
    println!("{group}: {} of {all}", right.len());
    assert!(all > 0 && right.len() * 100 >= all * percent, "{group}: missed {wrong:#?}");
}

#[test]
fn most_unseen_remarks_of_each_language_and_class_are_guessed_right() {
    assert_floor("English", 75, |_, text| text.is_ascii());
    assert_floor("Russian", 75, |_, text| !text.is_ascii());
    for wanted in [Class::Fix, Class::Spec, Class::Question, Class::Rule, Class::Suggestion] {
        assert_floor(wanted.as_str(), 60, |class, _| class == wanted);
    }
}

#[test]
fn the_unseen_remarks_are_not_trained_on() {
    let examples = include_str!("../../src/review/classify/examples.txt");
    for (_, text) in unseen() {
        assert!(!examples.contains(text), "{text}");
    }
}

#[test]
fn a_remark_with_nothing_to_go_by_is_a_fix() {
    for text in ["", "  ", "…", "数据库"] {
        assert_eq!(guess(text), Class::Fix, "{text:?}");
    }
}

#[test]
fn letter_case_and_typography_do_not_matter() {
    for (class, plain, typed) in [
        (Class::Suggestion, "i'd inline it", "I’D  INLINE\u{a0}IT"),
        (Class::Question, "все еще не понял, зачем это", "Всё ещё НЕ ПОНЯЛ, зачем это\r\n"),
    ] {
        assert_eq!((guess(plain), guess(typed)), (class, class), "{typed}");
    }
}

proptest! {
    #![proptest_config(seeded(1, 256))]

    #[test]
    fn any_text_has_a_class_that_indentation_does_not_change(
        text in "(?s)(.|[a-zа-яİ]{1,6}|[ ,.?'^*—-]|why |не ){0,40}",
    ) {
        let text = format!("x{text}");
        prop_assert_eq!(guess(&text), guess(&format!(" \t{text}")));
    }
}
