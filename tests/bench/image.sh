#!/usr/bin/env bash
# Measures images in turn, so that a noisy machine slows them alike. Use it through
# ./run bench image IMAGE...
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
read -ra engine <<< "$SCENECAST_CONTAINER_ENGINE"
limits=()
if [[ ${engine[0]} == *podman ]] && ((EUID == 0)); then
  limits=(--ulimit nofile=4096:4096 --ulimit nproc=4096:4096)
fi
name=scenecast-bench-$$
scratch=$(mktemp -d)
trap '"${engine[@]}" rm --force --volumes "$name" > /dev/null 2>&1; rm -rf "$scratch"' EXIT
PATH=$PWD/build/bin:$PATH

rendered() { scenecast stats | awk '$1 == "render_microseconds" { print $2 }'; }
median() { sort -n "$1" | sed -n 3p; }

# measure IMAGE FILE_STEM
measure() {
  local start before
  start=$(date +%s%3N)
  "${engine[@]}" run --detach --pull=never --name "$name" --read-only --no-healthcheck "${limits[@]}" \
    --publish 127.0.0.1::7421 "$1" --insecure > /dev/null
  SCENECAST_SERVER=$("${engine[@]}" port "$name" 7421/tcp)
  export SCENECAST_SERVER
  scenecast health --wait 60
  scenecast apply boxes client-sdk/examples/scenes/boxes.json > /dev/null
  scenecast render boxes -o "$scratch/frame.png"
  echo $(($(date +%s%3N) - start)) >> "$2.first"
  before=$(rendered)
  for _ in {1..20}; do scenecast render boxes -o "$scratch/frame.jpg"; done
  echo $((($(rendered) - before) / 20)) >> "$2.render"
  "${engine[@]}" stop "$name" > /dev/null
  "${engine[@]}" rm --volumes "$name" > /dev/null
}

for _ in {1..5}; do
  for ((i = 1; i <= $#; i++)); do measure "${!i}" "$scratch/$i"; done
done
for ((i = 1; i <= $#; i++)); do
  echo "${!i}: size_mb $(($("${engine[@]}" image inspect --format '{{.Size}}' "${!i}") / 1000000))," \
    "start_to_first_frame_ms $(median "$scratch/$i.first"), render_us $(median "$scratch/$i.render")"
done
