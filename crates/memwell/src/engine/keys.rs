//! Creating keys, and telling whose a secret is.

use sha2::{Digest, Sha256};

use super::Engine;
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
        create(self.engine.stores_owner_only("create a key")?, key)
    }

    /// Every key.
    pub fn keys(&self) -> Result<Keys> {
        let all = self.engine.stores_owner_only("list the keys")?.store.read(|tx| tx.keys())?;
        let (keys, next) = self.engine.paging.cut(all, |key| key.id.clone())?;
        Ok(Keys { keys, next })
    }

    /// Ends a key, at once and on every server.
    pub fn revoke_key(&self, id: &str) -> Result<Key> {
        revoke(self.engine.stores_owner_only("revoke a key")?, id)
    }

    /// Whose secret this is.
    pub fn authenticate(&self, secret: Option<&str>) -> Result<Authenticated> {
        authenticate(&self.engine, secret)
    }

    /// The same store within a key's limits. Other spaces read as empty, and can't be written.
    pub fn with_key(&self, key: &Key) -> Self {
        Self { engine: self.engine.with_key(key) }
    }
}

fn create(engine: &Engine, new: NewKey) -> Result<CreatedKey> {
    let NewKey { name, access, trust, spaces, prefixes, rate } = new;
    let usual = if access == Access::Admin { Trust::Owner } else { Trust::User };
    let trust = trust.unwrap_or(usual);
    let faults = [
        (
            !name.is_named(),
            "a key needs a name of its own",
            "name the person or program that has it",
        ),
        (
            spaces.is_empty() && prefixes.is_empty(),
            "the key reaches no space",
            "give it a space or a prefix",
        ),
        (
            access == Access::Admin && trust < Trust::Owner,
            "an admin can release anything, and so has the trust owner",
            "leave out the trust, or use the access write",
        ),
        (
            rate == Some(0),
            "a key with the rate 0 could do nothing",
            "give 1 or more requests a second",
        ),
    ];
    if let Some((_, cause, hint)) = faults.into_iter().find(|(is_so, ..)| *is_so) {
        return Err(Error::invalid(cause).with_hint(hint));
    }
    name.through("http")?;
    prefixes.iter().filter(|p| !p.is_empty()).try_for_each(|p| validate_label("prefix", p))?;

    let id = hex::encode(random_bytes::<6>()?);
    let secret = format!("mwk_{id}_{}", hex::encode(random_bytes::<32>()?));
    let created_at = Timestamp::now(&Zone::UTC);
    let key = Key { id, name, access, trust, spaces, prefixes, rate, created_at, revoked_at: None };
    engine.store.write_unlocked(|tx| tx.insert_key(&digest(&secret), &key))?;
    Ok(CreatedKey { key, secret })
}

fn revoke(engine: &Engine, id: &str) -> Result<Key> {
    without_nul("id", id)?;
    let keys = engine.store.write_unlocked(|tx| tx.revoke_key(id).and_then(|()| tx.keys()))?;
    keys.into_iter().find(|key| key.id == id).ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format!("no key has the id {}", quoted(id)))
            .with_hint("the list of keys shows the ids")
            .with_detail(Missing::Key)
    })
}

/// Asks the database each time, so that a revocation holds at once on every server.
fn authenticate(engine: &Engine, secret: Option<&str>) -> Result<Authenticated> {
    engine.store.read(|tx| {
        let key = secret.map(|secret| tx.key_with(&digest(secret))).transpose()?.flatten();
        Ok(match key {
            Some(key) if key.revoked_at.is_none() => Authenticated::Key(key.into()),
            _ if tx.has_keys()? => Authenticated::Unknown,
            _ => Authenticated::Keyless,
        })
    })
}

/// A secret is 256 random bits, so a slow hash would add nothing.
fn digest(secret: &str) -> [u8; 32] {
    Sha256::digest(secret).into()
}
