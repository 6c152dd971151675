use std::collections::{BTreeMap, BTreeSet};

use nythros_tests::*;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

const UIDS: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];

#[derive(Default)]
struct Team {
    /// The first leads.
    members: Vec<&'static str>,
    invited: BTreeSet<&'static str>,
}

#[derive(Default)]
struct Model {
    teams: BTreeMap<usize, Team>,
    founded: usize,
}

pub fn require(holds: bool, or_else: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(or_else)
}

impl Model {
    fn team_of(&self, uid: &str) -> Option<usize> {
        self.teams.iter().find(|(_, team)| team.members.contains(&uid)).map(|(id, _)| *id)
    }

    fn apply(
        &mut self,
        action: &str,
        uid: &'static str,
        target: &'static str,
        id: usize,
    ) -> Result<(), &'static str> {
        let own = self.team_of(uid);
        match action {
            "Invite" => {
                require(uid != target, "target_is_sender")?;
                require(self.team_of(target).is_none(), "target_in_team")?;
                self.founded += usize::from(own.is_none());
                let founding = Team { members: vec![uid], ..Team::default() };
                let team = self.teams.entry(own.unwrap_or(self.founded)).or_insert(founding);
                require(team.members[0] == uid, "not_leader")?;
                require(team.members.len() < 5, "team_full")?;
                team.invited.insert(target);
            }
            "Accept" | "Reject" => {
                let accepts = action == "Accept";
                require(!accepts || own.is_none(), "already_in_team")?;
                let team = self.teams.get_mut(&id).ok_or(if accepts {
                    "team_not_found"
                } else {
                    "invite_not_found"
                })?;
                require(!team.invited.is_empty(), "invite_not_found")?;
                require(team.invited.contains(uid), "invite_not_for_you")?;
                require(!accepts || team.members.len() < 5, "team_full")?;
                team.invited.remove(uid);
                team.members.extend(accepts.then_some(uid));
            }
            _ => {
                require(action == "Disband" || own == Some(id), "not_member")?;
                let team = self.teams.get_mut(&id).ok_or("team_not_found")?;
                if team.members[0] == uid {
                    self.teams.remove(&id);
                } else {
                    require(action == "Leave", "not_leader")?;
                    team.members.retain(|member| *member != uid);
                }
            }
        }
        Ok(())
    }
}

#[tokio::test]
async fn teams_follow_their_model() {
    let (realm, mut dice) =
        (Setup::default().with("INVITE_SECONDS", "3600").start(), StdRng::seed_from_u64(1));
    let _online = futures_util::future::join_all(UIDS.map(|uid| realm.join("team", uid))).await;
    let (mut model, mut met) = (Model::default(), BTreeSet::new());
    for _ in 0..super::STEPS {
        let weighted = [("Invite", 10), ("Accept", 12), ("Reject", 1), ("Leave", 1), ("Disband", 1)];
        let action = weighted.choose_weighted(&mut dice, |(_, weight)| *weight).unwrap().0;
        let [mut uid, target] = [(); 2].map(|()| *UIDS.choose(&mut dice).unwrap());
        let oldest = model.teams.first_key_value().filter(|_| dice.random_bool(0.9));
        // Mostly one leader invites, so that a team fills.
        if let Some((_, team)) = oldest.filter(|_| action == "Invite") {
            uid = team.members[0];
        }
        let id = oldest.map_or_else(|| dice.random_range(0..=model.founded), |(id, _)| *id);
        let request = match action {
            "Invite" => json!({"uid": uid, "target_uid": target}),
            _ => json!({"uid": uid, "team_id": format!("team-{id}")}),
        };
        let expected = model.apply(action, uid, target, id).err().unwrap_or("ok");
        assert_eq!(
            realm.outcome(&format!("team.v1.TeamService/{action}"), request.clone()).await,
            expected,
            "{action} {request}"
        );
        met.insert(expected);
        for uid in [uid, target] {
            let stored = realm.call("team.v1.TeamService/GetTeam", json!({"uid": uid})).await;
            assert_eq!(
                stored["team"]["members"],
                json!(model.team_of(uid).map(|id| &model.teams[&id].members))
            );
        }
    }
    super::assert_met(
        &met,
        "ok target_is_sender target_in_team not_leader team_full already_in_team team_not_found invite_not_found \
         invite_not_for_you not_member",
    );
}
