//! Spaces. A space's row is also its lock, and the counter of its changes.

use sha2::{Digest as _, Sha256};

use super::driver::{Param, Row, ToParam, params};
use super::{Languages, Store, Tx, now_micros};
use crate::types::{Slot, SpaceId, random_bytes};
use crate::{Error, Result, SpaceName, Timestamp, Zone};

/// A salted digest, cut to a length at which no two collide.
pub(crate) type Digest = [u8; 16];

const SELECT: &str = "SELECT id, name, zone, salt, epoch, last_change, next_slot, model, model_tag,
    multilingual, is_model_named, token_center, script_noticed, is_shared, changed_at, read_with,
    own_texts, not_english FROM memwell_spaces";

#[derive(Clone)]
pub(crate) struct SpaceRow {
    pub(crate) id: SpaceId,
    pub(crate) name: SpaceName,
    pub(crate) zone: Zone,
    pub(crate) salt: [u8; 16],
    pub(crate) epoch: i64,
    pub(crate) last_change: i64,
    pub(crate) next_slot: Slot,
    pub(crate) model: SpaceModel,
    /// Set together with the first vectors.
    pub(crate) token_center: Option<Vec<u8>>,
    /// The user has been told that the model can't read some of the text.
    pub(crate) script_noticed: bool,
    /// What is written below the owner waits for approval.
    pub(crate) is_shared: bool,
    /// The time of its latest change, in microseconds.
    pub(crate) changed_at: i64,
    /// The tag of the model whose reader has been given every memory.
    pub(crate) read_with: Option<String>,
    /// `None` in a space of format 1, until its texts have been counted.
    pub(crate) languages: Option<Languages>,
}

impl SpaceRow {
    pub(crate) fn unsaved(name: &SpaceName, zone: &Zone, model: SpaceModel) -> Result<Self> {
        Ok(Self {
            id: SpaceId::random()?,
            name: name.clone(),
            zone: zone.clone(),
            salt: random_bytes()?,
            epoch: new_epoch()?,
            last_change: 0,
            next_slot: 0,
            read_with: Some(model.tag.clone()),
            languages: Some(Languages::default()),
            model,
            token_center: None,
            script_noticed: false,
            is_shared: false,
            changed_at: 0,
        })
    }

    /// The number that its next change gets.
    pub(crate) fn next_change(&self) -> i64 {
        self.last_change + 1
    }

    /// Makes every process drop its copy of the index, once the row is saved.
    pub(crate) fn renew_epoch(&mut self) -> Result<()> {
        self.epoch = new_epoch()?;
        Ok(())
    }

    /// A salted digest. Stored keys and tombstones depend on this.
    pub(crate) fn digest(&self, parts: &[&[u8]]) -> Digest {
        let mut hasher = Sha256::new_with_prefix(self.salt);
        for part in parts {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        let whole = hasher.finalize();
        std::array::from_fn(|i| whole[i])
    }

    /// The present, for this space. It comes after every change so far, even if the clock has been
    /// set back or another writer's is ahead.
    pub(crate) fn now(&self) -> Timestamp {
        Timestamp::now_after(self.changed_at, &self.zone)
    }
}

/// The model that a space's vectors come from.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SpaceModel {
    pub(crate) name: String,
    /// Empty for `none`.
    pub(crate) tag: String,
    pub(crate) multilingual: bool,
    /// Somebody has chosen it, so it never changes by itself.
    pub(crate) is_named: bool,
}

impl SpaceModel {
    pub(crate) fn has_vectors(&self) -> bool {
        !self.tag.is_empty()
    }
}

impl Store {
    /// Creates the space, unless another writer has just done so.
    pub(crate) fn create_space(
        &self,
        name: &SpaceName,
        zone: &Zone,
        model: &SpaceModel,
    ) -> Result<SpaceRow> {
        const SQL: &str = "INSERT INTO memwell_spaces (id, name, zone, salt, epoch, last_change,
                next_slot, model, model_tag, multilingual, script_noticed, created_at,
                is_model_named, read_with, own_texts, not_english)
            VALUES ($1, $2, $3, $4, $5, 0, 0, $6, $7, $8, 0, $9, $10, $7, 0, 0) ON CONFLICT DO NOTHING";
        if self.key.as_ref().is_some_and(|key| !key.reaches(name)) {
            return Err(Error::out_of_reach(name));
        }
        self.write_unlocked(|tx| {
            // Goes round again only if the random id is taken.
            loop {
                let SpaceRow { id, salt, epoch, .. } =
                    SpaceRow::unsaved(name, zone, model.clone())?;
                let zone = zone.to_string();
                let now = now_micros();
                let SpaceModel { name: model, tag, multilingual, is_named } = model;
                let values = params![
                    id,
                    name.as_str(),
                    zone,
                    salt,
                    epoch,
                    model,
                    tag,
                    multilingual,
                    now,
                    is_named
                ];
                tx.execute(SQL, &values)?;
                if let Some(row) = tx.space_named(name)? {
                    return Ok(row);
                }
            }
        })
    }
}

impl Tx<'_> {
    pub(crate) fn space_named(&mut self, name: &SpaceName) -> Result<Option<SpaceRow>> {
        Ok(self.reached(&format!("{SELECT} WHERE name = $1"), &params![name.as_str()])?.pop())
    }

    pub(crate) fn space(&mut self, id: SpaceId) -> Result<Option<SpaceRow>> {
        Ok(self.reached(&format!("{SELECT} WHERE id = $1"), &params![id])?.pop())
    }

    pub(crate) fn lock_space(&mut self, id: SpaceId) -> Result<Option<SpaceRow>> {
        let sql = format!("{SELECT} WHERE id = $1 {}", self.driver.row_lock());
        Ok(self.reached(&sql, &params![id])?.pop())
    }

    /// Every way to a space leads through here, so a key's reach is enforced once.
    fn reached(&mut self, sql: &str, params: &[Param]) -> Result<Vec<SpaceRow>> {
        let mut spaces = self.all(sql, params, read)?;
        spaces.retain(|space| self.key.is_none_or(|key| key.reaches(&space.name)));
        Ok(spaces)
    }

    /// By name. Sorted here, since the databases collate differently.
    pub(crate) fn spaces(&mut self) -> Result<Vec<SpaceRow>> {
        let mut spaces = self.reached(SELECT, &[])?;
        spaces.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(spaces)
    }

    /// The model of the oldest space, whoever's that is.
    pub(crate) fn stores_model(&mut self) -> Result<Option<SpaceModel>> {
        let oldest = self.first(&format!("{SELECT} ORDER BY created_at, id LIMIT 1"), &[], read)?;
        Ok(oldest.map(|space| space.model))
    }

    /// Each space's epoch and latest change, which is all that a worker needs to see at each poll.
    pub(crate) fn progress(&mut self) -> Result<Vec<(SpaceId, (i64, i64))>> {
        const SQL: &str = "SELECT id, epoch, last_change FROM memwell_spaces";
        self.all(SQL, &[], |row| Ok((row.take()?, (row.take()?, row.take()?))))
    }

    pub(crate) fn save_space(&mut self, space: &SpaceRow) -> Result<()> {
        const SQL: &str = "UPDATE memwell_spaces SET zone = $2, epoch = $3, last_change = $4,
                next_slot = $5, model = $6, model_tag = $7, multilingual = $8, token_center = $9,
                script_noticed = $10, is_shared = $11, changed_at = $12, is_model_named = $13,
                read_with = $14, own_texts = $15, not_english = $16
            WHERE id = $1";
        let SpaceRow { id, epoch, last_change, next_slot, token_center, script_noticed, .. } =
            space;
        let zone = space.zone.to_string();
        let SpaceModel { name, tag, multilingual, is_named } = &space.model;
        let own_texts = space.languages.map(|languages| languages.texts);
        let not_english = space.languages.map(|languages| languages.not_english);
        let values = params![
            id,
            zone,
            epoch,
            last_change,
            next_slot,
            name,
            tag,
            multilingual,
            token_center,
            script_noticed,
            space.is_shared,
            space.changed_at,
            is_named,
            space.read_with,
            own_texts,
            not_english
        ];
        self.execute(SQL, &values).map(drop)
    }
}

/// Random, so that no epoch comes back when an older copy of the store does.
fn new_epoch() -> Result<i64> {
    random_bytes().map(i64::from_le_bytes)
}

fn read(row: &mut Row) -> Result<SpaceRow> {
    Ok(SpaceRow {
        id: row.take()?,
        name: row.parse()?,
        zone: row.take::<String>()?.parse().map_err(|error: Error| {
            Error::storage(error).with_hint("install this machine's time zone data (tzdata)")
        })?,
        salt: row.take()?,
        epoch: row.take()?,
        last_change: row.take()?,
        next_slot: row.take()?,
        model: SpaceModel {
            name: row.take()?,
            tag: row.take()?,
            multilingual: row.take()?,
            is_named: row.take::<Option<_>>()?.unwrap_or_default(),
        },
        token_center: row.take()?,
        script_noticed: row.take()?,
        is_shared: row.take()?,
        changed_at: row.take::<Option<i64>>()?.unwrap_or_default(),
        read_with: row.take()?,
        languages: (row.take::<Option<_>>()?.zip(row.take()?))
            .map(|(texts, not_english)| Languages { texts, not_english }),
    })
}
