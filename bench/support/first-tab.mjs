// A library's cold start in a process of its own, as the gateway's is.
const [name, executablePath] = process.argv.slice(2);
const { chromium, default: puppeteer } = await import(name);
const args = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
const browser = await (chromium?.launch({ executablePath }) ?? puppeteer.launch({ executablePath, headless: "shell", args }));
await browser.newPage();
process.send("open");
process.once("message", () => browser.close().then(() => process.exit()));
