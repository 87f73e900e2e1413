import * as ant from "antd";
import dayjs from "dayjs";
import { asOption, CITY_OPTIONS, FOLDERS } from "../common.js";
import { CAPTION, checks, creates, fills, selects, stage, uploads } from "./stage.jsx";

const WIDE = { width: 360 };
const plain =
  (Input, props) =>
  ({ value, set, id }) => <Input id={id} style={WIDE} value={value} onChange={(next) => set(next)} {...props} />;
const text =
  (Input) =>
  ({ value, set, id }) => <Input id={id} value={value} onChange={({ target }) => set(target.value)} />;
const ticked =
  (Input, props) =>
  ({ value, set, id }) => <Input id={id} checked={value} onChange={(next) => set(next.target?.checked ?? next)} {...props} />;
const radios =
  (props) =>
  ({ value, set }) => <ant.Radio.Group options={SIZES} value={value} onChange={({ target }) => set(target.value)} {...props} />;
const select = (props) => plain(ant.Select, { options: CITY_OPTIONS, ...props });
const each = (value, change) => (Array.isArray(value) ? value.map(change) : value && change(value));
const dated =
  (Picker, format, props) =>
  ({ value, set, id }) => (
    <Picker
      id={id}
      value={each(value, (day) => dayjs(day, format))}
      onChange={(next) => set(each(next, (day) => day.format(format)))}
      {...props}
    />
  );

const SIZES = ["Small", "Medium", "Large"];
const ROOMS = Array.from({ length: 200 }, (_, index) => asOption(`Room ${index + 1}`));
const branch = (label, ...children) => ({
  ...asOption(label),
  title: label,
  children: children.length > 0 ? children : undefined,
});
const SHELVES = [
  branch("Fiction", branch("Crime", branch("Nordic"), branch("Cosy")), branch("Fantasy")),
  branch("Science", branch("Physics")),
];
const GROUPS = [
  { label: "North", options: CITY_OPTIONS.slice(0, 5) },
  { label: "South", options: CITY_OPTIONS.slice(5) },
];
const FLAGGED = CITY_OPTIONS.map(({ label, value }) => ({ value, label: `🏙️ ${label}` }));
const DAY = "YYYY-MM-DD";
const [TEXTS, ONE, MANY, DAYS] = [
  ["", "Old"],
  [undefined, "lima"],
  [[], ["lima", "oslo", "porto"]],
  [null, "2030-01-10"],
];
const NEW = ["Bern", "Oslo"];
const sorted =
  (Input, props) =>
  ({ value, set, id }) => <Input id={id} style={WIDE} value={value} onChange={(next) => set(next.toSorted())} {...props} />;
const multiple = (props) => sorted(ant.Select, { mode: "multiple", options: CITY_OPTIONS, ...props });

stage(
  {
    Input: fills("New", "New", TEXTS, text(ant.Input)),
    Password: fills("New", "New", TEXTS, text(ant.Input.Password)),
    Search: fills("New", "New", TEXTS, text(ant.Input.Search)),
    TextArea: fills("A\nB", "A\nB", TEXTS, text(ant.Input.TextArea)),
    OTP: fills("482913", "482913", ["", "111111"], plain(ant.Input.OTP)),
    InputNumber: fills("12", 12, [null, 3], plain(ant.InputNumber)),
    Mentions: fills("Hello", "Hello", TEXTS, plain(ant.Mentions)),
    AutoComplete: selects(["Bern"], "bern", ["", "lima"], plain(ant.AutoComplete, { options: CITY_OPTIONS })),
    Select: selects(["Oslo"], "oslo", ONE, select()),
    "Select with search": selects(["Oslo"], "oslo", ONE, select({ showSearch: true, allowClear: true })),
    "Select with groups": selects(["Quito"], "quito", ONE, select({ options: GROUPS })),
    "Select with pictograms": selects(["Bern"], "bern", ONE, select({ options: FLAGGED })),
    "Select, virtual": selects(["Room 60"], "room 60", [undefined, "room 90"], select({ options: ROOMS })),
    "Select, multiple": selects(NEW, ["bern", "oslo"], MANY, multiple()),
    "Select, folded chips": selects(NEW, ["bern", "oslo"], MANY, multiple({ maxTagCount: 1 })),
    "Select, full": selects(["Bern", "Cairo"], ["bern", "cairo"], MANY, multiple({ maxCount: 3 })),
    "Select, cleared": selects([], [], MANY, multiple()),
    "Select, tags": creates(["Bern", "moss"], ["bern", "moss"], MANY, multiple({ mode: "tags" })),
    Cascader: selects(
      ["Fiction / Crime / Cosy"],
      ["fiction", "crime", "cosy"],
      [undefined, ["science", "physics"]],
      plain(ant.Cascader, { options: SHELVES }),
    ),
    "Cascader, multiple": selects(
      ["Fiction / Fantasy"],
      [["fiction", "fantasy"]],
      [[], [["science"]]],
      plain(ant.Cascader, { options: SHELVES, multiple: true }),
    ),
    TreeSelect: selects(["Fiction / Crime / Cosy"], "cosy", [undefined, "physics"], plain(ant.TreeSelect, { treeData: SHELVES })),
    "TreeSelect, by its leaf": selects(
      ["Cosy"],
      "cosy",
      [undefined, "physics"],
      plain(ant.TreeSelect, { treeData: SHELVES, showSearch: true }),
    ),
    "TreeSelect, checkable": selects(
      ["Fiction / Fantasy"],
      ["fantasy"],
      [[], ["physics"]],
      plain(ant.TreeSelect, { treeData: SHELVES, treeCheckable: true }),
    ),
    DatePicker: fills("2030-04-09", "2030-04-09", DAYS, dated(ant.DatePicker, DAY)),
    "DatePicker, own format": fills("2030-04-09", "2030-04-09", DAYS, dated(ant.DatePicker, DAY, { format: "DD/MM/YYYY" })),
    "DatePicker, read-only": fills("2030-04-09", "2030-04-09", DAYS, dated(ant.DatePicker, DAY, { inputReadOnly: true })),
    "DatePicker with time": fills(
      "2030-04-09 14:30:00",
      "2030-04-09 14:30",
      [null, "2030-01-10 08:00"],
      dated(ant.DatePicker, `${DAY} HH:mm`, { showTime: true }),
    ),
    "DatePicker, month": fills("2030-04", "2030-04", [null, "2030-01"], dated(ant.DatePicker, "YYYY-MM", { picker: "month" })),
    RangePicker: fills(
      "2030-04-09 – 2030-05-02",
      ["2030-04-09", "2030-05-02"],
      [null, ["2030-01-10", "2030-01-12"]],
      dated(ant.DatePicker.RangePicker, DAY),
    ),
    TimePicker: fills("14:30:00", "14:30", [null, "08:00"], dated(ant.TimePicker, "HH:mm")),
    ColorPicker: fills(
      "#336699",
      "#336699",
      [undefined, "#ff0000"],
      ({ value, set }) => <ant.ColorPicker value={value} onChange={(colour) => set(colour.toHexString())} />,
      "clickable|Clear color",
    ),
    Checkbox: checks(true, true, [false, true], ticked(ant.Checkbox, { children: "Gift wrap" })),
    "Checkbox, mixed": checks(false, false, [true, "mixed"], ({ value, set }) => (
      <ant.Checkbox checked={value === true} indeterminate={value === "mixed"} onChange={({ target }) => set(target.checked)}>
        All
      </ant.Checkbox>
    )),
    Switch: checks(true, true, [false, true], ticked(ant.Switch)),
    Radio: checks(true, "Large", [undefined, "Small"], radios(), 'radio "Large'),
    "Radio buttons": checks(true, "Large", [undefined, "Small"], radios({ optionType: "button" }), 'radio "Large'),
    Segmented: checks(true, "Large", ["Small", "Medium"], plain(ant.Segmented, { options: SIZES }), '"Large'),
    Rate: checks(true, 1, [0, 4], plain(ant.Rate), "radio"),
    "Rate, halves": checks(true, 1, [0, 0.5], plain(ant.Rate, { allowHalf: true }), "radio"),
    Slider: fills("35", 35, [0, 60], plain(ant.Slider)),
    "Slider, range": fills(
      "35",
      [35, 80],
      [
        [0, 80],
        [60, 80],
      ],
      plain(ant.Slider, { range: true }),
    ),
    "Slider, marks": fills(
      "37",
      37,
      [0, 100],
      plain(ant.Slider, { step: null, marks: { 0: "0", 26: "26", 37: "37", 100: "100" } }),
    ),
    Tree: checks(
      true,
      ["pictures"],
      [[], ["pictures"]],
      ({ value, set }) => <ant.Tree checkable treeData={FOLDERS} checkedKeys={value} onCheck={set} />,
      "checkbox .*Pictures",
    ),
    Upload: uploads(
      "a.txt",
      "a.txt",
      ["", "b.txt"],
      ({ set }) => (
        <ant.Upload beforeUpload={() => false} onChange={({ file }) => set(file.name)}>
          <ant.Button>Attach</ant.Button>
        </ant.Upload>
      ),
      "Attach",
    ),
  },
  {
    Dialog: ({ children }) => (
      <ant.Modal
        open
        title="Edit"
        transitionName=""
        maskTransitionName=""
        onCancel={() => (window.held = () => "the dialog was closed")}
      >
        {children}
      </ant.Modal>
    ),
    Labelled: ({ id, children }) => (
      <ant.Form.Item label={CAPTION} htmlFor={id} layout="vertical">
        {children}
      </ant.Form.Item>
    ),
  },
);
