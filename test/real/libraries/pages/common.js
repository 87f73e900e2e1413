export const main = document.querySelector("main");

/** The demo that the page's query names. Each demo gives the test its library's state through `window.held()`. */
export const chosen = (demos) => demos[location.search.slice(1)];

export function hold(read) {
  window.held = read;
}

export const CITIES = ["Amsterdam", "Bergen", "Berlin", "Bern", "Cairo", "Lima", "Lisbon", "Oslo", "Porto", "Quito"];
export const asOption = (label) => ({ label, value: label.toLowerCase() });
export const CITY_OPTIONS = CITIES.map(asOption);

/** Stands in for a server's search: it finds nothing until something is typed, and answers late. */
export function searchCities(text) {
  const found = text ? CITY_OPTIONS.filter(({ value }) => value.includes(text.toLowerCase())) : [];
  return new Promise((resolve) => setTimeout(resolve, 300, found));
}

const CUSTOMERS = ["Mona", "Ivan", "Zara", "Carl", "Tess", "Abel", "Rosa", "Hugo", "Lena", "Omar"];
export const orders = (length) =>
  Array.from({ length }, (_, index) => ({
    id: 1001 + index,
    customer: CUSTOMERS[index % CUSTOMERS.length],
    total: 10 + ((index * 37 + 120) % 500),
  }));

export const FOLDERS = [
  {
    key: "documents",
    title: "Documents",
    children: [
      { key: "invoices", title: "Invoices" },
      { key: "letters", title: "Letters" },
    ],
  },
  { key: "pictures", title: "Pictures" },
];
