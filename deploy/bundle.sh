#!/usr/bin/env bash
# Packs the built server, command line and benchmark with their libraries. Use it through
# ./run bundle.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

name=scenecast-$(build/bin/scenecast --version)-$(uname -m)
folder=build/bundle/$name
rm -rf build/bundle
mkdir -p "$folder"/{bin,lib/fallback,licenses}

glibc='^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util|anl))\.so'
# The host's drivers load these into the same process, and may need a newer one than ours. So the
# host's comes first, and ours stands in only where it has none.
shared='^lib(EGL|OpenGL|GLdispatch|drm|va|va-drm|va-x11|vdpau|OpenCL|X.*|xcb.*|stdc\+\+|gcc_s|z|zstd'
shared+='|lzma|expat|ffi|xml2|bsd|md)\.so'
host=/usr/lib/$(uname -m)-linux-gnu:/usr/lib64:/usr/lib

for program in scenecast-server scenecast scenecast-bench; do
  strip -o "$folder/bin/$program" "build/bin/$program"
  # An RPATH, unlike a RUNPATH, holds for the libraries' libraries too.
  patchelf --force-rpath --set-rpath "\$ORIGIN/../lib:$host:\$ORIGIN/../lib/fallback" \
    "$folder/bin/$program"
  ldd "build/bin/$program" | awk '$3 ~ /^\// { print $1, $3 }'
done | sort -u > build/bundle/libraries

while read -r library path; do
  [[ $library =~ $glibc ]] && continue
  copy=$folder/lib/$library
  [[ $library =~ $shared ]] && copy=$folder/lib/fallback/$library
  cp --dereference "$path" "$copy"
  [[ -z $(patchelf --print-rpath "$copy") ]] || patchelf --remove-rpath "$copy"
  echo "*/$(basename "$(realpath "$path")")"
done < build/bundle/libraries > build/bundle/patterns

{
  xargs -a build/bundle/patterns dpkg-query --search | cut -d: -f1
  # These are compiled in.
  printf '%s\n' fonts-dejavu-core libcli11-dev libglm-dev nlohmann-json3-dev
} | sort -u | while read -r package; do
  cp "/usr/share/doc/$package/copyright" "$folder/licenses/$package"
  dpkg-query --show --showformat '${Package} ${Version}\n' "$package"
done > "$folder/licenses/versions.txt"

filters=(--lzma2=preset=9e)
[[ $(uname -m) == x86_64 ]] && filters=(--x86 "${filters[@]}")
tar --create --sort=name --owner=0 --group=0 --directory build/bundle "$name" |
  xz "${filters[@]}" > "build/$name.tar.xz"
echo "Wrote build/$name.tar.xz, of $(($(stat --format %s "build/$name.tar.xz") / 1000)) kB."
