//! The checks that need the whole file.

use std::collections::HashSet;

use nythros_types::{ContentId, QuestKind, goods::MAX_STACKS};

use crate::{Catalog, Content, Id, Located, Reward};

const MAX_CHANNELS_PER_MAP: usize = 1_000;
const MAX_WORD_CHARS: usize = 100;
const MAX_CHAIN_QUESTS: usize = 1_000;
const MAX_BOARDS: usize = 1_000;
const MAX_REWARDED_RANK: u32 = 1_000_000;
const MAX_RANK_REWARDS: usize = 100;
const MAX_KEPT_SEASONS: u16 = 1_000;

/// Each problem's byte offset and message, in the order of the file.
pub fn problems(content: &Content) -> Vec<(usize, String)> {
    let mut checker = Checker { content, problems: Vec::new() };
    checker.goods();
    checker.world();
    checker.quests();
    checker.boards();
    for word in &content.filter.words {
        let length = word
            .trim_matches(|character: char| "*＊".contains(character) || character.is_whitespace())
            .chars()
            .count();
        checker.require((1..=MAX_WORD_CHARS).contains(&length), word, || {
            format!("a filtered word must have 1 to {MAX_WORD_CHARS} characters")
        });
        checker.require(!word.trim().contains([',', ';', '\n', '，', '；', '、']), word, || {
            r#"put each filtered word in quotes of its own, as in ["gold seller", "noob*"]"#.to_owned()
        });
    }
    checker.problems.sort();
    checker.problems
}

struct Checker<'a> {
    content: &'a Content,
    problems: Vec<(usize, String)>,
}

impl<'a> Checker<'a> {
    fn require<T>(&mut self, holds: bool, at: &Located<T>, message: impl FnOnce() -> String) {
        if !holds {
            self.problems.push((at.offset(), message()));
        }
    }

    fn unique<T: AsRef<str> + 'a>(&mut self, kind: &str, ids: impl IntoIterator<Item = &'a Located<T>>) {
        let mut ids: Vec<_> = ids.into_iter().collect();
        ids.sort_by_key(|id| id.offset());
        let mut seen = HashSet::new();
        for id in ids {
            self.require(seen.insert(id.as_ref()), id, || format!("repeated {kind} `{}`", id.as_ref()));
        }
    }

    fn known<T>(&mut self, table: &str, catalog: &Catalog<T>, id: &Id) {
        self.require(catalog.get(id).is_some(), id, || format!("unknown id `{id}`: no [[{table}]] has it"));
    }

    fn known_asset(&mut self, id: &Id) {
        let known = self.content.has(&self.content.asset(id));
        self.require(known, id, || format!("unknown id `{id}`: no [[item]] or [[currency]] has it"));
    }

    fn goods(&mut self) {
        let Content { items, currencies, drop_tables, .. } = self.content;
        let currency_ids = currencies.all().iter().map(|currency| &currency.id);
        self.unique("item or currency id", items.all().iter().map(|item| &item.id).chain(currency_ids));
        for item in items.all() {
            let id = &item.id;
            self.require(**id != ContentId::default_currency(), id, || {
                format!("`{id}` is the default currency; name the item otherwise")
            });
            self.require(item.max_hp == 0 || item.slot.is_some(), id, || {
                format!("item `{id}` has max_hp but no slot to wear it in")
            });
        }
        self.unique("drop table id", drop_tables.all().iter().map(|table| &table.id));
        for table in drop_tables.all() {
            self.require(table.rows.len() <= MAX_STACKS, &table.id, || {
                format!("a drop table has at most {MAX_STACKS} rows")
            });
            for row in &table.rows {
                self.known_asset(&row.item);
                let ordered = row.max_count.is_none_or(|max| max >= row.min_count);
                self.require(ordered, &row.item, || {
                    format!("the row for `{}` has max_count below min_count", row.item)
                });
            }
        }
    }

    fn world(&mut self) {
        let Content { monsters, drop_tables, npcs, maps, .. } = self.content;
        self.unique("monster id", monsters.all().iter().map(|monster| &monster.id));
        for table in monsters.all().iter().filter_map(|monster| monster.drops.as_ref()) {
            self.known("drop_table", drop_tables, table);
        }
        self.unique("NPC id", npcs.all().iter().map(|npc| &npc.id));
        for npc in npcs.all() {
            let paired = npc.map.is_some() == npc.position.is_some();
            self.require(paired, &npc.id, || {
                format!("NPC `{}` needs both map and position, or neither", npc.id)
            });
            if let Some(map) = &npc.map {
                self.known("map", maps, map);
            }
        }
        self.unique("map id", maps.all().iter().map(|map| &map.id));
        for map in maps.all() {
            let fits = map.channels.len() <= MAX_CHANNELS_PER_MAP;
            self.require(fits, &map.id, || format!("a map has at most {MAX_CHANNELS_PER_MAP} channels"));
            self.unique("channel id", &map.channels);
            self.unique("spawn id", map.spawns.iter().map(|spawn| &spawn.id));
            for spawn in &map.spawns {
                self.known("monster", monsters, &spawn.monster);
                self.require(!spawn.id.as_str().starts_with("drop-"), &spawn.id, || {
                    "ids that start with `drop-` belong to drops".to_owned()
                });
            }
        }
    }

    fn rewards<T>(&mut self, at: &Located<T>, rewards: &'a [Reward]) {
        self.require(rewards.len() <= MAX_STACKS, at, || {
            format!("a reward has at most {MAX_STACKS} entries")
        });
        self.unique("reward", rewards.iter().map(|reward| &reward.item));
        rewards.iter().for_each(|reward| self.known_asset(&reward.item));
    }

    fn boards(&mut self) {
        let boards = self.content.boards.all();
        self.unique("board id", boards.iter().map(|board| &board.id));
        for (index, board) in boards.iter().enumerate() {
            self.require(index != MAX_BOARDS, &board.id, || {
                format!("a file has at most {MAX_BOARDS} boards")
            });
            self.require(board.rewards.len() <= MAX_RANK_REWARDS, &board.id, || {
                format!("a board has at most {MAX_RANK_REWARDS} rewards")
            });
            let keeps_few = board.keep_seasons.is_none_or(|kept| kept.get() <= MAX_KEPT_SEASONS);
            self.require(keeps_few, &board.id, || format!("keep_seasons may be at most {MAX_KEPT_SEASONS}"));
            let mut last_before = 0;
            for reward in &board.rewards {
                let (first, last) = *reward.ranks;
                self.require(
                    last_before < first && first <= last && last <= MAX_REWARDED_RANK,
                    &reward.ranks,
                    || {
                        format!(
                            "ranks must be [first, last], above {last_before} and at most {MAX_REWARDED_RANK}"
                        )
                    },
                );
                self.require(!reward.items.is_empty(), &reward.ranks, || {
                    "these ranks have no items".to_owned()
                });
                self.rewards(&reward.ranks, &reward.items);
                last_before = last;
            }
        }
    }

    fn quests(&mut self) {
        let Content { quests, chains, monsters, npcs, .. } = self.content;
        self.unique("quest id", quests.all().iter().map(|quest| &quest.id));
        for quest in quests.all() {
            match quest.kind {
                QuestKind::Kill => self.known("monster", monsters, &quest.target),
                QuestKind::Collect => self.known_asset(&quest.target),
                QuestKind::Talk => self.known("npc", npcs, &quest.target),
            }
            self.rewards(&quest.id, &quest.rewards);
        }
        self.unique("chain id", chains.all().iter().map(|chain| &chain.id));
        // A quest in two chains could end up waiting for itself.
        self.unique("quest in the chains:", chains.all().iter().flat_map(|chain| chain.quests.iter()));
        for chain in chains.all() {
            self.require(!chain.quests.is_empty(), &chain.quests, || {
                format!("chain `{}` is empty; list its quests", chain.id)
            });
            self.require(chain.quests.len() <= MAX_CHAIN_QUESTS, &chain.quests, || {
                format!("a chain has at most {MAX_CHAIN_QUESTS} quests")
            });
            for quest in chain.quests.iter() {
                self.known("quest", quests, quest);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Content, EXAMPLE};

    /// Breaks the example by one replacement, and expects the first problem on the line that changed.
    fn assert_names_the_line(from: &str, to: &str, expected: &str) {
        let offset = EXAMPLE.find(from).unwrap();
        let line = EXAMPLE[..offset].matches('\n').count() + 1;
        for newline in ["\n", "\r\n"] {
            let problems =
                Content::parse(&EXAMPLE.replacen(from, to, 1).replace('\n', newline)).err().unwrap();
            assert!(
                problems.iter().any(|problem| problem.line == line && problem.message.contains(expected)),
                "line {line}: {problems:?}"
            );
        }
    }

    #[test]
    fn the_example_loads_as_editors_save_it() {
        for text in [EXAMPLE.to_owned(), format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"))] {
            assert_eq!(Content::parse(&text).ok().unwrap().chains.get("main-line").unwrap().quests.len(), 3);
        }
    }

    #[test]
    fn problems_name_their_line() {
        assert_names_the_line("max_hp = 30", "maxhp = 30", "unknown field `maxhp`");
        assert_names_the_line("[[chain]]", "[[chains]]", "unknown field `chains`");
        assert_names_the_line("target = \"wolf\"", "target = \"wolves\"", "unknown id `wolves`");
        assert_names_the_line("{ item = \"sword\"", "{ item = \"sord\"", "unknown id `sord`");
        assert_names_the_line("id = \"bone\"", "id = \"potion\"", "repeated item or currency id `potion`");
        assert_names_the_line("id = \"wolf\"", "id = \"grey wolf\"", "an id must be");
        assert_names_the_line("[\"kill_wolves\", \"collect_bones\", \"talk_elder\"]", "[]", "is empty");
        assert_names_the_line("\"collect_bones\", \"talk_elder\"]", "\"kill_wolves\"]", "repeated quest");
        assert_names_the_line("required = 2", "required = 0", "from 1 to");
        assert_names_the_line("fee_percent = 0", "fee_percent = 2.555", "up to two decimals");
        assert_names_the_line("ranks = [2, 10]", "ranks = [1, 10]", "above 1");
        assert_names_the_line("Europe/Berlin", "Europe/Bonn", "unknown time zone `Europe/Bonn`");
        assert_names_the_line("at = \"05:00\"", "at = \"5 am\"", "such as \"05:00\"");
        assert_names_the_line("hp = 150", "hp = \"150\"", "invalid type");
        assert_names_the_line("\"gold seller\", \"noob*\"", "\"gold seller, noob*\"", "quotes of its own");
        assert_eq!(Content::parse(" \n").err().unwrap()[0].message, "the file is empty");
    }
}
