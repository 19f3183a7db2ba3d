"""Edits a scene and saves a picture, with nothing but gRPC and the stubs that protoc generates.

    hello.py OUT.png

docs/reference/protocol.md shows how to generate them. $SCENECAST_SERVER and $SCENECAST_TOKEN
work as usual.
"""

import os
import sys

import grpc  # type: ignore
from scenecast.v1 import catalog_pb2, commit_pb2, service_pb2_grpc, still_pb2  # type: ignore

SCENE = "python"


def main(output: str) -> None:
    channel = grpc.insecure_channel(os.environ.get("SCENECAST_SERVER", "127.0.0.1:7421"))
    server = service_pb2_grpc.ScenecastStub(channel)
    metadata = [("scenecast-scene", SCENE)]
    if token := os.environ.get("SCENECAST_TOKEN"):
        metadata.append(("authorization", f"Bearer {token}"))
    call = {"metadata": metadata, "timeout": 60}

    server.CreateScene(catalog_pb2.CreateSceneRequest(scene=SCENE, allow_existing=True), **call)
    connection = server.Connect(commit_pb2.ConnectRequest(scene=SCENE, author="python"), **call)

    # A commit that is sent again with its token and sequence number still applies only once.
    commit = commit_pb2.CommitRequest(scene=SCENE, token=connection.token, sequence=1)
    paint = commit.operations.add().upsert_material
    paint.id = "green"
    paint.material.base_color.g = 0.7
    ball = commit.operations.add().upsert_node
    ball.id = "ball"
    ball.node.mesh.sphere.radius = 1
    ball.node.mesh.material = "green"
    position = server.Commit(commit, **call).position

    request = still_pb2.RenderRequest(scene=SCENE, shot={"width": 640, "height": 360})
    picture = b"".join(piece.color for piece in server.Render(request, **call))
    with open(output, "wb") as file:
        file.write(picture)
    print(f"wrote {output} at revision {position.revision}")


if __name__ == "__main__":
    try:
        main(sys.argv[1] if len(sys.argv) > 1 else "hello.png")
    except grpc.RpcError as error:
        sys.exit(error.details())
