// node follow-page.mjs URL: opens a scene's page, and prints its view's state and revision whenever they change.
import { launchChromium } from "./support/browser.mjs";

const browser = await launchChromium();
const page = await browser.newPage({
  ignoreHTTPSErrors: true,
  viewport: { width: 480, height: 360 },
});
await page.goto(process.argv[2]);
const view = await page.waitForSelector("scenecast-view");
for (let last = ""; ; await page.waitForTimeout(50)) {
  const line = await view.evaluate(({ dataset }) => `${dataset.state} ${dataset.revision}`);
  if (line !== last) console.log((last = line));
}
