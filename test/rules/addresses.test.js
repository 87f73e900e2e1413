import { expect, test } from "vitest";
import { isPrivate } from "../../browser/network/addresses.js";
import { UrlPolicy } from "../../browser/network/url-policy.js";

const PRIVATE = `127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.169.254 100.100.100.200 224.0.0.1
  255.255.255.255 [::1] :: fe80::1 fd00:ec2::254 ::ffff:10.0.0.1 ::ffff:7f00:1 64:ff9b::a9fe:a9fe localhost a.localhost`;

test.each(PRIVATE.split(/\s+/))("%s is private", (host) => expect(isPrivate(host)).toBe(true));

test.each(["1.2.3.4", "172.32.0.1", "2606:4700::1", "::ffff:1.2.3.4", "64:ff9b::102:304", "example.com", "localhost.example"])(
  "%s is not private by itself",
  (host) => expect(isPrivate(host)).toBe(false),
);

test.each([
  [{}, "http://10.0.0.1/", true],
  [{ host: "::1" }, "http://10.0.0.1/", true],
  [{ host: "0.0.0.0" }, "http://10.0.0.1/", false],
  [{ host: "0.0.0.0" }, "http://0x7f.1/", false],
  [{ host: "0.0.0.0" }, "blob:http://localhost./1", false],
  [{ host: "0.0.0.0" }, "https://example.com/", true],
  [{ host: "0.0.0.0", allowDomain: ["10.0.0.1"] }, "http://10.0.0.1/", false],
  [{ host: "0.0.0.0", allowPrivate: true }, "http://10.0.0.1/", true],
])("a gateway with %j and %s: %s", (rules, url, isPermitted) => expect(new UrlPolicy(rules).permits(url)).toBe(isPermitted));

test.each([
  ["a.example.com", true],
  ["b.example.com", false],
  ["example.org", false],
])("a session's allowDomains narrows the gateway's list, and never widens it (%s)", (host, isPermitted) => {
  const policy = new UrlPolicy({ allowDomain: ["example.com"] }).narrowed(["a.example.com", "example.org"]);
  expect(policy.permitsHost(host)).toBe(isPermitted);
});
