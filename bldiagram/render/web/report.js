// Shows and hides what the page already holds. It computes no result and draws no shape.
"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const canvas = byId("canvas"), details = byId("details"), stage = byId("stage");
const hint = [...details.childNodes];
const LEGIBLE = 0.7; // pixels to a unit of the picture
const opened = new Set();
let picture, selected = "", playing;

// Each node and arc is a button for the panel that has the same names.
const namesOf = ({ dataset }) => JSON.stringify([dataset.name, dataset.parent, dataset.child]);
const panelIds = new Map(all("template").map((panel) => [namesOf(panel), panel.id]));
for (const item of all(".node, .arc", canvas)) {
  item.dataset.panel = panelIds.get(namesOf(item));
  item.setAttribute("role", "button");
  item.setAttribute("tabindex", "0");
}
for (const line of all(".arc .line", canvas)) {
  const reach = line.cloneNode(); // a thin line is hard to point at
  reach.setAttribute("class", "reach");
  line.before(reach);
}
for (const svg of all("svg", canvas)) svg.setAttribute("role", "group");

// Panning and zooming move the picture's viewBox.
const pixelsPerUnit = () => picture.getScreenCTM().a;
const toPicture = (x, y) => new DOMPoint(x, y).matrixTransform(picture.getScreenCTM().inverse());
function middleOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}
function pan(right, down) {
  const box = picture.viewBox.baseVal, scale = pixelsPerUnit();
  box.x -= right / scale;
  box.y -= down / scale;
}
function zoom(wanted, [x, y] = middleOf(canvas)) {
  const box = picture.viewBox.baseVal, fixed = toPicture(x, y);
  const factor = Math.max(Math.min(wanted, 12 / pixelsPerUnit()), box.width / picture.getAttribute("width") / 3);
  box.x = fixed.x - (fixed.x - box.x) / factor;
  box.y = fixed.y - (fixed.y - box.y) / factor;
  box.width /= factor;
  box.height /= factor;
}
function fit() {
  picture.setAttribute("viewBox", `0 0 ${picture.getAttribute("width")} ${picture.getAttribute("height")}`);
}
// A tall picture that would be too small to read opens at its top, as wide as the canvas.
function fitWidthIfTall() {
  const box = picture.viewBox.baseVal, frame = canvas.getBoundingClientRect();
  const scale = Math.min(frame.width / box.width, 1);
  if (!(pixelsPerUnit() < Math.min(LEGIBLE, scale))) return;
  box.x = (box.width - frame.width / scale) / 2;
  box.width = frame.width / scale;
  box.height = frame.height / scale;
}
function reveal(item) {
  if (pixelsPerUnit() < LEGIBLE) zoom(LEGIBLE / pixelsPerUnit(), middleOf(item));
  const [x, y] = middleOf(item), frame = canvas.getBoundingClientRect(), [midX, midY] = middleOf(canvas);
  const inView = Math.abs(x - midX) < frame.width * 0.42 && Math.abs(y - midY) < frame.height * 0.42;
  if (!inView) pan(midX - x, midY - y);
}
function revealSelected() {
  const item = picture.querySelector(".selected");
  if (item) reveal(item);
}

const atLastStage = () => stage.selectedIndex === stage.length - 1;
function showStage() {
  const last = Number(stage.value);
  for (const mark of all("[data-stage]", canvas)) mark.classList.toggle("later", Number(mark.dataset.stage) > last);
  for (const row of all("[data-after]", details)) row.classList.toggle("selected", row.dataset.after === stage.value);
  // A button that was really disabled would drop the keyboard's focus.
  byId("earlier").setAttribute("aria-disabled", stage.selectedIndex === 0);
  byId("later").setAttribute("aria-disabled", atLastStage());
}
function goToStage(index) {
  stage.selectedIndex = Math.max(0, Math.min(index, stage.length - 1));
  showStage();
}
function stop() {
  playing = clearInterval(playing);
  byId("play").textContent = "Play";
}
function play() {
  if (playing) return stop();
  byId("play").textContent = "Stop";
  goToStage(0);
  playing = setInterval(() => {
    goToStage(stage.selectedIndex + 1);
    if (atLastStage()) stop();
  }, 900);
}

function showView(name) {
  for (const button of all("#views button")) button.setAttribute("aria-pressed", button.dataset.view === name);
  for (const view of all(".view")) view.hidden = view.dataset.view !== name;
  picture = canvas.querySelector(".view:not([hidden]) > svg");
  byId("stepper").hidden = name !== "evidence";
  if (!opened.has(name)) fitWidthIfTall();
  opened.add(name);
  revealSelected();
}

function select(id) {
  selected = id;
  details.replaceChildren(...(id ? [byId(id).content.cloneNode(true)] : hint));
  details.scrollTop = 0;
  for (const item of all("[data-panel]")) item.classList.toggle("selected", item.dataset.panel === selected);
  byId("find").value = all("#find option").some((option) => option.value === id) ? id : "";
  showStage();
}

for (const button of all("#views button")) button.onclick = () => showView(button.dataset.view);
byId("earlier").onclick = () => { stop(); goToStage(stage.selectedIndex - 1); };
byId("later").onclick = () => { stop(); goToStage(stage.selectedIndex + 1); };
stage.onchange = () => { stop(); showStage(); };
byId("play").onclick = play;
byId("zoom-in").onclick = () => zoom(1.4);
byId("zoom-out").onclick = () => zoom(1 / 1.4);
byId("fit").onclick = fit;
byId("find").onchange = ({ target }) => { select(target.value); revealSelected(); };
document.querySelector("aside").onclick = ({ target }) => {
  if (!target.dataset.panel) return;
  select(target.dataset.panel);
  if (!target.isConnected) details.focus(); // the link went with the old panel
  revealSelected();
};

let press; // where the pointer last was while down, and how far it has travelled
canvas.onpointerdown = (event) => { press = { x: event.clientX, y: event.clientY, travel: 0 }; };
canvas.onpointermove = (event) => {
  if (!press || event.buttons !== 1 || !event.isPrimary) return;
  const right = event.clientX - press.x, down = event.clientY - press.y;
  press = { x: event.clientX, y: event.clientY, travel: press.travel + Math.hypot(right, down) };
  if (press.travel > 4) canvas.setPointerCapture(event.pointerId);
  pan(right, down);
};
canvas.onclick = ({ target }) => {
  if (!(press?.travel > 4)) select(target.closest("[data-panel]")?.dataset.panel ?? "");
  press = undefined;
};
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / (event.deltaMode ? 15 : 400)), [event.clientX, event.clientY]);
}, { passive: false });
canvas.addEventListener("focusin", ({ target }) => {
  if (target.matches("[data-panel]:focus-visible")) reveal(target);
});
canvas.onkeydown = (event) => {
  const choose = () => select(event.target.dataset.panel ?? selected);
  const action = {
    Enter: choose, " ": choose, Escape: () => select(""),
    ArrowLeft: () => pan(60, 0), ArrowRight: () => pan(-60, 0), ArrowUp: () => pan(0, 60), ArrowDown: () => pan(0, -60),
    "+": () => zoom(1.4), "=": () => zoom(1.4), "-": () => zoom(1 / 1.4), 0: fit,
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};

showView(document.querySelector('#views [aria-pressed="true"]').dataset.view);
goToStage(stage.length - 1);
