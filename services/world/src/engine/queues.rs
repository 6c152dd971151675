//! Each player's errands run one at a time, in the order they arose.

use std::collections::VecDeque;

use nythros_proto::world::event::Event;
use nythros_types::{
    PlayerId, Refusal,
    refusal::{NOT_DONE, OUTCOME_UNKNOWN},
};

use super::{Engine, Message};
use crate::{
    errands::{Errand, Outcome, Task},
    frames::rejection,
};

const MAX_QUEUED_ERRANDS: usize = 1_024;

#[derive(Default)]
pub struct Queue {
    /// Each with its channel. The first is running.
    errands: VecDeque<(usize, Errand)>,
    /// The first is being retried, so players are refused at once rather than kept waiting behind it.
    pub stalled: bool,
}

impl Engine {
    /// Takes over the errands that the rules of this channel have just raised.
    pub(super) fn collect_errands(&mut self, channel: usize) {
        self.unqueued.extend(self.turn.errands.drain(..).map(|errand| (channel, errand)));
    }

    pub(super) fn start_errands(&mut self) {
        while let Some((channel, errand)) = self.unqueued.pop_front() {
            let uid = errand.uid.clone();
            let queue = self.queues.entry(uid.clone()).or_default();
            if queue.errands.len() >= MAX_QUEUED_ERRANDS || (queue.stalled && !errand.must_happen()) {
                self.apply(
                    channel,
                    errand,
                    Outcome::Refused(Refusal::not_done("the ledger is not answering")),
                );
                continue;
            }
            queue.errands.push_back((channel, errand));
            if queue.errands.len() == 1 {
                self.run_first(&uid);
            }
        }
    }

    pub(super) fn stall(&mut self, uid: &PlayerId) {
        let Some(queue) = self.queues.get_mut(uid) else { return };
        queue.stalled = true;
        // Queued afresh, those that need not wait are refused.
        self.unqueued.extend(queue.errands.drain(1..));
        if let Some((_, errand)) = queue.errands.front().filter(|(_, errand)| !errand.must_happen()) {
            self.turn.frames.answer(
                &errand.asker,
                Event::Failed(rejection(OUTCOME_UNKNOWN, "the ledger did not answer; still trying")),
            );
        }
    }

    pub(super) fn finish(&mut self, uid: &PlayerId, outcome: Outcome) {
        let Some((channel, errand)) = self.queues.get_mut(uid).and_then(|queue| queue.errands.pop_front())
        else {
            return;
        };
        self.apply(channel, errand, outcome);
        let Some(queue) = self.queues.get_mut(uid) else { return };
        queue.stalled = false;
        // A pickup that waited for its team check keeps its place.
        self.turn.errands.drain(..).for_each(|sequel| queue.errands.push_front((channel, sequel)));
        self.run_first(uid);
    }

    fn run_first(&mut self, uid: &PlayerId) {
        let Some((_, errand)) = self.queues.get(uid).and_then(|queue| queue.errands.front().cloned()) else {
            self.queues.remove(uid);
            return;
        };
        let (services, inbox) = (self.services.clone(), self.inbox.clone());
        tokio::spawn(async move {
            let (uid, stall_inbox) = (errand.uid.clone(), inbox.clone());
            let outcome = services
                .run(&errand, async move || drop(stall_inbox.send(Message::Stalled(uid)).await))
                .await;
            let _ = inbox.send(Message::Finished(errand.uid, outcome)).await;
        });
    }

    fn apply(&mut self, channel: usize, Errand { asker, task, .. }: Errand, outcome: Outcome) {
        let (channel, turn) = (&mut self.channels[channel], &mut self.turn);
        let failed = |refusal: Refusal| Event::Failed(rejection(NOT_DONE, refusal.message));
        match (task, outcome) {
            (Task::Sync(number), _) => turn.frames.answer(&asker, Event::Synced(number)),
            (Task::Kill { monster, .. }, _) => channel.kill_counted(monster, turn),
            (Task::LoadEquipment, Outcome::Equipment(equipment)) => {
                channel.wear(asker.client, &equipment, false, turn)
            }
            (Task::CheckTeam { drop_id, .. }, Outcome::SharesTeam(shares)) => {
                channel.pick_up(&asker, drop_id, Some(shares), turn)
            }
            (Task::Talk(_), Outcome::Done) => turn.frames.answer(&asker, Event::Talked(true)),
            (Task::Pickup { drop_id, stack }, Outcome::Done) => {
                channel.remove_taken(&drop_id, asker.client, turn);
                turn.frames.answer(&asker, Event::ItemAdded(stack.into()));
            }
            // It may be in the bag, so it must never lie on the ground again.
            (Task::Pickup { drop_id, .. }, Outcome::Abandoned) => {
                channel.remove_taken(&drop_id, asker.client, turn)
            }
            (Task::Pickup { drop_id, .. }, Outcome::Refused(refusal)) => {
                channel.release(&drop_id, turn);
                let event = if refusal.is_verdict() {
                    Event::CombatRejected(rejection(&refusal.reason, refusal.message))
                } else {
                    failed(refusal)
                };
                turn.frames.answer(&asker, event);
            }
            (Task::Talk(_) | Task::CheckTeam { .. }, Outcome::Refused(refusal)) => {
                turn.frames.answer(&asker, failed(refusal))
            }
            _ => {}
        }
    }
}
