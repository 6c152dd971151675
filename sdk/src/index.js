// The package's entry, which a browser loads as it is. Node enters through node.js.
//
// client.js    what a game holds: the session, its two lines and its listeners
// requests/    a typed method for each request, marked with whether it may be repeated
// retry.js     repeats what may be repeated
// line.js      one line across its sockets: the queue, the pacing and the reconnecting
// socket.js    one socket: its login and its unanswered requests
// chat-feed.js chat, once and in order

export { Client, connect } from "./client.js";
export { NythrosError } from "./error.js";

/** @typedef {import("./client.js").ConnectOptions} ConnectOptions */
/** @typedef {import("./login.js").Credential} Credential */
/** @typedef {import("./login.js").Welcome} Welcome */
/** @typedef {import("./pushes.js").Pushes} Pushes */
/** @typedef {import("./pushes.js").Status} Status */
/** @typedef {import("./requests/chat.js").ChatMessage} ChatMessage */
/** @typedef {import("./requests/economy.js").Stack} Stack */
/** @typedef {import("./requests/auction.js").Listing} Listing */
/** @typedef {import("./requests/world.js").Position} Position */
/** @typedef {import("./socket.js").ObservedFrame} ObservedFrame */
