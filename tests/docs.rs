//! Files that are generated from the binary, so that they cannot drift: two pages of `docs/`, and
//! all of `schemas/`. `UPDATE_DOCS=1` rewrites them.

use std::fmt::Write;
use std::path::Path;

use crate::sandbox::Sandbox;

#[track_caller]
fn assert_fresh(name: &str, wanted: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, wanted).unwrap();
    }
    let found = std::fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    assert!(found == wanted, "{name} is out of date; run `UPDATE_DOCS=1 cargo test docs::`");
}

#[test]
fn every_finding_code_is_documented() {
    let mut page = "# Findings\n\nEach finding has one of these codes. `accord explain CODE` prints the same text.\n".to_owned();
    let all = Sandbox::empty().accord("explain --format json").ok().json();
    for (severity, title) in [("error", "Errors"), ("warning", "Warnings"), ("note", "Notes")] {
        write!(page, "\n## {title}\n\n| Code | Meaning |\n| --- | --- |\n").unwrap();
        for code in
            all["codes"].as_array().unwrap().iter().filter(|code| code["severity"] == severity)
        {
            writeln!(
                page,
                "| `{}` | {} |",
                code["code"].as_str().unwrap(),
                code["explanation"].as_str().unwrap()
            )
            .unwrap();
        }
    }
    assert_fresh("docs/findings.md", &page);
}

#[test]
fn every_command_is_documented() {
    fn describe(sandbox: &Sandbox, command: &str, page: &mut String) {
        let help = sandbox.accord(&format!("{command} -h")).ok().stdout;
        let is_shown = |part: &&str| command.is_empty() || !part.starts_with("Global options:");
        let parts: Vec<&str> = help.split("\n\n").filter(is_shown).collect();
        // The top level has a heading for each group, where the others have "Commands".
        let sections = parts.iter().filter_map(|part| part.split_once(":\n"));
        let lists = sections.take_while(|(heading, _)| *heading != "Options");
        let lists = lists.filter(|(heading, _)| command.is_empty() || *heading == "Commands");
        let listed = lists.flat_map(|(_, list)| list.lines());
        let children: Vec<&str> = listed
            .filter_map(|line| line.split_whitespace().next())
            .filter(|name| *name != "help")
            .collect();
        if command.is_empty() || children.is_empty() {
            let text: Vec<String> =
                parts.join("\n\n").lines().map(|line| line.trim_end().to_owned()).collect();
            write!(page, "\n## accord{command}\n\n```text\n{}\n```\n", text.join("\n")).unwrap();
        }
        children.iter().for_each(|child| describe(sandbox, &format!("{command} {child}"), page));
    }
    let mut page = "# Commands\n\n`accord X`, `cargo accord X` and `cargo xtask X` are the same. All work from any subfolder.\nResults go to stdout and progress to stderr. With `--format json` the result is one object\nwith `\"schema\": 1`; a failure gives `error` with its `message`, `help`, `path` and `line`.\n".to_owned();
    describe(&Sandbox::empty(), "", &mut page);
    assert_fresh("docs/commands.md", &page);
}

#[test]
#[cfg(feature = "serve")]
fn every_schema_is_in_its_file() {
    let folder = Sandbox::empty();
    let list = folder.accord("explain --schema --format json").ok().json();
    let mut files = Vec::new();
    for names in list["schemas"].as_array().unwrap() {
        let name = names[0].as_str().unwrap();
        let schema = folder.accord(&format!("explain --schema {name}")).ok().stdout;
        assert_fresh(&format!("schemas/{name}.json"), &schema);
        files.push(format!("{name}.json"));
    }
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/schemas")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(files.contains(&name), "schemas/{name} is not generated; delete it");
    }
}
