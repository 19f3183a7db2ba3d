// Debian's Chromium, headless.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

// A name for loopback under which a page is not a secure context, as on a home network.
export const HOME_NETWORK = "desk.test";

export function launchChromium() {
  const executablePath =
    process.env.SCENECAST_CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  // No other name resolves, so nothing leaves this machine.
  const names = `MAP ${HOME_NETWORK} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`;
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      `--host-resolver-rules=${names}`,
    ],
  });
}
