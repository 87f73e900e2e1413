import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { chosen, hold, main, orders } from "./common.js";

ModuleRegistry.registerModules([AllCommunityModule]);

main.style.height = "420px";
const grid = createGrid(main, {
  rowData: orders(chosen({ orders: 500, fewOrders: 6 })),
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
