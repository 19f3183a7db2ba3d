// node web_page.mjs URL ROUNDS MINUTES: measures the page of the scene of boxes, and prints the figures as JSON.
import { readFileSync } from "node:fs";
import { launchChromium } from "../web/support/browser.mjs";

const [url, rounds, minutes] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
const SAMPLES = 10;
const rounded = (value) => Math.round(value * 1000) / 1000;
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

/** In a context of its own, so that nothing is cached. */
async function openPage(browser, viewport) {
  const page = await browser.newPage({ viewport });
  await page.addInitScript(() => {
    window.painted = new Promise((resolve) =>
      addEventListener(
        "frame",
        () => requestAnimationFrame(() => resolve(performance.now())),
        true,
      ),
    );
  });
  await page.goto(url, { waitUntil: "commit" });
  return { page, milliseconds: await page.evaluate(() => window.painted) };
}

async function measureStart(browser) {
  const times = [];
  let bytes = 0;
  for (let round = 0; round < 2 * rounds - 1; round++) {
    const { page, milliseconds } = await openPage(browser, { width: 1280, height: 776 });
    times.push(milliseconds);
    bytes = await page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .filter(({ name }) => name.endsWith(".js"))
        .reduce((sum, entry) => sum + entry.encodedBodySize, 0),
    );
    await page.close();
  }
  return {
    first_frame_ms: rounded(median(times)),
    slowest_first_frame_ms: rounded(Math.max(...times)),
    compressed_script_kb: bytes / 1000,
  };
}

/** Of all the browser's processes. A page of memory that several share is divided among them. */
async function residentMegabytes(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const kibibytesOf = ({ id }) =>
    Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${id}/smaps_rollup`, "utf8"))[1]);
  return (processInfo.reduce((sum, process) => sum + kibibytesOf(process), 0) * 1024) / 1e6;
}

async function measureMemory(browser) {
  const { page } = await openPage(browser, { width: 800, height: 400 });
  await page.getByRole("button", { name: "Side panel" }).click();
  await page.getByRole("treeitem").first().click();
  await page.evaluate(async () => {
    const { Edit } = await import("/scenecast.js");
    const view = document.querySelector("scenecast-view");
    window.painted = 0;
    view.addEventListener("frame", () => window.painted++);
    const node = { mesh: { sphere: {} } };
    setInterval(
      () =>
        view.remote.commit(
          new Edit().setNode("ball", {
            ...node,
            position: [4 * Math.sin(performance.now() / 500), 3, 0],
          }),
        ),
      100,
    );
    let turns = 0;
    setInterval(
      () => view.dispatchEvent(new WheelEvent("wheel", { deltaY: turns++ % 2 ? 100 : -100 })),
      1000,
    );
  });
  const session = await page.context().newCDPSession(page);
  const [heap, memory] = [[], []];
  for (let sample = 0; sample < SAMPLES; sample++) {
    await page.waitForTimeout((minutes * 60_000) / SAMPLES);
    await session.send("HeapProfiler.collectGarbage");
    heap.push(rounded((await session.send("Runtime.getHeapUsage")).usedSize / 1e6));
    memory.push(Math.round(await residentMegabytes(browser)));
  }
  return {
    frames_painted: await page.evaluate(() => window.painted),
    heap_mb: heap,
    heap_last_over_second: rounded(heap.at(-1) / heap[1]),
    memory_mb: memory,
    memory_last_over_second: rounded(memory.at(-1) / memory[1]),
  };
}

const browser = await launchChromium();
try {
  console.log(
    JSON.stringify({ ...(await measureStart(browser)), ...(await measureMemory(browser)) }),
  );
} finally {
  await browser.close();
}
