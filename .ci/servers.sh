# Sourced by the suites that test in application servers. Starts a PostgreSQL for them.
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"
need postgresql unzip

# PostgreSQL refuses to run as root.
as_postgres() { (cd / && if ((EUID == 0)); then runuser -u postgres -- "$@"; else "$@"; fi); }
bin=$(ls -d /usr/lib/postgresql/*/bin | tail -n 1)
port=${POSTGRES_PORT:-5439}
chmod 755 "$WORK"
install -d -m 777 "$WORK/postgres"
as_postgres "$bin/initdb" --no-sync -A trust -U postgres -D "$WORK/postgres/data" >/dev/null
as_postgres "$bin/pg_ctl" -s -w -D "$WORK/postgres/data" -l "$WORK/postgres/log" \
  -o "-h 127.0.0.1 -p $port -k $WORK/postgres -c max_prepared_transactions=100" start
on_exit "as_postgres $bin/pg_ctl -s -D $WORK/postgres/data -m immediate stop"

# Runs integration tests: test_on SERVER CLASSES [MAVEN OPTION...]
test_on() {
  mvn -B --no-transfer-progress -pl "${MODULE:-ear}" -am verify -Dmaven.javadoc.skip -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false \
    -Dfailsafe.failIfNoSpecifiedTests=false -Dit.server="$1" -Dit.test="$2" -Dit.postgres.port="$port" "${@:3}"
}
