import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { RemoteScene } from "scenecast";
import { Icon } from "../components/icon.js";

const SHOT = { width: 480, height: 300, pixelRatio: 0.4 };
// One at a time, so that a long list leaves the server to its views.
let last: Promise<unknown> = Promise.resolve();

/** It is rendered once it scrolls into sight, and again for each `revision`. */
export function Thumbnail({
  scene,
  revision,
}: {
  scene: RemoteScene;
  revision: bigint;
}): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const [url, setUrl] = useState("");
  useEffect(() => {
    const leaving = new AbortController();
    const sightings = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      sightings.disconnect();
      last = last
        .then(() => scene.render({ shot: SHOT, type: "image/jpeg", signal: leaving.signal }))
        .then((still) => setUrl(URL.createObjectURL(still.image)))
        // The card does without, and the scene's own page says what is wrong.
        .catch(() => undefined);
    });
    if (box.current) sightings.observe(box.current);
    return () => {
      sightings.disconnect();
      // A scene that changes all the time would never get its first.
      if (!box.current?.isConnected) leaving.abort();
    };
  }, [scene, revision]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return (
    <div class="thumbnail" ref={box}>
      {url ? <img src={url} alt="" /> : <Icon name="cube" />}
    </div>
  );
}
