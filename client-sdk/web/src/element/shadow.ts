// The inside of <scenecast-view>: the picture, and a message over it.

const STYLES = `
:host { display: block; position: relative; aspect-ratio: 16 / 9; overflow: hidden; background: #16181d; user-select: none; -webkit-user-select: none; }
:host([hidden]) { display: none; }
:host(:not([no-input])) { touch-action: none; }
canvas { position: absolute; inset: 0; width: 100%; height: 100%; object-fit: contain; }
:host(:not([data-revision])) canvas { visibility: hidden; }
:host([data-state="reconnecting"]) canvas, :host([data-state="ended"]) canvas { opacity: 0.4; }
p { position: absolute; top: 50%; left: 50%; translate: -50% -50%; width: max-content; max-width: min(80%, 34em); margin: 0; padding: 0.7em 1.1em; border-radius: 0.6em; background: #000a; color: #fff; font: 15px/1.45 system-ui, sans-serif; text-align: center; overflow-wrap: anywhere; pointer-events: none; }
p:empty { padding: 0; }
/* A view that connects at once shows no message. */
:host([data-state="connecting"]) p { animation: appear 0.2s 0.6s backwards; }
@keyframes appear { from { opacity: 0; } }
`;

export function buildShadow(host: HTMLElement): {
  canvas: HTMLCanvasElement;
  message: HTMLElement;
} {
  const root = host.attachShadow({ mode: "open" });
  // Unlike a <style>, this needs nothing of the page's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];
  const canvas = document.createElement("canvas");
  canvas.setAttribute("part", "picture");
  canvas.setAttribute("aria-hidden", "true");
  const message = document.createElement("p");
  message.setAttribute("part", "message");
  message.setAttribute("role", "status");
  root.append(canvas, message);
  return { canvas, message };
}
