//! Values in files that show when they are damaged.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::upkeep::{LIFETIME, is_past};
use crate::grade::Key;

/// A folder of entries. One that is damaged, expired or under another name reads as absent.
#[derive(Clone)]
pub(in crate::grade) struct Shelf(pub PathBuf);

impl Shelf {
    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        self.read(&key.to_string())
    }

    /// A failure costs only time, so it is no error.
    pub fn put(&self, key: Key, value: &impl Serialize) {
        self.write(&key.to_string(), value).unwrap_or_else(|error| tracing::debug!("cannot cache a trial: {error}"));
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let bytes = fs::read(self.0.join(name)).ok()?;
        let (sum, body) = bytes.split_at_checked(64)?;
        let (written, value) =
            (sum == checksum(name, body).as_bytes()).then(|| serde_json::from_slice(body).ok())??;
        (!is_past(written, LIFETIME)).then_some(value)
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let body = serde_json::to_vec(&(SystemTime::now(), value))?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.0)?;
        draft.write_all(&[checksum(name, &body).as_bytes(), &body].concat())?;
        Ok(draft.persist(self.0.join(name)).map(drop)?)
    }
}

fn checksum(name: &str, body: &[u8]) -> String {
    hex::encode(Sha256::new().chain_update(name).chain_update(body).finalize())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grade::Cache;

    #[test]
    fn a_damaged_renamed_or_expired_entry_is_absent() {
        let cache = Cache::open(None).unwrap();
        let shelf = cache.trials();
        shelf.write("a", &"pass").unwrap();
        assert_eq!(shelf.read::<String>("a").as_deref(), Some("pass"));

        let text = fs::read_to_string(shelf.0.join("a")).unwrap();
        fs::write(shelf.0.join("b"), &text).unwrap();
        fs::write(shelf.0.join("a"), text.replace("pass", "fail")).unwrap();
        let old = serde_json::to_vec(&(SystemTime::now() - 2 * LIFETIME, "pass")).unwrap();
        fs::write(shelf.0.join("c"), [checksum("c", &old).as_bytes(), &old].concat()).unwrap();
        assert_eq!(["a", "b", "c"].map(|name| shelf.read::<String>(name)), [None, None, None]);
    }
}
