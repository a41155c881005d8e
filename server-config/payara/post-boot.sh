# Sourced by both of Payara's launch.sh. Prints the commands that set Leveret up on a fresh server.
# Recovery is switched on only once every resource is there: see LateRecovery.
post_boot() {
  echo "set configs.config.server-config.transaction-service.tx-log-dir=\${leveret.transaction.log}"
  cat "$config/payara-micro/post-boot.asadmin" "$commands"
  echo
  echo 'set configs.config.server-config.transaction-service.automatic-recovery=true'
}

payara_opts=(-Dleveret.rar="$rar" -Dleveret.transaction.log="$transaction_log")
failed_pattern='Exception while (loading|deploying) the app|Boot Command [a-z-]+ failed'
