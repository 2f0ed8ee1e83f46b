# The local stack: Temporal's development server, one worker, and a folder as the store.
# To change a setting, put it in a file of the same name in UNABRIDGED_HOME, then run `unabridged down`.
format: 1

# Both listen on 127.0.0.1. With null, a free port is chosen once and kept while it stays free.
port: null
ui_port: null

# How long Temporal keeps a closed run. Receipts stay in the store after that.
retention_hours: 24
# It keeps about this many of ours at most, the latest, so that its database does not grow with an archive; null keeps all.
closed_runs: 2000

# A stack that a command started for itself exits after this long with no open job.
idle_minutes: 15

# Past this size the store is pruned, the sources of finished jobs first; null lifts the bound. It is looked at this often.
store_gigabytes: 20
prune_minutes: 10

sqlite_pragmas:
  journal_mode: WAL
  synchronous: NORMAL
  temp_store: MEMORY
  wal_autocheckpoint: 4000
  # The supervisor checks the file for damage while a slow server starts.
  busy_timeout: 5000

dynamic_config:
  # Without these two, handing over an activity takes 100 ms and no timer is shorter than a second.
  history.transferProcessorMaxPollRPS: 1000
  history.timerProcessorMaxTimeShift: "100ms"
  # The worker that runs a workflow runs its control activities too, without a trip through the queue.
  system.enableActivityEagerExecution: true
  # The server would otherwise hold the state of 128,000 runs in memory, closed ones too.
  history.hostLevelCacheMaxSize: 1000
  # Short jobs take turns with long ones. Fairness holds within a partition, so there is only one.
  matching.enableFairness: true
  matching.numTaskqueueReadPartitions: 1
  matching.numTaskqueueWritePartitions: 1
  matching.TaskQueueInfoByBuildIdTTL: "0s"
