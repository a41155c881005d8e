# Sourced by the scripts in .ci/suites. Goes to the root, and makes a temporary folder ($WORK).
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

WORK=$(mktemp -d)
cleanup='rm -rf "$WORK"'
trap 'set +e; eval "$cleanup"' EXIT

# Runs a command when the script ends, before those that were named earlier.
on_exit() { cleanup="$1; $cleanup"; }

# Installs those of some Debian packages that are missing.
need() {
  dpkg -s "$@" >/dev/null 2>&1 || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}
