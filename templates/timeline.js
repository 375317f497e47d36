/* The timeline of one team: a panel per level, a lane per code and a mark per event. */
/* global make */
/* exported drawTimeline, swatch, clock */

/**
 * @typedef {object} TeamEvent
 * @property {number} at Its place in the team's transcript, from 0.
 * @property {string} player
 * @property {string} level
 * @property {number | null} time Seconds since the team's first event.
 * @property {string} kind
 * @property {string} text
 * @property {number} code The code that counts.
 * @property {number} automated
 * @property {boolean} isOverridden
 * @property {number | null} confidence In the automated code.
 * @property {string} reason
 * @property {boolean} startsPlan
 *
 * @typedef {{ code: string, name: string }} Code
 * @typedef {{ level: string, solved: number | null }} Level
 * @typedef {{ codes: Code[], lanes: number[], players: string[], width: number }} Layout
 */

const PLAYER_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];
const MOST_LANES = 24;
const MOST_LEVELS = 24;
const LANE_HEIGHT = 17;

/** @param {number} player */
function playerColour(player) {
  return PLAYER_COLOURS[player % PLAYER_COLOURS.length];
}

/**
 * A square of a member's colour.
 * @param {number} player
 */
function swatch(player) {
  const square = make("span", "swatch");
  square.style.background = playerColour(player);
  return square;
}

/**
 * Seconds as minutes and seconds, with hours where needed.
 * @param {number} seconds
 */
function clock(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (/** @type {number} */ part) => String(part).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function addShape(parent, tag, attributes, text = "") {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  shape.textContent = text;
  parent.append(shape);
  return shape;
}

/**
 * The codes' labels, each without its middle if it is wider than `room`, and the width of the widest.
 * @param {string[]} names
 * @param {number} room
 */
function fitLabels(names, room) {
  const context = document.createElement("canvas").getContext("2d");
  if (context) context.font = '11px Helvetica, Arial, "Liberation Sans", sans-serif';
  const widthOf = (/** @type {string} */ text) => context?.measureText(text).width ?? 8 * text.length;
  const labels = names.map((name) => {
    const letters = [...name];
    let label = name;
    for (let kept = Math.min(20, letters.length >> 1); kept > 0 && widthOf(label) > room; kept -= 1) {
      label = `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
    }
    return label;
  });
  return { labels, widest: Math.max(0, ...labels.map(widthOf)) };
}

/**
 * One level's events. Without a time for each, they stand at equal steps.
 * @param {Element} parent
 * @param {TeamEvent[]} events
 * @param {Layout} layout
 */
function drawLevel(parent, events, { codes, lanes, players, width }) {
  const { labels, widest } = fitLabels(
    lanes.map((code) => codes[code].code),
    width * 0.36,
  );
  const [left, right, top] = [widest + 10, width - 4, 4];
  const bottom = top + lanes.length * LANE_HEIGHT;
  const isTimed = events.every((event) => event.time !== null);
  const places = events.map((event, order) => (isTimed ? (event.time ?? 0) : order));
  const [first, last] = [Math.min(...places), Math.max(...places)];
  const x = (/** @type {number} */ order) =>
    left + 3 + ((places[order] - first) / (last - first || 1)) * (right - left - 6);

  const label = `${events.length} events by code and ${isTimed ? "time" : "order"}; the transcript lists them`;
  const svg = addShape(parent, "svg", { viewBox: `0 0 ${width} ${bottom + 18}`, role: "img", "aria-label": label });
  const plan = events.findIndex((event) => event.startsPlan);
  lanes.forEach((_, lane) => {
    const y = top + lane * LANE_HEIGHT;
    addShape(svg, "rect", { x: left, y, width: right - left, height: LANE_HEIGHT - 1, fill: "#f0f3f7" });
    addShape(svg, "text", { x: left - 6, y: y + 12, "text-anchor": "end", fill: "#1c2530" }, labels[lane]);
  });
  if (plan >= 0) {
    addShape(svg, "path", {
      d: `M${x(plan)} 0V${bottom + 2}`,
      stroke: "#1c2530",
      "stroke-width": 1.5,
      "stroke-dasharray": "4 3",
    });
  }
  // Each member has a height within the lane as well as a colour.
  const tiers = Math.min(players.length, 5);
  const height = (LANE_HEIGHT - 2) / tiers;
  events.forEach((event, order) => {
    const [lane, player] = [lanes.indexOf(event.code), players.indexOf(event.player)];
    if (lane < 0) return;
    const y = top + lane * LANE_HEIGHT + 0.5 + (player % tiers) * height;
    const mark = addShape(svg, "rect", {
      x: x(order) - 1.5,
      y,
      width: 3,
      height,
      fill: playerColour(player),
      "data-event": event.at,
    });
    addShape(
      mark,
      "title",
      {},
      `${event.player}, ${codes[event.code].code}: ${event.text.slice(0, 200) || event.kind}`,
    );
  });
  const ends = isTimed ? [clock(first), clock(last)] : ["first event", "last event"];
  addShape(svg, "text", { x: left, y: bottom + 13, fill: "#55616e" }, ends[0]);
  addShape(svg, "text", { x: right, y: bottom + 13, "text-anchor": "end", fill: "#55616e" }, ends[1]);
}

/**
 * Fills `box` with the timeline, and returns a sentence on anything that it leaves out.
 * @param {HTMLElement} box
 * @param {{ events: TeamEvent[], levels: Level[], players: string[], codes: Code[], hasPlans: boolean }} team
 */
function drawTimeline(box, { events, levels, players, codes, hasPlans }) {
  /** @type {Map<string, TeamEvent[]>} */
  const byLevel = new Map();
  const uses = codes.map(() => 0);
  for (const event of events) {
    if (!byLevel.has(event.level)) byLevel.set(event.level, []);
    byLevel.get(event.level)?.push(event);
    uses[event.code] += 1;
  }
  const used = [...uses.keys()].filter((code) => uses[code] > 0);
  const lanes = [...used]
    .sort((a, b) => uses[b] - uses[a])
    .slice(0, MOST_LANES)
    .sort((a, b) => a - b);
  const shown = [...byLevel].slice(0, MOST_LEVELS);
  const panels = shown.map(() => make("div", ""));
  box.replaceChildren(...panels);
  const width = Math.max(280, panels[0]?.clientWidth ?? 0);

  shown.forEach(([level, own], at) => {
    const solved = levels.find((attempt) => attempt.level === level)?.solved ?? null;
    const plan = own.find((event) => event.startsPlan);
    const facts = [`${own.length.toLocaleString("en")} event${own.length === 1 ? "" : "s"}`];
    if (solved !== null) facts.push(solved ? "solved" : "not solved");
    if (hasPlans && !plan) facts.push("no plan");
    panels[at].append(
      make("p", "", make("strong", "", level ? `Level ${level}` : "No level"), ` · ${facts.join(" · ")}`),
    );
    drawLevel(panels[at], own, { codes, lanes, players, width });
    if (!plan) return;
    const when = plan.time === null ? `event ${own.indexOf(plan) + 1}` : clock(plan.time);
    const button = make("button", "", `Began to plan at ${when}`);
    button.dataset.event = String(plan.at);
    panels[at].append(button);
  });
  const cutLanes = used.length > lanes.length ? ` Only the team's ${MOST_LANES} commonest codes are drawn.` : "";
  return cutLanes + (byLevel.size > shown.length ? ` Only its first ${MOST_LEVELS} levels are drawn.` : "");
}
