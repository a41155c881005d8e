# Sourced by the suites of bridges and shovels, which set $management to Leveret's management port.
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"
need curl jq procps

classpath=jms-bridge/client/target/leveret-jms-client.jar:$(echo bench/remote-load/target/lib/jakarta.jms-api-*.jar)
javac -d "$WORK" -cp "$classpath" .ci/clients/Numbers.java
numbers() { java -XX:TieredStopAtLevel=1 -cp "$WORK:$classpath" Numbers "$@"; }

api() { curl -fsS -u guest:guest -H 'content-type: application/json' "http://127.0.0.1:$management/api/$1" "${@:2}"; }

# Waits until a command succeeds.
await() {
  local deadline=$((SECONDS + 240))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "Gave up waiting for: $*" >&2 && tail -n 30 "$WORK"/*.log >&2 && exit 1; }
    sleep 0.1
  done
}

# Succeeds if a resource of the API meets a jq condition.
shows() { api "$1" | jq -e "$2"; }

listens() { (: <"/dev/tcp/127.0.0.1/$1"); }

# Kills a process, and says how many messages Leveret's queues in and out had just before.
crash() {
  local depths
  depths=$(api queues | jq -r 'map("\(.name) \(.messages)") | join(", ")')
  kill -9 "$2"
  while [[ $(ps -o stat= -p "$2") == [^Z]* ]]; do sleep 0.1; done
  echo "Killed $1 at: $depths"
}

# Waits until the faster direction has carried so many fifths of $count.
fifths() { await shows queues "any((.name == \"in\" and .messages >= $count * $1 / 5) or (.name == \"out\" and .messages <= $count * (5 - $1) / 5))"; }
