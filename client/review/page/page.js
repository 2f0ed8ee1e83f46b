// A document's words reach the page only as text and as a field's value, never as markup.
"use strict";

const $ = (id) => document.getElementById(id);
const DRAWN = new Set(["svg", "g", "image", "rect"]);
let pages = [], by = "", place = 0, view = null, at = null, busy = false, last = null, original = "", answers = 0;

async function ask(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The review has ended. Run `unabridged review` again.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error || `The server answered ${response.status}.`);
  return answer;
}

function build(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, children] = node;
  const element = DRAWN.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) element.append(build(child));
  return element;
}

function tell(words, failed = false) {
  $("message").textContent = words;
  $("message").className = failed ? "failed" : "";
  $("take-back").hidden = failed || !last;
}

// One thing at a time, so that a held key cannot answer what was never shown.
async function step(work) {
  if (busy) return;
  busy = true;
  document.body.dataset.state = "busy";
  try {
    await work();
  } catch (error) {
    tell(error.message, true);
  }
  busy = false;
  document.body.dataset.state = "ready";
}

const title = (page) => (page.unit === "file" ? page.name : `${page.name}, ${page.unit} ${page.number}`);
const doubts = () => (view ? view.items.filter((item) => item.reasons.length) : []);
const isOpen = (item) => item.reasons.length > 0 && !item.answered && !view.whole;
const draftKey = (what) => `${place}/${view.version.split(".")[0]}/${what}`;

function showHeader() {
  const settled = pages.filter((page) => page.settled).length;
  $("name").textContent = pages[place] ? title(pages[place]) : "Done";
  $("progress").textContent = `${settled} of ${pages.length} pages settled. You are ${by}.`;
  $("pages").replaceChildren(...pages.map((page, index) => new Option(`${page.settled ? "✓ " : ""}${title(page)}`, index)));
  $("pages").value = place;
  $("tally").textContent = `${settled} settled, and ${pages.length - settled} left in doubt. Any page can be opened again above.`;
  $("again").hidden = settled === pages.length;
  $("end").hidden = Boolean(pages[place]);
  $("work").hidden = $("tools").hidden = $("card").hidden = !view;
}

function showPage() {
  pages[place].settled = view.settled;
  showHeader();
  const sheet = build(view.sheet || ["p", {}, ["There is no picture of it. Hold the text against the file itself."]]);
  // The picture stays, so that it is not fetched again after each answer.
  const [picture, earlier] = [sheet, $("source")].map((each) => each.querySelector("image"));
  if (picture && earlier?.getAttribute("href") === picture.getAttribute("href")) {
    $("sheet").querySelectorAll("rect").forEach((frame) => frame.remove());
    $("sheet").append(...sheet.querySelectorAll("rect"));
  } else {
    $("source").replaceChildren(sheet);
  }
  $("reading").replaceChildren(build(view.text));
  $("doubts").replaceChildren(...doubts().map((item, index) =>
    build(["button", { "data-item": index, class: isOpen(item) ? "" : "answered" }, [`${index + 1}`]])));
  $("accept").hidden = view.settled;
  $("undo-page").hidden = !view.whole;
  $("undo-page").textContent = `The whole page was ${view.whole}. Undo`;
}

function select(index) {
  const item = view.items[index], typed = Boolean(item) && item.text !== null, doubted = Boolean(item?.reasons.length);
  at = item ? index : null;
  history.replaceState(null, "", `#${place}/${at ?? ""}`);
  document.querySelectorAll(".current").forEach((each) => (each.id === "frame" ? each.remove() : each.classList.remove("current")));
  document.querySelectorAll(`span[data-item="${at}"], button[data-item="${at}"]`).forEach((each) => each.classList.add("current"));
  $("reading").querySelector(".current")?.scrollIntoView({ block: "center", inline: "nearest" });
  $("enlarged").style.visibility = view.sheet ? "visible" : "hidden";
  if (view.sheet) $("enlarged").setAttribute("viewBox", item?.around || view.sheet[1].viewBox);
  if (item?.frame) $("sheet").append(build(["rect", { ...item.frame, id: "frame", class: "current" }, []]));
  showFrame();
  $("which").textContent = !item ? "No doubt is left here." : doubted ? `Doubt ${at + 1} of ${doubts().length}:` : "Mend this:";
  $("reasons").textContent = [...(item?.reasons.map((each) => `${each}.`) ?? []), typed ? "" : "Click any word or cell to mend it."].join(" ");
  $("readings").replaceChildren(...(doubted || item?.answered ? item.readings : []).map((each) => build(["button", {}, [each]])));
  $("typing").hidden = !typed;
  $("right").hidden = !item || typed || item.answered;
  $("undo").hidden = !item?.answered;
  $("value").placeholder = doubted ? "Choose with ↓, or type what it says" : "";
  // An open doubt starts empty, so that a stray Enter accepts nothing.
  fill(typed ? sessionStorage.getItem(draftKey(at)) ?? (isOpen(item) ? "" : item.text) : "");
  document.activeElement.blur();
  if (typed && $("editor").hidden) $("value").focus();
}

function showFrame() {
  const frame = $("frame")?.getBoundingClientRect(), pane = $("source").getBoundingClientRect();
  if (frame) $("source").scrollBy((frame.left + frame.right - pane.left - pane.right) / 2, (frame.top + frame.bottom - pane.top - pane.bottom) / 2);
}

function fill(text) {
  $("value").value = text;
  for (const each of $("readings").children) each.className = each.textContent === text ? "chosen" : "";
}

function showEditor(text) {
  $("editor").hidden = !($("reading").hidden = text !== null);
  $("card").inert = $("tools").inert = text !== null;
  $("markdown").value = text ?? "";
  if (text !== null) $("markdown").focus();
}

async function edit() {
  $("markdown").value = (await ask(`pages/${place}/markdown`)).markdown;
  original = $("markdown").value;
  showEditor(sessionStorage.getItem(draftKey("page")) ?? original);
}

async function open(next, choose = () => view.items.findIndex(view.settled ? (item) => item.answered : isOpen)) {
  [place, view, at] = [next, null, null];
  history.replaceState(null, "", `#${place}/`);
  showEditor(null);
  showHeader();
  if (!pages[place]) return;
  $("loading").hidden = false;
  try {
    view = await ask(`pages/${place}?drawn=true`);
  } catch (error) {
    $("end").hidden = false;
    throw error;
  } finally {
    $("loading").hidden = true;
  }
  showPage();
  select(choose());
  if (sessionStorage.getItem(draftKey("page")) !== null) await edit();
}

function following() {
  const next = pages.findIndex((page, index) => index > place && !page.settled);
  return next < 0 ? pages.length : next;
}

// The answer is in the store already. The outputs take longer, and nobody waits for them.
async function write(index) {
  const before = answers;
  try {
    const { complete, withheld, problem } = await ask(`pages/${index}/outputs`, {});
    if (problem) tell(`Saved, but the outputs of ${pages[index].name} are not written yet. ${problem}`, true);
    else if (withheld.length) tell(`Saved, but not written: ${withheld.join(", ")} is not ours, or has been edited.`, true);
    else if (answers === before && !$("message").className) tell(`Saved and written. ${pages[index].name} is ${complete ? "" : "not "}complete${complete ? "" : " yet"}.`);
  } catch (error) {
    tell(error.message, true);
  }
}

async function answer(decision) {
  const settled = view.settled, doubted = view.items[decision.item]?.reasons.length;
  answers += 1;
  tell("Saving…");
  view = await ask(`pages/${place}`, { version: view.version, ...decision });
  sessionStorage.removeItem(draftKey(decision.item ?? "page"));
  last = decision.undo ? null : { place, item: decision.item };
  tell(decision.undo ? "Undone." : "Saved.");
  if (decision.item === null) showEditor(null);
  showPage();
  if (settled || view.settled) write(place);
  if (decision.undo) return select(decision.item ?? view.items.findIndex(isOpen));
  if (view.settled && !settled) return open(following());
  const next = view.items.findIndex((item, index) => isOpen(item) && (!doubted || index > decision.item));
  if (next < 0 && doubted && !settled) return open(following());
  select(next < 0 ? decision.item : next);
}

const save = (text) => text.trim() && answer({ item: at, text });

function move(forward) {
  const count = doubts().length, next = at !== null && at < count ? at + (forward ? 1 : -1) : forward ? view.items.findIndex(isOpen) : -1;
  if (next >= 0 && next < count) return select(next);
  return forward ? open(following()) : open(Math.max(place - 1, 0), () => doubts().length - 1);
}

const clicks = {
  save: () => save($("value").value),
  remove: () => answer({ item: at, remove: true }),
  right: () => answer({ item: at }),
  undo: () => answer({ item: at, undo: true }),
  back: () => move(false),
  next: () => move(true),
  again: () => open(pages.findIndex((page) => !page.settled)),
  accept: () => confirm("Accept all of this page as it stands, with its doubts unanswered?") && answer({ item: null }),
  edit,
  zoom() {
    $("source").classList.toggle("zoomed");
    showFrame();
  },
  cancel() {
    if ($("markdown").value !== original && !confirm("Drop your changes to this page?")) return;
    sessionStorage.removeItem(draftKey("page"));
    showEditor(null);
  },
  "save-page": () => ($("markdown").value === original ? tell("Nothing has been changed.", true) : answer({ item: null, text: $("markdown").value })),
  "undo-page": () => answer({ item: null, undo: true }),
  async "take-back"() {
    if (last.place !== place || !view) await open(last.place);
    await answer({ item: last.item, undo: true });
  },
};

document.onclick = ({ target, detail }) => {
  const button = target.closest("button"), item = target.closest("[data-item]");
  // The second click of a double click would land on the next doubt, and a focused button takes the space bar.
  button?.blur();
  if (detail > 1 && button && !["back", "next"].includes(button.id)) return;
  if (item) step(() => select(Number(item.dataset.item)));
  else if (button?.parentNode === $("readings")) step(() => save(button.textContent));
  else if (button) step(clicks[button.id]);
};

document.onkeydown = (event) => {
  if (!view || event.isComposing || !$("editor").hidden || event.target === $("pages")) return;
  const readings = [...$("readings").children].map((each) => each.textContent), chosen = readings.indexOf($("value").value);
  const choose = (index) => readings.length && (fill(readings.at(index % readings.length)), $("value").oninput());
  const confirms = (event.ctrlKey || event.metaKey) && !$("right").hidden;
  const work = {
    Enter: event.repeat ? null : confirms ? clicks.right : event.target === $("value") && clicks.save,
    ArrowDown: event.target === $("value") && (() => choose(chosen + 1)),
    ArrowUp: event.target === $("value") && (() => choose(Math.max(chosen, 0) - 1)),
    PageDown: clicks.next,
    PageUp: clicks.back,
  }[event.key];
  if (work) {
    event.preventDefault();
    step(work);
  }
};

$("value").oninput = () => sessionStorage.setItem(draftKey(at), $("value").value);
$("markdown").oninput = () => sessionStorage.setItem(draftKey("page"), $("markdown").value);
$("pages").onchange = () => step(() => open(Number($("pages").value)));

step(async () => {
  ({ pages, by } = await ask("queue"));
  const [, page, item] = location.hash.match(/^#(\d+)\/(\d*)$/) ?? [];
  place = -1;
  await open(page ? Number(page) : following(), item ? () => Number(item) : undefined);
});
