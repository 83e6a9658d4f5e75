//! `cargo xtask demo`. Every command really runs, and the demo fails if one ends unexpectedly.

use anstream::println;
use anyhow::{Context, Result, ensure};
use owo_colors::OwoColorize;
use serde_json::Value;

use crate::scratch::Scratch;

const MANIFEST: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";
const PLAN: &str = ".cursor/plans/account_lockout.plan.md";
const FEATURE: &str = "account-lockout";
const TASK: &str = "AUTH-0001";
const CODE: &str = "src/lib.rs";
const TESTS: &str = "tests/account_lockout.rs";

const HALF: &str = "\
#[derive(Default)]
pub struct Account {
    failures: u32,
}

impl Account {
    pub fn log_in(&mut self, password_is_right: bool) {
        self.failures += u32::from(!password_is_right);
    }

    pub fn is_locked(&self) -> bool {
        self.failures >= 5
    }
}
";

const RESET: &str = "
        if password_is_right && !self.is_locked() {
            self.failures = 0;
        }";

/// True whether or not the account is locked.
const WEAK: &str = "u8::from(account.is_locked()) <= 1";

const REMARK: &str = "// REVIEW: this overflows after enough failures, use saturating_add";

pub(crate) fn run() -> Result<()> {
    let demo = Demo(Scratch::new()?);
    let shop = &demo.0;
    shop.write("Cargo.toml", MANIFEST)?;
    shop.write(".gitignore", "/target\nCargo.lock\n")?;
    shop.write(CODE, "")?;
    shop.run(&["git", "init", "-q"])?;
    shop.commit("Start the shop")?;

    chapter("A throwaway repository gets the gate.");
    demo.works(&["accord", "init"])?;
    shop.commit("Add accord")?;

    plan(&demo)?;
    build_half(&demo)?;
    build_the_rest(&demo)?;
    review(&demo)?;

    chapter("Now git takes it.");
    shop.run(&["git", "switch", "-q", "main"])?;
    demo.works(&["git", "merge", "--no-stat", FEATURE])?;
    demo.works(&["git", "log", "--oneline"])
}

fn plan(demo: &Demo) -> Result<()> {
    chapter("You plan a feature in Cursor. The plan becomes a spec, and the spec failing tests.");
    demo.0.run(&["git", "switch", "-q", "-c", FEATURE])?;
    demo.0.write(PLAN, include_str!("../demo/account_lockout.plan.md"))?;
    demo.excerpt(PLAN, "## Acceptance", 4)?;
    demo.works(&["accord", "import", PLAN, "--task", TASK])?;
    demo.works(&["accord", "spec", "approve", FEATURE])?;
    demo.works(&["accord", "spec", "stubs", FEATURE])?;
    demo.excerpt(TESTS, "fn ac_002", 5)?;
    demo.0.commit("Describe account lockout")
}

fn build_half(demo: &Demo) -> Result<()> {
    chapter("An agent builds half of it, ticks every box, and says \"done\".");
    let shop = &demo.0;
    shop.write(CODE, HALF)?;
    demo.write_test("AC-001", "[false; 5]", "account.is_locked()")?;
    for id in ["AC-001", "AC-002"] {
        shop.run(&["accord", "spec", "set", FEATURE, id, "implemented"])?;
    }
    for wish in demo.ids(&["accord", "expect", "show", TASK], "wishes")? {
        shop.run(&["accord", "expect", "set", TASK, &wish, "met", "--reason", "all tests pass"])?;
    }
    shop.commit("Lock accounts")?;
    demo.merge_is_refused("test-hollow")
}

fn build_the_rest(demo: &Demo) -> Result<()> {
    chapter("The agent goes back and does the work.");
    let counting = "u32::from(!password_is_right);";
    demo.replace(CODE, counting, &[counting, RESET].concat())?;
    demo.write_test("AC-002", "[false, false, false, false, true, false]", WEAK)?;

    chapter("Its new test passes, but would pass on wrong code too. accord shows which.");
    let is_refused = demo.works(&["accord", "prove", FEATURE]).is_err();
    ensure!(is_refused && demo.gate_says("weak-test")?, "the test should have been too weak");

    chapter("The agent makes the test check what the criterion says.");
    demo.replace(TESTS, WEAK, "!account.is_locked()")?;
    demo.works(&["accord", "prove", FEATURE])?;
    demo.0.commit("Reset the count on a good login")
}

fn review(demo: &Demo) -> Result<()> {
    chapter("You read the code and leave a comment in it. That stops the merge too.");
    let counting = "self.failures += u32::from(!password_is_right);";
    demo.replace(CODE, counting, &format!("{REMARK}\n        {counting}"))?;
    demo.0.commit("Review the lockout")?;
    demo.merge_is_refused("review-marker")?;

    chapter("The comment goes on record, is dealt with, and leaves the code.");
    demo.works(&["accord", "review", "submit"])?;
    let fixed = "self.failures = self.failures.saturating_add(u32::from(!password_is_right));";
    demo.replace(CODE, counting, fixed)?;
    for id in demo.ids(&["accord", "review", "scan"], "items")? {
        demo.works(&["accord", "review", "resolve", &id, "--reason", "The count saturates"])?;
    }
    demo.works(&["accord", "review", "strip"])?;
    ensure!(!demo.0.read(CODE)?.contains(REMARK), "the comment should be gone");
    demo.works(&["accord", "prove", FEATURE])?;
    demo.0.commit("Keep the count from overflowing")
}

fn chapter(title: &str) {
    println!("\n{}", format_args!("# {title}").blue().bold());
}

struct Demo(Scratch);

impl Demo {
    fn works(&self, words: &[&str]) -> Result<()> {
        let quote = |word: &&str| {
            if word.contains(' ') { format!("\"{word}\"") } else { (*word).to_owned() }
        };
        println!(
            "{}",
            format_args!("$ {}", words.iter().map(quote).collect::<Vec<_>>().join(" ")).bold()
        );
        ensure!(self.0.command(words).status()?.success(), "{words:?} should have worked");
        Ok(())
    }

    /// Tries the merge on main, which must stay where it is, and goes back to the feature.
    fn merge_is_refused(&self, code: &str) -> Result<()> {
        let main = || self.0.run(&["git", "rev-parse", "main"]);
        let before = main()?;
        self.works(&["git", "switch", "-q", "main"])?;
        let refused = self.works(&["git", "merge", FEATURE]).is_err();
        ensure!(refused && main()? == before, "the merge should have been refused");
        self.0.run(&["git", "switch", "-q", FEATURE])?;
        ensure!(self.gate_says(code)?, "the cause should be {code}");
        Ok(())
    }

    fn gate_says(&self, code: &str) -> Result<bool> {
        let report = self.0.output(&["accord", "gate"])?.stdout;
        Ok(String::from_utf8_lossy(&report).contains(code))
    }

    /// Prints `count` lines of a file, from the one that opens with `start`.
    fn excerpt(&self, path: &str, start: &str, count: usize) -> Result<()> {
        let text = self.0.read(path)?;
        ensure!(text.contains(start), "{path} should have `{start}`");
        println!("{}", format_args!("In {path}:").bold());
        for line in text.lines().skip_while(|line| !line.starts_with(start)).take(count) {
            println!("    {line}");
        }
        Ok(())
    }

    /// The IDs in one list of a command's JSON.
    fn ids(&self, words: &[&str], list: &str) -> Result<Vec<String>> {
        let data: Value =
            serde_json::from_str(&self.0.run(&[words, &["--format", "json"]].concat())?)?;
        let entries = data[list].as_array().with_context(|| format!("{words:?} has no {list}"))?;
        entries.iter().map(|entry| Ok(entry["id"].as_str().context("no ID")?.to_owned())).collect()
    }

    fn replace(&self, path: &str, old: &str, new: &str) -> Result<()> {
        let text = self.0.read(path)?;
        ensure!(text.contains(old), "{path} should have `{old}`");
        self.0.write(path, text.replacen(old, new, 1))
    }

    /// Fills in the stub of the criterion `id`.
    fn write_test(&self, id: &str, logins: &str, outcome: &str) -> Result<()> {
        let body = format!(
            "let mut account = shop::Account::default();
    {logins}.into_iter().for_each(|right| account.log_in(right));
    assert!({outcome});"
        );
        self.replace(TESTS, &format!("todo!(\"{id} has no test yet\");"), &body)
    }
}
