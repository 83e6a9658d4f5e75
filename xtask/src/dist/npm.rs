//! The npm packages: a launcher, and one for each system, of which npm installs the one that fits.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use super::Build;
use super::system::System;

/// `hooks/find.sh` looks for it too.
const SCOPE: &str = "@cargo-accord";

pub(super) fn command() -> Command {
    accord_os::command("npm")
}

fn name_of(system: &System) -> String {
    let libc = system.libc.map(|libc| format!("-{libc}")).unwrap_or_default();
    format!("{SCOPE}/{}-{}{libc}", system.os, system.cpu)
}

/// Packs this system's package, and a launcher for `systems`.
pub(super) fn pack(build: &Build<'_>, systems: &[System]) -> Result<()> {
    let system = build.system;
    let own = tempfile::tempdir()?;
    build.copy_program("accord", &own.path().join("bin"))?;
    // Yarn would keep the program in a zip file, where it cannot be started.
    let mut fields = json!({ "os": [system.os], "cpu": [system.cpu], "preferUnplugged": true });
    if let Some(libc) = system.libc {
        fields["libc"] = json!([libc]);
    }
    pack_folder(build, own.path(), &name_of(system), fields)?;

    let launcher = tempfile::tempdir()?;
    build.shell.copy_file("npm/accord.js", launcher.path())?;
    let version = json!(build.package.version);
    let systems = Map::from_iter(systems.iter().map(|system| (name_of(system), version.clone())));
    let fields = json!({
        "bin": { "accord": "accord.js" },
        "engines": { "node": ">=18" },
        "optionalDependencies": systems,
    });
    pack_folder(build, launcher.path(), &format!("{SCOPE}/cli"), fields)
}

fn pack_folder(build: &Build<'_>, folder: &Path, name: &str, mut fields: Value) -> Result<()> {
    let package = build.package;
    fields["name"] = json!(name);
    fields["version"] = json!(package.version);
    fields["description"] = json!(package.description);
    fields["license"] = json!(package.license);
    if let Some(url) = &package.repository {
        fields["repository"] = json!({ "type": "git", "url": format!("git+{url}.git") });
    }
    build.shell.write_file(folder.join("package.json"), format!("{fields:#}\n"))?;
    build.copy_texts(folder)?;
    let mut npm = command();
    let packed =
        npm.args(["pack", "--pack-destination"]).arg(&build.out).current_dir(folder).output()?;
    ensure!(packed.status.success(), "npm pack: {}", String::from_utf8_lossy(&packed.stderr));
    Ok(())
}
