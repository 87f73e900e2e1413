import { expect } from "vitest";
import { eventually, useGateway } from "../../support/fixture.js";
import { startGitea } from "../support/applications.js";
import { jobsOn } from "../support/job.js";

const job = jobsOn(
  useGateway(),
  async () => {
    const gitea = await startGitea();
    // The first account is the administrator, whose pages differ.
    await gitea.register("keeper");
    return gitea;
  },
  { asks: true },
);

const pick = (round, ...choices) => choices[round % choices.length];
const userOf = (round) => (round ? `ben${round}` : "ann");

async function signedIn(gitea, { user }) {
  const { api, storageState } = await gitea.register(user);
  return { api, session: { storageState } };
}

/** A new user with a repository of their own, which has four labels. `repo` is its API. */
async function withRepository(gitea, values) {
  const { api, session } = await signedIn(gitea, values);
  const repo = (path, body) => api(`/repos/${values.user}/shop${path}`, body);
  await api("/user/repos", { name: "shop", auto_init: true });
  for (const label of ["bug", "docs", "urgent", "wish"]) await repo("/labels", { name: label, color: "#aa3311" });
  return { repo, session };
}

async function openIssues(agent, { site, user }) {
  await agent.open(`${site}/${user}/shop`);
  await agent.click(await agent.find('link "Issues', { after: 'link "shop"' }));
}

const labelsOf = (issue) => issue.labels.map(({ name }) => name);

job("sign up, after mistyping the password once", {
  values: (round) => ({ user: userOf(round), password: `correct horse ${round} battery`, typo: `corect horse ${round}` }),
  async work(agent, { site, user, password, typo }) {
    await agent.open(site);
    await agent.click('link "Register"');
    await agent.fill('textbox "Username', user);
    await agent.fill('textbox "Email Address', `${user}@example.com`);
    const submit = async (again) => {
      // A password's value is never shown.
      await agent.fill('textbox "Password', password, { quiet: true });
      await agent.fill('textbox "Confirm Password', again, { quiet: true });
      return (await agent.click('button "Register Account"')).changes;
    };
    expect(await submit(typo)).toContain("The passwords do not match");
    expect(await submit(password)).toContain("Account was successfully created");
  },
  async script({ tab, the }, { site, user, password, typo }) {
    await tab.navigate({ url: site });
    await tab.click(the("link", "Register"));
    await tab.fill({ ...the("textbox", "Username*"), value: user });
    await tab.fill({ ...the("textbox", "Email Address*"), value: `${user}@example.com` });
    for (const again of [typo, password]) {
      await tab.fill({ ...the("textbox", "Password*"), value: password });
      await tab.fill({ ...the("textbox", "Confirm Password*"), value: again });
      await tab.click(the("button", "Register Account"));
    }
  },
  async check({ apiAs }, { user, password }) {
    expect(await apiAs({ name: user, password })("/user")).toMatchObject({ login: user, email: `${user}@example.com` });
  },
});

job("make a private repository with two .gitignore templates and a licence", {
  values: (round) => ({ user: userOf(round), name: `tools-${round}`, template: pick(round, "Python", "Rust", "Ruby") }),
  prepare: signedIn,
  async work(agent, { site, name, template }) {
    await agent.open(site);
    await agent.click('link "New Repository"');
    const templates = await agent.find("combobox", { after: /\.gitignore/ });
    const licence = await agent.find("combobox", { after: /Select a license file|License$/ });
    const create = await agent.find('button "Create Repository"');
    await agent.fill('textbox "Repository Name', name);
    await agent.check('checkbox "Make repository private"');
    await agent.select(templates, ["Node", template]);
    await agent.select(licence, "MIT");
    await agent.click(create);
  },
  async script({ tab, the }, { site, name, template }) {
    await tab.navigate({ url: site });
    await tab.click(the("link", "New Repository"));
    await tab.fill({ ...the("textbox", "Repository Name*"), value: name });
    await tab.check({ ...the("checkbox", "Make repository private"), checked: true });
    await tab.select({ ...the("combobox", ".gitignore"), options: ["Node", template] });
    await tab.select({ ...the("combobox", "License"), options: ["MIT"] });
    await tab.click(the("button", "Create Repository"));
  },
  async check({ api }, { user, name, template }) {
    const repo = `/repos/${user}/${name}`;
    expect(await api(repo)).toMatchObject({ private: true });
    expect((await api(`${repo}/raw/.gitignore`)).match(/(?<=^# ---> ).*/gm)).toEqual(["Node", template]);
    expect(await api(`${repo}/raw/LICENSE`)).toMatch(/^MIT License/);
  },
});

job("file an issue with two labels", {
  values: (round) => ({
    user: userOf(round),
    title: `The total is wrong by ${round}`,
    body: `To see it:\n\n- Open the cart\n  - with ${round + 2} items\n- Pay`,
    label: pick(round, "urgent", "docs", "wish"),
  }),
  prepare: withRepository,
  async work(agent, values) {
    await openIssues(agent, values);
    await agent.click('link "New Issue"');
    const create = await agent.find('button "Create Issue"');
    await agent.fill('textbox "Title"', values.title);
    await agent.fill('textbox "Leave a comment"', values.body);
    await agent.select(/combobox .*Labels/, ["bug", values.label]);
    await agent.click(create);
  },
  async script({ tab, the, listed }, { site, user, title, body, label }) {
    await tab.navigate({ url: `${site}/${user}/shop` });
    await tab.click((await listed('link "Issues', 'link "shop"'))[0]);
    await tab.click(the("link", "New Issue"));
    await tab.fill({ ...the("textbox", "Title"), value: title });
    await tab.fill({ ...the("textbox", "Leave a comment"), value: body });
    await tab.select({ ...(await listed('value="Labels"'))[0], options: ["bug", label] });
    await tab.click(the("button", "Create Issue"));
  },
  async check({ repo }, { title, body, label }) {
    const issue = await repo("/issues/1");
    expect(issue.title).toBe(title);
    expect(issue.body.replaceAll("\r", "")).toBe(body);
    expect(labelsOf(issue)).toEqual(["bug", label]);
  },
});

const TITLES = ["Explain refunds", "Explain delivery"];

job("close an issue with a comment, and label it by clicking", {
  values: (round) => ({
    user: userOf(round),
    title: pick(round, ...TITLES),
    comment: `Chapter ${round} has it now.`,
    label: pick(round, "docs", "wish", "bug"),
  }),
  async prepare(gitea, values) {
    const prepared = await withRepository(gitea, values);
    for (const title of TITLES) await prepared.repo("/issues", { title });
    return prepared;
  },
  async work(agent, values) {
    await openIssues(agent, values);
    await agent.click(`link "${values.title}"`);
    const comment = await agent.find('textbox "Leave a comment"');
    const close = await agent.find('button "Close');
    await agent.fill(comment, values.comment);
    await agent.click(close);
    const labels = await agent.find(/combobox .*Labels/);
    await agent.click(labels);
    await agent.click(new RegExp(`(link|option) "${values.label}"`));
    // The choice is saved when the list closes.
    await agent.click(labels);
  },
  async script({ tab, the, listed }, { site, user, title, comment, label }) {
    await tab.navigate({ url: `${site}/${user}/shop` });
    await tab.click(the("link", "Issues 2"));
    await tab.click(the("link", title));
    await tab.fill({ ...the("textbox", "Leave a comment"), value: comment });
    await tab.click(the("button", "Close with Comment"));
    await tab.wait({ text: "Reopen" });
    const [labels] = await listed('value="Labels"');
    await tab.click(labels);
    await tab.click(the("link", label));
    await tab.click(labels);
  },
  async check({ repo }, { title, comment, label }) {
    const number = TITLES.indexOf(title) + 1;
    await eventually(async () => labelsOf(await repo(`/issues/${number}`))).toEqual([label]);
    expect(await repo(`/issues/${number}`)).toMatchObject({ state: "closed" });
    expect(await repo(`/issues/${number}/comments`)).toMatchObject([{ body: comment }]);
    expect(await repo(`/issues/${3 - number}`)).toMatchObject({ state: "open", labels: [] });
  },
});

job("commit an indented file through the web editor", {
  values: (round) => ({
    user: userOf(round),
    file: `cart${round}.py`,
    code: `def total(items):\n    if not items:\n        return ${round}\n    return sum(item["price"] for item in items)\n`,
    message: `Sum up cart ${round}`,
  }),
  prepare: withRepository,
  async work(agent, { site, user, file, code, message }) {
    await agent.open(`${site}/${user}/shop`);
    await agent.click(await agent.find(/(menu|button) "/, { after: 'link "Go to file"' }));
    await agent.click('menuitem "New File"');
    const commit = await agent.find('button "Commit Changes"');
    const summary = await agent.find(/textbox "Add '/);
    await agent.fill('textbox "Name your file', file);
    await agent.fill('textbox "Editor content', code);
    await agent.fill(summary, message);
    await agent.click(commit);
  },
  async script({ tab, the }, { site, user, file, code, message }) {
    await tab.navigate({ url: `${site}/${user}/shop` });
    await tab.click(the("menu", "Add File"));
    await tab.click(the("menuitem", "New File"));
    await tab.fill({ ...the("textbox", "Name your file…"), value: file });
    await tab.fill({ ...the("textbox", "Editor content"), value: code });
    await tab.fill({ selector: "[name=commit_summary]", value: message });
    await tab.click(the("button", "Commit Changes"));
  },
  async check({ repo }, { file, code, message }) {
    await eventually(() => repo(`/raw/${file}`)).toBe(code);
    expect((await repo("/branches/main")).commit.message.trim()).toBe(message);
  },
});
