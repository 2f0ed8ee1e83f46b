# temporal-dev.yaml, in the repository's root, gives the reason for each.
matching.enableFairness: [{value: true}]
matching.numTaskqueueReadPartitions: [{value: 1}]
matching.numTaskqueueWritePartitions: [{value: 1}]
history.transferProcessorMaxPollRPS: [{value: 1000}]
history.timerProcessorMaxTimeShift: [{value: 100ms}]
system.enableActivityEagerExecution: [{value: true}]
