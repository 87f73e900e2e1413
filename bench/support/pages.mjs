export const CONTROLS = `<button id=go style="width:120px;height:40px" onclick="clicks++">Go</button>
  <input id=field aria-label=Field><script>clicks = 0; keys = 0; field.onkeydown = () => { keys++ }</script>`;

export const FORM_VALUES = {
  Name: "Ada Lovelace",
  Email: "ada@example.test",
  Phone: "5551234567",
  Company: "Analytical Engines",
  Street: "12 St James's Square",
  Town: "London",
  Postcode: "SW1Y 4JH",
  Note: "Leave at the door",
  Country: "Norway",
  Gift: true,
};

function control(name) {
  if (name === "Country") return `<select name=${name} id=${name}><option>Sweden<option>Norway<option>Denmark</select>`;
  return `<input name=${name} id=${name} ${name === "Gift" ? "type=checkbox value=true" : ""}>`;
}

export const formPage = (action) =>
  `<title>Order</title><h1>Order</h1><form action="${action}">${Object.keys(FORM_VALUES)
    .map((name) => `<p><label for=${name}>${name}</label> ${control(name)}</p>`)
    .join("")}<button>Send</button></form>`;

const WORDS = "river stone harbour window market signal garden copper winter letter engine forest island ladder meadow".split(
  " ",
);
const phrase = (seed, length) =>
  Array.from({ length }, (_, index) => WORDS[(seed * 7 + index * index + (seed >> 3) * index) % WORDS.length]).join(" ");
const link = (seed) => `<a href="/article/${seed}">${phrase(seed, 2)}</a>`;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");

/** A long article with links, lists and tables: the default page for snapshots. */
export const article = () =>
  `<nav><ul>${times(30, (n) => `<li>${link(n)}`)}</ul></nav><main><h1>Article</h1>${times(
    30,
    (section) =>
      `<h2>${phrase(section, 3)}</h2>${times(4, (p) => `<p>${times(5, (n) => `${phrase(section + p + n, 9)} ${link(section * 100 + p * 10 + n)}. `)}`)}
      <table>${times(5, (row) => `<tr><th>${phrase(section + row, 2)}<td>${row * 17}<td><b>${phrase(row, 4)}</b>`)}</table>
      <ul>${times(5, (n) => `<li><i>${phrase(section + n, 5)}</i> ${link(5000 + section * 10 + n)}`)}</ul>`,
  )}</main>`;

/** A list of about this many elements, two in five of them controls. */
export const longList = (elements) =>
  `<ul>${times(elements / 5, (n) => `<li><b>Order ${n}</b> <span>${phrase(n, 3)}</span> <a href="/order/${n}">Open</a> <button>Delete</button></li>`)}</ul>`;
