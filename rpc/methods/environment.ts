// What a session's pages find round them, under Playwright's names and in its shapes.
import * as v from "valibot";
import { optional } from "../define.js";

const short = v.pipe(v.string(), v.maxLength(10_000));
const within = (min: number, max: number) => v.pipe(v.number(), v.minValue(min), v.maxValue(max));

export const headers = v.record(v.pipe(v.string(), v.regex(/^[\w!#$%&'*+.^`|~-]+$/)), v.pipe(short, v.regex(/^[^\r\n\0]*$/)));

export const environment = {
  locale: optional(short, "Such as de-DE. It sets navigator.language, Accept-Language and formats."),
  timezoneId: optional(short, "Such as Europe/Oslo."),
  userAgent: optional(v.pipe(short, v.regex(/^[^\r\n\0]*$/)), "The User-Agent."),
  colorScheme: optional(v.picklist(["light", "dark", "no-preference"]), "What prefers-color-scheme says."),
  geolocation: optional(
    v.nullable(v.strictObject({ latitude: within(-90, 90), longitude: within(-180, 180), accuracy: v.optional(within(0, 1e9)) })),
    'The position. A page also needs the permission "geolocation".',
  ),
  permissions: optional(v.pipe(v.array(short), v.maxLength(100)), "Granted to every site, such as geolocation or notifications."),
  offline: optional(v.boolean(), "Act as if there were no network."),
  extraHTTPHeaders: optional(headers, "Sent with every request, to every site."),
  httpCredentials: optional(
    v.nullable(
      v.strictObject({
        username: short,
        password: short,
        origin: v.optional(short),
        send: v.optional(v.picklist(["unauthorized", "always"])),
      }),
    ),
    "A login for HTTP authentication. With no origin, any site that asks gets it.",
  ),
  ignoreHTTPSErrors: optional(v.boolean(), "Accept bad and self-signed certificates."),
  initScript: optional(v.pipe(v.string(), v.maxLength(5_000_000)), "JavaScript to run in each new document, before its own."),
};
export type EnvironmentOptions = v.InferOutput<v.ObjectSchema<typeof environment, undefined>>;

export const proxy = v.strictObject({
  server: short,
  bypass: v.optional(short),
  username: v.optional(short),
  password: v.optional(short),
});
export type ProxyOptions = v.InferOutput<typeof proxy>;
