// Given a user agent alone, Chromium empties navigator.userAgentData and sends no Sec-CH-UA headers, which no real one does.
import type { Protocol } from "devtools-protocol";

/** The first that fits wins: Android's agent also says Linux, and an iPhone's "like Mac OS X". The group is the version. */
const PLATFORMS: [platform: string, pattern: RegExp][] = [
  ["Android", /Android ?([\d.]*)/],
  ["iOS", /(?:iPhone|iPad; CPU) OS ([\d_]+)/],
  ["macOS", /Mac OS X ?([\d_.]*)/],
  ["Chrome OS", /CrOS \S+ ([\d.]+)/],
  ["Windows", /Windows[ A-Z]*([\d.]*)/],
  ["Linux", /linux/i],
];

/** Where the agent names no Chrome, a page keeps the browser's own brands, and a worker gets none. */
function brandsOf(userAgent: string): Pick<Protocol.Emulation.UserAgentMetadata, "brands" | "fullVersionList" | "fullVersion"> {
  const fullVersion = /Chrome\/(\d[\d.]*)/.exec(userAgent)?.[1];
  if (!fullVersion) return {};
  const edge = /\bEdgA?\/(\d[\d.]*)/.exec(userAgent)?.[1];
  const fullVersionList = [
    { brand: "Chromium", version: fullVersion },
    edge ? { brand: "Microsoft Edge", version: edge } : { brand: "Google Chrome", version: fullVersion },
  ];
  const brands = fullVersionList.map(({ brand, version }) => ({ brand, version: version.replace(/\..*/, "") }));
  return { brands, fullVersionList, fullVersion };
}

/** The hints that agree with a user agent. An unknown platform is Windows, as in Playwright. */
export function clientHintsOf(userAgent: string): Protocol.Emulation.UserAgentMetadata {
  const [platform = "Windows", pattern] = PLATFORMS.find(([, each]) => each.test(userAgent)) ?? [];
  const isArm = /^(Android|iOS)$/.test(platform) || /\b(arm|aarch64)/i.test(userAgent);
  return {
    ...brandsOf(userAgent),
    platform,
    platformVersion: pattern?.exec(userAgent)?.[1]?.replaceAll("_", ".") ?? "",
    architecture: isArm ? "arm" : "x86",
    model: "",
    mobile: /\bMobile\b/.test(userAgent),
  };
}
