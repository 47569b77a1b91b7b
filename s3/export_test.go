package s3

// LeaseTime lets a test shorten the wait for a dead writer.
var LeaseTime = &leaseTime
