import {
  Autocomplete,
  Button,
  Dialog,
  DialogActions,
  DialogTitle,
  FormControlLabel,
  Menu,
  MenuItem,
  Slider,
  Switch,
  Table,
  TableBody,
  TableCell,
  TableHead,
  TablePagination,
  TableRow,
  TextField,
} from "@mui/material";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DatePicker } from "@mui/x-date-pickers/DatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import dayjs from "dayjs";
import { useState } from "react";
import { CITIES, orders } from "./common.js";
import { render, useHeld } from "./common-react.jsx";

function CitySelect({ multiple }) {
  const [value, setValue] = useHeld(multiple ? [] : "");
  const onChange = (event) => setValue(event.target.value);
  return (
    <TextField select fullWidth label="City" value={value} onChange={onChange} slotProps={{ select: { multiple } }}>
      {CITIES.map((city) => (
        <MenuItem key={city} value={city}>
          {city}
        </MenuItem>
      ))}
    </TextField>
  );
}

const cityField = (params) => <TextField {...params} label="City" />;

function Tags() {
  const [value, setValue] = useHeld([]);
  return <Autocomplete multiple options={CITIES} value={value} onChange={(_, next) => setValue(next)} renderInput={cityField} />;
}

function FreeText() {
  const [, setText] = useHeld("");
  return <Autocomplete freeSolo options={CITIES} onInputChange={(_, text) => setText(text)} renderInput={cityField} />;
}

function Arrival() {
  const [, setDay] = useHeld(null);
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <DatePicker label="Arrival" defaultValue={dayjs("2030-01-10")} onChange={(day) => setDay(day.format("YYYY-MM-DD"))} />
    </LocalizationProvider>
  );
}

function Volume() {
  const [value, setValue] = useHeld(20);
  return <Slider aria-label="Volume" value={value} onChange={(_, next) => setValue(next)} />;
}

function Alerts() {
  const [on, setOn] = useHeld(false);
  return <FormControlLabel label="Alerts" control={<Switch checked={on} onChange={(_, next) => setOn(next)} />} />;
}

function Rename() {
  const [name, setName] = useHeld("Draft");
  const [anchor, setAnchor] = useState(null);
  const [draft, setDraft] = useState(null);
  const start = () => {
    setAnchor(null);
    setDraft(name);
  };
  const save = () => {
    setName(draft);
    setDraft(null);
  };
  return (
    <>
      <h1>{name}</h1>
      <Button onClick={(event) => setAnchor(event.currentTarget)}>Actions</Button>
      <Menu anchorEl={anchor} open={anchor !== null} onClose={() => setAnchor(null)}>
        <MenuItem onClick={start}>Rename</MenuItem>
      </Menu>
      <Dialog open={draft !== null}>
        <DialogTitle>Rename the report</DialogTitle>
        <TextField label="Name" value={draft ?? ""} onChange={(event) => setDraft(event.target.value)} />
        <DialogActions>
          <Button onClick={save}>Save</Button>
        </DialogActions>
      </Dialog>
    </>
  );
}

/** Rows are keyed by position, so React keeps their nodes from page to page. Only numbers tell the orders apart. */
function Orders() {
  const [refunded, setRefunded] = useHeld([]);
  const [page, setPage] = useState(0);
  const all = orders(15);
  return (
    <>
      <Table>
        <TableHead>
          <TableRow>
            <TableCell>Order</TableCell>
            <TableCell>Total</TableCell>
            <TableCell>Action</TableCell>
          </TableRow>
        </TableHead>
        <TableBody>
          {[0, 1, 2, 3, 4].map((position) => {
            const { id, total } = all[page * 5 + position];
            return (
              <TableRow key={position}>
                <TableCell>{id}</TableCell>
                <TableCell>${total}</TableCell>
                <TableCell>
                  <Button onClick={() => setRefunded([...refunded, id])}>Refund</Button>
                </TableCell>
              </TableRow>
            );
          })}
        </TableBody>
      </Table>
      <TablePagination
        component="div"
        count={all.length}
        page={page}
        rowsPerPage={5}
        rowsPerPageOptions={[]}
        onPageChange={(_, next) => setPage(next)}
      />
    </>
  );
}

render({
  single: CitySelect,
  multiple: () => <CitySelect multiple />,
  tags: Tags,
  freeText: FreeText,
  date: Arrival,
  slider: Volume,
  switch: Alerts,
  dialog: Rename,
  table: Orders,
});
