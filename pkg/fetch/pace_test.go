package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirror/mirror/internal/testkit/testsite"
)

func TestWhatMayPassIsRetried(t *testing.T) {
	reset := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for _, fault := range []http.Handler{
		reset, testsite.CutOff, respond(500, ""), respond(502, ""), respond(503, ""), respond(408, ""), respond(429, ""),
	} {
		site, client := serve(t, Options{}, testsite.InTurn(fault, fault, testsite.HTML("whole")))
		_, body := mustGet(t, client, site.URL)
		testsite.Equal(t, "body", body, "whole")
	}
	for _, c := range []struct{ status, retries, requests int }{
		{500, 0, 5}, {500, 1, 2}, {500, -1, 1}, {404, 0, 1}, {403, 0, 1},
	} {
		site, client := serve(t, Options{Load: Load{Retries: c.retries}}, respond(c.status, "sorry"))
		r, body := mustGet(t, client, site.URL)
		testsite.Equal(t, "outcome", fmt.Sprint(r.Status, body, site.Count()), fmt.Sprint(c.status, "sorry", c.requests))
	}
}

// world is a server in a synctest bubble, whose minutes take no time.
type world struct {
	*Client
	// respond gets the number of open requests. Without a response, the request hangs.
	respond          func(r *http.Request, open int) (*http.Response, error)
	open, peak, sent atomic.Int64
}

func inWorld(t *testing.T, options Options, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		client, err := New(options)
		testsite.Must(t, err)
		w := &world{Client: client}
		client.network.direct.RegisterProtocol("http", w)
		test(t, w)
	})
}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	w.sent.Add(1)
	open := w.open.Add(1)
	defer w.open.Add(-1)
	for peak := w.peak.Load(); open > peak && !w.peak.CompareAndSwap(peak, open); {
		peak = w.peak.Load()
	}
	response, err := w.respond(r, int(open))
	if response == nil && err == nil {
		<-r.Context().Done()
		err = r.Context().Err()
	}
	return response, err
}

func reply(after time.Duration, status int, retryAfter string) (*http.Response, error) {
	time.Sleep(after)
	return &http.Response{
		StatusCode: status, Header: http.Header{"Retry-After": {retryAfter}},
		Body: io.NopCloser(strings.NewReader(strings.Repeat("x", 1000))),
	}, nil
}

// crawl requests /0, /1 and so on, 64 at a time. It counts the 200s, and the URLs given up with their host.
func (w *world) crawl(urls int) (saved, down int, took time.Duration) {
	var next, good, givenUp atomic.Int64
	var workers sync.WaitGroup
	started := time.Now()
	for range 64 {
		workers.Go(func() {
			for n := next.Add(1); n <= int64(urls); n = next.Add(1) {
				r, err := w.Get(context.Background(), Request{URL: fmt.Sprint("http://site.test/", n-1)}, &memorySink{})
				if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == HostDown {
					givenUp.Add(1)
				} else if err == nil && r.Status == http.StatusOK {
					good.Add(1)
				}
			}
		})
	}
	workers.Wait()
	return int(good.Load()), int(givenUp.Load()), time.Since(started)
}

func within[N int | int64 | time.Duration](t *testing.T, what string, got, least, most N) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %v, want %v to %v", what, got, least, most)
	}
}

const quick = 20 * time.Millisecond

func TestTheLevelGrowsFrom4To16UnlessItIsSet(t *testing.T) {
	for _, c := range []struct{ concurrency, urls, least, most int }{
		{0, 7, 4, 4}, {0, 500, 16, 16}, {2, 500, 2, 2}, {40, 500, 40, 40},
	} {
		inWorld(t, Options{Load: Load{Concurrency: c.concurrency}}, func(t *testing.T, w *world) {
			w.respond = func(*http.Request, int) (*http.Response, error) { return reply(quick, 200, "") }
			w.crawl(c.urls)
			within(t, "open requests", int(w.peak.Load()), c.least, c.most)
		})
	}
}

func TestABusyServerIsRarelyRefused(t *testing.T) {
	for _, room := range []int{1, 3, 9} {
		inWorld(t, Options{}, func(t *testing.T, w *world) {
			w.respond = func(_ *http.Request, open int) (*http.Response, error) {
				if open > room {
					return reply(quick, 429, "1")
				}
				return reply(quick, 200, "")
			}
			saved, _, took := w.crawl(1000)
			testsite.Equal(t, "saved", saved, 1000)
			// About ten are usual. The order in which goroutines wake makes it vary widely.
			within(t, "refusals", w.sent.Load()-1000, 1, 150)
			within(t, "time", took, 0, 3*time.Minute)
		})
	}
}

func TestTheLevelYieldsToLatencyAndRecoversFromAnError(t *testing.T) {
	inWorld(t, Options{}, func(t *testing.T, w *world) {
		level := &w.host(target{scheme: "http", host: "site.test"}).level
		w.respond = func(*http.Request, int) (*http.Response, error) {
			if w.sent.CompareAndSwap(200, 201) {
				return reply(quick, 503, "")
			}
			return reply(quick, 200, "")
		}
		w.crawl(1000)
		testsite.Equal(t, "after one error", level.allowed, 16)
		w.respond = func(_ *http.Request, open int) (*http.Response, error) {
			return reply(time.Duration(open)*3*quick, 200, "")
		}
		w.crawl(200)
		within(t, "on a slowing server", level.allowed, 1, 8)
	})
}

func TestRetryAfterPausesTheHostAndIsShown(t *testing.T) {
	for _, value := range []string{"90", "Sat, 01 Jan 2000 00:01:30 GMT"} { // a bubble's clock starts at midnight
		shown := ""
		inWorld(t, Options{OnWait: func(host string, pause time.Duration) {
			shown += fmt.Sprint(host, " ", pause)
		}}, func(t *testing.T, w *world) {
			w.respond = func(*http.Request, int) (*http.Response, error) {
				if w.sent.CompareAndSwap(1, 2) {
					return reply(0, 503, value)
				}
				return reply(quick, 200, "")
			}
			_, _, took := w.crawl(1)
			within(t, value, took, 90*time.Second, 91*time.Second)
			testsite.Equal(t, "shown", shown, "site.test 1m30s")
		})
	}
	inWorld(t, Options{}, func(t *testing.T, w *world) {
		w.respond = func(*http.Request, int) (*http.Response, error) { return reply(quick, 429, "99999999999999999999") }
		_, down, took := w.crawl(100)
		testsite.Equal(t, "given up at once", down == 100 && took < time.Second, true)
	})
}

func TestRatesAreKept(t *testing.T) {
	for name, c := range map[string]struct {
		load  Load
		delay time.Duration
	}{"rate": {load: Load{Rate: 2}}, "bytes": {load: Load{LimitRate: 2000}}, "Crawl-delay": {delay: time.Second / 2}} {
		inWorld(t, Options{Load: c.load}, func(t *testing.T, w *world) {
			w.respond = func(*http.Request, int) (*http.Response, error) { return reply(quick, 200, "") }
			w.SetDelay("http://site.test", c.delay)
			saved, _, took := w.crawl(200)
			testsite.Equal(t, name, saved, 200)
			within(t, name, took, 99*time.Second, 101*time.Second)
		})
	}
}

// stall is a body that never comes.
type stall struct{ context.Context }

func (s stall) Read([]byte) (int, error) {
	<-s.Done()
	return 0, s.Err()
}

var deaths = map[string]func(r *http.Request) (*http.Response, error){
	"silent": func(*http.Request) (*http.Response, error) { return nil, nil },
	"stalling": func(r *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: 200, Body: io.NopCloser(stall{r.Context()})}, nil
	},
	"gateway":  func(*http.Request) (*http.Response, error) { return reply(quick, 502, "") },
	"resets":   func(*http.Request) (*http.Response, error) { return nil, syscall.ECONNRESET },
	"refusing": func(*http.Request) (*http.Response, error) { return nil, errRefused },
}

func TestADeadHostIsGivenUpInTime(t *testing.T) {
	for name, death := range deaths {
		inWorld(t, Options{}, func(t *testing.T, w *world) {
			var count atomic.Int64
			w.respond = func(r *http.Request, _ int) (*http.Response, error) {
				if n := count.Add(1); n > 300 {
					return death(r)
				}
				return reply(quick, 200, "")
			}
			saved, down, took := w.crawl(5000)
			testsite.Equal(t, name+": saved", saved, 300)
			within(t, name+": left for later", down, 4000, 4700)
			within(t, name, took, 10*time.Second, 60*time.Second)
			if name == "refusing" {
				within(t, name, took, 0, 20*time.Second)
			}
		})
	}
}

func TestDeadURLsDoNotTakeTheirHostWithThem(t *testing.T) {
	for name, death := range deaths {
		inWorld(t, Options{}, func(t *testing.T, w *world) {
			w.respond = func(r *http.Request, _ int) (*http.Response, error) {
				if r.URL.Path == "/50" || r.URL.Path == "/51" {
					return death(r)
				}
				return reply(quick, 200, "")
			}
			saved, down, took := w.crawl(100)
			later, _, _ := w.crawl(10)
			testsite.Equal(t, name, fmt.Sprint(saved, down, later), "98 0 10")
			within(t, name, took, 0, 60*time.Second)
		})
	}
}

func TestAPatientClientGivesUpInTheEnd(t *testing.T) {
	site := testsite.Start(t, testsite.Routes{"*": testsite.Answer(http.StatusTooManyRequests)})
	client, err := New(Options{Start: []string{site.URL}, Load: Load{Retries: -1}, Patience: 100 * time.Millisecond})
	testsite.Must(t, err)
	defer client.Close()
	_, err = client.Get(t.Context(), Request{URL: site.URL}, nil)
	failure, ok := errors.AsType[*Error](err)
	testsite.Equal(t, "the host is down", ok && failure.Kind == HostDown, true)
	// The pauses last 4, 8, 16, 32 and 64 ms.
	if count := site.Count(); count < 2 || count > 6 {
		t.Errorf("it made %d requests", count)
	}
}

// The requests have got their turn at the host before its level fell, and wait only for the room that all hosts share.
func TestRequestsThatWaitForRoomKeepToALevelThatHasFallen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost("site.test", Load{Timeout: time.Minute}, timing{}, make(semaphore, 1))
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		var workers sync.WaitGroup
		for range 3 * startLevel {
			workers.Go(func() {
				s, err := h.acquire(ctx)
				if err != nil {
					t.Errorf("a request never got its turn: %v", err)
					return
				}
				time.Sleep(time.Millisecond)
				h.release(s, outcome{kind: overloaded})
			})
		}
		workers.Wait()
		testsite.Equal(t, "the level", h.level.allowed, 1)
	})
}
