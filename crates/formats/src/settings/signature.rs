//! The approvers in `accord.toml`, and checking their SSH signatures.

use schemars::JsonSchema;
use serde::Deserialize;
use ssh_key::{PrivateKey, PublicKey, SshSig};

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

impl Approver {
    /// The owner of a key, given as the text of its public or private file. A private key's
    /// passphrase is not needed. `None` if `text` is no OpenSSH key.
    pub fn from_key(name: &str, text: &str) -> Option<Self> {
        let private = || PrivateKey::from_openssh(text).map(|key| key.public_key().clone());
        let public = PublicKey::from_openssh(text.trim()).or_else(|_| private()).ok()?;
        Some(Self { name: name.to_owned(), key: Key(public.key_data().clone()) })
    }

    /// Whether `other` has the same key.
    pub fn has_key_of(&self, other: &Self) -> bool {
        self.key == other.key
    }

    /// The public key, as `accord.toml` spells it.
    pub fn key_line(&self) -> String {
        PublicKey::from(self.key.0.clone()).to_openssh().unwrap_or_default()
    }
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
