package queue

import (
	"context"
	"time"
)

// reservedPause is how long a job snoozes when its site is reserved.
const reservedPause = time.Second

// reservation is full while a site is reserved in this process.
type reservation chan struct{}

func (q *Queue) reservationOf(site string) reservation {
	stored, _ := q.reservations.LoadOrStore(site, make(reservation, 1))
	return stored.(reservation)
}

func (r reservation) tryTake() bool {
	select {
	case r <- struct{}{}:
		return true
	default:
		return false
	}
}

func (r reservation) release() { <-r }

// Reserve waits until a site is free in this process, and then holds it until release is called. The site's job does
// not begin in this process meanwhile.
func (q *Queue) Reserve(ctx context.Context, site string) (release func(), err error) {
	r := q.reservationOf(site)
	select {
	case r <- struct{}{}:
		return r.release, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
