import { Button, DatePicker, Form, Input, InputNumber, Popconfirm, Select, Slider, Table, Tree, Upload } from "antd";
import dayjs from "dayjs";
import { asOption, CITY_OPTIONS, FOLDERS, orders } from "./common.js";
import { render, useHeld } from "./common-react.jsx";

function Field({ label, initial, children }) {
  const [, setValue] = useHeld(initial);
  return (
    <Form initialValues={{ field: initial }} onValuesChange={({ field }) => setValue(field)}>
      <Form.Item label={label} name="field">
        {children}
      </Form.Item>
    </Form>
  );
}

const field = (label, control, initial) => () => (
  <Field label={label} initial={initial}>
    {control}
  </Field>
);

function Arrival() {
  const [, setDay] = useHeld(null);
  return <DatePicker aria-label="Arrival" defaultPickerValue={dayjs("2030-01-10")} onChange={(_, text) => setDay(text)} />;
}

function Folders() {
  const [keys, setKeys] = useHeld([]);
  return <Tree checkable treeData={FOLDERS} checkedKeys={keys} onCheck={setKeys} />;
}

function Orders() {
  const [rows, setRows] = useHeld(orders(4));
  const remove = (_, row) => (
    <Popconfirm title="Delete this order?" onConfirm={() => setRows(rows.filter((each) => each !== row))}>
      <Button type="link">Delete</Button>
    </Popconfirm>
  );
  const columns = [
    { title: "Order", dataIndex: "id" },
    { title: "Customer", dataIndex: "customer" },
    { title: "Action", render: remove },
  ];
  return <Table rowKey="id" columns={columns} dataSource={rows} />;
}

function DropZone() {
  const [, setFiles] = useHeld([]);
  return (
    <Upload.Dragger beforeUpload={() => false} onChange={({ fileList }) => setFiles(fileList.map(({ name }) => name))}>
      Drop files here
    </Upload.Dragger>
  );
}

const ROOMS = Array.from({ length: 200 }, (_, index) => asOption(`Room ${index + 1}`));

render({
  single: field("City", <Select options={CITY_OPTIONS} />),
  multiple: field("City", <Select mode="multiple" options={CITY_OPTIONS} />),
  chips: field("City", <Select mode="multiple" options={CITY_OPTIONS} />, ["lima", "oslo"]),
  virtual: field("Room", <Select showSearch={{ optionFilterProp: "label" }} options={ROOMS} />),
  slider: field("Volume", <Slider ariaLabelForHandle="Volume" />, 20),
  number: field("Guests", <InputNumber min={1} max={20} />, 2),
  code: field("Code", <Input.OTP length={6} />),
  date: Arrival,
  tree: Folders,
  table: Orders,
  upload: DropZone,
});
