// Package web is the explorer: a read-only server for its pages and their JSON
// API, and the same pages as one file.
package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/bloodline-sql/bloodline/internal/explorer"
)

// The limits of a request.
const (
	maxBody   = 256 << 10
	maxHeader = 32 << 10
	// patience is how long a request waits for a pass over the whole graph before it is told to ask again.
	patience    = 2 * time.Second
	maxDuration = 30 * time.Second
	// maxAtOnce is how many questions are worked on together. One that times out holds its slot until its work ends.
	maxAtOnce = 8
)

// Server serves one project.
type Server struct {
	live    *live
	turns   chan struct{}
	handler http.Handler
}

// NewServer opens a project. Requests may name it by an IP address, as localhost, or by one of hosts.
func NewServer(opts explorer.Options, hosts []string) (*Server, error) {
	s := &Server{live: &live{opts: opts}, turns: make(chan struct{}, maxAtOnce)}
	if err := s.live.refresh(); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	s.routeAPI(mux)
	routeAssets(mux)
	s.handler = guard(hosts, http.TimeoutHandler(mux, maxDuration, `{"error":"the request took too long"}`))
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Close releases the graph, once the requests that use it have ended.
func (s *Server) Close() { s.live.close() }

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s, MaxHeaderBytes: maxHeader,
		ReadTimeout: 10 * time.Second, WriteTimeout: 2 * maxDuration, IdleTimeout: time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	// An open snapshot keeps SQLite from reusing its log, so an old one must go even if nobody asks anything.
	idle := time.NewTicker(5 * time.Second)
	defer idle.Stop()
	for {
		select {
		case err := <-failed:
			return err
		case <-idle.C:
			_ = s.live.refresh() // the next request reports a failure
		case <-ctx.Done():
			grace, cancel := context.WithTimeout(context.Background(), time.Second)
			defer cancel()
			if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
				return err
			}
			return server.Close()
		}
	}
}
