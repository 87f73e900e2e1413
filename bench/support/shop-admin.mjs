// A page as an agent meets it at work: a React application with a menu, a chart, a form, and a table with pictures.
import { buildSync } from "esbuild";
import { ROOT } from "../../test/support/gateway.js";
import { article } from "./pages.mjs";

const APP = `
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

function Order({ order, onShip }) {
  return <tr>
    <td><input type="checkbox" aria-label="Select" /></td><td><img src={order.picture} width="48" height="48" alt="" /></td>
    <td><a href={"#" + order.id}>Order {order.id}</a></td><td>{order.customer}</td><td>{order.total.toFixed(2)}</td>
    <td><span className="badge">{order.state}</span></td><td><button onClick={onShip}>Ship</button></td>
  </tr>;
}

function App() {
  const [orders, setOrders] = useState([]);
  useEffect(() => void fetch(ORDERS).then((response) => response.json()).then(setOrders), []);
  const ship = (id) => setOrders(orders.map((order) => (order.id === id ? { ...order, state: "Shipped" } : order)));
  return <>
    <svg viewBox="0 0 1000 100">{orders.slice(0, 100).map(({ id, total }) => <rect key={id} x={id * 10} width="8" height={total % 100} />)}</svg>
    <form>{["Customer", "Town", "From", "To"].map((name) => <label key={name}>{name} <input /></label>)}</form>
    <table><tbody>{orders.slice(0, 200).map((order) => <Order key={order.id} order={order} onShip={() => ship(order.id)} />)}</tbody></table>
  </>;
}
createRoot(document.querySelector("#app")).render(<App />);`;

const STYLE = `body { font: 14px sans-serif; margin: 0 } #app { padding: 16px; box-shadow: 0 2px 8px #0004 }
  table { width: 100% } tr:nth-child(odd) { background: #f4f4f8 } .badge { border-radius: 8px; padding: 2px 8px; background: #cde }`;

/** Returns its address on the site. */
export function shopAdmin(site) {
  const serve = (type, body) => site.add((_, response) => response.writeHead(200, { "content-type": type }).end(body));
  const pictures = Array.from({ length: 20 }, (_, n) =>
    serve("image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"><circle r="48" fill="hsl(${n * 18} 60% 50%)"/></svg>`),
  );
  const orders = Array.from({ length: 2000 }, (_, id) => ({
    id,
    customer: `Customer ${id * 37}`,
    total: id * 13.7,
    state: "Paid",
    picture: pictures[id % pictures.length],
  }));
  const [bundle] = buildSync({
    stdin: { contents: APP, loader: "jsx", resolveDir: ROOT },
    define: { ORDERS: JSON.stringify(serve("application/json", JSON.stringify(orders))) },
    jsx: "automatic",
    bundle: true,
    minify: true,
    write: false,
  }).outputFiles;
  return site.page(
    `<style>${STYLE}</style><div id=app></div>${article()}<script src="${serve("text/javascript", bundle.text)}"></script>`,
  );
}
