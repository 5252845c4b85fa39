package queue

import "context"

// Reserve waits until nothing else in this process has reserved a site. The site's jobs then wait in this process
// until release is called.
//
// Each attempt reserves its site too. A machine that has slept may lose a job and get it again at once, while the lost
// attempt is still writing the copy.
func (q *Queue) Reserve(ctx context.Context, site string) (release func(), err error) {
	stored, _ := q.reservations.LoadOrStore(site, make(chan struct{}, 1))
	reservation := stored.(chan struct{})
	select {
	case reservation <- struct{}{}:
		return func() { <-reservation }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
