import * as mui from "@mui/material";
import * as pickers from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { CITIES } from "../common.js";
import { checks, creates, fills, selects, stage } from "./stage.jsx";

const tidy = (value) => (Array.isArray(value) ? value.toSorted() : value);
const field =
  (props) =>
  ({ value, set, label }) => (
    <mui.TextField fullWidth label={label} value={value} onChange={({ target }) => set(tidy(target.value))} {...props} />
  );
const ITEMS = CITIES.map((city) => (
  <mui.MenuItem key={city} value={city}>
    {city}
  </mui.MenuItem>
));
const select = (props, children = ITEMS) => field({ select: true, slotProps: { select: props }, children });
const autocomplete =
  (props) =>
  ({ value, set, label }) => (
    <mui.Autocomplete
      options={CITIES}
      value={value}
      onChange={(_, next) => set(tidy(next))}
      renderInput={(params) => <mui.TextField {...params} label={label} />}
      {...props}
    />
  );
const ticked =
  (Input) =>
  ({ value, set, label }) => (
    <mui.FormControlLabel
      label={label}
      control={
        <Input checked={value === true} {...(value === "mixed" && { indeterminate: true })} onChange={(_, next) => set(next)} />
      }
    />
  );
const plain =
  (Input, props) =>
  ({ value, set, label }) => <Input aria-label={label} value={value} onChange={(_, next) => set(next)} {...props} />;
const dated =
  (Picker, format, props) =>
  ({ value, set, label }) => (
    <Picker label={label} defaultValue={value && dayjs(value, format)} onChange={(day) => set(day?.format(format))} {...props} />
  );

const SIZES = ["Small", "Medium", "Large"];
const DAY = "YYYY-MM-DD";
const [TEXTS, MANY, DAYS, NEW] = [
  ["", "Old"],
  [[], ["Lima", "Oslo", "Porto"]],
  [null, "2030-01-10"],
  ["Bern", "Oslo"],
];
const chips = (cities) => cities.map((city) => <mui.Chip key={city} label={city} />);

stage(
  {
    TextField: fills("New", "New", TEXTS, field()),
    "TextField, multiline": fills("A\nB", "A\nB", TEXTS, field({ multiline: true })),
    "TextField, number": fills("12", "12", ["", "3"], field({ type: "number" })),
    Select: selects(["Oslo"], "Oslo", ["", "Lima"], select()),
    "Select, native": selects(
      ["Oslo"],
      "Oslo",
      ["Bern", "Lima"],
      select(
        { native: true },
        CITIES.map((city) => <option key={city}>{city}</option>),
      ),
    ),
    "Select, multiple": selects(NEW, NEW, MANY, select({ multiple: true })),
    "Select, chips": selects(NEW, NEW, MANY, select({ multiple: true, renderValue: chips })),
    "Select, a count": selects(NEW, NEW, MANY, select({ multiple: true, renderValue: ({ length }) => `${length} chosen` })),
    Autocomplete: selects(["Oslo"], "Oslo", [null, "Lima"], autocomplete()),
    "Autocomplete with groups": selects(["Bern"], "Bern", [null, "Berlin"], autocomplete({ groupBy: (city) => city[0] })),
    "Autocomplete, multiple": selects(NEW, NEW, MANY, autocomplete({ multiple: true })),
    "Autocomplete, hiding the chosen": selects(NEW, NEW, MANY, autocomplete({ multiple: true, filterSelectedOptions: true })),
    "Autocomplete, folded chips": selects(NEW, NEW, MANY, autocomplete({ multiple: true, limitTags: 1 })),
    "Autocomplete, tags": creates(["Bern", "moss"], ["Bern", "moss"], MANY, autocomplete({ multiple: true, freeSolo: true })),
    Checkbox: checks(true, true, [false, true], ticked(mui.Checkbox)),
    "Checkbox, mixed": checks(false, false, [true, "mixed"], ticked(mui.Checkbox)),
    Switch: checks(false, false, [false, true], ticked(mui.Switch)),
    Radio: checks(
      true,
      "Large",
      ["", "Small"],
      plain(mui.RadioGroup, {
        children: SIZES.map((size) => <mui.FormControlLabel key={size} value={size} label={size} control={<mui.Radio />} />),
      }),
      'radio "Large',
    ),
    ToggleButton: checks(
      true,
      "Large",
      [null, "Small"],
      plain(mui.ToggleButtonGroup, {
        exclusive: true,
        children: SIZES.map((size) => (
          <mui.ToggleButton key={size} value={size}>
            {size}
          </mui.ToggleButton>
        )),
      }),
      '"Large',
    ),
    Rating: checks(true, 4, [null, 2], plain(mui.Rating), 'radio "4 Stars'),
    "Rating, halves": checks(true, 3.5, [null, 2], plain(mui.Rating, { precision: 0.5 }), 'radio .*\\n.*"4 Stars'),
    Slider: fills("35", 35, [0, 60], plain(mui.Slider)),
    "Slider, range": fills(
      "35",
      [35, 80],
      [
        [0, 80],
        [60, 80],
      ],
      plain(mui.Slider),
    ),
    "Slider, marks": fills(
      "37",
      37,
      [0, 100],
      plain(mui.Slider, { step: null, marks: [0, 20, 26, 37, 100].map((value) => ({ value })) }),
    ),
    DateField: fills("2030-04-09", "2030-04-09", DAYS, dated(pickers.DateField, DAY)),
    DatePicker: fills("2030-04-09", "2030-04-09", DAYS, dated(pickers.DatePicker, DAY)),
    "DatePicker, day first": fills("2030-04-09", "2030-04-09", DAYS, dated(pickers.DatePicker, DAY, { format: "DD.MM.YYYY" })),
    "DatePicker, by its button": fills("2030-04-09", "2030-04-09", DAYS, dated(pickers.DatePicker, DAY), "Choose date"),
    "DatePicker, month": fills(
      "2030-04",
      "2030-04",
      [null, "2030-01"],
      dated(pickers.DatePicker, "YYYY-MM", { views: ["year", "month"] }),
    ),
    MobileDatePicker: fills("2030-04-09", "2030-04-09", DAYS, dated(pickers.MobileDatePicker, DAY)),
    TimePicker: fills("14:30", "14:30", [null, "08:00"], dated(pickers.TimePicker, "HH:mm")),
    DateTimePicker: fills(
      "2030-04-09 14:30",
      "2030-04-09 14:30",
      [null, "2030-01-10 08:00"],
      dated(pickers.DateTimePicker, `${DAY} HH:mm`),
    ),
  },
  {
    Around: ({ children }) => <pickers.LocalizationProvider dateAdapter={AdapterDayjs}>{children}</pickers.LocalizationProvider>,
    Dialog: ({ children }) => (
      <mui.Dialog open transitionDuration={0} onClose={() => (window.held = () => "the dialog was closed")}>
        <mui.DialogContent>{children}</mui.DialogContent>
      </mui.Dialog>
    ),
  },
);
