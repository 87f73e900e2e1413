import Select from "react-select";
import AsyncSelect from "react-select/async";
import { asOption, CITY_OPTIONS, searchCities } from "./common.js";
import { render, useHeld } from "./common-react.jsx";

function City({ as: Widget = Select, initial = null, ...props }) {
  const [value, setValue] = useHeld(initial);
  return (
    <>
      <label htmlFor="city">City</label>
      <Widget inputId="city" value={value} onChange={setValue} {...props} />
    </>
  );
}

render({
  single: () => <City options={CITY_OPTIONS} />,
  multiple: () => <City options={CITY_OPTIONS} isMulti />,
  chips: () => <City options={CITY_OPTIONS} isMulti initial={["Lima", "Oslo"].map(asOption)} />,
  remote: () => <City as={AsyncSelect} loadOptions={searchCities} />,
});
