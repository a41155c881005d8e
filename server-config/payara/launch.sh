# The part of server-config/run for Payara Server.
source "$config/payara/post-boot.sh"
unpack "fish.payara.distributions:payara:${SERVER_VERSION:-6.2025.9}:zip"
domain=$home/glassfish/domains/domain1
ready_pattern='Command multimode executed successfully'
cp "$addon" "$home/glassfish/modules/"

adapter=leveret
[[ -z $host_ear ]] || adapter=${host_ear%.ear}#leveret
for option in -Dcom.sun.enterprise.connectors.inbound.ramid="$adapter" "${payara_opts[@]}" ${java_opts[@]+"${java_opts[@]}"}; do
  printf '<jvm-options><![CDATA[%s]]></jvm-options>\n' "$option"
done >"$work/options"

# No cluster discovery and no phone-home. HTTP and administration listen on loopback, and nothing else.
# OpenMQ is off, in so many words: with no jms-service element, the first deployment deadlocks.
sed -e 's/<hazelcast-config-specific-configuration/<phone-home-runtime-configuration enabled="false"\/>& enabled="false"/' \
  -e 's/0\.0\.0\.0/127.0.0.1/; s/<network-listener port/<network-listener address="127.0.0.1" port/' \
  -e "/\"http-listener-1\"/s/\"8080\"/\"$http_port\"/; /\"admin-listener\"/s/\"4848\"/\"$admin_port\"/" \
  -e '/"http-listener-2"/s/port="8181"/& enabled="false"/; s/<jmx-connector /&enabled="false" /; s/<iiop-listener /&enabled="false" /' \
  -e 's|<transaction-service [^>]*logs" />|&<jms-service type="DISABLED" default-jms-host="none"><jms-host name="none" host="127.0.0.1" lazy-init="false"/></jms-service>|' \
  -e "s/;AUTO_SERVER=TRUE//; /-Xmx512m/{r $work/options" -e 'd;}' \
  "$domain/config/domain.xml" >"$work/domain.xml"
mv "$work/domain.xml" "$domain/config/domain.xml"

if [[ -z $host_ear ]]; then
  printf 'deploy --name leveret "%s"\n' "$rar"
  post_boot | sed '/^deploy .*leveret.rar/d'
else
  # Recovery needs the pool before the MDBs start, and the pool needs the EAR to be known.
  printf 'deploy --enabled=false "%s"\n' "$host_path"
  post_boot | sed -e '/^deploy .*leveret.rar/d' -e "s/--raname leveret/--raname $adapter/"
  echo "enable ${host_ear%.ear}"
fi >"$work/post-boot"
for archive in "${archives[@]}"; do
  [[ $archive == "$host_path" ]] || printf 'deploy "%s"\n' "$archive"
done >>"$work/post-boot"

# Until the server has a pid, its launcher stands for it, and takes it down when it ends.
server_pid() { cat "$domain/config/pid" 2>/dev/null || echo "$pid"; }

# Not --postbootcommandfile: the server would load the RAR a second time after it.
launch() {
  local asadmin=("$home/bin/asadmin" --host 127.0.0.1 --port "$admin_port" --interactive=false)
  [[ -z ${JAVA_HOME:-} ]] || export AS_JAVA=$JAVA_HOME
  "${asadmin[@]}" start-domain --verbose &
  trap 'kill $!; wait; exit' TERM
  until (: <"/dev/tcp/127.0.0.1/$admin_port") 2>/dev/null; do
    kill -0 $! 2>/dev/null || return
    sleep 0.2
  done
  "${asadmin[@]}" multimode --file "$work/post-boot" || true
  wait
}
