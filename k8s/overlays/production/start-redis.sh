#!/bin/sh
# Starts one pod's Redis ("server") or Sentinel ("sentinel"), following whoever is the primary now.
set -eu

self=$(hostname).redis
state=/data/sentinel.conf

# What the other Sentinels say, else what this pod's last knew, else the first pod.
primary() {
  for peer in redis-0.redis redis-1.redis redis-2.redis; do
    [ "$peer" != "$self" ] || continue
    timeout 2 redis-cli -h "$peer" -p 26379 sentinel get-master-addr-by-name nythros 2>/dev/null | grep '^redis-' && return
  done
  awk '$2 == "monitor" { print $4 }' "$state" 2>/dev/null | grep . || echo redis-0.redis
}

if [ "$1" = server ]; then
  # A primary that has just restarted is being failed over. Until that is settled, writes that it took
  # could be thrown away, and if it lost its volume its replicas would copy the emptiness.
  [ "$(primary)" != "$self" ] || sleep 15
  leader=$(primary)
  set -- --requirepass "$REDISCLI_AUTH" --masterauth "$REDISCLI_AUTH" --replica-announce-ip "$self" --min-replicas-to-write 1
  [ "$leader" = "$self" ] || set -- "$@" --replicaof "$leader" 6379
  exec redis-server /etc/redis/redis.conf "$@"
fi

# Sentinel keeps its identity, epochs and peers in its own file, so only the passwords are replaced.
if [ -s "$state" ]; then
  grep -Ev '^(requirepass|user|sentinel auth-pass) ' "$state" >"$state.new"
else
  cat >"$state.new" <<END
dir /data
sentinel resolve-hostnames yes
sentinel announce-hostnames yes
sentinel announce-ip $self
sentinel monitor nythros $(primary) 6379 2
sentinel down-after-milliseconds nythros 2000
sentinel failover-timeout nythros 5000
sentinel parallel-syncs nythros 2
END
fi
printf 'requirepass %s\nsentinel auth-pass nythros %s\n' "$REDISCLI_AUTH" "$REDISCLI_AUTH" >>"$state.new"
mv "$state.new" "$state"
exec redis-server "$state" --sentinel
