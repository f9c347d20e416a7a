package azure

import "time"

// Hurry takes the waits out of retries that Azure has not timed.
func (c *Collector) Hurry() { c.retryDelay = time.Microsecond }
