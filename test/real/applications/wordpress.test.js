import { expect } from "vitest";
import { eventually, useGateway } from "../../support/fixture.js";
import { jobsOn } from "../support/job.js";
import { startWordPress } from "../support/wordpress.js";

const job = jobsOn(useGateway(), startWordPress);

const pick = (round, ...choices) => choices[round % choices.length];

async function signedIn({ signIn }) {
  const { api, storageState } = await signIn();
  return { api, session: { storageState } };
}

const TITLES = ["Pruning pears", "Pruning plums", "Sowing beans", "Sowing peas"];

/** Four published posts, and three categories. */
async function withPosts(wordpress) {
  const prepared = await signedIn(wordpress);
  for (const name of ["Fruit", "Tools", "Vegetables"]) await prepared.api("/categories", { name });
  for (const [day, title] of TITLES.entries())
    await prepared.api("/posts", {
      title,
      content: `On ${title.toLowerCase()}.`,
      status: "publish",
      date: `2024-03-1${day}T09:00:00`,
    });
  return prepared;
}

const postsCalled = (sql, title) => sql("SELECT * FROM wp_posts WHERE post_type = 'post' AND post_title = ?", title);

async function termsOf(sql, { ID }) {
  const terms = `SELECT name FROM wp_terms JOIN wp_term_taxonomy USING (term_id) JOIN wp_term_relationships USING (term_taxonomy_id)
    WHERE object_id = ? ORDER BY name`;
  return (await sql(terms, ID)).map(({ name }) => name);
}

/** The first visit to the editor opens its guide. */
async function closeGuide(agent) {
  await agent.waitFor("Welcome to the block editor");
  await agent.click('button "Close dialog"');
}

async function openPosts(agent, site) {
  await agent.open(`${site}/wp-admin/`);
  await agent.click('link "Posts"');
}

const paragraph = (html) => `<!-- wp:paragraph -->\n<p>${html}</p>\n<!-- /wp:paragraph -->`;

job("write a post in the block editor, and publish it in a category", {
  values: (round) => ({
    title: `Frost in week ${round + 11}`,
    text: `Cover bed ${round} at night.`,
    heading: `What survived in ${2020 + round}`,
    category: pick(round, "Vegetables", "Fruit"),
  }),
  prepare: withPosts,
  async work(agent, { site, title, text, heading, category }) {
    await agent.start(`${site}/wp-admin/post-new.php`, "Welcome to the block editor");
    await agent.click('button "Close dialog"');
    await agent.click('button "Categories"');
    await agent.check(`checkbox "${category}"`);
    await agent.fill('textbox "Add title"', title);
    await agent.press('textbox "Add title"', "Enter");
    await agent.type(/(document|textbox) "Empty block/, text);
    await agent.click('button "Toggle block inserter"');
    await agent.click('option "Heading"');
    await agent.fill(/(document|textbox) "Block: Heading/, heading);
    await agent.click('button "Publish"');
    await agent.click(await agent.find('button "Publish"', { after: 'region "Editor publish"' }));
    await agent.waitFor("is now live");
  },
  async check({ sql }, { title, text, heading, category }) {
    const [post] = await postsCalled(sql, title);
    expect(post).toMatchObject({
      post_status: "publish",
      post_content: `${paragraph(text)}\n\n<!-- wp:heading -->\n<h2>${heading}</h2>\n<!-- /wp:heading -->`,
    });
    expect(await termsOf(sql, post)).toEqual([category]);
  },
});

const STEPS = ["Dig the bed.", "Water it well.", "Sow the seed."];

job("rewrite a paragraph in the block editor, make it bold and move it", {
  values: (round) => ({ title: `Carrots ${round}`, text: `Water it for ${round + 2} days.` }),
  async prepare(wordpress, { title }) {
    const prepared = await withPosts(wordpress);
    await prepared.api("/posts", { title, status: "publish", content: STEPS.map(paragraph).join("\n\n") });
    return prepared;
  },
  async work(agent, { site, title, text }) {
    await openPosts(agent, site);
    await agent.click(new RegExp(`link "“?${title}`));
    await closeGuide(agent);
    const second = await agent.find(/(document|textbox) "Paragraph block/, { nth: 1 });
    await agent.fill(second, text);
    await agent.press(second, "Control+a", { quiet: true });
    await agent.click('button "Bold"');
    await agent.click('button "Move down"');
    await agent.click('button "Update"');
    await agent.waitFor("Post updated.");
  },
  check: async ({ sql }, { title, text }) =>
    expect(await postsCalled(sql, title)).toMatchObject([
      { post_content: [STEPS[0], STEPS[2], `<strong>${text}</strong>`].map(paragraph).join("\n\n") },
    ]),
});

job("add a category under another, and delete a third", {
  values: (round) => ({
    name: `Berries ${round}`,
    parent: pick(round, "Fruit", "Vegetables"),
    about: `Picked in week ${round + 25}.`,
  }),
  prepare: withPosts,
  async work(agent, { site, name, parent, about }) {
    await openPosts(agent, site);
    await agent.click('link "Categories"');
    await agent.fill('textbox "Name"', name);
    await agent.select('combobox "Parent Category"', parent);
    await agent.fill('textbox "Description"', about);
    await agent.click('button "Add New Category"');
    await agent.waitFor(name);
    await agent.hover(await agent.find(/link "“?Tools/, { after: 'checkbox "Select Tools"' }));
    await agent.click('button "Delete “Tools”');
    await agent.act("dialog.answer", undefined, { accept: true });
  },
  async check({ sql }, { name, parent, about }) {
    const categories = `SELECT t.name, p.name AS parent, description FROM wp_terms t JOIN wp_term_taxonomy x USING (term_id)
      LEFT JOIN wp_terms p ON p.term_id = x.parent WHERE taxonomy = 'category' ORDER BY t.term_id`;
    await eventually(() => sql(categories)).toEqual([
      ...["Uncategorized", "Fruit", "Vegetables"].map((each) => ({ name: each, parent: null, description: "" })),
      { name, parent, description: about },
    ]);
  },
});
