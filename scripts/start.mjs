// `npm start`: sets up, then serves in this same process, so that signals reach the gateway.
await import("./setup.mjs");
process.argv.splice(2, 0, "serve");
await import("../dist/tabwire.js");
