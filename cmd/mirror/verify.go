package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/plain"
	"github.com/mirror/mirror/internal/verify"
)

func newVerify() *cobra.Command {
	var browser browserCheck
	cmd := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check the originals' hashes, the tree's files and their links, offline",
		Example: `  mirror verify example.com
  mirror verify --browser example.com
  mirror verify --browser example.com --sample 100 -o proof.html`,
		Args: oneFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := browser.checkUsage(cmd); err != nil {
				return err
			}
			view, err := catalog.OpenView(args[0], 0)
			if err != nil {
				return err
			}
			defer view.Close()
			if browser.on {
				return browser.run(cmd, view)
			}
			return verifyFiles(cmd, view)
		},
	}
	browser.addFlags(cmd)
	return cmd
}

func verifyFiles(cmd *cobra.Command, view *catalog.View) error {
	screen := newScreen(cmd.ErrOrStderr(), false)
	totals, err := verify.Copy(cmd.Context(), view, func(fault verify.Fault) {
		screen.aside(func() { fmt.Fprintln(cmd.OutOrStdout(), plain.Line(fault.Subject+": "+fault.Problem)) })
	}, func(done, total int) { screen.counting("URLs", done, total) })
	if screen.close(); err != nil {
		return err
	}
	cmd.PrintErrf("Checked %s, %s and %s: %s.\n", plain.Count(totals.Originals, "original"), plain.Count(totals.Files, "file"),
		plain.Count(totals.Links, "local link"), plain.Count(totals.Faults, "fault"))
	switch {
	case totals.Needs[verify.Update] > 0:
		cmd.PrintErrf("mirror update %s fetches the lost originals again, if the site still has them.\n", shellWord(view.Dir))
	case totals.Needs[verify.Build] > 0:
		cmd.PrintErrf("mirror build %s mends the tree.\n", shellWord(view.Dir))
	case totals.Needs[verify.Backup] > 0:
		cmd.PrintErrln("The current run's files are whole. Only a backup has the other originals.")
	default:
		return nil
	}
	return errGaps
}
