import { expect, test } from "vitest";
import { maskedBody } from "../../browser/network/masking.ts";

const bodiesWith = (name, value) => [
  `a=1&${name}=${value}&b=2`,
  `{"a":"1","${name}": "${value}"}`,
  `name="${name}"\r\n\r\n${value}\r\n`,
];

test.each(
  "pass Pass2 userpass passConfirm user%5Bpass%5D user[password] passwd PASSPHRASE passcode new_pwd otp TOTP otpCode OTPValue csrfmiddlewaretoken client_secret apiKey".split(
    " ",
  ),
)("%s is masked", (name) => {
  expect(bodiesWith(name, "hush").map(maskedBody)).toEqual(bodiesWith(name, "***"));
});

test.each("passengers passengerCount passport passage compass bypass footprint slotPrice".split(" "))("%s is not", (name) => {
  expect(bodiesWith(name, "2").map(maskedBody)).toEqual(bodiesWith(name, "2"));
});
