//! Expectations files, and each edit to them.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/formats/tests/formats/samples.rs"]
mod samples;

use accord_formats::expectations::edit::{self, NewOverride};
use accord_formats::expectations::{
    Expectations, HistoryEntry, OverrideAuthor, WishStatus, budget,
};
use accord_formats::{Splice, Text, task};
use accord_fuzz::{assert_placed, attempt, document, from_windows, spans, start, words};
use samples::{LAYOUTS, WISHES, wishes, wishes_meaning, with};

const NEW_WISH: &str = "- **3. New.**
  - wish_id: an-added-wish
  - wish: More.
  - success criterion: It takes under 100 ms.
  - evidence_type: measurement
  - proof: check:speed, tests/a.rs::fast
  - budget: < 100 ms
  - #### Status history
    - 2026-09-03 · append-merge · pending → pending · reason: asked
  - #### Current status
    - pending";

libfuzzer_sys::fuzz_target!(init: start(seeds()), |input: &[u8]| attempt(input, check));

fn seeds() -> impl Iterator<Item = String> {
    let longer = with(WISHES, "## Append", &format!("{NEW_WISH}\n\n## Append"));
    LAYOUTS.iter().map(|layout| layout(WISHES)).chain([longer])
}

fn check(input: &[u8]) {
    let Some(text) = document(input) else { return };
    let file = wishes(text.as_str());
    assert_placed(&text, spans(&file.problems).chain(file.wishes.iter().map(|wish| &wish.id_span)));
    assert_placed(&text, spans(&task::Description::parse(&text).problems));
    task::listed_tasks(&text);
    let _ = budget::Budget::find_in(&words(&text));
    assert_eq!(wishes_meaning(text.as_str()), wishes_meaning(from_windows(&text).as_str()));
    if !file.is_malformed() {
        edits_read_back(&text, &file);
    }
}

fn edits_read_back(text: &Text, file: &Expectations) {
    let edited = |splices: Vec<Splice>| {
        assert_placed(text, splices.iter().map(|splice| &splice.span));
        wishes(text.spliced(splices).as_str())
    };
    let wish = &file.wishes[0];
    let reason = &words(text);

    let at = &jiff::Timestamp::UNIX_EPOCH.to_zoned_datetime(jiff::tz::TimeZone::UTC);
    let entry = HistoryEntry { at, stage: "qa", from: wish.status, to: WishStatus::Met, reason };
    let after = edited(edit::set_status(text, wish, &entry));
    assert!(!after.is_malformed(), "{:?}", after.problems);
    assert_eq!(after.wishes.len(), file.wishes.len());
    assert_eq!(after.wishes[0].status, WishStatus::Met);
    assert_eq!(after.wishes[0].history.len(), wish.history.len() + 1);

    let new = NewOverride { reason, by: OverrideAuthor::Operator, class: None, artifact: None };
    let after = edited(edit::set_override(text, wish, &new));
    assert!(!after.is_malformed(), "{:?}", after.problems);
    assert_eq!(after.wishes[0].override_.as_ref().map(|written| &written.reason), Some(reason));

    if !text.as_str().to_lowercase().contains("an-added-wish") {
        let after = edited(edit::append(text, file, &[NEW_WISH.into()]).unwrap());
        assert_eq!(after.wishes.last().map(|wish| wish.id.as_str()), Some("an-added-wish"));
    }
}
