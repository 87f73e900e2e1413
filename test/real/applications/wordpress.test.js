import { expect } from "vitest";
import { eventually, useGateway } from "../../support/fixture.js";
import { jobsOn } from "../support/job.js";
import { ADMIN, startWordPress } from "../support/wordpress.js";

const job = jobsOn(useGateway(), startWordPress, { asks: true });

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
  async script({ tab, the, listed }, { site, title, text, heading, category }) {
    await tab.navigate({ url: `${site}/wp-admin/post-new.php` });
    await tab.click(the("button", "Close dialog"));
    await tab.click(the("button", "Categories"));
    await tab.check({ ...the("checkbox", category), checked: true });
    await tab.fill({ ...the("textbox", "Add title"), value: title });
    await tab.press({ ...the("textbox", "Add title"), key: "Enter" });
    await tab.type({ ...(await listed('"Empty block'))[0], text });
    await tab.click(the("button", "Toggle block inserter"));
    await tab.click(the("option", "Heading"));
    await tab.fill({ ...(await listed('"Block: Heading'))[0], value: heading });
    await tab.click(the("button", "Publish"));
    await tab.click((await listed('button "Publish"', 'region "Editor publish"'))[0]);
    await tab.wait({ text: "is now live" });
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

job("start a draft by clicking the editor's empty page", {
  values: (round) => ({ title: `Seeds for ${2030 + round}`, text: `Order ${round + 12} packets.` }),
  prepare: signedIn,
  async work(agent, { site, title, text }) {
    await agent.start(`${site}/wp-admin/post-new.php`, "Welcome to the block editor");
    await agent.click('button "Close dialog"');
    await agent.fill('textbox "Add title"', title);
    // This button gives way to a paragraph as soon as it is pressed.
    await agent.click('button "Add default block"');
    await agent.type(/(document|textbox) "Empty block/, text);
    await agent.click('button "Save draft"');
  },
  async script({ tab, the, listed }, { site, title, text }) {
    await tab.navigate({ url: `${site}/wp-admin/post-new.php` });
    await tab.click(the("button", "Close dialog"));
    await tab.fill({ ...the("textbox", "Add title"), value: title });
    await tab.click(the("button", "Add default block"));
    await tab.type({ ...(await listed('"Empty block'))[0], text });
    await tab.click(the("button", "Save draft"));
  },
  check: ({ sql }, { title, text }) =>
    eventually(() => postsCalled(sql, title)).toMatchObject([{ post_status: "draft", post_content: paragraph(text) }]),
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
  async script({ tab, the, listed }, { site, title, text }) {
    await tab.navigate({ url: `${site}/wp-admin/edit.php` });
    await tab.click(the("link", `“${title}” (Edit)`));
    await tab.click(the("button", "Close dialog"));
    const [, second] = await listed('"Paragraph block');
    await tab.fill({ ...second, value: text });
    await tab.press({ ...second, key: "Control+a" });
    for (const name of ["Bold", "Move down", "Update"]) await tab.click(the("button", name));
    await tab.wait({ text: "Post updated." });
  },
  check: async ({ sql }, { title, text }) =>
    expect(await postsCalled(sql, title)).toMatchObject([
      { post_content: [STEPS[0], STEPS[2], `<strong>${text}</strong>`].map(paragraph).join("\n\n") },
    ]),
});

job("sign in, change one post with Quick Edit, and move two to the trash", {
  values: (round) => ({
    password: ADMIN.password,
    post: pick(round, TITLES[1], TITLES[0]),
    title: `Thinning fruit in week ${round + 21}`,
    tag: `summer${round}`,
  }),
  prepare: async (wordpress) => void (await withPosts(wordpress)),
  async work(agent, { site, password, post, title, tag }) {
    await agent.open(`${site}/wp-admin/edit.php`);
    await agent.fill('textbox "Username', ADMIN.name);
    // A password's value is never shown.
    await agent.fill('textbox "Password', password, { quiet: true });
    await agent.click('button "Log In"');
    // A row's actions show under the pointer.
    await agent.hover(new RegExp(`link "“?${post}`));
    await agent.click(new RegExp(`button "Quick edit “${post}`));
    await agent.fill('textbox "Title"', title);
    await agent.check('checkbox "Fruit"');
    await agent.check('checkbox "Uncategorized"', false);
    await agent.fill(/(combobox|textbox) "Tags"/, tag);
    await agent.click('button "Update"');
    await agent.waitFor(title);
    for (const each of TITLES.slice(2)) await agent.check(`checkbox "Select ${each}"`);
    await agent.select('combobox "Select bulk action"', "Move to Trash");
    expect((await agent.click('button "Apply"')).changes).toContain("2 posts moved to the Trash");
  },
  args: () => ({ user: ADMIN.name, trashed: TITLES.slice(2) }),
  async script({ tab, the, listed }, { site, user, password, post, title, tag, trashed }) {
    await tab.navigate({ url: `${site}/wp-admin/edit.php` });
    await tab.fill({ ...the("textbox", "Username or Email Address"), value: user });
    await tab.fill({ ...the("textbox", "Password"), value: password });
    await tab.click(the("button", "Log In"));
    await tab.click(the("button", `Quick edit “${post}” inline`, post));
    await tab.fill({ ...the("textbox", "Title"), value: title });
    await tab.check({ ...the("checkbox", "Fruit"), checked: true });
    await tab.check({ ...the("checkbox", "Uncategorized"), checked: false });
    await tab.fill({ ...(await listed('box "Tags"'))[0], value: tag });
    await tab.click(the("button", "Update"));
    await tab.wait({ text: title });
    for (const each of trashed) await tab.check({ ...the("checkbox", `Select ${each}`), checked: true });
    await tab.select({ ...(await listed('"Select bulk action"'))[0], options: ["Move to Trash"] });
    await tab.click((await listed('button "Apply"'))[0]);
  },
  async check({ sql }, { post, title, tag }) {
    const [changed] = await postsCalled(sql, title);
    expect(changed).toMatchObject({ post_status: "publish", post_content: `On ${post.toLowerCase()}.` });
    expect(await termsOf(sql, changed)).toEqual(["Fruit", tag]);
    const trashed = await sql("SELECT post_title FROM wp_posts WHERE post_status = 'trash' ORDER BY ID");
    expect(trashed.map(({ post_title }) => post_title)).toEqual(TITLES.slice(2));
  },
});

const QUESTIONS = ["When do I prune?", "How deep do I sow?", "Which net is best?"];

job("approve one of three waiting comments by replying to it", {
  values: (round) => ({ question: pick(round, QUESTIONS[1], QUESTIONS[0], QUESTIONS[2]), reply: `See chapter ${round + 11}.` }),
  async prepare(wordpress) {
    const prepared = await signedIn(wordpress);
    for (const [index, content] of QUESTIONS.entries())
      await prepared.api("/comments", {
        post: 1,
        content,
        status: "hold",
        author_name: "Visitor",
        author_email: "visitor@example.com",
        date: `2024-03-1${index}T09:00:00`,
      });
    return prepared;
  },
  async work(agent, { site, question, reply }) {
    await agent.open(`${site}/wp-admin/edit-comments.php?comment_status=moderated`);
    await agent.hover(question);
    await agent.click(await agent.find('button "Reply', { after: question }));
    await agent.fill('textbox "Comment"', reply);
    await agent.click('button "Approve and Reply"');
  },
  async script({ tab, the }, { site, question, reply }) {
    await tab.navigate({ url: `${site}/wp-admin/edit-comments.php?comment_status=moderated` });
    await tab.click(the("button", "Reply to this comment", question));
    await tab.fill({ ...the("textbox", "Comment"), value: reply });
    await tab.click(the("button", "Approve and Reply"));
  },
  async check({ sql }, { question, reply }) {
    const approved = `SELECT c.comment_content AS text, parent.comment_content AS answers FROM wp_comments c
      LEFT JOIN wp_comments parent ON parent.comment_ID = c.comment_parent
      WHERE c.comment_approved = '1' AND c.comment_ID > 1 ORDER BY c.comment_ID`;
    await eventually(() => sql(approved)).toEqual([
      { text: question, answers: null },
      { text: reply, answers: question },
    ]);
  },
});

const PAGES = ["About", "Opening hours", "Prices"];

job("build a menu from three pages, and drag the last to the top", {
  values: (round) => ({ menu: `Visitors ${round}` }),
  async prepare(wordpress) {
    const prepared = await signedIn(wordpress);
    for (const [day, title] of PAGES.entries())
      await prepared.api("/pages", { title, status: "publish", date: `2024-03-2${9 - day}T09:00:00` });
    return prepared;
  },
  async work(agent, { site, menu }) {
    await agent.open(`${site}/wp-admin/nav-menus.php`);
    await agent.fill('textbox "Menu Name"', menu);
    await agent.check('checkbox "Primary menu"');
    await agent.click('button "Create Menu"');
    for (const page of PAGES) await agent.check(`checkbox "${page}"`);
    await agent.click('button "Add to Menu"');
    await agent.waitFor("Bulk Select");
    const item = (page) => agent.find(page, { after: 'heading "Menu structure"' });
    await agent.drag(await item(PAGES[2]), await item(PAGES[0]));
    expect((await agent.click('button "Save Menu"')).changes).toContain("has been updated");
  },
  args: () => ({ pages: PAGES }),
  async script({ tab, the, listed }, { site, menu, pages }) {
    await tab.navigate({ url: `${site}/wp-admin/nav-menus.php` });
    await tab.fill({ ...the("textbox", "Menu Name"), value: menu });
    await tab.check({ ...the("checkbox", "Primary menu"), checked: true });
    await tab.click((await listed('button "Create Menu"'))[0]);
    for (const page of pages) await tab.check({ ...the("checkbox", page), checked: true });
    await tab.click(the("button", "Add to Menu"));
    await tab.wait({ text: "Bulk Select" });
    const item = async (page) => (await listed(page, 'heading "Menu structure"'))[0];
    await tab.drag({ from: await item(pages[2]), to: await item(pages[0]) });
    await tab.click((await listed('button "Save Menu"'))[0]);
  },
  async check({ api }, { menu }) {
    expect(await api("/menus")).toMatchObject([{ name: menu, locations: ["primary"] }]);
    const items = (await api("/menu-items")).map(({ title, parent }) => [title.rendered, parent]);
    expect(items).toEqual([PAGES[2], PAGES[0], PAGES[1]].map((page) => [page, 0]));
  },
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
  async script({ tab, the }, { site, name, parent, about }) {
    await tab.navigate({ url: `${site}/wp-admin/edit-tags.php?taxonomy=category` });
    await tab.fill({ ...the("textbox", "Name"), value: name });
    await tab.select({ ...the("combobox", "Parent Category"), options: [parent] });
    await tab.fill({ ...the("textbox", "Description"), value: about });
    await tab.click(the("button", "Add New Category"));
    await tab.wait({ text: name });
    await tab.click(the("button", "Delete “Tools”", "Tools"));
    await tab.answerDialog({ accept: true });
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
