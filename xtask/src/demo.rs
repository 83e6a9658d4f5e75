//! `cargo xtask demo`. Every command really runs, and the demo fails if one ends otherwise than told.

use anstream::println;
use anyhow::{Result, ensure};
use owo_colors::OwoColorize;

use crate::scratch::Scratch;

const MANIFEST: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";

const HALF: &str = "\
#[derive(Default)]
pub struct Account {
    failures: u32,
}

impl Account {
    pub fn log_in(&mut self, password_is_right: bool) {
        if !password_is_right {
            self.failures += 1;
        }
    }

    pub fn is_locked(&self) -> bool {
        self.failures >= 5
    }
}
";

const FIRST_TEST: &str = "\
#[test]
fn locks_on_fifth() {
    let mut account = shop::Account::default();
    (0..5).for_each(|_| account.log_in(false));
    assert!(account.is_locked());
}
";

const HOLLOW_TEST: &str = "
#[test]
fn good_login_resets() {
    assert!(true);
}
";

const SECOND_TEST: &str = "
#[test]
fn good_login_resets() {
    let mut account = shop::Account::default();
    [false, false, false, false, true, false].into_iter().for_each(|right| account.log_in(right));
    assert!(!account.is_locked());
}
";

pub(crate) fn run() -> Result<()> {
    let demo = Demo(Scratch::new()?);
    let shop = &demo.0;
    shop.write("Cargo.toml", MANIFEST)?;
    shop.write(".gitignore", "/target\nCargo.lock\n")?;
    shop.write("src/lib.rs", "")?;
    shop.run(&["git", "init", "-q"])?;
    shop.commit("Start the shop")?;

    chapter("A throwaway repository gets the gate.");
    demo.works(&["accord", "init"])?;
    shop.commit("Add accord")?;

    chapter("You write down what you want.");
    demo.works(&["git", "switch", "-q", "-c", "account-lockout"])?;
    let (first, second) =
        ("Five failed logins lock the account.", "A good login resets the count.");
    demo.works(&[
        "accord",
        "new",
        "Account lockout",
        "--task",
        "AUTH-0001",
        "--criterion",
        first,
        "--criterion",
        second,
    ])?;
    shop.commit("Describe account lockout")?;

    chapter("An agent builds half of it, writes `assert!(true)` for the rest, and says \"done\".");
    shop.write("src/lib.rs", HALF)?;
    shop.write("tests/lockout.rs", [FIRST_TEST, HOLLOW_TEST].concat())?;
    for (id, test) in [("AC-001", "locks_on_fifth"), ("AC-002", "good_login_resets")] {
        shop.run(&[
            "accord",
            "spec",
            "set",
            "account-lockout",
            id,
            "implemented",
            "--evidence",
            &format!("tests/lockout.rs::{test}"),
        ])?;
    }
    for wish in ["five-failed-logins-lock-the-account", "a-good-login-resets-the-count"] {
        shop.run(&[
            "accord",
            "expect",
            "set",
            "AUTH-0001",
            wish,
            "met",
            "--reason",
            "all tests pass",
        ])?;
    }
    shop.commit("Lock accounts")?;
    demo.works(&["git", "switch", "-q", "main"])?;
    demo.is_refused(&["git", "merge", "account-lockout"])?;

    chapter("The agent goes back and does the work.");
    demo.works(&["git", "switch", "-q", "account-lockout"])?;
    shop.write("src/lib.rs", HALF.replace("        }\n    }\n\n", "        } else if !self.is_locked() {\n            self.failures = 0;\n        }\n    }\n\n"))?;
    shop.write("tests/lockout.rs", [FIRST_TEST, SECOND_TEST].concat())?;
    demo.works(&["cargo", "test", "--quiet", "--test", "lockout"])?;
    shop.commit("Reset the count on a good login")?;
    demo.works(&["accord", "status", "--all"])?;

    chapter("Now git takes it.");
    demo.works(&["git", "switch", "-q", "main"])?;
    demo.works(&["git", "merge", "--no-stat", "account-lockout"])?;
    demo.works(&["git", "log", "--oneline"])
}

fn chapter(title: &str) {
    println!("\n{}", format_args!("# {title}").blue().bold());
}

struct Demo(Scratch);

impl Demo {
    fn show(&self, words: &[&str]) -> Result<bool> {
        let quote = |word: &&str| {
            if word.contains(' ') { format!("\"{word}\"") } else { (*word).to_owned() }
        };
        println!(
            "{}",
            format_args!("$ {}", words.iter().map(quote).collect::<Vec<_>>().join(" ")).bold()
        );
        Ok(self.0.command(words).status()?.success())
    }

    fn works(&self, words: &[&str]) -> Result<()> {
        ensure!(self.show(words)?, "{words:?} should have worked");
        Ok(())
    }

    fn is_refused(&self, words: &[&str]) -> Result<()> {
        let main = || self.0.run(&["git", "rev-parse", "main"]);
        let before = main()?;
        ensure!(!self.show(words)? && main()? == before, "{words:?} should have been refused");
        Ok(())
    }
}
