//! Finds the command that starts the program in a checkout, so that a reviewer can try the work.

use accord_formats::RepoPath;
use accord_formats::config::TryIt;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use toml_edit::DocumentMut;

use crate::{Project, Result};

/// A dependency or a word of the start script, and the port that it usually means.
const USUAL_PORTS: [(&str, u16); 11] = [
    ("next", 3000),
    ("nuxt", 3000),
    ("astro", 4321),
    ("react-scripts", 3000),
    ("@angular/core", 4200),
    ("vite", 5173),
    ("express", 3000),
    ("fastify", 3000),
    ("axum", 3000),
    ("actix-web", 8080),
    ("rocket", 8000),
];
const LOCK_FILES: [(&str, &str); 3] =
    [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")];

/// How to start the program and where to see it.
#[derive(Default, Serialize, JsonSchema)]
pub struct Launch {
    /// The command that starts it.
    pub command: Option<Hint>,
    /// The address at which it then answers.
    pub url: Option<Hint>,
}

/// A command or an address, and where it comes from.
#[derive(Serialize, JsonSchema)]
pub struct Hint {
    /// The command or the address.
    pub text: String,
    /// The file that it was guessed from. Null if the settings give it.
    pub guessed_from: Option<&'static str>,
}

/// Takes what `settings` say, and guesses the rest from the files of the checkout `work`.
pub fn find(settings: TryIt, work: &Project) -> Result<Launch> {
    let guess =
        guess_from_cargo(work)?.map_or_else(|| guess_from_npm(work), |found| Ok(Some(found)))?;
    let guess = guess.unwrap_or_default();
    let given = |text| Hint { text, guessed_from: None };
    Ok(Launch {
        command: settings.command.map(given).or(guess.command),
        url: settings.url.map(given).or(guess.url),
    })
}

fn read(work: &Project, name: &str) -> Result<Option<String>> {
    let text = work.read(&RepoPath::listed(name))?;
    Ok(text.map(|text| text.trim_start_matches('\u{feff}').to_owned()))
}

fn launch_from(file: &'static str, command: String, port: Option<u16>) -> Launch {
    let hint = |text| Hint { text, guessed_from: Some(file) };
    let url = port.map(|port| hint(format!("http://localhost:{port}")));
    Launch { command: Some(hint(command)), url }
}

fn usual_port(uses: impl Fn(&str) -> bool) -> Option<u16> {
    USUAL_PORTS.iter().find(|(name, _)| uses(name)).map(|(_, port)| *port)
}

fn guess_from_cargo(work: &Project) -> Result<Option<Launch>> {
    let manifest = read(work, "Cargo.toml")?.and_then(|text| text.parse::<DocumentMut>().ok());
    let Some(manifest) = manifest else { return Ok(None) };
    let source = work.top()?.join("src");
    let has_program = manifest.contains_key("bin")
        || !manifest.contains_key("package")
        || ["main.rs", "bin"].iter().any(|name| source.join(name).exists());
    let dependencies = manifest.get("dependencies");
    let port = usual_port(|name| dependencies.is_some_and(|all| all.get(name).is_some()));
    Ok(has_program.then(|| launch_from("Cargo.toml", "cargo run".into(), port)))
}

fn guess_from_npm(work: &Project) -> Result<Option<Launch>> {
    let text = read(work, "package.json")?.unwrap_or_default();
    let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
    let script = |name: &'static str| Some((name, manifest["scripts"][name].as_str()?));
    let Some((name, line)) = ["dev", "start", "serve"].into_iter().find_map(script) else {
        return Ok(None);
    };
    let top = work.top()?;
    let locked = LOCK_FILES.iter().find(|(file, _)| top.join(file).exists());
    let manager = locked.map_or("npm", |(_, manager)| manager);
    let words: Vec<&str> = line.split([' ', '=']).collect();
    let stated = words.windows(2).find_map(|pair| match pair {
        ["--port" | "-p" | "PORT", port] => port.parse().ok(),
        _ => None,
    });
    let has = |name: &str| {
        ["dependencies", "devDependencies"].iter().any(|list| manifest[list].get(name).is_some())
    };
    let port = stated.or_else(|| usual_port(|it| words.contains(&it))).or_else(|| usual_port(has));
    let command = format!("{manager} install && {manager} run {name}");
    Ok(Some(launch_from("package.json", command, port)))
}
