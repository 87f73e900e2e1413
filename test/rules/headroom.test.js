import { expect, test } from "vitest";
import { linuxHeadroom, macHeadroom } from "../../gateway/memory/headroom.ts";

const MEMINFO = "MemTotal:  8000 kB\nMemFree:  100 kB\nMemAvailable:  5000 kB\nSwapFree:  0 kB\n";
const headroomOf = (files) =>
  linuxHeadroom((paths) => paths.map((path) => ({ "/proc/meminfo": MEMINFO, ...files })[path] ?? "")).map(Object.values);
const MACHINE = ["machine", 8000 * 1024, 5000 * 1024];
const V2_STAT = "anon 300\nfile 650\nshmem 50\ninactive_file 400\nactive_file 200\nslab_reclaimable 10\n";

test.each([
  ["no cgroup", {}, []],
  ["a cgroup with no limit", { "/proc/self/cgroup": "0::/\n", "/sys/fs/cgroup/memory.max": "max\n" }, []],
  [
    "a container whose cache fills it, where shared memory is no cache",
    {
      "/proc/self/cgroup": "0::/\n",
      "/sys/fs/cgroup/memory.max": "1000\n",
      "/sys/fs/cgroup/memory.high": "max\n",
      "/sys/fs/cgroup/memory.current": "990\n",
      "/sys/fs/cgroup/memory.stat": V2_STAT,
    },
    [["cgroup", 1000, 620]],
  ],
  [
    "a service with MemoryHigh, in a slice with a limit",
    {
      "/proc/self/cgroup": "0::/web.slice/tabwire.service\n",
      "/sys/fs/cgroup/web.slice/memory.max": "5000\n",
      "/sys/fs/cgroup/web.slice/memory.current": "4900\n",
      "/sys/fs/cgroup/web.slice/tabwire.service/memory.max": "3000\n",
      "/sys/fs/cgroup/web.slice/tabwire.service/memory.high": "2000\n",
      "/sys/fs/cgroup/web.slice/tabwire.service/memory.current": "2100\n",
    },
    [
      ["cgroup", 5000, 100],
      ["cgroup", 2000, 0],
    ],
  ],
  [
    "a container on cgroup v1, which sees its own cgroup as the root",
    {
      "/proc/self/cgroup": "5:cpu:/docker/abc\n4:memory:/docker/abc\n0::/\n",
      "/sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
      "/sys/fs/cgroup/memory/memory.usage_in_bytes": "900\n",
      "/sys/fs/cgroup/memory/memory.stat": "inactive_file 1\ntotal_inactive_file 300\ntotal_active_file 100\n",
    },
    [["cgroup", 1000, 500]],
  ],
  [
    "cgroup v1 with no limit",
    { "/proc/self/cgroup": "4:memory:/\n", "/sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n" },
    [],
  ],
])("Linux with %s", (_, files, cgroups) => {
  expect(headroomOf(files)).toEqual([MACHINE, ...cgroups]);
});

test("half of the free swap counts", () => {
  expect(headroomOf({ "/proc/meminfo": MEMINFO.replace("SwapFree:  0", "SwapFree:  2000") })[0][2]).toBe(6000 * 1024);
});

test("on macOS, what counts is the kernel's own percentage", () => {
  expect(macHeadroom("16000\n45\n")).toEqual([{ of: "machine", totalBytes: 16_000, availableBytes: 7200 }]);
});

test("a figure that is missing is not taken for no memory", () => {
  expect(() => headroomOf({ "/proc/meminfo": "" })).toThrow("could not be read");
  expect(() => macHeadroom("16000\n")).toThrow("no figure");
});
