package forget

import (
	"fmt"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/tree/build"
)

// checkCatalogIsLatest fails if the copy holds originals that may belong to a newer catalog than the one at hand.
func checkCatalogIsLatest(w *catalog.Writer) error {
	const problem = "%s holds originals that its catalog does not know, as when an older catalog has been put back, " +
		"so nothing was removed. Restore the newer catalog from a backup."
	if w.BodyTable.Surplus() > 0 {
		return fmt.Errorf(problem, w.Dir)
	}
	// A newer run leaves no trace in the packs if it has added only large originals. But a kill leaves unknown objects
	// too, so it takes the tree's stamps to tell the two apart.
	var unknown waste
	if err := unknown.findObjects(w.Catalog); err != nil || len(unknown.objects) == 0 {
		return err
	}
	if hasBuilt, err := build.HasOwnStamps(w.Catalog); err != nil || hasBuilt {
		return err
	}
	return fmt.Errorf(problem+" If there is none, run mirror build, and then mirror forget again.", w.Dir)
}
