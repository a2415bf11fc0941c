#!/bin/sh
# Joins the node's raw local NVMe SSDs into one RAID 0 XFS volume, and mounts it where the
# local-volumes chart looks. After a reboot it finds that volume again. It formats only blank disks.
set -eu

name=gketest-ssd
# GKETEST_ROOT stands in for / in tests.
root=${GKETEST_ROOT:-}
# Under /run, so that after a reboot there is no empty folder for a pod to mistake for the volume.
volumes=$root/run/gketest/volumes

fail() {
  echo "$*" >&2
  exit 1
}

# need PROGRAM PACKAGE
need() {
  command -v "$1" >/dev/null && return
  command -v apt-get >/dev/null || fail "This node has no $1, and no apt-get. Use imageType: ubuntu_containerd."
  export DEBIAN_FRONTEND=noninteractive
  apt-get -q -o Acquire::Retries=3 update
  apt-get -q -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$2"
}

# tag DEVICE NAME: read from the device itself, since blkid's cache may be stale.
tag() {
  blkid -p -o value -s "$2" "$1" || true
}

holder_of() {
  for holder in "$root/sys/class/block/${1##*/}/holders/"*; do
    if [ -e "$holder" ]; then echo "$root/dev/${holder##*/}"; fi
  done
}

require_blank() {
  [ -z "$(holder_of "$1")" ] || fail "$1 is in use by $(holder_of "$1"). The pool's localSsds must have mode: block."
  if findmnt --source "$1" >/dev/null; then fail "$1 is mounted, so it is left alone."; fi
  # Exit code 2 means no signature of any kind.
  found=0
  signature=$(blkid -p "$1") || found=$?
  [ "$found" -eq 2 ] || fail "$1 may hold data, so it is left alone. $signature"
}

is_our_member() {
  [ "$(tag "$1" TYPE)" = linux_raid_member ] || return 1
  case $(tag "$1" LABEL) in "$name" | *":$name") ;; *) return 1 ;; esac
}

set --
for link in "$root"/dev/disk/by-id/google-local-nvme-ssd-*; do
  case ${link##*/} in *-part*) continue ;; esac
  if [ -e "$link" ]; then set -- "$@" "$(readlink -f "$link")"; fi
done
[ $# -gt 0 ] || fail "This node has no local NVMe SSD. Give its pool localSsds with mode: block."

need mkfs.xfs xfsprogs

if [ $# -eq 1 ]; then
  device=$1
else
  need mdadm mdadm
  if is_our_member "$1"; then
    # udev may have assembled it at boot, under a name of its own choosing.
    [ -n "$(holder_of "$1")" ] || mdadm --assemble "$root/dev/md/$name" "$@"
  else
    for disk; do require_blank "$disk"; done
    mdadm --create "$root/dev/md/$name" --run --name="$name" --homehost=any --level=0 --raid-devices=$# "$@"
  fi
  udevadm settle || true
  device=$(holder_of "$1")
  [ -n "$device" ] || fail "The array of $* did not start."
fi

if [ "$(tag "$device" TYPE) $(tag "$device" LABEL)" != "xfs $name" ]; then
  require_blank "$device"
  # -K: discarding blank disks takes minutes and gains nothing.
  mkfs.xfs -K -L "$name" "$device"
fi

# Named after the file system, so that a claim on a lost volume never gets its empty successor.
uuid=$(tag "$device" UUID)
[ -n "$uuid" ] || fail "$device has no file system UUID."
target=$volumes/$uuid
if ! findmnt --mountpoint "$target" >/dev/null; then
  mkdir -p "$target"
  mount -t xfs -o noatime "$device" "$target" || {
    rmdir "$target"
    fail "$device could not be mounted."
  }
fi
echo "$device is mounted at $target."
