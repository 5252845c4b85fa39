package fetch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// A longer Retry-After ends the host's part of the run, which can be resumed.
const maxPause = 15 * time.Minute

// host hands out the right to send a request to one server.
type host struct {
	name string
	// requests is shared by all hosts.
	requests semaphore

	mu          sync.Mutex
	level       level
	health      health
	open        int
	waiting     []chan struct{} // The first to come is served first.
	interval    time.Duration   // Requests start at least this far apart.
	nextStart   time.Time
	pausedUntil time.Time
	// penalties counts the pauses in a row that patience has imposed.
	penalties int
}

// slot is one open request.
type slot struct {
	started  time.Time
	epoch    int
	open     int           // This many requests were open, itself included.
	patience time.Duration // The first bytes may take this long.
}

func newHost(name string, load Load, timing timing, requests semaphore) *host {
	h := &host{name: name, requests: requests, level: newLevel(load.Concurrency)}
	h.health = health{timeout: load.Timeout, refusingLimit: timing.refusing}
	if load.Rate > 0 {
		h.interval = time.Duration(float64(time.Second) / load.Rate)
	}
	return h
}

func (h *host) setDelay(delay time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delay > h.interval {
		h.interval, h.nextStart = delay, time.Now().Add(delay)
	}
}

// acquire waits until a request may start. The caller must release the slot.
func (h *host) acquire(ctx context.Context) (slot, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.queue(ctx); err != nil {
		return slot{}, err
	}
	for {
		now := time.Now()
		wait := h.pause(now)
		err := h.health.down
		switch {
		case err != nil:
		case h.open > h.level.allowed: // The level has fallen meanwhile.
			h.open--
			if err := h.queue(ctx); err != nil {
				return slot{}, err
			}
		case wait > 0:
			h.mu.Unlock()
			err = sleep(ctx, wait)
			h.mu.Lock()
		case h.requests.tryAcquire():
			return h.start(now), nil
		default:
			var s slot
			var started bool
			if s, started, err = h.startWhenThereIsRoom(ctx); started {
				return s, nil
			}
		}
		if err != nil {
			h.open--
			h.wake()
			return slot{}, err
		}
	}
}

// startWhenThereIsRoom waits until the requests to all hosts leave room for one more.
// If the host has to pause by then, or its level has fallen, it gives the room back and starts nothing.
func (h *host) startWhenThereIsRoom(ctx context.Context) (s slot, started bool, err error) {
	h.mu.Unlock()
	err = h.requests.acquire(ctx)
	h.mu.Lock()
	if err != nil {
		return slot{}, false, err
	}
	now := time.Now()
	if h.pause(now) > 0 || h.health.down != nil || h.open > h.level.allowed {
		h.requests.release()
		return slot{}, false, nil
	}
	return h.start(now), true, nil
}

// pause returns how long the next request has to wait.
func (h *host) pause(now time.Time) time.Duration {
	return max(h.nextStart.Sub(now), h.pausedUntil.Sub(now))
}

func (h *host) start(now time.Time) slot {
	h.nextStart = now.Add(h.interval)
	return slot{now, h.level.epoch, h.open, h.health.patience(now)}
}

// queue counts the caller among the open requests, once there is room.
func (h *host) queue(ctx context.Context) error {
	if len(h.waiting) == 0 && h.open < h.level.allowed {
		h.open++
		return nil
	}
	turn := make(chan struct{})
	h.waiting = append(h.waiting, turn)
	h.mu.Unlock()
	select {
	case <-turn:
	case <-ctx.Done():
	}
	h.mu.Lock()
	if ctx.Err() == nil {
		return nil
	}
	if i := slices.Index(h.waiting, turn); i >= 0 {
		h.waiting = slices.Delete(h.waiting, i, i+1)
	} else {
		h.open--
		h.wake()
	}
	return ctx.Err()
}

func (h *host) wake() {
	for len(h.waiting) > 0 && h.open < h.level.allowed {
		h.open++
		close(h.waiting[0])
		h.waiting = h.waiting[1:]
	}
}

// release ends a request, and reports whether that began a pause, and
// whether the host has failed for too long to try the URL again.
func (h *host) release(s slot, result outcome) (paused, overdue bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests.release()
	now := time.Now()
	switch result.kind {
	case responded:
		h.level.responded(s, result, len(h.waiting) > 0)
	case overloaded:
		h.level.refused(s)
	default:
	}
	overdue = h.health.note(s, result, now)
	switch until := now.Add(result.retryAfter); {
	case result.retryAfter > maxPause:
		h.health.giveUp(fmt.Errorf("the server asks to wait for %v", result.retryAfter))
	case result.retryAfter > 0 && until.After(h.pausedUntil):
		paused, h.pausedUntil = now.After(h.pausedUntil), until
	}
	h.open--
	h.wake()
	return paused, overdue
}

// withPenalty gives a pause to an outcome in which a host that limits its clients' rate has not named one.
func (h *host) withPenalty(s slot, result outcome) outcome {
	const longest = time.Minute
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.health.grace == 0:
	case result.kind == responded:
		h.penalties = 0
	case result.kind == overloaded, result.kind == refusing && h.health.everResponded:
		result.isFree = result.isThrottled || result.kind == refusing
		// A request that began before the last pause has ended tells nothing new.
		if result.retryAfter == 0 && !s.started.Before(h.pausedUntil) {
			result.retryAfter = min(4*max(h.interval, time.Millisecond)<<min(h.penalties, 16), longest)
			h.penalties++
		}
	}
	return result
}

// neverListened reports whether the failure is most likely a mistyped or dead
// address, which more retries would not fix.
func (h *host) neverListened(result outcome) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return result.kind == refusing && !h.health.everResponded
}
