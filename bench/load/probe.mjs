// A gateway in a process of its own, which answers the load test's questions about its memory.
import { serve } from "tabwire";

const { url, token, close } = await serve({ port: 0, logLevel: "warn" });
process.send({ url, token });
process.on("message", () => {
  globalThis.gc();
  process.send({
    heapMb: process.memoryUsage().heapUsed / 2 ** 20,
    peakRssMb: process.resourceUsage().maxRSS / 1024,
    handles: process.getActiveResourcesInfo().length,
  });
});
process.on("disconnect", () => close().then(() => process.exit()));
