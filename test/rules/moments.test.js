import { expect, test, vi } from "vitest";
import { momentsOf, showsMoments } from "../../injected/forms/moments.ts";

vi.stubGlobal("document", { documentElement: { lang: "pl" } });
vi.stubGlobal("navigator", { language: "en-US" });

test.each([
  ["2030-04-09 2:30 pm", [{ year: 2030, month: 4, day: 9, hour: 14, minute: 30 }]],
  ["April 2030", [{ year: 2030, month: 4 }]],
  [
    "09:00 to 17:15",
    [
      { hour: 9, minute: 0 },
      { hour: 17, minute: 15 },
    ],
  ],
  [
    "2030-04-09/2030-05-02",
    [
      { year: 2030, month: 4, day: 9 },
      { year: 2030, month: 5, day: 2 },
    ],
  ],
  ["2030-02-30", undefined],
  ["04/09/2030", undefined],
  ["25:00", undefined],
])("%s is read as %j", (text, moments) => expect(momentsOf(text)).toEqual(moments));

test.each([
  ["9 kwietnia 2030", "2030-04-09", true],
  ["Apr 9", "2030-04-09", true],
  ["09.04.30", "2030-04-09", true],
  ["2030年4月9日", "2030-04-09", true],
  ["May 9, 2030", "2030-04-09", false],
  ["April 9, 2031", "2030-04-09", false],
  ["04/09/2030 02:30 AM", "2030-04-09 14:30", false],
  ["2 April – 9 May", "2030-04-09 – 2030-05-02", false],
])("that %j shows %s is %s", (text, written, shows) => expect(showsMoments(text, momentsOf(written))).toBe(shows));
