// Shortcuts and small comforts. Every page works without them.
// In the markup, a key clicks `data-key`, focuses `data-focus`, or opens the note for the button with `data-note`.
"use strict";

const root = document.documentElement;
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
let leader = "";
let noteButton = null;
let unsaved = false;

if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = localStorage.theme = dark ? "light" : "dark";
}

function currentItem() {
  return document.activeElement.closest("li, .row")?.querySelector("[data-item]") ?? document.activeElement.closest("[data-item]");
}

function move(step) {
  const items = all("[data-item]");
  const item = items[Math.max(0, Math.min(items.indexOf(currentItem()) + step, items.length - 1))];
  item?.focus({ preventScroll: true });
  (item?.closest("li") ?? item)?.scrollIntoView({ block: "nearest" });
}

function press(key) {
  const marked = (name) => one(`[data-${name}="${CSS.escape(key)}"]`);
  if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else if (key === "x") document.activeElement.closest("li, .row")?.querySelector("[type=checkbox]")?.click();
  else if (marked("key")) marked("key").click();
  else if (marked("focus")) marked("focus").focus({ focusVisible: true });
  else if (marked("note")) {
    one("#note").focus();
    noteButton = marked("note");
  } else return false;
  return true;
}

function whileTyping(event) {
  if (event.key === "Escape") event.target.blur();
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  const comment = event.target.id === "note" ? one("[data-note=c]") : null;
  (noteButton ?? one("[data-submit]") ?? comment)?.click();
}

function recount() {
  const ready = one("#approve-ready");
  if (ready) {
    const ticked = all("[name=ready]:checked").length;
    ready.textContent = `Approve ${ticked} ready`;
    ready.disabled = !ticked;
  }
  const approve = one("#approve");
  if (approve) {
    const { entries } = approve.dataset;
    const dropped = all("[name=drop]:checked, [name=drop][type=hidden]").length;
    approve.dataset.label ??= approve.textContent;
    approve.textContent = approve.dataset.label + (dropped ? ` ${entries - dropped} of ${entries} entries` : "");
  }
}

addEventListener("keydown", (event) => {
  if (event.isComposing || one("dialog[open]")) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) return whileTyping(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = leader + event.key;
  leader = key === "g" ? "g " : "";
  if (press(key)) event.preventDefault();
});

addEventListener("click", (event) => {
  // The second half of a double click would land on the next proposal's button.
  if (event.detail > 1 && event.target.closest("form button")) event.preventDefault();
  if (event.target.closest("#theme")) switchTheme();
  if (event.target.closest("#show-help")) one("#help").showModal();
});

addEventListener("input", (event) => {
  unsaved ||= event.target.matches("textarea, [name=drop]");
  if (event.target.matches(".own textarea")) event.target.closest(".own").querySelector("[type=radio]").checked = true;
  recount();
});

addEventListener("focusout", () => (noteButton = null));
addEventListener("submit", (event) => (unsaved &&= [event.target.method, event.submitter?.formMethod].includes("dialog")));
addEventListener("beforeunload", (event) => (unsaved ? event.preventDefault() : one("#busy")?.removeAttribute("hidden")));
addEventListener("pageshow", () => {
  one("#busy")?.setAttribute("hidden", "");
  recount();
  unsaved = all("#note").some((note) => note.value) || all("[name=drop]:checked, [name=drop][type=hidden]").length > 0;
  unsaved ||= all(".editor").some((box) => box.value !== box.previousElementSibling.value);
});
