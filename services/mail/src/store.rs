//! Stored mail.
//!
//! | Key, in the bucket of the uid | Holds |
//! |---|---|
//! | `mails:<uid>` | mail id → [`Mail`] |
//! | `order:<uid>` | mail ids, scored by arrival |
//! | `unread:<uid>` | the ids of those not yet read |
//! | `unclaimed:<uid>` | those with attachments left to claim, scored by arrival |
//! | `expiry` | `<uid> <mail id>`, scored by when it expires |
//! | `authors` | `<sender> <uid> <mail id>` of what players wrote, so that an erasure finds it |

use std::sync::LazyLock;

use futures_util::future::try_join_all;
use nythros_once::Op;
use nythros_storage::{Buckets, Script, Shard, decode};
use nythros_types::{Letter, LetterError, MailId, PlayerId, Refusal, Stack, now_ms};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::error::MailError;

const MAX_PAGE_BYTES: usize = 1 << 20;
/// Bounds what is read past the end of a page of long mails.
const MAILS_PER_READ: usize = 100;
const EXPIRIES_PER_BUCKET: usize = 16;
const ERASED_AT_ONCE: usize = 200;

const MAILBOX: &[&str] = &[include_str!("../lua/mailbox.lua")];
static ADD: LazyLock<Script> =
    LazyLock::new(|| nythros_once::script(MAILBOX, include_str!("../lua/add.lua"), refusals));
static CLAIM: LazyLock<Script> =
    LazyLock::new(|| nythros_once::script(MAILBOX, include_str!("../lua/claim.lua"), refusals));
static MARK_CLAIMED: LazyLock<Script> = LazyLock::new(|| writing(include_str!("../lua/mark_claimed.lua")));
static MARK_READ: LazyLock<Script> = LazyLock::new(|| writing(include_str!("../lua/mark_read.lua")));
static DELETE: LazyLock<Script> = LazyLock::new(|| writing(include_str!("../lua/delete.lua")));
static DISCARD: LazyLock<Script> = LazyLock::new(|| writing(include_str!("../lua/discard.lua")));
static BLANK: LazyLock<Script> = LazyLock::new(|| writing(include_str!("../lua/blank.lua")));
static COUNT: LazyLock<Script> =
    LazyLock::new(|| Script::reading(MAILBOX, include_str!("../lua/count.lua"), refusals));

fn writing(body: &str) -> Script {
    Script::writing(MAILBOX, body, refusals)
}

fn refusals(reason: &str) -> Option<Refusal> {
    MailError::decode(reason).or_else(|| LetterError::decode(reason))
}

#[derive(Serialize, Deserialize)]
pub struct Mail {
    pub id: MailId,
    pub letter: Letter,
    /// What its parcel was packed with.
    pub attachments: Vec<Stack>,
    /// Unix milliseconds.
    pub sent: i64,
    pub expires: Option<i64>,
    pub claimed: bool,
    /// Stored apart.
    #[serde(skip)]
    pub unread: bool,
}

impl Mail {
    /// A new one without attachments.
    pub fn plain(letter: Letter, expires_in_seconds: u32) -> Self {
        let sent = now_ms();
        let expires = (expires_in_seconds > 0).then(|| sent + 1_000 * i64::from(expires_in_seconds));
        Self {
            id: MailId::random(),
            letter,
            attachments: Vec::new(),
            sent,
            expires,
            claimed: false,
            unread: true,
        }
    }
}

pub struct Mailboxes(pub Buckets);

pub struct Mailbox<'a> {
    shard: &'a Shard,
    uid: &'a str,
    mails: String,
    order: String,
    unread: String,
    unclaimed: String,
    expiry: String,
    authors: String,
}

impl Mailboxes {
    pub fn of<'a>(&'a self, uid: &'a PlayerId) -> Mailbox<'a> {
        Mailbox::new(self.0.of(uid), uid.as_str())
    }

    pub async fn bind(&self, op: &Op) -> Result<(), Refusal> {
        op.bind(self.0.of(op.name())).await
    }

    /// Deletes some of a player's mail, and blanks some of what they sent. Says whether any was left.
    pub async fn erase_some(&self, uid: &PlayerId) -> Result<bool, Refusal> {
        let own = self.of(uid);
        let ids: Vec<String> =
            own.shard.query(redis::cmd("ZRANGE").arg(&own.order).arg(0).arg(ERASED_AT_ONCE)).await?;
        try_join_all(ids.iter().map(|id| own.discard(id))).await?;
        let mut erased = ids.len();
        for shard in self.0.iter() {
            let mut range = redis::cmd("ZRANGE");
            range.arg(shard.key("authors")).arg(format!("({uid} ")).arg(format!("({uid}!"));
            let sent: Vec<String> =
                shard.query(range.arg(&["BYLEX", "LIMIT", "0"]).arg(ERASED_AT_ONCE)).await?;
            let mails = sent.iter().filter_map(|member| member.split_once(' ')?.1.split_once(' '));
            try_join_all(
                mails.map(
                    |(to, id)| async move { Mailbox::new(shard, to).run::<()>(&BLANK, &(to, id)).await },
                ),
            )
            .await?;
            erased += sent.len();
        }
        Ok(erased > 0)
    }

    /// Deletes some of the mails whose time is up, and says whether more are due.
    pub async fn expire_some(&self) -> Result<bool, Refusal> {
        Ok(try_join_all(self.0.iter().map(expire_some_in)).await?.contains(&true))
    }
}

async fn expire_some_in(shard: &Shard) -> Result<bool, Refusal> {
    let mut range = redis::cmd("ZRANGE");
    range
        .arg(shard.key("expiry"))
        .arg(0)
        .arg(now_ms())
        .arg(&["BYSCORE", "LIMIT", "0"])
        .arg(EXPIRIES_PER_BUCKET);
    let due: Vec<String> = shard.query(&range).await?;
    try_join_all(due.iter().map(|member| async move {
        let (uid, id) = member.split_once(' ').unwrap_or_default();
        Mailbox::new(shard, uid).discard(id).await
    }))
    .await?;
    Ok(due.len() == EXPIRIES_PER_BUCKET)
}

impl<'a> Mailbox<'a> {
    fn new(shard: &'a Shard, uid: &'a str) -> Self {
        let [mails, order, unread, unclaimed] =
            ["mails", "order", "unread", "unclaimed"].map(|name| shard.key_of(name, uid));
        Self {
            shard,
            uid,
            mails,
            order,
            unread,
            unclaimed,
            expiry: shard.key("expiry"),
            authors: shard.key("authors"),
        }
    }

    fn keys(&self) -> [&str; 6] {
        [&self.mails, &self.order, &self.unread, &self.unclaimed, &self.expiry, &self.authors]
    }

    async fn run<T: DeserializeOwned>(
        &self,
        script: &Script,
        arguments: &impl Serialize,
    ) -> Result<T, Refusal> {
        self.shard.call(script, &self.keys(), arguments).await
    }

    /// Gives the id that the op first stored, which is the mail's own unless this is a repeat.
    pub async fn add(
        &self,
        op: &Op,
        mail: &Mail,
        max_mails: Option<u32>,
        refusal: Option<&str>,
    ) -> Result<MailId, Refusal> {
        op.run(self.shard, &ADD, &self.keys(), &(self.uid, mail, max_mails, refusal)).await
    }

    pub async fn get(&self, id: &MailId) -> Result<Option<Mail>, Refusal> {
        self.shard.record(&self.mails, id).await
    }

    /// Gives all, the unread and the unclaimed.
    pub async fn count(&self) -> Result<(u32, u32, u32), Refusal> {
        self.run(&COUNT, &()).await
    }

    pub async fn oldest_unclaimed(&self, limit: usize) -> Result<Vec<String>, Refusal> {
        self.shard.query(redis::cmd("ZRANGE").arg(&self.unclaimed).arg(0).arg(limit - 1)).await
    }

    /// Gives a page, and the cursor of the next or an empty string.
    pub async fn page(
        &self,
        after: Option<u64>,
        limit: u32,
        newest_first: bool,
    ) -> Result<(Vec<Mail>, String), Refusal> {
        let (start, end) = if newest_first { ("+inf", "-inf") } else { ("-inf", "+inf") };
        let mut range = redis::cmd("ZRANGE");
        range.arg(&self.order).arg(after.map_or(start.to_owned(), |after| format!("({after}"))).arg(end);
        range.arg(newest_first.then_some("REV")).arg(&["BYSCORE", "WITHSCORES", "LIMIT", "0"]).arg(limit + 1);
        let order: Vec<(String, f64)> = self.shard.query(&range).await?;
        let (mut mails, mut bytes, mut passed) = (Vec::<Mail>::new(), 0, 0);
        'page: for chunk in order[..order.len().min(limit as usize)].chunks(MAILS_PER_READ) {
            let ids: Vec<&String> = chunk.iter().map(|(id, _)| id).collect();
            let (mut records, mut marks) = (redis::cmd("HMGET"), redis::cmd("SMISMEMBER"));
            let (stored, unread): (Vec<Option<Vec<u8>>>, Vec<bool>) = tokio::try_join!(
                self.shard.query(records.arg(&self.mails).arg(&ids)),
                self.shard.query(marks.arg(&self.unread).arg(&ids)),
            )?;
            for (packed, unread) in stored.into_iter().zip(unread) {
                passed += 1;
                // It was deleted between the two reads.
                let Some(packed) = packed else { continue };
                mails.push(Mail { unread, ..decode(&packed)? });
                bytes += packed.len();
                if bytes >= MAX_PAGE_BYTES {
                    break 'page;
                }
            }
        }
        mails.retain(|mail| mail.expires.is_none_or(|expires| expires > now_ms()));
        Ok((mails, if passed < order.len() { order[passed - 1].1.to_string() } else { String::new() }))
    }

    /// Claims a mail for which the ledger holds no parcel.
    pub async fn claim_without_parcel(&self, op: &Op, id: &MailId) -> Result<(), Refusal> {
        op.run(self.shard, &CLAIM, &self.keys(), &(id,)).await
    }

    pub async fn mark_claimed(&self, id: &MailId) -> Result<(), Refusal> {
        self.run(&MARK_CLAIMED, &(id,)).await
    }

    pub async fn mark_read(&self, id: Option<MailId>) -> Result<(), Refusal> {
        self.run(&MARK_READ, &(id,)).await
    }

    /// Deletes a mail even if it has attachments.
    pub async fn discard(&self, id: &str) -> Result<(), Refusal> {
        self.run(&DISCARD, &(self.uid, id)).await
    }

    pub async fn delete(&self, id: &MailId) -> Result<(), Refusal> {
        self.run(&DELETE, &(self.uid, id)).await
    }
}
