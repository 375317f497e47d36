/* The team view: choosing a team, unpacking it, and its members, feedback and transcript. */
/* global byId, make, drawTimeline, swatch, clock */

/**
 * @typedef {{ teams: string[], codes: Code[], hasPlans: boolean, anonymised: boolean, reference: string }} Index
 * @typedef {{ id: string, facts: [string, string][], mastery: [string, number | null][], feedback: string[] }} Member
 * @typedef {{ members: Member[], levels: Level[], diagnosis: string | null, feedback: string[], total: number }} About
 * @typedef {About & { events: TeamEvent[] }} Team
 * @typedef {number | null} Maybe
 * @typedef {[string, string, Maybe, string, string, number, Maybe, string, Maybe, number]} Packed
 */

const PAGE_ROWS = 100;

/**
 * Decodes a team from gzip in Base64.
 * @param {string} pack
 * @returns {Promise<Team>}
 */
async function unpack(pack) {
  const bytes = Uint8Array.from(atob(pack), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  /** @type {[About, Packed[]]} */
  const [about, rows] = await new Response(stream).json();
  const start = rows.reduce((least, row) => Math.min(least, row[2] ?? Infinity), Infinity);
  const events = rows.map(([player, level, time, kind, text, automated, confidence, reason, human, plan], at) => ({
    ...{ at, player, level, kind, text, automated, confidence, reason },
    time: time === null ? null : time - start,
    code: human ?? automated,
    isOverridden: human !== null,
    startsPlan: plan === 1,
  }));
  return { ...about, events };
}

/** @param {number | null} share */
function percentage(share) {
  return share === null ? "–" : `${Math.round(100 * share)}%`;
}

/**
 * Gives a list an option per name, whose value is its position, after one for "all" if that is named.
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 * @param {string} [all]
 */
function fillOptions(select, names, all) {
  select.replaceChildren(...(all ? [new Option(all, "")] : []));
  names.forEach((name, at) => select.add(new Option(name, String(at))));
}

/**
 * @param {Member} member
 * @param {number} at
 */
function memberCard({ id, facts, mastery }, at) {
  const line = (/** @type {string} */ name, /** @type {(Node | string)[]} */ ...value) =>
    make("div", "", make("dt", "", name), make("dd", "", ...value));
  const card = make(
    "li",
    "",
    swatch(at),
    make("strong", "", id),
    make("dl", "", ...facts.map((fact) => line(...fact))),
  );
  const chances = mastery.map(([attribute, chance]) => {
    const filled = make("span", "");
    filled.style.width = `${100 * (chance ?? 0)}%`;
    return line(attribute, percentage(chance), make("span", "bar", filled));
  });
  if (chances.length)
    card.append(make("p", "mastery-title", "Probability of mastery"), make("dl", "mastery", ...chances));
  return card;
}

/**
 * @param {TeamEvent} event
 * @param {Index} index
 */
function transcriptRow(event, { codes, anonymised, reference }) {
  const unsaid = event.kind === "chat" && anonymised ? "chat (text left out)" : event.kind;
  const what = make("td", "what", event.text ? make("span", "said", event.text) : make("span", "done", unsaid));
  if (event.text && event.kind !== "chat") what.prepend(make("span", "done", event.kind));
  if (event.startsPlan) what.append(make("small", "plan-mark", "The team began to plan here"));
  const verdict = event.automated === event.code ? "agrees" : `said ${codes[event.automated].code}`;
  const source = event.isOverridden ? `${reference} code, and the coder ${verdict} · ` : "";
  what.append(make("small", "", source + event.reason));
  const code = make("td", "code", make("strong", "name", codes[event.code].code));
  code.title = codes[event.code].name;
  const row = make("tr", event.startsPlan ? "plan" : "", make("td", "level", event.level));
  row.append(make("td", "time", event.time === null ? "" : clock(event.time)));
  row.append(make("td", "player", make("span", "name", event.player)), what, code);
  row.append(make("td", "n", percentage(event.confidence)));
  return row;
}

/** The transcript of the team on show, with its search, filters and pages. */
class Transcript {
  /** @type {Team | null} */
  team = null;
  first = 0;
  matches = 0;
  search = byId("search", HTMLInputElement);
  code = byId("code", HTMLSelectElement);
  player = byId("player", HTMLSelectElement);
  chatsOnly = byId("chats-only", HTMLInputElement);
  body = byId("transcript", HTMLElement);

  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    fillOptions(
      this.code,
      index.codes.map(({ code, name }) => (name ? `${code}: ${name}` : code)),
      "All codes",
    );
    for (const control of [this.search, this.code, this.player, this.chatsOnly]) {
      for (const change of ["input", "change"]) control.addEventListener(change, () => this.draw(0));
    }
    byId("earlier", HTMLElement).addEventListener("click", () => this.turn(-PAGE_ROWS));
    byId("later", HTMLElement).addEventListener("click", () => this.turn(PAGE_ROWS));
  }

  /** @param {Team} team */
  show(team) {
    this.team = team;
    fillOptions(
      this.player,
      team.members.map((member) => member.id),
      "All players",
    );
    this.draw(0);
  }

  /** @param {number} rows */
  turn(rows) {
    const first = this.first + rows;
    if (first >= 0 && first < this.matches) this.draw(first);
  }

  /**
   * Clears the filters, and puts the focus on one event.
   * @param {number} at
   */
  goTo(at) {
    this.search.value = this.code.value = this.player.value = "";
    this.chatsOnly.checked = false;
    this.draw(at - (at % PAGE_ROWS));
    const row = this.body.children[at % PAGE_ROWS];
    if (!(row instanceof HTMLElement)) return;
    row.tabIndex = -1;
    row.scrollIntoView({ block: "center" });
    row.focus();
  }

  /** @param {number} first The position among the matches of the first row. */
  draw(first) {
    if (!this.team) return;
    const { events, members, total } = this.team;
    const sought = this.search.value.trim().toLowerCase();
    const player = this.player.value ? members[Number(this.player.value)].id : null;
    const matches = events.filter(
      (event) =>
        (!this.code.value || event.code === Number(this.code.value)) &&
        (player === null || event.player === player) &&
        (!this.chatsOnly.checked || event.kind === "chat") &&
        (event.text || event.kind).toLowerCase().includes(sought),
    );
    const shown = matches.slice(first, first + PAGE_ROWS);
    [this.first, this.matches] = [first, matches.length];
    this.body.replaceChildren(...shown.map((event) => transcriptRow(event, this.index)));
    byId("transcript-box", HTMLElement).scrollTop = 0;

    const paged = matches.length > PAGE_ROWS ? `; showing ${first + 1} to ${first + shown.length}` : "";
    const cut = total > events.length ? ` The page holds only the first ${events.length} of this team's ${total}.` : "";
    byId("matches", HTMLElement).textContent = `${matches.length} of ${events.length} events match${paged}.${cut}`;
    for (const [id, isLast] of Object.entries({ earlier: first === 0, later: first + PAGE_ROWS >= matches.length })) {
      byId(id, HTMLElement).setAttribute("aria-disabled", String(isLast));
      byId(id, HTMLElement).hidden = !paged;
    }
  }
}

/** @param {Team} team */
function showFeedback(team) {
  const chosen = byId("feedback-for", HTMLSelectElement).value;
  const member = chosen ? team.members[Number(chosen)] : null;
  const lines = [...(member?.feedback ?? []), ...team.feedback];
  byId("feedback-title", HTMLElement).textContent = `Feedback for ${member?.id ?? "the team"}`;
  byId("feedback", HTMLElement).replaceChildren(...lines.map((line) => make("li", "", line)));
}

/**
 * Shows all of a team but its transcript.
 * @param {string} name
 * @param {Team} team
 * @param {Index} index
 */
function showTeam(name, team, { codes, hasPlans }) {
  const players = team.members.map((member) => member.id);
  byId("team-view", HTMLElement).hidden = false;
  byId("team-name", HTMLElement).textContent = name;
  byId("diagnosis", HTMLElement).textContent = team.diagnosis;
  byId("members", HTMLElement).replaceChildren(...team.members.map(memberCard));
  fillOptions(byId("feedback-for", HTMLSelectElement), players, "The whole team");
  byId("feedback-card", HTMLElement).hidden = ![team, ...team.members].some(({ feedback }) => feedback.length);
  showFeedback(team);
  byId("team-events", HTMLElement).hidden = team.events.length === 0;
  const cut = drawTimeline(byId("timeline", HTMLElement), { ...team, players, codes, hasPlans });
  const rest = team.total > team.events.length ? ` It ends at event ${team.events.length} of ${team.total}.` : "";
  const plan = hasPlans ? " The dashed line is where the team began to plan." : "";
  byId("timeline-key", HTMLElement).textContent =
    `A mark for each event, in its member's colour, with the first member at the top of each lane.${plan}${cut}${rest}`;
}

/** @param {Index} index */
function startTeamView(index) {
  const packs = document.querySelectorAll(".team-pack");
  const select = byId("team", HTMLSelectElement);
  const transcript = new Transcript(index);
  const choose = async () => {
    const at = select.selectedIndex;
    try {
      const team = await unpack(packs[at].textContent ?? "");
      // Another team may have been chosen while this one was unpacked.
      if (at !== select.selectedIndex) return;
      showTeam(index.teams[at], team, index);
      transcript.show(team);
    } catch (cause) {
      const message = byId("team-error", HTMLElement);
      message.textContent = `This browser cannot show the team view; any from mid-2023 on can. (${cause})`;
      message.hidden = false;
    }
  };
  fillOptions(select, index.teams);
  select.addEventListener("change", choose);
  for (const [id, step] of Object.entries({ "previous-team": -1, "next-team": 1 })) {
    byId(id, HTMLElement).addEventListener("click", () => {
      select.selectedIndex = (select.selectedIndex + step + select.length) % select.length;
      choose();
    });
  }
  byId("feedback-for", HTMLElement).addEventListener("change", () => transcript.team && showFeedback(transcript.team));
  byId("timeline", HTMLElement).addEventListener("click", ({ target }) => {
    const at = target instanceof Element ? target.getAttribute("data-event") : null;
    if (at !== null) transcript.goTo(Number(at));
  });
  byId("print-feedback", HTMLElement).addEventListener("click", () => {
    document.body.classList.add("feedback-only");
    print();
  });
  addEventListener("afterprint", () => document.body.classList.remove("feedback-only"));
  choose();
}

const teamIndex = document.getElementById("team-index");
if (teamIndex) startTeamView(JSON.parse(teamIndex.textContent ?? ""));
