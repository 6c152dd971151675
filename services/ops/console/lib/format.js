// Numbers, times and names for people to read.

import { h, muted } from "./dom.js";

const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const SIGNED = new Intl.NumberFormat("en", { signDisplay: "exceptZero" });

/** @param {number | bigint} value */
export const number = (value) => NUMBER.format(value);

/** @param {number} value */
export const signed = (value) => SIGNED.format(value).replace("-", "−");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} count */
export function bytes(count) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${(count / 1000 ** power).toFixed(power && 1)} ${["bytes", "kB", "MB", "GB"][power]}`;
}

/** Local time, as 2027-01-31 18:05:00. @param {number} ms */
export function timestamp(ms) {
  const offsetMs = new Date(ms).getTimezoneOffset() * 60_000;
  return new Date(ms - offsetMs).toISOString().slice(0, 19).replace("T", " ");
}

/** The services send 0 for no time. @param {number} ms @param {string} [otherwise] */
export function time(ms, otherwise = "—") {
  return ms ? h("time", { title: new Date(ms).toISOString() }, timestamp(ms)) : muted(otherwise);
}

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** "awaiting_approval" as "Awaiting approval". @param {string} identifier */
export const words = (identifier) => capitalized(identifier.replaceAll("_", " ").toLowerCase());
