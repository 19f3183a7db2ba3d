// Several people review the node "building". The page's address ends in "#name=..." and, if the server has tokens, "&token=...".
import { Edit, nameOf, sentenceOf, toScreen, ViewPresence } from "scenecast";

const $ = (selector) => document.querySelector(selector);
const element = (tag, fields) => Object.assign(document.createElement(tag), fields);
const button = (textContent, onclick) => element("button", { textContent, onclick });
addEventListener("unhandledrejection", ({ reason }) => ($("output").value = sentenceOf(reason)));

const view = $("scenecast-view");
const { name = "Guest", token = "" } = Object.fromEntries(
  new URLSearchParams(location.hash.slice(1)),
);
view.setAttribute("name", name);
view.setAttribute("token", token);
const presence = new ViewPresence(view, showPeople);
const { cut, storey } = $("#look").elements;
let picked;
let shown;
let listed;
const { min, max } = await view.remote.bounds("building");
Object.assign(cut, { min: min.y, max: max.y, value: max.y });

// The section and the ghost are this person's own. Selections are shared.
function showLook() {
  const theirs = presence.others.flatMap(({ awareness }) => awareness?.selection ?? []);
  const where = { properties: { storey: storey.value } };
  const look = {
    sections: [{ point: [0, cut.valueAsNumber, 0], normal: [0, 1, 0] }],
    parts: storey.value ? [{ node: "building", where, apply: { ghost: true } }] : [],
    nodes: Object.fromEntries([
      ...theirs.map((part) => [part, { highlight: "#1f6fd6" }]),
      ...presence.selection.map((part) => [part, { highlight: "orange" }]),
    ]),
  };
  if (shown !== (shown = JSON.stringify(look)))
    view.override({ ...look, showNotes: true, ignoreMissing: true });
}

function showPeople() {
  const { others } = presence;
  if (listed !== (listed = others.map(({ client }) => client).join()))
    $("#people").replaceChildren(
      ...others.map(({ name, client }) => button(name, () => presence.follow(client))),
    );
  $("#pointers").replaceChildren(
    ...others.flatMap(({ name, awareness }) => {
      const at = view.frame && awareness?.pointer && toScreen(view.frame.info, awareness.pointer);
      const style = at && `left: ${at.x / devicePixelRatio}px; top: ${at.y / devicePixelRatio}px`;
      return at ? element("span", { className: "pointer", textContent: name, style }) : [];
    }),
  );
  if (cut.max) showLook();
}

view.addEventListener("frame", showPeople);
view.addEventListener("pick", ({ detail: { hit } }) => {
  picked = hit;
  presence.selection = hit.node ? [nameOf(hit)] : [];
  showLook();
});
$("#look").addEventListener("input", showLook);
$("#look").addEventListener("submit", (event) => event.preventDefault());
$("#note").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!picked?.node) throw new Error("click a part first");
  const note = {
    text: event.target.text.value,
    target: nameOf(picked),
    point: picked.localPoint,
    author: name,
  };
  await view.remote.commit(
    new Edit().createNode(`note-${Math.random().toString(36).slice(2)}`, { note }),
  );
  event.target.reset();
});

const filter = { component: "note" };
for await (const { position } of view.remote.watch({ filter })) {
  const { nodes } = (await view.remote.read(filter)).scene;
  await view.waitFor(position);
  $("#notes").replaceChildren(
    ...Object.values(nodes).map(({ note }) =>
      button(`${note.author}: ${note.text}`, () => view.fit(note.target)),
    ),
  );
}
