//! Edits to an expectations file.

use accord_formats::Text;
use accord_formats::expectations::edit::{NewOverride, append, set_override, set_status};
use accord_formats::expectations::{HistoryEntry, OverrideAuthor, OverrideClass, WishStatus};
use accord_formats::spec::edit::relink_field;

use crate::samples::{LAYOUTS, WISHES, wishes, wishes_meaning, with};

const NEW_WISH: &str = "- **3. New.**
  - wish_id: new
  - wish: More.
  - evidence_type: static
  - #### Status history
    - 2026-09-03 · append-merge · pending → pending · reason: asked
  - #### Current status
    - pending";

pub(crate) fn meet(source: &str, reason: &str) -> String {
    let at = "2026-09-03T08:00:00Z".parse::<jiff::Timestamp>().unwrap();
    let at = &at.to_zoned_datetime(jiff::tz::TimeZone::UTC);
    let from = WishStatus::Missed;
    let to = WishStatus::Met;
    let text = Text::from(source);
    let entry = HistoryEntry { at, stage: "qa", from, to, reason };
    text.spliced(set_status(&text, &wishes(source).wishes[0], &entry)).as_str().to_owned()
}

pub(crate) fn excuse(source: &str, reason: &str) -> String {
    let new = NewOverride { reason, by: OverrideAuthor::Operator, class: None, artifact: None };
    overridden(source, &new)
}

fn overridden(source: &str, new: &NewOverride<'_>) -> String {
    let text = Text::from(source);
    text.spliced(set_override(&text, &wishes(source).wishes[0], new)).as_str().to_owned()
}

fn add(source: &str) -> String {
    let text = Text::from(source);
    text.spliced(append(&text, &wishes(source), &[NEW_WISH.into()]).unwrap()).as_str().to_owned()
}

#[test]
fn set_and_override_change_only_their_bytes_in_any_layout() {
    let line = "2026-09-03T08:00:00Z / 08:00 UTC · qa · missed → met · reason: fixed";
    let met =
        with(&with(WISHES, "- missed", "- met"), "locks\n", &format!("locks\n    - {line}\n"));
    let fields = "id: lock\n  - override: agreed\n  - override_by: operator\n";
    let excused = with(WISHES, "id: lock\n", fields);
    // New lines take no blank lines or trailing blanks from their neighbours.
    for layout in [1, 2, 3, 4, 6, 7, 8].map(|index| LAYOUTS[index]) {
        assert_eq!(meet(&layout(WISHES), "fixed"), layout(&met));
        assert_eq!(excuse(&layout(WISHES), "agreed"), layout(&excused));
    }
}

#[test]
fn a_new_override_leaves_nothing_of_the_old() {
    let class = Some(OverrideClass::TimeDependent);
    let task = "AUTH-0002".parse().unwrap();
    let new =
        NewOverride { reason: "later", by: OverrideAuthor::Agent, class, artifact: Some(&task) };
    for layout in [1, 3, 4, 7].map(|index| LAYOUTS[index]) {
        let by_agent = overridden(&layout(WISHES), &new);
        let written = wishes(&by_agent).wishes[0].override_.clone().unwrap();
        assert_eq!(written.artifact.as_deref(), Some("AUTH-0002"));
        assert_eq!(excuse(&by_agent, "agreed"), excuse(&layout(WISHES), "agreed"));
    }
    let twice = with(WISHES, "id: lock\n", "id: lock\n  - override: old\n  - override: old\n");
    assert_eq!(wishes_meaning(&excuse(&twice, "new")), wishes_meaning(&excuse(WISHES, "new")));
}

#[test]
fn a_wish_is_added_after_the_last_in_any_layout() {
    let added = with(WISHES, "    - met\n", &format!("    - met\n\n{NEW_WISH}\n"));
    assert_eq!(add(WISHES), with(&added, "canonical", "amended"));
    for layout in LAYOUTS {
        assert_eq!(wishes_meaning(&add(&layout(WISHES))), wishes_meaning(&added));
    }
    for layout in [1, 2, 7, 8].map(|index| LAYOUTS[index]) {
        assert_eq!(add(&layout(WISHES)), layout(&add(WISHES)));
    }
}

#[test]
fn a_lone_placeholder_wish_gives_way() {
    let head = WISHES.split("- **1").next().unwrap();
    let stand_in = NEW_WISH.replace("New.", "TODO(accord)").replace("More.", "TODO(accord)");
    assert_eq!(add(&format!("{head}{stand_in}\n")), format!("{head}{NEW_WISH}\n"));
}

#[test]
fn an_edit_never_lands_in_a_comment() {
    let commented =
        ["id: lock", "never locks", "    - met"].iter().fold(WISHES.into(), |text: String, end| {
            with(&text, &format!("{end}\n"), &format!("{end} <!-- one\n      two -->\n"))
        });
    let edit_all = |text: &str| wishes_meaning(&add(&excuse(&meet(text, "fixed"), "agreed")));
    assert_eq!(edit_all(&commented), edit_all(WISHES));
}

#[test]
fn a_wrapped_proof_is_relinked_with_its_line_ends() {
    let citing = |file| {
        with(WISHES, "id: lock\n", &format!("id: lock\n  - proof: a.rs::x,\n    {file}::y\n"))
    };
    for layout in LAYOUTS {
        let before = layout(&citing("b.rs"));
        let after = layout(&citing("c.rs"));
        let text = Text::from(&*before);
        let wish = &wishes(&before).wishes[0];
        let span = wish.proof_span.as_ref().unwrap();
        let splice = relink_field(&text, span, &wish.proof, &wishes(&after).wishes[0].proof);
        assert_eq!(text.spliced(vec![splice.unwrap()]).as_str(), after);
    }
}
