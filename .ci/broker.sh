# Sourced by the scripts in .ci/suites. Starts the jar that `mvn verify` built, on a free port and
# in a temporary folder ($WORK), sets $AMQP_PORT and $AMQP_URL, and stops it when the script ends.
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

touch "$WORK/broker.log"
LEVERET_AMQP_PORT=0 LEVERET_DATA_DIR=$WORK/data java -jar broker/target/leveret-broker.jar >"$WORK/broker.log" 2>&1 &
on_exit "kill $!; wait $!"
for _ in $(seq 600); do
  AMQP_PORT=$(sed -n 's|.*is ready on amqp://127.0.0.1:\([0-9]*\).*|\1|p' "$WORK/broker.log")
  [[ -n $AMQP_PORT ]] || ! kill -0 $! 2>/dev/null && break
  sleep 0.1
done
[[ -n $AMQP_PORT ]] || { cat "$WORK/broker.log" >&2; exit 1; }
AMQP_URL=amqp://guest:guest@127.0.0.1:$AMQP_PORT/
