//! Who sees whom: a grid of 10 × 10 cells, in which an entity sees its own cell and the eight around it.
//!
//! A move changes an entity's position at once and its cell at the end of the tick, so a player gets one
//! `entity_moved` for it per tick, and enters and leaves always pair up.

use std::collections::HashMap;

use nythros_content::{Point, View as Reach};
use nythros_proto::world::{Position, Sighting, event::Event};

use crate::frames::{Client, Frames};

const CELL_SIZE: i16 = 10;

pub type Key = u64;
type Cell = (i16, i16);

/// What an entity is to the rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    Player(Client),
    /// Its index among the channel's monsters.
    Monster(usize),
    Drop,
}

impl Body {
    fn client(self) -> Option<Client> {
        if let Self::Player(client) = self { Some(client) } else { None }
    }
}

struct Entity {
    id: String,
    body: Body,
    /// The item of a drop.
    item: String,
    position: Point,
    cell: Cell,
    motion: Option<Motion>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Step,
    Teleport,
}

pub struct View {
    reach: Reach,
    entities: HashMap<Key, Entity>,
    keys: HashMap<String, Key>,
    cells: HashMap<Cell, Vec<(Key, Body)>>,
    moved: Vec<Key>,
    last_key: Key,
}

pub fn position((x, y): Point) -> Position {
    Position { x: x.into(), y: y.into() }
}

fn adjacent(a: Cell, b: Cell) -> bool {
    a.0.abs_diff(b.0) <= 1 && a.1.abs_diff(b.1) <= 1
}

fn around((x, y): Cell) -> impl Iterator<Item = Cell> {
    (-1..=1).flat_map(move |dx| (-1..=1).map(move |dy| (x + dx, y + dy)))
}

impl View {
    pub fn new(reach: Reach) -> Self {
        Self {
            reach,
            entities: HashMap::new(),
            keys: HashMap::new(),
            cells: HashMap::new(),
            moved: Vec::new(),
            last_key: 0,
        }
    }

    pub fn sees(&self, from: Point, to: Point) -> bool {
        adjacent(self.cell_of(from), self.cell_of(to))
    }

    pub fn find(&self, id: &str) -> Option<(Key, Body)> {
        self.keys.get(id).map(|key| (*key, self.entities[key].body))
    }

    pub fn id(&self, key: Key) -> &str {
        &self.entities[&key].id
    }

    pub fn position(&self, key: Key) -> Point {
        self.entities[&key].position
    }

    pub fn sighting(&self, key: Key) -> Sighting {
        let entity = &self.entities[&key];
        Sighting {
            id: entity.id.clone(),
            position: Some(position(entity.position)),
            kind: entity.item.clone(),
        }
    }

    /// The players who see an entity, itself included.
    pub fn audience(&self, key: Key) -> impl Iterator<Item = Client> {
        self.members(around(self.entities[&key].cell)).filter_map(|(_, body)| body.client())
    }

    /// Adds an entity, and introduces it and its neighbours to each other.
    pub fn add(&mut self, id: String, body: Body, item: String, position: Point, frames: &mut Frames) -> Key {
        self.last_key += 1;
        let (key, cell) = (self.last_key, self.cell_of(position));
        self.keys.insert(id.clone(), key);
        self.entities.insert(key, Entity { id, body, item, position, cell, motion: None });

        frames.tell(self.audience(key), Event::Entered(self.sighting(key)));
        if let Some(client) = body.client() {
            for (other, _) in self.members(around(cell)) {
                frames
                    .tell([client], Event::Entered(Sighting { kind: String::new(), ..self.sighting(other) }));
            }
        }
        self.cells.entry(cell).or_default().push((key, body));
        key
    }

    /// Takes an entity out, telling nobody.
    pub fn remove(&mut self, key: Key) {
        if let Some(entity) = self.entities.remove(&key) {
            self.keys.remove(&entity.id);
            self.leave_cell(key, entity.cell);
        }
    }

    /// Takes an entity out, telling the others who saw it.
    pub fn remove_in_sight(&mut self, key: Key, frames: &mut Frames) {
        self.leave_cell(key, self.entities[&key].cell);
        frames.tell(self.audience(key), Event::Left(self.sighting(key)));
        self.remove(key);
    }

    pub fn move_to(&mut self, key: Key, position: Point, motion: Motion) {
        if let Some(entity) = self.entities.get_mut(&key) {
            entity.position = position;
            if entity.motion.replace(motion).is_none() {
                self.moved.push(key);
            }
        }
    }

    pub fn publish_moves(&mut self, frames: &mut Frames) {
        for key in std::mem::take(&mut self.moved) {
            let Some(entity) = self.entities.get_mut(&key) else { continue };
            let (motion, body, from, position) =
                (entity.motion.take(), entity.body, entity.cell, entity.position);
            let to = self.cell_of(position);
            if from != to {
                self.leave_cell(key, from);
                let mut leaving = self.sighting(key);
                leaving.position.take_if(|_| motion == Some(Motion::Teleport));
                self.exchange(
                    body,
                    leaving,
                    around(from).filter(|cell| !adjacent(*cell, to)),
                    Event::Left,
                    frames,
                );
                self.exchange(
                    body,
                    self.sighting(key),
                    around(to).filter(|cell| !adjacent(*cell, from)),
                    Event::Entered,
                    frames,
                );
                self.cells.entry(to).or_default().push((key, body));
                self.entities.entry(key).and_modify(|entity| entity.cell = to);
            }
            frames.tell(
                self.audience(key).filter(|client| Some(*client) != body.client()),
                Event::Moved(self.sighting(key)),
            );
        }
    }

    /// Tells those in the cells about the mover, and the mover about them.
    fn exchange(
        &self,
        mover: Body,
        seen: Sighting,
        cells: impl Iterator<Item = Cell>,
        event: fn(Sighting) -> Event,
        frames: &mut Frames,
    ) {
        let others: Vec<(Key, Body)> = self.members(cells).collect();
        frames.tell(others.iter().filter_map(|(_, body)| body.client()), event(seen));
        if let Some(client) = mover.client() {
            others.iter().for_each(|(other, _)| frames.tell([client], event(self.sighting(*other))));
        }
    }

    fn members(&self, cells: impl Iterator<Item = Cell>) -> impl Iterator<Item = (Key, Body)> {
        cells.filter_map(|cell| self.cells.get(&cell)).flatten().copied()
    }

    fn leave_cell(&mut self, key: Key, cell: Cell) {
        if let Some(members) = self.cells.get_mut(&cell) {
            members.retain(|(member, _)| *member != key);
            if members.is_empty() {
                self.cells.remove(&cell);
            }
        }
    }

    fn cell_of(&self, (x, y): Point) -> Cell {
        match self.reach {
            Reach::Grid => (x.div_euclid(CELL_SIZE), y.div_euclid(CELL_SIZE)),
            Reach::Whole => (0, 0),
        }
    }
}
