//! Checks teams, guilds, friendships and presence against their rules.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use super::{
    Run,
    mingling::{GUILDS, guild_id},
    player::Player,
};
use crate::{Value, json, text};

/// A dead edge's players are promised to be offline by then.
const PRESENCE_DEADLINE: Duration = Duration::from_secs(15);

/// Pairs such as a uid and its team's id.
type Pairs = BTreeSet<(String, String)>;

fn pairs_with<'a>(list: &'a Value, second: &'a str) -> impl Iterator<Item = (String, String)> + 'a {
    list.as_array().into_iter().flatten().map(|first| (text(first).to_owned(), second.to_owned()))
}

pub async fn check(run: &Run, players: Vec<Player<'_>>) -> Vec<String> {
    let mut findings = Vec::new();
    let mut compare = |what: &str, a: &Pairs, b: &Pairs| {
        findings.extend(a.symmetric_difference(b).map(|pair| format!("{what}: {pair:?}")));
    };
    let [mut own_groups, mut rosters, mut friends, mut leaders] = [const { Pairs::new() }; 4];
    for uid in &run.uids {
        let presence = run.rig.presence(uid).await;
        let groups = ["team_id", "guild_id"].map(|field| text(&presence[field]));
        own_groups.extend(groups.iter().filter(|id| !id.is_empty()).map(|id| (uid.clone(), id.to_string())));
        let team = &run.rig.call("team.v1.TeamService/GetTeam", json!({"uid": uid})).await["team"];
        rosters.extend(pairs_with(&team["members"], groups[0]));
        let listed = run.rig.call("friend.v1.FriendService/List", json!({"uid": uid})).await;
        friends.extend(pairs_with(&listed["uids"], uid));
    }
    for id in (0..GUILDS).map(guild_id) {
        match run.rig.try_call("guild.v1.GuildService/GetGuild", json!({"guild_id": id})).await {
            Ok(guild) => {
                rosters.extend(pairs_with(&guild["members"], &id));
                leaders.insert((text(&guild["leader_uid"]).to_owned(), id));
            }
            Err(refusal) => assert_eq!(refusal.reason, "guild_not_found"),
        }
    }
    // A player's record has one team and one guild, so this also finds anyone on two rosters.
    compare("a roster and its player disagree", &own_groups, &rosters);
    compare("a guild's leader is no member", &leaders, &(&leaders & &rosters));
    compare("a friendship is not mutual", &friends, &friends.iter().cloned().map(|(a, b)| (b, a)).collect());

    let mut open = Vec::new();
    for player in players {
        for (role, mut client) in player.sockets {
            if client.try_ask("quest:list", json!({})).await.is_some() {
                open.push(((role.to_owned(), player.uid.to_owned()), client));
            }
        }
    }
    let expected = open.iter().map(|(socket, _)| socket.clone()).collect();
    compare("presence and the open sockets disagree", &online_sockets(run, &expected).await, &expected);
    drop(open);
    compare("a ghost is online", &online_sockets(run, &Pairs::new()).await, &Pairs::new());
    findings
}

/// Roles and uids, once they are as expected or the time is up.
async fn online_sockets(run: &Run, expected: &Pairs) -> Pairs {
    let started = Instant::now();
    loop {
        let read = run.rig.call("presence.v1.PresenceService/GetPresence", json!({"uids": run.uids})).await;
        let players = read["players"].as_array().into_iter().flatten();
        let online: Pairs =
            players.flat_map(|player| pairs_with(&player["sockets"], text(&player["uid"]))).collect();
        if online == *expected || started.elapsed() > PRESENCE_DEADLINE {
            return online;
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}
