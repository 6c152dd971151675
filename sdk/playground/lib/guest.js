// Each tab is a guest of its own: its secret is in sessionStorage, which other tabs do not share.

const SECRET_KEY = "deviceSecret";
const ADJECTIVES = [
  "Brave",
  "Calm",
  "Clever",
  "Jolly",
  "Lucky",
  "Merry",
  "Nimble",
  "Quiet",
  "Sunny",
  "Swift",
];
const ANIMALS = ["Badger", "Crane", "Fox", "Hare", "Heron", "Lynx", "Newt", "Otter", "Owl", "Wren"];

export function deviceSecret() {
  const secret = sessionStorage.getItem(SECRET_KEY) ?? crypto.randomUUID();
  sessionStorage.setItem(SECRET_KEY, secret);
  return secret;
}

export function becomeNewGuest() {
  sessionStorage.clear();
  location.reload();
}

export function inventName() {
  const draw = (/** @type {number} */ below) => Math.floor(Math.random() * below);
  return `${ADJECTIVES[draw(ADJECTIVES.length)]} ${ANIMALS[draw(ANIMALS.length)]} ${100 + draw(900)}`;
}
