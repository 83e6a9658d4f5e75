//! `cargo xtask dist`: the wheel, the archive and the npm packages for one system.

mod npm;
mod system;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use xshell::{Shell, cmd};

use system::{SYSTEMS, System};

const PROGRAMS: [&str; 2] = ["accord", "cargo-accord"];
/// Every package has these beside its programs.
const TEXTS: [&str; 2] = ["README.md", "LICENSE"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Rust target to build for [default: this machine's]
    #[arg(long)]
    target: Option<String>,
    /// Pack unoptimized programs, which build sooner
    #[arg(long)]
    debug: bool,
    /// Have the npm launcher depend on every system's package. `npm ci` then needs all in a registry
    #[arg(long)]
    all_systems: bool,
    /// Where the packages go [default: dist in cargo's target folder]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// More arguments for `maturin build`, such as `--zig`
    #[arg(last = true)]
    maturin: Vec<String>,
}

/// The built programs, and where their packages go.
struct Build<'a> {
    shell: &'a Shell,
    package: &'a cargo_metadata::Package,
    system: &'static System,
    programs: PathBuf,
    out: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let shell = &Shell::new()?;
    let metadata = crate::workspace::metadata()?;
    let built = metadata.target_directory.as_std_path();
    let out = std::path::absolute(args.out.clone().unwrap_or(built.join("dist")))?;
    shell.change_dir(crate::workspace::root());
    cmd!(shell, "maturin --version").read().context("run `pip install maturin` first")?;
    let npm = npm::command().arg("--version").output();
    npm.context("the npm packages need npm on PATH")?;

    let host = cmd!(shell, "rustc --print host-tuple").read()?;
    let system = System::of(args.target.as_ref().unwrap_or(&host))?;
    let target = args.target.iter().flat_map(|target| ["--target", target]);
    let (profile, folder) = if args.debug { ("dev", "debug") } else { ("release", "release") };
    let more = &args.maturin;
    // The other packages take the programs that this leaves behind, so all have the same bytes.
    cmd!(shell, "maturin build --profile {profile} --out {out} {target...} {more...}").run()?;
    let build = Build {
        shell,
        package: metadata.root_package().context("the workspace has no root package")?,
        system,
        programs: built.join(args.target.as_deref().unwrap_or_default()).join(folder),
        out,
    };
    build.archive()?;
    npm::pack(&build, if args.all_systems { SYSTEMS } else { std::slice::from_ref(system) })?;
    shell.read_dir(&build.out)?.iter().for_each(|file| println!("{}", file.display()));
    Ok(())
}

impl Build<'_> {
    /// Copies the program `name` into `folder`.
    fn copy_program(&self, name: &str, folder: &Path) -> Result<()> {
        let file = format!("{name}{}", if self.system.is_windows() { ".exe" } else { "" });
        self.shell.create_dir(folder)?;
        Ok(self.shell.copy_file(self.programs.join(file), folder)?)
    }

    fn copy_texts(&self, folder: &Path) -> Result<()> {
        Ok(TEXTS.iter().try_for_each(|text| self.shell.copy_file(text, folder))?)
    }

    /// Writes the archive that `cargo binstall` and the GitHub action look for, and its checksum.
    fn archive(&self) -> Result<()> {
        let shell = self.shell;
        let name = format!("accord-{}", self.system.target);
        let temporary = tempfile::tempdir()?;
        let folder = temporary.path().join(&name);
        PROGRAMS.iter().try_for_each(|program| self.copy_program(program, &folder))?;
        self.copy_texts(&folder)?;
        let _inside = shell.push_dir(temporary.path());
        let file = format!("{name}.{}", if self.system.is_windows() { "zip" } else { "tar.gz" });
        if self.system.is_windows() {
            cmd!(shell, "7z a -bso0 {file} {name}").run()?;
        } else {
            // The tar of macOS would add a hidden file for each one's attributes.
            cmd!(shell, "tar -czf {file} {name}").env("COPYFILE_DISABLE", "1").run()?;
        }
        let bytes = shell.read_binary_file(&file)?;
        let sum: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        shell.write_file(self.out.join(&file), bytes)?;
        Ok(shell.write_file(self.out.join(format!("{file}.sha256")), format!("{sum}  {file}\n"))?)
    }
}
