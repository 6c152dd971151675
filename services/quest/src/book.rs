//! The quests of the content, and how a player's stored progress reads against them.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use nythros_content::{Content, Quest};
use nythros_proto::quest as proto;
use nythros_types::{Amount, ContentId, Progress, QuestKind};
use serde::{Deserialize, Serialize};

/// One player's stored progress in one quest.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct State {
    count: i64,
    /// Stays set if the content later asks for more.
    completed: bool,
    rewarded: bool,
}

pub type States = HashMap<String, State>;

/// A quest as the scripts need it.
#[derive(Clone, Serialize)]
pub struct Goal {
    id: ContentId,
    required: Amount,
    chain: Option<ContentId>,
    /// How many quests come before it in its chain.
    earlier: usize,
}

/// What `report.lua` is to do: each event's count and the goals that it feeds, and those goals' chains.
pub type Plan<'a> = (Vec<(Amount, &'a [Goal])>, HashMap<&'a ContentId, &'a [Goal]>);

pub struct QuestBook {
    pub content: Arc<Content>,
    by_target: HashMap<(QuestKind, ContentId), Vec<Goal>>,
    chains: HashMap<ContentId, Vec<Goal>>,
}

impl QuestBook {
    pub fn new(content: Arc<Content>) -> Self {
        let goal = |quest: &Quest, chain, earlier| Goal {
            id: (*quest.id).clone(),
            required: quest.required,
            chain,
            earlier,
        };
        let mut chains = HashMap::new();
        for chain in content.chains.all() {
            let quests = chain.quests.iter().filter_map(|id| content.quests.get(id)).enumerate();
            let goals: Vec<Goal> =
                quests.map(|(earlier, quest)| goal(quest, Some((*chain.id).clone()), earlier)).collect();
            chains.insert((*chain.id).clone(), goals);
        }
        let chained: HashMap<&ContentId, &Goal> =
            chains.values().flatten().map(|goal| (&goal.id, goal)).collect();
        let mut by_target: HashMap<_, Vec<Goal>> = HashMap::new();
        for quest in content.quests.all() {
            let goal = chained.get(&*quest.id).map_or_else(|| goal(quest, None, 0), |goal| (*goal).clone());
            by_target.entry((quest.kind, (*quest.target).clone())).or_default().push(goal);
        }
        Self { content, by_target, chains }
    }

    pub fn plan(&self, progress: &[Progress]) -> Plan<'_> {
        let events: Vec<_> = progress
            .iter()
            .filter_map(|event| {
                Some((event.count, self.by_target.get(&(event.kind, event.target.clone()))?.as_slice()))
            })
            .collect();
        let chain_ids = events.iter().flat_map(|(_, goals)| *goals).filter_map(|goal| goal.chain.as_ref());
        let chains = chain_ids.map(|id| (id, self.chains[id].as_slice())).collect();
        (events, chains)
    }

    /// How these quests stand for a player.
    pub fn describe<'a>(
        &self,
        quests: impl Iterator<Item = &'a Quest>,
        states: &States,
    ) -> Vec<proto::Quest> {
        let state = |id: &ContentId| states.get(id.as_str()).copied().unwrap_or_default();
        let completed =
            |id: &ContentId, required: Amount| state(id).completed || state(id).count >= required.get();
        let behind_the_first_open = |chain: &'_ Vec<Goal>| {
            chain.iter().take_while(|goal| completed(&goal.id, goal.required)).count() + 1
        };
        let locked: HashSet<&ContentId> = self
            .chains
            .values()
            .flat_map(|chain| chain.iter().skip(behind_the_first_open(chain)))
            .map(|goal| &goal.id)
            .collect();
        let describe = |quest: &Quest| {
            let completed = completed(&quest.id, quest.required);
            proto::Quest {
                quest_id: quest.id.to_string(),
                name: quest.name.clone().unwrap_or_else(|| quest.id.to_string()),
                count: if completed { quest.required.get() } else { state(&quest.id).count },
                required: quest.required.get(),
                completed,
                rewarded: state(&quest.id).rewarded,
                locked: !completed && locked.contains(&*quest.id),
            }
        };
        quests.map(describe).collect()
    }
}
