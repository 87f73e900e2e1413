/** The address of a gateway's live view, given that of its socket. */
export const liveViewAt = (url: string, token: string): string =>
  `${url.replace(/^ws/, "http").replace(/rpc$/, "")}?token=${token}`;
