// Which hosts are on the gateway's own machine or network.
import ipaddr from "ipaddr.js";

/** A host to bind to, or one in a Host header, that only this machine can reach. */
export const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i;

/** A URL writes an IPv6 address in brackets. */
export const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, "");

/** Chromium sends these names to loopback without asking DNS. */
export const isLocalhost = (host: string): boolean => /(^|\.)localhost$/.test(host);

/** Whether a host is anything but a public address: loopback, private, link-local and so on. Another name must be resolved first. */
export function isPrivate(host: string): boolean {
  const text = withoutBrackets(host);
  if (!ipaddr.isValid(text)) return isLocalhost(text);
  const address = ipaddr.process(text);
  // On a network with only IPv6, NAT64 carries an IPv4 address in the last four bytes.
  const carried = address.range() === "rfc6052" ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
  return carried.range() !== "unicast";
}
