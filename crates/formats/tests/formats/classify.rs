use accord_formats::review::{Class, guess};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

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
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_has_a_class_that_indentation_does_not_change(
        text in "(?s)(.|[a-zа-яİ]{1,6}|[ ,.?'^*—-]|why |не ){0,40}",
    ) {
        let text = format!("x{text}");
        prop_assert_eq!(guess(&text), guess(&format!(" \t{text}")));
    }
}
