//! The requests on teams, guilds and friends. They have no op key, so only their rules are checked.

use rand::RngExt;

use super::{history::Outcome, player::Player};
use crate::{Value, fitted_to, json};

pub const GUILDS: usize = 8;

pub fn guild_id(index: usize) -> String {
    format!("guild-{index}")
}

impl Player<'_> {
    pub async fn mingle(&mut self) {
        let (uid, other) = (self.uid, self.anyone());
        let Ok(mut read) = self.call("presence.v1.PresenceService/GetPresence", json!({"uids": [uid]})).await
        else {
            return;
        };
        let (team, own_guild) = (read["players"][0]["team_id"].take(), read["players"][0]["guild_id"].take());
        let any_guild = guild_id(self.dice.random_range(0..GUILDS)).into();
        let guild = if own_guild == "" || self.dice.random_bool(0.2) { any_guild } else { own_guild };
        let mut fields =
            json!({"teamId": team, "guildId": guild, "targetUid": other, "accept": true, "role": "officer"});
        match self.dice.random_range(0..12) {
            0..3 => {
                let Some(invited) = self.socialise(uid, "team:invite", &fields).await else { return };
                fields["teamId"] = invited.get("teamId").unwrap_or(&invited["team_id"]).clone();
                self.socialise(other, "team:accept", &fields).await
            }
            3 => {
                let kind =
                    ["team:leave", "team:leave", "team:kick", "team:transfer"][self.dice.random_range(0..4)];
                self.socialise(uid, kind, &fields).await
            }
            4..6 => self.socialise(uid, "guild:join", &fields).await,
            6 => {
                self.socialise(other, "guild:apply", &fields).await;
                self.socialise(uid, "guild:approve", &fields).await
            }
            7 => self.socialise(uid, "guild:leave", &fields).await,
            8 => {
                let kind = ["guild:create", "guild:promote", "guild:kick", "guild:transfer", "guild:disband"]
                    [self.dice.random_range(0..5)];
                self.socialise(uid, kind, &fields).await
            }
            9 => {
                let kind = ["friend:remove", "friend:block", "friend:unblock", "friend:unblock"]
                    [self.dice.random_range(0..4)];
                self.socialise(uid, kind, &fields).await
            }
            _ => {
                self.socialise(uid, "friend:apply", &fields).await;
                self.socialise(other, "friend:accept", &json!({"targetUid": uid})).await
            }
        };
    }

    /// Gives the reply, if it was done.
    async fn socialise(&mut self, uid: &str, kind: &str, fields: &Value) -> Option<Value> {
        let reply = if uid == self.uid && self.prefers_frame() {
            let role = if kind.starts_with("team") { "team" } else { "chat" };
            self.send(role, kind, fields.clone()).await.filter(|(outcome, _)| *outcome == Outcome::Done)?.1
        } else {
            let (package, action) = kind.split_once(':')?;
            let name = format!("{package}.v1.{}Service/{}", capitalised(package), capitalised(action));
            let mut request = fitted_to(&name, fields.clone());
            request["uid"] = uid.into();
            self.call(&name, request).await.ok()?
        };
        self.run.social_changes.update(|count| count + 1);
        Some(reply)
    }
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
