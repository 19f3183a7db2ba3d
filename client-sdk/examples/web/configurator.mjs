// Each visitor configures the sofa for themselves. The page's address ends in "#" and a link from `scenecast share`.
import { sentenceOf } from "scenecast";

const view = document.querySelector("scenecast-view");
const form = document.querySelector("form");
const showError = (error) => (document.querySelector("output").value = sentenceOf(error));
view.setAttribute("link", decodeURIComponent(location.hash.slice(1)));

function showChoices() {
  const { fabric, wood, arms, pillows } = form.elements;
  // The patches change only the colours, so the cloth keeps its weave.
  const materials = { fabric: { baseColor: fabric.value }, wood: { baseColor: wood.value } };
  const leftOut = [arms.checked ? [] : "arm-*", pillows.checked ? [] : "pillow-*"].flat();
  const parts = leftOut.map((pattern) => ({
    node: "sofa",
    where: { pattern },
    apply: { visible: false },
  }));
  view.override({ nodes: { sofa: { materials } }, parts }).catch(showError);
}

async function savePicture() {
  const { image } = await view.takeStill({ width: 3000, transparent: true });
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(image), download: "sofa.png" }).click();
}

showChoices();
form.addEventListener("input", showChoices);
document.querySelector("button").addEventListener("click", () => savePicture().catch(showError));
