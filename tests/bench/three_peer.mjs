// node three_peer.mjs THREE JOB: renders a model with the three.js in that folder. fidelity.cc writes the job.
import { writeFileSync } from "node:fs";
import { launchChromium } from "../web/support/browser.mjs";

const [three, job] = [process.argv[2], JSON.parse(process.argv[3])];
const imports = {
  three: `${three}/build/three.module.js`,
  "three/addons/": `${three}/examples/jsm/`,
};

/** Runs in the page. Returns a PNG as a data URL. */
async function render(job) {
  const THREE = await import("three");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const { HDRLoader } = await import("three/addons/loaders/HDRLoader.js");
  const scene = new THREE.Scene();
  scene.background = scene.environment = await new HDRLoader().loadAsync(job.panorama);
  scene.environment.mapping = THREE.EquirectangularReflectionMapping;
  const model = (await new GLTFLoader().loadAsync(job.model)).scene;
  model.traverse((part) => (part.visible &&= !part.isLight));
  const camera = new THREE.PerspectiveCamera(job.fovDegrees, 1, job.near, job.far);
  camera.applyMatrix4(new THREE.Matrix4().fromArray(job.worldFromCamera));
  // three.js has +X in the middle of a panorama, where glTF's -Z belongs.
  scene.add(new THREE.Group().add(model, camera).rotateY(-Math.PI / 2));
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(job.side, job.side);
  renderer.render(scene, camera);
  return renderer.domElement.toDataURL();
}

const browser = await launchChromium();
try {
  const page = await browser.newPage();
  // Every request is answered here, from the file at its path.
  await page.route("**", (route) => {
    const path = decodeURIComponent(new URL(route.request().url()).pathname);
    const body = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
    return route.fulfill(path === "/" ? { contentType: "text/html", body } : { path });
  });
  await page.goto("http://localhost/");
  const picture = await page.evaluate(render, job);
  writeFileSync(job.output, Buffer.from(picture.split(",")[1], "base64"));
} finally {
  await browser.close();
}
