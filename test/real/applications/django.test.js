import { expect } from "vitest";
import { driver, useGateway } from "../../support/fixture.js";
import { Agent } from "../support/agent.js";
import { startDjango } from "../support/django.js";
import { jobsOn } from "../support/job.js";

const job = jobsOn(useGateway(), startDjango);

const pick = (round, ...choices) => choices[round % choices.length];
const signedIn = async ({ signIn }) => ({ session: { storageState: await signIn() } });

async function openList(agent, site, name) {
  await agent.open(`${site}/admin/`);
  await agent.click(`link "${name}"`);
}

const ORDER = `SELECT o.*, c.name AS customer, c.email FROM shop_order o JOIN shop_customer c ON c.id = customer_id WHERE reference = ?`;

job("filter the orders, tick two and ship them", {
  values: (round) => ({ first: pick(round, "A-104", "A-107"), second: pick(round, "A-122", "A-113", "A-119") }),
  prepare: signedIn,
  async work(agent, { site, first, second }) {
    await openList(agent, site, "Orders");
    await agent.click('link "Unpaid"');
    for (const reference of [first, second]) await agent.check(new RegExp(`checkbox .*${reference}`));
    await agent.select('combobox "Action', "Mark selected orders as shipped");
    expect((await agent.click(/button "(Go|Run)"/)).changes).toContain("Orders shipped: 2.");
  },
  check: async ({ sql }, { first, second }) =>
    expect(await sql("SELECT reference FROM shop_order WHERE shipped ORDER BY 1")).toEqual([
      { reference: first },
      { reference: second },
    ]),
});

job("change a price in the list, after one that is refused", {
  values: (round) => ({ product: pick(round, "Green lamp", "Red desk", "Blue shelf"), price: `${140 + round}.25` }),
  prepare: signedIn,
  async work(agent, { site, product, price }) {
    await openList(agent, site, "Products");
    const inRow = (role) => agent.find(role, { after: `link "${product}"` });
    await agent.fill(await inRow("spinbutton"), "1234567");
    await agent.check(await inRow("checkbox"));
    expect((await agent.click(/button "Save"/i)).changes).toContain("no more than 6 digits");
    await agent.fill(await inRow("spinbutton"), price);
    expect((await agent.click(/button "Save"/i)).changes).toContain("1 product was changed successfully");
  },
  check: async ({ sql }, { product, price }) =>
    expect(await sql("SELECT name, price, stock, on_sale FROM shop_product WHERE on_sale OR price > 100")).toEqual([
      { name: product, price: Number(price), stock: 20, on_sale: 1 },
    ]),
});

job("make a group, and move two permissions into it", {
  values: (round) => ({ group: `Packers ${round}`, model: pick(round, "product", "customer") }),
  prepare: signedIn,
  async work(agent, { site, group, model }) {
    await openList(agent, site, "Groups");
    await agent.click(/(link|button) "Add group"/i);
    await agent.fill('textbox "Name', group);
    await agent.fill(/textbox "Filter|textbox "Type into/, "shop");
    await agent.select('listbox "Available permissions', [
      "Shop | order | Can change order",
      `Shop | ${model} | Can view ${model}`,
    ]);
    await agent.click('button "Choose selected');
    await agent.click(/button "Save"/i);
  },
  async check({ sql }, { group, model }) {
    const granted = `SELECT codename FROM auth_group g JOIN auth_group_permissions ON group_id = g.id
      JOIN auth_permission p ON p.id = permission_id WHERE g.name = ? ORDER BY 1`;
    expect(await sql(granted, group)).toEqual([{ codename: "change_order" }, { codename: `view_${model}` }]);
  },
});

job("delete a customer on the list's last page, with their order", {
  values: (round) => ({ customer: pick(round, "Rowan School", "Rowan Bakery", "Rowan Studio") }),
  prepare: signedIn,
  async work(agent, { site, customer }) {
    await openList(agent, site, "Customers");
    await agent.click(/(link|button) "3"/);
    await agent.click(`link "${customer}"`);
    expect((await agent.click(/(link|button) "Delete"/)).changes).toContain("Orders: 1");
    await agent.click(/button "Yes, I.m sure"/);
  },
  async check({ sql }, { customer }) {
    const left = await sql("SELECT name FROM shop_order JOIN shop_customer c ON c.id = customer_id");
    expect(left).toHaveLength(23);
    expect(await sql("SELECT * FROM shop_customer WHERE name = ?", customer)).toEqual([]);
  },
});

job("give an order a new customer, who is added in a popup", {
  values: (round) => ({
    reference: pick(round, "A-103", "A-108"),
    customer: `Willow Farm ${round}`,
    email: `willow${round}@example.com`,
  }),
  prepare: signedIn,
  async work(agent, { site, reference, customer, email }) {
    await openList(agent, site, "Orders");
    await agent.click(`link "${reference}"`);
    const { effects } = await agent.click('link "Add another customer"');
    const { peer, session } = agent.page;
    const popup = new Agent(driver(peer, { session, tab: effects.popup.tab }), { counts: false });
    await popup.waitFor("Add customer");
    await popup.fill('textbox "Name', customer);
    await popup.fill('textbox "Email', email);
    await popup.click('button "Save"');
    await agent.waitFor(customer);
    await agent.click('button "Save"');
  },
  check: async ({ sql }, { reference, customer, email }) =>
    expect(await sql(ORDER, reference)).toMatchObject([{ customer, email }]),
});
