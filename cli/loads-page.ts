/**
 * Whether a script, a flow or a list of steps may load its own page. Any other needs a page that is there already, and in a
 * new session would report on a blank one.
 */
export const mayLoadPage = (job: unknown): boolean => /navigate|startUrl/.test(JSON.stringify(job));
