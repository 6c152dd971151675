//! Which of one edge's sockets hear which groups. It reads what the scripts publish:
//!
//! | Message | Meaning |
//! |---|---|
//! | `push <socket> <type>\n<json>` | a frame for one socket |
//! | `group <group> <link> <socket> <type> [<speaker>]\n<json>` | a frame for a group, except that socket |
//! | `players <uid>,… <type>\n<json>` | a frame for each of those players |
//! | `hears <socket> <group>…` | the socket's groups from here on. `@<uid>` is the player's own, and those in `!<uid>` block that speaker. |
//! | `registered <socket>`, `evict <socket> <reason>`, `synced <number>` | passed on to the edge |
//!
//! One publication may hold several messages, each after a zero byte.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use nythros_proto::delivery::{Delivery, Eviction, link_event::Event};

pub fn messages_in(publication: &[u8]) -> impl Iterator<Item = &str> {
    let text = str::from_utf8(publication).unwrap_or_default();
    let most = if text.starts_with('\0') { usize::MAX } else { 1 };
    text.splitn(most, '\0')
}

pub struct Router {
    link: String,
    listeners: HashMap<Arc<str>, HashSet<u64>>,
    groups_of: HashMap<u64, Box<[Arc<str>]>>,
}

impl Router {
    pub fn new(link: String) -> Self {
        Self { link, listeners: HashMap::new(), groups_of: HashMap::new() }
    }

    /// What the edge must be told of a message, if anything. A later release's messages are passed over.
    pub fn route(&mut self, message: &str) -> Option<Event> {
        let (header, payload) = message.split_once('\n').unwrap_or((message, ""));
        let mut words = header.split(' ');
        let (verb, subject) = (words.next()?, words.next()?);
        let sockets = match verb {
            "push" => vec![subject.parse().ok()?],
            "group" => {
                let listeners = self.listeners.get(subject)?;
                let (link, socket) = (words.next()?, words.next()?);
                let sender = socket.parse::<u64>().ok().filter(|_| link == self.link);
                let deaf =
                    words.clone().nth(1).and_then(|speaker| self.listeners.get(&*format!("!{speaker}")));
                let hears =
                    |socket: &u64| Some(*socket) != sender && !deaf.is_some_and(|deaf| deaf.contains(socket));
                listeners.iter().copied().filter(hears).collect()
            }
            "players" => {
                let own_groups =
                    subject.split(',').filter_map(|uid| self.listeners.get(&*["@", uid].concat()));
                own_groups.flatten().copied().collect()
            }
            "hears" => {
                self.regroup(subject.parse().ok()?, words);
                return None;
            }
            "registered" => return Some(Event::Registered(subject.parse().ok()?)),
            "synced" => return Some(Event::Synced(subject.parse().ok()?)),
            "evict" => {
                let socket = subject.parse().ok()?;
                self.regroup(socket, std::iter::empty());
                return Some(Event::Eviction(Eviction { socket, reason: words.next()?.to_owned() }));
            }
            _ => return None,
        };
        if sockets.is_empty() {
            return None;
        }
        Some(Event::Delivery(Delivery {
            sockets,
            r#type: words.next()?.to_owned(),
            payload_json: payload.to_owned(),
        }))
    }

    fn regroup<'a>(&mut self, socket: u64, groups: impl Iterator<Item = &'a str>) {
        for group in self.groups_of.remove(&socket).unwrap_or_default() {
            if self
                .listeners
                .get_mut(&group)
                .is_some_and(|listeners| listeners.remove(&socket) && listeners.is_empty())
            {
                self.listeners.remove(&group);
            }
        }
        let join = |name: &str| {
            // Every listener shares the one copy of the name.
            let group =
                self.listeners.get_key_value(name).map_or_else(|| name.into(), |(group, _)| group.clone());
            self.listeners.entry(Arc::clone(&group)).or_default().insert(socket);
            group
        };
        let joined: Box<[Arc<str>]> = groups.map(join).collect();
        if !joined.is_empty() {
            self.groups_of.insert(socket, joined);
        }
    }
}
