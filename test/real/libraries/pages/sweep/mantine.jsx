import * as core from "@mantine/core";
import * as dates from "@mantine/dates";
import "@mantine/core/styles.css";
import "@mantine/dates/styles.css";
import { CITIES } from "../common.js";
import { checks, creates, fills, selects, stage, uploads } from "./stage.jsx";

const plain =
  (Input, props, read = (next) => next) =>
  ({ value, set, label }) => <Input label={label} value={value} onChange={(next) => set(read(next))} {...props} />;
const text = (Input, props) => plain(Input, props, ({ target }) => target.value);
const several = (Input, props) => plain(Input, { data: CITIES, ...props }, (next) => next.toSorted());
const ticked =
  (Input, props) =>
  ({ value, set, label }) => (
    <Input label={label} checked={value} onChange={(next) => set(next.target?.checked ?? next)} {...props} />
  );

const SIZES = ["Small", "Medium", "Large"];
const [TEXTS, ONE, MANY, DAYS, NEW] = [
  ["", "Old"],
  [null, "Lima"],
  [[], ["Lima", "Oslo", "Porto"]],
  [null, "2030-01-10"],
  ["Bern", "Oslo"],
];
const FIELD = "combobox|textbox";
const BUTTON = 'button (?!"Close)';

stage(
  {
    TextInput: fills("New", "New", TEXTS, text(core.TextInput)),
    PasswordInput: fills("New", "New", TEXTS, text(core.PasswordInput)),
    Textarea: fills("A\nB", "A\nB", TEXTS, text(core.Textarea, { autosize: true })),
    JsonInput: fills("[1]", "[1]", ["", "{}"], plain(core.JsonInput)),
    NumberInput: fills("1200", 1200, ["", 3], plain(core.NumberInput, { prefix: "$", thousandSeparator: "," })),
    PinInput: fills("4829", "4829", ["", "1111"], plain(core.PinInput)),
    Autocomplete: selects(["Bern"], "Bern", ["", "Lima"], plain(core.Autocomplete, { data: CITIES }), FIELD),
    NativeSelect: selects(["Oslo"], "Oslo", ["Bern", "Lima"], text(core.NativeSelect, { data: CITIES })),
    Select: selects(["Oslo"], "Oslo", ONE, plain(core.Select, { data: CITIES }), FIELD),
    "Select, the same again": selects(["Lima"], "Lima", ONE, plain(core.Select, { data: CITIES, searchable: true }), FIELD),
    "Select with search": selects(
      ["Oslo"],
      "Oslo",
      ONE,
      plain(core.Select, { data: CITIES, searchable: true, clearable: true }),
      FIELD,
    ),
    MultiSelect: selects(NEW, NEW, MANY, several(core.MultiSelect), FIELD),
    "MultiSelect, hiding the chosen": selects(
      NEW,
      NEW,
      MANY,
      several(core.MultiSelect, { searchable: true, hidePickedOptions: true }),
      FIELD,
    ),
    "MultiSelect, full": selects(["Bern", "Cairo"], ["Bern", "Cairo"], MANY, several(core.MultiSelect, { maxValues: 3 }), FIELD),
    TagsInput: creates(["Oslo", "moss"], ["Oslo", "moss"], MANY, several(core.TagsInput, { data: undefined })),
    "TagsInput with suggestions": creates(["Bern", "moss"], ["Bern", "moss"], MANY, several(core.TagsInput)),
    Checkbox: checks(true, true, [false, true], ticked(core.Checkbox)),
    Switch: checks(false, false, [false, true], ticked(core.Switch)),
    Chip: checks(true, true, [false, true], ticked(core.Chip, { children: "Gift wrap" })),
    Radio: checks(
      true,
      "Large",
      [null, "Small"],
      plain(core.Radio.Group, { children: SIZES.map((size) => <core.Radio key={size} value={size} label={size} />) }),
      'radio "Large',
    ),
    SegmentedControl: checks(true, "Large", ["Small", "Medium"], plain(core.SegmentedControl, { data: SIZES }), 'radio "Large'),
    Rating: checks(true, 4, [0, 2], plain(core.Rating), 'radio "4"'),
    "Rating, halves": checks(true, 3.5, [0, 2], plain(core.Rating, { fractions: 2 }), 'radio "3.5"'),
    Slider: fills("35", 35, [0, 60], plain(core.Slider)),
    "Slider, marks": fills(
      "37",
      37,
      [0, 100],
      plain(core.Slider, { restrictToMarks: true, marks: [0, 20, 26, 37, 100].map((value) => ({ value })) }),
    ),
    RangeSlider: fills(
      "35",
      [35, 80],
      [
        [0, 80],
        [60, 80],
      ],
      plain(core.RangeSlider, { label: null }),
    ),
    AngleSlider: fills("45", 45, [0, 90], plain(core.AngleSlider)),
    ColorInput: fills("#336699", "#336699", ["", "#ff0000"], plain(core.ColorInput)),
    "ColorInput, swatches": fills(
      "#336699",
      "#336699",
      ["", "#ff0000"],
      plain(core.ColorInput, { disallowInput: true, withPicker: false, swatches: ["#ff0000", "#336699"] }),
    ),
    FileInput: uploads(
      "a.txt",
      "a.txt",
      ["", "b.txt"],
      ({ set, label }) => <core.FileInput label={label} placeholder="Attach" onChange={({ name }) => set(name)} />,
      BUTTON,
    ),
    DateInput: fills("2030-04-09", "2030-04-09", DAYS, plain(dates.DateInput)),
    DatePickerInput: fills("2030-04-09", "2030-04-09", DAYS, plain(dates.DatePickerInput), BUTTON),
    "DatePickerInput, range": fills(
      "2030-04-09 – 2030-05-02",
      ["2030-04-09", "2030-05-02"],
      [
        [null, null],
        ["2030-01-10", "2030-01-12"],
      ],
      plain(dates.DatePickerInput, { type: "range" }),
      BUTTON,
    ),
    MonthPickerInput: fills("2030-04", "2030-04-01", DAYS, plain(dates.MonthPickerInput), BUTTON),
    YearPickerInput: fills("2032", "2032-01-01", DAYS, plain(dates.YearPickerInput), BUTTON),
    DateTimePicker: fills(
      "2030-04-09 14:30",
      "2030-04-09 14:30:00",
      [null, "2030-01-10 08:00:00"],
      plain(dates.DateTimePicker),
      BUTTON,
    ),
    TimeInput: fills("14:30", "14:30", ["", "08:00"], text(dates.TimeInput), "time"),
    TimePicker: fills(
      "14:30",
      "14:30",
      ["", "08:00"],
      plain(dates.TimePicker, {}, (time) => time.slice(0, 5)),
    ),
  },
  {
    Around: core.MantineProvider,
    Dialog: ({ children }) => (
      <core.Modal
        opened
        size="lg"
        title="Edit"
        closeButtonProps={{ "aria-label": "Close" }}
        onClose={() => (window.held = () => "the dialog was closed")}
      >
        {children}
      </core.Modal>
    ),
  },
);
