# The smallest safe file. Start it with `ballast run minimal.yaml`, and have your service call
# 127.0.0.1:7001 where it used to call inventory.
#
# The defaults give each call a 10 s timeout, a breaker, a bulkhead, a choice of replica by latency and
# load, and budgeted retries where sending again is safe. `ballast status` shows them at work.

service: orders

dependencies:
  inventory:
    listen: 127.0.0.1:7001                        # orders calls this address
    endpoints: [127.0.0.1:8081, 127.0.0.1:8082]   # the replicas of inventory
