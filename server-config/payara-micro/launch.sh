# The part of server-config/run for Payara Micro.
source "$config/payara/post-boot.sh"
home=$work/server
ready_pattern='Payara Micro .* ready in '

micro=$root/ear/target/payara-micro.jar
if [[ -n ${SERVER_VERSION:-} ]]; then
  fetch "fish.payara.extras:payara-micro:$SERVER_VERSION:jar"
  micro=$fetched
fi
mkdir "$home"
post_boot >"$work/post-boot"

launch() {
  local archive deployments=()
  for archive in "${archives[@]}"; do deployments+=(--deploy "$archive"); done
  exec "$java" -Dcom.sun.enterprise.connectors.inbound.ramid=leveret "${payara_opts[@]}" \
    -Xbootclasspath/a:"$config/payara-micro/services" ${java_opts[@]+"${java_opts[@]}"} \
    -jar "$micro" --rootdir "$home" --port "$http_port" --nohazelcast --disablephonehome \
    --prebootcommandfile "$config/payara-micro/pre-boot.asadmin" --postbootcommandfile "$work/post-boot" \
    --addlibs "$addon" "${deployments[@]}"
}
