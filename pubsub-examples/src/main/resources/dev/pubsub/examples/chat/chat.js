// What people type reaches the page only as text nodes, so it is never markup.

const ROOMS = ["lobby", "deploys", "random"];
const ANIMALS = ["Otter", "Heron", "Lynx", "Badger", "Puffin", "Gecko", "Marten", "Ibis", "Tapir", "Wren"];
const MAX_LINES = 500;
const RETRY_MS = 1000;
const TYPING_MS = 4000;

const $ = (id) => document.getElementById(id);
const query = new URLSearchParams(location.search);
const setting = (key) => query.get(key)?.trim().slice(0, 32).toWellFormed();
const room = setting("room") || ROOMS[0];
const name = setting("name") || ANIMALS[Math.floor(Math.random() * ANIMALS.length)];
const members = new Map();
let token = null; // null while cut off
let lastId = "";
let typingTimer = null;

const address = (changes) => "?" + new URLSearchParams({ room, name, ...changes });

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function avatar(who) {
  const letters = [...who];
  const node = element("span", "avatar", letters[0].toUpperCase());
  node.style.setProperty("--hue", letters.reduce((hue, letter) => (hue * 31 + letter.codePointAt(0)) % 360, 0));
  node.ariaHidden = "true";
  return node;
}

function append(item) {
  const lines = $("lines");
  const following = lines.scrollHeight - lines.scrollTop - lines.clientHeight < 80;
  lines.append(item);
  if (lines.childElementCount > MAX_LINES) lines.firstChild.remove();
  if (following) lines.scrollTop = lines.scrollHeight;
}

// Any program may broadcast to the room's topic, so a payload that is not one of our lines is shown as it is.
function parseLine(payload) {
  try {
    const line = JSON.parse(payload);
    if (line.name.trim() && typeof line.text === "string") return line;
  } catch {}
  return { name: "outside", text: payload };
}

function showLine(payload) {
  const line = parseLine(payload);
  const when = line.at ? `${new Date(line.at).toLocaleTimeString([], { timeStyle: "short" })} · ${line.node}` : "";
  const by = element("p", "by", element("bdi", "", line.name), when);
  const text = Object.assign(element("p", "text", line.text), { dir: "auto" });
  append(element("li", line.name === name ? "line own" : "line", avatar(line.name), element("div", "", by, text)));
}

function showMembers() {
  const all = [...members.values()].sort((a, b) => a.name.localeCompare(b.name));
  $("members").replaceChildren(...all.map((member) => element("li", "",
    avatar(member.name), element("bdi", "name", member.name), element("span", "node", member.metadata.node ?? ""))));
  $("count").textContent = all.length ? `· ${all.length}` : "";
  const typing = all.filter((member) => member.metadata.typing === "true" && member.name !== name);
  const who = new Intl.ListFormat("en").format(typing.map((member) => member.name));
  $("typing").textContent = who && `${who} ${typing.length > 1 ? "are" : "is"} typing…`;
}

function showConnection(hello) {
  token = hello?.token ?? null;
  $("status").textContent = hello ? `live on ${hello.node}` : "reconnecting";
  $("status").classList.toggle("live", Boolean(hello));
  $("send").disabled = !hello;
  members.clear(); // each connection starts with a join for every member
  showMembers();
}

function connect() {
  const source = new EventSource("events" + address(lastId ? { after: lastId } : {}));
  const on = (type, handle) => source.addEventListener(type, (event) => {
    lastId = event.lastEventId || lastId;
    handle(JSON.parse(event.data));
  });
  on("hello", (hello) => {
    if (lastId) append(element("li", "notice", "reconnected, and resumed from the last message seen"));
    showConnection(hello);
  });
  on("said", showLine);
  on("place", () => {});
  on("gap", (reason) => append(element("li", "notice gap", `Messages may be missing here: ${reason}`)));
  on("member", (member) => { members.set(member.id, member); showMembers(); });
  on("part", (member) => { members.delete(member.id); showMembers(); });
  source.onerror = () => {
    showConnection(null);
    // After a broken connection the browser tries again by itself; after an error status it does not.
    if (source.readyState === EventSource.CLOSED) setTimeout(connect, RETRY_MS);
  };
}

// One post at a time, so that the node gets them in the order they were made.
let posts = Promise.resolve();
function post(path, body) {
  const done = posts.then(async () => {
    const response = await fetch(path, { method: "POST", headers: { "Chat-Token": token }, body });
    if (!response.ok) throw new Error(await response.text());
  });
  posts = done.catch(() => {});
  return done;
}

function setTyping(typing) {
  if (token && typing !== (typingTimer !== null)) post("typing", String(typing));
  clearTimeout(typingTimer);
  typingTimer = typing ? setTimeout(setTyping, TYPING_MS, false) : null;
}

function onSubmit(form, input, handle) {
  $(form).addEventListener("submit", (event) => {
    event.preventDefault();
    if ($(input).value.trim()) handle($(input).value);
  });
}

onSubmit("join", "new-room", (value) => location.assign(address({ room: value })));
onSubmit("rename", "name", (value) => location.assign(address({ name: value })));
onSubmit("compose", "text", (text) => {
  $("text").value = $("problem").textContent = "";
  post("say", text).catch((error) => {
    $("text").value = text + $("text").value;
    $("problem").textContent = `That may not have been sent: ${error.message}`;
  });
  setTyping(false);
});
$("text").addEventListener("input", () => setTyping($("text").value !== ""));

history.replaceState(null, "", address());
document.title = `#${room} · pubsub chat`;
$("room").textContent = room;
$("name").value = name;
$("text").placeholder = `Message #${room}`;
$("rooms").append(...[...new Set([...ROOMS, room])].map((each) =>
  Object.assign(element("a", "", each), { href: address({ room: each }), ariaCurrent: each === room ? "page" : null })));
connect();
