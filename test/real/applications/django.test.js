import { expect } from "vitest";
import { driver, useGateway } from "../../support/fixture.js";
import { Agent } from "../support/agent.js";
import { ADMIN, startDjango } from "../support/django.js";
import { jobsOn } from "../support/job.js";

const job = jobsOn(useGateway(), startDjango, { asks: true });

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
  args: () => ({ user: ADMIN.name }),
  async script({ tab, the, listed }, { site, user, password, reference, customer, due, product, note }) {
    await tab.navigate({ url: `${site}/admin/shop/order/` });
    await tab.fill({ ...the("textbox", "Username:"), value: user });
    await tab.fill({ ...the("textbox", "Password:"), value: password });
    await tab.click(the("button", "Log in"));
    await tab.click(the("link", "Add order"));
    await tab.fill({ ...the("textbox", "Reference:"), value: reference });
    await tab.select({ ...(await listed("combobox"))[0], options: [customer] });
    await tab.select({ ...the("combobox", "Status:"), options: ["Paid"] });
    await tab.fill({ ...the("textbox", "Due:"), value: due });
    await tab.click(the("button", "Delivery"));
    await tab.fill({ ...the("textbox", "Note:"), value: note });
    await tab.click(the("button", "Add another Line"));
    for (const [nth, name] of ["Blue chair", product].entries()) {
      await tab.select({ ...(await listed('hint="Product"'))[nth], options: [name] });
      await tab.fill({ ...(await listed('hint="Quantity"'))[nth], value: String(nth + 2) });
    }
    await tab.click(the("button", "Save"));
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
  async script({ tab, the }, { site, first, second }) {
    await tab.navigate({ url: `${site}/admin/` });
    await tab.click(the("link", "Orders"));
    await tab.click(the("link", "Unpaid"));
    for (const reference of [first, second]) await tab.check({ ...the("checkbox", undefined, reference), checked: true });
    await tab.select({ ...the("combobox", "Action:"), options: ["Mark selected orders as shipped"] });
    await tab.click(the("button", "Run"));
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
  async script({ tab, the }, { site, product, price }) {
    await tab.navigate({ url: `${site}/admin/` });
    await tab.click(the("link", "Products"));
    await tab.fill({ ...the("spinbutton", "Price", product), value: "1234567" });
    await tab.check({ ...the("checkbox", "On sale", product), checked: true });
    const { changes } = await tab.click(the("button", "Save"));
    if (!changes.includes("no more than 6 digits")) throw new Error("The price was not refused.");
    await tab.fill({ selector: "[aria-invalid=true]", value: price });
    await tab.click(the("button", "Save"));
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
  async script({ tab, the }, { site, group, model }) {
    await tab.navigate({ url: `${site}/admin/` });
    await tab.click(the("link", "Groups"));
    await tab.click(the("link", "Add group"));
    await tab.fill({ ...the("textbox", "Name:"), value: group });
    await tab.fill({ ...the("textbox", "Type into this box to filter down the list of available permissions."), value: "shop" });
    const options = ["Shop | order | Can change order", `Shop | ${model} | Can view ${model}`];
    await tab.select({ ...the("listbox", "Available permissions"), options });
    await tab.click(the("button", "Choose selected permissions"));
    await tab.click(the("button", "Save"));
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
  async script({ tab, the }, { site, customer }) {
    await tab.navigate({ url: `${site}/admin/` });
    await tab.click(the("link", "Customers"));
    await tab.click(the("button", "3"));
    await tab.click(the("link", customer));
    await tab.click(the("button", "Delete"));
    await tab.click(the("button", "Yes, I’m sure"));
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
    const popup = new Agent(driver(peer, { session, tab: effects.popup.tab }), { opener: agent });
    await popup.waitFor("Add customer");
    await popup.fill('textbox "Name', customer);
    await popup.fill('textbox "Email', email);
    await popup.click('button "Save"');
    await agent.waitFor(customer);
    await agent.click('button "Save"');
  },
  async script({ tab, use, the }, { site, reference, customer, email }) {
    await tab.navigate({ url: `${site}/admin/` });
    await tab.click(the("link", "Orders"));
    await tab.click(the("link", reference));
    const popup = use((await tab.click(the("link", "Add another customer"))).effects.popup.tab);
    await popup.fill({ ...the("textbox", "Name:"), value: customer });
    await popup.fill({ ...the("textbox", "Email:"), value: email });
    await popup.click(the("button", "Save"));
    await tab.wait({ text: customer });
    await tab.click(the("button", "Save"));
  },
  check: async ({ sql }, { reference, customer, email }) =>
    expect(await sql(ORDER, reference)).toMatchObject([{ customer, email }]),
});

job("extract the orders from a list of three pages", {
  reads: true,
  prepare: signedIn,
  async work(agent, { site }) {
    await openList(agent, site, "Orders");
    const rows = [];
    for (const page of [1, 2, 3]) {
      if (page > 1) await agent.click(`button "${page}"`);
      rows.push(...(await agent.call("page.table", { selector: "#result_list" })).rows);
    }
    return rows;
  },
  async script({ tab, the, listed }, { site }) {
    await tab.navigate({ url: `${site}/admin/` });
    await tab.click(the("link", "Orders"));
    const rows = [];
    for (let page = 2; ; page++) {
      rows.push(...(await tab.table({ selector: "#result_list" })).rows);
      const [next] = await listed(`button "${page}"`);
      if (!next) return rows;
      await tab.click(next);
    }
  },
  async check({ sql }, _, rows) {
    const orders = await sql(
      "SELECT reference, name, status FROM shop_order JOIN shop_customer c ON c.id = customer_id ORDER BY 1",
    );
    expect(orders).toHaveLength(24);
    const read = rows
      .map((row) => row.slice(-5))
      .map(([reference, name, status]) => ({ reference, name, status: status.toLowerCase() }));
    expect(read.toSorted((a, b) => a.reference.localeCompare(b.reference))).toEqual(orders);
  },
});
