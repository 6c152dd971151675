//! The quests of the content, and how a player's stored progress reads against them.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use nythros_content::{Content, Quest};
use nythros_proto::quest as proto;
use nythros_types::{Amount, ContentId, Progress, QuestKind, Stack};
use serde::{Deserialize, Serialize};

/// One player's stored progress in one quest.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct State {
    count: i64,
    /// Stays set if the content later asks for more.
    completed: bool,
    rewarded: bool,
    /// When it last counted, in Unix milliseconds.
    changed: i64,
    /// The end of the period in which it did, or 0.
    ends: i64,
}

/// The start and the end of a repeating quest's present run, in Unix milliseconds.
pub type Period = (i64, i64);

impl State {
    /// Progress lapses only once both the schedule that it was made under and the present one say so. A change
    /// of schedule thus loses nothing, and pays no reward early.
    fn is_stale(&self, period: Option<Period>, now: i64) -> bool {
        period.is_some_and(|(start, _)| self.changed < start && self.ends <= now)
    }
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

/// What `report.lua` is to do: each event's count and the goals that it feeds, those goals' chains, and the
/// periods of all among them that repeat.
pub type Plan<'a> =
    (Vec<(Amount, &'a [Goal])>, HashMap<&'a ContentId, &'a [Goal]>, HashMap<&'a ContentId, Period>);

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

    pub fn period(&self, id: &ContentId, now: i64) -> Option<Period> {
        let period = self.content.quests.get(id)?.reset.as_ref()?.period(now);
        Some((period.start, period.end))
    }

    pub fn plan(&self, progress: &[Progress], now: i64) -> Plan<'_> {
        let events: Vec<_> = progress
            .iter()
            .filter_map(|event| {
                Some((event.count, self.by_target.get(&(event.kind, event.target.clone()))?.as_slice()))
            })
            .collect();
        let chain_ids = events.iter().flat_map(|(_, goals)| *goals).filter_map(|goal| goal.chain.as_ref());
        let chains: HashMap<_, _> = chain_ids.map(|id| (id, self.chains[id].as_slice())).collect();
        let goals = events.iter().map(|(_, goals)| goals).chain(chains.values()).copied().flatten();
        let periods = goals.filter_map(|goal| Some((&goal.id, self.period(&goal.id, now)?))).collect();
        (events, chains, periods)
    }

    /// How these quests stand for a player.
    pub fn describe<'a>(
        &self,
        quests: impl Iterator<Item = &'a Quest>,
        mut states: States,
        now: i64,
    ) -> Vec<proto::Quest> {
        let ids = self.content.quests.all().iter().map(|quest| &quest.id);
        let periods: HashMap<&str, Period> =
            ids.filter_map(|id| Some((id.as_str(), self.period(id, now)?))).collect();
        states.retain(|id, state| !state.is_stale(periods.get(id.as_str()).copied(), now));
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
                resets_at_ms: periods.get(quest.id.as_str()).map_or(0, |&(start, end)| {
                    match state(&quest.id) {
                        State { changed, ends, .. } if changed < start && ends > now => ends,
                        State { ends, .. } => ends.max(end),
                    }
                }),
                rewards: Stack::to_protos(self.content.stacks(&quest.rewards)),
            }
        };
        quests.map(describe).collect()
    }
}
