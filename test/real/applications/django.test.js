import { expect } from "vitest";
import { driver, useGateway } from "../../support/fixture.js";
import { Agent } from "../support/agent.js";
import { ADMIN, startDjango } from "../support/django.js";
import { jobsOn } from "../support/job.js";

const job = jobsOn(useGateway(), startDjango);

const pick = (round, ...choices) => choices[round % choices.length];
const signedIn = async ({ signIn }) => ({ session: { storageState: await signIn() } });

async function openList(agent, site, name) {
  await agent.open(`${site}/admin/`);
  await agent.click(`link "${name}"`);
}

const ORDER = `SELECT o.*, c.name AS customer, c.email FROM shop_order o JOIN shop_customer c ON c.id = customer_id WHERE reference = ?`;
const LINES = `SELECT name, quantity FROM shop_line l JOIN shop_product p ON p.id = product_id WHERE order_id = ? ORDER BY l.id`;

job("sign in, and add an order with two lines", {
  values: (round) => ({
    password: ADMIN.password,
    reference: `B-${500 + round}`,
    customer: pick(round, "Hazel Studio", "Rowan Garage", "Elm School"),
    due: `2031-03-${10 + (round % 20)}`,
    product: pick(round, "Red lamp", "Green desk"),
    note: `Ring twice at gate ${round}.`,
  }),
  async work(agent, { site, password, reference, customer, due, product, note }) {
    await agent.open(`${site}/admin/shop/order/`);
    await agent.fill('textbox "Username', ADMIN.name);
    // A password's value is never shown.
    await agent.fill('textbox "Password', password, { quiet: true });
    await agent.click('button "Log in"');
    await agent.click(/(link|button) "Add order"/i);
    await agent.fill('textbox "Reference', reference);
    await agent.select(await agent.find("combobox", { after: 'textbox "Reference' }), customer);
    await agent.select('combobox "Status', "Paid");
    await agent.fill('textbox "Due', due);
    await agent.click(/\] \w+ "Delivery"/);
    await agent.fill('textbox "Note', note);
    await agent.click(/"Add another Line"/);
    await agent.look();
    const inLines = (line, nth) => agent.find(line, { after: /"Lines"/i, nth });
    for (const [nth, name] of ["Blue chair", product].entries()) {
      await agent.select(await inLines("combobox", nth), name);
      await agent.fill(await inLines("spinbutton", nth), String(nth + 2));
    }
    expect((await agent.click(/button "Save"/i)).changes).toContain("was added successfully");
  },
  async check({ sql }, { reference, customer, due, product, note }) {
    const [order] = await sql(ORDER, reference);
    expect(order).toMatchObject({ customer, due, note, status: "paid" });
    expect(await sql(LINES, order.id)).toEqual([
      { name: "Blue chair", quantity: 2 },
      { name: product, quantity: 3 },
    ]);
  },
});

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
