#!/bin/sh
# Runs a pool's bootstrap on the node itself, once per boot and content.
# It starts in a privileged container that shares the node's processes and has FOLDER at the node's own path.
set -eu

archive=$1 checksum=$2 folder=$3 entry=$4

# GKETEST_ROOT stands in for / in tests.
stamp="$(cat "${GKETEST_ROOT:-}/proc/sys/kernel/random/boot_id") $checksum"
if [ "$(cat "$folder/done" 2>/dev/null)" = "$stamp" ]; then
  echo "This bootstrap has already run since the node booted."
  exit 0
fi

gunzip -c <"$archive" >"$folder/bundle.tar" || true
actual=$(sha256sum <"$folder/bundle.tar")
if [ "${actual%% *}" != "$checksum" ]; then
  rm -f "$folder/bundle.tar"
  echo "The bootstrap's checksum is ${actual%% *}, not $checksum. Nothing was run." >&2
  exit 1
fi

rm -rf "$folder/done" "$folder/files"
mkdir "$folder/files"
tar -x -m -f "$folder/bundle.tar" -C "$folder/files"
rm "$folder/bundle.tar"

# The namespaces of process 1 are the node's. The container's environment is left behind.
status=0
nsenter -t 1 -m -u -i -n -p -- /usr/bin/env -i HOME=/root \
  PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/home/kubernetes/bin \
  /bin/sh -c 'cd "$1" && exec "./$2"' bootstrap "$folder/files" "$entry" </dev/null || status=$?
if [ "$status" -ne 0 ]; then
  echo "$entry failed with exit code $status." >&2
  exit "$status"
fi

echo "$stamp" >"$folder/done"
echo "$entry succeeded."
