# An agent that probes no cloud, looks for no update and listens only on loopback.
bind_addr                   = "127.0.0.1"
data_dir                    = "$DATA"
disable_update_check        = true
disable_anonymous_signature = true
log_level                   = "info"
ports {
  http = $HTTP
  rpc  = $RPC
  serf = $SERF
}
advertise {
  http = "127.0.0.1"
  rpc  = "127.0.0.1"
  serf = "127.0.0.1"
}
acl { enabled = true }
consul {
  address          = "127.0.0.1:$CONSUL"
  auto_advertise   = false
  server_auto_join = false
  client_auto_join = false
}
vault { enabled = false }
ui { enabled = false }
client {
  network_interface = "lo"
  cpu_total_compute = 4000
  options = {
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
    "driver.allowlist"     = "raw_exec"
  }
}
plugin "raw_exec" {
  config { enabled = true }
}
