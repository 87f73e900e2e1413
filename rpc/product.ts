/** Filled in by the build, from package.json. */
declare const PACKAGE_VERSION: string;

export const VERSION: string = PACKAGE_VERSION;

export const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_PORT = 9777;
