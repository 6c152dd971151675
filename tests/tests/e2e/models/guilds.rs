use std::collections::{BTreeMap, BTreeSet};

use nythros_tests::*;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::teams::require;

const UIDS: [&str; 5] = ["a", "b", "c", "d", "e"];
const CREATED_SIZE: usize = 2;
const MEMBER: u8 = 1;
const OFFICER: u8 = 2;
const LEADER: u8 = 3;

type Uid = &'static str;

#[derive(Default)]
struct Guild {
    /// With their ranks, by seniority.
    members: Vec<(Uid, u8)>,
    applicants: BTreeSet<Uid>,
    barred: BTreeSet<Uid>,
    is_open: bool,
}

impl Guild {
    fn rank(&self, uid: Uid) -> Option<u8> {
        self.members.iter().find(|member| member.0 == uid).map(|member| member.1)
    }

    fn has_room(&self) -> Result<(), &'static str> {
        require(self.is_open || self.members.len() < CREATED_SIZE, "guild_full")
    }

    fn admit(&mut self, uid: Uid) -> Result<(), &'static str> {
        self.has_room()?;
        self.applicants.remove(uid);
        self.barred.remove(uid);
        self.members.push((uid, MEMBER));
        Ok(())
    }
}

#[derive(Default)]
struct Model(BTreeMap<&'static str, Guild>);

impl Model {
    fn guild_of(&self, uid: Uid) -> Option<&'static str> {
        self.0.iter().find(|(_, guild)| guild.rank(uid).is_some()).map(|(id, _)| *id)
    }

    /// `yes` accepts an application, or makes an officer.
    fn apply(
        &mut self,
        action: &str,
        id: &'static str,
        uid: Uid,
        target: Uid,
        yes: bool,
    ) -> Result<(), &'static str> {
        let (own, target_is_free) = (self.guild_of(uid), self.guild_of(target).is_none());
        match action {
            "Join" if own == Some(id) => return Ok(()),
            "Create" | "Join" | "Apply" => require(own.is_none(), "already_in_guild")?,
            "Leave" => require(own == Some(id), "not_member")?,
            _ => {}
        }
        if matches!(action, "Create" | "Join") && !self.0.contains_key(id) {
            self.0.insert(
                id,
                Guild { members: vec![(uid, LEADER)], is_open: action == "Join", ..Guild::default() },
            );
            return Ok(());
        }
        let guild = self.0.get_mut(id).ok_or("guild_not_found")?;
        if matches!(action, "Approve" | "Kick" | "Promote" | "Transfer" | "Disband") {
            let rank = guild.rank(uid).ok_or("not_member")?;
            require(
                rank >= if matches!(action, "Approve" | "Kick") { OFFICER } else { LEADER },
                "permission_denied",
            )?;
            let outranks = guild.rank(target).is_some_and(|theirs| theirs < rank);
            require(outranks || !matches!(action, "Kick" | "Promote" | "Transfer"), "target_invalid")?;
        }
        match action {
            "Create" => return Err("guild_exists"),
            "Join" => require(guild.is_open && !guild.barred.contains(uid), "permission_denied")
                .and_then(|()| guild.admit(uid))?,
            "Apply" => {
                require(!guild.applicants.contains(uid), "already_applied")?;
                guild.has_room()?;
                guild.applicants.insert(uid);
            }
            "Approve" if !guild.applicants.contains(target) => return Err("application_not_found"),
            "Approve" if yes => {
                require(target_is_free, "already_in_guild").and_then(|()| guild.admit(target))?
            }
            "Approve" => drop(guild.applicants.remove(target)),
            "Kick" => {
                guild.members.retain(|member| member.0 != target);
                guild.barred.insert(target);
            }
            "Promote" => {
                guild.members.iter_mut().find(|member| member.0 == target).unwrap().1 =
                    if yes { OFFICER } else { MEMBER }
            }
            "Transfer" => {
                for (member, rank) in
                    guild.members.iter_mut().filter(|member| [uid, target].contains(&member.0))
                {
                    *rank = if *member == target { LEADER } else { OFFICER };
                }
            }
            "Leave" => guild.members.retain(|member| member.0 != uid),
            _ => guild.members.clear(),
        }
        // The senior of the highest rank leads.
        match guild.members.iter_mut().min_by_key(|member| LEADER - member.1) {
            Some(highest) => highest.1 = LEADER,
            None => drop(self.0.remove(id)),
        }
        Ok(())
    }
}

#[tokio::test]
async fn guilds_follow_their_model() {
    let (realm, mut dice) = (Realm::start(), StdRng::seed_from_u64(1));
    let (mut model, mut met) = (Model::default(), BTreeSet::new());
    for _ in 0..2 * super::STEPS {
        let weighted = [
            ("Create", 4),
            ("Join", 4),
            ("Apply", 5),
            ("Approve", 8),
            ("Kick", 3),
            ("Promote", 4),
            ("Transfer", 2),
            ("Leave", 4),
            ("Disband", 1),
        ];
        let action = weighted.choose_weighted(&mut dice, |(_, weight)| *weight).unwrap().0;
        let [uid, target] = [(); 2].map(|()| *UIDS.choose(&mut dice).unwrap());
        let any_guild = *["g", "h"].choose(&mut dice).unwrap();
        let (id, yes) = (
            model.guild_of(uid).filter(|_| dice.random_bool(0.8)).unwrap_or(any_guild),
            dice.random_bool(0.7),
        );
        let name = format!("guild.v1.GuildService/{action}");
        let request = json!({
            "uid": uid, "guild_id": id, "target_uid": target, "accept": yes, "max_members": CREATED_SIZE,
            "role": if yes { "officer" } else { "member" },
        });
        let request = fitted_to(&name, request);
        let expected = model.apply(action, id, uid, target, yes).err().unwrap_or("ok");
        assert_eq!(realm.outcome(&name, request.clone()).await, expected, "{action} {request}");
        met.insert(expected);
        if expected != "ok" {
            continue;
        }
        let stored = realm.try_call("guild.v1.GuildService/GetGuild", json!({"guild_id": id})).await.ok();
        let ranked = |guild: &Guild, ranks: &[u8]| -> Vec<Uid> {
            guild.members.iter().filter(|member| ranks.contains(&member.1)).map(|member| member.0).collect()
        };
        assert_eq!(
            stored.map(|guild| json!([[guild["leader_uid"]], guild["officers"], guild["members"]])),
            model.0.get(id).map(|guild| json!([
                ranked(guild, &[LEADER]),
                ranked(guild, &[OFFICER]),
                ranked(guild, &[MEMBER, OFFICER, LEADER])
            ])),
        );
        assert_eq!(realm.presence(target).await["guild_id"], model.guild_of(target).unwrap_or_default());
    }
    super::assert_met(
        &met,
        "ok already_in_guild not_member guild_not_found permission_denied target_invalid guild_exists guild_full \
         already_applied application_not_found",
    );
}
