#!/usr/bin/env bash
# Tries a machine's device: check-gpu [REPORT]. It runs the picture tests, each encoder and the
# benchmarks, and writes one report. It lies in the bundle's bin, and ends within 8 minutes.
set -euo pipefail

bin=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
report=${1:-check-gpu.txt}
export SCENECAST_SOURCE_DIR=$bin/../share
unset SCENECAST_STORE SCENECAST_TEST_SERVER
summary=()
failed=0

# step NAME SECONDS COMMAND...
step() {
  local start=$SECONDS verdict=passed status=0
  echo "$1" >&2
  printf '\n== %s\n' "$1" >> "$report"
  timeout --kill-after 2 "$2" "${@:3}" >> "$report" 2>&1 || status=$?
  ((status == 0)) || verdict=FAILED failed=1
  ((status != 124)) || verdict="FAILED: out of time"
  summary+=("$1: $verdict, in $((SECONDS - start)) s")
}

echo "Scenecast $("$bin/scenecast" --version) on $(uname -m), with $(nproc) cores" > "$report"
tests=("$bin/scenecast-integration-tests" --gtest_brief=1)
pictures='Picture.*:Lights.*:Shadowed.*:Blending.*:Decals.*:Fogged.*:Skies.*:Reduced.*:FramePath.*'

step "The device and its materials" 45 "$bin/scenecast-server" --check
step "Pictures, on the GPU's path" 160 \
  env SCENECAST_FRAME_PATH=gpu "${tests[@]}" "--gtest_filter=$pictures"
step "Encoders" 30 "${tests[@]}" '--gtest_filter=Encoders.*:Encoding.*'
step "The pipeline" 45 "$bin/scenecast-bench" pipeline --frames 60
step "Heavy models" 130 "$bin/scenecast-bench" orbit --frames 24
step "Effects" 55 "$bin/scenecast-bench" effects --frames 3

printf '\n== Summary\n' >> "$report"
printf '%s\n' "${summary[@]}" "Targets missed: $(grep -c MISSED "$report" || true)" | tee -a "$report"
echo "The report is in $report."
exit "$failed"
