#!/bin/sh
# gketest's credential helper, version 1. Prints an ExecCredential for kubectl from a cache that
# sits beside this file, and starts gcloud only when the token is about to expire.
#
#   --renew         the server refused the cached token: get another
#   --gcloud PATH   run this gcloud instead of the one on PATH
#   --only NAMES    ignore every gcloud and proxy variable but these
#
# This runs before every kubectl call, so a cache hit starts one program, `date`. Tokens are
# handled by builtins alone, and so appear in no argument list.

renew='' gcloud=gcloud only=''
while [ $# -gt 0 ]; do
  case $1 in
    --renew) renew=1 ;;
    --gcloud) gcloud=$2 && shift ;;
    --only) only=$2 && shift ;;
  esac
  shift
done
case $0 in
  */*) tokens=${0%/*}/tokens ;;
  *) tokens=tokens ;;
esac

drop_inherited() {
  [ -n "$only" ] || return 0
  for name; do
    case " $only " in
      *" $name "*) ;;
      *) unset "$name" ;;
    esac
  done
}

# Sets `identity` to all that decides whose token gcloud gives, `key` to the file, if any, that
# gcloud takes its credentials from, and `key_file` to its credential_file_override.
identify() {
  identity=''
  for name in CLOUDSDK_CONFIG CLOUDSDK_ACTIVE_CONFIG_NAME CLOUDSDK_CORE_ACCOUNT \
    CLOUDSDK_CORE_UNIVERSE_DOMAIN CLOUDSDK_AUTH_ACCESS_TOKEN CLOUDSDK_AUTH_ACCESS_TOKEN_FILE \
    CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT \
    CLOUDSDK_AUTH_TOKEN_HOST; do
    drop_inherited $name
    # To gcloud an empty variable is a setting: it hides the configuration's value.
    eval "identity=\$identity\${$name+=}\${$name-}\\|"
  done

  folder=${CLOUDSDK_CONFIG:-$HOME/.config/gcloud}
  active=$CLOUDSDK_ACTIVE_CONFIG_NAME
  [ -z "$active" ] && [ -r "$folder/active_config" ] && read -r active <"$folder/active_config"
  settings=$folder/configurations/config_${active:-default}
  identity=$identity$settings
  token_file='' key_file=''
  if [ -r "$settings" ]; then
    while read -r line || [ -n "$line" ]; do
      case $line in
        password*) continue ;;
        'access_token_file = '*) token_file=${line#*= } ;;
        'credential_file_override = '*) key_file=${line#*= } ;;
      esac
      identity="$identity|$line"
    done <"$settings"
  fi
  key_file=${CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE-$key_file}
  key=${CLOUDSDK_AUTH_ACCESS_TOKEN_FILE-$token_file}
  key=${key:-$key_file}
}

# Reads the cache entry $1 into `credential`, if it is fresh and this identity's. An entry is three
# lines: when it is good, whose it is, and what to print. $1.key bears the key file's date.
load() {
  { read -r from until && [ "$from" -le "$now" ] && [ "$now" -lt "$until" ] &&
    IFS= read -r owner && [ "$owner" = "$identity" ] && read -r credential; } 2>/dev/null <"$1" || return
  # shellcheck disable=SC3013 # in POSIX since 2024, and in every shell long before
  [ ! -e "$key" ] || { [ -e "$1.key" ] && [ ! "$key" -nt "$1.key" ] && [ ! "$key" -ot "$1.key" ]; }
}

answer() {
  printf '%s\n' "$credential"
  exit 0
}

# Whether gcloud's error $1 will pass. It advises logging in for these too.
is_passing() {
  signs='temporarily.unavailable|(currently|service) unavailable|upstream connect error|database is locked'
  signs=$signs'|unable to retrieve identity pool subject token|internal_failure|server_error'
  signs=$signs'|(status|code|error|http)[^[:alnum:]_]{1,5}5[0-9][0-9]([^[:alnum:]_]|$)'
  printf '%s\n' "$1" | grep -Eiq "$signs|network connectivity issues|max retries exceeded|connection (aborted|reset)"
}

# gketest reads these two sentences.
fail() {
  problem='gcloud gave no token for kubectl'
  is_passing "$1" && problem="the source of gcloud's tokens is away"
  printf 'gketest: %s.\n%s\n' "$problem" "$1" >&2
  exit 1
}

is_running() {
  kill -0 "$1" 2>/dev/null || return
  # In a container that reaps no orphans, a killed process lingers as a zombie.
  { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 0
  case $stat in *') Z '*) return 1 ;; esac
}

# Another caller may have done the work, or found that it cannot be done, while this one waited.
use_others_result() {
  now=$(date +%s)
  load "$entry" && [ "$credential" != "$refused" ] && answer
  [ "$looks" -gt 0 ] && [ -f "$entry.error" ] && read -r failed <"$entry.error" &&
    [ "$failed" -ge "$began" ] && fail "$(sed 1d "$entry.error")"
}

# The lock is a folder that holds a file named for its holder. Only the waiter that removes that
# file removes the folder, so two waiters cannot break a lock that a third has just taken.
take_lock() {
  lock=$entry.lock looks=0 faults=0
  until [ ! -d "$lock" ] && mkdir "$lock" 2>/dev/null; do
    # Where nothing can be written, go on without the cache.
    [ -d "$lock" ] || { faults=$((faults + 1)) && [ "$faults" -lt 3 ] && continue; } || return
    looks=$((looks + 1))
    for holder in "$lock"/*; do
      if [ ! -e "$holder" ]; then
        [ $((looks % 10)) -eq 0 ] && rmdir "$lock"
      elif [ $((now - began)) -ge 60 ] || ! is_running "${holder##*/}"; then
        rm -rf "$entry.${holder##*/}" "$entry.${holder##*/}".*
        rm "$holder" && rmdir "$lock"
      fi
    done 2>/dev/null
    [ $((now - began)) -lt 60 ] && [ "$looks" -lt 300 ] || return
    # Dozens of eager waiters would take the processor from the gcloud that they wait for.
    sleep "0.$((looks < 8 ? 2 : 6))" 2>/dev/null || sleep 1
    use_others_result
  done
  trap 'rm -f "$draft" "$draft.key" "$lock/$$"; rmdir "$lock" 2>/dev/null' EXIT
  trap 'exit 1' HUP INT TERM
  true 2>/dev/null >"$lock/$$"
  use_others_result
}

# 2027-01-05T18:00:00Z in Unix seconds, since no two `date` programs parse alike. The 1 put before
# each field keeps 08 from being read as octal.
seconds_of() {
  IFS='-T:Z'
  # shellcheck disable=SC2086
  set -- $1
  month=$((1$2 - 100))
  year=$(($1 - (month <= 2)))
  days=$((year * 365 + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + 1$3 - 719569))
  echo $((days * 86400 + (1$4 - 100) * 3600 + (1$5 - 100) * 60 + 1$6 - 100))
}

# Prints gcloud's messages, then ">TOKEN EXPIRY". Given a key file, recent releases of config-helper
# insist on an account and replace its stored login with the key. So they get a made-up account,
# in a throwaway folder that links to all in the user's but the logins.
ask_gcloud() (
  if [ -n "$key_file" ]; then
    shadow=$(mktemp -d "$draft.XXXXXX" 2>/dev/null || mktemp -d) || exit
    trap 'rm -rf "$shadow"' EXIT
    trap 'exit 1' HUP INT TERM
    case $folder in /*) ;; *) folder=$PWD/$folder ;; esac
    for item in "$folder"/*; do
      case ${item##*/} in
        '*' | credentials.db | legacy_credentials | *-journal) ;;
        *) ln -s "$item" "$shadow" ;;
      esac
    done
    export CLOUDSDK_CONFIG="$shadow" CLOUDSDK_CORE_ACCOUNT=key-file@gketest.invalid
  fi
  fields=$("$gcloud" config config-helper "$freshness" --quiet \
    --format='value[separator=" "](credential.access_token,credential.token_expiry)' </dev/null) &&
    printf '\n>%s' "$fields"
)

# Sets `credential`, and `until`: five minutes before expiry, or a quarter of a short life.
fetch() {
  # shellcheck disable=SC2046
  drop_inherited $(env | sed -n 's/^\(CLOUDSDK_[A-Za-z0-9_]*\)=.*/\1/p') \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
  command -v "$gcloud" >/dev/null ||
    fail "$gcloud was not found. Install it: https://cloud.google.com/sdk/docs/install"
  # gcloud has a cache too, and must not answer from it with the token that is being replaced.
  freshness=--min-expiry=10m
  [ -n "$renew" ] && freshness=--force-auth-refresh
  # A failing kubectl asks several times in a row, and one round of pauses is enough for it.
  pause=1
  { read -r failed <"$entry.error"; } 2>/dev/null && [ "$failed" -ge $((began - 3)) ] && pause=99
  until reply=$(ask_gcloud 2>&1); do
    if [ "$pause" -gt 8 ] || ! is_passing "$reply"; then
      { printf '%s\n%s\n' "$(date +%s)" "$reply" >"$draft" && mv -f "$draft" "$entry.error"; } 2>/dev/null
      fail "$reply"
    fi
    sleep "$pause"
    pause=$((pause * 2))
  done
  fields=${reply##*>}
  token=${fields%% *} expiry=${fields#* }
  case $token in
    '' | *[\"\\[:space:]]*) fail 'Its reply held none. Run: gcloud auth login' ;;
  esac

  now=$(date +%s)
  until=$((now + 60))
  case $expiry in
    ????-??-??T??:??:??Z)
      life=$(($(seconds_of "$expiry") - now))
      [ "$life" -ge 0 ] && until=$((now + life - (life > 1200 ? 300 : (life + 3) / 4)))
      ;;
  esac
  # A long-running kubectl asks again at this time. GNU and BSD spell the conversion differently.
  stamp=$(date -u -d "@$until" +%Y-%m-%dT%H:%M:%SZ 2>/dev/null || date -u -r "$until" +%Y-%m-%dT%H:%M:%SZ)
  credential='{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential",'
  credential=$credential'"status":{"token":"'$token'","expirationTimestamp":"'$stamp'"}}'
}

store() {
  printf '%s %s\n%s\n%s\n' "$now" "$until" "$identity" "$credential" >"$draft" && mv -f "$draft" "$entry" &&
    { [ ! -e "$draft.key" ] || mv -f "$draft.key" "$entry.key"; }
  rm -f "$entry.error"
  find "$tokens" -type f -mtime +0 ! -name '*.key' -exec sh -c 'rm -f "$0" "$0.key"' {} \;
}

identify
now=$(date +%s)
refused=''
for entry in "$tokens"/*.v1; do
  load "$entry" || continue
  [ -z "$renew" ] && answer
  refused=$credential
done

umask 077
mkdir -p "$tokens" 2>/dev/null
# Not every busybox has cksum. Two identities with one name would only evict each other.
sum=0
for byte in $(printf '%s' "$identity" | od -An -v -tu1); do sum=$(((sum * 257 + byte) % 8000009)); done
entry=$tokens/$sum.v1
draft=$entry.$$ began=$now
take_lock
[ -e "$key" ] && touch -r "$key" "$draft.key" 2>/dev/null
fetch
store 2>/dev/null
answer
