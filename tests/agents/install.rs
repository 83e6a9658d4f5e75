//! `accord agents install`.

use serde_json::{Value, json};

use crate::sandbox::{ACCORD, Sandbox};

const SETTINGS: &str = ".claude/settings.json";
const CODEX: &str = ".codex/config.toml";

const THEIR_HOOKS: &str = r#"{
    "z": "café \u00e9",
    "hooks": {
        "Stop": [
            { "hooks": [{ "type": "command", "command": "make lint" }] }
        ]
    },
    "a": 1.50
}
"#;
const THEIR_SERVERS: &str =
    "{\n\t\"mcpServers\": {\n\t\t\"docs\": { \"command\": \"docs\" }\n\t}\n}";
const THEIR_TOML: &str =
    "# Ours\nmodel   = 'm' # why\n\n[mcp_servers.docs]\ncommand = \"docs\"\n\n# The end\n";

impl Sandbox {
    /// As on a machine where accord is not installed.
    pub(super) fn without_accord(&self) -> Self {
        let path = self.sh("printf %s \"$PATH\"").stdout;
        let folders = std::env::split_paths(&path).filter(|folder| !folder.join("accord").exists());
        self.with_env("PATH", std::env::join_paths(folders).unwrap())
    }

    fn settings(&self, path: &str) -> Value {
        serde_json::from_str(self.read(path).trim_start_matches('\u{feff}')).unwrap()
    }

    fn changes(&self) -> String {
        self.git("status --porcelain").ok().stdout
    }
}

#[test]
fn with_no_name_it_goes_by_the_signs() {
    let repo = Sandbox::repo();
    repo.write("AGENTS.md", "Be kind.\n").commit("Guide");
    repo.accord("agents install").exits(2).says("accord agents install claude|codex|cursor");
    repo.write("CLAUDE.md", "").write(".cursor/rules/a.mdc", "");
    let installed = repo.accord("agents install --format json").ok().json();
    assert_eq!(installed["agents"], json!(["claude", "cursor"]));
    assert_eq!(repo.settings(".cursor/hooks.json")["version"], 1);
    repo.accord("agents install Codex").ok().says("trust the hook in /hooks").says("--agents-md");
    assert_eq!(repo.read("AGENTS.md"), "Be kind.\n");
}

#[test]
fn twice_changes_nothing_and_uninstall_leaves_nothing() {
    let repo = Sandbox::repo();
    let install =
        || repo.accord("agents install claude codex cursor --agents-md --format json").ok().json();
    assert_eq!(install()["changed"], true);
    repo.commit("Install");
    assert_eq!((install()["changed"].clone(), repo.changes()), (json!(false), String::new()));
    repo.git("grep -e \"test's\" -e /target/ -e xtask").exits(1);

    repo.accord("agents uninstall cursor codex").ok();
    assert!(repo.exists("AGENTS.md") && repo.exists(SETTINGS) && !repo.exists(".cursor"));
    repo.accord("agents uninstall").ok();
    assert_eq!(repo.sh("ls -A").stdout, ".git\nREADME.md\n");
    repo.accord("agents uninstall").ok().says("Nothing");
}

#[test]
fn settings_are_merged_and_a_teammate_restores_them_to_the_byte() {
    for (bom, end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let repo = Sandbox::repo();
        let files = [
            (SETTINGS, THEIR_HOOKS),
            (".mcp.json", THEIR_SERVERS),
            (CODEX, THEIR_TOML),
            ("AGENTS.md", "# Us\n"),
        ]
        .map(|(path, text)| (path, format!("{bom}{}", text.replace('\n', end))));
        for (path, text) in &files {
            repo.write(path, text);
        }
        repo.accord("agents install --agents-md").ok();
        for (path, old) in &files {
            let new = repo.read(path);
            let mut lines = new.lines();
            assert!(old.lines().all(|old| lines.any(|new| new.starts_with(old))), "{new}");
            assert_eq!(new.matches('\n').count(), new.matches(end).count(), "{new:?}");
        }
        assert_eq!(repo.settings(SETTINGS)["hooks"]["Stop"][1]["hooks"][0]["type"], "command");
        assert!(repo.read(".mcp.json").contains("\n\t\t\t\"command\": \"sh\""));
        assert!(repo.read(CODEX).contains("env_vars = [\"ACCORD_RUN\"]"));

        repo.commit("Install");
        repo.git("clone -q . ../clone").ok();
        let clone = repo.sibling("clone");
        clone.accord("agents uninstall").ok();
        files.iter().for_each(|(path, text)| assert_eq!(&clone.read(path), text));
    }
}

#[test]
fn every_layout_of_json_keeps_its_values_and_comes_back() {
    let theirs = json!({ "hooks": [{ "command": "lint" }] });
    let contents = [
        json!({ "a": [], "b": { "hooks": 1 } }),
        json!({ "hooks": { "Start": [theirs] }, "z": "accord agents stop" }),
        json!({ "a": null, "hooks": { "Stop": [theirs, theirs], "Start": [] } }),
    ];
    let repo = Sandbox::repo();
    for content in &contents {
        for (indent, end, last) in [(" ", "\n", ""), ("\t", "\r\n", "\r\n"), ("    ", "\n", "\n\n")]
        {
            let text = format!("{content:#}").replace("  ", indent).replace('\n', end) + last;
            repo.write(SETTINGS, &text).accord("agents install").ok();
            let mut merged = repo.settings(SETTINGS);
            let ours = merged["hooks"]["Stop"].as_array_mut().unwrap().pop().unwrap();
            assert!(ours.to_string().contains("agents stop claude"));
            assert!(repo.read(SETTINGS).contains(&format!("{end}{}\"timeout\"", indent.repeat(6))));
            repo.sh("rm .git/accord/agent-settings.json && accord agents uninstall").ok();
            assert_eq!(repo.read(SETTINGS), text);
        }
    }
}

#[test]
fn odd_files_come_back_to_the_byte_where_they_were_installed() {
    let repo = Sandbox::repo();
    let json = [
        "",
        "{}",
        "{\n}\n",
        r#"{"a":[1,2],"b":{}}"#,
        r#"{"hooks":{"Stop":[]}}"#,
        r#"{"version":1}"#,
    ];
    let toml = [
        "",
        "a = 1",
        "mcp_servers = { docs = { command = 'd' } } # all\r\n",
        "mcp_servers.docs.command = 'd'\n",
        "[mcp_servers]\n",
        "# only\n",
    ];
    for (json, toml) in json.into_iter().zip(toml) {
        let files =
            [(SETTINGS, json), (".cursor/hooks.json", json), (CODEX, toml), ("AGENTS.md", toml)];
        for (path, text) in files {
            repo.write(path, text);
        }
        repo.accord("agents install --agents-md").ok().never_says("Ready");
        repo.accord("agents install --agents-md").ok().never_says("Added");
        repo.accord("agents uninstall").ok();
        files.iter().for_each(|(path, text)| assert_eq!(repo.read(path), *text));
    }
}

#[test]
fn later_edits_survive() {
    let repo = Sandbox::repo();
    repo.write(SETTINGS, "{}").write(CODEX, THEIR_TOML).accord("agents install").ok();
    repo.edit(SETTINGS, "stop claude", "stop claude --limit 5");
    repo.edit(SETTINGS, "\"hooks\": [", "\"hooks\": [{ \"command\": \"accord gate\" },");
    repo.write(CODEX, repo.read(CODEX) + "required = true\n");
    repo.accord("agents install").ok().never_says("Added");
    repo.accord("agents uninstall").ok();
    assert_eq!(
        repo.settings(SETTINGS),
        json!({ "hooks": { "Stop": [{ "hooks": [{ "command": "accord gate" }] }] } })
    );
    assert_eq!(repo.read(CODEX), THEIR_TOML);
}

#[test]
fn a_file_that_cannot_be_edited_stops_everything() {
    for (path, text, cause) in [
        (".cursor/hooks.json", "{\n  \"a\": 1,\n}", "line 3"),
        (SETTINGS, "[]", "not a JSON object"),
        (SETTINGS, r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` is not a list"),
        (SETTINGS, r#"{"hooks": {}, "hooks": {}}"#, "`hooks` twice"),
        (SETTINGS, "{\0}\0", "not UTF-8"),
        (".cursor/mcp.json", r#"{"mcpServers": {"accord": {"command": "honda"}}}"#, "does not run"),
        (CODEX, "a = 1\n[mcp_servers\n", "line 2"),
        (CODEX, "mcp_servers = 1\n", "not a table"),
        ("AGENTS.md", "<!-- accord:begin 1 -->\nMine\n", "do not pair up"),
    ] {
        let repo = Sandbox::repo();
        repo.write(path, text).commit("Settings");
        repo.accord("agents install claude codex cursor --agents-md")
            .exits(2)
            .says(path)
            .says(cause);
        assert_eq!(repo.changes(), "");
    }
}

#[test]
fn a_linked_folder_is_not_written_through() {
    let repo = Sandbox::repo();
    let shared = repo.sibling("shared");
    repo.sh("ln -s ../shared .claude").ok();
    repo.accord("agents install claude").exits(2).says("symbolic link");
    assert!(!repo.exists(".mcp.json") && !shared.exists("settings.json"));
}

#[test]
fn the_registered_hook_works_with_accord_on_path_or_in_the_git_hooks() {
    let repo = Sandbox::repo();
    repo.start_feature("feature");
    let bare = repo.without_accord();
    bare.run(ACCORD, &["agents", "install", "codex"]).ok().says("will not find accord");
    let hook = repo.settings(".codex/hooks.json")["hooks"]["Stop"][0]["hooks"][0].clone();
    let command = format!("cd wiki && {}", hook["command"].as_str().unwrap());
    assert_eq!(repo.sh(&command).ok().json()["decision"], "block");
    // Not 2, which would send the agent back.
    bare.sh(&command).exits(1);
    repo.accord("hooks install").ok();
    assert_eq!(bare.sh(&command).ok().json()["decision"], "block");
}

#[test]
fn each_agent_is_denied_the_decisions_and_keeps_its_own_rules() {
    let repo = Sandbox::repo();
    let theirs = "{\n  \"permissions\": {\n    \"deny\": [\n      \"Read(.env)\"\n    ]\n  }\n}\n";
    repo.write(SETTINGS, theirs).commit("Settings");
    repo.accord("agents install claude codex cursor").ok().says("the deny rules");
    let denies = |path, rule: &str| {
        repo.settings(path)["permissions"]["deny"].as_array().unwrap().contains(&json!(rule))
    };
    for rule in ["Read(.env)", "Bash(accord spec approve *)", "Edit(/.accord/decisions/**/*)"] {
        assert!(denies(SETTINGS, rule), "{rule}");
    }
    for rule in ["Shell(accord:allow *)", "Write(.git/accord/**)"] {
        assert!(denies(".cursor/cli.json", rule), "{rule}");
    }
    assert_eq!(repo.settings(".cursor/cli.json")["permissions"]["allow"], json!([]));
    assert!(repo.read(".codex/rules/accord.rules").contains(r#"["spec", "approve"],"#));

    // A rule for a command that does not exist would deny nothing.
    for rule in repo.settings(SETTINGS)["permissions"]["deny"].as_array().unwrap() {
        if let Some(line) = rule.as_str().unwrap().strip_prefix("Bash(accord ") {
            repo.accord(&line.replace("*)", "--help")).ok();
        }
    }
    repo.sh("rm .git/accord/agent-settings.json && accord agents uninstall").ok();
    assert_eq!(repo.changes(), "");
    assert!(!repo.exists(".codex"));
}

#[test]
fn an_install_from_before_the_deny_rules_gains_them_and_goes_whole() {
    let repo = Sandbox::repo();
    let hook = json!({ "hooks": [{ "command": "accord agents stop claude" }] });
    repo.write(SETTINGS, json!({ "model": "m", "hooks": { "Stop": [hook] } }).to_string());
    repo.accord("agents install").ok();
    assert!(repo.read(SETTINGS).contains("Bash(accord retire *)"));
    repo.accord("agents uninstall").ok();
    assert_eq!(repo.settings(SETTINGS), json!({ "model": "m" }));
}
