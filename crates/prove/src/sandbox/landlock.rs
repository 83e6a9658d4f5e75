//! Restricts this process with Landlock, which needs no namespace and no other program.

use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

/// Devices that any program may write to.
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/ptmx", "/dev/pts"];
/// The command's own output, which `/dev/stderr` opens anew. Only a file needs a rule.
const OUTPUT: [&str; 2] = ["/proc/self/fd/1", "/proc/self/fd/2"];

/// Lets this process and its descendants write only at or below `writable`.
pub(super) fn restrict(writable: &[PathBuf], has_network: bool) -> Result<(), RulesetError> {
    // Before version 2 no file could be moved to another folder, which every build does.
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?;
    if !has_network {
        ruleset = ruleset.handle_access(AccessNet::ConnectTcp)?;
    }
    let output = OUTPUT.map(Path::new).into_iter().filter(|path| path.is_file());
    let paths = writable.iter().map(PathBuf::as_path).chain(DEVICES.map(Path::new)).chain(output);
    ruleset
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::Truncate)?
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules(paths, AccessFs::from_write(ABI::V3)))?
        .restrict_self()
        .map(drop)
}
