#!/usr/bin/env bash
# Builds localhost/scenecast. Use it through ./run image, which installs what it needs.
#
#   image.sh PACKAGES RELEASE BASE TAG STEP
#
# An empty BASE is made from Debian's packages. Unless STEP is empty, the image opens STEP files.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
packages=$1 release=$2 base=$3 tag=$4 step=$5

read -ra engine <<< "$SCENECAST_CONTAINER_ENGINE"
if ! said=$("${engine[@]}" info 2>&1); then
  echo "${engine[*]} does not work for this user. Start its service, or name another engine in" \
    "SCENECAST_CONTAINER_ENGINE. It said:" >&2
  tail -n 3 <<< "$said" >&2
  exit 1
fi

if [[ -z $base ]]; then
  base=localhost/debian-base:$release
  if ! "${engine[@]}" image inspect "$base" > /dev/null 2>&1; then
    tarball=$(mktemp --suffix .tar)
    trap 'rm -f "$tarball"' EXIT
    mmdebstrap --variant=minbase --dpkgopt='path-exclude=/usr/share/doc/*' \
      --dpkgopt='path-include=/usr/share/doc/*/copyright' --dpkgopt='path-exclude=/usr/share/man/*' \
      --dpkgopt='path-exclude=/usr/share/locale/*' "$release" "$tarball"
    "${engine[@]}" import "$tarball" "$base"
  fi
fi

options=(--network=host --file deploy/Dockerfile --tag "$tag"
  --build-arg "BASE=$base" --build-arg "PACKAGES=$packages" --build-arg "STEP=$step")
if [[ ${engine[*]} == *podman* ]]; then
  # Its own format has no health check, and its limits for root can be above what the host allows.
  options+=(--format docker)
  ((EUID != 0)) || options+=(--ulimit nofile=4096:4096 --ulimit nproc=4096:4096)
fi
DOCKER_BUILDKIT=1 "${engine[@]}" build "${options[@]}" .
echo "Built $tag on $base."
