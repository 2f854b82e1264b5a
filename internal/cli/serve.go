package cli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/explorer"
	"github.com/bloodline-sql/bloodline/internal/explorer/web"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Explore the graph in a browser",
		Long: `Serve the explorer: the graph, tables and their owners, tags, TTL advice, unused tables,
coverage and a playground for SQL. It only reads, loads nothing from the network,
and picks up each new scan.`,
		Example: `  bloodline serve
  bloodline serve --addr 127.0.0.1:9000 --sizes sizes.csv`,
		Args: cobra.NoArgs,
	}
	address := cmd.Flags().String("addr", "127.0.0.1:8080", "listen on `HOST:PORT`; port 0 picks a free one")
	hosts := cmd.Flags().StringArray("allow-host", nil, "also answer to the host `NAME`, beside localhost and IP addresses (repeatable)")
	sizes := addSizesFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		host, _, err := net.SplitHostPort(*address)
		if err != nil {
			return fmt.Errorf("--addr %q: write it as HOST:PORT, such as 127.0.0.1:8080", *address)
		}
		opts, err := a.exploreOptions(*sizes)
		if err != nil {
			return err
		}
		server, err := web.NewServer(opts, append(*hosts, host))
		if err != nil {
			return err
		}
		defer server.Close()
		ctx, stop := interruptible(cmd)
		defer stop()
		listener, err := net.Listen("tcp", *address)
		if errors.Is(err, syscall.EADDRINUSE) {
			return fmt.Errorf("%s is in use; choose another port with --addr, or 0 for a free one", *address)
		} else if err != nil {
			return err
		}
		url, warning := describeAddress(listener.Addr().(*net.TCPAddr))
		fmt.Fprint(a.stderr, warning)
		fmt.Fprintf(a.stdout, "The explorer is at %s (Ctrl-C stops it).\n", url)
		_ = a.stdout.Flush() // Main reports a failure
		return server.Serve(ctx, listener)
	}
	return cmd
}

// describeAddress gives the URL to open, and a warning unless only this machine can reach it.
func describeAddress(address *net.TCPAddr) (url, warning string) {
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	if !address.IP.IsLoopback() {
		warning = fmt.Sprintf("warning: %s is not a loopback address. There is no login, so anyone who can reach it can read the graph and the scanned files.\n", address)
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port)) + "/", warning
}

func addSizesFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("sizes", "", "rank the TTL advice and what is unused by storage, from a CSV `FILE` with the columns name and bytes_per_day")
}

func (a *app) exploreOptions(sizes string) (explorer.Options, error) {
	project, err := a.project()
	if err != nil {
		return explorer.Options{}, err
	}
	if _, err := os.Stat(sizes); sizes != "" && err != nil {
		return explorer.Options{}, unreadable(sizes, err)
	}
	return explorer.Options{Root: project.Root, ConfigPath: project.ConfigPath, GraphPath: project.GraphPath, SizesPath: sizes}, nil
}
