import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, useGateway } from "../../support/fixture.js";
import { Agent } from "../support/agent.js";
import { startGitea } from "../support/applications.js";

const world = useGateway();
let gitea;

beforeAll(async () => {
  gitea = await startGitea();
  // The first account is the administrator, whose pages differ.
  await gitea.register("keeper");
});
afterAll(() => gitea?.stop());

async function signedIn(name) {
  const { api, storageState } = await gitea.register(name);
  return { api, agent: new Agent(await world.open(undefined, { storageState })) };
}

/** A new user on the front page of a repository of their own, which has three labels. `repo` is its API. */
async function inRepository(name) {
  const { api, agent } = await signedIn(name);
  const repo = (path, body) => api(`/repos/${name}/shop${path}`, body);
  await api("/user/repos", { name: "shop", auto_init: true });
  for (const label of ["bug", "docs", "urgent"]) await repo("/labels", { name: label, color: "#aa3311" });
  await agent.open(`${gitea.url}/${name}/shop`);
  return { repo, agent };
}

const openIssues = async (agent) => agent.click(await agent.find('link "Issues', { after: 'link "shop"' }));
const labelsOf = (issue) => issue.labels.map(({ name }) => name);

test("sign up, after mistyping the password once", async () => {
  const account = { name: "ann", password: "correct horse battery" };
  const agent = new Agent(await world.open());
  await agent.open(gitea.url);
  await agent.click('link "Register"');
  await agent.fill('textbox "Username', account.name);
  await agent.fill('textbox "Email Address', "ann@example.com");
  const submit = async (again) => {
    // A password's value is never shown.
    await agent.fill('textbox "Password', account.password, { quiet: true });
    await agent.fill('textbox "Confirm Password', again, { quiet: true });
    return (await agent.click('button "Register Account"')).changes;
  };
  expect(await submit("correct horse batery")).toContain("The passwords do not match");
  expect(await submit(account.password)).toContain("Account was successfully created");

  expect(await gitea.apiAs(account)("/user")).toMatchObject({ login: "ann", email: "ann@example.com" });
});

test("make a private repository with two .gitignore templates and a licence", async () => {
  const { api, agent } = await signedIn("bo");
  await agent.open(gitea.url);
  await agent.click('link "New Repository"');
  const templates = await agent.find("combobox", { after: /\.gitignore/ });
  const licence = await agent.find("combobox", { after: /Select a license file|License$/ });
  const create = await agent.find('button "Create Repository"');
  await agent.fill('textbox "Repository Name', "tools");
  await agent.check('checkbox "Make repository private"');
  await agent.select(templates, ["Node", "Python"]);
  await agent.select(licence, "MIT");
  await agent.click(create);

  expect(await api("/repos/bo/tools")).toMatchObject({ private: true });
  expect((await api("/repos/bo/tools/raw/.gitignore")).match(/(?<=^# ---> ).*/gm)).toEqual(["Node", "Python"]);
  expect(await api("/repos/bo/tools/raw/LICENSE")).toMatch(/^MIT License/);
});

test("file an issue with two labels", async () => {
  const { repo, agent } = await inRepository("cy");
  const body = "To see it:\n\n- Open the cart\n  - with two items\n- Pay";
  await openIssues(agent);
  await agent.click('link "New Issue"');
  const create = await agent.find('button "Create Issue"');
  await agent.fill('textbox "Title"', "The total is wrong");
  await agent.fill('textbox "Leave a comment"', body);
  await agent.select(/combobox .*Labels/, ["bug", "urgent"]);
  await agent.click(create);

  const issue = await repo("/issues/1");
  expect(issue.title).toBe("The total is wrong");
  expect(issue.body.replaceAll("\r", "")).toBe(body);
  expect(labelsOf(issue)).toEqual(["bug", "urgent"]);
});

test("close an issue with a comment, and label it by clicking", async () => {
  const { repo, agent } = await inRepository("di");
  for (const title of ["Explain refunds", "Explain delivery"]) await repo("/issues", { title });
  await openIssues(agent);
  await agent.click('link "Explain refunds"');
  const comment = await agent.find('textbox "Leave a comment"');
  const close = await agent.find('button "Close');
  await agent.fill(comment, "The guide has it now.");
  await agent.click(close);
  const labels = await agent.find(/combobox .*Labels/);
  await agent.click(labels);
  await agent.click(/(link|option) "docs"/);
  // The choice is saved when the list closes.
  await agent.click(labels);

  await eventually(async () => labelsOf(await repo("/issues/1"))).toEqual(["docs"]);
  expect(await repo("/issues/1")).toMatchObject({ state: "closed" });
  expect(await repo("/issues/1/comments")).toMatchObject([{ body: "The guide has it now." }]);
  expect(await repo("/issues/2")).toMatchObject({ state: "open", labels: [] });
});

test("commit an indented file through the web editor", async () => {
  const { repo, agent } = await inRepository("ed");
  const code = 'def total(items):\n    if not items:\n        return 0\n    return sum(item["price"] for item in items)\n';
  await agent.click(await agent.find(/(menu|button) "/, { after: 'link "Go to file"' }));
  await agent.click('menuitem "New File"');
  const commit = await agent.find('button "Commit Changes"');
  const message = await agent.find(/textbox "Add '/);
  await agent.fill('textbox "Name your file', "cart.py");
  await agent.fill('textbox "Editor content', code);
  await agent.fill(message, "Add up the cart");
  await agent.click(commit);

  await eventually(() => repo("/raw/cart.py")).toBe(code);
  expect((await repo("/branches/main")).commit.message.trim()).toBe("Add up the cart");
});
