// Imports an exported scene. archive.proto defines the file.
import { fromBinary } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { type ArchivePiece, ArchivePieceSchema, type CommitResponse } from "../../gen/index.js";
import type { Connection } from "../connection.js";
import { Edit } from "../edit.js";
import { Code, invalid, ScenecastError } from "../errors.js";
import type { FileSet } from "./file-set.js";
import { addScene } from "./scene-file.js";
import { missingFile, type Uploader } from "./upload.js";

const FIRST_LINE = "scenecast archive 1\n";

/** All but the last. Undefined unless the last one's digest is right, and it ends the file. */
function piecesOf(bytes: Uint8Array): ArchivePiece[] | undefined {
  const reader = new BinaryReader(bytes);
  const hash = sha256.create();
  const pieces: ArchivePiece[] = [];
  try {
    for (;;) {
      const encoded = reader.bytes();
      const piece = fromBinary(ArchivePieceSchema, encoded);
      if (piece.kind.case === "end")
        return piece.kind.value === bytesToHex(hash.digest()) && reader.pos === reader.len
          ? pieces
          : undefined;
      hash.update(encoded);
      pieces.push(piece);
    }
  } catch {
    return undefined;
  }
}

export async function importArchive(
  connection: Connection,
  uploader: Uploader,
  files: FileSet,
  name: string,
  replace: boolean,
): Promise<CommitResponse> {
  const file = files.get(name);
  if (!file) throw missingFile(name);
  const line = await file.slice(0, FIRST_LINE.length).text();
  if (line !== FIRST_LINE)
    throw invalid(
      `${name} ${line.startsWith("scenecast archive ") ? "is from a newer version of Scenecast" : "is not an exported scene"}`,
    );
  const pieces = piecesOf(new Uint8Array(await file.slice(FIRST_LINE.length).arrayBuffer()));
  if (!pieces) throw new ScenecastError(Code.DataLoss, `${name} is damaged or cut short`);
  const edit = replace ? new Edit().clearScene() : new Edit();
  const assets: BlobPart[][] = [];
  for (const { kind } of pieces) {
    if (kind.case === "part") addScene(edit, kind.value);
    if (kind.case === "liveState") edit.add({ restoreLiveState: { data: kind.value } });
    if (kind.case === "asset") assets.push([]);
    if (kind.case === "data") assets.at(-1)?.push(kind.value as Uint8Array<ArrayBuffer>);
  }
  const blobs = assets.map((parts) => new Blob(parts));
  for (const blob of blobs) uploader.expect(blob);
  for (const blob of blobs) await uploader.uploadBlob(blob);
  return connection.commit(edit.request);
}
