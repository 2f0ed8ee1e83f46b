// A document's words reach the page only as text and as a field's value, never as markup.
"use strict";

const $ = (id) => document.getElementById(id);
let pages = [], place = -1, shown = null, busy = true, by = "";

async function ask(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The review has ended. Run `unabridged review` again.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error || `The server answered ${response.status}.`);
  return answer;
}

function tell(words, failed = false) {
  $("message").textContent = words;
  $("message").className = failed ? "failed" : "";
}

const edited = () => shown !== null && $("text").value !== shown.markdown;

function refresh() {
  const open = !busy && shown !== null && shown.text_id !== null;
  $("accept").disabled = !open || edited();
  $("correct").disabled = !open || !edited();
  $("leave").disabled = $("back").disabled = busy;
  $("text").readOnly = !open;
  document.body.dataset.state = busy ? "busy" : place < pages.length ? "page" : "end";
}

// One thing at a time, so that a held key cannot settle a page that was never shown.
async function step(work) {
  busy = true;
  refresh();
  try {
    await work();
  } catch (error) {
    tell(error.message, true);
  }
  busy = false;
  refresh();
}

async function show(next) {
  place = next;
  shown = null;
  const page = pages[place], settled = pages.filter((each) => each.settled).length;
  $("work").hidden = !page;
  $("end").hidden = Boolean(page);
  $("progress").textContent = `${page ? `${place + 1} of ${pages.length}, ` : ""}${settled} settled by ${by}`;
  if (!page) {
    $("name").textContent = "Done";
    $("tally").textContent = `${settled} settled, and ${pages.length - settled} left in doubt. You can close this page.`;
    $("again").hidden = settled === pages.length;
    return;
  }
  $("name").textContent = page.unit === "file" ? page.name : `${page.name}, ${page.unit} ${page.number}`;
  $("text").value = "";
  $("text").blur();
  $("reasons").replaceChildren();
  $("picture").hidden = $("no-picture").hidden = true;
  $("picture").className = "";
  $("picture").src = `pages/${place}/picture`;
  const drawn = $("picture").decode().then(() => true, () => false);
  shown = await ask(`pages/${place}`);
  $("text").value = shown.markdown;
  shown.markdown = $("text").value;
  $("reasons").append(...shown.reasons.map((reason) => Object.assign(document.createElement("li"), { textContent: `${reason}.` })));
  $(await drawn ? "picture" : "no-picture").hidden = false;
}

function following() {
  const next = pages.findIndex((page, at) => at > place && !page.settled);
  return next < 0 ? pages.length : next;
}

async function settle(markdown) {
  const page = pages[place], { complete, withheld } = await ask(`pages/${place}`, { text_id: shown.text_id, markdown });
  page.settled = true;
  tell(`${markdown === null ? "Accepted" : "Corrected"}.${complete ? ` ${page.name} is complete.` : ""}`);
  if (withheld.length) tell(`Saved, but not written: ${withheld.join(", ")} is not ours, or has been edited.`, true);
  await show(following());
}

function move(next) {
  if (!edited() || confirm("Drop your changes to this page?")) {
    tell("");
    step(() => show(next));
  }
}

$("accept").onclick = () => step(() => settle(null));
$("correct").onclick = () => step(() => settle($("text").value));
$("leave").onclick = () => move(following());
$("back").onclick = () => move(Math.max(place - 1, 0));
$("again").onclick = () => move(pages.findIndex((page) => !page.settled));
$("picture").onclick = () => $("picture").classList.toggle("zoomed");
$("text").oninput = refresh;

document.onkeydown = (event) => {
  const command = event.ctrlKey || event.metaKey;
  if (busy || event.repeat) return;
  if (event.key === "Enter" && command) return $("correct").click();
  if (event.target === $("text")) return event.key === "Escape" ? $("text").blur() : undefined;
  const keys = place < pages.length ? { a: "accept", l: "leave", b: "back", z: "picture", e: "text" } : { b: "again" };
  const target = !command && !event.altKey && $(keys[event.key.toLowerCase()]);
  if (target && !target.hidden) {
    event.preventDefault();
    target === $("text") ? target.focus() : target.click();
  }
};

step(async () => {
  ({ pages, by } = await ask("queue"));
  await show(following());
});
