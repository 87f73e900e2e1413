import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { hold, main, orders } from "./common.js";

ModuleRegistry.registerModules([AllCommunityModule]);

main.style.height = "420px";
const grid = createGrid(main, {
  rowData: orders(500),
  columnDefs: [
    { field: "id", headerName: "Order" },
    { field: "customer", editable: true, filter: true, floatingFilter: true },
    { field: "total" },
  ],
  rowSelection: { mode: "multiRow" },
});
hold(() => {
  const rows = [];
  grid.forEachNodeAfterFilterAndSort(({ data }) => rows.push(data));
  return { rows, selected: grid.getSelectedRows().map(({ id }) => id) };
});
