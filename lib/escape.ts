// Text as it must be written to stay text.

export const escapeRegExp = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}/]/g, "\\$&");

export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
