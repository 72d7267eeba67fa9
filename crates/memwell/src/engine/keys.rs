//! Creating keys, and telling whose a secret is.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::types::error::quoted;
use crate::types::{random_bytes, validate_label, without_nul};
use crate::{
    Access, Authenticated, CreatedKey, Error, ErrorKind, Key, Keys, Memwell, Missing, NewKey,
    Result, Timestamp, Trust, Zone,
};

/// Keys, for a server.
impl Memwell {
    /// Makes a key. From the first one on, a server asks for one.
    pub fn create_key(&self, key: NewKey) -> Result<CreatedKey> {
        let engine = self.engine.stores_owner_only("create a key")?;
        let NewKey { name, access, trust, spaces, prefixes, rate } = key;
        let usual = if access == Access::Admin { Trust::Owner } else { Trust::User };
        let trust = trust.unwrap_or(usual);
        let invalid = |cause, hint| Err(Error::invalid(cause).with_hint(hint));
        if !name.is_named() {
            return invalid(
                "a key needs a name of its own",
                "name the person or program that has it",
            );
        }
        if spaces.is_empty() && prefixes.is_empty() {
            return invalid("the key reaches no space", "give it a space or a prefix");
        }
        if access == Access::Admin && trust < Trust::Owner {
            return invalid(
                "an admin can release anything, and so has the trust owner",
                "leave out the trust, or use the access write",
            );
        }
        if rate == Some(0) {
            return invalid(
                "a key with the rate 0 could do nothing",
                "give 1 or more requests a second",
            );
        }
        name.through("http")?;
        prefixes.iter().filter(|p| !p.is_empty()).try_for_each(|p| validate_label("prefix", p))?;

        let id = hex::encode(random_bytes::<6>()?);
        let secret = format!("mwk_{id}_{}", hex::encode(random_bytes::<32>()?));
        let created_at = Timestamp::now(&Zone::UTC);
        let key =
            Key { id, name, access, trust, spaces, prefixes, rate, created_at, revoked_at: None };
        engine.store.write_unlocked(|tx| tx.insert_key(&digest(&secret), &key))?;
        Ok(CreatedKey { key, secret })
    }

    /// Every key.
    pub fn keys(&self) -> Result<Keys> {
        let all = self.engine.stores_owner_only("list the keys")?.store.read(|tx| tx.keys())?;
        let (keys, next) = self.engine.paging.cut(all, |key| key.id.clone())?;
        Ok(Keys { keys, next })
    }

    /// Ends a key, at once and on every server.
    pub fn revoke_key(&self, id: &str) -> Result<Key> {
        let engine = self.engine.stores_owner_only("revoke a key")?;
        without_nul("id", id)?;
        let keys = engine.store.write_unlocked(|tx| tx.revoke_key(id).and_then(|()| tx.keys()))?;
        keys.into_iter().find(|key| key.id == id).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("no key has the id {}", quoted(id)))
                .with_hint("the list of keys shows the ids")
                .with_detail(Missing::Key)
        })
    }

    /// Whose secret this is.
    pub fn authenticate(&self, secret: Option<&str>) -> Result<Authenticated> {
        // The database is asked each time, so that a revocation holds at once on every server.
        self.engine.store.read(|tx| {
            let key = secret.map(|secret| tx.key_with(&digest(secret))).transpose()?.flatten();
            Ok(match key {
                Some(key) if key.revoked_at.is_none() => Authenticated::Key(key.into()),
                _ if tx.has_keys()? => Authenticated::Unknown,
                _ => Authenticated::Keyless,
            })
        })
    }

    /// The same store within a key's limits. Other spaces read as empty, and can't be written.
    pub fn with_key(&self, key: &Key) -> Self {
        let mut engine = self.engine.as_writer(key.name.clone(), key.trust);
        // A handle that has a key keeps it, so that its reach never grows.
        engine.store.key.get_or_insert_with(|| Arc::new(key.clone()));
        Self { engine }
    }
}

/// A secret is 256 random bits, so a slow hash would add nothing.
fn digest(secret: &str) -> [u8; 32] {
    Sha256::digest(secret).into()
}
