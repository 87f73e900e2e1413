import "jquery-ui/dist/themes/base/jquery-ui.css";
import $ from "jquery";
import { CITIES, chosen, hold, main } from "./common.js";

// jQuery UI looks for the global as it loads, which an import would do too early.
window.jQuery = $;
require("jquery-ui/dist/jquery-ui.js");

const card = (text) => `<li class="ui-state-default" style="margin: 4px; padding: 12px; cursor: move">${text}</li>`;
const list = (title, cards) => `<h2>${title}</h2><ul style="list-style: none; padding: 4px">${cards.map(card).join("")}</ul>`;

chosen({
  sortable() {
    main.innerHTML = list("To do", ["Plan", "Build", "Ship"]) + list("Done", ["Hire", "Budget"]);
    $("ul").sortable({ connectWith: "ul" });
    hold(() => [...main.querySelectorAll("ul")].map(({ children }) => [...children].map((item) => item.textContent)));
  },
  datepicker() {
    main.innerHTML = "<label>Arrival <input></label>";
    const field = $("input").datepicker({ defaultDate: new Date(2030, 0, 10), dateFormat: "yy-mm-dd" });
    hold(() => field.val());
  },
  autocomplete() {
    main.innerHTML = "<label>City <input></label>";
    let picked = null;
    $("input").autocomplete({
      source: CITIES,
      select(_event, { item }) {
        picked = item.value;
      },
    });
    hold(() => picked);
  },
  selectmenu() {
    main.innerHTML = `<label for="city">City</label> <select id="city">${CITIES.map((city) => `<option>${city}`).join("")}</select>`;
    const select = $("select").selectmenu();
    hold(() => select.val());
  },
  tabs() {
    main.innerHTML = `<ul><li><a href="#profile">Profile</a></li><li><a href="#billing">Billing</a></li></ul>
      <p id="profile">Your name</p><p id="billing">Your card</p>`;
    $(main).tabs();
    hold(() => $(main).tabs("option", "active"));
  },
})();
