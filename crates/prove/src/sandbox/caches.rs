//! The folders outside a checkout that toolchains write to as they build and test.
//!
//! Those with a toolchain's settings or installed programs, such as `~/.cargo/bin`, are left out.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// A folder that caches are in.
#[derive(Clone, Copy)]
enum Base {
    Home,
    /// `$XDG_CACHE_HOME`, or what stands for it on this system.
    Cache,
    /// The folder in this variable, or else this one in the home folder.
    Variable(&'static str, &'static str),
}

const CARGO_HOME: Base = Base::Variable("CARGO_HOME", ".cargo");
const GRADLE_HOME: Base = Base::Variable("GRADLE_USER_HOME", ".gradle");
const DATA: Base = Base::Variable("XDG_DATA_HOME", ".local/share");

/// Each toolchain's program, and its caches.
const CACHES: [(&str, Base, &[&str]); 20] = [
    ("cargo", CARGO_HOME, &["registry", "git"]),
    ("sccache", Base::Cache, &["sccache"]),
    ("ccache", Base::Cache, &["ccache"]),
    ("go", Base::Cache, &["go-build"]),
    ("go", Base::Variable("GOPATH", "go"), &["pkg/mod", "pkg/sumdb"]),
    ("python3", Base::Cache, &["pip"]),
    ("uv", Base::Cache, &["uv"]),
    ("poetry", Base::Cache, &["pypoetry"]),
    ("npm", Base::Home, &[".npm"]),
    ("corepack", Base::Cache, &["node/corepack"]),
    ("yarn", Base::Cache, &["yarn"]),
    ("yarn", Base::Home, &[".yarn/berry"]),
    ("pnpm", Base::Cache, &["pnpm"]),
    ("pnpm", DATA, &["pnpm/store"]),
    ("bun", Base::Home, &[".bun/install/cache"]),
    ("deno", Base::Cache, &["deno"]),
    ("java", Base::Home, &[".m2/repository", ".m2/wrapper"]),
    (
        "java",
        GRADLE_HOME,
        &["caches", "daemon", "native", "notifications", "workers", "wrapper", ".tmp"],
    ),
    ("dotnet", Base::Home, &[".nuget/packages"]),
    ("composer", Base::Cache, &["composer"]),
];

/// Variables that move a cache.
const MOVED_BY: [&str; 13] = [
    "CARGO_TARGET_DIR",
    "CARGO_BUILD_TARGET_DIR",
    "CARGO_BUILD_BUILD_DIR",
    "SCCACHE_DIR",
    "CCACHE_DIR",
    "GOCACHE",
    "GOMODCACHE",
    "PIP_CACHE_DIR",
    "UV_CACHE_DIR",
    "npm_config_cache",
    "NPM_CONFIG_CACHE",
    "YARN_CACHE_FOLDER",
    "DENO_DIR",
];

/// The files by which cargo keeps two downloads apart, and notes what is in use.
const CARGO_FILES: [&str; 3] = [".package-cache", ".package-cache-mutate", ".global-cache"];

/// The caches of this user. One that an installed toolchain lacks is made, since it could not make
/// it from inside.
pub(super) fn prepare() -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(MOVED_BY.into_iter().filter_map(absolute_variable));
    let cargo_home = CARGO_HOME.path();
    paths.extend(cargo_home.iter().flat_map(|home| cargo_build_folders(home)));
    for (program, base, names) in CACHES {
        let Some(base) = base.path() else { continue };
        let own = names.iter().map(|name| base.join(name));
        paths.extend(own.filter(|path| path.exists() || find_program(program).is_some()));
    }
    paths.retain(|path| fs::create_dir_all(path).is_ok());
    paths.extend(cargo_home.iter().flat_map(|home| CARGO_FILES.map(|name| home.join(name))));
    paths
}

impl Base {
    fn path(self) -> Option<PathBuf> {
        match self {
            Self::Home => env::home_dir().filter(|home| home.is_absolute()),
            Self::Cache if cfg!(target_os = "macos") => {
                Some(Self::Home.path()?.join("Library/Caches"))
            }
            Self::Cache => Self::Variable("XDG_CACHE_HOME", ".cache").path(),
            Self::Variable(name, usual) => {
                absolute_variable(name).or_else(|| Some(Self::Home.path()?.join(usual)))
            }
        }
    }
}

/// The first path in the variable `name`. A relative one is in the checkout.
fn absolute_variable(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os(name)?).next().filter(|path| path.is_absolute())
}

/// Where the user's own cargo settings send all builds.
fn cargo_build_folders(cargo_home: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(cargo_home.join("config.toml")).unwrap_or_default();
    let settings: toml_edit::DocumentMut = text.parse().unwrap_or_default();
    let folder = |key: &str| {
        let written = settings.get("build")?.get(key)?.as_str()?;
        let written = written.replace("{cargo-cache-home}", cargo_home.to_str()?);
        // What follows another placeholder differs from one workspace to the next.
        let fixed = written.split('{').next().filter(|fixed| !fixed.is_empty())?;
        Some(cargo_home.parent()?.join(fixed))
    };
    ["target-dir", "build-dir"].into_iter().filter_map(folder).collect()
}

/// The program `name` on `PATH`. A relative entry would lead into the checkout, and is skipped.
pub(super) fn find_program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(|program| program.is_file())
}
