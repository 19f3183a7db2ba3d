// Paints what is clicked, for everyone, and says when that is on the screen.
import { Edit, ScenecastView } from "scenecast";

const view = new ScenecastView();
view.setAttribute("server", "http://127.0.0.1:8421");
view.setAttribute("scene", "room");
document.body.append(view);

async function paint(node: string): Promise<void> {
  const { position } = await view.remote.commit(new Edit().updateNode(node, { tint: "orange" }));
  await view.waitFor(position);
  console.log(`${node} is orange in revision ${view.dataset.revision ?? ""}`);
}

view.addEventListener("pick", ({ detail: { hit } }) => {
  if (hit?.node) paint(hit.node).catch(console.error);
});
