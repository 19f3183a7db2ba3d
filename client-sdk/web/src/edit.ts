import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampFromDate } from "@bufbuild/protobuf/wkt";
import {
  type CommitRequest,
  CommitRequestSchema,
  type Material,
  type Node,
  type Operation,
  OperationSchema,
  type PartEdit,
  type Position,
  PreconditionSchema,
  type Scene,
} from "../gen/index.js";
import { fromShorthand } from "./json/reader.js";
import type { Shorthand } from "./json/shorthand.js";
import { type MomentLike, momentOf } from "./moment.js";

/** What a condition is about: a node, a material or, with neither, the scene's settings. */
export interface Subject {
  node?: string;
  material?: string;
  /** A path such as "mesh.material". Default all of it. */
  field?: string;
}

/**
 * Operations that apply in order, all or none. Values are written as in a scene file. A patch leaves
 * alone the fields that it leaves out, after resetting those in `clear`, such as "light".
 */
export class Edit {
  readonly request: CommitRequest = create(CommitRequestSchema);

  /** Any operation of the protocol, such as `{push: {id: "ball", impulse: [0, 5, 0]}}`. */
  add(operation: Shorthand<Operation>): this {
    this.request.operations.push(fromShorthand(OperationSchema, operation));
    return this;
  }

  /** Creates or updates. */
  setNode(id: string, node: Shorthand<Node>, clear: string[] = []): this {
    return this.add({ upsertNode: { id, node, clear } });
  }

  /** Fails if it exists. */
  createNode(id: string, node: Shorthand<Node>): this {
    return this.add({ createNode: { id, node } });
  }

  /** Fails if it is missing. */
  updateNode(id: string, node: Shorthand<Node>, clear: string[] = []): this {
    return this.add({ updateNode: { id, node, clear } });
  }

  /** Patches one part of the node's model. */
  setPart(id: string, part: string, patch: Shorthand<PartEdit>): this {
    return this.updateNode(id, { parts: { [part]: patch } });
  }

  /** Other clients cannot change the node for that long. 0 unlocks it. */
  lockNode(id: string, seconds: number): this {
    return this.add({ lockNode: { id, seconds } });
  }

  /** Fails if it has children. */
  deleteNode(id: string): this {
    return this.add({ deleteNode: { id } });
  }

  deleteSubtree(id: string): this {
    return this.add({ deleteNode: { id, cascade: true } });
  }

  setMaterial(id: string, material: Shorthand<Material>, clear: string[] = []): this {
    return this.add({ upsertMaterial: { id, material, clear } });
  }

  deleteMaterial(id: string): this {
    return this.add({ deleteMaterial: { id } });
  }

  /** Patches the settings, and sets each of the patch's materials and nodes. */
  setScene({ materials = {}, nodes = {}, ...scene }: Shorthand<Scene>, clear: string[] = []): this {
    if (Object.keys(scene).length + clear.length > 0) this.add({ updateScene: { scene, clear } });
    for (const [id, material] of Object.entries(materials)) this.setMaterial(id, material);
    for (const [id, node] of Object.entries(nodes)) this.setNode(id, node);
    return this;
  }

  clearScene(): this {
    return this.add({ clearScene: {} });
  }

  /** Advances a manual clock. */
  step(seconds: number): this {
    return this.add({ step: { seconds } });
  }

  /** It must be the edit's only operation. With `skip`, it forgets the commit and changes nothing. */
  undo(skip = false): this {
    return this.add({ undo: { skip } });
  }

  redo(skip = false): this {
    return this.add({ redo: { skip } });
  }

  restoreCheckpoint(name: string): this {
    return this.add({ restoreCheckpoint: { name } });
  }

  /** Returns the scene to a moment of its history, and with `live` to its live state too. */
  restoreRevision(moment: MomentLike, live = false): this {
    const kind = { case: "restoreRevision", value: { moment: momentOf(moment), live } } as const;
    this.request.operations.push(create(OperationSchema, { kind }));
    return this;
  }

  /** For live feeds: it does not wait for the disk, may be lost in a crash, and cannot be undone. */
  volatile(): this {
    this.request.isVolatile = true;
    return this;
  }

  /** One undo then takes back this edit together with the client's previous one, as for a drag. */
  mergeUndo(): this {
    this.request.mergeUndo = true;
    return this;
  }

  /** A time of your own, such as when the data was measured. Frames repeat it. */
  timestamp(time: Date | Timestamp): this {
    this.request.timestamp = time instanceof Date ? timestampFromDate(time) : time;
    return this;
  }

  requireExists(subject: Subject): this {
    return this.#require(subject, { case: "exists", value: true });
  }

  requireAbsent(subject: Subject): this {
    return this.#require(subject, { case: "exists", value: false });
  }

  requireUnchanged(subject: Subject, since: Position): this {
    return this.#require(subject, { case: "unchangedSince", value: since });
  }

  #require(
    { node, material, field }: Subject,
    condition: MessageInitShape<typeof PreconditionSchema>["condition"],
  ): this {
    const precondition = create(PreconditionSchema, { field, condition });
    if (node !== undefined) precondition.subject = { case: "node", value: node };
    if (material !== undefined) precondition.subject = { case: "material", value: material };
    this.request.preconditions.push(precondition);
    return this;
  }
}
