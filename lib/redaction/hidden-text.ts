/** A text that a page script is to redact. */
export interface HiddenText {
  /** The secret's. */
  name: string;
  value: string;
  /** It is the secret itself, and not a part or another spelling of it. */
  isWhole: boolean;
}
