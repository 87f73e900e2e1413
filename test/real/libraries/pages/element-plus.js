import "element-plus/dist/index.css";
import ElementPlus from "element-plus";
import { createApp, ref } from "vue/dist/vue.esm-bundler.js";
import { CITY_OPTIONS, chosen, FOLDERS, hold, main, orders, searchCities } from "./common.js";

const field = (label, control) => `<el-form><el-form-item label="${label}">${control}</el-form-item></el-form>`;
const select = (attributes, options) =>
  field(
    "City",
    `<el-select v-model="value" ${attributes}>
      <el-option v-for="option in ${options}" :key="option.value" v-bind="option" />
    </el-select>`,
  );

const [initial, template] = chosen({
  single: ["", select("", "cities")],
  multiple: [[], select("multiple", "cities")],
  remote: ["", select(`filterable remote :remote-method="search"`, "found")],
  date: [null, field("Arrival", `<el-date-picker v-model="value" :default-value="january" value-format="YYYY-MM-DD" />`)],
  slider: [20, field("Volume", `<el-slider v-model="value" />`)],
  switch: [false, field("Alerts", `<el-switch v-model="value" />`)],
  checkboxes: [
    [],
    `<el-checkbox-group v-model="value">
      <el-checkbox label="Email" value="email" /><el-checkbox label="Post" value="post" />
    </el-checkbox-group>`,
  ],
  tree: [
    null,
    `<el-tree highlight-current :data="folders" :props="{ label: 'title' }" @node-click="(node) => (value = node.key)" />`,
  ],
  table: [
    [],
    `<el-table :data="orders">
      <el-table-column prop="id" label="Order" />
      <el-table-column prop="customer" label="Customer" sortable />
      <el-table-column label="Action">
        <template #default="{ row }"><el-button @click="value.push(row.id)">Refund</el-button></template>
      </el-table-column>
    </el-table>`,
  ],
  upload: [[], `<el-upload drag :auto-upload="false" :on-change="(file) => value.push(file.name)">Drop files here</el-upload>`],
});

const value = ref(initial);
const found = ref([]);
hold(() => JSON.parse(JSON.stringify(value.value)));

async function search(text) {
  found.value = await searchCities(text);
}

const data = { cities: CITY_OPTIONS, folders: FOLDERS, orders: orders(5), january: new Date(2030, 0, 10) };
createApp({ template, setup: () => ({ value, found, search, ...data }) })
  .use(ElementPlus)
  .mount(main);
