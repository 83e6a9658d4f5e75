//! The approvers in `accord.toml`, and checking their SSH signatures.

use schemars::JsonSchema;
use serde::Deserialize;
use ssh_key::{PublicKey, SshSig};

/// The SSH signature namespace. It keeps a signature made for accord from counting anywhere else,
/// and the other way round.
pub const NAMESPACE: &str = "accord-decision";

/// A person who may sign decisions.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approver {
    /// What the approver is called in reports.
    pub name: String,
    /// The approver's SSH public key: the line of a `.pub` file.
    #[schemars(with = "String")]
    key: Key,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
struct Key(ssh_key::public::KeyData);

#[derive(Debug, thiserror::Error)]
#[error("this is not an SSH public key ({0}); paste the line of a .pub file")]
struct InvalidKey(#[from] ssh_key::Error);

impl TryFrom<String> for Key {
    type Error = InvalidKey;

    fn try_from(line: String) -> Result<Self, InvalidKey> {
        let key = PublicKey::from_openssh(line.trim())?;
        Ok(Self(key.key_data().clone()))
    }
}

/// The approver whose key made `signature` for `message`. `None` if it is invalid or someone
/// else's.
pub fn signer<'a>(
    approvers: &'a [Approver],
    message: &[u8],
    signature: &str,
) -> Option<&'a Approver> {
    let signature = SshSig::from_pem(signature.trim()).ok()?;
    let approver = approvers.iter().find(|approver| approver.key.0 == *signature.public_key())?;
    PublicKey::from(approver.key.0.clone())
        .verify(NAMESPACE, message, &signature)
        .ok()
        .map(|()| approver)
}
