//! What players are to be told at the end of the tick.

use std::collections::HashMap;

use nythros_proto::world::{self as proto, Packet, PlayResponse, Rejection, event::Event};

/// One socket of one edge's stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Client {
    pub link: u32,
    pub socket: u64,
}

/// Who asked for something, and the id to echo to them.
#[derive(Clone, Debug)]
pub struct Asker {
    pub client: Client,
    pub request_id: Option<String>,
}

pub fn rejection(reason: &str, message: impl Into<String>) -> Rejection {
    Rejection { reason: reason.to_owned(), message: message.into() }
}

#[derive(Default)]
pub struct Frames {
    events: Vec<proto::Event>,
    packets: HashMap<Client, Vec<u32>>,
}

impl Frames {
    /// Stores the event once, however many hear it.
    pub fn tell(&mut self, clients: impl IntoIterator<Item = Client>, event: Event) {
        self.push(clients, None, event);
    }

    pub fn answer(&mut self, asker: &Asker, event: Event) {
        self.push([asker.client], asker.request_id.clone(), event);
    }

    fn push(&mut self, clients: impl IntoIterator<Item = Client>, request_id: Option<String>, event: Event) {
        let index = self.events.len() as u32;
        let heard =
            clients.into_iter().map(|client| self.packets.entry(client).or_default().push(index)).count();
        if heard > 0 {
            self.events.push(proto::Event { request_id, event: Some(event) });
        }
    }

    /// Empties itself into one message for each link, holding the events that its players hear.
    pub fn take(&mut self) -> impl Iterator<Item = (u32, PlayResponse)> + use<> {
        let events = std::mem::take(&mut self.events);
        let mut links: HashMap<u32, (PlayResponse, Vec<Option<u32>>)> = HashMap::new();
        for (client, mut indexes) in self.packets.drain() {
            let (response, renumbered) = links
                .entry(client.link)
                .or_insert_with(|| (PlayResponse::default(), vec![None; events.len()]));
            for index in &mut indexes {
                let old = *index as usize;
                *index = *renumbered[old].get_or_insert_with(|| {
                    response.events.push(events[old].clone());
                    response.events.len() as u32 - 1
                });
            }
            response.packets.push(Packet { socket: client.socket, events: indexes });
        }
        links.into_iter().map(|(link, (response, _))| (link, response))
    }
}
