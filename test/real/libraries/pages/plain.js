// The libraries that enhance a plain form field.
import "choices.js/public/assets/styles/choices.css";
import "select2/dist/css/select2.css";
import Choices from "choices.js";
import IMask from "imask";
import $ from "jquery";
import installSelect2 from "select2";
import SlimSelect from "slim-select";
import "slim-select/styles";
import { CITY_OPTIONS, chosen, hold, main } from "./common.js";

installSelect2(window, $);

function citySelect(multiple) {
  main.innerHTML = `<label for="city">City</label> <select id="city" style="width: 320px"></select>`;
  const select = main.querySelector("select");
  select.multiple = multiple;
  select.append(...CITY_OPTIONS.map(({ label, value }) => new Option(label, value)));
  return select;
}

function slim(multiple) {
  const widget = new SlimSelect({ select: citySelect(multiple) });
  hold(() => widget.getSelected());
}

function select2(multiple) {
  const select = $(citySelect(multiple)).select2();
  hold(() => select.val());
}

function choices(multiple) {
  const widget = new Choices(citySelect(multiple), { removeItemButton: multiple });
  hold(() => widget.getValue(true));
}

function masked(label, options) {
  main.innerHTML = `<label>${label} <input></label>`;
  const mask = IMask(main.querySelector("input"), options);
  hold(() => mask.unmaskedValue);
}

chosen({
  slim: () => slim(false),
  slimMultiple: () => slim(true),
  select2: () => select2(false),
  select2Multiple: () => select2(true),
  choices: () => choices(false),
  choicesMultiple: () => choices(true),
  phoneMask: () => masked("Phone", { mask: "+{1} (000) 000-0000", lazy: false }),
  amountMask: () => masked("Amount", { mask: Number, thousandsSeparator: ",", radix: ".", scale: 2 }),
})();
