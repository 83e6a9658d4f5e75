//! `accord expect add | set | override | sync | show`.

mod safety;
mod sync;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, WISHES};

const ENGLISH: [(&str, &str); 6] = [
    ("## Ожидания", "## Expectations"),
    ("Что хочу проверить", "What I want to verify"),
    ("Как проверить", "How to verify"),
    ("Связанный AC из PRD", "Related AC from PRD"),
    ("История статусов", "Status history"),
    ("Текущий статус", "Current status"),
];

/// A file as a person writes it, with the wishes `lock` and `reset` in these statuses.
pub(super) fn wishes_file(schema: u8, lock: &str, reset: &str) -> String {
    let extra = match schema {
        1 => "",
        4 => "  - evidence_type: empirical\n  - customer_derived: false\n",
        _ => "  - evidence_type: empirical\n",
    };
    let wish = |number, id, status| {
        format!(
            "- **{number}. The {id} works.**\n  - wish_id: {id}\n  - Что хочу проверить: The {id}.\n  \
             - Как проверить (success criterion): Try it.\n  - Связанный AC из PRD: —\n{extra}  \
             - #### История статусов\n    - 2026-09-01 / 10:00 · /dr-qa · pending → {status} · reason: seen\n  \
             - #### Текущий статус\n    - {status}\n\n"
        )
    };
    format!(
        "---\ntask_id: AUTH-0001\nartifact: expectations\nschema_version: {schema}\n\
         captured_at: 2026-09-01\ncaptured_by: /dr-init\nstatus: amended  # by hand\n---\n\n\
         ## Ожидания\n\n{}{}## Append-log (operator amendments)\n\nA  note,   oddly spaced.  \n",
        wish(1, "lock", lock),
        wish(2, "reset", reset),
    )
}

fn in_english(text: &str) -> String {
    ENGLISH.iter().fold(text.to_owned(), |text, (russian, english)| text.replace(russian, english))
}

fn with_wishes(text: impl AsRef<[u8]>) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(WISHES, text);
    repo
}

#[track_caller]
fn show(repo: &Sandbox) -> Value {
    repo.accord("expect show AUTH-0001 --format json").ok().json()
}

#[track_caller]
fn last_history_line(repo: &Sandbox, wish: usize) -> String {
    let shown = show(repo);
    shown["wishes"][wish]["history"].as_array().unwrap().last().unwrap().as_str().unwrap().into()
}

/// The lines of `old` that `new` does not have in the same order, byte for byte.
fn lost_lines<'a>(old: &'a str, new: &str) -> Vec<&'a str> {
    let mut rest = new.split_inclusive('\n');
    let is_lost = |line: &&str| {
        let mut ahead = rest.clone();
        let kept = ahead.any(|other| other == *line);
        if kept {
            rest = ahead;
        }
        !kept
    };
    old.split_inclusive('\n').filter(is_lost).collect()
}

#[test]
fn add_appends_a_pending_wish_and_marks_the_file_amended() {
    let repo = Sandbox::repo();
    repo.start_feature("lockout");
    let before = repo.read(WISHES);
    repo.accord("expect add auth-0001 'Quick logins' --verify 'Under 50 ms' --evidence-type measurement --link ac-1")
        .ok()
        .says("accord prove AUTH-0001");
    let after = repo.read(WISHES);
    assert_eq!(lost_lines(&before, &after), ["status: canonical\n"]);
    assert!(after.contains("status: amended\n") && after.contains("schema_version: 2\n"));
    assert!(after.find("- **2. Quick logins**").unwrap() < after.find("## Append-log").unwrap());
    let wish = &show(&repo)["wishes"][1];
    let fields = ["id", "verify", "status", "evidence_type", "links"].map(|key| &wish[key]);
    let wanted = json!(["quick-logins", "Under 50 ms", "pending", "measurement", ["AC-001"]]);
    assert_eq!(json!(fields), wanted);
}

#[test]
fn add_starts_the_file_in_the_language_of_the_setting() {
    for (setting, heading) in [("labels = 'ru'", "## Ожидания\n"), ("", "## Expectations\n")]
    {
        let repo = Sandbox::repo();
        repo.write("accord.toml", format!("[tasks]\n{setting}\n"));
        repo.accord("new Typo --task AUTH-0001 --level L1").ok();
        repo.accord("expect set AUTH-0001 any met --reason seen").exits(2).says("expect add");
        repo.accord("expect add AUTH-0001 'No typo'").ok();
        assert!(repo.read(WISHES).contains(heading));
        assert_eq!(repo.accord("expect check --task AUTH-0001").ok().stderr, "");
    }
}

#[test]
fn add_never_reuses_an_id() {
    let repo = with_wishes(wishes_file(2, "met", "deleted"));
    repo.accord("expect add AUTH-0001 Reset").ok().says("`reset-2`");
    repo.accord("expect add AUTH-0001 'Выход из системы'").ok().says("`vykhod-iz-sistemy`");
    repo.accord("expect add AUTH-0001 Other --id LOCK").exits(1).says("already a wish");
}

#[test]
fn the_placeholder_wish_gives_way_only_while_it_holds_nothing() {
    let ids_after = |prepare: &dyn Fn(&Sandbox)| {
        let repo = Sandbox::repo();
        repo.accord("new Lockout --task AUTH-0001 --level L2").ok();
        prepare(&repo);
        repo.accord("expect add AUTH-0001 Real").ok();
        show(&repo)["wishes"].as_array().unwrap().len()
    };
    assert_eq!(ids_after(&|_| ()), 1);
    let judge = |repo: &Sandbox| {
        let id = show(repo)["wishes"][0]["id"].clone();
        repo.accord(&format!("expect set AUTH-0001 {id} missed --reason 'it never locks'")).ok();
    };
    assert_eq!(ids_after(&judge), 2);
    let annotate = |repo: &Sandbox| {
        repo.edit(WISHES, "  - evidence_type", "  - Ask support first.\n  - evidence_type");
    };
    assert_eq!(ids_after(&annotate), 2);
    let reword = |repo: &Sandbox| {
        repo.edit(WISHES, "what you would see once it is so", "ask support what they saw");
    };
    assert_eq!(ids_after(&reword), 2);
}

#[test]
fn set_appends_a_dated_line_with_the_reason_and_the_phase() {
    let repo = with_wishes(wishes_file(2, "missed", "pending"));
    repo.accord("expect set AUTH-0001 LOCK met --reason 'it locks' --phase 2 --stage /dr-qa")
        .ok()
        .says("from missed to met");
    let line = last_history_line(&repo, 0);
    let (time, rest) = line.split_once(" UTC").unwrap();
    let shape: String = time.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    assert_eq!(shape, "0000-00-00T00:00:00Z / 00:00");
    assert_eq!(rest, " · /dr-qa · missed → met · reason: it locks (phase 2)");
    repo.accord("expect set AUTH-0001 reset pending --reason later").ok();
    assert!(last_history_line(&repo, 1).ends_with("accord · pending → pending · reason: later"));
}

#[test]
fn set_fixes_a_status_that_was_flipped_by_hand() {
    let repo = with_wishes(wishes_file(2, "missed", "met").replace("    - missed", "    - met"));
    repo.accord("expect check --verify AUTH-0001").exits(1).says("history ends in missed");
    repo.accord("expect set AUTH-0001 lock met --reason 'it locks'").ok();
    assert!(last_history_line(&repo, 0).contains("missed → met"));
    repo.accord("expect check --verify AUTH-0001").ok();
}

#[test]
fn set_keeps_a_comment_beside_the_status() {
    let repo =
        with_wishes(wishes_file(2, "missed", "met").replace("- missed", "- missed <!-- on CI -->"));
    repo.accord("expect set AUTH-0001 lock met --reason 'it locks'").ok();
    assert!(repo.read(WISHES).contains("    - met <!-- on CI -->\n"));
}

#[test]
fn every_schema_and_layout_takes_every_edit_and_keeps_its_text() {
    let layouts: [fn(&str) -> String; 5] = [
        str::to_owned,
        in_english,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace("- **", "* **").replace("  - ", "  * "),
        |text| text.replace("\n    - ", "\n\t\t- ").replace("\n  - ", "\n\t- "),
    ];
    let repo = Sandbox::repo();
    for (schema, layout) in (1..=4).flat_map(|schema| layouts.map(|layout| (schema, layout))) {
        let before = layout(&wishes_file(schema, "partial", "n-a"));
        repo.write(WISHES, &before);
        repo.accord("expect add AUTH-0001 Third").ok();
        repo.accord("expect override AUTH-0001 lock --reason 'enough for a start'").ok();
        assert_eq!(lost_lines(&before, &repo.read(WISHES)), [""; 0]);
        repo.accord("expect set AUTH-0001 reset met --reason seen").ok();
        let after = repo.read(WISHES);
        assert!(
            matches!(lost_lines(&before, &after)[..], [status] if status.trim().ends_with(" n-a"))
        );
        let crlf = if before.contains('\r') { after.matches('\n').count() } else { 0 };
        assert_eq!(after.matches("\r\n").count(), crlf);
        assert_eq!(after.contains("Текущий"), before.contains("Текущий"));
        assert_eq!(after.contains("Current"), before.contains("Current"));
        repo.accord("expect check --verify AUTH-0001")
            .ok()
            .says("CONDITIONAL_PASS")
            .never_says("ADVISORY");
    }
}

#[test]
fn an_override_turns_blocked_into_conditional_pass() {
    let repo = with_wishes(wishes_file(2, "missed", "partial"));
    assert_eq!(show(&repo)["focus"], json!(["lock", "reset"]));
    repo.accord("expect show AUTH-0001").ok().says("BLOCKED").says("expect set AUTH-0001 lock met");
    repo.accord("expect override AUTH-0001 lock --reason 'ships next month'").ok();
    assert_eq!(show(&repo)["focus"], json!(["reset"]));
    repo.gate("").refuses("expectations-blocked");
    repo.accord("expect override AUTH-0001 reset --reason 'хватит и так'").ok();
    assert_eq!(show(&repo)["verdict"], "CONDITIONAL_PASS");
    repo.gate("").passes("CONDITIONAL_PASS");
    assert!(last_history_line(&repo, 0).contains("by the operator: ships next month"));
}

#[test]
fn an_agents_override_counts_only_with_a_listed_follow_up() {
    let repo = with_wishes(wishes_file(2, "missed", "met"));
    let by_agent = "expect override AUTH-0001 lock --reason 'the vendor is late' --by agent";
    repo.accord(by_agent).exits(2).says("--class");
    let by_agent = format!("{by_agent} --class external-blocker --artifact");
    repo.accord(&format!("{by_agent} AUTH-0001")).exits(2).says("its own follow-up");
    repo.accord(&format!("{by_agent} AUTH-0002")).ok().says("does not count");
    repo.accord("expect check --verify AUTH-0001").exits(1).says("AUTH-0002 is not listed");
    repo.write("datarim/backlog.md", "- AUTH-0002 · pending · P2 · L2 · Lock\n").commit("List it");
    repo.accord(&format!("{by_agent} AUTH-0002")).ok().never_says("does not count");
    repo.accord("expect check --verify AUTH-0001").ok().says("CONDITIONAL_PASS");
}

#[test]
fn a_replaced_override_stays_whole_in_the_history() {
    let fields = "id: lock\n  - override: the vendor is late\n  - override_by: agent\n  \
                  - override_class: external-blocker\n  - override_artifact: AUTH-0002\n";
    let repo = with_wishes(wishes_file(2, "missed", "met").replace("id: lock\n", fields));
    repo.accord("expect override AUTH-0001 lock --reason 'we can do without'").ok();
    assert_eq!(show(&repo)["wishes"][0]["override"], "we can do without");
    let earlier = "in place of: the vendor is late, agent, external-blocker, AUTH-0002";
    assert!(last_history_line(&repo, 0).contains(earlier));
}

#[test]
fn set_warns_when_an_earlier_override_excuses_a_new_failure() {
    let repo = with_wishes(wishes_file(2, "partial", "met"));
    repo.accord("expect override AUTH-0001 lock --reason 'enough for a start'").ok();
    repo.accord("expect set AUTH-0001 lock met --reason done").ok().never_says("warning");
    repo.accord("expect set AUTH-0001 lock missed --reason broke").ok().says("enough for a start");
    repo.accord("expect set AUTH-0001 reset missed --reason broke").ok().never_says("warning");
}

#[test]
fn show_works_from_a_subfolder_and_before_the_first_commit() {
    let repo = Sandbox::empty();
    repo.git("init -q").ok();
    repo.write(WISHES, wishes_file(2, "met", "pending")).write("src/deep/x", "");
    repo.accord("-C src/deep expect show AUTH-0001").ok().says("PASS").says("The reset works.");
    repo.edit(WISHES, "    - met", "    - maybe");
    repo.accord("expect show AUTH-0001").says("MALFORMED").says("expectations.md:21");
}
