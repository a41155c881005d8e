# Sourced by the scripts in .ci/suites. Starts the jar that `mvn verify` built, on a free port and
# in a temporary folder ($WORK), sets $AMQP_PORT and $AMQP_URL, and stops it when the script ends.
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"

touch "$WORK/broker.log"
LEVERET_AMQP_PORT=0 LEVERET_MANAGEMENT_PORT=0 LEVERET_DATA_DIR=$WORK/data java -jar broker/target/leveret-broker.jar >"$WORK/broker.log" 2>&1 &
on_exit "kill $!; wait $!"
for _ in $(seq 600); do
  AMQP_PORT=$(sed -n 's|.*is ready on amqp://127.0.0.1:\([0-9]*\).*|\1|p' "$WORK/broker.log")
  [[ -n $AMQP_PORT ]] || ! kill -0 $! 2>/dev/null && break
  sleep 0.1
done
[[ -n $AMQP_PORT ]] || { cat "$WORK/broker.log" >&2; exit 1; }
AMQP_URL=amqp://guest:guest@127.0.0.1:$AMQP_PORT/
