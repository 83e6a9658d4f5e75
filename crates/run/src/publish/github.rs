//! Which repository a pull request goes to. Left to itself, `gh` prefers a remote named `upstream`
//! and looks for the branch there, wherever it was pushed.

use std::fmt;
use std::process::Command;
use std::time::Duration;

use accord_git::Checkout;
use accord_project::Result;
use accord_prove::process;

const SSH_TIMEOUT: Duration = Duration::from_secs(10);

/// A repository on GitHub.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Repository {
    host: String,
    pub(super) owner: String,
    name: String,
}

/// As `gh --repo` takes it.
impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.host, self.owner, self.name)
    }
}

impl Repository {
    /// The one that a push to `remote`, a name or a URL, reaches. `None` for a folder.
    pub(super) fn pushed_to(checkout: Checkout<'_>, remote: &str) -> Option<Self> {
        Self::of_remote(checkout, remote, true).or_else(|| Self::from_url(remote))
    }

    /// The one that the user has chosen with `GH_REPO` or `gh repo set-default`.
    pub(super) fn chosen(checkout: Checkout<'_>, pushed: &Self) -> Result<Option<Self>> {
        let named = |name: &str| Self::from_url(name).or_else(|| Self::named(&pushed.host, name));
        if let Some(name) = std::env::var("GH_REPO").ok().filter(|name| !name.is_empty()) {
            return Ok(named(&name));
        }
        Ok(checkout.gh_defaults()?.iter().find_map(|(remote, choice)| {
            if choice == "base" { Self::of_remote(checkout, remote, false) } else { named(choice) }
        }))
    }

    /// The one of a named remote. `insteadOf` may complete its address, or replace it with a
    /// mirror's, so both forms are tried.
    fn of_remote(checkout: Checkout<'_>, remote: &str, for_push: bool) -> Option<Self> {
        let used = checkout.remote_url(remote, for_push).and_then(|url| Self::from_url(&url));
        used.or_else(|| Self::from_url(&checkout.configured_url(remote)?))
    }

    /// Parses `OWNER/NAME` or `HOST/OWNER/NAME`.
    fn named(host: &str, name: &str) -> Option<Self> {
        let (host, owner, name) = match name.trim_matches('/').split('/').collect::<Vec<_>>()[..] {
            [owner, name] => (host, owner, name),
            [host, owner, name] => (host, owner, name),
            _ => return None,
        };
        let name = name.strip_suffix(".git").unwrap_or(name);
        Some(Self { host: host.to_lowercase(), owner: owner.into(), name: name.into() })
    }

    /// The one at `url`. A user and password in it are dropped.
    fn from_url(url: &str) -> Option<Self> {
        let (is_ssh, (authority, path)) = match url.split_once("://") {
            Some((scheme, rest)) => (scheme.contains("ssh"), rest.split_once('/')?),
            None => (true, url.split_once(':').filter(|(host, _)| !host.contains('/'))?),
        };
        let host = authority.rsplit('@').next()?.split(':').next()?;
        if host.is_empty() || path.trim_matches('/').matches('/').count() != 1 {
            return None;
        }
        let host = is_ssh.then(|| real_host(host)).flatten().unwrap_or_else(|| host.to_owned());
        let is_github = ["ssh.github.com", "www.github.com"].contains(&host.as_str());
        Self::named(if is_github { "github.com" } else { &host }, path)
    }
}

/// What an alias in ssh's settings stands for. `-G` prints them, and connects to nothing.
fn real_host(alias: &str) -> Option<String> {
    let mut command = Command::new("ssh");
    command.args(["-G", "--", alias]);
    let ran = process::watch(command, b"", SSH_TIMEOUT, &mut |_, _| {}).ok()?;
    ran.stdout.lines().find_map(|line| line.strip_prefix("hostname ")).map(str::to_owned)
}
