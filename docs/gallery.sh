#!/usr/bin/env bash
# Renders the pictures of gallery.md from the example scenes. Use it through ./run gallery.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

exec 3< <(exec build/bin/scenecast-server --listen 127.0.0.1:0 --web off --in-memory)
server=$!
trap 'kill $server' EXIT
read -r line <&3
export SCENECAST_SERVER=${line#listening on }

# The page names each picture SCENE.jpg, or SCENE@CAMERA.jpg if its camera is not "camera".
grep -o 'images/[a-z@-]*\.jpg' docs/guides/gallery.md | while read -r picture; do
  IFS=@ read -r scene camera <<< "$(basename "$picture" .jpg)"
  build/bin/scenecast apply "$scene" "client-sdk/examples/scenes/$scene.json" > /dev/null
  case $scene in
    joints) build/bin/scenecast step "$scene" 1 > /dev/null ;;
    cloth) build/bin/scenecast step "$scene" 1.5 > /dev/null ;;
  esac
  camera=${camera:-camera}
  printf '{"nodes": {"%s": {"camera": {"post": {"supersampling": 16}}}}}' "$camera" |
    build/bin/scenecast apply "$scene" - > /dev/null
  build/bin/scenecast render "$scene" -o "docs/$picture" --size 640x360 --camera "$camera"
  echo "Wrote docs/$picture"
done
