// Follows an element's size, the screen's density, and whether anyone can see it.
import type { Viewport } from "../view/player.js";

// Each new size costs the server a new encoder and a keyframe.
const RESIZE_MILLISECONDS = 120;

export function viewportOf(element: HTMLElement, mostDensity: number, onScreen = true): Viewport {
  const density = Math.min(devicePixelRatio, mostDensity);
  const { clientWidth, clientHeight } = element;
  return {
    width: Math.round(clientWidth * density),
    height: Math.round(clientHeight * density),
    density,
    visible: onScreen && !document.hidden && clientWidth > 0 && clientHeight > 0,
  };
}

export function followViewport(
  element: HTMLElement,
  mostDensity: number,
  changed: (viewport: Viewport) => void,
  signal: AbortSignal,
): void {
  let onScreen = true;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const report = (): void => {
    clearTimeout(timer);
    if (!signal.aborted) changed(viewportOf(element, mostDensity, onScreen));
  };
  const sizes = new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(report, RESIZE_MILLISECONDS);
  });
  const sightings = new IntersectionObserver((entries) => {
    onScreen = entries.at(-1)?.isIntersecting ?? true;
    report();
  });
  const followDensity = (): void => {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener(
      "change",
      () => {
        report();
        followDensity();
      },
      { once: true, signal },
    );
  };
  sizes.observe(element);
  sightings.observe(element);
  followDensity();
  document.addEventListener("visibilitychange", report, { signal });
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    sightings.disconnect();
  });
}
