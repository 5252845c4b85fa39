package render

import "time"

// All the routes of a page together get this many times a page's wait.
const routeWaits = 10

// tourRoutes opens each route after the "#" that the page links to, so that what
// they load is asked for. It reports whether it has come to their end.
func (t *tab) tourRoutes() bool {
	for end := time.Now().Add(routeWaits * t.wait); time.Now().Before(end); {
		t.watchdog.Reset(t.patience())
		opened, err := evaluate[bool](t, calling(routesScript, "openNextRoute"))
		if err != nil || !opened {
			return err == nil
		}
		if t.traffic.touch(); t.settle(time.Now().Add(t.wait)) != nil {
			break
		}
	}
	return false
}
