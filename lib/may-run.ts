interface DenoPermissions {
  permissions: { querySync(wanted: { name: "run"; command: string }): { state: string } };
}

/** Where Deno has not been given leave, an attempt would stop the whole process to ask at the terminal. */
export function mayRun(command: string): boolean {
  const { Deno } = globalThis as { Deno?: DenoPermissions };
  return !Deno || Deno.permissions.querySync({ name: "run", command }).state === "granted";
}
