// Quests, their progress and their rewards.

import { h } from "../lib/dom.js";
import { action, bar, entry, live } from "../lib/widgets.js";

/** @type {import("../tabs.js").PanelMaker} */
export function questsPanel({ client, goods }, announce) {
  const { element, refresh } = live(
    () => client.quest.list(),
    (quests) =>
      quests.questIds.map((questId, index) => {
        const [count, required] = [quests.counts[index], quests.required[index]];
        const rewards = quests.rewards[index].map((stack) => goods.describe(stack)).join(", ");
        const state = quests.locked[index] ? "Locked: finish the quest before it" : `${count} of ${required}`;
        const note = [state, rewards && ` · Reward: ${rewards}`, bar(count, required)];
        const claim = action("Claim", () => client.quest.claim({ questId }).then(announce), "primary");
        return entry(
          { title: quests.names[index], note },
          quests.rewarded[index] ? h("small", {}, "Claimed") : quests.completed[index] && claim,
        );
      }),
  );
  client.on("quest:progress", announce);
  return { content: element, refresh };
}
