import { expect } from "vitest";
import { eventually, useGateway } from "../../support/fixture.js";
import { jobsOn } from "../support/job.js";
import { startTiddlyWiki } from "../support/tiddlywiki.js";

const job = jobsOn(useGateway(), startTiddlyWiki);

const pick = (round, ...choices) => choices[round % choices.length];
const PLANTS = ["Basil", "Fennel", "Sorrel"];

/** Three notes that look alike, all open on the first page. */
async function withNotes({ put }) {
  for (const plant of PLANTS) await put(plant, { text: `Sow ${plant.toLowerCase()} in spring.`, tags: "Herbs" });
  await put("$:/DefaultTiddlers", { text: PLANTS.join(" ") });
}

const openWiki = (agent, site) => agent.start(site, "Sow sorrel");

job("write a note with two tags and a field", {
  values: (round) => ({
    title: `Chives ${round}`,
    text: `! Care\n\n* Water on day ${round + 2}\n** Not at noon\n* See [[Basil]]`,
    tag: pick(round, "Kitchen", "Balcony"),
    height: `${round + 30} cm`,
  }),
  prepare: withNotes,
  async work(agent, { site, title, text, tag, height }) {
    await openWiki(agent, site);
    await agent.click(/button ".*new tiddler/i);
    await agent.fill(/textbox .*value="New Tiddler"/, title);
    await agent.fill(/textbox "Type the text/, text);
    await agent.click(/textbox "tag name/);
    await agent.click(/(link|button|clickable) "Herbs"/);
    await agent.fill('textbox "tag name', tag);
    await agent.press('textbox "tag name', "Enter");
    await agent.fill('textbox "field name', "height");
    await agent.fill('textbox "field value', height);
    await agent.click(await agent.find('button "add"', { after: 'textbox "field value' }));
    await agent.click('button "Confirm changes');
  },
  async script({ tab, the, listed }, { site, title, text, tag, height }) {
    await tab.navigate({ url: site });
    await tab.click(the("button", "new tiddler"));
    await tab.fill({ ...the("textbox", "Draft of 'New Tiddler'"), value: title });
    await tab.fill({ ...the("textbox", "Type the text for this tiddler"), value: text });
    await tab.click(the("textbox", "tag name"));
    await tab.click((await listed('"Herbs"', '"tag name"'))[0]);
    await tab.fill({ ...the("textbox", "tag name"), value: tag });
    await tab.press({ ...the("textbox", "tag name"), key: "Enter" });
    await tab.fill({ ...the("textbox", "field name"), value: "height" });
    await tab.fill({ ...the("textbox", "field value"), value: height });
    await tab.click((await listed('button "add"', '"field value"'))[0]);
    await tab.click(the("button", "Confirm changes to this tiddler"));
  },
  check: ({ tiddler }, { title, text, tag, height }) =>
    eventually(() => tiddler(title)).toMatchObject({ text, tags: `Herbs ${tag}`, fields: { height } }),
});

job("find a note by its text, then rename it and add to it", {
  values: (round) => ({
    word: pick(round, "compost", "gravel"),
    note: pick(round, "Beds", "Paths"),
    title: `Plan ${round}`,
    more: ` Done in week ${round + 11}.`,
  }),
  async prepare(wiki) {
    await withNotes(wiki);
    await wiki.put("Beds", { text: "Spread compost." });
    await wiki.put("Paths", { text: "Spread gravel." });
  },
  async work(agent, { site, word, note, title, more }) {
    await openWiki(agent, site);
    await agent.fill("searchbox", word);
    await agent.click(`link "${note}"`);
    await agent.look();
    // A note opens above the others.
    await agent.click('button "Edit this tiddler"');
    await agent.fill(new RegExp(`textbox .*value="${note}"`), title);
    const text = await agent.find('textbox "Type the text');
    await agent.press(text, "Control+End", { quiet: true });
    await agent.type(text, more);
    await agent.click('button "Confirm changes');
  },
  async script({ tab, the }, { site, word, note, title, more }) {
    await tab.navigate({ url: site });
    await tab.fill({ ...the("searchbox"), value: word });
    await tab.click(the("link", note));
    await tab.click(the("button", "Edit this tiddler", note));
    await tab.fill({ ...the("textbox", `Draft of '${note}'`), value: title });
    const text = the("textbox", "Type the text for this tiddler");
    await tab.press({ ...text, key: "Control+End" });
    await tab.type({ ...text, text: more });
    await tab.click(the("button", "Confirm changes to this tiddler"));
  },
  async check({ tiddler, titles }, { word, note, title, more }) {
    await eventually(() => tiddler(title)).toMatchObject({ text: `Spread ${word}.${more}` });
    await eventually(titles).not.toContain(note);
  },
});

job("delete one of three open notes through its menu", {
  values: (round) => ({ plant: pick(round, "Fennel", "Sorrel", "Basil") }),
  prepare: withNotes,
  async work(agent, { site, plant }) {
    await openWiki(agent, site);
    // Each note's buttons come before its heading.
    await agent.click(await agent.find('button "more"', { nth: PLANTS.indexOf(plant) }));
    const { effects } = await agent.click(/button "delete/i);
    expect(effects.dialog.message).toContain(plant);
    await agent.act("dialog.answer", undefined, { accept: true });
  },
  async script({ tab, the }, { site, plant }) {
    await tab.navigate({ url: site });
    await tab.click(the("button", "more", plant));
    const { effects } = await tab.click(the("button", "Delete this tiddler"));
    await tab.answerDialog({ accept: effects.dialog.message.includes(plant) });
  },
  check: ({ titles }, { plant }) => eventually(titles).toEqual(PLANTS.filter((each) => each !== plant)),
});

const TASKS = ["Mend the fence", "Oil the shears", "Turn the compost"];

job("tick off a task, and drag another to the top of its list", {
  values: (round) => ({ done: pick(round, TASKS[1], TASKS[2]), urgent: pick(round, TASKS[2], TASKS[1]) }),
  async prepare({ put }) {
    for (const task of TASKS) await put(task, { tags: "Tasks" });
    await put("Row", { text: '<$checkbox tag="Done"/> <$link/>' });
    await put("Tasks", { text: '<<list-tagged-draggable tag:"Tasks" itemTemplate:"Row">>' });
    await put("$:/DefaultTiddlers", { text: "Tasks" });
  },
  async work(agent, { site, done, urgent }) {
    await agent.start(site, TASKS[0]);
    await agent.check(await agent.find("checkbox", { nth: TASKS.indexOf(done) }));
    await agent.drag(`link "${urgent}"`, `link "${TASKS[0]}"`);
  },
  args: () => ({ top: TASKS[0] }),
  async script({ tab, the }, { site, done, urgent, top }) {
    await tab.navigate({ url: site });
    await tab.check({ ...the("checkbox", done), checked: true });
    await tab.drag({ from: { find: { role: "link", name: urgent } }, to: { find: { role: "link", name: top } } });
  },
  async check({ tiddler }, { done, urgent }) {
    await eventually(async () => (await tiddler("Tasks")).fields?.list).toBe(`[[${urgent}]] [[${TASKS[0]}]] [[${done}]]`);
    await eventually(() => tiddler(done)).toMatchObject({ tags: "Tasks Done" });
    expect(await tiddler(urgent)).toMatchObject({ tags: "Tasks" });
  },
});
